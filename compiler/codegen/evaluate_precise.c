/* Runs a program in MPC, at any precision. */
#include "compiler/codegen/evaluate.h"

#include <math.h>

struct precise_evaluator {
    const program *program;
    mpc_ptr constants, slots, spare;
};

typedef struct vector_owner {
    size_t count;
    mpc_ptr items;
} vector_owner;

static void clear_vector(void *object) {
    const vector_owner *owner = object;
    for (size_t i = 0; i < owner->count; i++)
        mpc_clear(owner->items + i);
}

mpc_ptr precise_vector(arena *a, size_t count, mpfr_prec_t bits) {
    vector_owner *owner = NEW(a, vector_owner, 1);
    *owner = (vector_owner){count, arena_alloc(a, count, sizeof(mpc_t))};
    for (size_t i = 0; i < count; i++) {
        mpc_init2(owner->items + i, bits);
        mpc_set_ui(owner->items + i, 0, MPC_RNDNN);
    }
    arena_defer(a, clear_vector, owner);
    return owner->items;
}

double complex precise_round(mpc_srcptr z) {
    return CMPLX(mpfr_get_d(mpc_realref(z), MPFR_RNDN), mpfr_get_d(mpc_imagref(z), MPFR_RNDN));
}

precise_evaluator *precise_create(arena *a, const program *p, mpfr_prec_t bits) {
    precise_evaluator *e = NEW(a, precise_evaluator, 1);
    e->program = p;
    e->constants = precise_vector(a, (size_t)p->constant_count, bits);
    e->slots = precise_vector(a, (size_t)p->slot_count, bits);
    e->spare = precise_vector(a, 1, bits);
    for (int i = 0; i < p->constant_count; i++) {
        const rational *exact = p->constants[i].exact;
        mpc_set_q_q(e->constants + i, exact->re, exact->im, MPC_RNDNN);
    }
    return e;
}

void precise_multiply(mpc_ptr result, mpc_srcptr a, mpc_srcptr b, mpfr_ptr spare) {
    mpfr_mul(mpc_realref(result), mpc_realref(a), mpc_realref(b), MPFR_RNDN);
    mpfr_mul(spare, mpc_imagref(a), mpc_imagref(b), MPFR_RNDN);
    mpfr_sub(mpc_realref(result), mpc_realref(result), spare, MPFR_RNDN);
    mpfr_mul(mpc_imagref(result), mpc_realref(a), mpc_imagref(b), MPFR_RNDN);
    mpfr_mul(spare, mpc_imagref(a), mpc_realref(b), MPFR_RNDN);
    mpfr_add(mpc_imagref(result), mpc_imagref(result), spare, MPFR_RNDN);
}

static void real_function(operation op, mpc_ptr result, mpc_srcptr a, mpc_srcptr b) {
    mpfr_ptr value = mpc_realref(result), spare = mpc_imagref(result);
    switch (op) {
    case OP_PI: mpfr_const_pi(value, MPFR_RNDN); break;
    case OP_MAX: mpfr_max(value, mpc_realref(a), mpc_realref(b), MPFR_RNDN); break;
    case OP_REAL: mpc_real(value, a, MPFR_RNDN); break;
    case OP_IMAG: mpc_imag(value, a, MPFR_RNDN); break;
    case OP_ABS: mpc_abs(value, a, MPFR_RNDN); break;
    default:
        mpfr_abs(value, mpc_realref(a), MPFR_RNDN);
        mpfr_abs(spare, mpc_imagref(a), MPFR_RNDN);
        mpfr_add(value, value, spare, MPFR_RNDN);
    }
    mpfr_set_zero(spare, 1);
}

/* Reducing an angle takes pi to as many bits as the angle has before its point. With more than
 * this, which is far beyond the range of doubles, that would take too long. */
enum { MOST_ANGLE_BITS = 1 << 14 };

static bool has_vast_angle(operation op, mpc_srcptr a) {
    if (op != OP_EXP && op != OP_SIN && op != OP_COS)
        return false;
    mpfr_srcptr angle = op == OP_EXP ? mpc_imagref(a) : mpc_realref(a);
    return mpfr_regular_p(angle) && mpfr_get_exp(angle) > MOST_ANGLE_BITS;
}

void evaluate_precise_function(operation op, mpc_ptr result, mpc_srcptr a, mpc_srcptr b) {
    if (has_vast_angle(op, a)) {
        mpc_set_nan(result);
        return;
    }
    switch (op) {
    case OP_CHOP: mpc_set(result, a, MPC_RNDNN); break;
    case OP_INV: mpc_ui_div(result, 1, a, MPC_RNDNN); break;
    case OP_EXP: mpc_exp(result, a, MPC_RNDNN); break;
    case OP_SIN: mpc_sin(result, a, MPC_RNDNN); break;
    case OP_COS: mpc_cos(result, a, MPC_RNDNN); break;
    case OP_CONJ: mpc_conj(result, a, MPC_RNDNN); break;
    case OP_LOG:
    case OP_SQRT:
        mpc_set(result, a, MPC_RNDNN);
        if (mpfr_zero_p(mpc_imagref(result))) /* a negative zero would choose the other branch */
            mpfr_set_zero(mpc_imagref(result), 1);
        (op == OP_LOG ? mpc_log : mpc_sqrt)(result, result, MPC_RNDNN);
        break;
    default: real_function(op, result, a, b);
    }
}

void evaluate_precise(precise_evaluator *e, mpc_ptr outputs, mpc_srcptr unknowns,
                      mpc_srcptr parameters, const double *reals) {
    const program *p = e->program;
    for (const instruction *i = p->code; i < p->code + p->count; i++) {
        mpc_srcptr a = e->slots + i->slot[0], b = e->slots + i->slot[1], c = e->slots + i->slot[2];
        mpc_ptr result = e->slots + i->slot[3];
        switch (i->op) {
        case OP_CONSTANT: mpc_set(result, e->constants + i->index, MPC_RNDNN); break;
        case OP_INPUT:
            if (i->bank == BANK_REAL)
                /* NOLINTNEXTLINE(*.NullDereference): only a bank that is never read is NULL. */
                mpc_set_d(result, reals[i->index], MPC_RNDNN);
            else
                mpc_set(result, (i->bank == BANK_UNKNOWN ? unknowns : parameters) + i->index,
                        MPC_RNDNN);
            break;
        case OP_ADD: mpc_add(result, a, b, MPC_RNDNN); break;
        case OP_SUB: mpc_sub(result, a, b, MPC_RNDNN); break;
        case OP_NEG: mpc_neg(result, a, MPC_RNDNN); break;
        case OP_MUL: precise_multiply(result, a, b, mpc_realref(e->spare)); break;
        case OP_ADD_PRODUCT:
        case OP_SUB_PRODUCT:
            precise_multiply(result, a, b, mpc_realref(e->spare));
            (i->op == OP_ADD_PRODUCT ? mpc_add : mpc_sub)(result, c, result, MPC_RNDNN);
            break;
        case OP_OUTPUT: mpc_set(outputs + i->index, a, MPC_RNDNN); break;
        default: evaluate_precise_function(i->op, result, a, b);
        }
    }
}

static double real_log2(mpfr_srcptr x) {
    if (mpfr_regular_p(x))
        return (double)mpfr_get_exp(x);
    return mpfr_zero_p(x) ? -INFINITY : INFINITY;
}

double precise_log2(mpc_srcptr z) {
    double re = real_log2(mpc_realref(z)), im = real_log2(mpc_imagref(z));
    return re > im ? re : im;
}
