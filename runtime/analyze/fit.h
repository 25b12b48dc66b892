/* How well a linkage does a task: where on its branch it comes to each position, and how near. */
#ifndef RUNTIME_ANALYZE_FIT_H
#define RUNTIME_ANALYZE_FIT_H

#include "runtime/analyze/branch.h"

/* The point whose path is drawn, and compared with a task's x and y. */
typedef struct traced_point {
    int link;             /* that carries it, or -1 if there is none */
    int joint;            /* that it is, or -1 */
    double complex place; /* at the first position; NaN until a task's first point is taken */
} traced_point;

/* How the linkage gives each column of a task. It is made in gauges.c. */
typedef struct task_gauges {
    const checked_task *task;
    const mechanism *mechanism; /* of a model with the task's columns, and links that carry them */
    traced_point point;
    double *homes; /* [columns]: the value at the first position */
    int timing;    /* the column that is the driver's input, or -1 */
} task_gauges;

/* `chosen` names a joint, or is NULL. `moved` takes the sketch to the first position. */
traced_point traced_point_choose(arena *a, const linkage_sketch *s, const mechanism *k,
                                 const linkage_state *moved, const char *chosen);
task_gauges gauges_create(arena *a, const linkage_sketch *s, const mechanism *k,
                          const linkage_state *moved, traced_point point, const checked_task *task);

/* What the linkage gives for a column, and how far that is beyond the task's value; NaN if the task
 * has none. */
double gauge_value(const task_gauges *g, const linkage_state *state, int column);
double gauge_error(const task_gauges *g, const linkage_state *state, int position, int column);

typedef struct task_fit {
    task_gauges gauges;
    double *stations; /* [positions]; NaN where the driver cannot get to the task's input */
    int unreached;
    bool in_order;
} task_fit;

task_fit task_fit_find(arena *a, const driven_branch *b, const task_gauges *g);

#endif
