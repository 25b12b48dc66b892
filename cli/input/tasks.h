/* Task files: one task with its zones, or a list of exact tasks. */
#ifndef CLI_INPUT_TASKS_H
#define CLI_INPUT_TASKS_H

#include "cli/base/store.h"
#include "cli/input/table.h"

typedef struct task_layout {
    const char *const *names; /* the columns of a position, then the givens */
    int columns, givens;
    const bool *unread; /* [positions][columns]: cells that may be empty, which makes them NaN */
    int positions;      /* of a full task */
    const double *defaults; /* [givens], NaN where there is none; or NULL */
} task_layout;

typedef struct task_file {
    task_layout layout;
    int positions;
    size_t values;                /* of one task, laid out as lockstep_synthesis has them */
    double *nominal, *tolerances; /* NULL for a list; the second also without zones */
    char unit[UNIT_BYTES];        /* of length, if the header names one */

    uint64_t count; /* of a list */
    store list;
    store numbers; /* the file's own, unless they are 1, 2, 3... */
    bool renumbered;
} task_file;

/* `given` is the text of --given, or NULL. It is cut up. */
void tasks_read(task_file *tasks, source *file, task_layout layout, char *given, decimal_mark mark);

/* The number that a task goes by in the output. */
uint64_t tasks_number(const task_file *tasks, uint64_t index);
void tasks_close(task_file *tasks);

/* What makes a task degenerate on its face, as text to be released, or NULL. */
char *task_degeneracy(const task_file *tasks, const double *values);

#endif
