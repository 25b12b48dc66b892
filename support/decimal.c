/* Shortest decimals by Giulietti's method ("The Schubfach way to render doubles"). The interval of
 * reals that round to the double is scaled by a power of ten, chosen so that it holds at least one
 * whole number and at most one multiple of ten. */
#include "support/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum { LEAST_POWER = -292, MOST_POWER = 324, LIMBS = 20 };

/* The leading 128 bits of each power of ten, rounded up. Constant once the library is loaded. */
static uint128 powers[MOST_POWER - LEAST_POWER + 1];

static uint128 leading_bits(const uint64_t limbs[LIMBS], bool inexact) {
    int top = LIMBS - 1;
    while (!limbs[top])
        top--;
    int shift = __builtin_clzll(limbs[top]);
    uint128 next = (uint128)limbs[top - 2] << shift;
    uint128 bits = ((uint128)limbs[top] << 64 | limbs[top - 1]) << shift | next >> 64;
    inexact |= (uint64_t)next != 0;
    for (int i = 0; i < top - 2; i++)
        inexact |= limbs[i] != 0;
    return bits + inexact;
}

/* Powers of five have the same leading bits. */
__attribute__((constructor)) static void make_powers(void) {
    uint64_t up[LIMBS] = {[2] = 1}, down[LIMBS] = {[LIMBS - 1] = 1};
    for (int power = 0; power <= MOST_POWER; power++) {
        powers[power - LEAST_POWER] = leading_bits(up, false);
        uint128 carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= 64)
            up[i] = (uint64_t)(carry += (uint128)up[i] * 5);
    }
    for (int power = -1; power >= LEAST_POWER; power--) {
        uint128 rest = 0;
        for (int i = LIMBS; i-- > 0; rest %= 5) {
            rest = rest << 64 | down[i];
            down[i] = (uint64_t)(rest / 5);
        }
        powers[power - LEAST_POWER] = leading_bits(down, true);
    }
}

/* The whole part of power * factor / 2^128, made odd if there is a fraction. */
static uint64_t scale(uint128 power, uint64_t factor) {
    uint128 product = (power >> 64) * factor + ((uint128)(uint64_t)power * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* For a positive finite double: digits * 10^exponent, perhaps with zeros at the end. */
static uint64_t shortest(uint64_t bits, int *exponent) {
    uint64_t fraction = bits & ((1ull << 52) - 1);
    int biased = (int)(bits >> 52), binary = (biased ? biased : 1) - 1075;
    uint64_t whole = biased ? fraction | 1ull << 52 : fraction;
    bool odd = whole & 1, lopsided = !fraction && biased > 1;

    /* The constants are log10(2), log10(4/3) and log2(10) in fixed point. */
    int decimal = (binary * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    int shift = binary + ((-decimal * 1741647) >> 19) + 1;
    uint128 power = powers[-decimal - LEAST_POWER];
    /* In quarters. The ends of the interval belong to it if the double is even. */
    uint64_t low = scale(power, (4 * whole - 2 + lopsided) << shift) + odd;
    uint64_t middle = scale(power, 4 * whole << shift);
    uint64_t high = scale(power, (4 * whole + 2) << shift) - odd;

    uint64_t digits = middle / 4, tens = digits / 10;
    bool below = low <= 40 * tens, above = 40 * tens + 40 <= high;
    bool down = low <= 4 * digits, up = 4 * digits + 4 <= high;
    bool nearer_up = middle + (digits & 1) > 4 * digits + 2;
    *exponent = decimal;
    /* Which case holds cannot be predicted, so they are blended and not branched on. */
    uint64_t shorter = -(uint64_t)((tens != 0) & (below != above));
    return (shorter & 10 * (tens + above)) |
           (~shorter & (digits + ((up > down) | ((up == down) & nearer_up))));
}

/* A digit to a byte, by splitting into halves, quarters and eighths side by side in one word. */
static inline uint64_t eight_digits(uint32_t value) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit is the low byte");
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fu;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fu;
    return tens | (twos - 10 * tens) << 8;
}

static inline void put_digits(char *to, uint64_t digits) {
    digits += 0x3030303030303030u;
    memcpy(to, &digits, sizeof digits);
}

char *decimal_whole(char *to, uint64_t value) {
    if (value < 10) {
        *to = (char)('0' + value);
        return to + 1;
    }
    if (value >= 100000000) {
        to = decimal_whole(to, value / 100000000);
        put_digits(to, eight_digits(value % 100000000));
        return to + 8;
    }
    uint64_t digits = eight_digits((uint32_t)value);
    int zeros = __builtin_ctzll(digits) / 8;
    put_digits(to, digits >> 8 * zeros);
    return to + 8 - zeros;
}

/* Writes a number of exactly 17 digits, and returns how many come before its final zeros. */
static inline int put_seventeen(char *to, uint64_t value) {
    uint32_t upper = (uint32_t)(value / 100000000);
    uint64_t middle = eight_digits(upper % 100000000), last = eight_digits(value % 100000000);
    *to = (char)('0' + upper / 100000000);
    put_digits(to + 1, middle);
    put_digits(to + 9, last);
    return last ? 17 - __builtin_clzll(last) / 8 : middle ? 9 - __builtin_clzll(middle) / 8 : 1;
}

static char *write_exponent(char *to, int exponent) {
    *to++ = 'e';
    *to++ = exponent < 0 ? '-' : '+';
    exponent = exponent < 0 ? -exponent : exponent;
    if (exponent >= 100)
        *to++ = (char)('0' + exponent / 100);
    *to++ = (char)('0' + exponent / 10 % 10);
    *to++ = (char)('0' + exponent % 10);
    return to;
}

uint64_t decimal_digits(double value, int *exponent) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *exponent = 0;
    uint64_t digits = value == 0 ? 0 : shortest(bits & ~(1ull << 63), exponent);
    for (; digits && digits % 10 == 0; ++*exponent)
        digits /= 10;
    return digits;
}

char *decimal_double(char *to, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *to = '-';
    to += bits >> 63 && !isnan(value);
    if (value == 0 || !isfinite(value))
        return value == 0 ? mempcpy(to, "0", 1) : mempcpy(to, isnan(value) ? "nan" : "inf", 3);

    int exponent;
    uint64_t digits = shortest(bits & ~(1ull << 63), &exponent);
    for (; digits < 1000000000000000; exponent--)
        digits *= 10;
    bool sixteen = digits < 10000000000000000;
    digits *= 1 + 9 * sixteen;
    int point = 17 + exponent - sixteen; /* digits before it */

    bool scientific = point < -3 || point > 16;
    if (!scientific && point <= 0) {
        put_digits(to, 0);
        to[1] = '.';
        to += 2 - point;
        return to + put_seventeen(to, digits);
    }
    int before = scientific ? 1 : point, length = put_seventeen(to + 1, digits);
    for (int i = 0; i < before; i++)
        to[i] = to[i + 1];
    to[before] = '.';
    to += length > before ? length + 1 : before;
    return scientific ? write_exponent(to, point - 1) : to;
}
