/* Refines the ends of paths by Newton's method, estimates their errors, and gives each a key.
 *
 * The error is what rounding in the equations' terms and in the parameters would do to the root. It
 * is large at a singular end even where the equations happen to evaluate to exactly zero. Next to
 * such an end it also changes within a distance of its own size, as the Jacobian does. So unless it
 * is negligible, it must be found the same at two points that are at least that far apart. */
#include "runtime/kernels/track/lane_paths.h"
#include "runtime/kernels/track/linear.h"

#ifdef SCOPED
#define settle SCOPED(settle)
#define has_own_digits SCOPED(has_own_digits)
#define root_key SCOPED(root_key)
#endif

/* Returns the error relative to |x| + scale, or 1 where Newton's method did not settle. Sets
 * `*own` to the largest error of an unknown relative to that unknown alone. */
DEVICE lane settle(const kernel_model *m, const polish_arguments *a, complex_lane *x,
                   const complex_lane *parameters, const lane *scales, mask busy, lane *own) {
    const int n = OWN_UNKNOWNS, all = SHAPE(UNKNOWNS);
    complex_lane solved[2 * ROOM(UNKNOWNS)];
    lane error = broadcast(1), last = broadcast(1), last_noise = broadcast(0);
    real push = 0; /* x is off by this multiple of the second solution, on purpose */
    for (int iteration = 0; iteration < POLISH_ITERATIONS && any_in_team(busy); iteration++) {
        solve_linear(m, solved, x, parameters, scales, a->scales);
        lane change = broadcast(0), noise = broadcast(0), own_noise = broadcast(0);
        EACH (i, n) {
            const lane scale = broadcast(own_scale(a->scales, i, all));
            const lane weight = rough_reciprocal(abs1(x[i]) + scale);
            change += abs1(plus_scaled(solved[i], solved[n + i], broadcast(-push))) * weight;
            noise = larger(noise, abs1(solved[n + i]) * weight);
            own_noise = larger(own_noise,
                               abs1(solved[n + i]) * rough_reciprocal(abs1(x[i]) + TINY * scale));
        }
        lane pooled[] = {change, noise, own_noise};
        team_pool(pooled, 1, 3, SECOND_POOL);
        change = pooled[0], own_noise = pooled[2];
        noise = larger(broadcast(DOUBLE_ROUNDOFF), pooled[1] * DOUBLE_ROUNDOFF);
        const mask steady =
            (noise < NEGLIGIBLE_NOISE) | (absolute(noise - last_noise) < noise / NOISE_PARTS);
        const mask small = change < SETTLED_STEP + NOISE_MARGIN * all * noise,
                   settled = busy & small & steady;
        error = choose(settled, noise + smaller(change, NOISE_MARGIN * all * noise), error);
        *own = choose(settled, own_noise * DOUBLE_ROUNDOFF, *own);
        const mask going = busy & unless(settled) & (small | (change < last));
        push = push > 0 ? -DOUBLE_ROUNDOFF : DOUBLE_ROUNDOFF;
        const lane pushed = choose(going, broadcast(push), broadcast(0));
        EACH (i, n)
            x[i] = choose_number(busy, plus_scaled(minus(x[i], solved[i]), solved[n + i], pushed),
                                 x[i]);
        busy = going;
        last = change;
        last_noise = noise;
    }
    return error;
}

/* Whether each unknown has enough digits of its own, however small it is. One that is zero at the
 * start and still zero within its error is made exactly so. */
