/* The fixed-step tracker: equal steps, each an RK4 prediction and a set number of Newton
 * corrections. Every lane does the same thing at the same time, and nothing is tested on the way.
 */
#include "runtime/kernels/track/lane_paths.h"
#include "runtime/kernels/track/linear.h"

DEVICE void fixed_step(const kernel_model *m, const fixed_step_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(COEFFICIENTS);
    complex_lane x[ROOM(UNKNOWNS)], trial[ROOM(UNKNOWNS)], next[ROOM(UNKNOWNS)];
    complex_lane solved[2 * ROOM(UNKNOWNS)],
        copy[COPIED(SHAPE(COEFFICIENTS)) ? ROOM(COEFFICIENTS) : 1];
    const complex_lane *table = copy;
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        const complex_double *own = a->table + (uint64_t)(path / a->list.paths) * count;
        load_lane(trial, l, a->start_roots + (uint64_t)(path % a->list.paths) * n, n);
        if (COPIED(count))
            load_lane(copy, l, own, count);
        else
            table = (const complex_lane *)own;
    }
    const real h = (real)1 / a->steps;
    for (int left = a->steps; left > 0; left--) {
        EACH (i, n)
            x[i] = next[i] = trial[i];
        /* One loop over all the stages leaves one copy of the generated code. */
        for (int stage = 0; stage < 4 + a->corrections; stage++) {
            const real ahead = stage == 0 ? 0 : stage < 3 ? 0.5 : 1;
            const lane s = broadcast((left - ahead) * h);
            const lane weight = broadcast(stage == 1 || stage == 2 ? h / 3 : h / 6);
            solve_linear(m, solved, trial, table, &s, a->scales);
            EACH (i, n) {
                next[i] = stage < 4 ? plus_scaled(next[i], solved[n + i], weight)
                                    : minus(next[i], solved[i]);
                trial[i] = stage < 3
                               ? plus_scaled(x[i], solved[n + i], broadcast(stage < 2 ? h / 2 : h))
                               : next[i];
            }
        }
    }
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        store_lane(a->ends + (uint64_t)path * n, trial, l, n);
        a->states[path] = TRACK_ARRIVED;
    }
}

KERNEL(fixed_step)
