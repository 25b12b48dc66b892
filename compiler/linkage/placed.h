/* A linkage whose joints are all at known places, and which has no equations. */
#ifndef COMPILER_LINKAGE_PLACED_H
#define COMPILER_LINKAGE_PLACED_H

#include "compiler/linkage/task.h"

/* Works out each joint's place, and each slider's direction; both arrays are by joint. Returns the
 * first joint for which the file gives no number, or else -1. */
int placed_joints(arena *a, const model *m, double complex *places, double complex *directions);

/* Every value is read. A column is a travel if the link that carries it is a slider's block and has
 * no pivot on the ground. Any other but x and y is an angle. */
const task_traits *placed_task_traits(arena *a, const model *m);

#endif
