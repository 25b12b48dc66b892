/* The best row of each cell, for the best cells of those offered. They depend on the rows alone,
 * and not on their order, so the lists of any parts of a job merge into the list of the whole. */
#ifndef RUNTIME_SYNTH_BEST_H
#define RUNTIME_SYNTH_BEST_H

#include "runtime/synth/rows.h"

typedef struct best_list {
    arena *arena;
    size_t wanted;    /* cells */
    double threshold; /* no row that scores less can get in */
    size_t count;     /* of the rows, that are in use; up to twice those wanted */
    row_list rows;
    size_t slot_count;
    uint32_t *slots; /* by cell, a row's index plus 1 */
} best_list;

best_list best_create(arena *a, size_t wanted);

/* Keeps a copy of the row, unless it is known to be beaten. Returns whether it did. */
bool best_offer(best_list *b, const design_row *row);

/* Leaves the cells wanted and no more, best first, which makes the threshold as high as it can be.
 */
void best_trim(best_list *b);

#endif
