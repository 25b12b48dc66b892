/* Follows the elimination on the pattern of the matrix. Each pivot joins the rows that it updates
 * into one block, unless that would be too much for one member. */
#include "compiler/homotopy/border.h"

/* A block may have a member's even share of the rows, and this share of that again. */
static const double BLOCK_EXCESS = 0.26;

/* In complex products: a pivot's inverse, and a value that passes to another member. */
enum { INVERSE_WORK = 3, PASSING_WORK = 1 };

/* Rows and columns are numbered by their places in the plan. */
typedef struct fill_pattern {
    int n;
    bool *filled; /* [n][n], after the elimination; those left of the diagonal were eliminated */
    double *work; /* [n], in complex products */
} fill_pattern;

static fill_pattern fill_in(arena *a, const graph *g, const node *rows, int n, const pivot *plan) {
    const int width = n + RIGHT_SIDES;
    const fill_pattern p = {n, NEW(a, bool, n *n), NEW(a, double, n)};
    int *lengths = NEW(a, int, n);
    for (int k = 0; k < n; k++) {
        bool *row = p.filled + k * n;
        const node *entries = rows + plan[k].row * width;
        int reached;
        graph_reach(a, g, entries, width, &reached);
        p.work[k] = INVERSE_WORK + reached / 2.0; /* a product and its sum are two nodes */
        for (int j = 0; j < n; j++)
            row[j] = entries[plan[j].column] != NODE_ZERO;
        for (int earlier = 0; earlier < k; earlier++) {
            p.work[k] += row[earlier] * lengths[earlier];
            for (int j = earlier + 1; j < n && row[earlier]; j++)
                row[j] |= p.filled[earlier * n + j];
        }
        lengths[k] = RIGHT_SIDES;
        for (int j = k + 1; j < n; j++)
            lengths[k] += row[j];
        p.work[k] += PASSING_WORK * lengths[k];
    }
    return p;
}

/* Each row's block, which goes by the number of one of its rows. Marks the border's pivots. */
static int *join_blocks(arena *a, const fill_pattern *p, double most_rows, bool *border) {
    const int n = p->n;
    int *block = NEW(a, int, n);
    bool *touched = NEW(a, bool, n);
    for (int k = 0; k < n; k++)
        block[k] = k;
    for (int k = 0; k < n; k++) {
        int size = 0;
        for (int i = 0; i < n; i++)
            touched[i] = i == block[k];
        for (int i = k + 1; i < n; i++)
            touched[block[i]] |= p->filled[i * n + k];
        for (int i = 0; i < n; i++)
            size += touched[block[i]];
        /* A row of the border needs the solutions of the columns that it has. */
        for (int i = 0; i < k; i++)
            border[k] |= border[i] && p->filled[i * n + k];
        border[k] |= size > most_rows;
        for (int i = 0; i < n && !border[k]; i++)
            block[i] = touched[block[i]] ? block[k] : block[i];
    }
    return block;
}

/* The largest block goes first, each to the member that has the least so far. */
static int *deal_blocks(arena *a, const fill_pattern *p, const int *block, int members) {
    const int n = p->n;
    double *work = NEW(a, double, n), *load = NEW(a, double, members);
    int *owners = NEW(a, int, n);
    for (int k = 0; k < n; k++)
        work[block[k]] += p->work[k];
    for (int turn = 0; turn < n; turn++) {
        int largest = 0, idlest = 0;
        for (int b = 0; b < n; b++)
            largest = work[b] > work[largest] ? b : largest;
        if (work[largest] == 0)
            break;
        for (int m = 0; m < members; m++)
            idlest = load[m] < load[idlest] ? m : idlest;
        for (int k = 0; k < n; k++)
            owners[k] = block[k] == largest ? idlest : owners[k];
        load[idlest] += work[largest];
        work[largest] = 0;
    }
    return owners;
}

bordered_blocks border_find(arena *a, const graph *g, const node *rows, int n, const pivot *plan,
                            int members) {
    arena *scratch = arena_child(a);
    const fill_pattern p = fill_in(scratch, g, rows, n, plan);
    bool *border = NEW(scratch, bool, n), *counted = NEW(scratch, bool, n);
    const int *block = join_blocks(scratch, &p, (1 + BLOCK_EXCESS) * n / members, border);
    bordered_blocks b = {.owners = deal_blocks(a, &p, block, members),
                         .solvers = NEW(a, int, RIGHT_SIDES *n)};
    for (int k = 0; k < n; k++) {
        b.border += border[k];
        b.blocks += !border[k] && !counted[block[k]];
        counted[block[k]] |= !border[k];
        /* Substituting back is a chain, so one member does all the border's for each side. */
        for (int side = 0; side < RIGHT_SIDES; side++)
            b.solvers[side * n + k] = border[k] ? members - 1 - side : b.owners[k];
    }
    arena_free(scratch);
    return b;
}
