/* The adaptive-precision tracker: predictor-corrector steps along one path in projective space.
 *
 * Time is tau = -log rho, and the target lies at tau = infinity. Each group of coordinates has one
 * held at 1, which is its chart. The step size follows the predictor's error, and the precision
 * follows the condition number. */
#ifndef RUNTIME_ADAPTIVE_TRACKER_H
#define RUNTIME_ADAPTIVE_TRACKER_H

#include "runtime/adaptive/hermite.h"
#include "runtime/adaptive/high_order.h"

typedef struct adaptive_tracker {
    precision_levels levels;
    int level;
    int level_held_until; /* the step before which the precision is not lowered */
    newton *newton;       /* of that level; the point that it keeps is the latest on the path */
    hermite_predictor hermite;
    high_order *high_order; /* made on first need */
    bool patient;           /* the corrector allows for a curve of near-solutions */
    bool uses_high_order;
    int ill_conditioned_rejections; /* of short steps; many call for the high-order predictor */
    int *chart;                     /* [groups]: the coordinate that is held at 1 */
    /* [coordinates]. An unknown's error is relative to |x| + 1 in affine terms. A homogenising
     * coordinate's error is relative to that coordinate, however small it gets. */
    double *weights;
    double tolerance;  /* the error that predictions aim at */
    double step;       /* the next */
    double ideal_step; /* what the last should have been, to meet the tolerance exactly */
    /* log |det J| and its derivative by tau. The first needs one point in the present chart and the
     * second two, and `log_det_count` says how many there have been, up to two. */
    double log_det, log_det_rate;
    int log_det_count;
    double speed;     /* the weighted norm of the tangent */
    double condition; /* that of the probe, which estimates the condition number */
    double work;      /* so far on this path, in about nanoseconds */
    int steps;
    double complex *factors, *shifts; /* the last prediction: see hermite_predict */
    double complex *spare;            /* [2][coordinates] */
} adaptive_tracker;

adaptive_tracker *adaptive_create(arena *a, const host_system *h, const exact_parameters *m,
                                  const double complex *extras);

/* Leaves a start root, given by its unknowns, along the ray on which tau has imaginary part
 * `angle`. `tightness` is 0 on a path's first attempt, and each one more lowers the tolerance. */
bool adaptive_begin(adaptive_tracker *t, const double complex *root, double angle, int tightness);

/* Takes one step towards the time `goal`. Returns false if the path is stuck or has jumped. On a
 * circle of Cauchy's endgame the chart is held, so that the samples can be added up. */
bool adaptive_step(adaptive_tracker *t, double complex goal, bool on_circle);

static inline double complex adaptive_time(const adaptive_tracker *t) {
    return t->hermite.time[0];
}

static inline double adaptive_norm(const adaptive_tracker *t, const double complex *vector) {
    return weighted_norm(vector, t->weights, t->hermite.coordinates);
}

/* About how far the path has yet to go, in the weighted norm, and at most 1. Tolerances shrink with
 * it, because paths that end at one root are no further apart than that. */
static inline double adaptive_remaining(const adaptive_tracker *t) {
    return fmin(1, fmax(REMAINING_PER_SPEED * t->speed, exp(-creal(adaptive_time(t)))));
}

/* One Newton iteration at any precision, counted as work. Returns the norm of the correction, which
 * is infinite if the Jacobian is singular. */
double adaptive_iterate(adaptive_tracker *t, newton *w, probe_kind kind);

/* The work of one iteration in doubles. */
double adaptive_iteration_cost(const host_system *h);

/* Whether the path has had all the work that one may have. */
bool adaptive_exhausted(const adaptive_tracker *t);

/* A place on a path to come back to, with any tracker of the same homotopy. That keeps its own
 * count of work, so the work done in between still counts. */
typedef struct adaptive_snapshot {
    adaptive_tracker state;
    mpc_ptr point;
} adaptive_snapshot;

adaptive_snapshot adaptive_save(arena *a, const adaptive_tracker *t);
void adaptive_restore(adaptive_tracker *t, const adaptive_snapshot *saved);

#endif
