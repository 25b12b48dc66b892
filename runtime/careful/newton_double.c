/* Newton's method in double precision. */
#include "runtime/careful/newton.h"

typedef double complex number;
typedef double magnitude;

typedef struct number_context {
    const program *program;
    number *slots;
} number_context;

static number *number_vector(arena *a, int count, int bits) {
    (void)bits;
    return NEW(a, number, count);
}

static void number_prepare(arena *a, number_context *c, const program *p, int bits) {
    *c = (number_context){p, number_vector(a, p->slot_count, bits)};
}

static void number_run(number_context *c, number *outputs, const number *point,
                       const number *parameters) {
    evaluate_double(c->program, outputs, point, parameters, NULL, c->slots);
}

#define number_clear(result) (*(result) = 0)
#define number_copy(result, z) (*(result) = *(z))
#define number_subtract(result, z) (*(result) -= *(z))
#define number_from_double(result, z) (*(result) = (z))
#define number_from_polar(result, size, phase) (*(result) = (size) * (phase))
#define number_from_precise(result, z) (*(result) = precise_round(z))
#define number_to_precise(result, z) mpc_set_dc(result, *(z), MPC_RNDNN)
#define number_round(z) (*(z))
#define number_round_wide(z) (*(z))
#define number_magnitude(z) modulus(*(z))
#define number_multiply(c, result, x, y) (*(result) = product(*(x), *(y)))

/* C's own product also recovers infinities, at the price of a branch and a call. */
static inline number product(number x, number y) {
    return CMPLX(creal(x) * creal(y) - cimag(x) * cimag(y),
                 creal(x) * cimag(y) + cimag(x) * creal(y));
}

static inline void number_invert(number_context *c, number *result, const number *z) {
    (void)c;
    double norm = creal(*z) * creal(*z) + cimag(*z) * cimag(*z);
    *result = norm > 1e-290 && norm < 1e290 ? conj(*z) * (1 / norm) : 1 / *z;
}

static inline void number_scale_row(number_context *c, number *row, const number *factor,
                                    int count) {
    (void)c;
    number by = *factor;
    for (int j = 0; j < count; j++)
        row[j] = product(row[j], by);
}

/* Both parts at once: row -= re(factor) * other + im(factor) * (i other). */
static inline void number_subtract_row(number_context *c, number *row, const number *factor,
                                       const number *other, int count) {
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    (void)c;
    if (*factor == 0)
        return;
    pair re = {creal(*factor), creal(*factor)}, im = {-cimag(*factor), cimag(*factor)};
    for (int j = 0; j < count; j++) {
        pair z = *(const pair *)(other + j);
        *(pair *)(row + j) -= re * z + im * (pair){z[1], z[0]};
    }
}

#include "runtime/careful/newton_generic.h"

newton *newton_double(arena *a, const homotopy *h, const member *m, const double complex *extras) {
    workspace *w = workspace_create(a, h, extras, DBL_MANT_DIG);
    for (int k = 0; k < h->parameters; k++)
        w->parameters[k] = m->values[k];
    return &w->public;
}
