/* Refines the ends of paths by Newton's method, estimates their errors, and gives each a key.
 *
 * The error is what rounding in the equations' terms would do to the root. It is large at a
 * singular end even where the equations happen to evaluate to exactly zero. Next to such an end it
 * also changes from one iteration to the next, as the Jacobian does. */
#include "runtime/kernels/track/lane_paths.h"
#include "runtime/kernels/track/linear.h"

DEVICE void polish(const kernel_model *m, const polish_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    complex_lane x[ROOM(UNKNOWNS)], solved[2 * ROOM(UNKNOWNS)],
        copy[LANES > 1 ? ROOM(PARAMETERS) : 1];
    const complex_lane *parameters = copy;
    lane scales[ROOM(UNKNOWNS)], state = broadcast(0);
    EACH (i, n)
        scales[i] = broadcast(a->scales[i]);
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        const complex_double *own = a->parameters + (uint64_t)(path / a->list.paths) * count;
        load_lane(x, l, a->ends + (uint64_t)path * n, n);
        LANE(state, l) = a->states[path];
        if (LANES > 1)
            load_lane(copy, l, own, count);
        else
            parameters = (const complex_lane *)own;
    }
    mask busy = (state == (real)TRACK_ARRIVED) | (state == (real)TRACK_ARRIVED_GROWING);
    lane error = broadcast(1), last = broadcast(1), last_noise = broadcast(0);
    for (int iteration = 0; iteration < POLISH_ITERATIONS && any(busy); iteration++) {
        solve_linear(m, solved, x, parameters, scales, a->scales);
        lane change = broadcast(0), noise = broadcast(0);
        EACH (i, n) {
            const lane weight = rough_reciprocal(abs1(x[i]) + scales[i]);
            change += abs1(solved[i]) * weight;
            noise = larger(noise, abs1(solved[n + i]) * weight);
            x[i] = choose_number(busy, minus(x[i], solved[i]), x[i]);
        }
        noise = larger(broadcast(DOUBLE_ROUNDOFF), noise * DOUBLE_ROUNDOFF);
        const mask steady =
            (noise < NEGLIGIBLE_NOISE) | (absolute(noise - last_noise) < noise / NOISE_PARTS);
        const mask small = change < SETTLED_STEP + NOISE_MARGIN * n * noise,
                   settled = busy & small & steady;
        error = choose(settled, noise + smaller(change, NOISE_MARGIN * n * noise), error);
        busy &= unless(settled) & (small | (change < last));
        last = change;
        last_noise = noise;
    }
    complex_lane key;
    RUN(key, &key, x, parameters, scales);
    const mask regular = (error < a->most_error) & (abs1(key) < HUGE_SQUARE);
    const lane status =
        choose(regular, broadcast(PATH_REGULAR),
               choose(state >= (real)TRACK_GREW, broadcast(PATH_GROWING), broadcast(PATH_FAILED)));
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        store_lane(a->ends + (uint64_t)path * n, x, l, n);
        store_lane(a->keys + path, &key, l, 1);
        a->errors[path] = (float)LANE(error, l);
        a->states[path] = (uint8_t)LANE(status, l);
    }
}

KERNEL(polish)
