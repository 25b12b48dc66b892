/* Newton's method in double-double arithmetic, which is many times quicker than MPC and is enough
 * for most paths that doubles are not. Products are split as Dekker does, so no FMA is needed. */
#include "runtime/numeric/newton.h"

typedef struct double_double {
    packed_complex high, low;
} double_double;

#define SCALAR double_double
#define SCALAR_SIZE double
#define SCALAR_CONTEXT mpc_ptr /* three spare numbers, for functions and constants */

/* The size of a row below which the low parts of its entries would underflow. */
#define SCALAR_LEAST_SIZE 1e-260
#define scalar_vector(a, count, bits) NEW(a, double_double, count)
#define scalar_prepare(a, c, bits) (*(c) = precise_vector(a, 3, level_bits(LEVEL_MPC)))
#define scalar_clear(result) (*(result) = (double_double){0})
#define scalar_copy(result, z) (*(result) = *(z))
#define scalar_subtract(result, z) (*(result) = renormalise(sum(*(result), times(-1, *(z)))))
#define scalar_from_double(result, z) (*(result) = (double_double){packed_of(z), {0}})
#define scalar_from_polar(result, size, phase) scalar_from_double(result, (size) * (phase))
#define scalar_round(z) CMPLX((z)->high[0], (z)->high[1])
#define scalar_round_wide scalar_round
#define scalar_log(z) log(cabs(scalar_round(z)))
#define scalar_size(z) abs1(scalar_round(z))
#define scalar_multiply(c, result, x, y) (*(result) = renormalise(product(*(x), *(y))))

/* The low part of a sum or product may overlap the high part until this is applied. */
static inline double_double renormalise(double_double x) {
    packed_complex high = x.high + x.low, taken = high - x.high;
    return (double_double){high, (x.high - (high - taken)) + (x.low - taken)};
}

static inline double_double times(double sign, double_double x) {
    return (double_double){sign * x.high, sign * x.low};
}

static inline double_double sum(double_double x, double_double y) {
    double_double leading = renormalise((double_double){x.high, y.high});
    return (double_double){leading.high, leading.low + (x.low + y.low)};
}

/* Two halves of 26 bits each, whose products are exact. */
static inline double_double split(packed_complex x) {
    packed_complex spread = (0x1p27 + 1) * x, high = spread - (spread - x);
    return (double_double){high, x - high};
}

/* The rounding error of x y, which is `rounded`, from their halves. */
static inline packed_complex product_error(double_double x, double_double y,
                                           packed_complex rounded) {
    return ((x.high * y.high - rounded) + x.high * y.low + x.low * y.high) + x.low * y.low;
}

static inline double_double product(double_double x, double_double y) {
    double_double u = split(x.high), v = split(y.high);
    packed_complex first = packed_real(x.high) * y.high,
                   second = packed_imaginary(x.high) * packed_swap(y.high);
    double_double re = {packed_real(u.high), packed_real(u.low)};
    double_double im = {packed_imaginary(u.high), packed_imaginary(u.low)};
    double_double swapped = {packed_swap(v.high), packed_swap(v.low)};
    return sum((double_double){first, product_error(re, v, first) + packed_product(x.high, y.low)},
               (double_double){second,
                               product_error(im, swapped, second) + packed_product(x.low, y.high)});
}

static void scalar_from_precise(double_double *result, mpc_srcptr z) {
    MPFR_DECL_INIT(rest, DBL_MANT_DIG);
    result->high = packed_of(precise_round(z));
    for (int k = 0; k < 2; k++) {
        mpfr_sub_d(rest, k ? mpc_imagref(z) : mpc_realref(z), result->high[k], MPFR_RNDN);
        result->low[k] = mpfr_get_d(rest, MPFR_RNDN);
    }
}

static void scalar_to_precise(mpc_ptr result, const double_double *z) {
    for (int k = 0; k < 2; k++) {
        mpfr_ptr part = k ? mpc_imagref(result) : mpc_realref(result);
        mpfr_set_d(part, z->high[k], MPFR_RNDN);
        mpfr_add_d(part, part, z->low[k], MPFR_RNDN);
    }
}

static void scalar_from_constant(SCALAR_CONTEXT *c, double_double *result,
                                 const program_constant *k) {
    mpc_set_q_q(*c, k->exact->re, k->exact->im, MPC_RNDNN);
    scalar_from_precise(result, *c);
}

static inline void scalar_fuse(SCALAR_CONTEXT *c, double_double *result, const double_double *cells,
                               const tape_entry *e) {
    (void)c;
    *result = renormalise(sum(cells[e->c], times(e->sign, product(cells[e->a], cells[e->b]))));
}

/* One Newton step from the double: r + r (1 - z r). */
static void scalar_invert(SCALAR_CONTEXT *c, double_double *result, const double_double *z) {
    (void)c;
    double_double guess = {packed_of(complex_reciprocal(scalar_round(z))), {0}};
    double_double miss =
        renormalise(sum((double_double){{1, 0}, {0}}, times(-1, product(*z, guess))));
    *result = renormalise((double_double){guess.high, packed_product(guess.high, miss.high)});
}

static void scalar_apply(SCALAR_CONTEXT *c, double_double *result, operation op,
                         const double_double *x, const double_double *y) {
    if (op == OP_SIZE) {
        scalar_from_double(result, term_size(scalar_round(x)));
    } else if (op == OP_INV) {
        scalar_invert(c, result, x);
    } else {
        scalar_to_precise(*c + 1, x);
        scalar_to_precise(*c + 2, y);
        evaluate_precise_function(op, *c, *c + 1, *c + 2);
        scalar_from_precise(result, *c);
    }
}

static void scalar_scale_row(SCALAR_CONTEXT *c, double_double *row, const double_double *factor,
                             int count) {
    (void)c;
    double_double by = *factor;
    for (int j = 0; j < count; j++)
        row[j] = renormalise(product(by, row[j]));
}

static void scalar_subtract_row(SCALAR_CONTEXT *c, double_double *row, const double_double *factor,
                                const double_double *other, int count) {
    (void)c;
    double_double by = times(-1, *factor);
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
        scalar_from_precise(w->parameters + k, m->double_double + k);
    return &w->public;
}
