#include "support/lu.h"

void linear_solve(double complex *matrix, int n) {
    int width = n + 1;
    for (int k = 0; k < n; k++) {
        double complex *pivot = matrix + k * width, *best = pivot;
        for (int i = k + 1; i < n; i++)
            best = cabs(matrix[i * width + k]) > cabs(best[k]) ? matrix + i * width : best;
        double complex inverse = 1 / best[k];
        for (int j = k; j <= n; j++) {
            double complex entry = best[j] * inverse;
            best[j] = pivot[j];
            pivot[j] = entry;
        }
        for (int i = 0; i < n; i++)
            for (int j = n; i != k && j >= k; j--)
                matrix[i * width + j] -= matrix[i * width + k] * pivot[j];
    }
}
