/* Tracks batches of roots along the edges of the monodromy graph. Each batch is a lockstep_work,
 * which the caller may share among machines or recall from a checkpoint. */
#ifndef RUNTIME_START_EDGES_H
#define RUNTIME_START_EDGES_H

#include "runtime/track/paths.h"

typedef struct edge_tracker {
    arena *arena; /* the tracker's, through which it fails */
    engine *engine;
    paths *tracker;
    int unknowns, parameters;
    int slice;    /* the most roots in one item of work */
    uint64_t key; /* of the family and the options */
} edge_tracker;

/* For each target, the ends of the paths from `start` that did not diverge. Those that the tracker
 * calls failed are among them, since verify_root may still find them to be regular roots. */
start_set *edges_track(arena *a, const edge_tracker *r, const start_set *start,
                       const double complex *targets, int count);

#endif
