/* The rank of some rows of numbers that are about 1, by Gram and Schmidt's method. */
#ifndef SUPPORT_SPAN_H
#define SUPPORT_SPAN_H

#include <complex.h>
#include <stdbool.h>

/* `basis` has `rank` orthonormal rows of n numbers, and then one more. Returns whether that one is
 * at least `least` from their span. If so, it is made the next row of the basis. */
bool span_extend(double complex *basis, int rank, int n, double least);

#endif
