/* The shortest decimal that rounds to a double, as a double-double. That is what a parameter stands
 * for, so that 0.1 in a table is one tenth. compiler/homotopy/instance.c finds it exactly. */
#pragma once

#include "runtime/kernels/lane/lane.h"

#ifdef DOUBLE_DOUBLE

#ifdef SCOPED
#define shifted_decimal SCOPED(shifted_decimal)
#define gap_to_integer SCOPED(gap_to_integer)
#define decimal_of SCOPED(decimal_of)
#endif

/* A decimal with more digits than this is taken to have been rounded, as it is on the host. Every
 * double has one with MOST_DIGITS. */
#define TYPED_DIGITS 14
#define MOST_DIGITS 17
/* Low words underflow beyond about 10^-290, and the shift there takes so many bits. */
#define MOST_DECADES 270
#define DECADE_BITS 9
/* A decimal that is within this share of halfway between two doubles might round to either. */
#define HALFWAY_DOUBT 1e-9

/* size 10^shift */
DEVICE lane_pair shifted_decimal(lane size, lane shift) {
    lane_pair power = wide_constant(1).re;
    lane left = absolute(shift);
    LOOP (k, DECADE_BITS) {
        const real bit = (real)(1 << (DECADE_BITS - 1 - k));
        power = pair_product(power, power);
        power = pair_chosen(left >= bit, pair_product(power, wide_constant(10).re), power);
        left = choose(left >= bit, left - bit, left);
    }
    return pair_product(pair_of(size, broadcast(0)),
                        pair_chosen(shift < 0, pair_reciprocal(power), power));
}

/* What takes x to the nearest integer, or to the even one of two. */
DEVICE lane_pair gap_to_integer(lane_pair x) {
    lane whole = x.high;
    EACH_LANE (l)
        LANE(whole, l) = MATH(rint)(LANE(x.high, l));
    const lane_pair rest = exact_sum(whole - x.high, -x.low);
    EACH_LANE (l)
        LANE(whole, l) = MATH(rint)(LANE(rest.high, l));
    return exact_sum(rest.high - whole, rest.low);
}

/* Also sets `*rounded` in the lanes whose decimal is long. The low word is NaN in the rare cases
 * that this precision cannot decide, so that nothing is concluded from it. */
ROUTINE lane_pair decimal_of(lane x, mask *rounded) {
    const lane size = absolute(x);
    if (!any(size != 0))
        return pair_of(x, size);
    lane decade = size;
    EACH_LANE (l)
        LANE(decade, l) = MATH(floor)(MATH(log10)(LANE(size, l)));
    /* Just below a power of ten, the logarithm may round up to a whole number. */
    const lane_pair first = shifted_decimal(size, -decade);
    decade = choose((first.high - 1) + first.low < 0, decade - 1, decade);
    lane low = choose(size == 0, size, wide_inverse(wide_constant(0)).re.high);
    mask open = absolute(decade) < MOST_DECADES;
    lane_pair digits = shifted_decimal(size, (TYPED_DIGITS - 1) - decade);
    for (int count = TYPED_DIGITS; count <= MOST_DIGITS && any(open); count++) {
        const lane gap = x * (gap_to_integer(digits).high / digits.high);
        const mask surely = x + gap * (1 + HALFWAY_DOUBT) == x;
        low = choose(open & surely, gap, low);
        open &= x + gap * (1 - HALFWAY_DOUBT) != x;
        *rounded |= open;
        digits = pair_product(digits, wide_constant(10).re);
    }
    return pair_of(x, low);
}

#endif
