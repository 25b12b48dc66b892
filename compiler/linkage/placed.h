/* A linkage whose joints are all at known places, and which has no equations. */
#ifndef COMPILER_LINKAGE_PLACED_H
#define COMPILER_LINKAGE_PLACED_H

#include "compiler/linkage/task.h"

/* Works out a place or a direction. Returns false if the file gives no number for it. */
bool placed_constant(arena *a, const model *m, node n, double complex *value);

/* Works out each joint's place, and each slider's direction; both arrays are by joint. Returns the
 * first joint for which the file gives no number, or else -1. */
int placed_joints(arena *a, const model *m, double complex *places, double complex *directions);

/* With no equations to tell by, a link that has a slider carries that slider's travel, unless the
 * link can turn and the column has the name of an angle. */
bool bare_carries_travel(const model *m, int link);

/* Every value is read, and every column but x, y and the travels is an angle. */
const task_traits *placed_task_traits(arena *a, const model *m);

#endif
