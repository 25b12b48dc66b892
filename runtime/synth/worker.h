/* The state of one synthesis job, and of each worker that takes its chunks through the kernels. */
#ifndef RUNTIME_SYNTH_WORKER_H
#define RUNTIME_SYNTH_WORKER_H

#include "runtime/certify/certify.h"
#include "runtime/job/job.h"
#include "runtime/synth/refine.h"

#include <stdatomic.h>

typedef struct synthesis_run {
    synthesiser *owner;
    solver_core *solver;
    const lockstep_synthesis *request;
    const synthesis_problem *problem;
    task_source source;
    int user_values, columns, first_measure;
    uint64_t count;  /* tasks in all */
    uint64_t offset; /* the task that is the first instance of the job in hand */
    device *device;  /* that the kernels are for */
    kernel *kernels[SYNTHESIS_KERNELS];

    /* Of a job that certifies; otherwise NULL. */
    lockstep_proofs *proofs; /* the caller's */
    const certifier *certifier;
    kernel *assembler;

    /* Changed only while a chunk is delivered. Workers may read the first two at any time. */
    _Atomic double threshold; /* of the list of best rows */
    _Atomic bool any_kept;
    shortlist *shortlist;
    uint64_t degenerate_tasks;
} synthesis_run;

typedef struct synthesis_worker {
    synthesis_run *run;
    draw_arguments draw;
    filter_arguments filter;
    defect_analysis_arguments analysis;
    scoring_arguments scoring;
    double *list; /* on the host, as are the next three */
    counter_table *counters;
    row_label *labels;
    double *values;
    uint32_t batch; /* the rows that one launch scores */

    /* Of all its chunks so far. */
    best_list best;
    miss_list *misses;
    cell_best *records; /* NULL without cells */
    size_t unsent;      /* records changed since the last upload */
    double *task;       /* room for one full task */

    /* Of the chunk in hand, in its scratch memory. */
    uint64_t first; /* its first task */
    uint64_t totals[COUNTER_COUNT];
    row_list rows;
    uint32_t *degeneracies; /* NULL if there are none */
    size_t incomplete_count;
    uint64_t *incomplete;
    lockstep_proofs proofs; /* with a certificate for each root */
} synthesis_worker;

/* Fills in all that a job's stages take, and their sizes. */
void synthesis_configure_job(job_spec *j, synthesis_run *run);

/* Launches a kernel with its counters cleared, and returns how many entries it wrote. */
uint32_t synthesis_launch(synthesis_worker *w, chunk *c, int which, const void *arguments,
                          uint64_t items);
/* Adds that launch's counters to the chunk's. */
void synthesis_add_counters(synthesis_worker *w);

/* Allocates for a chunk that can have `most_rows` analysed rows. */
void scoring_open(synthesis_worker *w, chunk *c, uint64_t most_rows);
/* The device memory that it takes for each of those rows. */
size_t scoring_row_bytes(const synthesis_run *run);
/* Scores `count` analysed rows, and adds those to deliver or to rank to the chunk's. */
void scoring_run(synthesis_worker *w, chunk *c, uint32_t count);

/* Lists the chunk's tasks that are short of roots or degenerate, and counts the rest complete. */
void synthesis_list_incomplete(synthesis_worker *w, chunk *c);

/* Tells the caller why each of the chunk's degenerate tasks is so. */
void synthesis_explain(synthesis_worker *w, const chunk *c);

/* Certifies the chunk's roots and rows, and the memory that this takes for each task. */
void synthesis_certify(synthesis_worker *w, chunk *c);
size_t certified_task_bytes(const synthesis_run *run);
/* Fills in the caller's proofs, if it wants any, for a delivery of these rows. */
void synthesis_export_proofs(arena *a, const synthesis_run *run, lockstep_proofs counts,
                             const row_list *rows);

/* The job's `deliver`. */
void synthesis_deliver(void *state, chunk *c);

#endif
