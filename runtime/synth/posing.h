/* Fits a problem to its tasks: to the joints that they give, and to their number of positions. */
#ifndef RUNTIME_SYNTH_POSING_H
#define RUNTIME_SYNTH_POSING_H

#include "runtime/synth/task_file.h"

/* Derives the equations that suit the tasks, in `a`. Returns NULL if those of `m` do. */
model *posing_derive(arena *a, const model *m, const task_file *tasks,
                     const lockstep_constraint *constraints, int count);

/* A copy of the tasks with their givens as `m` has them. Each spare one that they lack gets a zone,
 * or in a list a value for each task, within the regions that the constraints allow. `a` is the
 * tasks'. */
task_file *posing_lay_out(arena *a, const task_file *read, const model *m,
                          const lockstep_constraint *constraints, int count);

#endif
