#include "runtime/start/factor.h"

#include "runtime/numeric/root_set.h"

#define SWAP(type, a, b) \
    do {                 \
        type kept = (a); \
        (a) = (b);       \
        (b) = kept;      \
    } while (0)

/* c - a b, without the call that C's own product makes to recover infinities. */
static inline double complex less_product(double complex c, double complex a, double complex b) {
    return CMPLX(creal(c) - creal(a) * creal(b) + cimag(a) * cimag(b),
                 cimag(c) - creal(a) * cimag(b) - cimag(a) * creal(b));
}

bool factor_matrix(double complex *matrix, int *swaps, double *weights, int n) {
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            if (abs1(matrix[i * n + k]) * weights[i] > abs1(matrix[best * n + k]) * weights[best])
                best = i;
        swaps[k] = best;
        SWAP(double, weights[k], weights[best]);
        double complex *row = matrix + k * n;
        for (int j = 0; j < n && best != k; j++)
            SWAP(double complex, row[j], matrix[best * n + j]);
        if (!isnormal(abs1(row[k])))
            return false;
        row[k] = 1 / row[k];
        for (double complex *below = row + n; below < matrix + n * n; below += n) {
            if (below[k] == 0)
                continue;
            const double complex multiple = less_product(0, -below[k], row[k]);
            below[k] = multiple;
            for (int j = k + 1; j < n; j++)
                below[j] = less_product(below[j], multiple, row[j]);
        }
    }
    return true;
}

void factor_solve(const double complex *factors, const int *swaps, double complex *vector, int n) {
    for (int i = 0; i < n; i++) {
        SWAP(double complex, vector[i], vector[swaps[i]]);
        double complex sum = vector[i];
        for (int j = 0; j < i; j++)
            sum = less_product(sum, factors[i * n + j], vector[j]);
        vector[i] = sum;
    }
    for (int i = n - 1; i >= 0; i--) {
        double complex sum = vector[i];
        for (int j = i + 1; j < n; j++)
            sum = less_product(sum, factors[i * n + j], vector[j]);
        vector[i] = less_product(0, -sum, factors[i * n + i]);
    }
}
