/* Powers, roots and sums of products modulo a prime. */
#include "compiler/count/field.h"

#include <stdbool.h>

prime_field field_create(uint64_t prime) {
    /* Each step of Newton's method doubles the correct bits of 1/p, and p itself has three. */
    uint64_t reciprocal = prime;
    for (int bits = 3; bits < 64; bits *= 2)
        reciprocal *= 2 - prime * reciprocal;
    residue one = -prime % prime;
    return (prime_field){prime, reciprocal, one, (residue)((residue_sum)one * one % prime)};
}

residue field_integer(const prime_field *k, const mpz_t z) {
    return field_mul(k, mpz_fdiv_ui(z, k->prime), k->shift);
}

residue field_power(const prime_field *k, residue x, uint64_t exponent) {
    residue result = k->one;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = field_mul(k, result, x);
        x = field_mul(k, x, x);
    }
    return result;
}

residue field_inverse(const prime_field *k, residue x) {
    return x == k->one ? x : field_power(k, x, k->prime - 2);
}

residue field_random(const prime_field *k, random_state *r) {
    return 1 + (residue)((residue_sum)random_bits(r) * (k->prime - 1) >> 64);
}

/* Cipolla's method: if w^2 = t^2 - x is no square, then (t + w)^((p + 1)/2) is a root of x. */
residue field_square_root(const prime_field *k, residue x, random_state *r) {
    residue t, square;
    do {
        t = field_random(k, r);
        square = field_sub(k, field_mul(k, t, t), x);
    } while (field_power(k, square, k->prime / 2) == k->one);
    residue u = k->one, v = 0; /* u + v w */
    for (int bit = 63; bit >= 0; bit--) {
        residue uv = field_mul(k, u, v);
        u = field_add(k, field_mul(k, u, u), field_mul(k, field_mul(k, v, v), square));
        v = field_add(k, uv, uv);
        if ((k->prime / 2 + 1) >> bit & 1) {
            residue next = field_add(k, field_mul(k, u, t), field_mul(k, v, square));
            v = field_add(k, u, field_mul(k, v, t));
            u = next;
        }
    }
    return u;
}

static bool has_order(const prime_field *k, residue root, uint64_t order) {
    for (uint64_t rest = order, factor = 2; rest > 1; factor++) {
        factor = factor * factor > rest ? rest : factor;
        if (rest % factor == 0 && field_power(k, root, order / factor) == k->one)
            return false;
        while (rest % factor == 0)
            rest /= factor;
    }
    return true;
}

residue field_root_of_unity(const prime_field *k, uint64_t order, random_state *r) {
    for (;;) {
        residue root = field_power(k, field_random(k, r), (k->prime - 1) / order);
        if (has_order(k, root, order))
            return root;
    }
}

residue field_dot(const prime_field *k, const residue *x, const residue *y, const int32_t *places,
                  int count) {
    residue_sum sum = 0;
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        sum += (residue_sum)x[i] * y[places[i]];
        sum += (residue_sum)x[i + 1] * y[places[i + 1]];
        sum += (residue_sum)x[i + 2] * y[places[i + 2]];
        sum += (residue_sum)x[i + 3] * y[places[i + 3]];
        sum = field_fold(k->prime, sum);
    }
    for (; i < count; i++)
        sum += (residue_sum)x[i] * y[places[i]];
    return field_reduce(k, field_fold(k->prime, sum));
}
