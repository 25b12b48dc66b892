/* The heading of a table that is written as CSV, or as a NumPy array of records. */
#ifndef CLI_OUTPUT_COLUMNS_H
#define CLI_OUTPUT_COLUMNS_H

#include "cli/base/memory.h"

typedef enum table_format { FORMAT_CSV, FORMAT_NPY, FORMAT_BERTINI, FORMAT_PHC } table_format;

typedef struct heading {
    table_format format;
    buffer columns;
} heading;

/* The format that --format chose (negative if it was not given), or that the file's name implies.
 */
table_format format_for(int chosen, const char *path);

/* `type` is NumPy's name for the column's type. In CSV, a "<c16" takes two columns. */
void heading_add(heading *h, const char *name, const char *type);

/* A column of 0 or 1. In .npy it is a byte, padded to FLAG_BYTES so that numbers stay aligned. */
enum { FLAG_BYTES = 8 };
void heading_add_flag(heading *h, const char *name);

/* Appends the heading. Its length does not depend on `rows`, which may be corrected at the end. */
void heading_print(const heading *h, buffer *to, uint64_t rows);

/* Appends text as one CSV cell, quoted if it has to be. */
void append_cell(buffer *to, const char *text);

#endif
