/* Synthesis on a solver. Each function works in the scratch memory of the solver's call. */
#ifndef RUNTIME_SYNTH_SYNTH_H
#define RUNTIME_SYNTH_SYNTH_H

#include "runtime/job/job.h"
#include "support/text.h"

/* What synthesis keeps from one call to the next, in the solver's arena. Set `solver`, and leave
 * the rest zero. */
typedef struct synthesiser {
    solver_core *solver;
    const struct synthesis_problem *problem;
    struct refined_job *refined; /* the last job that was refined */
} synthesiser;

/* As lockstep_synth_certified and lockstep_synth_best_certified. */
void synth_run(synthesiser *s, const lockstep_synthesis *request, lockstep_proofs *proofs,
               lockstep_summary *summary);
void synth_merge(synthesiser *s, const lockstep_synthesis *request,
                 const lockstep_designs *candidates, const lockstep_certificate *certificates,
                 lockstep_proofs *proofs);

/* As lockstep_synth_count, lockstep_synth_sampled and lockstep_draw_tasks. */
uint64_t synth_task_count(synthesiser *s, const lockstep_synthesis *request);
uint64_t synth_sampled_count(synthesiser *s, const lockstep_synthesis *request);
void synth_draw_tasks(synthesiser *s, const lockstep_synthesis *request, uint64_t first,
                      uint64_t count, double *values);

/* Adds lines on the linkage, if there is one: its mobility, and whether it matches the equations.
 * Returns whether it can be synthesised, or there is none. */
bool synth_check(solver_core *solver, text *out);

/* The kernels that synthesis adds to the tracker's, for a full task. Returns their number, which is
 * 0 for a system that cannot be synthesised. */
int synth_kernel_specs(solver_core *solver, kernel_spec specs[JOB_MAX_KERNELS]);

#endif
