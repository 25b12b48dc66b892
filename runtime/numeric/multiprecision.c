/* Newton's method and least squares at any precision, in MPC. */
#include "runtime/numeric/least_squares.h"
#include "runtime/numeric/newton.h"

#define SCALAR __mpc_struct
#define SCALAR_SIZE long double
#define SCALAR_CONTEXT mpc_ptr /* two spare numbers */

#define scalar_conjugate(result, z) mpc_conj(result, z, MPC_RNDNN)
#define scalar_vector(a, count, bits) precise_vector(a, (size_t)(count), bits)
#define SCALAR_LEAST_SIZE 0
#define scalar_from_constant(c, result, k) \
    mpc_set_q_q(result, (k)->exact->re, (k)->exact->im, MPC_RNDNN)
#define scalar_apply(c, result, op, x, y) \
    evaluate_precise_function((op) == OP_SIZE ? OP_ABS : (op), result, x, y)
#define scalar_copy(result, z) mpc_set(result, z, MPC_RNDNN)
#define scalar_subtract(result, z) mpc_sub(result, result, z, MPC_RNDNN)
#define scalar_from_double(result, z) mpc_set_dc(result, z, MPC_RNDNN)
#define scalar_from_precise scalar_copy
#define scalar_to_precise scalar_copy
#define scalar_log(z) ((double)logl(cabsl(scalar_round_wide(z))))
#define scalar_round precise_round

static void scalar_prepare(arena *a, SCALAR_CONTEXT *c, int bits) {
    *c = scalar_vector(a, 2, bits);
}

static void scalar_clear(SCALAR *z) {
    mpfr_set_zero(mpc_realref(z), 1);
    mpfr_set_zero(mpc_imagref(z), 1);
}

static bool scalar_is_zero(const SCALAR *z) {
    return mpfr_zero_p(mpc_realref(z)) && mpfr_zero_p(mpc_imagref(z));
}

static long double complex scalar_round_wide(const SCALAR *z) {
    return CMPLXL(mpfr_get_ld(mpc_realref(z), MPFR_RNDN), mpfr_get_ld(mpc_imagref(z), MPFR_RNDN));
}

static SCALAR_SIZE scalar_size(const SCALAR *z) {
    double exponent = precise_log2(z);
    if (fabs(exponent) < DBL_MAX_EXP - 2)
        return ldexp(1, (int)exponent);
    return exp2l(exponent);
}

static void scalar_from_polar(SCALAR *result, SCALAR_SIZE size, double complex phase) {
    int exponent;
    mpc_set_dc(result, (double)frexpl(size, &exponent) * phase, MPC_RNDNN);
    mpc_mul_2si(result, result, exponent, MPC_RNDNN);
}

/* Several times quicker than mpc_mul and mpc_div, which round each part correctly. */
static void scalar_multiply(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *x, const SCALAR *y) {
    if (mpfr_zero_p(mpc_imagref(x)) || mpfr_zero_p(mpc_imagref(y))) {
        bool first = mpfr_zero_p(mpc_imagref(x));
        mpc_mul_fr(result, first ? y : x, mpc_realref(first ? x : y), MPC_RNDNN);
        return;
    }
    precise_multiply(result, x, y, mpc_realref(*c));
}

static void scalar_fuse(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *cells,
                        const tape_entry *e) {
    const SCALAR *added = cells + e->a;
    if (e->op != OP_ADD && e->op != OP_SUB && e->op != OP_NEG) {
        scalar_multiply(c, result, added, cells + e->b);
        added = result;
    }
    if (e->op != OP_MUL)
        (e->sign > 0 ? mpc_add : mpc_sub)(result, cells + e->c, added, MPC_RNDNN);
}

static void scalar_invert(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *z) {
    mpfr_ptr norm = mpc_realref(*c), part = mpc_imagref(*c);
    mpfr_sqr(norm, mpc_realref(z), MPFR_RNDN);
    mpfr_sqr(part, mpc_imagref(z), MPFR_RNDN);
    mpfr_add(norm, norm, part, MPFR_RNDN);
    mpc_conj(result, z, MPC_RNDNN);
    mpc_div_fr(result, result, norm, MPC_RNDNN);
}

static void scalar_scale_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor, int count) {
    for (int j = 0; j < count; j++)
        if (!scalar_is_zero(row + j)) {
            scalar_multiply(c, *c + 1, row + j, factor);
            scalar_copy(row + j, *c + 1);
        }
}

static void scalar_subtract_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor,
                                const SCALAR *other, int count) {
    if (scalar_is_zero(factor))
        return;
    for (int j = 0; j < count; j++)
        if (!scalar_is_zero(other + j)) {
            scalar_multiply(c, *c + 1, factor, other + j);
            scalar_subtract(row + j, *c + 1);
        }
}

#include "runtime/numeric/least_squares_generic.h"
#include "runtime/numeric/newton_generic.h"

newton *newton_multiprecision(arena *a, const host_system *h, const exact_parameters *m,
                              const double complex *extras, int bits) {
    newton_state *w = newton_state_create(a, h, extras, bits);
    exact_parameters_evaluate(a, m, w->parameters, bits);
    return &w->public;
}

double least_squares_step_precise(arena *a, mpc_ptr step, mpc_srcptr matrix, int rows, int columns,
                                  long log2_damping) {
    arena *scratch = arena_child(a);
    mpc_ptr damping = precise_vector(scratch, 1, DBL_MANT_DIG);
    mpfr_set_ui_2exp(mpc_realref(damping), 1, log2_damping, MPFR_RNDN);
    const lu_system normal =
        damped_step(scratch, step, matrix, rows, columns, damping, (int)mpc_get_prec(matrix));
    double least = INFINITY;
    for (int k = 0; k < normal.n; k++)
        least = fmin(least, precise_log2(normal.rows[k] + k));
    arena_free(scratch);
    return least;
}
