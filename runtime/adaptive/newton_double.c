/* Newton's method in double precision. */
#include "runtime/adaptive/newton.h"
#include "runtime/adaptive/pair.h"

typedef double complex number;
typedef double magnitude;
typedef char number_context;

#define LEAST_MAGNITUDE 1e-280
#define number_vector(a, count, bits) NEW(a, number, count)
#define number_prepare(a, c, bits) (*(c) = 0)
#define number_from_constant(c, result, k) (*(result) = CMPLX((k)->re, (k)->im))
#define number_clear(result) (*(pair *)(result) = (pair){0})
#define number_copy(result, z) (*(pair *)(result) = *(const pair *)(z))
#define number_subtract(result, z) (*(pair *)(result) -= *(const pair *)(z))
#define number_from_double(result, z) (*(pair *)(result) = pair_of(z))
#define number_from_polar(result, size, phase) (*(pair *)(result) = (size)*pair_of(phase))
#define number_from_precise(result, z) (*(result) = precise_round(z))
#define number_to_precise(result, z) mpc_set_dc(result, *(z), MPC_RNDNN)
#define number_round(z) (*(z))
#define number_round_wide(z) (*(z))
#define number_log(z) log(cabs(*(z)))
#define number_magnitude(z) modulus(*(z))

static inline void number_multiply(number_context *c, number *result, const number *x,
                                   const number *y) {
    (void)c;
    *(pair *)result = pair_product(*(const pair *)x, *(const pair *)y);
}

static inline void number_fuse(number_context *c, number *result, const number *cells,
                               const tape_entry *e) {
    (void)c;
    const pair *values = (const pair *)cells;
    *(pair *)result = values[e->c] + (double)e->sign * pair_product(values[e->a], values[e->b]);
}

static inline void number_invert(number_context *c, number *result, const number *z) {
    (void)c;
    *result = reciprocal(*z);
}

static inline void number_apply(number_context *c, number *result, operation op, const number *x,
                                const number *y) {
    (void)c;
    *(pair *)result = pair_of(op == OP_SIZE ? term_size(*x) : evaluate_function(op, *x, *y));
}

static inline void number_scale_row(number_context *c, number *row, const number *factor,
                                    int count) {
    (void)c;
    pair by = *(const pair *)factor;
    for (int j = 0; j < count; j++)
        ((pair *)row)[j] = pair_product(by, ((pair *)row)[j]);
}

static inline void number_subtract_row(number_context *c, number *row, const number *factor,
                                       const number *other, int count) {
    (void)c;
    pair by = *(const pair *)factor;
    if (by[0] == 0 && by[1] == 0)
        return;
    for (int j = 0; j < count; j++)
        ((pair *)row)[j] -= pair_product(by, ((const pair *)other)[j]);
}

#include "runtime/adaptive/newton_generic.h"

newton *newton_double(arena *a, const homotopy *h, const member *m, const double complex *extras) {
    workspace *w = workspace_create(a, h, extras, DBL_MANT_DIG);
    for (int k = 0; k < h->parameters; k++)
        w->parameters[k] = m->values[k];
    return &w->public;
}
