/* The task that a linkage is checked against: any number of positions, of any kind. */
#ifndef RUNTIME_ANALYZE_TASK_H
#define RUNTIME_ANALYZE_TASK_H

#include "compiler/front/model.h"
#include "support/table/table.h"

typedef struct checked_task {
    const char *name;
    const char *unit; /* of length, or NULL */
    int positions, column_count;
    const char **columns;
    double *values;     /* [positions][columns]; the angle of a mere point is NaN */
    double *tolerances; /* likewise, or NULL */
    bool *toleranced;   /* likewise: a tolerance is written there, though it may be 0 */
} checked_task;

/* Takes whichever the table has of angle, x, y, input, output and the columns that links carry. */
checked_task checked_task_read(arena *a, const model_linkage *block, input_table *table);

/* The same with any further columns in place of those. A NULL among them is skipped. */
checked_task checked_task_read_with(arena *a, const char *const *further, int further_count,
                                    input_table *table);

/* The index of a column, or -1. */
int checked_task_column(const checked_task *task, const char *name);

#endif
