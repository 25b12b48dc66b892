/* Takes what depends on parameters alone out of the equations.
 *
 * Along the path the parameters are p(s) = target + s (start - target), so a polynomial in them is
 * a polynomial in the real number s, whose coefficients are worked out once for each instance. What
 * is no polynomial, such as 1/T, is computed along the way from parts that are. */
#ifndef COMPILER_HOMOTOPY_HOIST_H
#define COMPILER_HOMOTOPY_HOIST_H

#include "compiler/homotopy/like_blocks.h"

enum { HOIST_MOST_DEGREE = 4 };

typedef struct hoisted {
    /* In the unknowns, the coefficients (as the parameter bank) and s (the first real). */
    node *equations;
    /* In the start parameters (as the bank of unknowns) and the target's (as the parameters). */
    int coefficient_count;
    node *coefficients;
} hoisted;

/* Hoists polynomials of up to the given degree, from 1 to HOIST_MOST_DEGREE. Only the first
 * `moving` parameters follow p(s), and the others stay at the target. */
hoisted hoist(arena *a, graph *g, const node *equations, int count, int degree, int moving);

/* Makes the blocks rename coefficients where they renamed parameters. A block that was hoisted
 * otherwise than the first of its class adds those that it lacks to the table. */
void hoist_alike(arena *a, graph *g, hoisted *table, like_blocks *found, int parameters);

#endif
