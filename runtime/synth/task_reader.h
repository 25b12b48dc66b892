/* The state of reading a table as tasks, which task_header.c and task_file.c share. */
#ifndef RUNTIME_SYNTH_TASK_READER_H
#define RUNTIME_SYNTH_TASK_READER_H

#include "compiler/linkage/linkage.h"
#include "runtime/synth/degenerate.h"
#include "runtime/synth/task_file.h"

enum { VALUES, TOLERANCES, PARTS };

typedef struct task_reader {
    task_file *tasks;
    const model *model;
    const task_traits *traits;
    input_table *table;
    unsigned flags;

    size_t names;               /* the columns of a position, then the givens */
    table_column *columns;      /* [PARTS][names], then `task` */
    long double *factors;       /* [PARTS][names] */
    bool *empty;                /* [PARTS][names]: the cell was empty on the first row */
    double *fixed;              /* [givens] that come from no column; NaN for the others */
    const char *const *givable; /* [givens]: the problem's own come first */
    int *kept;                  /* [the tasks' givens]: the index of each among those */
    spool *numbers, *degenerate;
    bool renumbered;
    const degeneracy_test *test;
    const mechanism *fourbar; /* if the tasks are five poses of its coupler */
    arena *causes;            /* freed after each, since a list may have millions */

    /* The task in hand. */
    int positions;
    double *rows[PARTS], *givens[PARTS];
    text label;
    double number; /* the label's value, or NaN */
    uint64_t line;
} task_reader;

static inline const table_column *task_column(const task_reader *r) {
    return &r->columns[PARTS * r->names];
}

static inline bool is_list(const task_reader *r) {
    return task_column(r)->cell != NO_CELL;
}

/* Finds the columns and their units, and which givens the tasks have. `a` is the tasks' own. */
void task_header_read(arena *a, task_reader *r);

#endif
