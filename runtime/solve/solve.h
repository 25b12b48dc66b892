/* Solving instances for their roots: what lockstep_solve and lockstep_solve_arrays do. */
#ifndef RUNTIME_SOLVE_SOLVE_H
#define RUNTIME_SOLVE_SOLVE_H

#include "runtime/job/job.h"

/* What solving keeps from one call to the next. */
typedef struct root_finder {
    solver_core *solver;
    kernel *assemblers[DEVICE_GPU + 1];
} root_finder;

/* The results go into `arrays`, or are delivered if that is NULL. */
void solve_run(root_finder *finder, const lockstep_batch *batch, const lockstep_arrays *arrays,
               lockstep_summary *summary);

/* The places for roots that arrays need for each instance. */
size_t solve_slots(solver_core *solver);

/* The kernel that writes the roots of a layout. */
kernel_spec assemble_spec(arena *a, const layout *l);

/* ---- For the files of this folder ---- */

typedef struct solve_request {
    root_finder *finder;
    solver_core *solver;
    lockstep_batch batch;
    const lockstep_arrays *arrays;
    const instance *exact; /* of the batch's assignments, or NULL */
    _Atomic bool warned;   /* that a root would not sharpen */
} solve_request;

void solve_stages(solve_request *r, lockstep_summary *summary);

/* The parameters of a range of instances on the host. `room` is used if they have to be read. */
const lockstep_complex *request_parameters(arena *a, const solve_request *r, lockstep_complex *room,
                                           uint64_t first, uint64_t count);

/* Fills in `roots->digits`, if the request asks for them. */
void request_sharpen(arena *a, solve_request *r, lockstep_roots *roots,
                     const lockstep_complex *parameters, int threads);

/* The bytes that a number's text takes beyond its digits. */
enum { DIGITS_MARGIN = 32 };

#endif
