/* A request for roots, as lockstep_solve and lockstep_solve_arrays both put it. */
#ifndef RUNTIME_SOLVE_SOLVE_H
#define RUNTIME_SOLVE_SOLVE_H

#include "runtime/job/job.h"

typedef struct request {
    solver_core *solver;
    lockstep_batch batch;
    const lockstep_arrays *arrays; /* where the results go, or NULL to deliver them */
    const instance *exact;         /* of the batch's assignments, or NULL */
    lockstep_summary *summary;
    _Atomic bool warned;
} request;

/* Every instance through the rounds. The solver has a layout. */
void solve_tracked(request *r);

/* Every instance from nothing, for systems that have no generic roots to start from. */
void solve_directly(request *r);
size_t direct_slots(solver_core *solver);

/* The kernel that writes the roots of a layout. */
kernel_spec assemble_spec(arena *a, const layout *l);

/* The parameters of a range of instances on the host. `room` is used if they have to be read. */
const lockstep_complex *request_parameters(arena *a, const request *r, lockstep_complex *room,
                                           uint64_t first, uint64_t count);

/* Puts a set of roots in an instance's slots, which are cleared and may be NULL. */
lockstep_outcome roots_into_slots(lockstep_root *roots, lockstep_complex *values, size_t slots,
                                  const instance_result *set, int unknowns);

/* Fills in `roots->digits`, if the request asks for them. */
void request_sharpen(arena *a, request *r, lockstep_roots *roots,
                     const lockstep_complex *parameters, int threads);

#endif
