/* A complex number as one vector, so that it is always stored and loaded whole. */
#ifndef RUNTIME_ADAPTIVE_PAIR_H
#define RUNTIME_ADAPTIVE_PAIR_H

#include <complex.h>

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

static inline pair pair_of(double complex z) {
    return (pair){creal(z), cimag(z)};
}

/* x y = pair_real(x) y + pair_imaginary(x) pair_swap(y). */
static inline pair pair_real(pair x) {
    return (pair){x[0], x[0]};
}

static inline pair pair_imaginary(pair x) {
    return (pair){x[1], x[1]} * (pair){-1, 1};
}

static inline pair pair_swap(pair x) {
    return (pair){x[1], x[0]};
}

static inline pair pair_product(pair x, pair y) {
    return pair_real(x) * y + pair_imaginary(x) * pair_swap(y);
}

/* C's own division is needed only where the norm is out of range. */
static inline double complex reciprocal(double complex z) {
    double norm = creal(z) * creal(z) + cimag(z) * cimag(z);
    return norm > 1e-290 && norm < 1e290 ? conj(z) * (1 / norm) : 1 / z;
}

#endif
