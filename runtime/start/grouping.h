/* The choice of a start system for a solve ab initio, by its Bezout number or its mixed volume. */
#ifndef RUNTIME_START_GROUPING_H
#define RUNTIME_START_GROUPING_H

#include "compiler/homotopy/family.h"
#include "runtime/polyhedral/mixed_cells.h"

typedef struct start_plan {
    lockstep_method method; /* total degree, multihomogeneous or polyhedral */
    double paths;           /* may be astronomical */
    int group_count;
    int *groups;       /* [unknowns]; a polyhedral start uses them only to homogenise */
    supports supports; /* of a polyhedral start, with the origins that it needs */
    mixed_cells cells;
} start_plan;

/* The total-degree or multihomogeneous start with the fewest paths that `method` allows. Any method
 * but those two allows both. */
start_plan start_plan_bezout(arena *a, const family *f, lockstep_method method);

/* The start that `method` names, or for AUTO the one that should take the least work. A caller that
 * has no use for over `most_paths` says so, which keeps AUTO's search for mixed cells short. `e` is
 * told of that search's progress, and may be NULL. */
start_plan start_plan_within(arena *a, engine *e, const family *f, lockstep_method method,
                             double most_paths);

static inline start_plan start_plan_choose(arena *a, const family *f, lockstep_method method) {
    return start_plan_within(a, NULL, f, method, INFINITY);
}

/* The paths of AUTO's start after only a brief search for mixed cells. They bound the roots. */
double start_plan_bound(arena *a, const family *f, double most_paths);

/* The work of one path of a solve ab initio. */
int ab_initio_path_work(const family *f);

/* As `--method` spells it. */
const char *start_method_name(lockstep_method method);

/* Refuses a plan with too many paths, naming the system. */
void start_plan_require(arena *a, const start_plan *plan, const char *name);
const char *start_plan_paths_text(arena *a, const start_plan *plan);

#endif
