/* A table of numbers in a text file, as spreadsheets, programs and people write them. Whatever is
 * wrong or ambiguous ends the program with its line and column. */
#ifndef CLI_INPUT_TABLE_H
#define CLI_INPUT_TABLE_H

#include "cli/input/cells.h"
#include "cli/input/header.h"

typedef enum decimal_mark { MARK_FROM_FILE, MARK_POINT, MARK_COMMA } decimal_mark;

/* Where a decimal point or comma was first seen. */
typedef struct sighting {
    uint64_t line;
    const column *column;
    char cell[40];
    bool certain; /* somewhere it could not have been a thousands separator */
} sighting;

typedef struct table {
    source *source;
    column *columns;
    size_t column_count;
    decimal_mark mark;
    cells header, row;
    uint64_t rows;
    sighting points, commas;
    buffer scratch;
} table;

/* Finds the header, which should name at least `needed` of the columns, and the delimiter. */
void table_open(table *t, source *s, column *columns, size_t count, size_t needed,
                decimal_mark mark);
/* Refuses the table for lack of a column. */
_Noreturn void table_lacks(const table *t, const char *name, const char *advice);
/* Says which columns are not read. */
void table_note_unused(const table *t);

bool table_next(table *t);
const char *table_text(const table *t, const column *c);
lockstep_complex table_complex(table *t, const column *c);
double table_real(table *t, const column *c);
/* About a cell of the current row, or of the header before the first. */
_Noreturn void table_refuse(const table *t, const column *c, const char *format, ...) FORMAT(3, 4);

void table_close(table *t);

#endif
