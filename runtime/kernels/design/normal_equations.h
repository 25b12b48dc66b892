/* The cost of a trial, with the normal equations of Gauss and Newton's step for it.
 *
 * An untimed position has an unknown of its own: its share of the stroke. The position's errors are
 * rotated so that only one of them changes with that, and it is then eliminated at once. The
 * equations then have the size of the variables, however many positions there are. */
#pragma once

#include "runtime/kernels/design/stance.h"

#define MOST_VARIABLES VARIABLE_COUNT(TRIAL_MOST_DIMENSIONS)
#define VARIABLES VARIABLE_COUNT(SHAPE(DIMENSIONS))
#define PACKED(i, j) ((i) * ((i) + 1) / 2 + (j))

/* Gives a direction to a point that stands still. */
#define LEAST_SPEED 1e-100
/* After a whole turn, the coordinates are within this of where they began, or on another branch. */
#define RETURNED 1e-2

typedef struct normal_equations {
    lane matrix[PACKED(MOST_VARIABLES, 0)], gradient[MOST_VARIABLES], cost;
} normal_equations;

ROUTINE void equations_add(const kernel_model *m, normal_equations *e, const lane *row,
                           lane residual, lane weight) {
    (void)m;
    LOOP (i, VARIABLES) {
        const lane weighted = weight * row[i];
        e->gradient[i] += weighted * residual;
        for (int j = 0; j <= i; j++)
            e->matrix[PACKED(i, j)] += weighted * row[j];
    }
}

/* An excess counts as one residual, its square root. `slopes` is the gradient of half of it. */
DEVICE void equations_add_excess(const kernel_model *m, const fit_arguments *a, normal_equations *e,
                                 lane excess, lane by_stroke, const complex_lane *slopes) {
    const lane zero = broadcast(0);
    const mask over = excess > 0;
    lane row[MOST_VARIABLES];
    row[0] = choose(over, by_stroke, zero);
    EACH (d, SHAPE(DIMENSIONS)) {
        row[1 + 2 * d] = choose(over, slopes[d].re, zero);
        row[2 + 2 * d] = choose(over, slopes[d].im, zero);
    }
    equations_add(m, e, row, excess, choose(over, a->penalty / excess, zero));
    e->cost += a->penalty * excess;
}

DEVICE bool stroke_is_free(const fit_arguments *a) {
    return !a->closed && !a->timed;
}

/* Adds the limits. Returns the lanes that make their stroke on one branch. */
DEVICE mask equations_add_limits(const kernel_model *m, const fit_arguments *a, normal_equations *e,
                                 const complex_lane *dimensions, lane stroke, mask live) {
    const lane bounds[3] = {broadcast(a->bounds[0]), broadcast(a->bounds[1]),
                            broadcast(a->bounds[2])};
    complex_lane out[1 + TRIAL_MOST_DIMENSIONS], first[1 + TRIAL_MOST_DIMENSIONS];
    stance s, start;
    stance_begin(m, &s);
    stance_begin(m, &start);
    RUN(shape, out, s.q, dimensions, bounds);
    equations_add_excess(m, a, e, out[0].re, broadcast(0), out + 1);
    RUN(gauges, first, s.q, dimensions, bounds);
    for (int i = 0; i <= a->samples && any(live); i++) {
        const real share = (real)i / a->samples;
        live = stance_walk(m, &s, dimensions, stroke * share, live, ROUGHLY);
        RUN(gauges, out, s.q, dimensions, bounds);
        EACH (g, SHAPE(GROUPS))
            live &= out[3 + g].re * first[3 + g].re > 0;
        const lane excess = choose(live, out[0].re, broadcast(0));
        if (!any(excess > 0))
            continue;
        RUN(slopes, out, s.q, dimensions, bounds);
        equations_add_excess(m, a, e, excess, out[0].re * (stroke_is_free(a) ? share : 0), out + 1);
    }
    for (int c = 0; a->closed && c < SHAPE(COORDINATES); c++)
        live &= abs1(minus(s.q[c], start.q[c])) < RETURNED;
    return live;
}

/* How the point moves in a direction as each variable changes. `out` is the program `point`'s. */
DEVICE void point_row(const kernel_model *m, lane *row, const complex_lane *out,
                      complex_lane direction, lane by_stroke) {
    (void)m;
    row[0] = by_stroke;
    EACH (d, SHAPE(DIMENSIONS)) {
        const complex_lane slope = plus_scaled(scaled(out[2 + d], direction.re),
                                               out[2 + SHAPE(DIMENSIONS) + d], direction.im);
        row[1 + 2 * d] = slope.re;
        row[2 + 2 * d] = slope.im;
    }
}

/* One error of a position, with its slopes by the variables and by the driver's angle. */
typedef struct position_error {
    lane row[MOST_VARIABLES], miss, rate;
} position_error;

/* Adds the point's error across its curve, and leaves the one along it. `by_stroke` is the rate of
 * the driver's angle by the stroke. */
DEVICE void equations_add_point(const kernel_model *m, normal_equations *e, position_error *left,
                                const complex_lane *q, const complex_lane *dimensions,
                                complex_lane target, lane weight, lane by_stroke) {
    const lane zero = broadcast(0);
    complex_lane out[2 + 2 * TRIAL_MOST_DIMENSIONS];
    RUN(point, out, q, dimensions, &zero);
    out[1].re += LEAST_SPEED;
    left->rate = square_root(abs2(out[1]));
    const complex_lane along = scaled(out[1], reciprocal(left->rate));
    const complex_lane miss = times(conjugate(along), minus(out[0], target));
    e->cost += weight * abs2(miss);
    point_row(m, left->row, out, complex_of(-along.im, along.re), zero);
    equations_add(m, e, left->row, miss.im, weight);
    point_row(m, left->row, out, along, left->rate * by_stroke);
    left->miss = miss.re;
}

