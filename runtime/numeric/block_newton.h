/* Newton's method in block floating point. The including file defines LIMBS, and NEWTON_CREATE as
 * the name of the one function. */
#include "runtime/numeric/block_float.h"

#define SCALAR block_float
#define SCALAR_SIZE long double
#define SCALAR_CONTEXT mpc_ptr /* a spare number, for constants */

#define SCALAR_LEAST_SIZE 0
#define scalar_vector(a, count, bits) NEW(a, block_float, count)
#define scalar_prepare(a, c, bits) (*(c) = precise_vector(a, 1, LIMBS * LIMB_BITS))
#define scalar_clear(result) (*(result) = (block_float){0})
#define scalar_copy(result, z) (*(result) = *(z))
#define scalar_subtract(result, z) block_sum(result, result, -1, z)
#define scalar_from_double(result, z) block_of_double(result, z, 0)
#define scalar_from_precise block_of_precise
#define scalar_to_precise block_to_precise
#define scalar_log(z) (log(cabs(block_fraction(z))) + M_LN2 * block_exponent(z))
#define scalar_multiply(c, result, x, y) block_multiply(result, x, y)

static double complex scalar_round(const SCALAR *z) {
    const double complex fraction = block_fraction(z);
    return CMPLX(ldexp(creal(fraction), block_exponent(z)),
                 ldexp(cimag(fraction), block_exponent(z)));
}

static long double complex scalar_round_wide(const SCALAR *z) {
    const double complex fraction = block_fraction(z);
    return CMPLXL(ldexpl(creal(fraction), block_exponent(z)),
                  ldexpl(cimag(fraction), block_exponent(z)));
}

static SCALAR_SIZE scalar_size(const SCALAR *z) {
    const double leading = (double)(llabs(z->re.limb[0]) + llabs(z->im.limb[0]));
    const int exponent = block_exponent(z) - LIMB_BITS;
    if (block_is_nan(z))
        return NAN;
    return abs(exponent) < DBL_MAX_EXP - 64 ? ldexp(leading, exponent) : ldexpl(leading, exponent);
}

static void scalar_from_polar(SCALAR *result, SCALAR_SIZE size, double complex phase) {
    int exponent = 0;
    const double fraction = (double)frexpl(size, &exponent);
    block_of_double(result, fraction * phase, exponent);
}

static void scalar_from_constant(SCALAR_CONTEXT *c, SCALAR *result, const program_constant *k) {
    mpc_set_q_q(*c, k->exact->re, k->exact->im, MPC_RNDNN);
    block_of_precise(result, *c);
}

static void scalar_fuse(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *cells,
                        const tape_entry *e) {
    (void)c;
    if (e->op == OP_MUL)
        block_multiply(result, cells + e->a, cells + e->b);
    else if (e->op == OP_ADD_PRODUCT || e->op == OP_SUB_PRODUCT)
        block_fuse(result, cells + e->c, e->sign, cells + e->a, cells + e->b);
    else
        block_sum(result, cells + e->c, e->sign, cells + e->a);
}

static void scalar_invert(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *z) {
    (void)c;
    block_invert(result, z);
}

/* A tape with any other function is left to MPC. */
static void scalar_apply(SCALAR_CONTEXT *c, SCALAR *result, operation op, const SCALAR *x,
                         const SCALAR *y) {
    (void)y;
    if (op == OP_INV)
        scalar_invert(c, result, x);
    else
        block_of_double(result, term_size(block_fraction(x)), block_exponent(x));
}

static void scalar_scale_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor, int count) {
    (void)c;
    for (int j = 0; j < count; j++)
        if (row[j].exponent)
            block_multiply(row + j, row + j, factor);
}

static void scalar_subtract_row(SCALAR_CONTEXT *c, SCALAR *row, const SCALAR *factor,
                                const SCALAR *other, int count) {
    (void)c;
    for (int j = 0; factor->exponent && j < count; j++)
        if (other[j].exponent)
            block_fuse(row + j, row + j, -1, factor, other + j);
}

#include "runtime/numeric/newton_generic.h"

newton *NEWTON_CREATE(arena *a, const host_system *h, const exact_parameters *m,
                      const double complex *extras) {
    newton_state *w = newton_state_create(a, h, extras, BLOCK_FLOAT_BITS(LIMBS));
    arena *scratch = arena_child(a);
    mpc_ptr values = precise_vector(scratch, (size_t)m->count, LIMBS * LIMB_BITS);
    exact_parameters_evaluate(scratch, m, values, LIMBS * LIMB_BITS);
    for (int k = 0; k < h->parameters; k++)
        block_of_precise(w->parameters + k, values + k);
    arena_free(scratch);
    return &w->public;
}
