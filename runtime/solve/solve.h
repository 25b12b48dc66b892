/* Solving instances for their roots: what lockstep_solve and lockstep_solve_arrays do. */
#ifndef RUNTIME_SOLVE_SOLVE_H
#define RUNTIME_SOLVE_SOLVE_H

#include "runtime/job/job.h"

/* What solving keeps from one call to the next. */
typedef struct root_finder {
    solver_core *solver;
    kernel *assemblers[DEVICE_GPU + 1];
    struct known_subfamily *subfamilies; /* see subfamilies.c */
    uint64_t subfamilies_tried;
    struct coefficient_solver *coefficients; /* see coefficients.c; or NULL */
    bool coefficients_tried;
} root_finder;

/* The results go into `arrays`, or are delivered if that is NULL. Deliveries are certified if
 * there are `proofs`. */
void solve_run(root_finder *finder, const lockstep_batch *batch, const lockstep_arrays *arrays,
               lockstep_proofs *proofs, lockstep_summary *summary);

/* The same for one part of a job: the instances that the batch's `share` gives it. */
void solve_part(root_finder *finder, const lockstep_batch *batch, job_part *part,
                lockstep_summary *summary);

/* The places for roots that arrays need for each instance. */
size_t solve_slots(solver_core *solver);

/* The kernel that writes the roots of a layout. */
kernel_spec assemble_spec(arena *a, const layout *l);

#endif
