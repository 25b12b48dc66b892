/* A system with given supports and random coefficients, solved by the polyhedral homotopy. It has
 * as many roots as the mixed volume, all regular, and so serves as a start system. */
#ifndef RUNTIME_POLYHEDRAL_RANDOM_SYSTEM_H
#define RUNTIME_POLYHEDRAL_RANDOM_SYSTEM_H

#include "compiler/homotopy/polyhedral_homotopy.h"
#include "runtime/polyhedral/mixed_cells.h"

typedef struct random_system {
    sparse_system system;  /* it has only the terms that are in some cell */
    int count;             /* of the roots that were found, which may be short of the volume */
    double complex *roots; /* [count][unknowns]: regular, and distinct */
} random_system;

random_system random_system_solve(arena *a, engine *e, const supports *s, const mixed_cells *cells,
                                  random_state *r);

#endif
