/* Steps along one path in projective space, with the step size and the precision that it needs. */
#ifndef RUNTIME_ADAPTIVE_TRACKER_H
#define RUNTIME_ADAPTIVE_TRACKER_H

#include "runtime/adaptive/hermite.h"
#include "runtime/adaptive/high_order.h"

typedef struct adaptive_tracker {
    precision_levels levels;
    int level;
    newton *newton; /* of that rung; it keeps the current point */
    hermite_predictor past;
    high_order *high_order; /* made on first need */
    bool narrow;            /* the path is in a valley */
    int troubles;           /* rejected steps that point to one */
    int *chart;             /* [groups]: the coordinate that is held at 1 */
    /* [coordinates]. Errors are relative to |x| + 1 in the unknowns, so they are relative to itself
     * in a homogenising coordinate, however small that gets. */
    double *weights;
    double tolerance;   /* the error that predictions aim at */
    double step, ideal; /* the next, and what the last should have been */
    /* log |det| of the Jacobian and its rate, as far as `measured` points in this chart give them
     */
    double volume, volume_rate;
    int measured;
    double speed;     /* the weighted norm of the tangent */
    double condition; /* and of the probe */
    double work;      /* so far on this path, in about nanoseconds */
    int steps;
    int held_until; /* the step before which the precision is not lowered */
    double complex *factors, *shifts, *spare;
} adaptive_tracker;

adaptive_tracker *adaptive_create(arena *a, const host_system *h, const exact_parameters *m,
                                  const double complex *extras);

/* Leaves a start root, given by its unknowns, along the ray on which tau has imaginary part
 * `angle`. Each degree of `strictness` takes smaller steps. */
bool adaptive_begin(adaptive_tracker *t, const double complex *root, double angle, int strictness);

/* One step towards the time `goal`, or false if the path is stuck or needs more strictness.
 * `circling` holds the chart. */
bool adaptive_step(adaptive_tracker *t, double complex goal, bool circling);

static inline double complex adaptive_time(const adaptive_tracker *t) {
    return t->past.time[0];
}

/* About how far the path has yet to go, relative to the weights, and at most 1. */
double adaptive_remaining(const adaptive_tracker *t);

/* One Newton iteration on any rung, counted as work. Returns the norm of the correction, which is
 * infinite if there is none. */
double adaptive_iterate(adaptive_tracker *t, newton *w, probe_kind kind);

/* Whether the path has had all the work that one may have. */
bool adaptive_exhausted(const adaptive_tracker *t);

/* A place on a path to come back to. */
typedef struct adaptive_snapshot {
    adaptive_tracker state;
    mpc_ptr point;
} adaptive_snapshot;

adaptive_snapshot adaptive_save(arena *a, const adaptive_tracker *t);
void adaptive_restore(adaptive_tracker *t, const adaptive_snapshot *b);

#endif
