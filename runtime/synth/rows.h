/* Rows of designs on the host. */
#ifndef RUNTIME_SYNTH_ROWS_H
#define RUNTIME_SYNTH_ROWS_H

#include "support/arena.h"

typedef struct design_row {
    uint64_t task;
    uint32_t candidate; /* orders the linkages of one task */
    uint8_t driver, defect;
    uint16_t columns;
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

#endif
