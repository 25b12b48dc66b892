/* The last round, on the host: one path at a time, with pivoting, endgames and more precision. */
#ifndef RUNTIME_ADAPTIVE_CAREFUL_H
#define RUNTIME_ADAPTIVE_CAREFUL_H

#include "runtime/track/paths.h"

/* One member of a family. Where more precision is needed, a value is its `exact` expression if
 * there is one, and otherwise the shortest decimal that rounds to the double. */
typedef struct instance {
    const double complex *parameters;
    const graph *graph;
    const node *exact; /* [parameters] in `graph`, or NULL */
} instance;

/* Distinct finite roots that satisfy the family's checks and are neither poles nor excluded. A
 * real or imaginary part that is zero within the root's error is exactly zero. */
typedef struct root_set {
    int count;
    double complex *values; /* [count][unknowns] */
    lockstep_root *roots;   /* [count] */
    uint64_t paths;         /* of the homotopy that gave them */
    uint64_t diverged, failed;
} root_set;

/* A family's programs. It is not changed after it is made, so threads may share it. */
typedef struct careful careful;
careful *careful_create(arena *a, const family *f);

/* Finishes an instance that the device rounds left short. `ends` and `fates` are what they made of
 * the roots of `start`. Failed paths are tracked again, and so are the diverged if `thorough`. If
 * that is not enough, the instance is solved by another route, or directly where that is cheap. */
root_set careful_finish(arena *a, engine *e, const careful *c, const instance *target,
                        const start_set *start, const double complex *ends, const uint8_t *fates,
                        bool thorough);

typedef struct direct_plan {
    lockstep_method method; /* total degree or multihomogeneous */
    double paths;           /* may be astronomical */
    int group_count;
    int *groups; /* [unknowns] */
} direct_plan;

/* The start system with the fewest paths that `method` allows; AUTO allows both. */
direct_plan direct_choose(arena *a, const family *f, lockstep_method method);

/* Refuses a plan with too many paths, naming the system. */
void direct_require(arena *a, const direct_plan *plan, const char *name);
const char *direct_paths_text(arena *a, const direct_plan *plan);

/* Solves one instance from nothing, by a plan that is within the limit. Finds every isolated root.
 */
root_set direct_solve(arena *a, engine *e, const careful *c, const direct_plan *plan,
                      const instance *target);

/* Writes re and im of each unknown, to `digits` significant digits, as 2 * unknowns strings of `a`.
 * Returns false, with the strings at the accuracy reached, if the root would not sharpen so far. */
bool careful_sharpen(arena *a, const careful *c, const char **parts, const instance *target,
                     const double complex *value, const lockstep_root *root, int digits);

#endif
