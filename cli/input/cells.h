/* Cutting a source into rows of cells. */
#ifndef CLI_INPUT_CELLS_H
#define CLI_INPUT_CELLS_H

#include "cli/input/source.h"

#include <csv.h>

typedef struct cells {
    struct csv_parser parser;
    char delimiter; /* a space stands for any run of blanks */
    buffer text, starts;
    size_t count;  /* without empty cells at the end */
    uint64_t line; /* where the row starts */
    bool complete;
} cells;

typedef enum row_status { ROW_READ, ROW_UNCLOSED, ROW_NONE } row_status;

void cells_open(cells *c);
void cells_close(cells *c);

/* Reads a row that may span `most_lines` lines inside quotes. An empty line is a row of no cells.
 */
row_status cells_read(cells *c, source *s, int most_lines);

/* A tidy cell, or "" past the end of the row. */
char *cells_at(const cells *c, size_t index);

#endif
