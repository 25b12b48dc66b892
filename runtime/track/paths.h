/* The device rounds as one call on host arrays, for the stages that find start roots. */
#ifndef RUNTIME_TRACK_PATHS_H
#define RUNTIME_TRACK_PATHS_H

#include "compiler/homotopy/family.h"
#include "runtime/track/rounds.h"

typedef struct paths_plan {
    const family *family;
    /* Generic parameters with some of their roots, at which pivots are planned. Without them the
     * tracker pivots as it goes. */
    const start_set *samples;
    const double *scales; /* [unknowns]: errors are relative to |x| + scale. NULL means 1. */
    double paths;         /* about how many there will be in all, which picks the device */
    int rounds;           /* on the device, at most; 0 for all of them */
    unsigned disabled;    /* LOCKSTEP_NO_... switches, beside those of the options */
    /* The kernels serve these paths alone. Unless they are very many, a CPU then compiles only the
     * tracker in double precision. */
    bool one_off;
    bool collisions_only; /* as in path_policy */
} paths_plan;

typedef struct paths paths;

paths *paths_open(arena *a, engine *e, const paths_plan *plan);

/* From now on paths begin with this round, for a caller that knows the earlier ones to fail. */
void paths_begin_at(paths *p, path_attempt round);

/* Tracks the roots of `start` along the straight line from its parameters to each of `instances`
 * targets. `ends` is [instances][start->count][unknowns], and `statuses` [instances][start->count].
 * All the paths that end at one root count as failed. */
void paths_track(paths *p, double complex *ends, uint8_t *statuses, const start_set *start,
                 const double complex *targets, int instances);

/* For a caller that goes on with the ends on the device. Each of these two takes one instance, and
 * gives a workspace whose memory lasts until the next call for the same paths. */
const tracker_workspace *paths_track_there(paths *p, const start_set *start,
                                           const double complex *target);
/* Only polishes the points, at their own parameters. */
const tracker_workspace *paths_polish_there(paths *p, const start_set *points);

device *paths_device(const paths *p);

#endif
