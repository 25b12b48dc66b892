/* Complex numbers of a few limbs whose two parts share one exponent: block floating point.
 *
 * The including file defines LIMBS. A whole c + a b is aligned and normalised once, with no call
 * and no loop of unknown length, where MPFR does that eight times. The range is as wide as MPFR's.
 * An error is relative to the modulus, and not to each part: see BLOCK_FLOAT_BITS. */
#ifndef RUNTIME_NUMERIC_BLOCK_FLOAT_H
#define RUNTIME_NUMERIC_BLOCK_FLOAT_H

#include "runtime/numeric/newton.h"

#include <stdlib.h>

#define BLOCK_INLINE static inline __attribute__((always_inline))
#define EACH_LIMB(k, first) _Pragma("GCC unroll 8") for (int k = (first); k < LIMBS; k++)

/* The sum of limb[k] 2^(-LIMB_BITS (k + 1)). The first limb has the sign, and the others lie from 0
 * up to LIMB_MASK. The spare bits let sums and columns of products wait for their carries. */
typedef struct mantissa {
    int64_t limb[LIMBS];
} mantissa;

/* (re + i im) 2^(exponent - EXPONENT_BIAS), where the larger part is from 1/2 to 1 in magnitude.
 * Zero has every bit clear, which makes it the least of any terms that are aligned. */
typedef struct block_float {
    mantissa re, im;
    int64_t exponent;
} block_float;

static const int64_t LIMB_MASK = (INT64_C(1) << LIMB_BITS) - 1;
/* Beyond the range, a number is zero or NaN. NaN's exponent outweighs that of any factor. */
static const int64_t EXPONENT_BIAS = INT64_C(1) << 40, EXPONENT_RANGE = INT64_C(1) << 29;
static const block_float BLOCK_NAN = {.exponent = INT64_C(1) << 50};

/* ---- Mantissas ---- */

BLOCK_INLINE mantissa mantissa_carried(mantissa x) {
    EACH_LIMB (k, 1) {
        x.limb[LIMBS - k - 1] += x.limb[LIMBS - k] >> LIMB_BITS;
        x.limb[LIMBS - k] &= LIMB_MASK;
    }
    return x;
}

/* x + sign y, for a sign of 1 or -1. */
BLOCK_INLINE mantissa mantissa_sum(mantissa x, int64_t sign, mantissa y) {
    EACH_LIMB (k, 0)
        x.limb[k] += sign * y.limb[k];
    return mantissa_carried(x);
}

BLOCK_INLINE mantissa mantissa_signed(int64_t sign, mantissa x) {
    return mantissa_sum((mantissa){{0}}, sign, x);
}

/* Both shifts are by LIMB_BITS at most. */
BLOCK_INLINE mantissa mantissa_right(mantissa x, int bits) {
    mantissa y = {{x.limb[0] >> bits}};
    EACH_LIMB (k, 1)
        y.limb[k] = x.limb[k] >> bits |
                    ((int64_t)((uint64_t)x.limb[k - 1] << (LIMB_BITS - bits)) & LIMB_MASK);
    return y;
}

BLOCK_INLINE mantissa mantissa_left(mantissa x, int bits) {
    mantissa y = {{(int64_t)((uint64_t)x.limb[0] << bits)}};
    EACH_LIMB (k, 1) {
        y.limb[k - 1] |= x.limb[k] >> (LIMB_BITS - bits);
        y.limb[k] = (int64_t)((uint64_t)x.limb[k] << bits) & LIMB_MASK;
    }
    return y;
}

/* a b + c d, without the columns of products that lie below the last limb. The limbs of c may have
 * any signs. */
BLOCK_INLINE mantissa mantissa_products(const mantissa *a, const mantissa *b, const mantissa *c,
                                        const mantissa *d) {
    mantissa result;
    __int128_t column = 0;
    EACH_LIMB (k, 0) {
        const int place = LIMBS - 1 - k;
        EACH_LIMB (i, 0)
            if (i <= place) {
                column += (__int128_t)a->limb[i] * b->limb[place - i];
                column += (__int128_t)c->limb[i] * d->limb[place - i];
            }
        if (k)
            result.limb[place + 1] = (int64_t)column & LIMB_MASK;
        column >>= LIMB_BITS;
    }
    result.limb[0] = (int64_t)column;
    return result;
}

/* ---- Arithmetic ---- */

