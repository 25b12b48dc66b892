/* Gaussian elimination with complete pivoting among the columns that are added together. */
#include "runtime/adaptive/echelon.h"

#include "runtime/adaptive/local_dimension_constants.h"

#include <string.h>

static void eliminate(stochastic_pool *p, sparse_vector *column, const echelon_pivot *pivot) {
    const stochastic *entry = sparse_find(column, pivot->row);
    if (!entry)
        return;
    stochastic *factor = stochastic_zero(p);
    for (int c = 0; c < STOCHASTIC_COPIES; c++)
        mpc_set(factor->copy[c], entry->copy[c], MPC_RNDNN);
    sparse_add_multiple(p, column, -1, factor, &pivot->column, 0);
    stochastic_release(p, factor);
}

void echelon_reduce(const echelon *e, sparse_vector *column) {
    for (int k = 0; k < e->rank; k++)
        eliminate(e->pool, column, &e->pivots[k]);
}

/* The column with the largest entry that is clearly not zero, or -1. */
static int choose_pivot(stochastic_pool *p, const sparse_vector *columns, int count,
                        uint64_t *row) {
    int chosen = -1;
    double largest = -INFINITY;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < columns[k].count && columns[k].entries[i].key < ECHELON_TAG; i++) {
            const sparse_entry entry = columns[k].entries[i];
            const double size = stochastic_log2(entry.number);
            if (size > largest && size > stochastic_log2_noise(p, entry.number) + RANK_PIVOT_BITS) {
                largest = size;
                chosen = k;
                *row = entry.key;
            }
        }
    return chosen;
}

static const echelon_pivot *take_pivot(echelon *e, sparse_vector *column, uint64_t row) {
    stochastic_pool *p = e->pool;
    echelon_pivot *pivot = APPEND(p->arena, e->pivots, e->rank);
    const stochastic *entry = sparse_find(column, row);
    stochastic *inverse = stochastic_function(p, OP_INV, entry, entry);
    pivot->row = row;
    sparse_add_multiple(p, &pivot->column, 1, inverse, column, 0);
    for (int c = 0; c < STOCHASTIC_COPIES; c++)
        mpc_set_ui(sparse_find(&pivot->column, row)->copy[c], 1, MPC_RNDNN);
    stochastic_release(p, inverse);
    sparse_clear(p, column);
    return pivot;
}

void echelon_neglect(echelon *e, const stochastic *z) {
    const double noise = stochastic_log2_noise(e->pool, z);
    e->unclear |= noise == INFINITY || stochastic_log2(z) > noise + RANK_ZERO_BITS;
    e->most_noise = fmax(e->most_noise, noise);
}

static void keep_tags(echelon *e, sparse_vector *column) {
    const int rows = sparse_count_below(column, ECHELON_TAG);
    if (!rows)
        return;
    for (int i = 0; i < rows; i++) {
        echelon_neglect(e, column->entries[i].number);
        stochastic_release(e->pool, column->entries[i].number);
    }
    column->count -= rows;
    memmove(column->entries, column->entries + rows, (size_t)column->count * sizeof(sparse_entry));
}

bool echelon_add(echelon *e, sparse_vector *columns, int count) {
    stochastic_pool *p = e->pool;
    for (int k = 0; k < count && !stochastic_pool_spent(p); k++)
        echelon_reduce(e, &columns[k]);
    while (!stochastic_pool_spent(p)) {
        uint64_t row = 0;
        const int chosen = choose_pivot(p, columns, count, &row);
        if (chosen < 0) {
            for (int k = 0; k < count; k++)
                keep_tags(e, &columns[k]);
            return true;
        }
        const echelon_pivot *pivot = take_pivot(e, &columns[chosen], row);
        for (int k = 0; k < count; k++)
            eliminate(p, &columns[k], pivot);
    }
    return false;
}
