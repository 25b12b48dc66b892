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
    int *members; /* of a team, that works out each of those */
    int milestone_count;
} elimination;

/* How a team divides an elimination. Rows are numbered by their places in the plan. */
typedef struct row_division {
    const int *owners;  /* [n]: the member that eliminates in each row */
    const int *solvers; /* [RIGHT_SIDES][n]: the one that substitutes back in it */
    /* Gives what stands for a member's value in the work of another. With `afresh`, even that
     * member itself does not keep the value until then. */
    node (*hand_over)(void *context, node value, int from, bool afresh);
    void *context;
} row_division;

/* The two steps of any elimination. The second is c - a b, or NODE_ZERO where that cancels. */
node pivot_inverse(graph *g, node value);
node subtract_product(graph *g, node c, node a, node b);

/* `rows` is [n][n + RIGHT_SIDES]. `division` is NULL for one lane. */
elimination eliminate_rows(arena *a, graph *g, const node *rows, int n, const pivot *plan,
                           const row_division *division);

#endif
