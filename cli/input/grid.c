/* Values given on the command line, and the instances that they make with a file's rows. */
#include "cli/input/number.h"
#include "cli/input/parameters.h"
#include "cli/options.h"

#include <math.h>

/* Instance numbers stay exact in a double. */
static const uint64_t MOST_INSTANCES = 1ull << 53;

char *join_names(const char *const *names, int count) {
    buffer list = {0};
    buffer_print(&list, "%s", count ? "" : "none");
    for (int i = 0; i < count && i < 40; i++)
        buffer_print(&list, "%s%s", i ? ", " : "", names[i]);
    buffer_print(&list, "%s", count > 40 ? ", ..." : "");
    return list.data;
}

int assignment_split(const char *flag, char *item, const char *const *names, int count,
                     char **value) {
    char *equals = strchr(item, '=');
    if (!equals)
        refuse("--%s: '%s' is not of the form NAME=VALUE", flag, item);
    *equals = '\0';
    *value = equals + 1;
    text_tidy(item);
    for (int i = 0; i < count; i++)
        if (strcmp(item, names[i]) == 0)
            return i;
    refuse("--%s: there is no '%s'. The names that it can take are: %s", flag, item,
           join_names(names, count));
}

lockstep_complex assignment_value(const char *flag, const char *name, char *text) {
    lockstep_complex value;
    text_tidy(text);
    const char *fault = number_read(text, &value);
    if (fault)
        refuse("--%s %s: '%.40s' %s", flag, name, text, fault);
    return value;
}

void sweep_begin(sweep *s, const char *const *names, int parameter_count) {
    *s = (sweep){.names = names,
                 .parameter_count = parameter_count,
                 .count = 1,
                 .grid_points = 1,
                 .axes = allocate(parameter_count, sizeof(axis)),
                 .read = allocate(parameter_count, sizeof(int)),
                 .conjugate_of = allocate(parameter_count, sizeof(int))};
    for (int i = 0; i < parameter_count; i++) {
        size_t stem = strlen(names[i]) - 1;
        s->conjugate_of[i] = -1;
        for (int k = 0; names[i][stem] == '\'' && k < parameter_count; k++)
            if (strncmp(names[k], names[i], stem) == 0 && !names[k][stem])
                s->conjugate_of[i] = k;
    }
}

static axis read_axis(const char *flag, const char *name, char *text) {
    char *second = strchr(text, ':'), *third = second ? strchr(second + 1, ':') : NULL;
    if (!second) {
        lockstep_complex value = assignment_value(flag, name, text);
        return (axis){.from = value, .to = value, .points = 1};
    }
    if (!third)
        refuse("--%s %s: a range is FROM:TO:COUNT, as in %s=0:1:11", flag, name, name);
    *second = *third = '\0';
    lockstep_complex points = assignment_value(flag, name, third + 1);
    if (points.im != 0 || points.re < 1 || points.re != floor(points.re) ||
        points.re > (double)MOST_INSTANCES)
        refuse("--%s %s: in FROM:TO:COUNT, the count must be a whole number from 1 to 2^53, not %s",
               flag, name, third + 1);
    return (axis){.from = assignment_value(flag, name, text),
                  .to = assignment_value(flag, name, second + 1),
                  .points = (uint64_t)points.re};
}

void sweep_add_list(sweep *s, const char *flag, char *list) {
    for (char *item, *value; (item = list_next(&list));) {
        int parameter = assignment_split(flag, item, s->names, s->parameter_count, &value);
        for (int i = 0; i < s->axis_count; i++)
            if (s->axes[i].parameter == parameter)
                refuse("--%s: %s is given twice", flag, item);
        axis a = read_axis(flag, item, value);
        a.parameter = parameter;
        if (a.points > MOST_INSTANCES / s->grid_points)
            refuse("--%s %s: the grid has more than the limit of 2^53 points", flag, item);
        s->axes[s->axis_count++] = a;
        s->count = s->grid_points *= a.points;
    }
}

void sweep_check(sweep *s) {
    if (s->count > MOST_INSTANCES)
        refuse("the file and the grid make more than the limit of 2^53 instances");
    const char **missing = allocate(s->parameter_count, sizeof *missing);
    memcpy(missing, s->names, s->parameter_count * sizeof *missing);
    for (int i = 0; i < s->axis_count; i++)
        missing[s->axes[i].parameter] = NULL;
    for (int i = 0; i < s->read_count; i++)
        missing[s->read[i]] = NULL;
    int count = 0;
    for (int i = 0; i < s->parameter_count; i++) {
        if (!missing[i])
            s->conjugate_of[i] = -1;
        else if (s->conjugate_of[i] < 0)
            missing[count++] = missing[i];
    }
    if (count)
        refuse("there is no value for %s. Give --set %s=VALUE, --grid %s=FROM:TO:COUNT or --params "
               "FILE",
               join_names(missing, count), missing[0], missing[0]);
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

void sweep_values(const sweep *s, uint64_t first, uint64_t count, lockstep_complex *values) {
    size_t row_bytes = s->read_count * sizeof *values;
    if (!count || s->read_count == s->parameter_count) {
        store_read(&s->rows, first * row_bytes, values, count * row_bytes);
        return;
    }
    uint64_t first_row = first / s->grid_points;
    uint64_t row_count = (first + count - 1) / s->grid_points - first_row + 1;
    lockstep_complex *rows = allocate(row_count, row_bytes);
    store_read(&s->rows, first_row * row_bytes, rows, row_count * row_bytes);
    for (uint64_t instance = first; instance < first + count; instance++) {
        uint64_t rest = instance;
        for (int i = s->axis_count - 1; i >= 0; rest /= s->axes[i--].points) {
            const axis *a = &s->axes[i];
            uint64_t index = rest % a->points, steps = a->points - 1;
            values[a->parameter] = (lockstep_complex){between(a->from.re, a->to.re, index, steps),
                                                      between(a->from.im, a->to.im, index, steps)};
        }
        for (int i = 0; i < s->read_count; i++)
            values[s->read[i]] = rows[(rest - first_row) * s->read_count + i];
        for (int i = 0; i < s->parameter_count; i++)
            if (s->conjugate_of[i] >= 0)
                values[i] = (lockstep_complex){values[s->conjugate_of[i]].re,
                                               -values[s->conjugate_of[i]].im};
        values += s->parameter_count;
    }
    release(rows);
}

void sweep_close(sweep *s) {
    release(s->axes);
    release(s->read);
    release(s->conjugate_of);
    store_close(&s->rows);
}
