/* Small dense linear systems in double precision. */
#ifndef SUPPORT_LU_H
#define SUPPORT_LU_H

#include "support/arena.h"

#include <complex.h>

/* `matrix` is [n][n + 1], with the right-hand side last. A singular one gives NaN. */
void lu_solve(arena *a, double complex *solution, const double complex *matrix, int n);

#endif
