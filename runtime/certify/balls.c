#include "runtime/certify/balls.h"

#include <float.h>

static void set_rational(const arb_library *arb, arb_ptr result, const mpq_t q, int bits) {
    fmpz above = 0, below = 0;
    arb->fmpz_set_mpz(&above, mpq_numref(q));
    arb->fmpz_set_mpz(&below, mpq_denref(q));
    arb->arb_fmpz_div_fmpz(result, &above, &below, bits);
    arb->fmpz_clear(&above);
    arb->fmpz_clear(&below);
}

ball_evaluator *balls_create(arena *a, const arb_library *arb, const program *p, int bits) {
    ball_evaluator *e = NEW(a, ball_evaluator, 1);
    *e = (ball_evaluator){arb,
                          p,
                          bits,
                          arb_vector(a, arb, p->count),
                          NEW(a, bool, p->count + 1) + 1,
                          NEW(a, acb_srcptr, p->count + 1) + 1,
                          .outputs = NEW(a, acb_srcptr, p->output_count)};
    for (int k = 0; k < p->count; k++) {
        const instruction *i = &p->code[k];
        e->places[k] = e->results + k;
        e->moves[k] = i->op == OP_INPUT && i->bank == BANK_UNKNOWN;
        for (int j = 0; j < 3; j++)
            e->moves[k] |= e->moves[i->operand[j]];
        if (i->op == OP_CONSTANT) {
            set_rational(arb, acb_realref(e->results + k), p->constants[i->index].exact->re, bits);
            set_rational(arb, acb_imagref(e->results + k), p->constants[i->index].exact->im, bits);
        }
    }
    return e;
}

static void real_function(const ball_evaluator *e, operation op, acb_ptr result, acb_srcptr a,
                          acb_srcptr b) {
    const arb_library *arb = e->arb;
    arb_ptr value = acb_realref(result), spare = acb_imagref(result);
    switch (op) {
    case OP_MAX: arb->arb_max(value, acb_realref(a), acb_realref(b), e->bits); break;
    case OP_REAL: arb->arb_set(value, acb_realref(a)); break;
    case OP_IMAG: arb->arb_set(value, acb_imagref(a)); break;
    case OP_ABS: arb->acb_abs(value, a, e->bits); break;
    default:
        arb->arb_abs(value, acb_realref(a));
        arb->arb_abs(spare, acb_imagref(a));
        arb->arb_add(value, value, spare, e->bits);
    }
    arb->arb_zero(spare);
}

static void execute(ball_evaluator *e, int k, acb_srcptr inputs) {
    const arb_library *arb = e->arb;
    const instruction *i = &e->program->code[k];
    acb_srcptr a = e->places[i->operand[0]], b = e->places[i->operand[1]];
    acb_ptr result = e->results + k;
    switch (i->op) {
    case OP_CONSTANT: break;
    case OP_INPUT: e->places[k] = inputs + i->index; break;
    case OP_OUTPUT: e->outputs[i->index] = a; break;
    case OP_PI: arb->acb_const_pi(result, e->bits); break;
    case OP_ADD: arb->acb_add(result, a, b, e->bits); break;
    case OP_SUB: arb->acb_sub(result, a, b, e->bits); break;
    case OP_MUL: arb->acb_mul(result, a, b, e->bits); break;
    case OP_ADD_PRODUCT:
    case OP_SUB_PRODUCT:
        arb->acb_mul(result, a, b, e->bits);
        (i->op == OP_ADD_PRODUCT ? arb->acb_add : arb->acb_sub)(result, e->places[i->operand[2]],
                                                                result, e->bits);
        break;
    case OP_NEG: arb->acb_neg(result, a); break;
    case OP_CHOP: arb->acb_set(result, a); break;
    case OP_CONJ: arb->acb_conj(result, a); break;
    case OP_INV: arb->acb_inv(result, a, e->bits); break;
    case OP_EXP: arb->acb_exp(result, a, e->bits); break;
    case OP_SIN: arb->acb_sin(result, a, e->bits); break;
    case OP_COS: arb->acb_cos(result, a, e->bits); break;
    case OP_LOG:
    case OP_SQRT:
        e->on_cut |=
            arb->arb_contains_zero(acb_imagref(a)) && !arb->arb_is_positive(acb_realref(a));
        (i->op == OP_LOG ? arb->acb_log : arb->acb_sqrt)(result, a, e->bits);
        break;
    default: real_function(e, i->op, result, a, b);
    }
}

void balls_fix(ball_evaluator *e, acb_srcptr parameters) {
    e->on_cut = false;
    for (int k = 0; k < e->program->count; k++)
        if (!e->moves[k])
            execute(e, k, parameters);
    e->fixed_on_cut = e->on_cut;
}

void balls_run(ball_evaluator *e, acb_srcptr unknowns) {
    e->on_cut = e->fixed_on_cut;
    for (int k = 0; k < e->program->count; k++)
        if (e->moves[k])
            execute(e, k, unknowns);
}

disc disc_of_ball(const arb_library *arb, acb_srcptr z) {
    if (arb->acb_is_zero(z))
        return (disc){0, 0};
    const double complex centre = CMPLX(arb->arf_get_d(arb_midref(acb_realref(z)), ARF_RND_NEAR),
                                        arb->arf_get_d(arb_midref(acb_imagref(z)), ARF_RND_NEAR));
    const double radius =
        arb->mag_get_d(arb_radref(acb_realref(z))) + arb->mag_get_d(arb_radref(acb_imagref(z)));
    return (disc){centre, (radius + DBL_EPSILON * abs1(centre) + UNDERFLOW_LOSS) * ROUND_UP};
}

stored_ball stored_of_ball(const arb_library *arb, acb_srcptr z, acb_ptr spare, int bits) {
    const double complex high = disc_of_ball(arb, z).centre;
    arb->acb_set_d_d(spare, creal(high), cimag(high));
    arb->acb_sub(spare, z, spare, bits);
    const disc low = disc_of_ball(arb, spare);
    return (stored_ball){creal(high), creal(low.centre), cimag(high), cimag(low.centre),
                         low.radius};
}
