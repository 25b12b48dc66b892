/* Newton's method and least squares in double precision. */
#include "runtime/numeric/least_squares.h"
#include "runtime/numeric/newton.h"
#include "support/scalar_double.h"

/* The size of a row below which its reciprocal, or a product with it, could overflow. */
#define SCALAR_LEAST_SIZE 1e-280
#define scalar_prepare(a, c, bits) (*(c) = 0)
#define scalar_from_constant(c, result, k) (*(result) = CMPLX((k)->re, (k)->im))
#define scalar_clear(result) (*(packed_complex *)(result) = (packed_complex){0})
#define scalar_copy(result, z) (*(packed_complex *)(result) = *(const packed_complex *)(z))
#define scalar_subtract(result, z) (*(packed_complex *)(result) -= *(const packed_complex *)(z))
#define scalar_from_double(result, z) (*(packed_complex *)(result) = packed_of(z))
#define scalar_from_polar(result, size, phase) \
    (*(packed_complex *)(result) = (size)*packed_of(phase))
#define scalar_from_precise(result, z) (*(result) = precise_round(z))
#define scalar_to_precise(result, z) mpc_set_dc(result, *(z), MPC_RNDNN)
#define scalar_round(z) (*(z))
#define scalar_round_wide(z) (*(z))
#define scalar_log(z) log(cabs(*(z)))
#define scalar_conjugate(result, z) (*(result) = conj(*(z)))

static inline void scalar_multiply(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *x,
                                   const SCALAR *y) {
    (void)c;
    *(packed_complex *)result =
        packed_product(*(const packed_complex *)x, *(const packed_complex *)y);
}

static inline void scalar_fuse(SCALAR_CONTEXT *c, SCALAR *result, const SCALAR *cells,
                               const tape_entry *e) {
    (void)c;
    const packed_complex *values = (const packed_complex *)cells;
    *(packed_complex *)result =
        values[e->c] + (double)e->sign * packed_product(values[e->a], values[e->b]);
}

static inline void scalar_apply(SCALAR_CONTEXT *c, SCALAR *result, operation op, const SCALAR *x,
                                const SCALAR *y) {
    (void)c;
    *(packed_complex *)result =
        packed_of(op == OP_SIZE ? term_size(*x) : evaluate_function(op, *x, *y));
}

#include "runtime/numeric/least_squares_generic.h"
#include "runtime/numeric/newton_generic.h"

newton *newton_double(arena *a, const host_system *h, const double complex *parameters,
                      const double complex *extras) {
    newton_state *w = newton_state_create(a, h, extras, DBL_MANT_DIG);
    for (int k = 0; k < h->parameters; k++)
        w->parameters[k] = parameters[k];
    return &w->public;
}

bool least_squares_step(arena *a, double complex *step, const double complex *matrix, int rows,
                        int columns, double damping) {
    arena *scratch = arena_child(a);
    const double complex shift = damping;
    damped_step(scratch, step, matrix, rows, columns, &shift, DBL_MANT_DIG);
    arena_free(scratch);
    double total = 0;
    for (int j = 0; j < columns; j++)
        total += abs1(step[j]);
    return isfinite(total);
}
