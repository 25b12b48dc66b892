/* Wide numbers, for what needs a kernel's full precision: a path's point, the equations' values and
 * the linear algebra. They are double-double where DOUBLE_DOUBLE is defined, and otherwise they are
 * ordinary complex lanes. Sizes, steps and tangents are always ordinary lanes. */
#pragma once

#include "runtime/kernels/lane/double_double.h"

#ifdef SCOPED
#define wide_lane SCOPED(wide_lane)
#define wide_of SCOPED(wide_of)
#define widened SCOPED(widened)
#define narrowed SCOPED(narrowed)
#define wide_plus SCOPED(wide_plus)
#define wide_minus SCOPED(wide_minus)
#define wide_scaled SCOPED(wide_scaled)
#define wide_times_real SCOPED(wide_times_real)
#define loose_times SCOPED(loose_times)
#define wide_times SCOPED(wide_times)
#define wide_plus_scaled SCOPED(wide_plus_scaled)
#define wide_minus_product SCOPED(wide_minus_product)
#define wide_inverse SCOPED(wide_inverse)
#define choose_wide SCOPED(choose_wide)
#endif

#ifdef DOUBLE_DOUBLE

typedef struct wide_lane {
    lane_pair re, im;
} wide_lane;

DEVICE wide_lane wide_of(lane_pair re, lane_pair im) {
    const wide_lane z = {re, im};
    return z;
}

DEVICE wide_lane widened(complex_lane a) {
    return wide_of(pair_of(a.re, broadcast(0)), pair_of(a.im, broadcast(0)));
}

DEVICE complex_lane narrowed(wide_lane a) {
    return complex_of(a.re.high, a.im.high);
}

/* By plus or minus a power of two. */
DEVICE wide_lane wide_scaled(wide_lane a, real factor) {
    return wide_of(pair_scaled(a.re, factor), pair_scaled(a.im, factor));
}

DEVICE wide_lane wide_plus(wide_lane a, wide_lane b) {
    return wide_of(pair_sum(a.re, b.re), pair_sum(a.im, b.im));
}

DEVICE wide_lane wide_minus(wide_lane a, wide_lane b) {
    return wide_plus(a, wide_scaled(b, -1));
}

DEVICE wide_lane wide_times_real(wide_lane a, lane_pair factor) {
    return wide_of(pair_product(a.re, factor), pair_product(a.im, factor));
}

/* As loose_products says. */
DEVICE wide_lane loose_times(wide_lane a, wide_lane b) {
    return wide_of(loose_products(a.re, b.re, pair_scaled(a.im, -1), b.im),
                   loose_products(a.im, b.re, a.re, b.im));
}

DEVICE wide_lane wide_times(wide_lane a, wide_lane b) {
    const wide_lane z = loose_times(a, b);
    return wide_of(renormalised(z.re.high, z.re.low), renormalised(z.im.high, z.im.low));
}

DEVICE wide_lane wide_plus_scaled(wide_lane a, complex_lane b, lane factor) {
    return wide_plus(a, wide_of(exact_product(b.re, factor), exact_product(b.im, factor)));
}

DEVICE wide_lane wide_minus_product(wide_lane c, wide_lane a, wide_lane b) {
    return wide_plus(c, loose_times(wide_scaled(a, -1), b));
}

/* Dividing by the size first keeps the square of the modulus in range. */
DEVICE wide_lane wide_inverse(wide_lane a) {
    const lane_pair shrink = pair_of(1 / abs1(narrowed(a)), broadcast(0));
    const wide_lane unit = wide_times_real(a, shrink);
    const lane_pair square =
        pair_sum(pair_product(unit.re, unit.re), pair_product(unit.im, unit.im));
    return wide_times_real(wide_of(unit.re, pair_scaled(unit.im, -1)),
                           pair_product(pair_reciprocal(square), shrink));
}

DEVICE wide_lane choose_wide(mask condition, wide_lane yes, wide_lane no) {
    return wide_of(pair_chosen(condition, yes.re, no.re), pair_chosen(condition, yes.im, no.im));
}

#else

typedef complex_lane wide_lane;

DEVICE wide_lane widened(complex_lane a) {
    return a;
}

DEVICE complex_lane narrowed(wide_lane a) {
    return a;
}

DEVICE wide_lane wide_minus(wide_lane a, wide_lane b) {
    return minus(a, b);
}

DEVICE wide_lane wide_times(wide_lane a, wide_lane b) {
    return times(a, b);
}

DEVICE wide_lane wide_plus_scaled(wide_lane a, complex_lane b, lane factor) {
    return plus_scaled(a, b, factor);
}

DEVICE wide_lane wide_minus_product(wide_lane c, wide_lane a, wide_lane b) {
    return minus_product(c, a, b);
}

DEVICE wide_lane wide_inverse(wide_lane a) {
    return inverse(a);
}

DEVICE wide_lane choose_wide(mask condition, wide_lane yes, wide_lane no) {
    return choose_number(condition, yes, no);
}

#endif
