/* Whether conjugation is a symmetry of a system.
 *
 * The mirror image of a point x has the conjugate of x[twins[i]] as its unknown i. If the image of
 * every root is a root, then a root that lies closer to its image than any other root can is its
 * own image. With each unknown its own twin, such a root is real. */
#ifndef COMPILER_HOMOTOPY_MIRROR_H
#define COMPILER_HOMOTOPY_MIRROR_H

#include "compiler/algebra/graph.h"

/* `values` has the equations, and then the conditions. True if the image of every root is a root,
 * and the conditions vanish at every point that is its own image. This holds where the parameters
 * are real and no square root or logarithm is taken on the negative axis, which the caller must see
 * to. False shows nothing. */
bool mirror_decides(graph *g, const node *values, int equations, int conditions, const int *twins);

#endif
