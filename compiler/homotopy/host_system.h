/* Systems of equations H(x, rho) = 0, compiled for the host's Newton method and tracker.
 *
 * In a homotopy, paths run from rho = infinity to the target at rho = 0. They are tracked in the
 * time tau = -log rho, which spreads out whatever happens close to either end. Other systems do not
 * depend on rho. */
#ifndef COMPILER_HOMOTOPY_HOST_SYSTEM_H
#define COMPILER_HOMOTOPY_HOST_SYSTEM_H

#include "compiler/codegen/tape.h"
#include "compiler/homotopy/family.h"

typedef struct jacobian_entry {
    int row, column;
} jacobian_entry;

/* The coordinates are the unknowns, then one that homogenises each group. The program's parameters
 * are the family's, then rho, then the extras. Its outputs are each row's value, each row's size of
 * terms, each row's derivative by tau, and the entries of the Jacobian that are not zero. */
typedef struct host_system {
    int rows, unknowns, groups, coordinates;
    int parameters, extras;
    int *group; /* [coordinates]; unset if there are no groups */
    int entry_count;
    jacobian_entry *entries;
    const program *program;
    const tape *tape;
} host_system;

/* Makes polynomials homogeneous in each group. Unknown v stands for scales[v] times coordinate v;
 * `scales` may be NULL. Value i gets the degree that it has as written, or least[i][group] if that
 * is given and higher. */
void host_system_homogenise(graph *g, node *results, const node *values, const host_system *shape,
                            const double *scales, const int *least);

/* A system without its program. `groups` is [unknowns], or NULL for one group or none. */
host_system *host_system_shape(arena *a, const family *f, int group_count, const int *groups);

/* `rates` may be NULL, for a system that does not depend on rho. */
void host_system_build(arena *a, host_system *h, graph *g, const node *values, const node *rates);

/* The same, with the caller's own measure of each row's size. */
void host_system_build_sized(arena *a, host_system *h, graph *g, const node *values,
                             const node *sizes, const node *rates);

/* A program of the values and their sizes alone. `sizes` is NULL for those of their terms. */
void host_system_build_values(arena *a, host_system *h, graph *g, const node *values,
                              const node *sizes);

#endif
