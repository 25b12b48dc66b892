/* Rows of designs kept for the report, and ways to find more of them than a run keeps. */
#ifndef CLI_REPORT_ROWS_H
#define CLI_REPORT_ROWS_H

#include "cli/commands/session.h"

typedef struct kept_rows {
    size_t columns, limit; /* set these, and zero the rest */
    size_t count;
    buffer task, driver, defect, values;
} kept_rows;

/* Both drop what is past the limit. */
void rows_add(kept_rows *kept, const lockstep_designs *designs, size_t row);
void rows_add_all(kept_rows *kept, const lockstep_designs *designs);

lockstep_designs rows_view(const kept_rows *kept);
/* Leaves it empty, and fit to use again. */
void rows_clear(kept_rows *kept);

/* Solves up to `tasks` of a job's first tasks again, until `kept` is full of their rows in task
 * order. The job's listing must not be the best. With `sound`, rows with a defect are left out. */
void rows_survey(kept_rows *kept, const session *s, lockstep_synthesis job, uint64_t tasks,
                 bool sound);

#endif
