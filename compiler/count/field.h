/* Arithmetic modulo a prime p under 2^62.
 *
 * The number x is held as x 2^64 mod p (Montgomery's form), so that a product needs no division.
 * Sums of products are gathered in 128 bits and reduced once. */
#ifndef COMPILER_COUNT_FIELD_H
#define COMPILER_COUNT_FIELD_H

#include "support/random.h"

#include <gmp.h>

typedef uint64_t residue;
typedef __uint128_t residue_sum; /* of products; kept under p 2^64 */

typedef struct prime_field {
    uint64_t prime, reciprocal; /* p, and 1/p modulo 2^64 */
    residue one, shift;         /* 1 and 2^64 */
} prime_field;

prime_field field_create(uint64_t prime);
residue field_integer(const prime_field *k, const mpz_t z);
residue field_power(const prime_field *k, residue x, uint64_t exponent);
residue field_inverse(const prime_field *k, residue x);
residue field_random(const prime_field *k, random_state *r); /* never zero */

/* Either root of x, which must be a square other than zero. */
residue field_square_root(const prime_field *k, residue x, random_state *r);

/* An element of exactly this order, which must divide p - 1. */
residue field_root_of_unity(const prime_field *k, uint64_t order, random_state *r);

static inline residue field_sub(const prime_field *k, residue x, residue y) {
    return x - y + (x < y ? k->prime : 0);
}

static inline residue field_add(const prime_field *k, residue x, residue y) {
    return field_sub(k, x, k->prime - y);
}

static inline residue field_neg(const prime_field *k, residue x) {
    return field_sub(k, 0, x);
}

/* Brings a sum under p 2^64 again, after at most four products were added to it. */
static inline residue_sum field_fold(uint64_t prime, residue_sum sum) {
    uint64_t high = (uint64_t)(sum >> 64), less = high - prime;
    return (residue_sum)(less < high ? less : high) << 64 | (uint64_t)sum;
}

static inline residue field_reduce(const prime_field *k, residue_sum sum) {
    uint64_t multiple = (uint64_t)sum * k->reciprocal;
    return field_sub(k, (uint64_t)(sum >> 64), (uint64_t)((residue_sum)multiple * k->prime >> 64));
}

static inline residue field_mul(const prime_field *k, residue x, residue y) {
    return field_reduce(k, (residue_sum)x * y);
}

/* The sum of x[i] y[places[i]]. */
residue field_dot(const prime_field *k, const residue *x, const residue *y, const int32_t *places,
                  int count);

#endif
