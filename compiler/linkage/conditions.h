/* Programs that tell whether a point is a physical root. Each is a function of the unknowns, the
 * parameters and the task. */
#ifndef COMPILER_LINKAGE_CONDITIONS_H
#define COMPILER_LINKAGE_CONDITIONS_H

#include "compiler/codegen/program.h"
#include "compiler/front/model.h"

/* For each of some expressions of `from`: its size, and a bound on how far that moves for a unit
 * relative error in the root. The error is relative to |x| + scale, and the n scales follow the n
 * unknowns in their bank. */
const program *linkage_gaps(arena *a, const graph *from, const node *values, int count,
                            const model *m);

/* For each unknown, the one that is its conjugate at a physical root, which may be itself. NULL if
 * the conditions say anything else. */
const int *linkage_twins(arena *a, const model *m);

/* The equations, and then the conditions. */
const program *linkage_residuals(arena *a, const model *m);

/* For each exclusion, the 1-norm of its terms. */
const program *linkage_exclusion_distances(arena *a, const model *m);

#endif
