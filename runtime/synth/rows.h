/* Rows of designs on the host: their order, and the best of them. */
#ifndef RUNTIME_SYNTH_ROWS_H
#define RUNTIME_SYNTH_ROWS_H

#include "support/arena.h"

typedef struct design_row {
    uint64_t task;
    uint32_t candidate; /* orders the linkages of one task */
    uint8_t driver, defect;
    uint8_t columns, first_measure;
    lockstep_certificate certificate;
    const double *values;
    double score;  /* of a row that is ranked: more is better */
    uint64_t cell; /* of such a row: only its near-copies share it */
} design_row;

typedef struct row_list {
    size_t count;
    design_row *rows; /* only ever sized by APPEND */
} row_list;

void rows_sort_by_task(row_list *list);

/* Negative if the first is the better. */
int rows_compare_rank(const void *left, const void *right);
void rows_sort_by_rank(design_row *rows, size_t count);

/* Fills in the rows of `designs`, in memory of `a`. */
void rows_export(arena *a, lockstep_designs *designs, const row_list *list);

/* The best row of each cell, for the best cells of those offered. They depend on the rows alone,
 * and not on their order, so the lists of any parts of a job merge into the list of the whole. */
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
