/* Newton's method at one point, with the test that keeps it to one root: the Jacobian must stay
 * close to that of the point from which it came. follow_constants.h says how that is measured. */
#pragma once

#include "runtime/kernels/track/follow_constants.h"
#include "runtime/kernels/track/invert.h"
#include "runtime/kernels/track/verdict_constants.h"

#ifdef SCOPED
#define local_point SCOPED(local_point)
#define multiply_matrices SCOPED(multiply_matrices)
#define are_magnitudes_below SCOPED(are_magnitudes_below)
#define is_change_below SCOPED(is_change_below)
#define linearise SCOPED(linearise)
#define set_tangent SCOPED(set_tangent)
#define jacobian_rates SCOPED(jacobian_rates)
#define bend_along SCOPED(bend_along)
#define is_clear_of_rounding SCOPED(is_clear_of_rounding)
#define correct_once SCOPED(correct_once)
#define correct_point SCOPED(correct_point)
#endif

typedef struct local_point {
    complex_lane *x;       /* [2][UNKNOWNS]: the unknowns, then their velocity */
    complex_lane *p;       /* [2][PARAMETERS]: likewise */
    complex_lane *inverse; /* [UNKNOWNS][UNKNOWNS], of the Jacobian */
    double *radii;         /* [UNKNOWNS]: how far rounding may have moved each */
} local_point;

/* product = left * right - shift */
ROUTINE void multiply_matrices(const kernel_model *m, complex_lane *product,
                               const complex_lane *left, const complex_lane *right, double shift) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    LOOP (j, n) {
        complex_lane column[ROOM(UNKNOWNS)];
        SPAN (i, 0, n)
            column[i] = complex_of(i == j ? -shift : 0, 0);
        LOOP (k, n)
            if (abs1(right[k * n + j]) != 0)
                SPAN (i, 0, n)
                    column[i] = plus_product(column[i], left[i * n + k], right[k * n + j]);
        SPAN (i, 0, n)
            product[i * n + j] = column[i];
    }
}

/* Whether the spectral radius of a matrix's magnitudes is below the limit. It is just if the limit
 * less those is an M-matrix, which elimination shows by pivots that are all positive. */
ROUTINE bool are_magnitudes_below(const kernel_model *m, const complex_lane *matrix, double limit) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    double work[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    SPAN (k, 0, n * n)
        work[k] = abs1(matrix[k]);
    LOOP (k, n) {
        const double pivot = limit - work[k * n + k];
        if (!(pivot > 0))
            return false;
        SPAN (i, k + 1, n) {
            const double factor = work[i * n + k] / pivot;
            SPAN (j, k + 1, n)
                work[i * n + j] += factor * work[k * n + j];
        }
    }
    return true;
}

/* Whether the spectral radius is shown to be below the limit. That of the magnitudes bounds it, but
 * loosely where the Jacobian is ill-conditioned. Those of a power bound it more tightly. */
ROUTINE bool is_change_below(const kernel_model *m, const complex_lane *change, double limit) {
    const int size = SHAPE(UNKNOWNS) * SHAPE(UNKNOWNS);
    if (are_magnitudes_below(m, change, limit))
        return true;
    complex_lane power[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)], square[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    SPAN (k, 0, size)
        square[k] = scaled(change[k], 1 / limit);
    LOOP (turn, FOLLOW_SQUARINGS) {
        SPAN (k, 0, size)
            power[k] = square[k];
        multiply_matrices(m, square, power, power, 0);
        if (are_magnitudes_below(m, square, 1))
            return true;
    }
    return false;
}

/* `linear` is as linearised_program gives it. */
ROUTINE void linearise(const kernel_model *m, complex_lane *linear, const local_point *at) {
    (void)m;
    RUN(linearised, linear, at->x, at->p, 0);
}

DEVICE void set_tangent(const local_point *at, const complex_lane *linear, int n) {
    SPAN (i, 0, n)
        at->x[n + i] =
            minus(complex_of(0, 0), row_times(at->inverse + i * n, linear + n * n + n, 1, n));
}

typedef struct jacobian_rates {
    double change;   /* the estimate of it, for a unit of the velocity */
    double log_size; /* the rate of the logarithm of the determinant's modulus */
    double pace;     /* see bending_program */
} jacobian_rates;

