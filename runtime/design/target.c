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

static lockstep_task_kind kind_of(arena *a, const design_target *t) {
    const bool timed = has_column(t, "input"), posed = has_column(t, "angle");
    if (has_column(t, "x") && !has_column(t, "output") && !(timed && posed))
        return timed ? LOCKSTEP_TASK_TIMED_PATH : posed ? LOCKSTEP_TASK_POSES : LOCKSTEP_TASK_PATH;
    if (!has_column(t, "x") && has_column(t, "output") && timed && !posed)
        return LOCKSTEP_TASK_FUNCTION;
    REFUSE(a, t, "design takes the columns x,y or input,x,y or angle,x,y or input,output; not %s",
           list_of_names(a, t->task.columns, t->task.column_count));
}

static void read_weights(arena *a, design_target *t) {
    double heaviest = 0, total = 0;
    for (int j = 0; j < t->positions; j++) {
        const double weight = has_column(t, "weight") ? cell_of(t, j, "weight") : 1;
        if (!(weight > 0))
            REFUSE(a, t, "the weight of position %d is %g, and must be positive", j + 1, weight);
        heaviest = fmax(heaviest, t->values[TARGET_VALUES * j + TARGET_WEIGHT] = weight);
    }
    for (int j = 0; j < t->positions; j++)
        total += t->values[TARGET_VALUES * j + TARGET_WEIGHT] /= heaviest;
    for (int j = 0; j < t->positions; j++)
        t->values[TARGET_VALUES * j + TARGET_WEIGHT] /= total;
}

static void read_points(arena *a, design_target *t) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < 2 * t->positions; i++) {
        low[i % 2] = fmin(low[i % 2], cell_of(t, i / 2, i % 2 ? "y" : "x"));
        high[i % 2] = fmax(high[i % 2], cell_of(t, i / 2, i % 2 ? "y" : "x"));
    }
    t->centre = CMPLX(low[0] / 2 + high[0] / 2, low[1] / 2 + high[1] / 2);
    t->size = fmax(high[0] - low[0], high[1] - low[1]);
    if (!isnormal(t->size))
        REFUSE(a, t, "the points are %s", t->size > 1 ? "too far apart" : "all the same");
    for (int j = 0; j < t->positions; j++) {
        t->values[TARGET_VALUES * j + TARGET_X] = (cell_of(t, j, "x") - creal(t->centre)) / t->size;
        t->values[TARGET_VALUES * j + TARGET_Y] = (cell_of(t, j, "y") - cimag(t->centre)) / t->size;
    }
}

static void read_turns(arena *a, design_target *t, const char *column) {
    if (isnan(cell_of(t, 0, column)))
        REFUSE(a, t, "the first position needs its '%s', which the others count from", column);
    for (int j = 0; j < t->positions; j++) {
        const double turn = (cell_of(t, j, column) - cell_of(t, 0, column)) / 180 * M_PI;
        t->values[TARGET_VALUES * j + TARGET_COSINE] = isnan(turn) ? 0 : cos(turn);
        t->values[TARGET_VALUES * j + TARGET_SINE] = isnan(turn) ? 0 : sin(turn);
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
    t.kind = kind_of(a, &t);
    if (t.task.tolerances)
        REFUSE(a, &t, "design takes no zones so far; %s",
               "leave out the _tol columns, and give a column 'weight' instead");
    if (t.positions < LEAST_POSITIONS)
        REFUSE(a, &t, "a task for design has at least %d positions", LEAST_POSITIONS);
    t.size = 1;
    t.values = NEW(a, double, TARGET_VALUES *t.positions);
    read_weights(a, &t);
    if (t.kind != LOCKSTEP_TASK_FUNCTION)
        read_points(a, &t);
    if (t.kind == LOCKSTEP_TASK_FUNCTION || t.kind == LOCKSTEP_TASK_POSES)
        read_turns(a, &t, t.kind == LOCKSTEP_TASK_POSES ? "angle" : "output");
    if (has_column(&t, "input"))
        read_inputs(a, &t);
    return t;
}
