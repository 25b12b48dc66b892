/* Double-double lanes: a number is the sum of two doubles, which gives it about 31 digits.
 *
 * Everything rests on two error-free transformations, Knuth's for a sum and Dekker's for a product.
 * A compiler may fuse any product that is written with `*` into a sum that follows it, which would
 * break them. So the one product that must be rounded is made by an explicit instruction. */
#pragma once

#ifdef DOUBLE_DOUBLE

#ifdef SCOPED
#define exact_sum SCOPED(exact_sum)
#define renormalised SCOPED(renormalised)
#define high_half SCOPED(high_half)
#define exact_product SCOPED(exact_product)
#define pair_sum SCOPED(pair_sum)
#define pair_product SCOPED(pair_product)
#define loose_products SCOPED(loose_products)
#define pair_scaled SCOPED(pair_scaled)
#define pair_reciprocal SCOPED(pair_reciprocal)
#define pair_chosen SCOPED(pair_chosen)
#define pair_of SCOPED(pair_of)
#define lane_pair SCOPED(lane_pair)
#endif

/* `low` is at most half a unit in the last place of `high`. */
typedef struct lane_pair {
    lane high, low;
} lane_pair;

DEVICE lane_pair pair_of(lane high, lane low) {
    const lane_pair x = {high, low};
    return x;
}

DEVICE lane_pair exact_sum(lane a, lane b) {
    const lane sum = a + b, from_b = sum - a;
    return pair_of(sum, (a - (sum - from_b)) + (b - from_b));
}

/* The same, where b is no larger than a. */
DEVICE lane_pair renormalised(lane a, lane b) {
    const lane sum = a + b;
    return pair_of(sum, b - (sum - a));
}

#ifdef HAS_FUSED
DEVICE lane_pair exact_product(lane a, lane b) {
    const lane product = rounded_product(a, b);
    return pair_of(product, fused(a, b, -product));
}
#else
/* Without a fused instruction nothing can be contracted. Halves of 26 bits multiply exactly. */
DEVICE lane high_half(lane a) {
    const lane shifted = a * (0x1p27 + 1);
    return shifted - (shifted - a);
}

DEVICE lane_pair exact_product(lane a, lane b) {
    const lane product = a * b, a1 = high_half(a), a2 = a - a1, b1 = high_half(b), b2 = b - b1;
    return pair_of(product, ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2);
}
#endif

/* Its error is relative to |a| + |b|, which is all that a running error bound assumes. */
DEVICE lane_pair pair_sum(lane_pair a, lane_pair b) {
    const lane_pair sum = exact_sum(a.high, b.high);
    return renormalised(sum.high, sum.low + (a.low + b.low));
}

DEVICE lane_pair pair_product(lane_pair a, lane_pair b) {
    const lane_pair product = exact_product(a.high, b.high);
    return renormalised(product.high, product.low + a.high * b.low + a.low * b.high);
}

/* a b + c d, not yet renormalised: `low` is only small beside |a b| + |c d|. It may go into a sum
 * as it is, which saves a quarter of the work of a complex product. */
DEVICE lane_pair loose_products(lane_pair a, lane_pair b, lane_pair c, lane_pair d) {
    const lane_pair first = exact_product(a.high, b.high), second = exact_product(c.high, d.high);
    const lane_pair sum = exact_sum(first.high, second.high);
    const lane cross = (a.high * b.low + a.low * b.high) + (c.high * d.low + c.low * d.high);
    return pair_of(sum.high, sum.low + ((first.low + second.low) + cross));
}

/* By plus or minus a power of two, which is exact whether or not it is fused. */
DEVICE lane_pair pair_scaled(lane_pair a, real factor) {
    return pair_of(a.high * factor, a.low * factor);
}

/* One step of Newton's method from the quotient in double precision. */
DEVICE lane_pair pair_reciprocal(lane_pair a) {
    const lane guess = 1 / a.high;
    const lane_pair one = exact_product(a.high, guess);
    return exact_sum(guess, guess * (((1 - one.high) - one.low) - a.low * guess));
}

DEVICE lane_pair pair_chosen(mask condition, lane_pair yes, lane_pair no) {
    return pair_of(choose(condition, yes.high, no.high), choose(condition, yes.low, no.low));
}

#endif
