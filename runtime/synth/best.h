/* The best rows of those offered. They depend on the rows alone, and not on their order. */
#ifndef RUNTIME_SYNTH_BEST_H
#define RUNTIME_SYNTH_BEST_H

#include "runtime/synth/rows.h"

typedef struct best_list {
    arena *arena;
    size_t top;
    row_list heap; /* with the worst row first */
} best_list;

best_list best_create(arena *a, const lockstep_synthesis *request);

/* Keeps a copy of the row, unless `top` others are better. */
void best_offer(best_list *b, const design_row *row);

/* No row that scores less can get in. */
double best_threshold(const best_list *b);

/* Best first. The rows' values are still the list's own. */
row_list best_ranked(arena *a, const best_list *b);

#endif
