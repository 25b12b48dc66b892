/* The point sets that tropical regeneration goes through, laid out for its inner loop.
 *
 * It begins with n unit simplices, which are the supports of n linear equations. Stage k scales
 * simplex k by the degree of a support, so that it contains that support, and exchanges the one for
 * the other. So there are n slots: in stage k those before k hold supports, those after it unit
 * simplices, and slot k holds both a support and its scaled simplex. */
#ifndef RUNTIME_POLYHEDRAL_REGENERATION_H
#define RUNTIME_POLYHEDRAL_REGENERATION_H

#include "compiler/algebra/supports.h"
#include "support/random.h"

/* The inner products of all the points with one vector v are found together, as a list of sums.
 * Sum 0 is zero, and each other is an earlier one plus a multiple of one coordinate of v. */
typedef struct partial_sum {
    int earlier, coordinate;
    int64_t multiple;
} partial_sum;

typedef struct lifted_point {
    int64_t height;
    int sum;   /* that is its inner product; for a vertex of a simplex, with the unit simplex's */
    int point; /* in the supports, or -1 for a vertex of a simplex */
} lifted_point;

/* Its support is points[first] to points[simplex - 1], and the n + 1 vertices of its simplex
 * follow: the origin, and then one on each axis. */
typedef struct regeneration_slot {
    int equation, degree;
    int first, simplex;
    int sums; /* that this slot and those before it need */
} regeneration_slot;

typedef struct regeneration {
    const supports *supports;
    int unknowns, point_count, sum_count, most_degree;
    regeneration_slot *slots; /* [unknowns] */
    lifted_point *points;
    partial_sum *sums;
} regeneration;

regeneration regeneration_create(arena *a, const supports *s);

/* Draws heights below 2^bits. The unit simplices then have one mixed cell, in which slot k has the
 * origin and the vertex on axis k. */
void regeneration_lift(regeneration *g, int bits, random_state *r);

#endif
