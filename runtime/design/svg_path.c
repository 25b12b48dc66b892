/* The commands of an SVG path, as section 9.3 of SVG 2 defines them. */
#include "runtime/design/drawing.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char GAPS[] = " \t\r\n,";

typedef struct path_pen {
    arena *arena;
    drawn_curve *curve;
    double complex at, control; /* the second is the last of the curve before */
    char before;                /* the last command, in capitals */
} path_pen;

bool svg_number(const char **text, double *value) {
    const char *start = *text + strspn(*text, GAPS);
    char digits[64], *end;
    snprintf(digits, sizeof digits, "%.*s", (int)strspn(start, "0123456789+-.eE"), start);
    *value = strtod(digits, &end);
    *text = start + (end - digits);
    return end > digits;
}

static void draw_cubic(path_pen *p, double complex first, double complex second,
                       double complex to) {
    for (int i = 1; i < CURVE_CHORDS; i++) {
        const double t = (double)i / CURVE_CHORDS, u = 1 - t;
        curve_add(p->arena, p->curve,
                  u * u * (u * p->at + 3 * t * first) + t * t * (3 * u * second + t * to));
    }
}

/* `n` has the two radii, the ellipse's tilt and the two flags. The arc is found on the unit circle.
 */
static void draw_arc(path_pen *p, const double *n, double complex to) {
    if (n[0] == 0 || n[1] == 0 || to == p->at)
        return;
    const double complex tilt = cexp(I * n[2] * M_PI / 180), level = (to - p->at) / tilt;
    const double complex chord = CMPLX(creal(level) / fabs(n[0]), cimag(level) / fabs(n[1]));
    const double least = asin(fmin(cabs(chord) / 2, 1));
    const double half = (n[3] != 0 ? M_PI - least : least) * (n[4] != 0 ? 1 : -1);
    for (int i = 1; i < CURVE_CHORDS; i++) {
        const double part = half * i / CURVE_CHORDS;
        const double complex z = chord * sin(part) / sin(half) * cexp(I * (part - half));
        curve_add(p->arena, p->curve,
                  p->at + tilt * CMPLX(creal(z) * fabs(n[0]), cimag(z) * fabs(n[1])));
    }
}

static void draw_command(path_pen *p, char letter, const double *n, int count) {
    const char command = (char)toupper((unsigned char)letter);
    const double complex origin = letter == command ? 0 : p->at;
    const double complex to = command == 'H'   ? CMPLX(creal(origin) + n[0], cimag(p->at))
                              : command == 'V' ? CMPLX(creal(p->at), cimag(origin) + n[0])
                                               : origin + CMPLX(n[count - 2], n[count - 1]);
    const bool smooth = p->before && strchr(command == 'S' ? "CS" : "QT", p->before);
    const double complex mirrored = smooth ? 2 * p->at - p->control : p->at,
                         first = strchr("ST", command) ? mirrored : origin + CMPLX(n[0], n[1]);
    if (command == 'C' || command == 'S')
        draw_cubic(p, first, p->control = origin + CMPLX(n[count - 4], n[count - 3]), to);
    if (command == 'Q' || command == 'T') {
        draw_cubic(p, (p->at + 2 * first) / 3, (to + 2 * first) / 3, to);
        p->control = first;
    }
    if (command == 'A')
        draw_arc(p, n, to);
    curve_add(p->arena, p->curve, p->at = to);
    p->before = command;
}

const char *svg_path_read(arena *a, drawn_curve *curve, const char *data) {
    static const char commands[] = "MLHVCSQTAZ";
    static const int counts[] = {2, 2, 1, 1, 6, 4, 4, 2, 7, 0};
    path_pen p = {a, .curve = curve};
    for (char letter = 0; *(data += strspn(data, GAPS));) {
        if (isalpha((unsigned char)*data))
            letter = *data++;
        else if (p.before == 'M')
            letter = isupper((unsigned char)letter) ? 'L' : 'l';
        const char *known = letter ? strchr(commands, toupper((unsigned char)letter)) : NULL;
        if (!known || (!p.before && *known != 'M'))
            return known || !letter ? "it does not begin with a move"
                                    : arena_format(a, "it has no command '%c'", letter);
        if (curve->closed || (p.before && *known == 'M'))
            return "it is in several pieces, and a task is one curve";
        double n[7] = {0};
        for (int i = 0; i < counts[known - commands]; i++) {
            data += strspn(data, GAPS);
            if (*known == 'A' && (i == 3 || i == 4) && (*data == '0' || *data == '1'))
                n[i] = *data++ - '0'; /* a flag needs nothing after it */
            else if (!svg_number(&data, &n[i]))
                return arena_format(a, "its command '%c' lacks a number before '%.12s'", letter,
                                    data);
        }
        curve->closed = *known == 'Z';
        if (!curve->closed)
            draw_command(&p, letter, n, counts[known - commands]);
    }
    return NULL;
}
