/* The parts of a divided batch: each stratum of each subfamily is solved by a solver of its own,
 * and its roots are put in their instances' places. */
#ifndef RUNTIME_SOLVE_PARTS_H
#define RUNTIME_SOLVE_PARTS_H

#include "runtime/solve/request.h"
#include "runtime/solve/subfamilies.h"

typedef struct divided_job {
    solver_core *solver;
    solve_request *request;
    stream *gpu; /* for arrays that lie there */
    size_t parameters, unknowns;
    subfamily_list families;
    job_part **parts; /* [families][strata] */
    lockstep_summary *summary;
} divided_job;

typedef struct instance_block {
    arena *arena;
    uint64_t first, count;
    size_t slots;
    const lockstep_complex *parameters;
    root_arrays results;
    lockstep_counts counts;
} instance_block;

/* Plans the parts from a sample of so many rows. A family that it missed is planned on first need.
 */
void parts_open(divided_job *d, int sampled);

bool parts_use_gpu(const divided_job *d);

/* Solves some instances of a block in subfamily `index`. With `again` they have incomplete results
 * already, which are replaced by any that have fewer failed paths. */
void parts_solve(divided_job *d, instance_block *b, int index, const uint32_t *members,
                 uint64_t count, bool again);

#endif
