#include "runtime/design/target.h"

#include "runtime/design/constants.h"

#include <math.h>
#include <string.h>

#define REFUSE(a, t, format, ...) \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: " format, (t)->task.name, __VA_ARGS__)

static bool has_column(const design_target *t, const char *name) {
    return checked_task_column(&t->task, name) >= 0;
}

static double cell_of(const design_target *t, int position, const char *name) {
    return t->task.values[position * t->task.column_count + checked_task_column(&t->task, name)];
}

static double *values_of(const design_target *t, int position) {
    return t->values + TARGET_VALUES * position;
}

static lockstep_task_kind kind_of(arena *a, const design_target *t) {
    const bool timed = has_column(t, "input"), posed = has_column(t, "angle");
    const int outputs = has_column(t, "output") + has_column(t, "travel");
    if (has_column(t, "x") && !outputs && !(timed && posed))
        return timed ? LOCKSTEP_TASK_TIMED_PATH : posed ? LOCKSTEP_TASK_POSES : LOCKSTEP_TASK_PATH;
    if (!has_column(t, "x") && outputs == 1 && timed && !posed)
        return LOCKSTEP_TASK_FUNCTION;
    REFUSE(a, t,
           "design takes the columns x,y or input,x,y or angle,x,y or input,output or "
           "input,travel; not %s",
           list_of_names(a, t->task.columns, t->task.column_count));
}

/* A column's name says whether it is an angle, and its unit must not say otherwise. */
static void check_units(arena *a, const design_target *t, bool input_slides) {
    for (int c = 0; t->task.written && c < t->task.column_count; c++) {
        const char *name = t->task.columns[c];
        const written_unit unit = t->task.written[c];
        const bool input = strcmp(name, "input") == 0, output = strcmp(name, "output") == 0;
        const bool is_angle = input ? !input_slides : output || strcmp(name, "angle") == 0;
        if (*unit.name && unit.is_angle != is_angle)
            REFUSE(a, t, "'%s' is %s, so it cannot be in %s%s", name,
                   !input     ? (is_angle ? "an angle" : "a length")
                   : is_angle ? "the crank's angle"
                              : "the travel of the driver S",
                   unit.name,
                   output ? ". Call a slider's output 'travel'"
                   : input && is_angle
                       ? ". Give it in deg or rad, or for a slider's travel set the driver to S"
                       : "");
    }
}

static const char *output_name(const design_target *t) {
    return t->kind == LOCKSTEP_TASK_POSES ? "angle" : t->output_slides ? "travel" : "output";
}

int target_column(const design_target *t, int error) {
    return checked_task_column(&t->task, error == ERROR_X   ? "x"
                                         : error == ERROR_Y ? "y"
                                                            : output_name(t));
}

double target_zone(const design_target *t, int position, int error) {
    const int column = target_column(t, error), entry = position * t->task.column_count + column;
    if (column < 0 || isnan(t->task.values[entry]))
        return -1;
    if (has_column(t, "exact") && cell_of(t, position, "exact") != 0)
        return 0;
    return !t->task.toleranced[entry] ? -1 : t->task.tolerances ? t->task.tolerances[entry] : 0;
}

static double range_of(const design_target *t, const char *name, double *middle) {
    double low = INFINITY, high = -INFINITY;
    for (int j = 0; j < t->positions; j++) {
        low = fmin(low, cell_of(t, j, name));
        high = fmax(high, cell_of(t, j, name));
    }
    *middle = low / 2 + high / 2;
    return high - low;
}

static void read_points(arena *a, design_target *t) {
    double x, y;
    t->size = fmax(range_of(t, "x", &x), range_of(t, "y", &y));
    t->centre = CMPLX(x, y);
    if (!isnormal(t->size))
        REFUSE(a, t, "the points are %s", t->size > 1 ? "too far apart" : "all the same");
    for (int j = 0; j < t->positions; j++) {
        values_of(t, j)[TARGET_X] = (cell_of(t, j, "x") - x) / t->size;
        values_of(t, j)[TARGET_Y] = (cell_of(t, j, "y") - y) / t->size;
    }
}

static void read_outputs(arena *a, design_target *t) {
    const char *column = output_name(t);
    if (isnan(cell_of(t, 0, column)))
        REFUSE(a, t, "the first position needs its '%s', which the others count from", column);
    for (int j = 0; j < t->positions; j++) {
        const double change = cell_of(t, j, column) - cell_of(t, 0, column);
        if (t->output_slides) {
            values_of(t, j)[TARGET_COSINE] = change / t->size;
        } else if (!isnan(change)) {
            values_of(t, j)[TARGET_COSINE] = cos(change / 180 * M_PI);
            values_of(t, j)[TARGET_SINE] = sin(change / 180 * M_PI);
        }
    }
}

