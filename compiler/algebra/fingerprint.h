/* An expression's value at one fixed random point, in the field of p^2 elements.
 *
 * Two rational functions are equal if their fingerprints are, except with a chance of about their
 * degree over 2^124. That decides what cancels, without expanding anything. */
#ifndef COMPILER_ALGEBRA_FINGERPRINT_H
#define COMPILER_ALGEBRA_FINGERPRINT_H

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct fingerprint {
    uint64_t re, im;
} fingerprint;

fingerprint fingerprint_rational(const mpq_t re, const mpq_t im);
/* A value unrelated to all others, for an input or for a function of two fingerprints. */
fingerprint fingerprint_opaque(uint64_t tag, fingerprint a, fingerprint b);
fingerprint fingerprint_add(fingerprint a, fingerprint b);
fingerprint fingerprint_neg(fingerprint a);
fingerprint fingerprint_mul(fingerprint a, fingerprint b);
fingerprint fingerprint_inv(fingerprint a);

static inline bool fingerprint_equal(fingerprint a, fingerprint b) {
    return a.re == b.re && a.im == b.im;
}

#endif
