/* Gaussian elimination written into the graph, with planned pivots. */
#ifndef COMPILER_HOMOTOPY_ELIMINATE_H
#define COMPILER_HOMOTOPY_ELIMINATE_H

#include "compiler/homotopy/pivots.h"

enum { RIGHT_SIDES = 2 };

typedef struct elimination {
    node *solutions; /* [RIGHT_SIDES][n] */
    /* Intermediate values, row by row. Computing them in this order needs only one row of the
     * matrix at a time, beside the upper triangle. */
    node *milestones;
    int milestone_count;
} elimination;

/* `rows` is [n][n + RIGHT_SIDES]. */
elimination eliminate_rows(arena *a, graph *g, const node *rows, int n, const pivot *plan);

#endif
