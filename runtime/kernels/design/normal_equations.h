/* The cost of a trial, with the normal equations of Gauss and Newton's step for it.
 *
 * The gradient of any residual is found as a load is carried to the ground. The residual's slopes
 * are a force on a point and efforts on the coordinates. Its slope by a joint's place then follows
 * from the force in that joint. */
#pragma once

#include "runtime/kernels/design/stance.h"

#define PACKED(i, j) ((i) * ((i) + 1) / 2 + (j))
/* Added to the diagonal, it keeps a variable still. */
#define IMMOVABLE 1e60

typedef struct normal_equations {
    lane matrix[PACKED(VARIABLE_ROOM, 0)], gradient[VARIABLE_ROOM];
    lane row[VARIABLE_ROOM]; /* the slopes of the residual in hand */
    lane error, excess, worst, penalty;
    lane farthest; /* the greatest square distance from a position's point */
    mask live;     /* the lanes that have made their stroke so far */
    bool sloped;   /* or else only the cost is wanted */
} normal_equations;

DEVICE void equations_clear(const kernel_model *m, normal_equations *e, bool sloped, mask live) {
    (void)m;
    e->error = e->excess = e->worst = e->farthest = broadcast(0);
    e->live = live;
    e->sloped = sloped;
    LOOP (i, sloped ? PACKED(VARIABLES, 0) : 0)
        e->matrix[i] = broadcast(0);
    EACH (v, VARIABLES)
        e->gradient[v] = e->row[v] = broadcast(0);
}

DEVICE void row_add(normal_equations *e, int dimension, complex_lane slope) {
    e->row[1 + 2 * dimension] += slope.re;
    e->row[2 + 2 * dimension] += slope.im;
}

/* Adds the row in hand, and clears it. A slider's direction can only turn, so its first variable
 * stands for that angle. */
ROUTINE void equations_add(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                           lane residual, lane weight) {
    (void)m;
    EACH (s, SHAPE(SLIDERS)) {
        const int d = k->layout->slider_dimensions[s];
        lane *slope = e->row + 1 + 2 * d;
        slope[0] = outer(k->dimensions[d], complex_of(slope[0], slope[1]));
        slope[1] = broadcast(0);
    }
    lane row[VARIABLE_ROOM];
    EACH (i, VARIABLES) {
        row[i] = e->row[i];
        e->row[i] = broadcast(0);
        const lane weighted = weight * row[i];
        e->gradient[i] += weighted * residual;
        EACH (j, i + 1)
            e->matrix[PACKED(i, j)] += weighted * row[j];
    }
}

/* Adds to the row the slopes of the work of the stance's load, whose force is on the programs'
 * point of `link`. The point's own place is left to the caller. Returns the rate. */
ROUTINE lane row_add_load(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                          const stance *s, int link) {
    complex_lane out[1 + AT_MOST(LOOPS)];
    RUN_AT(reactions, out, s, k);
    const fit_layout *layout = k->layout;
    EACH (i, PAIRS) {
        complex_lane force = scaled(FORCE(s), broadcast(layout->link_signs[link][i]));
        EACH (l, SHAPE(LOOPS))
            force = plus_scaled(force, out[1 + l], broadcast(layout->loop_signs[l][i]));
        const fit_pair pair = layout->pairs[i];
        row_add(e, pair.dimension, times(conjugate(pair_factor(m, s, pair)), force));
    }
    return out[0].re;
}

/* Counts by how much the live lanes pass a limit, and returns whether its row is to be added. */
DEVICE bool excess_counts(normal_equations *e, lane *over, real weight) {
    const mask passes = e->live & (*over > 0);
    if (!any(passes))
        return false;
    *over = choose(passes, *over, broadcast(0));
    e->excess += weight * *over * *over;
    e->worst = larger(*over, e->worst);
    return e->sloped;
}

DEVICE void excess_add(const kernel_model *m, const lane_linkage *k, normal_equations *e, lane over,
                       real weight) {
    equations_add(m, k, e, over, choose(over > 0, e->penalty * weight, broadcast(0)));
}

/* Leaves the damped step in place of the gradient, by Cholesky's factors. A far joint is damped
 * less, since it has to move farther to make a difference. */
ROUTINE void equations_solve(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                             lane damping, bool stroke_is_free) {
    (void)m;
    lane *x = e->gradient;
    LOOP (i, VARIABLES) {
        const int d = i ? (i - 1) / 2 : 0;
        const bool held = i ? k->layout->held >> d & 1 : !stroke_is_free;
        const lane added = held ? broadcast(IMMOVABLE)
                           : i  ? damping * reciprocal(1 + abs2(k->dimensions[d]))
                                : damping;
        lane *own = e->matrix + PACKED(i, 0), right = -x[i];
        LOOP (j, i + 1) {
            const lane *other = e->matrix + PACKED(j, 0);
            lane sum = own[j];
            for (int c = 0; c < j; c++)
                sum -= own[c] * other[c];
            if (j == i) {
                own[j] = reciprocal(square_root(larger(sum, own[j] * 1e-15) + added));
                break;
            }
            own[j] = sum * other[j];
            right -= own[j] * x[j];
        }
        x[i] = right * own[i];
    }
    for (int i = VARIABLES - 1; i >= 0; i--) {
        x[i] *= e->matrix[PACKED(i, i)];
        for (int c = 0; c < i; c++)
            x[c] -= e->matrix[PACKED(i, c)] * x[i];
    }
}
