/* Solves the generated linear system, by its planned pivots or by pivots chosen in each lane. */
#pragma once

#include "runtime/kernels/track/lane_paths.h"

#ifdef SCOPED
#define lane_scale SCOPED(lane_scale)
#define solve_pivoting SCOPED(solve_pivoting)
#define raise_pivot SCOPED(raise_pivot)
#define eliminate_column SCOPED(eliminate_column)
#define solve_linear SCOPED(solve_linear)
#endif

/* What is added to the size of an unknown. In double-double arithmetic each lane has its own. */
#ifdef DOUBLE_DOUBLE
typedef lane lane_scale;
#else
typedef real lane_scale;
#endif

/* Brings the best pivot for column k into row k. Lanes differ, so rows are exchanged by selection.
 */
DEVICE void raise_pivot(wide_lane *rows, lane *weights, int n, int k) {
    wide_lane *top = rows + k * (n + 2);
    SPAN (i, k + 1, n) {
        wide_lane *row = rows + i * (n + 2);
        const mask better = abs1(narrowed(row[k])) * weights[i] >
                            PIVOT_THRESHOLD * abs1(narrowed(top[k])) * weights[k];
        if (!any(better))
            continue;
        SPAN (j, k, n + 2) {
            const wide_lane lower = choose_wide(better, top[j], row[j]);
            top[j] = choose_wide(better, row[j], top[j]);
            row[j] = lower;
        }
        const lane lower = choose(better, weights[k], weights[i]);
        weights[k] = choose(better, weights[i], weights[k]);
        weights[i] = lower;
    }
}

DEVICE void eliminate_column(wide_lane *rows, int n, int k) {
    wide_lane *top = rows + k * (n + 2);
    const wide_lane factor = wide_inverse(top[k]);
    SPAN (j, k + 1, n + 2)
        top[j] = wide_times(top[j], factor);
    SPAN (i, k + 1, n) {
        wide_lane *row = rows + i * (n + 2);
        const wide_lane lead = row[k];
        if (any(abs1(narrowed(lead)) != 0))
            SPAN (j, k + 1, n + 2)
                row[j] = wide_minus_product(row[j], lead, top[j]);
    }
}

DEVICE void solve_pivoting(complex_lane *solutions, wide_lane *rows, lane *weights,
                           const wide_lane *x, const lane_scale *scales, int n) {
    SPAN (i, 0, n) {
        lane sum = broadcast(0);
        SPAN (j, 0, n)
            sum += abs1(narrowed(rows[i * (n + 2) + j])) * (abs1(narrowed(x[j])) + scales[j]);
        weights[i] = rough_reciprocal(sum);
    }
    SPAN (k, 0, n) {
        raise_pivot(rows, weights, n, k);
        eliminate_column(rows, n, k);
    }
    SPAN (side, n, n + 2)
        SPAN (done, 0, n) {
            const int k = n - 1 - done;
            wide_lane sum = rows[k * (n + 2) + side];
            SPAN (j, k + 1, n)
                sum = wide_minus_product(sum, rows[k * (n + 2) + j], rows[j * (n + 2) + side]);
            rows[k * (n + 2) + side] = sum;
            solutions[(side - n) * n + k] = narrowed(sum);
        }
}

#ifdef MEMBERS

/* Puts the team's point on its board. */
DEVICE void post_point(const complex_lane *x) {
    EACH (i, OWN_UNKNOWNS)
        if (IS_UNKNOWN(i, UNKNOWNS))
            BOARD(own_unknown(i, UNKNOWNS)) = x[i];
    team_meet();
}

/* A member's share of the board's vector number k. */
DEVICE void fetch_share(complex_lane *share, int k) {
    EACH (i, OWN_UNKNOWNS)
        share[i] = IS_UNKNOWN(i, UNKNOWNS) ? BOARD(k * UNKNOWNS + own_unknown(i, UNKNOWNS))
                                           : complex_of(broadcast(0), broadcast(0));
}

/* `solutions` is [2][OWN_UNKNOWNS]. Reading x back leaves its registers free for the solve. */
DEVICE void solve_linear(const kernel_model *m, complex_lane *solutions, wide_lane *x,
                         const wide_lane *parameters, const lane *reals, const lane_scale *scales) {
    (void)m, (void)scales;
    post_point(x);
    RUN(linear, 0, 0, parameters, reals);
    fetch_share(x, 0);
    fetch_share(solutions, 1);
    fetch_share(solutions + OWN_UNKNOWNS, 2);
}

#else

/* `solutions` is [2][UNKNOWNS]. */
DEVICE void solve_linear(const kernel_model *m, complex_lane *solutions, const wide_lane *x,
                         const wide_lane *parameters, const lane *reals, const lane_scale *scales) {
    (void)m;
    if (!SHAPE(PIVOTING)) {
#ifdef DOUBLE_DOUBLE
        wide_lane wide[2 * ROOM(UNKNOWNS)];
        RUN(linear, wide, x, parameters, reals);
        LOOP (i, 2 * SHAPE(UNKNOWNS))
            solutions[i] = narrowed(wide[i]);
#else
        RUN(linear, solutions, x, parameters, reals);
#endif
        return;
    }
    wide_lane rows[SHAPE(PIVOTING) ? ROOM(UNKNOWNS) * (ROOM(UNKNOWNS) + 2) : 1];
    lane weights[ROOM(UNKNOWNS)];
    RUN(linear, rows, x, parameters, reals);
    solve_pivoting(solutions, rows, weights, x, scales, SHAPE(UNKNOWNS));
}

#endif
