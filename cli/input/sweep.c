/* Values given on the command line, and the instances that they make with a file's rows. */
#include "cli/input/sweep.h"

#include "cli/base/memory.h"
#include "cli/input/assignments.h"
#include "cli/options.h"

#include <math.h>

/* Instance numbers stay exact in a double. */
static const uint64_t MOST_INSTANCES = 1ull << 53;

static const char *parameter_name(const instance_sweep *s, int parameter) {
    return lockstep_system_name(s->system, LOCKSTEP_PARAMETERS, parameter);
}

void sweep_begin(instance_sweep *s, const lockstep_system *system) {
    const int count = lockstep_system_count(system, LOCKSTEP_PARAMETERS);
    *s = (instance_sweep){.system = system,
                          .parameter_count = count,
                          .count = 1,
                          .grid_points = 1,
                          .axes = allocate(count, sizeof(grid_axis)),
                          .conjugate_of = allocate(count, sizeof(int))};
}

static grid_axis read_axis(const char *flag, const char *name, char *text) {
    char *second = strchr(text, ':'), *third = second ? strchr(second + 1, ':') : NULL;
    if (!second) {
        lockstep_complex value;
        if (lockstep_number_parse(text, &value, NULL) != LOCKSTEP_OK && strcmp(flag, "set") == 0)
            return (grid_axis){.points = 1, .expression = text, .valueless = true};
        value = assignment_value(flag, name, text);
        const bool decimal = !text[strspn(text, "0123456789.eE+-*iIj \t")];
        return (grid_axis){
            .from = value, .to = value, .points = 1, .expression = decimal ? NULL : text};
    }
    if (!third)
        refuse("--%s %s: a range is FROM:TO:COUNT, as in %s=0:1:11", flag, name, name);
    *second = *third = '\0';
    lockstep_complex points = assignment_value(flag, name, third + 1);
    if (points.im != 0 || points.re < 1 || points.re != floor(points.re) ||
        points.re > (double)MOST_INSTANCES)
        refuse("--%s %s: in FROM:TO:COUNT, the count must be a whole number from 1 to 2^53, not %s",
               flag, name, third + 1);
    return (grid_axis){.from = assignment_value(flag, name, text),
                       .to = assignment_value(flag, name, second + 1),
                       .points = (uint64_t)points.re};
}

static void add_axis(instance_sweep *s, const char *flag, int parameter, char *value) {
    const char *name = parameter_name(s, parameter);
    for (int i = 0; i < s->axis_count; i++)
        if (s->axes[i].parameter == parameter)
            refuse("--%s: %s is given twice", flag, name);
    grid_axis a = read_axis(flag, name, value);
    a.parameter = parameter;
    if (a.points > MOST_INSTANCES / s->grid_points)
        refuse("--%s %s: the grid has more than the limit of 2^53 points", flag, name);
    s->axes[s->axis_count++] = a;
    s->count = s->grid_points *= a.points;
}

/* Takes an item such as a=(1,2,3), for the parameters with that stem. False if it is another. */
static bool add_indexed(instance_sweep *s, const char *flag, char *item) {
    const int stem = (int)strcspn(item, "= \t");
    char *values = item + stem + strspn(item + stem, "= \t"), *last = strchr(item, 0) - 1;
    if (*values != '(' || *last != ')')
        return false;
    int count = 0;
    for (int i = 0; i < s->parameter_count; i++) {
        const char *name = parameter_name(s, i);
        if (strncmp(name, item, stem) != 0 || name[stem] != '[' || strchr(name, '\''))
            continue;
        if (!count++)
            values++, *last = '\0';
        char *value = list_next(&values);
        if (!value)
            refuse("--%s %.*s: the list has no value for %s", flag, stem, item, name);
        add_axis(s, flag, i, value);
    }
    if (count && values)
        refuse("--%s %.*s: the list has more than its %d values", flag, stem, item, count);
    return count;
}

void sweep_add_list(instance_sweep *s, const char *flag, char *list) {
    for (char *item, *value; (item = list_next(&list));) {
        if (add_indexed(s, flag, item))
            continue;
        const int parameter = assignment_split(flag, item, s->system, LOCKSTEP_PARAMETERS, &value);
        add_axis(s, flag, parameter, value);
    }
}

/* Marks the parameters of the command line. Release the result. */
static bool *mark_axes(const instance_sweep *s) {
    bool *marked = allocate(s->parameter_count, sizeof *marked);
    for (int i = 0; i < s->axis_count; i++)
        marked[s->axes[i].parameter] = true;
    return marked;
}

