/* The solution filter: lists the roots that are real linkages, each linkage once. */
#ifndef KERNELS_FILTER_H
#define KERNELS_FILTER_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/track/candidate.h"

/* Whether the model's conditions vanish at the root, relative to the sizes of their terms. Each
 * unknown counts as at least its typical scale, so that one near zero does not tighten the test. */
DEVICE bool is_physical(const kernel_model *m, const complex_lane *x, double error,
                        const complex_double *parameters, const double *task,
                        const double *scales) {
    complex_lane values[ROOM(CONDITIONS)], sizes[ROOM(CONDITIONS)], floored[ROOM(UNKNOWNS)];
    EACH (i, SHAPE(UNKNOWNS))
        floored[i] = complex_of(abs1(x[i]) + scales[i], 0);
    RUN(conditions, values, x, parameters, task);
    RUN(condition_sizes, sizes, floored, parameters, task);
    bool physical = true;
    EACH (k, SHAPE(CONDITIONS))
        physical &=
            abs1(values[k]) <= (PHYSICAL_TOLERANCE + ROOT_ERROR_FACTOR * error) * sizes[k].re;
    return physical;
}

/* Where every labelling of a linkage is tracked, the one with the least key stands for them all. */
DEVICE bool is_first_labelling(const kernel_model *m, const complex_lane *x,
                               const complex_double *parameters) {
    if (SHAPE(LABELLINGS) <= 1)
        return true;
    complex_lane keys[ROOM(LABELLINGS)];
    RUN(labellings, keys, x, parameters, 0);
    bool first = true;
    EACH (k, SHAPE(LABELLINGS))
        first &= keys[0].re <= keys[k].re;
    return first;
}

/* Whether the joints are finite, every slider has a direction, and every link has a length. */
DEVICE bool has_lengths(const kernel_model *m, const complex_lane *x, double error,
                        const complex_double *parameters, const double *task) {
    complex_lane out[SHAPE(DIMENSIONS) + 3];
    RUN(dimensions, out, x, parameters, task);
    double sum = 0;
    EACH (j, SHAPE(DIMENSIONS))
        sum += abs1(out[j]) + (j >= SHAPE(JOINTS) ? 1 / abs1(out[j]) : 0);
    const double shortest = out[SHAPE(DIMENSIONS)].re;
    return sum < VERY_LARGE && shortest > design_uncertainty(error) * design_size(m, out);
}

DEVICE void filter(const kernel_model *m, const filter_arguments *a, uint64_t item) {
    const uint32_t index = (uint32_t)item / a->candidates;
    const uint32_t candidate = (uint32_t)item % a->candidates;
    const complex_double *parameters = a->ends.parameters + (uint64_t)index * SHAPE(PARAMETERS);
    const double *task = a->tasks + (uint64_t)index * SHAPE(TASK_VALUES);
    const bool degenerate = a->degeneracies[index] != DEGENERACY_NONE;
    if (degenerate && candidate == 0)
        count_event(a->counters, item, COUNTER_DEGENERATE_TASKS);
    complex_lane x[ROOM(UNKNOWNS)];
    double error;
    if (degenerate || !candidate_root(m, x, &error, &a->ends, index, candidate)) {
        count_event(a->counters, item, COUNTER_NO_ROOT);
        return;
    }
    if (!is_physical(m, x, error, parameters, task, a->ends.scales)) {
        count_event(a->counters, item, COUNTER_NOT_PHYSICAL);
        return;
    }
    if (!is_first_labelling(m, x, parameters))
        return;
    if (host_row(&a->ends, index) >= 0)
        error = smaller(error, HOST_LENGTH_ERROR);
    if (has_lengths(m, x, error, parameters, task))
        a->physical[atomic_increment(&a->counters->written)] = (uint32_t)item;
    else
        count_event(a->counters, item, COUNTER_DEGENERATE_LINKS);
}

KERNEL(filter)

#endif
