/* The degrees of polynomials in any subset of the unknowns. */
#ifndef COMPILER_ALGEBRA_DEGREES_H
#define COMPILER_ALGEBRA_DEGREES_H

#include "compiler/algebra/polynomial.h"

typedef struct degrees {
    const graph *graph;
    int count, unknowns;
    const node *values;
    /* The values multiplied out, or NULL if that is too much work. Degrees are then read off the
     * graph, and are too high where leading terms cancel. */
    const polynomial *expanded;
    size_t cost; /* of one call of degrees_in, in simple steps */

    int reached;
    const node *list;
    int *work;
} degrees;

/* Expansion adds nodes to `g`. One thread uses the result at a time. */
degrees *degrees_create(arena *a, graph *g, const node *values, int count, int unknowns);

/* The degree of each value in the unknowns v with groups[v] == group, or in all of them if `groups`
 * is NULL. Any degree above GRAPH_MAX_DEGREE may be given as GRAPH_MAX_DEGREE + 1. */
void degrees_in(const degrees *d, int *results, const int *groups, int group);

#endif
