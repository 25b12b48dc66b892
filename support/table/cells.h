/* Cutting lines into rows of cells. */
#ifndef SUPPORT_TABLE_CELLS_H
#define SUPPORT_TABLE_CELLS_H

#include "support/table/lines.h"

typedef struct table_row {
    struct csv_parser *parser;
    char delimiter; /* a space stands for any run of blanks */
    text text;      /* the cells, each with its terminator */
    size_t *starts; /* [width], into the text */
    size_t width, capacity;
    size_t count;  /* the width without empty cells at the end */
    uint64_t line; /* where the row starts */
    bool complete;
} table_row;

typedef enum row_status { ROW_READ, ROW_UNCLOSED, ROW_NONE } row_status;

void cells_open(table_row *c, arena *a);

/* Reads a row that may span `most_lines` lines inside quotes. An empty line has no cells. */
row_status cells_read(table_row *c, line_reader *s, int most_lines);

/* Adds a cell to the end of the row. */
void cells_add(table_row *c, const char *bytes, size_t length);

/* A tidy cell, or "" past the end of the row. */
static inline const char *cells_at(const table_row *c, size_t index) {
    return index < c->count ? c->text.data + c->starts[index] : "";
}

#endif
