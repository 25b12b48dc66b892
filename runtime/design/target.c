#include "runtime/design/target.h"

#include <math.h>

/* Fewer leave the place and the size of a seed undetermined. */
enum { LEAST_POSITIONS = 3 };

#define REFUSE(a, t, format, ...) \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: " format, (t)->task.name, __VA_ARGS__)

static bool has_column(const design_target *t, const char *name) {
    return checked_task_column(&t->task, name) >= 0;
}

static double cell_of(const design_target *t, int position, const char *name) {
    return t->task.values[position * t->task.column_count + checked_task_column(&t->task, name)];
}

static void check_kind(arena *a, const design_target *t) {
    if (!has_column(t, "x") || has_column(t, "angle") || has_column(t, "output"))
        REFUSE(a, t,
               "design takes only paths so far, with the columns x,y or input,x,y. For %s, use "
               "synth",
               has_column(t, "angle") ? "poses" : "a function");
    if (t->task.tolerances)
        REFUSE(a, t, "design takes no zones so far; %s",
               "leave out the _tol columns, and give a column 'weight' instead");
    if (t->positions < LEAST_POSITIONS)
        REFUSE(a, t, "a path has at least %d points", LEAST_POSITIONS);
}

static void read_points(arena *a, design_target *t) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, heaviest = 0, total = 0;
    t->points = NEW(a, double, 3 * t->positions);
    for (int j = 0; j < t->positions; j++) {
        double *p = t->points + 3 * j;
        for (int axis = 0; axis < 2; axis++) {
            p[axis] = cell_of(t, j, axis ? "y" : "x");
            low[axis] = fmin(low[axis], p[axis]);
            high[axis] = fmax(high[axis], p[axis]);
        }
        p[2] = has_column(t, "weight") ? cell_of(t, j, "weight") : 1;
        if (!(p[2] > 0))
            REFUSE(a, t, "the weight of position %d is %g, and must be positive", j + 1, p[2]);
        heaviest = fmax(heaviest, p[2]);
    }
    t->centre = CMPLX(low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2);
    t->size = fmax(high[0] - low[0], high[1] - low[1]);
    if (!isnormal(t->size))
        REFUSE(a, t, "the points are %s", t->size > 1 ? "too far apart" : "all the same");
    for (int j = 0; j < t->positions; j++)
        total += t->points[3 * j + 2] /= heaviest;
    for (double *p = t->points; p < t->points + 3 * t->positions; p += 3) {
        p[0] = (p[0] - creal(t->centre)) / t->size;
        p[1] = (p[1] - cimag(t->centre)) / t->size;
        p[2] /= total;
    }
}

static void read_inputs(arena *a, design_target *t) {
    const double first = cell_of(t, 0, "input"), sense = cell_of(t, 1, "input") - first;
    t->inputs = NEW(a, double, t->positions);
    for (int j = 1; j < t->positions; j++) {
        const double input = cell_of(t, j, "input");
        if (!((input - cell_of(t, j - 1, "input")) * sense > 0))
            REFUSE(a, t, "the inputs must keep rising or keep falling, unlike that of position %d",
                   j + 1);
        if (fabs(input - first) > 360)
            REFUSE(a, t, "the input of position %d is more than a whole turn from the first",
                   j + 1);
        t->inputs[j] = (input - first) / 180 * M_PI;
    }
}

design_target design_target_read(arena *a, input_table *table) {
    static const char *const further[] = {"weight"};
    design_target t = {.task = checked_task_read_with(a, further, LENGTH(further), table)};
    t.positions = t.task.positions;
    check_kind(a, &t);
    read_points(a, &t);
    t.kind = has_column(&t, "input") ? LOCKSTEP_TASK_TIMED_PATH : LOCKSTEP_TASK_PATH;
    if (t.kind == LOCKSTEP_TASK_TIMED_PATH)
        read_inputs(a, &t);
    return t;
}