DEVICE mask has_own_digits(const polish_arguments *a, uint64_t item, complex_lane *x, lane error,
                           lane own, int n) {
    mask all = error < REGULAR_ERROR;
    const mask settled = all;
    const lane most = choose(OWN_ERROR_MARGIN * own < REGULAR_ERROR,
                             broadcast(a->strict ? REGULAR_ERROR : MOST_PARAMETER_EFFECT),
                             broadcast(REGULAR_ERROR));
    EACH (i, SHARE_OF(n)) {
        if (!IS_UNKNOWN(i, n))
            continue;
        const int k = own_unknown(i, n);
        const lane size = abs1(x[i]), radius = error * (size + a->scales[k]);
        mask lacking = settled & (radius > most * size);
        for (int l = 0, some = any(lacking); some && l < LANES; l++) {
            const uint64_t root = path_in_lane(&a->list, item, l) % a->list.paths;
            if (LANE(lacking, l) && LANE(size, l) <= NOISE_MARGIN * LANE(radius, l) &&
                a->start_roots && starts_at_zero(a->start_roots[root * n + k], a->scales[k])) {
                LANE(x[i].re, l) = LANE(x[i].im, l) = 0;
                LANE(lacking, l) = 0;
            }
        }
        all &= unless(lacking);
    }
    lane short_of_digits = choose(all, broadcast(0), broadcast(1));
    team_pool(&short_of_digits, 1, 1, FIRST_POOL);
    return short_of_digits == 0;
}

/* Sets the key and its sensitivity. Only a team's first member gets them. */
DEVICE void root_key(const kernel_model *m, complex_lane *key, const complex_lane *x,
                     const complex_lane *parameters, const lane *scales) {
    (void)m;
#ifdef MEMBERS
    complex_lane whole[UNKNOWNS];
    key[0] = key[1] = complex_of(broadcast(0), broadcast(0));
    post_point(x);
    if (team_member() > 0)
        return;
    EACH (i, UNKNOWNS)
        whole[i] = BOARD(i);
    x = whole;
#endif
    RUN(key, key, x, parameters, scales);
}

DEVICE void polish(const kernel_model *m, const polish_arguments *a, uint64_t item) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    complex_lane x[ROOM(UNKNOWNS)], copy[LANES > 1 ? ROOM(PARAMETERS) : 1];
    const complex_lane *parameters = copy;
    lane scales[ROOM(UNKNOWNS)], state = broadcast(0), rounding = broadcast(1);
    EACH (i, n)
        scales[i] = broadcast(a->scales[i]);
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        const complex_double *row = a->parameters + (uint64_t)(path / a->list.paths) * count;
        load_own(x, l, a->ends + (uint64_t)path * n, n);
        LANE(state, l) = a->states[path];
        if (a->roundings)
            LANE(rounding, l) = a->roundings[path / a->list.paths];
        if (LANES > 1)
            load_lane(copy, l, row, count);
        else
            parameters = (const complex_lane *)row;
    }
    const mask arrived = has_arrived(state);
    lane own = broadcast(1);
    const lane error = settle(m, a, x, parameters, scales, arrived, &own);
    mask regular = a->unsettled ? has_own_digits(a, item, x, error * rounding, own * rounding, n)
                                : error < REGULAR_ERROR;
    complex_lane key[2];
    root_key(m, key, x, parameters, scales);
    /* A symmetry may cancel digits. If the key can be off by its share of the gap between equal
     * keys, another path in the same orbit would go unseen, so the end is refined. */
    lane key_size = abs1(key[0]);
    if (a->unsettled)
        key_size = choose(NOISE_MARGIN * abs1(key[1]) * error * rounding <
                              KEY_GAP / 2 + KEY_ERRORS * error,
                          key_size, broadcast(HUGE_SQUARE));
    team_pool(&key_size, 1, 1, FIRST_POOL);
    regular &= key_size < HUGE_SQUARE;
    const lane status = end_status(regular, state);
    const mask open = arrived & unless(regular);
    EACH_LANE (l) {
        const uint32_t path = path_in_lane(&a->list, item, l);
        if (item * LANES + l >= a->list.count)
            break;
        /* Where double precision is not enough, its steps may have done harm. */
        const bool left = a->unsettled && LANE(open, l);
        if (!left)
            store_own(a->ends + (uint64_t)path * n, x, l, n);
        if (team_member() > 0)
            continue;
        if (left) {
            a->unsettled[atomic_increment(&a->counters->unsettled)] = path;
            continue;
        }
        store_lane(a->keys + path, key, l, 1);
        a->errors[path] =
            LANE(state, l) == TRACK_STUCK_MIDWAY ? MIDWAY_ERROR : (float)LANE(error, l);
        a->states[path] = (uint8_t)LANE(status, l);
    }
}

KERNEL(polish)
