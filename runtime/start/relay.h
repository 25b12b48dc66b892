/* Tracks monodromy's batches, as work that the caller may share out or recall (lockstep_work). */
#ifndef RUNTIME_START_RELAY_H
#define RUNTIME_START_RELAY_H

#include "runtime/track/paths.h"

typedef struct relay {
    arena *arena; /* the tracker's, through which it fails */
    engine *engine;
    paths *tracker;
    int unknowns, parameters;
    int slice;    /* the most roots in one item of work */
    uint64_t key; /* of the family and the options */
} relay;

/* For each target, the ends of the paths from `start` that did not diverge. Those that the
 * tracker doubts are among them, since a pool judges more finely than it does. */
start_set *relay_track(arena *a, const relay *r, const start_set *start,
                       const double complex *targets, int count);

#endif
