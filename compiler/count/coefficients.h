/* The images modulo a prime of the parts of a system that hold no unknown.
 *
 * An image is faithful if it keeps every algebraic relation among the coefficients and, but for bad
 * luck, adds none. One is known for sums, products and quotients of these:
 *
 * - Complex rationals, pi and generic parameters.
 * - Square roots of real rationals, and moduli of complex ones.
 * - exp, sin and cos of polynomials in pi and the generic parameters, with complex rational
 *   coefficients, and with no term in pi alone but a linear one.
 *
 * Two mixtures are left out. It is not known whether pi is independent of exp(1) and its kin. And a
 * square root may be a sum of roots of unity, unless its radicand is prime to their order. */
#ifndef COMPILER_COUNT_COEFFICIENTS_H
#define COMPILER_COUNT_COEFFICIENTS_H

#include "compiler/count/field.h"
#include "compiler/count/meter.h"
#include "compiler/homotopy/instance.h"

typedef struct coefficient_images {
    prime_field field;
    const graph *graph; /* the one given, or a copy with the parameters put in */
    int root_count, reached;
    const node *roots, *list; /* in that graph: the expressions, and every node that they need */
    residue *values;          /* by node, for those that hold no unknown */
} coefficient_images;

/* Gives up through the meter unless the images are faithful. `m` is NULL for generic parameters. */
coefficient_images coefficients_map(work_meter *w, const graph *g, const node *roots, int count,
                                    int parameters, const exact_parameters *m);

#endif
