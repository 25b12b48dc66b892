/* What a job knows of its best rows and nearest misses, and how the short list is picked from them.
 *
 * Designs fall in the cells of a grid as wide as the distance that tells two of them apart. Only a
 * cell's best row is kept, and only for the best few thousand cells. Then, in order of rank, each
 * row is listed unless it is a near-copy of one before it or fails its simulation. */
#ifndef RUNTIME_SYNTH_SHORTLIST_H
#define RUNTIME_SYNTH_SHORTLIST_H

#include "runtime/synth/constraints.h"
#include "runtime/synth/misses.h"
#include "runtime/synth/rows.h"

typedef struct shortlist {
    solver_core *solver;
    const lockstep_synthesis *request;
    const mechanism *mechanism;
    const task_source *source;
    kernel_spec signatures; /* the shapes of linkage/signature.h */
    constraint_table constraints;
    size_t top;
    int measure;     /* that ranks, or -1 for a listing that is not ranked */
    double sense;    /* 1 if more of it is better, and -1 if less is */
    double distinct; /* 0 lets near-copies in */
    best_list best;
    miss_list *misses;
} shortlist;

/* Checks the request's listing, ranking and constraints. */
shortlist *shortlist_create(synthesiser *owner, const lockstep_synthesis *request,
                            const task_source *source);

/* Draws a full task. `listed` holds its values if the job has a list, or is NULL. */
void shortlist_task(arena *a, const shortlist *s, double *task, uint64_t index,
                    const double *listed);

/* Sets a row's score and cell. */
void shortlist_score(const shortlist *s, design_row *row, const double *task);

/* Offers rows, best first, and leaves in `rows` those that got in. `a` may be a worker's arena. */
void shortlist_merge(arena *a, shortlist *s, row_list *rows);

/* The cells that are kept for a list of `top` rows. No list has fewer than the default one. */
size_t shortlist_cells(const shortlist *s, size_t top);

/* Up to `most` distinct rows, best first, from the cells that a list of so many would keep. So they
 * do not depend on the length of the job's own list, if `most` is at most the default. */
row_list shortlist_pick(arena *a, shortlist *s, size_t most);

/* The short list, whose rows have passed their simulation, and their tasks as the user has them. */
row_list shortlist_finish(arena *a, shortlist *s, const double **tasks);

/* What is wrong with a row when its motion is simulated from its numbers alone, or NULL. */
const char *shortlist_verify(arena *a, const shortlist *s, const design_row *row,
                             const double *task);

#endif