/* The bits of the first limbs that are not copies of their signs. */
BLOCK_INLINE uint64_t leading_bits(const block_float *z) {
    const int64_t re = z->re.limb[0], im = z->im.limb[0];
    return (uint64_t)((re ^ re >> 63) | (im ^ im >> 63));
}

BLOCK_INLINE void block_normalise(block_float *result, block_float z) {
    for (int k = 0; k <= LIMBS && !leading_bits(&z); k++)
        z = (block_float){mantissa_left(z.re, LIMB_BITS), mantissa_left(z.im, LIMB_BITS),
                          z.exponent - LIMB_BITS};
    if (!leading_bits(&z) || llabs(z.exponent - EXPONENT_BIAS) > EXPONENT_RANGE) {
        *result = z.exponent > EXPONENT_BIAS + EXPONENT_RANGE ? BLOCK_NAN : (block_float){0};
        return;
    }
    const int shift = __builtin_clzll(leading_bits(&z)) - (64 - LIMB_BITS);
    result->re = shift < 0 ? mantissa_right(z.re, -shift) : mantissa_left(z.re, shift);
    result->im = shift < 0 ? mantissa_right(z.im, -shift) : mantissa_left(z.im, shift);
    result->exponent = z.exponent - shift;
}

/* The same number with a greater exponent. */
BLOCK_INLINE block_float block_aligned(block_float z, int64_t exponent) {
    int64_t bits = exponent - z.exponent;
    if (bits > LIMBS * LIMB_BITS)
        return (block_float){.exponent = exponent};
    for (; bits > LIMB_BITS; bits -= LIMB_BITS)
        z = (block_float){mantissa_right(z.re, LIMB_BITS), mantissa_right(z.im, LIMB_BITS), 0};
    return (block_float){mantissa_right(z.re, (int)bits), mantissa_right(z.im, (int)bits),
                         exponent};
}

/* x + sign y. The parts of y may be as large as 2. */
BLOCK_INLINE void block_add(block_float *result, block_float x, int sign, block_float y) {
    if (x.exponent < y.exponent)
        x = block_aligned(x, y.exponent);
    else
        y = block_aligned(y, x.exponent);
    block_normalise(result, (block_float){mantissa_sum(x.re, sign, y.re),
                                          mantissa_sum(x.im, sign, y.im), x.exponent});
}

/* It is not normalised. */
BLOCK_INLINE block_float block_product(const block_float *x, const block_float *y) {
    mantissa negated;
    EACH_LIMB (k, 0)
        negated.limb[k] = -x->im.limb[k];
    return (block_float){mantissa_products(&x->re, &y->re, &negated, &y->im),
                         mantissa_products(&x->re, &y->im, &x->im, &y->re),
                         x->exponent + y->exponent - EXPONENT_BIAS};
}

/* In these three, the result may be an operand. */
__attribute__((noinline)) static void block_sum(block_float *result, const block_float *x, int sign,
                                                const block_float *y) {
    block_add(result, *x, sign, *y);
}

__attribute__((noinline)) static void block_multiply(block_float *result, const block_float *x,
                                                     const block_float *y) {
    block_normalise(result, block_product(x, y));
}

/* c + sign a b. */
__attribute__((noinline)) static void block_fuse(block_float *result, const block_float *c,
                                                 int sign, const block_float *a,
                                                 const block_float *b) {
    block_add(result, *c, sign, block_product(a, b));
}

/* ---- Doubles ---- */

static inline bool block_is_nan(const block_float *z) {
    return z->exponent == BLOCK_NAN.exponent;
}

static inline int block_exponent(const block_float *z) {
    return z->exponent && !block_is_nan(z) ? (int)(z->exponent - EXPONENT_BIAS) : 0;
}

static inline double mantissa_round(mantissa x) {
    const int sign = x.limb[0] < 0 ? -1 : 1;
    x = mantissa_signed(sign, x);
    double sum = 0;
    EACH_LIMB (k, 0)
        sum = (sum + (double)x.limb[LIMBS - 1 - k]) / (double)(LIMB_MASK + 1);
    return sign * sum;
}

static inline mantissa mantissa_of_double(double x) {
    mantissa y;
    EACH_LIMB (k, 0) {
        x *= (double)(LIMB_MASK + 1);
        y.limb[k] = (int64_t)x;
        x -= (double)y.limb[k];
    }
    return mantissa_carried(y);
}

