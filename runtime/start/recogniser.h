/* The device's part in a large search. It holds the known roots, and says of each polished point
 * whether it is one of them, or else a new root that is shown to be regular and not excluded. The
 * host checks only the points that are neither. */
#ifndef RUNTIME_START_RECOGNISER_H
#define RUNTIME_START_RECOGNISER_H

#include "runtime/kernels/track/recognise_arguments.h"
#include "runtime/start/fibre.h"
#include "runtime/track/paths.h"

typedef struct recogniser recogniser;

/* It follows the fibre as that grows. */
recogniser *recogniser_open(arena *a, paths *tracker, const fibre *known);

/* Each of these is [count]. */
typedef struct recognised_points {
    double complex *points; /* [count][unknowns], polished */
    uint8_t *statuses;      /* as polishing left them, whether or not two points are the same */
    float *errors;
    int32_t *answers; /* as in recognise_arguments */
} recognised_points;

/* Tracks some roots to the fibre's parameters, and recognises the ends. */
recognised_points recognise_ends(arena *a, recogniser *r, const start_set *from);

/* Polishes and recognises points that should be near roots of the fibre. */
recognised_points recognise_points(arena *a, recogniser *r, double complex *points, int count);

#endif
