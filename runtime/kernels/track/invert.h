/* Small dense matrices, by rows, for kernels with one lane. */
#pragma once

#include "runtime/kernels/track/finite.h"

#ifdef SCOPED
#define wide_range_inverse SCOPED(wide_range_inverse)
#define weigh_rows SCOPED(weigh_rows)
#define swap_numbers SCOPED(swap_numbers)
#define invert_matrix SCOPED(invert_matrix)
#define row_times SCOPED(row_times)
#endif

/* In choosing pivots, no unknown counts as smaller than this share of the largest. */
#define LEAST_COLUMN_SHARE 0x1p-30

/* It squares nothing that could overflow. */
DEVICE complex_lane wide_range_inverse(complex_lane z) {
    const double shrink = 1 / abs1(z);
    return scaled(inverse(scaled(z, shrink)), shrink);
}

/* The reciprocal size of each row's terms at x, by which pivots do not depend on units. */
DEVICE void weigh_rows(double *weights, const complex_lane *matrix, const complex_lane *x, int n) {
    double largest = 0;
    SPAN (j, 0, n)
        largest = larger(abs1(x[j]), largest);
    const double least = largest > 0 ? LEAST_COLUMN_SHARE * largest : 1;
    SPAN (i, 0, n) {
        double sum = 0;
        SPAN (j, 0, n)
            sum += abs1(matrix[i * n + j]) * (abs1(x[j]) + least);
        weights[i] = 1 / sum;
    }
}

DEVICE void swap_numbers(complex_lane *a, complex_lane *b) {
    const complex_lane kept = *a;
    *a = *b;
    *b = kept;
}

/* Inverts the Jacobian at x in place, by Gauss-Jordan elimination. False if it is singular. */
ROUTINE bool invert_matrix(const kernel_model *m, complex_lane *matrix, const complex_lane *x) {
    (void)m;
    const int n = SHAPE(UNKNOWNS);
    double weights[ROOM(UNKNOWNS)];
    int pivots[ROOM(UNKNOWNS)];
    weigh_rows(weights, matrix, x, n);
    LOOP (k, n) {
        int best = k;
        double most = 0;
        SPAN (i, k, n) {
            const double size = abs1(matrix[i * n + k]) * weights[i];
            best = size > most ? i : best;
            most = larger(size, most);
        }
        if (!(most > 0))
            return false;
        complex_lane *top = matrix + k * n;
        pivots[k] = best;
        weights[best] = weights[k];
        if (best != k)
            SPAN (j, 0, n)
                swap_numbers(&top[j], &matrix[best * n + j]);
        const complex_lane factor = wide_range_inverse(top[k]);
        top[k] = complex_of(1, 0);
        SPAN (j, 0, n)
            top[j] = times(top[j], factor);
        LOOP (i, n) {
            complex_lane *row = matrix + i * n;
            const complex_lane lead = row[k];
            if (i == k || abs1(lead) == 0)
                continue;
            row[k] = complex_of(0, 0);
            SPAN (j, 0, n)
                row[j] = minus_product(row[j], lead, top[j]);
        }
    }
    LOOP (done, n) {
        const int k = n - 1 - done;
        if (pivots[k] != k)
            SPAN (i, 0, n)
                swap_numbers(&matrix[i * n + k], &matrix[i * n + pivots[k]]);
    }
    return true;
}

/* The product of a row and a column whose entries are `stride` apart. */
DEVICE complex_lane row_times(const complex_lane *row, const complex_lane *column, int stride,
                              int n) {
    complex_lane sum = complex_of(0, 0);
    SPAN (j, 0, n)
        sum = plus_product(sum, row[j], column[j * stride]);
    return sum;
}
