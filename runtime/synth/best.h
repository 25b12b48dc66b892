/* The best row of each cell, for the best cells of those offered. They depend on the rows alone,
 * and not on their order, so the lists of any parts of a job merge into the list of the whole. */
#ifndef RUNTIME_SYNTH_BEST_H
#define RUNTIME_SYNTH_BEST_H

#include "runtime/synth/rows.h"

typedef struct best_list {
    arena *arena;
    size_t wanted;    /* cells */
    double threshold; /* no row that scores less can get in */
    size_t count;     /* the rows in use, which are up to twice those wanted */
    row_list rows;
    size_t slot_count;
    uint32_t *slots; /* a hash table from a cell to its row's index plus 1 */
} best_list;

best_list best_create(arena *a, size_t wanted);

/* Keeps a copy of the row, unless it is known to be beaten. Returns whether it did. */
bool best_offer(best_list *b, const design_row *row);

/* Sorts the rows, best first, drops those that are not wanted, and raises the threshold. */
void best_trim(best_list *b);

#endif
