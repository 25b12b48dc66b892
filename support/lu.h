/* Small dense systems that are known to be well conditioned. */
#ifndef SUPPORT_LU_H
#define SUPPORT_LU_H

#include <complex.h>

/* `matrix` is [n][n + 1]. The solution replaces the last column, which is the right side. */
void linear_solve(double complex *matrix, int n);

#endif