/* The number without its power of two. */
static inline double complex block_fraction(const block_float *z) {
    return block_is_nan(z) ? CMPLX(NAN, NAN) : CMPLX(mantissa_round(z->re), mantissa_round(z->im));
}

/* z 2^exponent. */
static void block_of_double(block_float *result, double complex z, int exponent) {
    if (!isfinite(creal(z)) || !isfinite(cimag(z))) {
        *result = BLOCK_NAN;
        return;
    }
    int own;
    (void)frexp(fmax(fabs(creal(z)), fabs(cimag(z))), &own);
    block_normalise(result, (block_float){mantissa_of_double(ldexp(creal(z), -own)),
                                          mantissa_of_double(ldexp(cimag(z), -own)),
                                          EXPONENT_BIAS + exponent + own});
}

/* Newton's method from the double: r + r (1 - z r). */
static void block_invert(block_float *result, const block_float *z) {
    const block_float one = {{{(LIMB_MASK + 1) / 2}}, {{0}}, EXPONENT_BIAS + 1};
    block_of_double(result, complex_reciprocal(block_fraction(z)), -block_exponent(z));
    for (int bits = DBL_MANT_DIG - 4; bits < LIMBS * LIMB_BITS; bits *= 2) {
        block_float miss;
        block_fuse(&miss, &one, -1, z, result);
        block_fuse(result, result, 1, result, &miss);
    }
}

/* ---- MPC ---- */

_Static_assert(GMP_NUMB_BITS == 64, "a limb here must fit in one of GMP's");

/* x 2^-exponent, which must be below 1 in magnitude. */
static mantissa mantissa_of_precise(mpfr_srcptr x, long exponent) {
    mantissa y = {{0}};
    if (mpfr_zero_p(x))
        return y;
    const mp_limb_t *words = mpfr_custom_get_significand(x);
    const long count = (mpfr_get_prec(x) + 63) / 64;
    for (int k = 0; k < LIMBS; k++) {
        const long bit = 64 * count + exponent - mpfr_get_exp(x) - (k + 1L) * LIMB_BITS;
        const long word = bit >> 6;
        __uint128_t both = 0;
        for (long j = word + 1; j >= word; j--)
            both = both << 64 | (j >= 0 && j < count ? words[j] : 0);
        y.limb[k] = (int64_t)(both >> (bit & 63)) & LIMB_MASK;
    }
    return mantissa_signed(mpfr_signbit(x) ? -1 : 1, y);
}

static void mantissa_to_precise(mpfr_ptr result, mantissa x, int exponent) {
    const int sign = x.limb[0] < 0 ? -1 : 1;
    x = mantissa_signed(sign, x);
    mp_limb_t words[LIMBS + 1] = {0};
    for (int k = 0; k < LIMBS; k++) {
        const int bit = (LIMBS - 1 - k) * LIMB_BITS;
        const __uint128_t both = (__uint128_t)x.limb[k] << bit % 64;
        words[bit / 64] |= (mp_limb_t)both;
        words[bit / 64 + 1] |= (mp_limb_t)(both >> 64);
    }
    mpz_t integer;
    mpfr_set_z_2exp(result, mpz_roinit_n(integer, words, sign * LIMBS),
                    exponent - LIMBS * LIMB_BITS, MPFR_RNDN);
}

static void block_of_precise(block_float *result, mpc_srcptr z) {
    mpfr_srcptr re = mpc_realref(z), im = mpc_imagref(z);
    if (!mpfr_number_p(re) || !mpfr_number_p(im)) {
        *result = BLOCK_NAN;
        return;
    }
    mpfr_srcptr larger = mpfr_cmpabs(re, im) > 0 ? re : im;
    const long exponent = mpfr_zero_p(larger) ? 0 : mpfr_get_exp(larger);
    block_normalise(result,
                    (block_float){mantissa_of_precise(re, exponent),
                                  mantissa_of_precise(im, exponent), EXPONENT_BIAS + exponent});
}

static void block_to_precise(mpc_ptr result, const block_float *z) {
    mantissa_to_precise(mpc_realref(result), z->re, block_exponent(z));
    mantissa_to_precise(mpc_imagref(result), z->im, block_exponent(z));
    if (block_is_nan(z))
        mpc_set_nan(result);
}

#endif
