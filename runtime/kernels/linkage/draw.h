/* Draws a task and derives its parameters. A degenerate task gets generic parameters instead, whose
 * paths give no trouble, and the filter then ignores its roots. */
#ifndef KERNELS_DRAW_H
#define KERNELS_DRAW_H

#include "runtime/kernels/linkage/degeneracy.h"

/* A task that lies far from its origin loses digits when its positions are subtracted. The loss is
 * measured against each parameter's own size plus its generic one. */
DEVICE double rounding_of(const kernel_model *m, const double *task, const complex_lane *parameters,
                          const complex_double *generic) {
    complex_lane bounds[ROOM(PARAMETERS)];
    RUN(derive_rounding, bounds, 0, 0, task);
    double most = 1;
    EACH (i, SHAPE(PARAMETERS))
        most =
            larger(most, bounds[i].re * rough_reciprocal(abs1(parameters[i]) + abs1(generic[i])));
    return most;
}

DEVICE void draw(const kernel_model *m, const draw_arguments *a, uint64_t item) {
    double task[ROOM(TASK_VALUES)];
    complex_lane parameters[ROOM(PARAMETERS)];
    task_draw(m, task, &a->source, a->first + item, item);
    RUN(derive, parameters, 0, 0, task);
    const uint32_t degeneracy = task_degeneracy_code(m, task, a->source.traits, parameters);
    a->degeneracies[item] = degeneracy;
    a->roundings[item] = (float)rounding_of(m, task, parameters, a->substitute);
    EACH (i, SHAPE(TASK_VALUES))
        a->tasks[item * SHAPE(TASK_VALUES) + i] = task[i];
    EACH (i, SHAPE(PARAMETERS))
        a->parameters[item * SHAPE(PARAMETERS) + i] = degeneracy ? a->substitute[i] : parameters[i];
}

KERNEL(draw)

#endif
