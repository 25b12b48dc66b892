/* The solution filter: lists the roots that are real linkages, each linkage once. */
#ifndef KERNELS_FILTER_H
#define KERNELS_FILTER_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/track/neighbours.h"

/* A candidate with what is known of its accuracy. */
typedef struct filtered_root {
    complex_lane *x; /* the unknowns, and then the scales that the error is relative to */
    double error;
    int32_t row;  /* among the host's, or -1 */
    bool refined; /* the host has made every digit right, so no later round could add to them */
} filtered_root;

/* The error that comes with a host's root says how far rounding the task would move it. A refined
 * root belongs to the exact task, and is judged by its own rounding instead. */
DEVICE void set_accuracy(const kernel_model *m, filtered_root *r, const chunk_roots *f,
                         uint32_t index, uint32_t candidate) {
    r->row = host_row(f, index);
    r->refined = r->row >= 0 ? f->host.refined[r->row] : single_place(f, index, candidate) >= 0;
    r->error = r->refined ? REFINED_ERROR : r->error;
    EACH (i, SHAPE(UNKNOWNS))
        r->x[SHAPE(UNKNOWNS) + i] = complex_of(r->refined    ? REFINED_SCALE
                                               : r->row >= 0 ? larger(f->scales[i], 1)
                                                             : f->scales[i],
                                               0);
}

/* As is_alone, among the host's roots. */
DEVICE bool is_alone_on_host(const kernel_model *m, const filtered_root *r, const host_roots *h) {
    const int n = SHAPE(UNKNOWNS);
    uint32_t count = 0;
    LOOP (k, (int)h->slots) {
        const uint64_t slot = (uint64_t)r->row * h->slots + (uint32_t)k;
        const double error = r->refined ? r->error : h->errors[slot];
        bool near = h->roots[slot].kind != KIND_NONE;
        EACH (i, n)
            near = near && may_be_conjugate(r->x[i], r->error, h->values[slot * n + i], error,
                                            r->x[n + i].re);
        count += near;
    }
    return count <= 1;
}

/* The conditions say that a root is its own mirror image, under the map that swaps each planar pair
 * and conjugates it. That map takes a real task's roots to one another. So a root that meets the
 * conditions within its error, and has no other root near, meets them exactly. */
DEVICE int is_physical(const kernel_model *m, const filtered_root *r, const chunk_roots *f,
                       uint32_t index, uint32_t candidate, const double *task) {
    complex_lane gaps[2 * ROOM(CONDITIONS)];
    RUN(conditions, gaps, r->x, f->parameters + (uint64_t)index * SHAPE(PARAMETERS), task);
    bool missed = false, met = true;
    EACH (k, SHAPE(CONDITIONS)) {
        const double radius = RADIUS_ERRORS * r->error * gaps[2 * k + 1].re;
        missed |= gaps[2 * k].re > radius;
        met &= gaps[2 * k].re <= radius;
    }
    if (missed)
        return ANSWER_NO;
    const bool shown = met && (r->row >= 0 ? is_alone_on_host(m, r, &f->host)
                                           : is_alone(m, r->x, r->error, f, index, candidate));
    return shown ? ANSWER_YES : ANSWER_UNDECIDED;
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

/* Whether the joints are finite, the frame has a unit, every slider has a direction, and every link
 * has a length. A link has none if it had none at the start root, or if its refined ends are the
 * same in double precision, in which a design is given. */
DEVICE int has_lengths(const kernel_model *m, const filtered_root *r, bool collapsed,
                       const complex_double *parameters, const double *task) {
    complex_lane out[SHAPE(DIMENSIONS) + 3], gaps[2 * ROOM(LENGTHS)];
    RUN(dimensions, out, r->x, parameters, task);
    RUN(lengths, gaps, r->x, parameters, task);
    double sum = 0;
    EACH (j, SHAPE(DIMENSIONS))
        sum += abs1(out[j]);
    if (sum < VERY_LARGE && abs1(out[SHAPE(DIMENSIONS) + 2]) > 0 &&
        gaps_shown(gaps, SHAPE(LENGTHS), r->error))
        return ANSWER_YES;
    return r->refined || (collapsed && r->row < 0) ? ANSWER_NO : ANSWER_UNDECIDED;
}

DEVICE void filter(const kernel_model *m, const filter_arguments *a, uint64_t item) {
    const uint32_t index = (uint32_t)item / a->candidates;
    const uint32_t candidate = (uint32_t)item % a->candidates;
    const complex_double *parameters = a->ends.parameters + (uint64_t)index * SHAPE(PARAMETERS);
    const double *task = a->tasks + (uint64_t)index * SHAPE(TASK_VALUES);
    const bool degenerate = a->degeneracies[index] != DEGENERACY_NONE;
    if (degenerate && candidate == 0)
        count_event(a->counters, item, COUNTER_DEGENERATE_TASKS);
    complex_lane x[2 * ROOM(UNKNOWNS)];
    filtered_root r = {x, 0, -1, false};
    /* The tests in turn, and what is counted if the last of them says no. */
    int answer =
        degenerate ? ANSWER_NO : candidate_root(m, x, &r.error, &a->ends, index, candidate);
    int loss = COUNTER_NO_ROOT;
    if (answer == ANSWER_YES) {
        set_accuracy(m, &r, &a->ends, index, candidate);
        answer = is_physical(m, &r, &a->ends, index, candidate, task);
        loss = COUNTER_NOT_PHYSICAL;
    }
    if (answer == ANSWER_YES) {
        if (!is_first_labelling(m, x, parameters))
            return;
        answer = has_lengths(m, &r, a->collapsed[candidate], parameters, task);
        loss = COUNTER_DEGENERATE_LINKS;
    }
    if (answer == ANSWER_YES && a->most_error > 0 && r.error > a->most_error)
        answer = ANSWER_UNDECIDED;
    if (answer == ANSWER_YES)
        a->physical[atomic_increment(&a->counters->written)] = (uint32_t)item;
    else
        count_event(a->counters, item, answer == ANSWER_NO ? loss : (int)COUNTER_NO_ROOT);
    if (answer == ANSWER_UNDECIDED)
        *(a->end - 1 - atomic_increment(&a->counters->undecided)) = (uint32_t)item;
}

KERNEL(filter)

#endif
