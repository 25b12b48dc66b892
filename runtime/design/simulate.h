/* Checks a fitted linkage with the tracer of `analyze`, which shares no code with the fit. It works
 * on the numbers that will be printed, and gives every listed measure. */
#ifndef RUNTIME_DESIGN_SIMULATE_H
#define RUNTIME_DESIGN_SIMULATE_H

#include "runtime/analyze/branch.h"
#include "runtime/design/fitter.h"

/* The errors are in the units of the task's columns. One that is not asked is 0. */
typedef struct met_position {
    double input, errors[ERRORS];
} met_position;

/* Lengths are in the task's frame and unit, and angles in degrees. */
typedef struct found_design {
    const contender *contender;
    int number;
    bool moves; /* through its stroke on one branch, with no dead point or change point */
    joint_places at;
    double stroke, transmission, link_ratio, reach;
    double detour; /* in steps of the task, if that is limited and more than its errors explain */
    double rms_error, max_error, max_angle_error;
    double score;      /* the weighted error, in sizes of the task and radians */
    met_position *met; /* [positions] */
    /* By how much it breaks each constraint, and the zones of each kind of error; or 0. */
    double shortfalls[MOST_CONSTRAINTS], zone_shortfalls[ERRORS];
    int worst_positions[ERRORS];
    double shortfall; /* of all those and of the limits, in their own scales; a zone adds 1 more */
} found_design;

/* The design's `met` must have its room. */
void trial_simulate(arena *a, const design_request *r, const fit_trial *t, found_design *found);

/* The branch from the design's first position, or NULL if none can be traced. */
const driven_branch *design_trace(arena *a, const found_design *d);

/* ---- clearance.c ---- */

/* The least distance by which the linkage meets a constraint with regions, between two stations.
 * It is negative where the constraint is broken. */
double design_clearance(const design_request *r, const contender *c, const driven_branch *b,
                        int constraint, double from, double to);

#endif
