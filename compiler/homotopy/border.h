/* Finds the bordered block structure of an elimination, and deals its rows out to a team.
 *
 * A pivot is a block's own if every row that it updates lies in that block. The others are the
 * border: their rows are the Schur complement, which the members solve together. A dense system is
 * all border. */
#ifndef COMPILER_HOMOTOPY_BORDER_H
#define COMPILER_HOMOTOPY_BORDER_H

#include "compiler/homotopy/eliminate.h"

typedef struct bordered_blocks {
    int blocks, border;    /* those with an unknown of their own, and the unknowns that are left */
    int *owners, *solvers; /* as in row_division */
} bordered_blocks;

/* `rows` is [n][n + RIGHT_SIDES]. */
bordered_blocks border_find(arena *a, const graph *g, const node *rows, int n, const pivot *plan,
                            int members);

#endif
