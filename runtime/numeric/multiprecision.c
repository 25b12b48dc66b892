/* Newton's method in MPC. */
#include "runtime/numeric/newton.h"

typedef __mpc_struct number;
typedef long double magnitude;

typedef struct number_context {

    number *spare; /* [2] */
} number_context;

#define number_vector(a, count, bits) precise_vector(a, (size_t)(count), bits)
#define LEAST_MAGNITUDE 0
#define number_from_constant(c, result, k) \
    mpc_set_q_q(result, (k)->exact->re, (k)->exact->im, MPC_RNDNN)
#define number_apply(c, result, op, x, y) \
    evaluate_precise_function((op) == OP_SIZE ? OP_ABS : (op), result, x, y)
#define number_copy(result, z) mpc_set(result, z, MPC_RNDNN)
#define number_subtract(result, z) mpc_sub(result, result, z, MPC_RNDNN)
#define number_from_double(result, z) mpc_set_dc(result, z, MPC_RNDNN)
#define number_from_precise number_copy
#define number_to_precise number_copy
#define number_log(z) ((double)logl(cabsl(number_round_wide(z))))
#define number_round precise_round

static void number_prepare(arena *a, number_context *c, int bits) {
    c->spare = number_vector(a, 2, bits);
}

static void number_clear(number *z) {
    mpfr_set_zero(mpc_realref(z), 1);
    mpfr_set_zero(mpc_imagref(z), 1);
}

static bool number_is_zero(const number *z) {
    return mpfr_zero_p(mpc_realref(z)) && mpfr_zero_p(mpc_imagref(z));
}

static long double complex number_round_wide(const number *z) {
    return CMPLXL(mpfr_get_ld(mpc_realref(z), MPFR_RNDN), mpfr_get_ld(mpc_imagref(z), MPFR_RNDN));
}

static magnitude number_magnitude(const number *z) {
    double exponent = precise_log2(z);
    if (fabs(exponent) < DBL_MAX_EXP - 2)
        return ldexp(1, (int)exponent);
    return exp2l(exponent);
}

static void number_from_polar(number *result, magnitude size, double complex phase) {
    int exponent;
    mpc_set_dc(result, (double)frexpl(size, &exponent) * phase, MPC_RNDNN);
    mpc_mul_2si(result, result, exponent, MPC_RNDNN);
}

/* Several times quicker than mpc_mul and mpc_div, which round each part correctly. */
static void number_multiply(number_context *c, number *result, const number *x, const number *y) {
    if (mpfr_zero_p(mpc_imagref(x)) || mpfr_zero_p(mpc_imagref(y))) {
        bool first = mpfr_zero_p(mpc_imagref(x));
        mpc_mul_fr(result, first ? y : x, mpc_realref(first ? x : y), MPC_RNDNN);
        return;
    }
    precise_multiply(result, x, y, mpc_realref(c->spare));
}

static void number_fuse(number_context *c, number *result, const number *cells,
                        const tape_entry *e) {
    const number *added = cells + e->a;
    if (e->op != OP_ADD && e->op != OP_SUB && e->op != OP_NEG) {
        number_multiply(c, result, added, cells + e->b);
        added = result;
    }
    if (e->op != OP_MUL)
        (e->sign > 0 ? mpc_add : mpc_sub)(result, cells + e->c, added, MPC_RNDNN);
}

static void number_invert(number_context *c, number *result, const number *z) {
    mpfr_ptr norm = mpc_realref(c->spare), part = mpc_imagref(c->spare);
    mpfr_sqr(norm, mpc_realref(z), MPFR_RNDN);
    mpfr_sqr(part, mpc_imagref(z), MPFR_RNDN);
    mpfr_add(norm, norm, part, MPFR_RNDN);
    mpc_conj(result, z, MPC_RNDNN);
    mpc_div_fr(result, result, norm, MPC_RNDNN);
}

static void number_scale_row(number_context *c, number *row, const number *factor, int count) {
    for (int j = 0; j < count; j++)
        if (!number_is_zero(row + j)) {
            number_multiply(c, c->spare + 1, row + j, factor);
            number_copy(row + j, c->spare + 1);
        }
}

static void number_subtract_row(number_context *c, number *row, const number *factor,
                                const number *other, int count) {
    if (number_is_zero(factor))
        return;
    for (int j = 0; j < count; j++)
        if (!number_is_zero(other + j)) {
            number_multiply(c, c->spare + 1, factor, other + j);
            number_subtract(row + j, c->spare + 1);
        }
}

#include "runtime/numeric/newton_generic.h"

newton *newton_multiprecision(arena *a, const host_system *h, const exact_parameters *m,
                              const double complex *extras, int bits) {
    newton_state *w = newton_state_create(a, h, extras, bits);
    exact_parameters_evaluate(a, m, w->parameters, bits);
    return &w->public;
}
