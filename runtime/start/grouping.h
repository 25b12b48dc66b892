/* The choice of a start system for a solve ab initio, by its Bezout number. */
#ifndef RUNTIME_START_GROUPING_H
#define RUNTIME_START_GROUPING_H

#include "compiler/homotopy/family.h"

typedef struct start_plan {
    lockstep_method method; /* total degree or multihomogeneous */
    double paths;           /* may be astronomical */
    int group_count;
    int *groups; /* [unknowns] */
} start_plan;

/* The start system with the fewest paths that `method` allows; AUTO allows both. */
start_plan start_plan_choose(arena *a, const family *f, lockstep_method method);

/* Refuses a plan with too many paths, naming the system. */
void start_plan_require(arena *a, const start_plan *plan, const char *name);
const char *start_plan_paths_text(arena *a, const start_plan *plan);

#endif