static void read_inputs(arena *a, design_target *t, bool slides) {
    const double first = cell_of(t, 0, "input"), sense = cell_of(t, 1, "input") - first;
    t->inputs = NEW(a, double, t->positions);
    for (int j = 1; j < t->positions; j++) {
        const double input = cell_of(t, j, "input");
        if (!((input - cell_of(t, j - 1, "input")) * sense > 0))
            REFUSE(a, t, "the inputs must keep rising or keep falling, unlike that of position %d",
                   j + 1);
        t->inputs[j] = slides ? (input - first) / t->size : (input - first) / 180 * M_PI;
        /* The difference of two rounded angles may pass the whole turn that was written. */
        if (fabs(t->inputs[j]) > 2 * M_PI + EXACT_TOLERANCE)
            REFUSE(a, t, "the input of position %d is more than %s from the first", j + 1,
                   slides ? "six sizes of the task" : "a whole turn");
        t->inputs[j] = fmax(fmin(t->inputs[j], 2 * M_PI), -2 * M_PI);
    }
}

/* The weights of the positions add up to 1. */
static void read_weights(arena *a, design_target *t) {
    double *weights = NEW(a, double, t->positions), heaviest = 0, total = 0;
    for (int j = 0; j < t->positions; j++) {
        weights[j] = has_column(t, "weight") ? cell_of(t, j, "weight") : 1;
        if (!(weights[j] > 0))
            REFUSE(a, t, "the weight of position %d is %g, and must be positive", j + 1,
                   weights[j]);
        heaviest = fmax(heaviest, weights[j]);
    }
    for (int j = 0; j < t->positions; j++)
        total += weights[j] /= heaviest;
    for (int i = 0; i < t->positions * ERRORS; i++) {
        const int j = i / ERRORS, column = target_column(t, i % ERRORS);
        const bool asked = column >= 0 && !isnan(t->task.values[j * t->task.column_count + column]);
        values_of(t, j)[TARGET_WEIGHTS + i % ERRORS] = asked ? weights[j] / total : 0;
    }
}

/* The fit measures an angle by twice the tangent of its half. */
static void read_zones(arena *a, design_target *t) {
    for (int i = 0; i < t->positions * ERRORS; i++) {
        const int j = i / ERRORS, error = i % ERRORS;
        const double exact = has_column(t, "exact") ? cell_of(t, j, "exact") : 0;
        if (exact != 0 && exact != 1)
            REFUSE(a, t, "'exact' is %g at position %d, and must be 0 or 1", exact, j + 1);
        const int column = target_column(t, error);
        if (column >= 0 && t->task.tolerances &&
            t->task.tolerances[j * t->task.column_count + column] < 0)
            REFUSE(a, t, "a tolerance of position %d is negative", j + 1);
        const double zone = target_zone(t, j, error);
        const double own = error != ERROR_OUTPUT || t->output_slides
                               ? zone / t->size
                               : 2 * tan(fmin(zone, 179) / 360 * M_PI);
        values_of(t, j)[TARGET_ZONES + error] = zone < 0 ? -1 : fmax(own - EXACT_TOLERANCE, 0);
        t->has_zones |= zone >= 0;
    }
}

design_target design_target_create(arena *a, const checked_task *task, bool input_slides) {
    design_target t = {.task = *task, .positions = task->positions, .size = 1};
    t.kind = kind_of(a, &t);
    check_units(a, &t, input_slides);
    t.output_slides = has_column(&t, "travel");
    if (t.positions < LEAST_POSITIONS)
        REFUSE(a, &t, "a task for design has at least %d positions", LEAST_POSITIONS);
    t.values = NEW(a, double, TARGET_VALUES *t.positions);
    read_weights(a, &t);
    double middle;
    if (t.kind != LOCKSTEP_TASK_FUNCTION)
        read_points(a, &t);
    else if (t.output_slides || input_slides)
        t.size = fmax(t.output_slides ? range_of(&t, "travel", &middle) : 0,
                      input_slides ? range_of(&t, "input", &middle) : 0);
    if (!isnormal(t.size))
        REFUSE(a, &t, "the travels are %s", t.size > 1 ? "too far apart" : "all the same");
    if (t.kind == LOCKSTEP_TASK_FUNCTION || t.kind == LOCKSTEP_TASK_POSES)
        read_outputs(a, &t);
    if (has_column(&t, "input"))
        read_inputs(a, &t, input_slides);
    read_zones(a, &t);
    return t;
}

