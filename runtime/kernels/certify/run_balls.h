/* Runs a listing over balls. */
#pragma once

#include "runtime/kernels/certify/prove_arguments.h"
#include "runtime/kernels/lane/ball.h"

/* The instance's own numbers, for each lane. */
typedef struct fixed_balls {
    const stored_ball *of[LANES];
} fixed_balls;

DEVICE wide_ball load_ball(const fixed_balls *fixed, int index) {
    wide_ball b = ball_unknown();
    EACH_LANE (l) {
        const stored_ball stored = fixed->of[l][index];
        LANE(b.centre.re.high, l) = stored.re;
        LANE(b.centre.re.low, l) = stored.re_low;
        LANE(b.centre.im.high, l) = stored.im;
        LANE(b.centre.im.low, l) = stored.im_low;
        LANE(b.radius, l) = stored.radius;
    }
    return ball_of(normalised(b.centre), b.radius);
}

/* Functions that are not rational are left to Arb: here nothing is known of their values. */
ROUTINE void run_balls(ball_listing code, wide_ball *slots, narrow_ball *outputs,
                       const wide_ball *unknowns, const fixed_balls *fixed) {
    const lane_pair zero = wide_constant(0).re;
    /* NOLINTBEGIN(clang-analyzer-core.*): a listing reads only the slots that it has written. */
    LOOP (k, code.count) {
        const listing_entry e = code.entries[k];
        wide_ball value;
        switch (e.operation) {
        case LISTED_PRODUCT:
        case LISTED_REAL_PRODUCT: value = ball_times(slots[e.a], slots[e.b]); break;
        case LISTED_SUM: value = slots[e.a]; break;
        case LISTED_UNKNOWN: value = unknowns[e.a]; break;
        case LISTED_PARAMETER: value = load_ball(fixed, e.a); break;
        case LISTED_OUTPUT: outputs[e.result] = ball_narrowed(slots[e.a]); continue;
        case LISTED_INV: value = ball_inverse(slots[e.a]); break;
        case LISTED_CONJ: value = ball_conjugate(slots[e.a]); break;
        case LISTED_REAL:
            value = ball_of(wide_of(slots[e.a].centre.re, zero), slots[e.a].radius);
            break;
        case LISTED_IMAG:
            value = ball_of(wide_of(slots[e.a].centre.im, zero), slots[e.a].radius);
            break;
        default: value = ball_unknown();
        }
        if (e.sign < 0)
            value = ball_negated(value);
        slots[e.result] = e.c ? ball_plus(slots[e.c], value) : value;
    }
    /* NOLINTEND(clang-analyzer-core.*) */
}
