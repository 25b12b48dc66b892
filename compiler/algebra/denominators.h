/* Rational functions of the unknowns, turned into polynomials. */
#ifndef COMPILER_ALGEBRA_DENOMINATORS_H
#define COMPILER_ALGEBRA_DENOMINATORS_H

#include "compiler/algebra/graph.h"

/* Multiplies each value by its common denominator, taking each factor as written no more often than
 * it is needed. A value with no unknown in a denominator stays the same node. Returns the distinct
 * factors, which are polynomials and live in the graph's arena. */
node *denominators_clear(graph *g, node *numerators, int *factor_count, const node *values,
                         int count);

/* The product of the distinct factors of the values' denominators: zero where one is undefined. */
node denominators_product(graph *g, const node *values, int count);

#endif
