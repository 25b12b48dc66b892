/* Adds the roots of one stage to those of the stages before it. Each such longer root is an
 * instance of the next stage, or after the last stage an end of the whole system.
 *
 * Nothing here is a verdict, since the ends are then polished and compared as the whole system's.
 */
#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/extend_arguments.h"

DEVICE bool is_wanted(const kernel_model *m, const extend_arguments *a, const complex_double *row,
                      uint64_t path) {
    (void)m;
    if (a->statuses[path] != PATH_REGULAR)
        return false;
    complex_lane gaps[2 * ROOM(EXCLUSIONS)];
    RUN(exclusions, gaps, a->ends + path * SHAPE(UNKNOWNS), row, a->scales);
    /* An end's own error leaves out those of the earlier stages. */
    bool off = true;
    EACH (k, SHAPE(EXCLUSIONS))
        off &= gaps[2 * k].re > REGULAR_ERROR * gaps[2 * k + 1].re;
    return off;
}

/* Writes longer root number `root` of an instance. */
DEVICE void put_root(const kernel_model *m, const extend_arguments *a, uint64_t instance,
                     uint64_t root, const complex_double *row, const complex_double *x,
                     uint8_t state) {
    (void)m;
    const int known = SHAPE(PARAMETERS), width = known + SHAPE(UNKNOWNS);
    if (!a->states) {
        complex_double *next = a->next + (root * a->instances + instance) * width;
        LOOP (k, width)
            next[k] = k < known ? row[k] : x[k - known];
        return;
    }
    const int unknowns = width - a->parameters;
    const uint64_t path = instance * a->whole_paths + root;
    LOOP (i, unknowns) {
        const int k = a->parameters + i;
        a->next[path * unknowns + a->order[i]] = k < known ? row[k] : x[k - known];
    }
    a->states[path] = state;
}

DEVICE void extend(const kernel_model *m, const extend_arguments *a, uint64_t item) {
    const uint64_t instance = item % a->instances;
    const uint64_t first = (a->first_root + item / a->instances) * a->kept;
    const complex_double *row = a->rows + item * SHAPE(PARAMETERS);
    uint32_t found = 0;
    for (uint64_t path = item * a->paths; path < (item + 1) * a->paths; path++)
        if (is_wanted(m, a, row, path) && found++ < a->kept)
            put_root(m, a, instance, first + found - 1, row, a->ends + path * SHAPE(UNKNOWNS),
                     TRACK_ARRIVED);
    /* Any finite point will do in their place, and leaves the instance in doubt. */
    for (uint32_t k = 0; found != a->kept && k < a->kept; k++)
        put_root(m, a, instance, first + k, row, a->start_roots, TRACK_STUCK);
}

KERNEL(extend)
