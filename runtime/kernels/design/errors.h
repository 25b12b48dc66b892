/* The errors at the task's positions.
 *
 * An untimed position has an unknown of its own: its share of the stroke. That is eliminated by
 * variable projection. The driver is moved to where the position's error is least, and only the
 * errors that the driver cannot change enter the equations. So those have the size of the
 * variables, however many positions there are. */
#pragma once

#include "runtime/kernels/design/normal_equations.h"

#define MOST_PROJECTIONS 3
#define LONGEST_PROJECTION 0.25
/* A projection is not worth making for less than this share of the position's cost. */
#define LEAST_PROJECTED_GAIN 1e-3
/* About the acceleration of a point, in sizes for each square radian. Times the miss, it stands for
 * the term of the Hessian that Gauss and Newton leave out, which is all there is at a cusp. */
#define TYPICAL_BEND 0.5
/* The error along the motion gets no row if the driver can take up all but this share of it. */
#define NEGLIGIBLE_HOLD 0.02

/* Near its present value, each of a position's errors costs (root of the weight) (error - aim),
 * squared. The misses and the rates have that root as a factor. */
typedef struct position_errors {
    lane roots[ERRORS], misses[ERRORS], rates[ERRORS];
    lane error, excess, worst, square_distance;
    lane push, pace, drag; /* the cost's slope by the input, and the two parts of its curvature */
} position_errors;

/* An angle's error is taken as twice the tangent of its half, which needs no arc tangent. */
DEVICE lane output_error(const kernel_model *m, const fit_layout *layout, const stance *s,
                         const double *target, lane *slope) {
    (void)m;
    *slope = broadcast(1);
    if (SHAPE(SLIDERS) > 0 && layout->output_slider >= 0)
        return TRAVEL(s, layout->output_slider) - target[TARGET_COSINE];
    const complex_lane off =
        times(conjugate(target_pair(target, TARGET_COSINE)), s->x[layout->output_coordinate]);
    *slope = 2 * reciprocal(1 + 1e-9 + off.re);
    return off.im * *slope;
}

ROUTINE void errors_measure(const kernel_model *m, const fit_arguments *a, const lane_linkage *k,
                            const stance *s, const double *target, lane penalty,
                            position_errors *p) {
    const lane zero = broadcast(0);
    complex_lane out[2];
    RUN_AT(point, out, s, k);
    lane errors[ERRORS] = {out[0].re - target[TARGET_X], out[0].im - target[TARGET_Y], zero};
    lane rates[ERRORS] = {out[1].re, out[1].im, zero}, slope = zero;
    if (target[TARGET_WEIGHTS + ERROR_OUTPUT] > 0) {
        errors[ERROR_OUTPUT] = output_error(m, k->layout, s, target, &slope);
        rates[ERROR_OUTPUT] = RATE(s, k->layout->output_coordinate) * slope;
    }
    p->square_distance = abs2(complex_of(errors[ERROR_X], errors[ERROR_Y]));
    p->error = p->excess = p->worst = p->push = p->pace = p->drag = zero;
    EACH (i, ERRORS) {
        const real own = target[TARGET_WEIGHTS + i], zone = target[TARGET_ZONES + i];
        lane root = broadcast(MATH(sqrt)(own)), miss = root * errors[i];
        p->error += miss * miss;
        if (zone >= 0) {
            const lane over = LENGTH_STRICTNESS *
                              (errors[i] - clamped(errors[i], broadcast(-zone), broadcast(zone)));
            const lane stiff = choose(absolute(errors[i]) >= zone,
                                      penalty * (a->zone_weight * LENGTH_STRICTNESS), zero);
            root = square_root(own + stiff * LENGTH_STRICTNESS);
            miss = (own * errors[i] + stiff * over) * reciprocal(root);
            p->excess += a->zone_weight * over * over;
            p->worst = larger(absolute(over), p->worst);
        }
        p->roots[i] = i == ERROR_OUTPUT ? root * slope : root;
        p->misses[i] = miss;
        p->rates[i] = root * rates[i];
        p->push += miss * p->rates[i];
        p->pace += p->rates[i] * p->rates[i];
        p->drag += TYPICAL_BEND * absolute(miss) * root;
    }
    p->drag += VANISHING;
}

/* Adds the mixture of the position's errors that a unit vector gives. */
ROUTINE void errors_add(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                        stance *s, const position_errors *p, complex_lane of_point, lane of_output,
                        lane share, lane weight) {
    const fit_layout *layout = k->layout;
    const int coordinate = layout->output_coordinate < 0 ? 0 : layout->output_coordinate;
    FORCE(s) = complex_of(of_point.re * p->roots[ERROR_X], of_point.im * p->roots[ERROR_Y]);
    EFFORT(s, coordinate) = of_output * p->roots[ERROR_OUTPUT];
    e->row[0] = share * row_add_load(m, k, e, s, layout->output_link);
    EFFORT(s, coordinate) = broadcast(0);
    if (layout->point >= 0)
        row_add(e, layout->point,
                times(conjugate(s->x[layout->turn_terms[layout->output_link]]), FORCE(s)));
    equations_add(m, k, e,
                  inner(of_point, complex_of(p->misses[ERROR_X], p->misses[ERROR_Y])) +
                      of_output * p->misses[ERROR_OUTPUT],
                  weight);
}

