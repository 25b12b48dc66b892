/* Reading NumPy's .npy files, a row at a time. */
#ifndef RUNTIME_SOLVE_NPY_H
#define RUNTIME_SOLVE_NPY_H

#include "support/spool.h"
#include "support/table/lines.h"

typedef struct npy_field {
    const char *name; /* NULL in a plain array */
    char kind;        /* NumPy's letter: f, c, i, u and b are numbers */
    size_t size, offset;
    bool swapped;
} npy_field;

/* A plain array has one field, repeated along each row. */
typedef struct npy_file {
    arena *arena;
    line_reader *lines;
    npy_field *fields;
    size_t field_count, item_size;
    int dimensions;
    uint64_t rows, columns, next_row;
    bool by_column; /* Fortran order */
    bool gaps;      /* values need not be finite */
    spool *transposing;
    char *block;
    uint64_t block_first, block_rows;
} npy_file;

bool npy_recognise(const line_reader *s);
void npy_open(npy_file *f, line_reader *s);
/* Moves to the next row. False after the last. */
bool npy_next(npy_file *f);
/* From the current row: a column of a plain array, or a field of a record. It must be finite,
 * unless there may be `gaps`. */
lockstep_complex npy_value(const npy_file *f, size_t index);

#endif
