/* Plans the pivots of a sparse elimination once, for all the paths of a family.
 *
 * On a complex path a pivot almost never comes near zero, and Newton's method repairs the digits
 * that a poor one loses. So the plan takes the least work among the pivots that are large enough at
 * some sample roots, and the few paths that it fails go to a round that pivots as it goes. */
#ifndef COMPILER_HOMOTOPY_PIVOTS_H
#define COMPILER_HOMOTOPY_PIVOTS_H

#include "compiler/front/model.h"
#include "compiler/homotopy/like_blocks.h"

typedef struct pivot {
    int row, column;
    bool scale_row; /* divide its row by it, which is less work here than dividing its column */
} pivot;

/* `jacobian` is [n][n], in the unknowns and parameters. */
pivot *pivots_plan(arena *a, const graph *g, const node *jacobian, int n, const start_set *samples);

/* A plan that treats like blocks alike, or NULL if it would need too small a pivot. All the blocks'
 * own pivots come first. Each pivot is taken in the same row of every block of a class, in turn. */
pivot *pivots_plan_alike(arena *a, const graph *g, const node *jacobian, int n,
                         const start_set *samples, const like_blocks *blocks);

#endif
