/* One call of lockstep_synth, and the stages that its chunks go through. */
#ifndef RUNTIME_SYNTH_STAGES_H
#define RUNTIME_SYNTH_STAGES_H

#include "runtime/job/job.h"
#include "runtime/synth/best.h"
#include "runtime/synth/plan.h"

#include <stdatomic.h>

typedef struct synthesis_run {
    lockstep_solver *solver;
    const lockstep_synthesis *request;
    const synthesis_plan *plan;
    task_source source;
    int user_values, columns;
    kernel *kernels[SYNTHESIS_KERNELS];
    _Atomic double threshold; /* of `best`, for workers to read at any time */

    /* Changed only while a chunk is delivered. */
    best_list best;
    uint64_t totals[TALLY_COUNT];
    uint64_t degenerate_tasks;
} synthesis_run;

typedef struct synthesis_worker {
    synthesis_run *run;
    draw_arguments draw;
    sift_arguments sift;
    judge_arguments judge;
    double *list; /* on the host, as are the next three */
    tallies *tally;
    row_label *labels;
    double *values;
    uint32_t batch; /* the linkages that one launch judges */

    /* Of the chunk in hand, in its scratch memory. */
    uint64_t totals[TALLY_COUNT];
    row_list rows;
    uint32_t *flaws; /* NULL if there are none */
    size_t incomplete_count;
    uint64_t *incomplete;
} synthesis_worker;

/* Fills in all that a job's stages take, and their sizes. */
void synthesis_stages(job *j, synthesis_run *run);

/* Lists the chunk's tasks that are short of roots or degenerate, and counts the rest complete. */
void synthesis_list_incomplete(synthesis_worker *w, chunk *c);

/* Says why the chunk's degenerate tasks are. */
void synthesis_explain(synthesis_worker *w, const chunk *c);

/* The job's `deliver`. */
void synthesis_deliver(void *state, chunk *c);

#endif
