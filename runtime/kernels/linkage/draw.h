/* Draws a task and derives its parameters. A degenerate task gets generic parameters instead, whose
 * paths give no trouble, and the filter then ignores its roots. */
#ifndef KERNELS_DRAW_H
#define KERNELS_DRAW_H

#include "runtime/kernels/linkage/degeneracy.h"

DEVICE void draw(const kernel_model *m, const draw_arguments *a, uint64_t item) {
    double task[ROOM(TASK_VALUES)];
    complex_lane parameters[ROOM(PARAMETERS) + 1];
    task_draw(m, task, &a->source, a->first + item, item);
    RUN(derive_rounding, parameters, 0, 0, task);
    a->roundings[item] = (float)parameters[SHAPE(PARAMETERS)].re;
    const uint32_t degeneracy = task_degeneracy_code(m, task, a->source.traits, parameters);
    a->degeneracies[item] = degeneracy;
    EACH (i, SHAPE(TASK_VALUES))
        a->tasks[item * SHAPE(TASK_VALUES) + i] = task[i];
    EACH (i, SHAPE(PARAMETERS))
        a->parameters[item * SHAPE(PARAMETERS) + i] = degeneracy ? a->substitute[i] : parameters[i];
}

KERNEL(draw)

#endif