/* The errors are rotated so that only one changes with the driver. That one has the weight `hold`.
 */
DEVICE void position_add(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                         stance *s, const position_errors *p, bool has_output, lane share,
                         lane hold) {
    const lane zero = broadcast(0), one = broadcast(1);
    if (k->layout->point < 0) {
        errors_add(m, k, e, s, p, complex_zero(), one, share, hold);
        return;
    }
    const complex_lane velocity = complex_of(p->rates[ERROR_X] + 1e-30, p->rates[ERROR_Y]),
                       along = unit_of(velocity);
    errors_add(m, k, e, s, p, complex_of(-along.im, along.re), zero, zero, one);
    complex_lane mix = complex_of(one, zero);
    if (has_output) {
        mix = unit_of(complex_of(inner(along, velocity), p->rates[ERROR_OUTPUT]));
        errors_add(m, k, e, s, p, scaled(along, -mix.im), mix.re, zero, one);
    }
    if (any(e->live & (hold > 0)))
        errors_add(m, k, e, s, p, scaled(along, mix.re), mix.im, share, hold);
}

/* Moves the driver to where the error is least, from the input `low` to `high`. Returns the lanes
 * that are held at one of those. */
DEVICE mask position_project(const kernel_model *m, const fit_arguments *a, const lane_linkage *k,
                             normal_equations *e, stance *s, const double *target,
                             position_errors *p, lane low, lane high) {
    for (int i = 0;; i++) {
        const lane curvature = p->pace + p->drag, step = -p->push * reciprocal(curvature),
                   longest = smaller(broadcast(LONGEST_PROJECTION), s->stride),
                   wanted = s->input + clamped(step, -longest, longest),
                   by = clamped(wanted, low, high) - s->input;
        const lane cost = p->error + e->penalty * p->excess;
        const mask gains = e->live & (by * by * curvature > LEAST_PROJECTED_GAIN * cost + 1e-30);
        if (i == MOST_PROJECTIONS || !any(gains))
            return (wanted < low) | (wanted > high);
        e->live &= stance_move(m, k, s, by, gains, a->tolerance) | unless(gains);
        errors_measure(m, a, k, s, target, e->penalty, p);
    }
}

/* Walks through the positions. `shares` has where each was met before, and gets where it is met
 * now. `travels` gets the least and the greatest travel of each slider. */
DEVICE void equations_add_errors(const kernel_model *m, const fit_arguments *a,
                                 const lane_linkage *k, normal_equations *e, stance *s, lane stroke,
                                 double *shares, complex_lane *travels) {
    const lane zero = broadcast(0), one = broadcast(1), over_stroke = reciprocal(stroke);
    lane before = zero, drift = zero;
    for (int j = 0; j < a->positions && any(e->live); j++) {
        const double *target = target_of(a, j);
        const bool fixed = a->timed || j == 0 || (j == a->positions - 1 && !a->closed);
        const lane old = row_load(shares, j);
        lane share = fixed ? old : clamped(old + drift, before, one), hold = one;
        e->live = stance_walk(m, a, k, s, stroke * share, e->live, a->tolerance);
        position_errors p;
        errors_measure(m, a, k, s, target, e->penalty, &p);
        if (!fixed) {
            const lane from = stroke * before;
            const mask held = position_project(m, a, k, e, s, target, &p, smaller(from, stroke),
                                               larger(from, stroke));
            share = clamped(s->input * over_stroke, before, one);
            drift = 0.5 * (share - old);
            row_store(shares, j, share);
            hold = p.drag * reciprocal(p.pace + p.drag);
            hold = choose(held, one, choose(hold > NEGLIGIBLE_HOLD, hold, zero));
        }
        e->error += p.error;
        e->excess += p.excess;
        e->worst = larger(p.worst, e->worst);
        e->farthest = larger(p.square_distance, e->farthest);
        position_add(m, k, e, s, &p, target[TARGET_WEIGHTS + ERROR_OUTPUT] > 0, share, hold);
        before = share;
        EACH (i, SHAPE(REGIONS) ? SHAPE(SLIDERS) : 0)
            travels[i] = complex_of(smaller(TRAVEL(s, i), travels[i].re),
                                    larger(TRAVEL(s, i), travels[i].im));
    }
}
