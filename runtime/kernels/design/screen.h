/* Makes a seed of the best of some random linkages. Each is driven through its stroke, and then
 * given the place, size, turn and traced point that suit the task best, which is a linear problem.
 *
 * If the point is at p and its link has turned by t, then after a similarity any point of that
 * link is at f p + g t + h. The three complex factors are found by least squares. None of them
 * changes the errors of angles. */
#pragma once

#include "runtime/kernels/design/errors.h"
#include "runtime/kernels/design/limits.h"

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
    return s->zz - abs2(s->z) - inner(f, pz) - inner(g, tz);
}

/* Moves the linkages that are `placing` to where they suit the points best. Returns the mean square
 * distance that is then left, and gives the factor by which they have grown. */
DEVICE lane screen_place(const kernel_model *m, lane_linkage *k, const screen_sums *sums,
                         mask placing, lane *growth) {
    (void)m;
    complex_lane factors[3];
    const lane error = screen_solve(sums, factors);
    *growth = choose(placing, square_root(abs2(factors[0])), broadcast(1));
    LOOP (d, SHAPE(PLACES)) {
        const complex_lane z = k->dimensions[d];
        complex_lane moved = k->layout->places[d] == d ? plus_product(factors[2], factors[0], z)
                                                       : times(unit_of(factors[0]), z);
        moved = d == k->layout->point ? plus(moved, factors[1]) : moved;
        k->dimensions[d] = choose_number(placing, moved, z);
    }
    return choose(placing, error, sums->pp - 2 * sums->pz.re + sums->zz);
}

/* Evenly in a square of half-width 1, by SplitMix64. */
DEVICE complex_lane draw_point(lane stream, int number) {
    complex_lane z = complex_zero();
    EACH_LANE (l) {
        uint64_t bits = (uint64_t)LANE(stream, l) + (uint64_t)number * 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
        bits ^= bits >> 31;
        LANE(z.re, l) = (int32_t)(uint32_t)bits * 0x1p-31;
        LANE(z.im, l) = (int32_t)(uint32_t)(bits >> 32) * 0x1p-31;
    }
    return z;
}

/* The cost of the linkage in hand, once it is placed. Its stroke grows with it if the driver
 * slides.
 */
DEVICE lane screen_one(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                       normal_equations *e, const double *shares, mask placing, lane *stroke) {
    const fit_layout *layout = k->layout;
    const lane zero = broadcast(0);
    const complex_lane none = complex_zero();
    screen_sums sums = {none, none, none, none, none, none, zero, zero, zero};
    sweep_sample here;
    stance *s = &here.stance;
    equations_clear(m, e, false, stance_begin(m, a, k, s, zero == 0));
    here.weight = SWEEP_WEIGHT / a->positions;
    for (int j = 0; j < a->positions && any(e->live); j++) {
        const double *target = target_of(a, j);
        e->live = stance_walk(m, a, k, s, *stroke * row_load(shares, j), e->live, ROUGHLY);
        limit_transmission(m, a, k, e, &here);
        complex_lane out[2];
        RUN_AT(point, out, s, k);
        screen_add(&sums, out[0], link_turn(k, &here, layout->output_link),
                   target_pair(target, TARGET_X), broadcast(target[TARGET_WEIGHTS + ERROR_X]));
        if (target[TARGET_WEIGHTS + ERROR_OUTPUT] > 0) {
            lane slope;
            const lane miss = output_error(m, layout, s, target, &slope);
            e->error += target[TARGET_WEIGHTS + ERROR_OUTPUT] * miss * miss;
        }
    }
    if (!any(e->live))
        return broadcast(NO_FIT);
    lane growth = broadcast(1);
    if (layout->point >= 0)
        e->error += screen_place(m, k, &sums, placing, &growth);
    LOOP (i, SHAPE(SLIDERS)) {
        *stroke *= layout->travel_coordinates[i] == 0 && !a->timed ? growth : broadcast(1);
        here.travels[i] = none;
    }
    /* Only now does it have a place, and so a reach. */
    stance_begin(m, a, k, s, e->live);
    here.weight = 1;
    limit_lengths(m, a, k, e);
    LOOP (swept, 2)
        limit_places(m, a, k, e, &here, swept);
    return choose(e->live, e->error + e->penalty * e->excess, broadcast(NO_FIT));
}

/* Replaces each trial's variables by those of its best draw, and returns the lanes that have one.
 */
ROUTINE mask screen(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                    normal_equations *e, const double *trial, const double *draws, lane *best) {
    lane least = broadcast(NO_FIT);
    LOOP (i, a->draw_count) {
        LOOP (d, SHAPE(PLACES)) {
            const complex_lane z =
                plus_scaled(complex_of(row_load(trial, TRIAL_VARIABLES + 1 + 2 * d),
                                       row_load(trial, TRIAL_VARIABLES + 2 + 2 * d)),
                            draw_point(row_load(draws, DRAW_STREAM), 1 + d + i * SHAPE(PLACES)),
                            row_load(draws, DRAW_SPREADS + d));
            k->dimensions[d] = k->layout->places[d] == d ? z : unit_of(z);
        }
        lane stroke = row_load(trial, TRIAL_VARIABLES);
        const lane cost = screen_one(m, a, k, e, trial + TRIAL_SHARES(SHAPE(PLACES)) * SQUAD,
                                     row_load(draws, DRAW_PLACING) > 0, &stroke);
        const mask better = cost < least;
        least = choose(better, cost, least);
        best[0] = choose(better, stroke, best[0]);
        LOOP (d, SHAPE(PLACES)) {
            const mask taken = better & (broadcast(k->layout->held >> d & 1) == 0);
            best[1 + 2 * d] = choose(taken, k->dimensions[d].re, best[1 + 2 * d]);
            best[2 + 2 * d] = choose(taken, k->dimensions[d].im, best[2 + 2 * d]);
        }
    }
    return least < NO_FIT;
}