/* Takes in the error of the angle, and adds the mixture of the two that the driver cannot change.
 */
DEVICE void equations_add_angle(const kernel_model *m, normal_equations *e, position_error *left,
                                const complex_lane *out, lane miss, lane weight, lane by_stroke) {
    const lane rate = square_root(left->rate * left->rate + out[1].re * out[1].re);
    const lane cosine = left->rate / rate, sine = out[1].re / rate;
    lane row[MOST_VARIABLES];
    LOOP (v, VARIABLES) {
        const complex_lane slopes = out[(v + 3) / 2];
        const lane own = v == 0 ? slopes.re * by_stroke : v % 2 ? slopes.re : slopes.im;
        row[v] = cosine * own - sine * left->row[v];
        left->row[v] = cosine * left->row[v] + sine * own;
    }
    e->cost += weight * miss * miss;
    equations_add(m, e, row, cosine * miss - sine * left->miss, weight);
    left->miss = cosine * left->miss + sine * miss;
    left->rate = rate;
}

/* Adds the errors at the shares that are being tried, and notes how each share is to follow the
 * variables. A share is held where it would pass the one before, or the end of the stroke. */
DEVICE mask equations_add_errors(const kernel_model *m, const fit_arguments *a, uint64_t item,
                                 normal_equations *e, const complex_lane *dimensions, lane stroke,
                                 lane damping, mask live) {
    const lane zero = broadcast(0);
    stance s;
    stance_begin(m, &s);
    lane before = zero;
    for (int j = 0; j < a->positions && any(live); j++) {
        const int work = j * WORK_ROWS(SHAPE(DIMENSIONS));
        const lane share = row_load(a, a->work, work + WORK_SHARE, item),
                   weight = target_value(a, j, TARGET_WEIGHT),
                   by_stroke = stroke_is_free(a) ? share : zero;
        live = stance_walk(m, &s, dimensions, stroke * share, live, CLOSELY);
        position_error left = {{zero}, zero, broadcast(LEAST_SPEED)};
        if (SHAPE(POINT) >= 0)
            equations_add_point(m, e, &left, s.q, dimensions, target_point(a, j), weight,
                                by_stroke);
        if (SHAPE(ANGLED) && target_has_angle(a, j)) {
            complex_lane out[2 + TRIAL_MOST_DIMENSIONS];
            RUN(turn, out, s.q, dimensions, &zero);
            equations_add_angle(m, e, &left, out, angle_error(a, j, out[0]), weight, by_stroke);
        }
        const bool fixed = a->timed || j == 0 || (j == a->positions - 1 && !a->closed);
        const lane pace = left.rate * stroke, push = left.miss * pace;
        const mask held = ((share <= before) & (push > 0)) | ((share >= 1) & (push < 0));
        const lane drag = damping * stroke * stroke, over = reciprocal(pace * pace + drag);
        const lane follows = fixed ? zero : choose(held, zero, -pace * over);
        equations_add(m, e, left.row, left.miss,
                      fixed ? weight : choose(held, weight, weight * drag * over));
        row_store(a, a->work, work + WORK_OFFSET, item, follows * left.miss);
        LOOP (v, VARIABLES)
            row_store(a, a->work, work + WORK_COUPLING + v, item, follows * left.row[v]);
        before = share;
    }
    return live;
}

/* Returns the `live` lanes whose linkages can make their strokes. */
ROUTINE mask equations_build(const kernel_model *m, const fit_arguments *a, uint64_t item,
                             normal_equations *e, const lane *variables, lane damping, mask live) {
    complex_lane dimensions[TRIAL_MOST_DIMENSIONS];
    EACH (d, SHAPE(DIMENSIONS))
        dimensions[d] = complex_of(variables[1 + 2 * d], variables[2 + 2 * d]);
    LOOP (i, PACKED(VARIABLES, 0))
        e->matrix[i] = broadcast(0);
    LOOP (v, VARIABLES)
        e->gradient[v] = broadcast(0);
    e->cost = broadcast(0);
    live &= absolute(variables[0]) <= WHOLE_TURN;
    live = equations_add_limits(m, a, e, dimensions, variables[0], live);
    return equations_add_errors(m, a, item, e, dimensions, variables[0], damping, live);
}

/* Leaves the damped step in place of the gradient, by Cholesky's factors. */
ROUTINE void equations_solve(const kernel_model *m, normal_equations *e, lane damping) {
    (void)m;
    lane *x = e->gradient;
    LOOP (i, VARIABLES) {
        for (int j = 0; j <= i; j++) {
            lane sum = e->matrix[PACKED(i, j)];
            for (int k = 0; k < j; k++)
                sum -= e->matrix[PACKED(i, k)] * e->matrix[PACKED(j, k)];
            e->matrix[PACKED(i, j)] = j < i
                                          ? sum * e->matrix[PACKED(j, j)]
                                          : reciprocal(square_root(larger(sum + damping, damping)));
        }
        x[i] = -x[i];
        for (int k = 0; k < i; k++)
            x[i] -= e->matrix[PACKED(i, k)] * x[k];
        x[i] *= e->matrix[PACKED(i, i)];
    }
    for (int i = VARIABLES - 1; i >= 0; i--) {
        for (int k = i + 1; k < VARIABLES; k++)
            x[i] -= e->matrix[PACKED(k, i)] * x[k];
        x[i] *= e->matrix[PACKED(i, i)];
    }
}
