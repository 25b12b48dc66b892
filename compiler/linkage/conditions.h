/* Programs that tell whether a point is a physical root. Each is a function of the unknowns, the
 * parameters and the task. */
#ifndef COMPILER_LINKAGE_CONDITIONS_H
#define COMPILER_LINKAGE_CONDITIONS_H

#include "compiler/codegen/program.h"
#include "compiler/front/model.h"

/* The conditions, which vanish at a physical root; or with `sizes`, the sizes of their terms. */
const program *linkage_conditions(arena *a, const model *m, bool sizes);

/* The equations, and then the conditions. */
const program *linkage_residuals(arena *a, const model *m);

/* For each exclusion, the 1-norm of its terms. */
const program *linkage_exclusion_distances(arena *a, const model *m);

#endif
