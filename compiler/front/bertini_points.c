/* Bertini's lists of numbers: `start`, `start_parameters` and `final_parameters`. */
#include "compiler/front/bertini.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct point_cursor {
    source *file;
    const char *at;
} point_cursor;

static int offset_of(const point_cursor *c) {
    return (int)(c->at - c->file->text);
}

static void skip_blank_lines(point_cursor *c) {
    while (isspace((unsigned char)*c->at) || *c->at == '%')
        c->at += *c->at == '%' ? strcspn(c->at, "\n") : 1;
}

static double decimal(point_cursor *c, const char *what) {
    const char *first = c->at + (*c->at == '+' || *c->at == '-'), *end = c->at;
    double value =
        isdigit((unsigned char)*first) || *first == '.' ? lower_read_double(c->at, &end) : 0;
    if (end == c->at)
        source_fail(c->file, offset_of(c), "expected %s here%s", what,
                    *c->at ? "" : ", but the file ends; is the count on its first line right?");
    if (!isfinite(value))
        source_fail(c->file, offset_of(c), "this number is too large for double precision");
    c->at = end;
    return value;
}

/* A fraction has its ordinary meaning, which it has not in Bertini. */
static double number(point_cursor *c, const char *what) {
    c->at += strspn(c->at, " \t");
    int offset = offset_of(c);
    double value = decimal(c, what);
    if (*c->at == '/') {
        c->at++;
        value /= decimal(c, "a denominator");
    }
    if (!isfinite(value))
        source_fail(c->file, offset, "division by zero");
    if (*c->at && !strchr(" \t\n;%", *c->at))
        source_fail(c->file, offset_of(c),
                    "expected a space or the end of the line after this number");
    return value;
}

static double complex line_of_parts(point_cursor *c) {
    skip_blank_lines(c);
    double re = number(c, "a real part"), im = number(c, "an imaginary part");
    c->at += strcspn(c->at, "\n");
    return __builtin_complex(re, im);
}

/* Each line takes four bytes at least, so a wrong count is refused before memory is sought. */
static int leading_count(point_cursor *c, int lines_each) {
    skip_blank_lines(c);
    int offset = offset_of(c);
    double count = number(c, "a count");
    if (count < 0 || count != floor(count))
        source_fail(c->file, offset, "the file must start with a count");
    if (4 * count * lines_each > c->file->length)
        source_fail(c->file, offset, "the file is too short for this count");
    c->at += strcspn(c->at, "\n");
    return (int)count;
}

double complex *bertini_read_parameters(arena *kept, const model *m, source *file) {
    point_cursor c = {file, file->text};
    int count = leading_count(&c, 1);
    if (count != m->parameter_count)
        source_fail(file, 0, "this counts %d parameters, but the system has %d", count,
                    m->parameter_count);
    double complex *values = NEW(kept, double complex, count);
    for (int i = 0; i < count; i++)
        values[i] = line_of_parts(&c);
    return values;
}

/* A projective point may come at any scale. */
static void move_to_charts(const model *m, double complex *root) {
    for (int first = 0, end; first < m->unknown_count; first = end) {
        double complex height = 0;
        for (end = first;
             end < m->unknown_count && m->unknowns[end].group == m->unknowns[first].group; end++)
            height += m->unknowns[end].chart * root[end];
        for (int i = first; height != 0 && i < end; i++)
            root[i] /= height;
    }
}

start_set bertini_read_start(arena *kept, const model *m, source *file) {
    point_cursor c = {file, file->text};
    start_set start = {.count = leading_count(&c, m->unknown_count)};
    start.roots = NEW(kept, double complex, (size_t)start.count * m->unknown_count);
    int *offsets = NEW(file->arena, int, start.count);
    for (int r = 0; r < start.count; r++) {
        double complex *root = start.roots + (size_t)r * m->unknown_count;
        skip_blank_lines(&c);
        offsets[r] = offset_of(&c);
        for (int i = 0; i < m->unknown_count; i++)
            root[i] = line_of_parts(&c);
        move_to_charts(m, root);
    }
    source *beside = m->parameter_count ? source_beside(file, "start_parameters") : NULL;
    if (m->parameter_count && !beside)
        source_fail(file, 0, "these points need 'start_parameters' beside them: %s",
                    strerror(errno));
    start.parameters =
        beside ? bertini_read_parameters(kept, m, beside) : NEW(kept, double complex, 0);
    start_check(file, m, &start, offsets,
                "copy here the nonsingular_solutions that belong to start_parameters");
    return start;
}
