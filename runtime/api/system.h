/* The inside of a lockstep_system. */
#ifndef RUNTIME_API_SYSTEM_H
#define RUNTIME_API_SYSTEM_H

#include "compiler/front/model.h"

struct lockstep_system {
    arena *arena;
    const struct bundle *bundle; /* that it came from, or NULL */
    model *model;
    const struct task_traits *task; /* NULL without a task */
    const char *const *design_columns, *const *givable;
    int givable_count;
};

/* Fills in what follows from the model. */
void system_describe(lockstep_system *system);

#endif
