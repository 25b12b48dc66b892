#include "runtime/design/drawing.h"

#include "runtime/design/target.h"
#include "support/notes.h"

#include <math.h>
#include <string.h>

/* A curve whose ends are within this share of its length is closed. The rounding of a path's
 * relative commands adds up to such a gap, which no one sees. */
#define CLOSING_GAP 1e-3

void curve_add(arena *a, drawn_curve *curve, double complex point) {
    if (curve->count == MOST_CURVE_POINTS)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: the curve has too many pieces", curve->name);
    *APPEND(a, curve->points, curve->count) = point;
}

void curve_pass_over(arena *a, drawn_curve *curve, const char *kind) {
    if (!curve->passed++)
        curve->first_passed = arena_format(a, "%s", kind);
}

static double curve_length(const drawn_curve *curve, int chords) {
    double length = 0;
    for (int i = 0; i < chords; i++)
        length += cabs(curve->points[(i + 1) % curve->count] - curve->points[i]);
    return length;
}

/* A DXF file opens with a section or a comment, each of which is a code on a line of its own. */
static bool is_dxf(const char *start) {
    const size_t code = strspn(start, "09");
    const char *next = start + code + strspn(start + code, " \r\n");
    if (!code || !strchr(" \r\n", start[code]))
        return false;
    return code == 1 ? strncmp(next, "SECTION", strlen("SECTION")) == 0
                     : strncmp(start, "999", code) == 0 && strstr(next, "SECTION");
}

bool drawing_read(arena *a, drawn_curve *curve, line_reader *file) {
    const char *start = arena_format(file->arena, "%.*s",
                                     (int)fmin((double)(file->text.length - file->at.offset), 4096),
                                     file->text.length ? file->text.data + file->at.offset : "");
    start += strspn(start, " \t\r\n");
    if (strncmp(start, "AutoCAD Binary DXF", strlen("AutoCAD Binary DXF")) == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s is a binary DXF; save it as text", file->name);
    if (*start != '<' && !is_dxf(start))
        return false;
    curve->name = arena_format(a, "%s", file->name);
    (*start == '<' ? svg_read : dxf_read)(a, curve, file);
    const double length = curve_length(curve, curve->count - 1);
    if (!isnormal(length))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: the curve has no %slength", curve->name,
                   length == 0 ? "" : "finite ");
    curve->closed |=
        cabs(curve->points[curve->count - 1] - curve->points[0]) <= CLOSING_GAP * length;
    if (curve->passed)
        listener_tell(
            &file->input.listener, true,
            "%s also has %d other shape%s (%s%s), which the task leaves out. To make a shape "
            "part of the task, join it into the one curve",
            file->name, curve->passed, curve->passed > 1 ? "s" : "", curve->first_passed,
            curve->passed > 1 ? ", ..." : "");
    return true;
}

checked_task curve_sample(arena *a, const drawn_curve *curve, int positions, bool closed) {
    checked_task task = design_task_of_pairs(a, curve->name, "x", "y", positions);
    task.unit = curve->unit;
    const int chords = curve->count - !closed;
    const double step = curve_length(curve, chords) / (positions - !closed);
    double passed = 0;
    for (int j = 0, i = 0; j < positions;) {
        const double complex from = curve->points[i],
                             chord = curve->points[(i + 1) % curve->count] - from;
        if (i < chords - 1 && passed + cabs(chord) <= j * step) {
            passed += cabs(chord);
            i++;
            continue;
        }
        const double complex z =
            from + chord * (chord == 0 ? 0 : fmin((j * step - passed) / cabs(chord), 1));
        task.values[2 * j] = creal(z) + 0;
        task.values[2 * j++ + 1] = cimag(z) + 0;
    }
    return task;
}
