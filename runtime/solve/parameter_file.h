/* Parameter files, CSV or .npy, with an instance on each row. A file is checked whole, and its
 * values are kept in a spool, from which any range can be read. */
#ifndef RUNTIME_SOLVE_PARAMETER_FILE_H
#define RUNTIME_SOLVE_PARAMETER_FILE_H

#include "compiler/front/model.h"
#include "support/spool.h"
#include "support/table/lines.h"

typedef struct parameter_file {
    int parameter_count;
    bool *has;         /* [parameters]: the file has columns for it */
    int *conjugate_of; /* [parameters]: z, for a z' that is filled in from it; otherwise -1 */
    int *read;         /* the parameters that the file has, ascending */
    int read_count;
    uint64_t count;
    spool *rows; /* [count][read_count] */
} parameter_file;

/* For a parameter called z', the one called z; otherwise -1. */
int parameter_conjugate_of(const model *m, int parameter);

/* `omitted` marks the parameters that the file must not have, or is NULL. With `gaps`, a missing
 * number is NaN and no error. */
parameter_file *parameter_file_read(arena *a, const model *m, line_reader *lines,
                                    const bool *omitted, bool gaps);

/* Fills in [count][parameters], with 0 for what the file neither has nor implies. */
bool parameter_file_values(const parameter_file *file, uint64_t first, uint64_t count,
                           lockstep_complex *values, lockstep_error *error);

#endif
