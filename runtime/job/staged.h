/* Solves a part's stages in turn on the device, in place of its first round.
 *
 * The stages only propose ends. These are polished and compared as those of the whole part, so an
 * instance is settled just if it has as many distinct regular roots as there are start roots. Any
 * other goes through the whole part's rounds from the beginning, as it would have without stages.
 */
#ifndef RUNTIME_JOB_STAGED_H
#define RUNTIME_JOB_STAGED_H

#include "runtime/job/plan.h"
#include "runtime/job/stages.h"

typedef struct stage_kernels {
    const tracker *trackers[MOST_STAGES];
    kernel *extend[MOST_STAGES];
} stage_kernels;

/* The kernel that hands on the roots of a stage. */
kernel_spec staged_extend_spec(arena *a, const family *f);

/* A stage's instances are tracked in groups, each from its own start: either all together, or those
 * of each earlier root apart. */
typedef struct staged_plan {
    const stage_chain *chain;
    const stage_kernels *kernels;
    int group_counts[MOST_STAGES];
    part_plan groups[MOST_STAGES][MOST_STAGE_GROUPS];
} staged_plan;

/* The plan from generic starts, or NULL if this part has no stages that are worth trying. */
staged_plan *staged_plan_create(solver_core *solver, const solve_plan *plan, int part);

/* Adds the kernels that nearly every chunk needs, at most STAGED_KERNELS. Returns how many. */
enum { STAGED_KERNELS = MOST_STAGES * (STAGE_COUNT + 1) };
int staged_first_needed(kernel **list, const staged_plan *p);

size_t staged_instance_bytes(const staged_plan *p);

typedef struct staged_workspace {
    const staged_plan *plan;
    tracker_workspace *whole;
    tracker_workspace spaces[MOST_STAGES];
    /* Each stage's parameters: [earlier roots][instances]. The first are the job's own. */
    complex_double *rows[MOST_STAGES];
    const int32_t *order;
} staged_workspace;

staged_workspace staged_workspace_create(const staged_plan *p, tracker_workspace *whole);

/* The instances of one group of a stage, when the job's `count` instances are in `rows[0]`. Returns
 * how many they are. */
uint32_t staged_group(const staged_workspace *w, int stage, int group, uint32_t count,
                      complex_double **rows);

/* Tracks them, and hands their roots on to the next stage or to the whole part. */
rounds_result staged_track(staged_workspace *w, int stage, int group, uint32_t count);

/* After the last stage, judges the ends. The result lists every path of each instance that is in
 * doubt. */
rounds_result staged_judge(arena *a, const staged_workspace *w, const path_policy *policy,
                           uint32_t count);

/* All of that for the worker's chunk, and then the rounds for what is in doubt. The result is as
 * from rounds_run, and the stages' own work is counted apart from it. */
rounds_result staged_run(job_worker *w, int part);

#endif
