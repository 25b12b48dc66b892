/* The designs table, as CSV or .npy. */
#ifndef CLI_OUTPUT_DESIGNS_H
#define CLI_OUTPUT_DESIGNS_H

#include "cli/input/tasks.h"
#include "cli/output/blocks.h"
#include "cli/output/columns.h"

typedef struct designs_style {
    const lockstep_system *system;
    const lockstep_tasks *tasks; /* which gives the tasks their numbers */
    table_format format;
    int threads;
    bool certified; /* the table ends with that column */
    int columns;    /* the first so many of a row's values are written */
} designs_style;

/* The values that a row had in release 0.1.0, which are those before the clearance. */
int designs_earlier_columns(const lockstep_system *system);

heading designs_heading(const designs_style *style);

/* `certificates` is [rows], if the style has them. Returns the rows written. */
uint64_t designs_write(const designs_style *style, const lockstep_designs *designs,
                       const lockstep_certificate *certificates,
                       void (*write)(const void *bytes, size_t length));

#endif
