/* One instance solved ab initio: from a total-degree, multihomogeneous or polyhedral start system,
 * with no use of the roots of other instances. */
#ifndef RUNTIME_START_AB_INITIO_H
#define RUNTIME_START_AB_INITIO_H

#include "runtime/adaptive/path_results.h"
#include "runtime/start/grouping.h"

typedef struct ab_initio ab_initio;

/* The plan must be within the limit on paths. Returns NULL if it has no paths, or if the parameters
 * leave a coefficient undefined. */
ab_initio *ab_initio_create(arena *a, engine *e, const host_programs *c, const start_plan *plan,
                            const exact_parameters *m);

/* Tracks every path once. Each call draws a new start system, so its paths take other ways. */
path_results *ab_initio_track(ab_initio *s);

/* A whole solve, with the retries that it needs. The policy for those belongs to jobs, which hand
 * this to the search for start roots. */
typedef instance_result ab_initio_solver(arena *a, engine *e, const host_programs *c,
                                         const start_plan *plan, const instance *target);

#endif
