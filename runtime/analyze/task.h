/* The task that a linkage is checked against: any number of positions, of any kind. */
#ifndef RUNTIME_ANALYZE_TASK_H
#define RUNTIME_ANALYZE_TASK_H

#include "compiler/front/model.h"
#include "support/table/table.h"

/* What a column's header says that it is in. The name is empty if it does not say. */
typedef struct written_unit {
    const char *name;
    bool is_angle;
} written_unit;

typedef struct checked_task {
    const char *name;
    const char *unit; /* of length, or NULL */
    int positions, column_count;
    const char **columns;
    written_unit *written; /* [columns], or NULL if the task is from no table */
    double *values;        /* [positions][columns]; the angle of a mere point is NaN */
    double *tolerances;    /* likewise, or NULL */
    bool *toleranced;      /* likewise: a tolerance is written there, though it may be 0 */
} checked_task;

/* Takes whichever the table has of angle, x, y, input, output and the columns that links carry. */
checked_task checked_task_read(arena *a, const model_linkage *block, input_table *table);

typedef struct further_column {
    const char *name; /* or NULL, and it is skipped */
    /* A remark on a position is a plain number, whose empty cell stands for `usual`. */
    bool is_remark;
    double usual;
} further_column;

/* The same with any further columns in place of those. */
checked_task checked_task_read_with(arena *a, const further_column *further, int further_count,
                                    input_table *table);

/* The index of a column, or -1. */
int checked_task_column(const checked_task *task, const char *name);

#endif
