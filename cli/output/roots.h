/* Roots, or their counts, in each of the output formats. */
#ifndef CLI_OUTPUT_ROOTS_H
#define CLI_OUTPUT_ROOTS_H

#include "cli/output/blocks.h"
#include "cli/output/columns.h"

typedef struct roots_style {
    const lockstep_system *system;
    table_format format;
    bool real_only, counts_only;
    bool certified, numbered, differentiated, counts_left_out; /* the table has those columns */
    int threads;
} roots_style;

/* What the style's further columns hold. Each is [count][slots], and NULL if the style lacks it. */
typedef struct roots_extras {
    const lockstep_certificate *certificates;
    const uint32_t *branches;
    const lockstep_complex *jacobians; /* [unknowns][parameters] for each */
} roots_extras;

heading roots_heading(const roots_style *style);

/* Returns the rows written. */
uint64_t roots_write(const roots_style *style, const lockstep_roots *roots, roots_extras more,
                     void (*write)(const void *bytes, size_t length));

/* Appends two cells of CSV for each, with a comma before every cell. */
void append_numbers(buffer *to, const lockstep_complex *numbers, size_t count);

#endif
