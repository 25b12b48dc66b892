/* A solve within a caller's limits: what counts as real, which roots are wanted, how much work an
 * instance may take, and whether rows that are not finite are skipped. */
#ifndef RUNTIME_SOLVE_LIMITS_H
#define RUNTIME_SOLVE_LIMITS_H

#include "runtime/solve/local.h"
#include "runtime/solve/solve.h"

typedef struct solve_limits {
    bool any;
    lockstep_limits given;
    lockstep_interval *bounds;  /* room for a copy of the caller's */
    lockstep_left_out left_out; /* by the latest solve */
} solve_limits;

/* Checks and copies them. `given` may be NULL. */
void limits_set(solve_limits *limits, solver_core *solver, const lockstep_limits *given);

/* As solve_run. */
void limits_solve(solve_limits *limits, root_finder *finder, local_work *local,
                  const lockstep_batch *batch, const lockstep_arrays *arrays,
                  lockstep_proofs *proofs, lockstep_summary *summary);

#endif
