/* Runs a listing in double-double arithmetic. Functions are on their principal branches. */
#pragma once

#ifdef DOUBLE_DOUBLE

#ifdef SCOPED
#define wide_constant SCOPED(wide_constant)
#define wide_expm1 SCOPED(wide_expm1)
#define wide_exp SCOPED(wide_exp)
#define wide_sqrt SCOPED(wide_sqrt)
#define wide_function SCOPED(wide_function)
#define run_listing SCOPED(run_listing)
#endif

/* The exponential's series has so many terms, for an argument that was halved so many times. That
 * gives all the digits up to MOST_EXPONENT, which is where doubles overflow. */
#define EXPONENTIAL_TERMS 12
#define EXPONENTIAL_HALVINGS 16
#define MOST_EXPONENT 710

DEVICE wide_lane wide_constant(real value) {
    return widened(complex_of(broadcast(value), broadcast(0)));
}

/* exp(z) - 1, which doubles as e(2z) = e(z) (e(z) + 2). NaN where z is too large. */
ROUTINE wide_lane wide_expm1(wide_lane z) {
    const mask in_range = abs1(narrowed(z)) < MOST_EXPONENT;
    z = wide_scaled(z, (real)1 / (1 << EXPONENTIAL_HALVINGS));
    wide_lane e = wide_constant(0);
    LOOP (k, EXPONENTIAL_TERMS) {
        const lane_pair share = pair_reciprocal(wide_constant(EXPONENTIAL_TERMS - k).re);
        e = wide_times_real(wide_times(z, wide_plus(e, wide_constant(1))), share);
    }
    LOOP (k, EXPONENTIAL_HALVINGS)
        e = wide_times(e, wide_plus(e, wide_constant(2)));
    return choose_wide(in_range, e, wide_inverse(wide_constant(0)));
}

/* Adding 1 would lose a small result, so that is taken as the inverse of a large one. */
ROUTINE wide_lane wide_exp(wide_lane z) {
    const mask small = z.re.high < 0;
    const wide_lane e =
        wide_plus(wide_expm1(choose_wide(small, wide_scaled(z, -1), z)), wide_constant(1));
    return choose_wide(small, wide_inverse(e), e);
}

/* One step of Newton's method doubles the digits, here and for the logarithm. */
ROUTINE wide_lane wide_sqrt(wide_lane z) {
    const wide_lane guess = widened(complex_sqrt(narrowed(z)));
    const wide_lane step =
        wide_times(wide_minus_product(z, guess, guess), wide_inverse(wide_scaled(guess, 2)));
    return choose_wide(abs1(narrowed(z)) == 0, z, wide_plus(guess, step));
}

ROUTINE wide_lane wide_function(int operation, wide_lane a, wide_lane b) {
    const lane_pair zero = wide_constant(0).re;
    const wide_lane conjugated = wide_of(a.re, pair_scaled(a.im, -1));
    switch (operation) {
    case LISTED_INV: return wide_inverse(a);
    case LISTED_MAX: return wide_of(pair_chosen(a.re.high > b.re.high, a.re, b.re), zero);
    case LISTED_EXP: return wide_exp(a);
    case LISTED_SQRT: return wide_sqrt(a);
    case LISTED_CONJ: return conjugated;
    case LISTED_REAL: return wide_of(a.re, zero);
    case LISTED_IMAG: return wide_of(a.im, zero);
    case LISTED_ABS: return wide_sqrt(wide_of(wide_times(a, conjugated).re, zero));
    case LISTED_LOG: {
        const wide_lane guess = widened(complex_log(narrowed(a)));
        const wide_lane ratio = wide_times(a, wide_exp(wide_scaled(guess, -1)));
        return wide_plus(guess, wide_minus(ratio, wide_constant(1)));
    }
    default: break;
    }
    const wide_lane turned = wide_of(pair_scaled(a.im, -1), a.re);
    const wide_lane up = wide_expm1(turned), down = wide_expm1(wide_scaled(turned, -1));
    if (operation == LISTED_COS)
        return wide_plus(wide_scaled(wide_plus(up, down), 0.5), wide_constant(1));
    const wide_lane odd = wide_scaled(wide_minus(up, down), 0.5);
    return wide_of(odd.im, pair_scaled(odd.re, -1));
}

/* `slots` is room for the listing's slot_count. Real inputs that are wide numbers are passed as the
 * parameters, with no `reals`. */
ROUTINE void run_listing(listing code, wide_lane *slots, wide_lane *outputs,
                         const wide_lane *unknowns, const wide_lane *parameters,
                         const lane *reals) {
    const lane_pair zero = wide_constant(0).re;
    slots[0] = wide_constant(0);
    /* NOLINTBEGIN(clang-analyzer-core.*): a listing reads only the slots and banks that it has. */
    LOOP (k, code.count) {
        const listing_entry e = code.entries[k];
        wide_lane value;
        switch (e.operation) {
        case LISTED_PRODUCT:
            value = e.c ? loose_times(slots[e.a], slots[e.b]) : wide_times(slots[e.a], slots[e.b]);
            break;
        case LISTED_REAL_PRODUCT: value = wide_times_real(slots[e.a], slots[e.b].re); break;
        case LISTED_SUM: value = slots[e.a]; break;
        case LISTED_UNKNOWN: value = unknowns[e.a]; break;
        case LISTED_PARAMETER: value = parameters[e.a]; break;
        case LISTED_REAL_INPUT:
            value = reals ? wide_of(pair_of(reals[e.a], zero.low), zero) : parameters[e.a];
            break;
        case LISTED_OUTPUT: outputs[e.result] = slots[e.a]; continue;
        case LISTED_CONSTANT: {
            const listing_constant c = code.constants[e.a];
            value = wide_of(pair_of(broadcast(c.re), broadcast(c.re_low)),
                            pair_of(broadcast(c.im), broadcast(c.im_low)));
            break;
        }
        case LISTED_SIZE: {
            const wide_lane a = slots[e.a];
            value = wide_of(pair_sum(pair_chosen(a.re.high < 0, pair_scaled(a.re, -1), a.re),
                                     pair_chosen(a.im.high < 0, pair_scaled(a.im, -1), a.im)),
                            zero);
            break;
        }
        default: value = wide_function(e.operation, slots[e.a], slots[e.b]);
        }
        if (e.sign < 0)
            value = wide_scaled(value, -1);
        slots[e.result] = e.c ? wide_plus(slots[e.c], value) : value;
    }
    /* NOLINTEND(clang-analyzer-core.*) */
}

#endif
