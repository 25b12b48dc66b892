/* Steps along one path in projective space, with the step size and the precision that it needs. */
#ifndef RUNTIME_ADAPTIVE_STEPPER_H
#define RUNTIME_ADAPTIVE_STEPPER_H

#include "runtime/adaptive/history.h"
#include "runtime/adaptive/valley.h"

typedef struct stepper {
    ladder ladder;
    int rung;
    newton *newton; /* of that rung; it keeps the current point */
    history past;
    valley *valley; /* made on first need */
    bool narrow;    /* the path is in a valley */
    int troubles;   /* rejected steps that point to one */
    int *chart;     /* [groups]: the coordinate that is held at 1 */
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
} stepper;

stepper *stepper_create(arena *a, const homotopy *h, const member *m, const double complex *extras);

/* Leaves a start root, given by its unknowns, along the ray on which tau has imaginary part
 * `angle`. Each degree of `strictness` takes smaller steps. */
bool stepper_begin(stepper *t, const double complex *root, double angle, int strictness);

/* One step towards the time `goal`, or false if the path is stuck or needs more strictness.
 * `circling` holds the chart. */
bool stepper_step(stepper *t, double complex goal, bool circling);

static inline double complex stepper_time(const stepper *t) {
    return t->past.time[0];
}

/* About how far the path has yet to go, relative to the weights, and at most 1. */
double stepper_reach(const stepper *t);

/* One Newton iteration on any rung, counted as work. Returns the norm of the correction, which is
 * infinite if there is none. */
double stepper_iterate(stepper *t, newton *w, probe_kind kind);

/* Whether the path has had all the work that one may have. */
bool stepper_exhausted(const stepper *t);

/* A place on a path to come back to. */
typedef struct bookmark {
    stepper state;
    mpc_ptr point;
} bookmark;

bookmark stepper_mark(arena *a, const stepper *t);
void stepper_return(stepper *t, const bookmark *b);

#endif
