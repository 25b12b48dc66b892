/* Groebner bases modulo a prime, by F4 with the criteria of Gebauer and Moeller. */
#ifndef COMPILER_COUNT_GROEBNER_H
#define COMPILER_COUNT_GROEBNER_H

#include "compiler/count/macaulay.h"

/* A minimal basis of the ideal of these polynomials, whose terms may be in any order. It is the
 * polynomial 1 alone if they have no common root. */
divisor_set groebner_basis(modular_ring *r, const modular_polynomial *generators, int count);

/* Makes a minimal basis the reduced one, in which no leading monomial divides any other term. */
void groebner_reduce(modular_ring *r, divisor_set *basis);

#endif
