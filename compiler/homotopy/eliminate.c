/* Eliminates row by row, and then substitutes back. Entries that are zero cost nothing. */
#include "compiler/homotopy/eliminate.h"

/* Stands for the inverse of a pivot that is identically zero. It makes the corrections so large
 * that the tracker accepts no step. */
static const double SINGULAR_PIVOT_INVERSE = 0x1p1000;

static node subtract_product(graph *g, node c, node a, node b) {
    node result = graph_sub(g, c, graph_mul(g, a, b));
    return graph_is_zero(g, result) ? NODE_ZERO : result;
}

static void add_milestone(arena *a, elimination *e, node value) {
    if (value != NODE_ZERO)
        *APPEND(a, e->milestones, e->milestone_count) = value;
}

elimination eliminate_rows(arena *a, graph *g, const node *rows, int n, const pivot *plan) {
    int width = n + RIGHT_SIDES;
    elimination e = {NEW(a, node, RIGHT_SIDES * n), NULL, 0};
    node *upper = COPY(a, rows, n * width);
    node *pending = NEW(a, node, n); /* the factor that each pivot row has yet to be scaled by */
    for (int k = 0; k < n; k++) {
        node *row = upper + plan[k].row * width;
        for (int j = width - 1; j >= 0; j--)
            add_milestone(a, &e, row[j]);
        for (int earlier = 0; earlier < k; earlier++) {
            const node *source = upper + plan[earlier].row * width;
            node factor = graph_mul(g, row[plan[earlier].column], pending[earlier]);
            row[plan[earlier].column] = NODE_ZERO;
            for (int j = 0; j < width && factor != NODE_ZERO; j++)
                if (source[j] != NODE_ZERO)
                    add_milestone(a, &e, row[j] = subtract_product(g, row[j], factor, source[j]));
        }

        node own = row[plan[k].column];
        pending[k] = own == NODE_ZERO ? graph_double(g, SINGULAR_PIVOT_INVERSE) : graph_inv(g, own);
        row[plan[k].column] = NODE_ZERO;
        add_milestone(a, &e, pending[k]);
        if (!plan[k].scale_row)
            continue;
        for (int j = 0; j < width; j++)
            add_milestone(a, &e, row[j] = graph_mul(g, row[j], pending[k]));
        pending[k] = NODE_ONE;
    }
    for (int k = n - 1; k >= 0; k--)
        for (int side = 0; side < RIGHT_SIDES; side++) {
            const node *row = upper + plan[k].row * width;
            node sum = row[n + side], *x = e.solutions + side * n;
            for (int later = n - 1; later > k; later--)
                sum = subtract_product(g, sum, row[plan[later].column], x[plan[later].column]);
            add_milestone(a, &e, x[plan[k].column] = graph_mul(g, sum, pending[k]));
        }
    return e;
}
