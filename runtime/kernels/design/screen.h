/* Makes seeds of random linkages. Each is driven through its stroke, and then given the place,
 * size, turn and traced point that suit the task best, which is a linear problem.
 *
 * If the point is at p and its link has turned by t, then after a similarity any point of that
 * link is at f p + g t + h. The three complex factors are found by least squares. None of them
 * changes the errors of angles. */
#pragma once

#include "runtime/kernels/design/stance.h"

/* Keeps g finite on a link that does not turn. */
#define SCREEN_RIDGE 1e-9

/* Weighted sums over the positions, of p, t and the target z, and of products such as conj(p) t. */
typedef struct screen_sums {
    complex_lane p, t, z, pt, pz, tz;
    lane pp, tt, zz;
} screen_sums;

DEVICE void screen_add(screen_sums *s, complex_lane p, complex_lane t, complex_lane z,
                       lane weight) {
    s->p = plus_scaled(s->p, p, weight);
    s->t = plus_scaled(s->t, t, weight);
    s->z = plus_scaled(s->z, z, weight);
    s->pt = plus_scaled(s->pt, times(conjugate(p), t), weight);
    s->pz = plus_scaled(s->pz, times(conjugate(p), z), weight);
    s->tz = plus_scaled(s->tz, times(conjugate(t), z), weight);
    s->pp += weight * abs2(p);
    s->tt += weight * abs2(t);
    s->zz += weight * abs2(z);
}

/* Gives f, g and h, and returns the mean square error. */
DEVICE lane screen_solve(const screen_sums *s, complex_lane *factors) {
    const lane pp = s->pp - abs2(s->p), tt = s->tt - abs2(s->t) + SCREEN_RIDGE;
    const complex_lane pt = minus_product(s->pt, conjugate(s->p), s->t),
                       pz = minus_product(s->pz, conjugate(s->p), s->z),
                       tz = minus_product(s->tz, conjugate(s->t), s->z);
    const lane over = reciprocal(pp * tt - abs2(pt));
    const complex_lane f = scaled(minus_product(scaled(pz, tt), pt, tz), over),
                       g = scaled(minus_product(scaled(tz, pp), conjugate(pt), pz), over);
    factors[0] = f;
    factors[1] = g;
    factors[2] = minus_product(minus_product(s->z, f, s->p), g, s->t);
    return s->zz - abs2(s->z) - times(conjugate(f), pz).re - times(conjugate(g), tz).re;
}

/* Moves the linkage to where it suits the points best, and returns the mean square distance. */
DEVICE lane screen_place(const kernel_model *m, const screen_sums *sums, complex_lane *dimensions) {
    (void)m;
    complex_lane factors[3];
    const lane error = screen_solve(sums, factors);
    const complex_lane turn = scaled(factors[0], reciprocal(square_root(abs2(factors[0]))));
    EACH (d, SHAPE(DIMENSIONS)) {
        dimensions[d] = SHAPE(SLIDERS) >> d & 1
                            ? times(turn, dimensions[d])
                            : plus_product(factors[2], factors[0], dimensions[d]);
        if (d == SHAPE(POINT))
            dimensions[d] = plus(dimensions[d], factors[1]);
    }
    return error;
}

DEVICE void screen(const kernel_model *m, const screen_arguments *a, uint64_t item) {
    const lane zero = broadcast(0), stroke = row_load(a, a->trials, TRIAL_VARIABLES, item);
    complex_lane dimensions[TRIAL_MOST_DIMENSIONS], out[1 + TRIAL_MOST_DIMENSIONS];
    EACH (d, SHAPE(DIMENSIONS))
        dimensions[d] = complex_of(row_load(a, a->trials, TRIAL_VARIABLES + 1 + 2 * d, item),
                                   row_load(a, a->trials, TRIAL_VARIABLES + 2 + 2 * d, item));
    lane bounds[3] = {broadcast(a->bounds[0]), zero, broadcast(a->bounds[2])}, excess = zero,
         error = zero;
    const complex_lane none = complex_of(zero, zero);
    screen_sums sums = {none, none, none, none, none, none, zero, zero, zero};
    stance s;
    stance_begin(m, &s);
    mask live = zero == 0;
    for (int j = 0; j < a->positions && any(live); j++) {
        const lane share = row_load(a, a->trials, TRIAL_SHARES(SHAPE(DIMENSIONS)) + j, item);
        live = stance_walk(m, &s, dimensions, stroke * share, live, ROUGHLY);
        RUN(gauges, out, s.q, dimensions, bounds);
        excess += out[0].re * ((real)a->samples / a->positions);
        const lane weight = target_value(a, j, TARGET_WEIGHT);
        screen_add(&sums, out[1], out[2], target_point(a, j), weight);
        if (SHAPE(ANGLED) && target_has_angle(a, j)) {
            const lane miss = angle_error(a, j, out[2]);
            error += weight * miss * miss;
        }
    }
    live = stance_walk(m, &s, dimensions, stroke, live, ROUGHLY);
    if (SHAPE(POINT) >= 0)
        error += screen_place(m, &sums, dimensions);
    EACH (d, SHAPE(DIMENSIONS)) {
        row_store(a, a->trials, TRIAL_VARIABLES + 1 + 2 * d, item, dimensions[d].re);
        row_store(a, a->trials, TRIAL_VARIABLES + 2 + 2 * d, item, dimensions[d].im);
    }
    /* Only now does it have a place, and so a reach. */
    bounds[1] = broadcast(a->bounds[1]);
    stance_begin(m, &s);
    RUN(gauges, out, s.q, dimensions, bounds);
    excess += out[0].re * (real)a->samples;
    RUN(shape, out, s.q, dimensions, bounds);
    const lane cost = error + a->penalty * (excess + out[0].re);
    row_store(a, a->trials, TRIAL_COST, item,
              choose(live & (cost < NO_FIT), cost, broadcast(NO_FIT)));
}
KERNEL(screen)
