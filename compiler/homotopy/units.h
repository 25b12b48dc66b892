/* Units for the unknowns that bring the coefficients of each polynomial close to each other. */
#ifndef COMPILER_HOMOTOPY_UNITS_H
#define COMPILER_HOMOTOPY_UNITS_H

#include "compiler/algebra/polynomial.h"

#include <mpc.h>

enum { UNITS_BITS = 1024 }; /* the precision that tells a small coefficient from one that cancels */

/* Sets each unit to a power of two, for polynomials in `g` at the given parameters. Returns the
 * most bits that then lie between two coefficients of one polynomial. */
double units_fit(arena *a, double *units, int unknowns, const graph *g,
                 const polynomial *polynomials, int count, mpc_srcptr parameters);

#endif