/* Fills in `change` for a unit of the velocities in `x` and `p`. */
ROUTINE jacobian_rates bend_along(const kernel_model *m, complex_lane *change,
                                  const complex_lane *x, const complex_lane *p,
                                  const complex_lane *inverted) {
    const int n = SHAPE(UNKNOWNS);
    complex_lane bending[ROOM(UNKNOWNS) * ROOM(UNKNOWNS) + 1];
    RUN(bending, bending, x, p, 0);
    multiply_matrices(m, change, inverted, bending, 0);
    complex_lane squares = complex_of(0, 0); /* the sum of the eigenvalues' */
    double trace = 0;
    SPAN (i, 0, n) {
        trace += change[i * n + i].re;
        squares = plus(squares, row_times(change + i * n, change + i, n, n));
    }
    const jacobian_rates rates = {square_root(abs1(squares)), trace, bending[n * n].re};
    return rates;
}

/* Next to a multiple root, Newton's method settles wherever the equations round to zero. A regular
 * root can be moved by its rounding error with a change of the Jacobian below `limit`. */
ROUTINE bool is_clear_of_rounding(const kernel_model *m, const local_point *at,
                                  const complex_lane *errors, complex_lane *change, double limit) {
    const int n = SHAPE(UNKNOWNS), count = SHAPE(PARAMETERS);
    bool suspect = false;
    SPAN (i, 0, n)
        suspect |= at->radii[i] > FOLLOW_SUSPECT_ERROR * abs1(at->x[i]);
    if (!suspect)
        return true;
    complex_lane x[2 * ROOM(UNKNOWNS)], p[2 * ROOM(PARAMETERS)], pushes[ROOM(UNKNOWNS)];
    /* Powers of 0.6 + 0.8i never repeat, so no symmetry of the equations cancels the push. */
    complex_lane phase = complex_of(RADIUS_ERRORS * FOLLOW_ROUNDOFF, 0);
    SPAN (i, 0, n) {
        pushes[i] = scaled(phase, errors[i].re);
        phase = times(phase, complex_of(0.6, 0.8));
    }
    SPAN (i, 0, n) {
        x[i] = at->x[i];
        x[n + i] = row_times(at->inverse + i * n, pushes, 1, n);
    }
    SPAN (k, 0, count) {
        p[k] = at->p[k];
        p[count + k] = complex_of(0, 0);
    }
    bend_along(m, change, x, p, at->inverse);
    return is_change_below(m, change, limit);
}

/* Returns the largest correction beyond rounding, relative to its unknown, and at most 1. */
DEVICE double correct_once(const local_point *at, const complex_lane *linear, int n) {
    const complex_lane *values = linear + n * n, *errors = values + 2 * n;
    double size = 0;
    SPAN (i, 0, n) {
        const complex_lane *row = at->inverse + i * n, correction = row_times(row, values, 1, n);
        double error = 0;
        SPAN (j, 0, n)
            error += abs1(row[j]) * errors[j].re;
        at->radii[i] = RADIUS_ERRORS * FOLLOW_ROUNDOFF * error;
        at->x[i] = minus(at->x[i], correction);
        const double moved = abs1(correction), left = abs1(at->x[i]);
        if (left <= FOLLOW_COLLAPSE * moved)
            at->x[i] = complex_of(0, 0);
        if (!has_finite_bits(left + error))
            size = 1;
        else if (moved > at->radii[i])
            size = larger(moved < left ? moved / left : 1, size);
    }
    return size;
}

/* Moves a point to the root beside it, and fills in the rest of it. Returns false unless that root
 * is regular and each Jacobian on the way is within `limit` of the one whose inverse is `origin`.
 * With `from_itself`, that is the point's own first one, and `origin` only has room for it. */
ROUTINE bool correct_point(const kernel_model *m, const local_point *at, complex_lane *origin,
                           bool from_itself, double limit) {
    const int n = SHAPE(UNKNOWNS);
    complex_lane linear[ROOM(UNKNOWNS) * (ROOM(UNKNOWNS) + 3)];
    complex_lane change[ROOM(UNKNOWNS) * ROOM(UNKNOWNS)];
    double last = 0;
    LOOP (turn, FOLLOW_MOST_CORRECTIONS) {
        linearise(m, linear, at);
        if (turn > 0 || !from_itself) {
            multiply_matrices(m, change, origin, linear, 1);
            if (!is_change_below(m, change, limit))
                return false;
        }
        SPAN (k, 0, n * n)
            at->inverse[k] = linear[k];
        if (!invert_matrix(m, at->inverse, at->x))
            return false;
        if (turn == 0 && from_itself)
            SPAN (k, 0, n * n)
                origin[k] = at->inverse[k];
        const double size = correct_once(at, linear, n);
        if (size <= FOLLOW_SETTLED && size * size * size <= FOLLOW_ROUNDOFF * last * last) {
            set_tangent(at, linear, n);
            return is_clear_of_rounding(m, at, linear + n * n + 2 * n, change, FOLLOW_AIM);
        }
        last = size;
    }
    return false;
}
