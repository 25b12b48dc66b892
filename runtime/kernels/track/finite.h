/* NaN and infinity by their bits, which hold in a solver that is built with -ffast-math. */
#pragma once

#include "runtime/kernels/lane/lane.h"

#ifdef SCOPED
#define has_finite_bits SCOPED(has_finite_bits)
#define not_a_number SCOPED(not_a_number)
#endif

DEVICE bool has_finite_bits(double x) {
    const union {
        double number;
        uint64_t bits;
    } u = {x};
    return (u.bits >> 52 & 0x7ff) != 0x7ff;
}

DEVICE complex_lane not_a_number(void) {
    const union {
        uint64_t bits;
        double number;
    } u = {0x7ff8000000000000};
    return complex_of(u.number, u.number);
}
