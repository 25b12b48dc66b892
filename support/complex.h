/* Complex arithmetic in double precision, for the inner loops of the host. */
#ifndef SUPPORT_COMPLEX_H
#define SUPPORT_COMPLEX_H

#include <complex.h>
#include <math.h>

/* The 1-norm, which is within a factor of sqrt 2 of the modulus and needs no square root. */
static inline double abs1(double complex z) {
    return fabs(creal(z)) + fabs(cimag(z));
}

/* A complex number as one vector, so that it is always stored and loaded whole. */
typedef double packed_complex __attribute__((vector_size(16), aligned(8), may_alias));

static inline packed_complex packed_of(double complex z) {
    return (packed_complex){creal(z), cimag(z)};
}

/* x y = packed_real(x) y + packed_imaginary(x) packed_swap(y). */
static inline packed_complex packed_real(packed_complex x) {
    return (packed_complex){x[0], x[0]};
}

static inline packed_complex packed_imaginary(packed_complex x) {
    return (packed_complex){x[1], x[1]} * (packed_complex){-1, 1};
}

static inline packed_complex packed_swap(packed_complex x) {
    return (packed_complex){x[1], x[0]};
}

static inline packed_complex packed_product(packed_complex x, packed_complex y) {
    return packed_real(x) * y + packed_imaginary(x) * packed_swap(y);
}

/* C's own division is needed only where the norm is out of range. */
static inline double complex complex_reciprocal(double complex z) {
    const double widest = 1e290; /* leaves the norm and its reciprocal all their digits */
    double norm = creal(z) * creal(z) + cimag(z) * cimag(z);
    return norm > 1 / widest && norm < widest ? conj(z) * (1 / norm) : 1 / z;
}

#endif
