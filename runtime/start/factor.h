/* Dense LU factors of a small complex matrix. */
#ifndef RUNTIME_START_FACTOR_H
#define RUNTIME_START_FACTOR_H

#include <complex.h>
#include <stdbool.h>

/* Factors a matrix, held by rows, in place. Pivots are compared after multiplying row i by
 * weights[i]; `weights` is overwritten. Returns false if a pivot is zero or not finite. */
bool factor_matrix(double complex *matrix, int *swaps, double *weights, int n);

/* Replaces the right-hand side by the solution. */
void factor_solve(const double complex *factors, const int *swaps, double complex *vector, int n);

#endif
