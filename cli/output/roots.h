/* Roots, or their counts, in each of the output formats. */
#ifndef CLI_OUTPUT_ROOTS_H
#define CLI_OUTPUT_ROOTS_H

#include "cli/output/blocks.h"
#include "cli/output/columns.h"

typedef struct roots_style {
    const lockstep_system *system;
    table_format format;
    bool real_only, counts_only;
    bool certified; /* the table has that column */
    int threads;
} roots_style;

heading roots_heading(const roots_style *style);

/* `certificates` is [count][slots], if the style has them. Returns the rows written. */
uint64_t roots_write(const roots_style *style, const lockstep_roots *roots,
                     const lockstep_certificate *certificates,
                     void (*write)(const void *bytes, size_t length));

#endif
