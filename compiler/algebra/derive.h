/* Expressions made from others: derivatives, and the size of their terms. */
#ifndef COMPILER_ALGEBRA_DERIVE_H
#define COMPILER_ALGEBRA_DERIVE_H

#include "compiler/algebra/graph.h"

/* The derivative of each of `values` when input i of bank k moves at rates[k][i]. A bank whose
 * rates are NULL stays still. */
void derive_along(graph *g, node *results, const node *values, int count,
                  const node *const rates[BANK_COUNT]);

/* results[i * inputs + j] is the derivative of values[i] by input j of the bank. */
void derive_jacobian(graph *g, node *results, const node *values, int count, bank by, int inputs);

/* Each value with every term replaced by its magnitude, so that nothing cancels. Rounding errors
 * are a small multiple of this times the unit roundoff, so a function of numbers and parameters
 * also counts its argument's terms. */
void derive_sizes(graph *g, node *results, const node *values, int count);

/* Running error bounds, in units of roundoff. The size of all the terms would be far too large for
 * factored or deeply nested values. Real input i is added to the size of unknown i. */
void derive_rounding(graph *g, node *results, const node *values, int count);

/* The same, where the unit is known: the inputs' relative error, which is no less than roundoff. */
void derive_errors(graph *g, node *results, const node *values, int count, node unit);

#endif
