/* Newton's method in double-double arithmetic, which is many times quicker than MPC and is enough
 * for most paths that doubles are not. Products are split as Dekker does, so no FMA is needed. */
#include "runtime/numeric/newton.h"
#include "support/complex.h"

typedef struct number {
    packed_complex high, low;
} number;

typedef double magnitude;

typedef struct number_context {
    mpc_ptr spare; /* [3] */
} number_context;

#define LEAST_MAGNITUDE 1e-260
#define number_vector(a, count, bits) NEW(a, number, count)
#define number_prepare(a, c, bits) ((c)->spare = precise_vector(a, 3, 127))
#define number_clear(result) (*(result) = (number){0})
#define number_copy(result, z) (*(result) = *(z))
#define number_subtract(result, z) (*(result) = renormalise(sum(*(result), times(-1, *(z)))))
#define number_from_double(result, z) (*(result) = (number){packed_of(z), {0}})
#define number_from_polar(result, size, phase) number_from_double(result, (size) * (phase))
#define number_round(z) CMPLX((z)->high[0], (z)->high[1])
#define number_round_wide number_round
#define number_log(z) log(cabs(number_round(z)))
#define number_magnitude(z) abs1(number_round(z))
#define number_multiply(c, result, x, y) (*(result) = renormalise(product(*(x), *(y))))

/* The low part of a sum or product may overlap the high part until this is applied. */
static inline number renormalise(number x) {
    packed_complex high = x.high + x.low, taken = high - x.high;
    return (number){high, (x.high - (high - taken)) + (x.low - taken)};
}

static inline number times(double sign, number x) {
    return (number){sign * x.high, sign * x.low};
}

static inline number sum(number x, number y) {
    number leading = renormalise((number){x.high, y.high});
    return (number){leading.high, leading.low + (x.low + y.low)};
}

static inline number split(packed_complex x) {
    packed_complex spread = (0x1p27 + 1) * x, high = spread - (spread - x);
    return (number){high, x - high};
}

/* The rounding error of x y, which is `rounded`, from their halves. */
static inline packed_complex product_error(number x, number y, packed_complex rounded) {
    return ((x.high * y.high - rounded) + x.high * y.low + x.low * y.high) + x.low * y.low;
}

static inline number product(number x, number y) {
    number u = split(x.high), v = split(y.high);
    packed_complex first = packed_real(x.high) * y.high,
                   second = packed_imaginary(x.high) * packed_swap(y.high);
    number re = {packed_real(u.high), packed_real(u.low)};
    number im = {packed_imaginary(u.high), packed_imaginary(u.low)};
    number swapped = {packed_swap(v.high), packed_swap(v.low)};
    return sum(
        (number){first, product_error(re, v, first) + packed_product(x.high, y.low)},
        (number){second, product_error(im, swapped, second) + packed_product(x.low, y.high)});
}

static void number_from_precise(number *result, mpc_srcptr z) {
    MPFR_DECL_INIT(rest, DBL_MANT_DIG);
    result->high = packed_of(precise_round(z));
    for (int k = 0; k < 2; k++) {
        mpfr_sub_d(rest, k ? mpc_imagref(z) : mpc_realref(z), result->high[k], MPFR_RNDN);
        result->low[k] = mpfr_get_d(rest, MPFR_RNDN);
    }
}

static void number_to_precise(mpc_ptr result, const number *z) {
    for (int k = 0; k < 2; k++) {
        mpfr_ptr part = k ? mpc_imagref(result) : mpc_realref(result);
        mpfr_set_d(part, z->high[k], MPFR_RNDN);
        mpfr_add_d(part, part, z->low[k], MPFR_RNDN);
    }
}

static void number_from_constant(number_context *c, number *result, const program_constant *k) {
    mpc_set_q_q(c->spare, k->exact->re, k->exact->im, MPC_RNDNN);
    number_from_precise(result, c->spare);
}

static inline void number_fuse(number_context *c, number *result, const number *cells,
                               const tape_entry *e) {
    (void)c;
    *result = renormalise(sum(cells[e->c], times(e->sign, product(cells[e->a], cells[e->b]))));
}

/* One Newton step from the double: r + r (1 - z r). */
static void number_invert(number_context *c, number *result, const number *z) {
    (void)c;
    number guess = {packed_of(complex_reciprocal(number_round(z))), {0}};
    number miss = renormalise(sum((number){{1, 0}, {0}}, times(-1, product(*z, guess))));
    *result = renormalise((number){guess.high, packed_product(guess.high, miss.high)});
}

static void number_apply(number_context *c, number *result, operation op, const number *x,
                         const number *y) {
    if (op == OP_SIZE) {
        number_from_double(result, term_size(number_round(x)));
    } else if (op == OP_INV) {
        number_invert(c, result, x);
    } else {
        number_to_precise(c->spare + 1, x);
        number_to_precise(c->spare + 2, y);
        evaluate_precise_function(op, c->spare, c->spare + 1, c->spare + 2);
        number_from_precise(result, c->spare);
    }
}

static void number_scale_row(number_context *c, number *row, const number *factor, int count) {
    (void)c;
    number by = *factor;
    for (int j = 0; j < count; j++)
        row[j] = renormalise(product(by, row[j]));
}

static void number_subtract_row(number_context *c, number *row, const number *factor,
                                const number *other, int count) {
    (void)c;
    number by = times(-1, *factor);
    if (by.high[0] == 0 && by.high[1] == 0)
        return;
    for (int j = 0; j < count; j++)
        row[j] = renormalise(sum(row[j], product(by, other[j])));
}

#include "runtime/numeric/newton_generic.h"

newton *newton_double_double(arena *a, const host_system *h, const exact_parameters *m,
                             const double complex *extras) {
    newton_state *w = newton_state_create(a, h, extras, DOUBLE_DOUBLE_BITS);
    for (int k = 0; k < h->parameters; k++)
        number_from_precise(w->parameters + k, m->double_double + k);
    return &w->public;
}
