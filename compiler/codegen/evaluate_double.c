/* Runs a program in double precision. */
#include "compiler/codegen/evaluate.h"

#include "support/complex.h"

#include <float.h>
#include <math.h>

/* A sum within so many roundings of its terms has cancelled. The lanes' complex_chop must agree. */
enum { CHOP_ROUNDINGS = 4 };

/* C's own product also recovers infinities, at the price of a branch and a call. */
static inline double complex product(double complex a, double complex b) {
    return CMPLX(creal(a) * creal(b) - cimag(a) * cimag(b),
                 creal(a) * cimag(b) + cimag(a) * creal(b));
}

double complex evaluate_function(operation op, double complex a, double complex b) {
    switch (op) {
    case OP_PI: return M_PI;
    case OP_MAX: return creal(a) > creal(b) ? creal(a) : creal(b);
    case OP_CHOP: return abs1(a) <= CHOP_ROUNDINGS * DBL_EPSILON * creal(b) ? 0 : a;
    case OP_INV: return 1 / a;
    case OP_EXP: return cexp(a);
    /* Adding zero drops the sign of a zero imaginary part, which would choose the other branch. */
    case OP_LOG: return clog(CMPLX(creal(a), cimag(a) + 0.0));
    case OP_SQRT: return csqrt(CMPLX(creal(a), cimag(a) + 0.0));
    case OP_SIN: return csin(a);
    case OP_COS: return ccos(a);
    case OP_CONJ: return conj(a);
    case OP_REAL: return creal(a);
    case OP_IMAG: return cimag(a);
    default: return cabs(a);
    }
}

void evaluate_double(const program *p, double complex *outputs, const double complex *unknowns,
                     const double complex *parameters, const double *reals, double complex *work) {
    for (const instruction *i = p->code; i < p->code + p->count; i++) {
        const double complex *a = &work[i->slot[0]], *b = &work[i->slot[1]];
        double complex *result = &work[i->slot[3]];
        switch (i->op) {
        case OP_CONSTANT:
            *result = CMPLX(p->constants[i->index].re, p->constants[i->index].im);
            break;
        case OP_INPUT:
            /* NOLINTBEGIN(*.NullDereference): only a bank that is never read is NULL. */
            *result = i->bank == BANK_UNKNOWN     ? unknowns[i->index]
                      : i->bank == BANK_PARAMETER ? parameters[i->index]
                                                  : reals[i->index];
            /* NOLINTEND(*.NullDereference) */
            break;
        case OP_ADD: *result = *a + *b; break;
        case OP_SUB: *result = *a - *b; break;
        case OP_MUL: *result = product(*a, *b); break;
        case OP_NEG: *result = -*a; break;
        case OP_SIZE: *result = abs1(*a); break;
        case OP_ADD_PRODUCT: *result = work[i->slot[2]] + product(*a, *b); break;
        case OP_SUB_PRODUCT: *result = work[i->slot[2]] - product(*a, *b); break;
        case OP_OUTPUT: outputs[i->index] = *a; break;
        default: *result = evaluate_function(i->op, *a, *b);
        }
    }
}

double complex evaluate_node(arena *a, const graph *g, node n, const double complex *unknowns) {
    const program *p = program_build(a, g, &n, 1);
    double complex value;
    evaluate_double(p, &value, unknowns, NULL, NULL, NEW(a, double complex, p->slot_count + 1));
    return value;
}
