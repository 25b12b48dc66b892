/* Solves the generated linear system, by its planned pivots or by pivots chosen in each lane. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/constants.h"

#ifdef SCOPED
#define raise_pivot SCOPED(raise_pivot)
#define eliminate_column SCOPED(eliminate_column)
#define solve_linear SCOPED(solve_linear)
#endif

/* Brings the best pivot for column k into row k. Lanes differ, so rows are exchanged by selection.
 */
DEVICE void raise_pivot(complex_lane *rows, lane *weights, int n, int k) {
    complex_lane *top = rows + k * (n + 2);
    for (int i = k + 1; i < n; i++) {
        complex_lane *row = rows + i * (n + 2);
        const mask better = abs1(row[k]) * weights[i] > PIVOT_THRESHOLD * abs1(top[k]) * weights[k];
        if (!any(better))
            continue;
        for (int j = k; j < n + 2; j++) {
            const complex_lane lower = choose_number(better, top[j], row[j]);
            top[j] = choose_number(better, row[j], top[j]);
            row[j] = lower;
        }
        const lane lower = choose(better, weights[k], weights[i]);
        weights[k] = choose(better, weights[i], weights[k]);
        weights[i] = lower;
    }
}

DEVICE void eliminate_column(complex_lane *rows, int n, int k) {
    complex_lane *top = rows + k * (n + 2);
    const complex_lane factor = inverse(top[k]);
    for (int j = k + 1; j < n + 2; j++)
        top[j] = times(top[j], factor);
    for (int i = k + 1; i < n; i++) {
        complex_lane *row = rows + i * (n + 2);
        const complex_lane lead = row[k];
        if (any(abs1(lead) != 0))
            for (int j = k + 1; j < n + 2; j++)
                row[j] = minus_product(row[j], lead, top[j]);
    }
}

/* `solutions` is [2][UNKNOWNS]. */
DEVICE void solve_linear(const kernel_model *m, complex_lane *solutions, const complex_lane *x,
                         const complex_lane *parameters, const lane *reals, const double *scales) {
    (void)m;
    if (!SHAPE(PIVOTING)) {
        RUN(linear, solutions, x, parameters, reals);
        return;
    }
    const int n = SHAPE(UNKNOWNS);
    complex_lane rows[SHAPE(PIVOTING) ? ROOM(UNKNOWNS) * (ROOM(UNKNOWNS) + 2) : 1];
    lane weights[ROOM(UNKNOWNS)];
    RUN(linear, rows, x, parameters, reals);
    for (int i = 0; i < n; i++) {
        lane sum = broadcast(0);
        for (int j = 0; j < n; j++)
            sum += abs1(rows[i * (n + 2) + j]) * (abs1(x[j]) + (real)scales[j]);
        weights[i] = rough_reciprocal(sum);
    }
    for (int k = 0; k < n; k++) {
        raise_pivot(rows, weights, n, k);
        eliminate_column(rows, n, k);
    }
    for (int side = 0; side < 2; side++)
        for (int k = n - 1; k >= 0; k--) {
            complex_lane sum = rows[k * (n + 2) + n + side];
            for (int j = k + 1; j < n; j++)
                sum = minus_product(sum, rows[k * (n + 2) + j], solutions[side * n + j]);
            solutions[side * n + k] = sum;
        }
}
