/* The search for the mechanisms that do a task best: what lockstep_search_run does.
 *
 * It is counted in work and never in time. Each batch of trials has a random stream of its own, so
 * the threads and the ranks do not change the result. */
#ifndef RUNTIME_DESIGN_SEARCH_H
#define RUNTIME_DESIGN_SEARCH_H

#include "runtime/design/pool.h"
#include "runtime/design/simulate.h"

/* Linkages with the same number of links form a *tier*, which has a budget of its own. */
typedef struct search_tier {
    arena *arena;
    engine *engine;
    const design_request *request;
    fitter *fitter;
    const contender *contenders;
    int contender_count;
    const char *name;
    design_target target; /* thinned */
    trial_pool best;      /* after exploring: the best that differ, in order */
    uint64_t seeds;       /* that were fitted */
} search_tier;

typedef struct tier_counts {
    int links, topologies;
    uint64_t seeds;
    int finished, simulated, passed;
} tier_counts;

typedef struct search_outcome {
    found_design *designs; /* best first, with no near-copies */
    int count;
    const found_design *nearest; /* if there are none: the one that passes its limits by least */
    tier_counts *tiers;
    int tier_count;
    const char *device;
} search_outcome;

/* Linkages that meet a few of the positions exactly, as trials of the thinned task. */
typedef trial_pool root_seeder(arena *a, const search_tier *tier, const contender *c, int most);

/* The request is settled. */
search_outcome design_search(arena *a, engine *e, const design_request *r, root_seeder *roots);

/* ---- explore.c ---- */

/* Fills in `best`. `smaller` is the tier before, or NULL. */
void tier_explore(search_tier *t, const search_tier *smaller, root_seeder *roots);

/* ---- finish.c ---- */

/* Fits the best to the whole task, and appends those that pass their simulation. */
void tier_finish(const search_tier *t, search_outcome *outcome, tier_counts *counts);

/* ---- listing.c ---- */

lockstep_table designs_table(arena *a, lockstep_task_kind kind, const found_design *designs,
                             int count);

/* As a .poly file whose joints are all placed. */
void design_print(text *to, const design_request *r, const found_design *d);

/* Its joints, and what to loosen so that it would be listed. */
void miss_explain(text *to, const design_request *r, const found_design *d);

#endif
