/* Ball arithmetic in lanes. A ball is a double-double centre and a radius in the 1-norm, and the
 * result of an operation holds the exact result for all points of its operands.
 *
 * The bounds ask only that sums and products of doubles are rounded to nearest, as on every GPU.
 * They hold whether or not products are fused, and whether or not underflow is flushed to zero.
 * Overflow makes some part infinite or NaN, so write each test such that it then fails. */
#pragma once

/* With u = 2^-53, a sum below errs by under 4 u^2 (|a| + |b|), and a product by under
 * 20 u^2 |a| |b|. This is 1024 u^2. */
#define BALL_ROUNDING 0x1p-96
/* A sum of up to a million products that are not negative, times this, is above its exact value.
 * It also covers the low words, which sizes leave out. */
#define BALL_ROUND_UP (1 + 0x1p-30)
/* Every radius is at least this, which is far more than underflow can lose. Its square is still a
 * normal number, and those are much faster on some CPUs. */
#define BALL_LEAST 0x1p-500

typedef struct wide_ball {
    wide_lane centre;
    lane radius;
} wide_ball;

/* A ball whose centre is in doubles. */
typedef struct narrow_ball {
    complex_lane centre;
    lane radius;
} narrow_ball;

DEVICE lane rounded_up(lane bound) {
    return (bound + BALL_LEAST) * BALL_ROUND_UP;
}

DEVICE wide_ball ball_of(wide_lane centre, lane radius) {
    const wide_ball b = {centre, rounded_up(radius)};
    return b;
}

DEVICE lane ball_size(wide_ball a) {
    return abs1(narrowed(a.centre));
}

DEVICE narrow_ball ball_narrowed(wide_ball a) {
    const narrow_ball b = {narrowed(a.centre), rounded_up(a.radius + 0x1p-52 * ball_size(a))};
    return b;
}

/* The most that a point of the ball is from zero. */
DEVICE lane ball_reach(wide_ball a) {
    return rounded_up(ball_size(a) + a.radius);
}

DEVICE mask excludes_zero(narrow_ball a) {
    return abs1(a.centre) > rounded_up(a.radius);
}

/* Exactly the same number, with low words that are small beside the high ones. */
DEVICE wide_lane normalised(wide_lane z) {
    return wide_of(exact_sum(z.re.high, z.re.low), exact_sum(z.im.high, z.im.low));
}

DEVICE lane_pair loose_sum(lane_pair a, lane_pair b) {
    const lane_pair sum = exact_sum(a.high, b.high);
    return pair_of(sum.high, sum.low + (a.low + b.low));
}

DEVICE wide_ball ball_plus(wide_ball a, wide_ball b) {
    return ball_of(normalised(wide_of(loose_sum(a.centre.re, b.centre.re),
                                      loose_sum(a.centre.im, b.centre.im))),
                   a.radius + b.radius + BALL_ROUNDING * (ball_size(a) + ball_size(b)));
}

DEVICE wide_ball ball_negated(wide_ball a) {
    a.centre = wide_scaled(a.centre, -1);
    return a;
}

DEVICE wide_ball ball_conjugate(wide_ball a) {
    a.centre.im = pair_scaled(a.centre.im, -1);
    return a;
}

/* The 1-norm of a product is at most the product of the norms. */
DEVICE wide_ball ball_times(wide_ball a, wide_ball b) {
    const lane left = ball_size(a), right = ball_size(b);
    return ball_of(normalised(loose_times(a.centre, b.centre)),
                   (left + a.radius) * b.radius + (a.radius + BALL_ROUNDING * left) * right);
}

/* The ball that says nothing. */
DEVICE wide_ball ball_unknown(void) {
    return ball_of(wide_constant(0), broadcast(0x1p1023) * 2);
}

/* For any q, if |1 - q z| <= e < 1/2 then 1/z is within 2 e |q| of q, by the geometric series. */
ROUTINE wide_ball ball_inverse(wide_ball a) {
    const wide_ball q = ball_of(normalised(wide_inverse(a.centre)), broadcast(0));
    const lane e =
        ball_reach(ball_plus(ball_times(q, a), ball_of(wide_constant(-1), broadcast(0))));
    return ball_of(q.centre, choose(e < 0.5, 2 * e * ball_reach(q), ball_unknown().radius));
}

/* Whether sums are rounded to nearest, which a host program may have changed. `size` is any number
 * in the normal range that the compiler does not know. */
DEVICE mask rounds_to_nearest(lane size) {
#ifdef __FAST_MATH__
    return size < -absolute(size);
#else
    return (size + size * 0x1p-60 == size) & (size - size * 0x1p-60 == size);
#endif
}
