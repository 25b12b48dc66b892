/* Builds kernels into the library, with their generated code interpreted. Include this, then the
 * names.h of the kernel's folder, then its source: KERNEL(NAME) then defines the kernel_function
 * NAME_entry. */
#ifndef KERNELS_LANE_INTERPRET_H
#define KERNELS_LANE_INTERPRET_H

#include "runtime/device/spec.h"
#include "support/complex.h"

#define INTERPRETED
/* The host has an abs1 too, for C's complex type. From here on the name means the lanes'. */
#define abs1 lane_abs1
#include "runtime/kernels/lane/lane.h"

#include <math.h>

#ifdef DOUBLE_DOUBLE

ROUTINE void interpret(const kernel_model *m, int which, wide_lane *outputs,
                       const wide_lane *unknowns, const wide_lane *parameters, const lane *reals) {
    wide_lane slots[m->listings[which]->slot_count];
    run_listing(*m->listings[which], slots, outputs, unknowns, parameters, reals);
}

#else

ROUTINE complex_lane interpret_function(operation op, complex_lane a, complex_lane b) {
    const lane zero = broadcast(0);
    switch (op) {
    case OP_PI: return complex_of(broadcast(M_PI), zero);
    case OP_MAX: return complex_of(larger(a.re, b.re), zero);
    case OP_CHOP: return complex_chop(a, b.re);
    case OP_EXP: return complex_exp(a);
    case OP_LOG: return complex_log(a);
    case OP_SQRT: return complex_sqrt(a);
    case OP_SIN: return complex_sin(a);
    case OP_COS: return complex_cos(a);
    case OP_CONJ: return conjugate(a);
    case OP_REAL: return complex_of(a.re, zero);
    case OP_IMAG: return complex_of(a.im, zero);
    default: return complex_of(square_root(abs2(a)), zero);
    }
}

/* Runs a program once for all the lanes, so the cost of decoding it is shared among them. */
ROUTINE void interpret(const kernel_model *m, int which, complex_lane *outputs,
                       const complex_lane *unknowns, const complex_lane *parameters,
                       const lane *reals) {
    const lane zero = broadcast(0);
    const program *p = m->programs[which];
    complex_lane work[p->slot_count + 1];
    /* NOLINTBEGIN(clang-analyzer-core.*): a program reads only the slots and banks that it has. */
    for (const instruction *i = p->code, *end = i + p->count; i < end; i++) {
        const complex_lane *a = &work[i->slot[0]], *b = &work[i->slot[1]];
        complex_lane *result = &work[i->slot[3]];
        switch (i->op) {
        case OP_CONSTANT:
            *result = complex_of(broadcast(p->constants[i->index].re),
                                 broadcast(p->constants[i->index].im));
            break;
        case OP_INPUT:
            *result = i->bank == BANK_UNKNOWN     ? unknowns[i->index]
                      : i->bank == BANK_PARAMETER ? parameters[i->index]
                                                  : complex_of(reals[i->index], zero);
            break;
        case OP_ADD: *result = plus(*a, *b); break;
        case OP_SUB: *result = minus(*a, *b); break;
        case OP_MUL: *result = times(*a, *b); break;
        case OP_NEG: *result = complex_of(-a->re, -a->im); break;
        case OP_INV: *result = i->real ? complex_of(1 / a->re, zero) : inverse(*a); break;
        case OP_SIZE: *result = complex_of(abs1(*a), zero); break;
        case OP_ADD_PRODUCT: *result = plus_product(work[i->slot[2]], *a, *b); break;
        case OP_SUB_PRODUCT: *result = minus_product(work[i->slot[2]], *a, *b); break;
        case OP_OUTPUT: outputs[i->index] = *a; break;
        default: *result = interpret_function(i->op, *a, *b);
        }
    }
    /* NOLINTEND(clang-analyzer-core.*) */
}

#endif
#endif
