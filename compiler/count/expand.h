/* Expressions multiplied out modulo a prime. */
#ifndef COMPILER_COUNT_EXPAND_H
#define COMPILER_COUNT_EXPAND_H

#include "compiler/count/coefficients.h"
#include "compiler/count/ring.h"

/* The roots of `c`, which are polynomials, with their terms in no order. Unknown u is the ring's
 * variable places[u]. */
modular_polynomial *expand_roots(modular_ring *r, const coefficient_images *c, const int *places);

/* A random linear combination of polynomials, times a monomial, plus a constant. */
modular_polynomial expand_combination(modular_ring *r, const modular_polynomial *polynomials,
                                      int count, monomial_id factor, residue constant);

#endif
