/* The roots of an ideal, counted in the ring of polynomials modulo that ideal. */
#ifndef COMPILER_COUNT_QUOTIENT_H
#define COMPILER_COUNT_QUOTIENT_H

#include "compiler/count/count.h"
#include "compiler/count/macaulay.h"

/* From a minimal Groebner basis, which it may reduce. The result's `work` is left zero. */
root_count quotient_count(modular_ring *r, divisor_set *basis);

#endif
