/* Newton's method in double precision. */
#include "runtime/numeric/newton.h"
#include "support/complex.h"

typedef double complex number;
typedef double magnitude;
typedef char number_context;

#define LEAST_MAGNITUDE 1e-280
#define number_vector(a, count, bits) NEW(a, number, count)
#define number_prepare(a, c, bits) (*(c) = 0)
#define number_from_constant(c, result, k) (*(result) = CMPLX((k)->re, (k)->im))
#define number_clear(result) (*(packed_complex *)(result) = (packed_complex){0})
#define number_copy(result, z) (*(packed_complex *)(result) = *(const packed_complex *)(z))
#define number_subtract(result, z) (*(packed_complex *)(result) -= *(const packed_complex *)(z))
#define number_from_double(result, z) (*(packed_complex *)(result) = packed_of(z))
#define number_from_polar(result, size, phase) \
    (*(packed_complex *)(result) = (size)*packed_of(phase))
#define number_from_precise(result, z) (*(result) = precise_round(z))
#define number_to_precise(result, z) mpc_set_dc(result, *(z), MPC_RNDNN)
#define number_round(z) (*(z))
#define number_round_wide(z) (*(z))
#define number_log(z) log(cabs(*(z)))
#define number_magnitude(z) abs1(*(z))

static inline void number_multiply(number_context *c, number *result, const number *x,
                                   const number *y) {
    (void)c;
    *(packed_complex *)result =
        packed_product(*(const packed_complex *)x, *(const packed_complex *)y);
}

static inline void number_fuse(number_context *c, number *result, const number *cells,
                               const tape_entry *e) {
    (void)c;
    const packed_complex *values = (const packed_complex *)cells;
    *(packed_complex *)result =
        values[e->c] + (double)e->sign * packed_product(values[e->a], values[e->b]);
}

static inline void number_invert(number_context *c, number *result, const number *z) {
    (void)c;
    *result = complex_reciprocal(*z);
}

static inline void number_apply(number_context *c, number *result, operation op, const number *x,
                                const number *y) {
    (void)c;
    *(packed_complex *)result =
        packed_of(op == OP_SIZE ? term_size(*x) : evaluate_function(op, *x, *y));
}

static inline void number_scale_row(number_context *c, number *row, const number *factor,
                                    int count) {
    (void)c;
    packed_complex by = *(const packed_complex *)factor;
    for (int j = 0; j < count; j++)
        ((packed_complex *)row)[j] = packed_product(by, ((packed_complex *)row)[j]);
}

static inline void number_subtract_row(number_context *c, number *row, const number *factor,
                                       const number *other, int count) {
    (void)c;
    packed_complex by = *(const packed_complex *)factor;
    if (by[0] == 0 && by[1] == 0)
        return;
    for (int j = 0; j < count; j++)
        ((packed_complex *)row)[j] -= packed_product(by, ((const packed_complex *)other)[j]);
}

#include "runtime/numeric/newton_generic.h"

newton *newton_double(arena *a, const host_system *h, const exact_parameters *m,
                      const double complex *extras) {
    newton_state *w = newton_state_create(a, h, extras, DBL_MANT_DIG);
    for (int k = 0; k < h->parameters; k++)
        w->parameters[k] = m->values[k];
    return &w->public;
}
