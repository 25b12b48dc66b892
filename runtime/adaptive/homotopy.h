/* Systems H(x, rho) = 0 as programs. Paths run from rho = infinity to the target at rho = 0, in
 * the time tau = -log rho, which spreads out whatever happens close to either end. */
#ifndef RUNTIME_ADAPTIVE_HOMOTOPY_H
#define RUNTIME_ADAPTIVE_HOMOTOPY_H

#include "compiler/algebra/degrees.h"
#include "compiler/homotopy/family.h"
#include "runtime/adaptive/tape.h"

typedef struct jacobian_entry {
    int row, column;
} jacobian_entry;

/* The coordinates are the unknowns, then one that homogenises each group. The program's parameters
 * are the family's, then rho, then the extras. Its outputs are each row's value, each row's size of
 * terms, each row's derivative by tau, and the entries of the Jacobian that are not zero. */
typedef struct homotopy {
    int rows, unknowns, groups, coordinates;
    int parameters, extras;
    int *group; /* [coordinates]; unset if there are no groups */
    int entry_count;
    jacobian_entry *entries;
    const program *program;
    const tape *tape;
} homotopy;

/* Polynomials in the forms that cost least to evaluate, with no leading terms that cancel. */
node *homotopy_forms(arena *a, graph *g, const degrees *d);

/* Makes polynomials homogeneous in each group. Unknown v stands for scales[v] times coordinate v;
 * `scales` may be NULL. Value i gets the degree that it has as written, or least[i][group] if that
 * is given and higher. */
void homotopy_homogenise(graph *g, node *results, const node *values, const homotopy *shape,
                         const double *scales, const int *least);

/* A homotopy without its program. `groups` is [unknowns], or NULL for one group or none. */
homotopy *homotopy_shape(arena *a, const family *f, int group_count, const int *groups);

/* `rates` may be NULL, for a system that stands still. */
void homotopy_build(arena *a, homotopy *h, graph *g, const node *values, const node *rates);

/* A program of the values and their sizes alone. */
void homotopy_build_values(arena *a, homotopy *h, graph *g, const node *values);

/* The family along p = (target + rho start) / (1 + rho), with the start as the extras. */
homotopy *homotopy_of_parameters(arena *a, graph *g, const family *f, const node *forms);

#endif