checked_task design_task_read(arena *a, input_table *table) {
    static const further_column further[] = {
        {.name = "travel"}, {"weight", true, 1}, {"exact", true, 0}};
    const design_target t = {.task = checked_task_read_with(a, further, LENGTH(further), table)};
    kind_of(a, &t);
    return t.task;
}

checked_task design_task_of_pairs(arena *a, const char *name, const char *first, const char *second,
                                  int positions) {
    return (checked_task){.name = name,
                          .positions = positions,
                          .column_count = 2,
                          .columns = COPY(a, ((const char *[]){first, second}), 2),
                          .values = NEW(a, double, 2 * positions),
                          .toleranced = NEW(a, bool, 2 * positions)};
}

/* ---- Between the positions ---- */

double target_step(const design_target *t, int position, bool closed) {
    const int n = t->positions;
    double longest = SHORTEST_TASK_STEP;
    for (int j = position - 1; j <= position + 1; j++)
        if (closed || (j >= 0 && j < n - 1))
            longest = fmax(longest, cabs(target_at(t, (j + 1) % n) - target_at(t, (j + n) % n)));
    return longest;
}

double target_chord_distance(const design_target *t, int from, int to, double complex point) {
    const double complex z = point - target_at(t, from),
                         line = target_at(t, to) - target_at(t, from);
    return cabs(line == 0 ? z : z - line * fmin(fmax(creal(z / line), 0), 1));
}

void design_target_set_leeways(design_target *t, double steps, bool closed) {
    for (int j = 0; j < t->positions; j++)
        values_of(t, j)[TARGET_LEEWAY] = steps * target_step(t, j, closed);
}

/* ---- Thinning ---- */

/* A chord that passes over positions lets in every curve that theirs would. */
static double leeway_between(const design_target *t, int from, int to) {
    double leeway = 0;
    for (int j = from; j < to; j++)
        leeway = fmax(leeway, target_values(t, j)[TARGET_LEEWAY] +
                                  fmax(target_chord_distance(t, from, to, target_at(t, j)),
                                       target_chord_distance(t, from, to, target_at(t, j + 1))));
    return leeway;
}

static double weight_of(const design_target *t, int position) {
    const double *weights = target_values(t, position) + TARGET_WEIGHTS;
    return fmax(weights[ERROR_X], weights[ERROR_OUTPUT]);
}

/* It is exact, or it weighs as much as a position of the thinned task would. */
static bool stands_out(const design_target *t, int position, int most) {
    const double *zones = target_values(t, position) + TARGET_ZONES;
    return zones[ERROR_X] == 0 || zones[ERROR_Y] == 0 || zones[ERROR_OUTPUT] == 0 ||
           weight_of(t, position) * most > 1;
}

design_target design_target_thin(arena *a, const design_target *whole, int most) {
    const int n = whole->positions;
    if (n <= most)
        return *whole;
    design_target t = *whole;
    t.positions = 0;
    t.sources = NEW(a, int, n);
    for (int j = 0, even = 0, further = 0; j < n; j++) {
        const bool due = j == (int)lround(even * (n - 1.0) / (most - 1));
        even += due;
        if (due || (stands_out(whole, j, most) && further++ < most))
            t.sources[t.positions++] = j;
    }
    t.values = NEW(a, double, TARGET_VALUES *t.positions);
    t.inputs = whole->inputs ? NEW(a, double, t.positions) : NULL;
    /* A position that is left out gives its weight to the kept ones on each side. */
    double *weights = NEW(a, double, t.positions);
    for (int j = 0, i = 0; j < n; j++) {
        i += j > t.sources[i + 1];
        const double onward = (double)(j - t.sources[i]) / (t.sources[i + 1] - t.sources[i]);
        weights[i] += (1 - onward) * weight_of(whole, j);
        weights[i + 1] += onward * weight_of(whole, j);
    }
    for (int i = 0; i < t.positions; i++) {
        double *own = values_of(&t, i);
        memcpy(own, target_values(whole, t.sources[i]), TARGET_VALUES * sizeof *own);
        for (int error = 0; error < ERRORS; error++)
            own[TARGET_WEIGHTS + error] = own[TARGET_WEIGHTS + error] > 0 ? weights[i] : 0;
        if (i + 1 < t.positions)
            own[TARGET_LEEWAY] = leeway_between(whole, t.sources[i], t.sources[i + 1]);
        if (t.inputs)
            t.inputs[i] = whole->inputs[t.sources[i]];
    }
    return t;
}