void sweep_add_file(instance_sweep *s, const lockstep_input *input) {
    bool *omitted = mark_axes(s);
    lockstep_error error;
    require((s->has_gaps ? lockstep_instances_read_with_gaps
                         : lockstep_instances_read)(&s->file, s->system, input, omitted, &error),
            &error);
    release(omitted);
    if (__builtin_mul_overflow(lockstep_instances_count(s->file), s->grid_points, &s->count))
        s->count = UINT64_MAX;
}

void sweep_check(instance_sweep *s) {
    if (s->count > MOST_INSTANCES)
        refuse("the file and the grid make more than the limit of 2^53 instances");
    bool *on_axis = mark_axes(s), *missing = allocate(s->parameter_count, sizeof *missing);
    const char *first = NULL;
    for (int i = 0; i < s->parameter_count; i++) {
        const bool given = on_axis[i] || (s->file && lockstep_instances_has(s->file, i));
        s->conjugate_of[i] = given ? -1 : lockstep_system_conjugate_of(s->system, i);
        missing[i] = !given && s->conjugate_of[i] < 0;
        first = missing[i] && !first ? parameter_name(s, i) : first;
    }
    if (first)
        refuse("there is no value for %s. Give --set %s=VALUE, --grid %s=FROM:TO:COUNT or --params "
               "FILE",
               join_names(s->system, LOCKSTEP_PARAMETERS, missing), first, first);
    release(on_axis);
    release(missing);
}

/* Extra precision makes the steps of 0:1:11 the doubles nearest to 0.1, 0.2 and so on. */
static double between(double from, double to, uint64_t index, uint64_t steps) {
    if (index == 0 || from == to)
        return from;
    if (index == steps)
        return to;
    return (double)(((long double)from * (steps - index) + (long double)to * index) / steps);
}

static void read_rows(const instance_sweep *s, uint64_t first, uint64_t count,
                      lockstep_complex *values) {
    lockstep_error error;
    if (s->file)
        require(lockstep_instances_values(s->file, first, count, values, &error), &error);
}

void sweep_values(const instance_sweep *s, uint64_t first, uint64_t count,
                  lockstep_complex *values) {
    if (!count || !s->axis_count) {
        read_rows(s, first, count, values);
        return;
    }
    const size_t row_bytes = s->parameter_count * sizeof *values;
    const uint64_t first_row = first / s->grid_points;
    const uint64_t row_count = (first + count - 1) / s->grid_points - first_row + 1;
    lockstep_complex *rows = allocate(row_count, row_bytes);
    read_rows(s, first_row, row_count, rows);
    for (uint64_t instance = first; instance < first + count; instance++) {
        if (s->file)
            memcpy(values, rows + (instance / s->grid_points - first_row) * s->parameter_count,
                   row_bytes);
        uint64_t rest = instance;
        for (int i = s->axis_count - 1; i >= 0; rest /= s->axes[i--].points) {
            const grid_axis *a = &s->axes[i];
            uint64_t index = rest % a->points, steps = a->points - 1;
            values[a->parameter] = (lockstep_complex){between(a->from.re, a->to.re, index, steps),
                                                      between(a->from.im, a->to.im, index, steps)};
        }
        for (int i = 0; i < s->parameter_count; i++)
            if (s->conjugate_of[i] >= 0)
                values[i] = (lockstep_complex){values[s->conjugate_of[i]].re,
                                               -values[s->conjugate_of[i]].im};
        values += s->parameter_count;
    }
    release(rows);
}

char *sweep_expressions(const instance_sweep *s, int *count) {
    buffer list = {0};
    *count = 0;
    for (const grid_axis *a = s->axes; a < s->axes + s->axis_count; a++)
        if (a->expression)
            buffer_print(&list, "%s%s=%s", (*count)++ ? "," : "", parameter_name(s, a->parameter),
                         a->expression);
    return list.data;
}

bool sweep_has_expression(const instance_sweep *s, int parameter) {
    bool found = false;
    for (const grid_axis *a = s->axes; a < s->axes + s->axis_count; a++)
        found |= a->parameter == parameter && a->expression;
    return found;
}

const char *sweep_valueless(const instance_sweep *s) {
    for (const grid_axis *a = s->axes; a < s->axes + s->axis_count; a++)
        if (a->valueless)
            return parameter_name(s, a->parameter);
    return NULL;
}

void sweep_close(instance_sweep *s) {
    release(s->axes);
    release(s->conjugate_of);
    lockstep_instances_free(s->file);
}
