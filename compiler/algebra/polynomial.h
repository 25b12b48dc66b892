/* Expressions multiplied out into terms. */
#ifndef COMPILER_ALGEBRA_POLYNOMIAL_H
#define COMPILER_ALGEBRA_POLYNOMIAL_H

#include "compiler/algebra/graph.h"

typedef struct term {
    node coefficient;    /* never zero, and free of the variables */
    uint16_t *exponents; /* [variables] */
} term;

typedef struct polynomial {
    int count;
    term *terms;
} polynomial;

/* Expands each value in `variables`, which are any nodes; every other node that is not made from
 * them goes into the coefficients. Terms that cancel are dropped, and equal coefficients become one
 * node. Returns NULL if a value is no polynomial in the variables, or would take more than about
 * `budget` products of terms. */
polynomial *polynomial_expand(arena *a, graph *g, const node *values, int count,
                              const node *variables, int variable_count, size_t budget);

/* Inputs 0 to count - 1 of a bank. */
node *polynomial_variables(arena *a, graph *g, bank from, int count);

/* The polynomial in nested (Horner) form. The variable taken out first is the one with the least
 * rank, and among those the one in most terms. `ranks` may be NULL. */
node polynomial_nest(graph *g, const polynomial *p, const node *variables, int variable_count,
                     const int *ranks);

#endif
