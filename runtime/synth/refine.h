/* Refinement is a local search. The last of a job's tasks are drawn in rounds, each around the
 * tasks of the best rows so far, or of the nearest misses while there are none. */
#ifndef RUNTIME_SYNTH_REFINE_H
#define RUNTIME_SYNTH_REFINE_H

#include "runtime/synth/shortlist.h"

typedef struct refined_job refined_job;

/* How a job of `count` tasks is divided, without any centres. Fails if it cannot be refined. */
refinement_rounds refinement_schedule(arena *a, const lockstep_synthesis *request, uint64_t count);

/* Gives the source its bounds, and room for centres that the solver keeps. */
void refinement_begin(synthesiser *s, const lockstep_synthesis *request, task_source *source);

/* Chooses the centres of a round. */
void refinement_choose_centres(refined_job *kept, shortlist *s, task_source *source, int round);

/* Gives the source what the solver kept of this job, so that it draws the tasks before `end`. */
void refinement_recall(synthesiser *s, const lockstep_synthesis *request, task_source *source,
                       uint64_t end);

/* A copy whose arrays are on the stream's device. A full task has `values` values. */
refinement_rounds refinement_upload(stream *s, const refinement_rounds *r, int values);

#endif
