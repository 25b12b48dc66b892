/* Task files: one task with its zones, or a list of exact tasks of any length. */
#ifndef RUNTIME_SYNTH_TASK_FILE_H
#define RUNTIME_SYNTH_TASK_FILE_H

#include "compiler/linkage/task.h"
#include "support/spool.h"
#include "support/table/table.h"

typedef struct task_file {
    int positions;
    size_t values;                      /* of one task, laid out as lockstep_synthesis has them */
    const double *nominal, *tolerances; /* NULL for a list; the second also without zones */
    char unit[UNIT_BYTES];              /* of length, if the header names one */

    /* Until the tasks are laid out for a problem, they have the givens of the one that they were
     * read for, and then any others that they supply. */
    bool in_memory;
    int given_count;
    const char **givens;
    bool *supplied; /* [given_count]: by a column or by the caller, and not by default */

    uint64_t count; /* of a list */
    spool *list;
    const int64_t *numbers; /* [count]: the file's own, or NULL if they are 1, 2, 3... */

    const uint64_t *degenerate; /* the tasks that were found so, ascending */
    size_t degenerate_count;
    lockstep_slider_dyad *sliders;
    size_t slider_count;
} task_file;

/* Other headings that mean a column, until NULL; or NULL. */
const char *const *task_aliases(const char *name);

/* `givens` and `flags` are those of lockstep_tasks_read. The result is in `a`. */
task_file *task_file_read(arena *a, const model *m, input_table *table, const double *givens,
                          unsigned flags);

void task_file_attach(task_file *tasks, lockstep_synthesis *request);

/* Copies [count][values] from a list. */
bool task_file_values(const task_file *tasks, uint64_t first, uint64_t count, double *values,
                      lockstep_error *error);

bool task_file_is_degenerate(const task_file *tasks, uint64_t task);

#endif
