/* A start system with the same degrees in each group as the target, and roots known in advance.
 *
 * Equation i is the product, over the groups in which it has a degree d, of L^d - r h^d. L is a
 * random linear form in the group's unknowns, r a random number, and h the group's homogenising
 * coordinate. With one group L is unknown i, which is the total-degree system. */
#ifndef RUNTIME_ADAPTIVE_START_SYSTEM_H
#define RUNTIME_ADAPTIVE_START_SYSTEM_H

#include "runtime/adaptive/bezout.h"
#include "runtime/adaptive/scaling.h"
#include "support/random.h"

typedef struct start_system {
    homotopy *homotopy; /* scaled target + rho start */
    graph *graph;
    node *target, *start; /* [unknowns], homogeneous */
    int *degrees;         /* [unknowns][groups] */
    const bezout *choices;
    double complex *forms;     /* [unknowns][unknowns]: the coefficients of every L */
    double complex *constants; /* [unknowns][groups]: r */
} start_system;

start_system *start_system_create(arena *a, const careful *c, const direct_plan *plan,
                                  const scaling *units, random_state *r);

/* Root `path` of the start_system `source`, in the scaled unknowns. */
void start_system_root(arena *a, const void *source, uint64_t path, double complex *root);

#endif
