/* Arithmetic in the finite field in which fingerprints lie. */
#include "compiler/algebra/fingerprint.h"

#include "support/random.h"

/* The prime is 3 modulo 4, so -1 has no square root and pairs multiply as complex numbers do. It is
 * far from any number that a person would write. */
static const uint64_t PRIME = 0x3a5c96e1d2b47f0fU;

static uint64_t product(uint64_t a, uint64_t b) {
    return (uint64_t)((__uint128_t)a * b % PRIME);
}

/* By Euclid's algorithm, in which each remainder is its factor times a. It gives 0 for 0. */
static uint64_t inverse(uint64_t a) {
    int64_t remainders[] = {(int64_t)PRIME, (int64_t)a}, factors[] = {0, 1};
    while (remainders[1]) {
        const int64_t quotient = remainders[0] / remainders[1];
        const int64_t remainder = remainders[0] - quotient * remainders[1];
        const int64_t factor = factors[0] - quotient * factors[1];
        remainders[0] = remainders[1], remainders[1] = remainder;
        factors[0] = factors[1], factors[1] = factor;
    }
    return (uint64_t)factors[0] + (factors[0] < 0 ? PRIME : 0);
}

static uint64_t residue(const mpq_t q) {
    return product(mpz_fdiv_ui(mpq_numref(q), PRIME), inverse(mpz_fdiv_ui(mpq_denref(q), PRIME)));
}

fingerprint fingerprint_rational(const mpq_t re, const mpq_t im) {
    return (fingerprint){residue(re), residue(im)};
}

fingerprint fingerprint_opaque(uint64_t tag, fingerprint a, fingerprint b) {
    const uint64_t words[] = {tag, a.re, a.im, b.re, b.im};
    random_state r = {0};
    for (int i = 0; i < 5; i++)
        r.counter = random_bits(&r) ^ words[i];
    uint64_t re = random_bits(&r) % PRIME;
    return (fingerprint){re, random_bits(&r) % PRIME};
}

fingerprint fingerprint_add(fingerprint a, fingerprint b) {
    return (fingerprint){(a.re + b.re) % PRIME, (a.im + b.im) % PRIME};
}

fingerprint fingerprint_neg(fingerprint a) {
    return (fingerprint){(PRIME - a.re) % PRIME, (PRIME - a.im) % PRIME};
}

fingerprint fingerprint_mul(fingerprint a, fingerprint b) {
    return (fingerprint){(product(a.re, b.re) + PRIME - product(a.im, b.im)) % PRIME,
                         (product(a.re, b.im) + product(a.im, b.re)) % PRIME};
}

fingerprint fingerprint_inv(fingerprint a) {
    uint64_t scale = inverse((product(a.re, a.re) + product(a.im, a.im)) % PRIME);
    return (fingerprint){product(a.re, scale), product(PRIME - a.im, scale)};
}
