/* A table of numbers: a text file as spreadsheets, programs and people write them, or columns in
 * memory. Whatever is wrong or ambiguous fails the arena, with its line and column. */
#ifndef SUPPORT_TABLE_TABLE_H
#define SUPPORT_TABLE_TABLE_H

#include "support/table/cells.h"
#include "support/table/header.h"

/* Where a decimal point or comma was first seen. */
typedef struct mark_sighting {
    uint64_t line;
    const table_column *column;
    char cell[40];
    bool certain; /* somewhere it could not have been a thousands separator */
} mark_sighting;

/* What has been read from a column so far, by which a row of totals is known. */
typedef struct column_sums {
    bool is_numeric;
    double all, recent, sizes; /* `recent` is since the last subtotal */
} column_sums;

typedef struct input_table {
    arena *arena;
    const char *name;
    lockstep_listener listener;
    lockstep_decimal mark;
    bool lenient; /* see LOCKSTEP_TASKS_LENIENT */
    /* The rows just above the current one that were passed over, since all their cells are empty.
     */
    uint64_t empty_rows;

    /* The cells come from one of these two. */
    line_reader *lines;
    const lockstep_column *arrays; /* one for each cell of the header */

    table_column *columns; /* those that are sought */
    size_t column_count;
    column_sums *sums;  /* [column_count] */
    bool doubted_label; /* a row has had the warning that it may be no data */
    table_row header, row;
    bool search_cut_short; /* the header may lie beyond the limit of the text above it */
    uint64_t rows;         /* read so far */
    mark_sighting points, commas;
    text scratch;
} input_table;

input_table *table_of_lines(line_reader *lines);
/* In messages, the number of a row stands for its line. NaN is an empty cell. */
input_table *table_of_arrays(arena *a, const lockstep_column *arrays, int count,
                             const lockstep_listener *listener);

/* Finds the header, which should name at least `needed` of the columns, and the delimiter. */
void table_find_columns(input_table *t, table_column *columns, size_t count, size_t needed);
/* Refuses the table for lack of a column. */
_Noreturn void table_lacks(const input_table *t, const char *name, const char *advice);
/* The headings of the columns that are not read, as a list for a message. */
const char *table_unused(const input_table *t);
/* Says which they are, if there are any. */
void table_note_unused(const input_table *t, bool warning);

bool table_next(input_table *t);
bool table_is_empty(const input_table *t, const table_column *c);
/* A cell as it was written, or "" in a table of arrays. */
const char *table_text(const input_table *t, const table_column *c);
/* A number from a file is finite, unless the table is lenient. There, an empty cell is NaN. */
lockstep_complex table_complex(input_table *t, const table_column *c);
/* A cell of a file that is not empty, which then does not count towards its column's sums. */
lockstep_complex table_peek(input_table *t, const table_column *c);
double table_real(input_table *t, const table_column *c);
/* About a cell of the current row, or of the header before the first. */
_Noreturn void table_refuse(const input_table *t, const table_column *c, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* After the last row: refuses a table whose decimal mark is still in doubt. */
void table_finish(input_table *t);

/* Names as a list for a message. */
const char *list_of_names(arena *a, const char *const *names, int count);

#endif
