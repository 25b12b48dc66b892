/* Finds the blocks of a bordered system that are copies of each other.
 *
 * The unknowns that occur in many equations are the border. Equations that share any other unknown
 * form a block, and those unknowns are its own. Two blocks are alike if renaming the own unknowns
 * and the parameters of one gives the other, as with the positions of a task or the points of an
 * image. */
#ifndef COMPILER_HOMOTOPY_LIKE_BLOCKS_H
#define COMPILER_HOMOTOPY_LIKE_BLOCKS_H

#include "compiler/algebra/graph.h"

typedef struct like_block {
    int *rows;
    /* For each bank: what each input of the first block of its class is here, or -1 if unread. */
    int *renamed[BANK_REAL];
} like_block;

typedef struct block_class {
    int count, row_count;
    like_block *blocks;
} block_class;

typedef struct like_blocks {
    int class_count, border;
    block_class *classes;
    bool *in_border; /* [unknowns] */
} like_blocks;

/* The division that leaves the fewest different equations and the least border, or NULL if no two
 * blocks are alike. Only the first `moving` parameters may stand for one another. */
like_blocks *like_blocks_find(arena *a, const graph *g, const node *equations, int n,
                              int parameters, int moving);

#endif
