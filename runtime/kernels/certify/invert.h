/* Inverts a matrix in each lane, by Gauss and Jordan's method with partial pivoting. Nothing is
 * proved of the result, and nothing need be. */
#pragma once

DEVICE void swap_in_lane(complex_lane *a, complex_lane *b, int l) {
    (void)l;
    complex_double first, second;
    GET(first, *a, l);
    GET(second, *b, l);
    PUT(*a, l, second);
    PUT(*b, l, first);
}

/* Returns the row that it was swapped with. */
DEVICE lane bring_pivot(complex_lane *matrix, int n, int k) {
    lane best = broadcast(k), largest = abs1(matrix[k * n + k]);
    SPAN (i, k + 1, n) {
        const lane size = abs1(matrix[i * n + k]);
        best = choose(size > largest, broadcast(i), best);
        largest = larger(size, largest);
    }
    EACH_LANE (l) {
        const int row = (int)LANE(best, l);
        LOOP (j, row == k ? 0 : n)
            swap_in_lane(matrix + k * n + j, matrix + row * n + j, l);
    }
    return best;
}

/* In place. `swaps` is room for n lanes. */
ROUTINE void invert(complex_lane *matrix, lane *swaps, int n) {
    const complex_lane zero = complex_of(broadcast(0), broadcast(0));
    LOOP (k, n) {
        swaps[k] = bring_pivot(matrix, n, k);
        complex_lane *pivot_row = matrix + k * n;
        const complex_lane pivot = inverse(pivot_row[k]);
        LOOP (j, n)
            pivot_row[j] = times(pivot_row[j], pivot);
        pivot_row[k] = pivot;
        LOOP (i, n) {
            complex_lane *row = matrix + i * n;
            const complex_lane factor = row[k];
            if (i == k || !any(abs1(factor) != 0))
                continue;
            row[k] = zero;
            LOOP (j, n)
                row[j] = minus_product(row[j], factor, pivot_row[j]);
        }
    }
    for (int k = n - 1; k >= 0; k--)
        EACH_LANE (l) {
            const int column = (int)LANE(swaps[k], l);
            LOOP (i, column == k ? 0 : n)
                swap_in_lane(matrix + i * n + k, matrix + i * n + column, l);
        }
}
