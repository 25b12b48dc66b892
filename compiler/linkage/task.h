/* How a problem uses the values of its task: which it reads, and which are angles. */
#ifndef COMPILER_LINKAGE_TASK_H
#define COMPILER_LINKAGE_TASK_H

#include "compiler/codegen/program.h"
#include "compiler/front/model.h"

typedef struct task_traits {
    int value_count;   /* of a full task, with its givens */
    bool *read;        /* [values]: a parameter or a joint depends on it */
    bool *angular;     /* [columns]: adding 360 changes no parameter */
    int x, y, angle;   /* the columns that a link carries as its task, or -1 */
    program *derive;   /* task values -> [parameters] */
    program *rounding; /* the same, and then the worst error of one, in roundings of itself */
} task_traits;

const task_traits *task_traits_of(arena *a, const model *m);

/* Fails unless the model has a task, and takes one of so many positions. */
void task_check_positions(arena *a, const model *m, int positions);

/* The values of a task of so many positions, with its givens. */
static inline int task_value_count(const model_task *task, int positions) {
    return positions * task->column_count + task->given_count;
}

/* Whether the value at this position and column is read. */
static inline bool task_reads(const model *m, const task_traits *t, int position, int column) {
    return column >= 0 && t->read[position * m->task.column_count + column];
}

#endif
