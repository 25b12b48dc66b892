/* Shortest decimals by Giulietti's method ("The Schubfach way to render doubles"). The interval of
 * reals that round to the double is scaled by a power of ten, chosen so that it holds at least one
 * whole number and at most one multiple of ten. */
#include "cli/output/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef unsigned __int128 uint128;

enum { LEAST_POWER = -292, MOST_POWER = 324, LIMBS = 20, MOST_DIGITS = 20 };

/* The leading 128 bits of each power of ten, rounded up. */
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
    if (tens && below != above) {
        *exponent = decimal + 1;
        return tens + above;
    }
    *exponent = decimal;
    below = low <= 4 * digits;
    above = 4 * digits + 4 <= high;
    if (below != above)
        return digits + above;
    return digits + (middle > 4 * digits + 2 || (middle == 4 * digits + 2 && digits & 1));
}

/* Splits the number into halves, quarters and eighths, side by side in one word. */
static void eight_digits(char *to, uint32_t value) {
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fu;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fu;
    uint64_t text = (tens | (twos - 10 * tens) << 8) + 0x3030303030303030u;
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit is the low byte");
    memcpy(to, &text, sizeof text);
}

/* Writes 24 digits with leading zeros, and returns the first that counts. */
static const char *all_digits(char *to, uint64_t value) {
    uint64_t upper = value / 100000000;
    eight_digits(to, (uint32_t)(upper / 100000000));
    eight_digits(to + 8, (uint32_t)(upper % 100000000));
    eight_digits(to + 16, (uint32_t)(value % 100000000));
    for (int i = 0; i < 24; i += 8) {
        uint64_t word;
        memcpy(&word, to + i, sizeof word);
        if (word ^= 0x3030303030303030u)
            return to + i + __builtin_ctzll(word) / 8;
    }
    return to + 23;
}

char *decimal_whole(char *to, uint64_t value) {
    if (value < 10) {
        *to = (char)('0' + value);
        return to + 1;
    }
    char text[48] = {0};
    const char *first = all_digits(text, value);
    memcpy(to, first, MOST_DIGITS);
    return to + (text + 24 - first);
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

/* Copies have a fixed length, which is quicker than the true one. */
char *decimal_double(char *to, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *to = '-';
    to += bits >> 63 && !isnan(value);
    if (value == 0 || !isfinite(value))
        return value == 0 ? mempcpy(to, "0", 1) : mempcpy(to, isnan(value) ? "nan" : "inf", 3);

    int exponent;
    char text[64];
    memset(text + 24, '0', sizeof text - 24);
    const char *first = all_digits(text, shortest(bits & ~(1ull << 63), &exponent));
    int length = (int)(text + 24 - first), point = length + exponent;
    while (first[length - 1] == '0')
        length--;

    bool scientific = point < -3 || point > 16;
    if (!scientific && point <= 0) {
        memset(to, '0', 8);
        to[1] = '.';
        memcpy(to + 2 - point, first, MOST_DIGITS);
        return to + 2 - point + length;
    }
    int before = scientific ? 1 : point;
    memcpy(to, first, 16);
    to[before] = '.';
    memcpy(to + before + 1, first + before, 16);
    to += length > before ? length + 1 : before;
    return scientific ? write_exponent(to, point - 1) : to;
}
