/* The search for the mechanisms that do a task best: what lockstep_search_run does.
 *
 * It is counted in work and never in time. Each batch of trials has a random stream of its own, and
 * no trial's fit depends on its neighbours, so the threads do not change the result. */
#ifndef RUNTIME_DESIGN_SEARCH_H
#define RUNTIME_DESIGN_SEARCH_H

#include "compiler/linkage/fit_programs.h"
#include "compiler/topology/atlas.h"
#include "runtime/analyze/sketch.h"
#include "runtime/design/target.h"
#include "runtime/device/device.h"
#include "support/random.h"

typedef struct design_request {
    design_target target;
    bool closed;
    int links, sliders, top, effort;
    double transmission, link_ratio, reach; /* in degrees, and in sizes; the last two may be inf */
} design_request;

/* One topology, made ready to fit. */
typedef struct contender {
    lockstep_topology described;
    const mechanism *mechanism;
    int dimensions, output; /* the second is a link */
    int point, pivot;     /* the traced joint, or else a function's output pivot; the other is -1 */
    bool angled;          /* the task gives the output's angles */
    kernel_spec specs[2]; /* to screen, and to fit */
    device *device;
    kernel *screen, *fit;
} contender;

/* runtime/kernels/design/trials.h lays out the rows. */
typedef struct fit_trial {
    const contender *contender;
    double *rows;
    int number; /* in the order of drawing, which settles ties */
} fit_trial;

/* A trial that has passed its simulation. Lengths are in the task's frame and unit. */
typedef struct found_design {
    const contender *contender;
    joint_places at;
    double stroke, transmission; /* degrees */
    double rms_error, max_error, max_angle_error, link_ratio;
    double score; /* the weighted error, in sizes of the task and radians */
    int number;
} found_design;

/* Best first, with no near-copies. */
const found_design *design_search(arena *a, engine *e, const design_request *r, int *count);

/* ---- trials.c ---- */

contender contender_create(arena *a, const atlas_entry *entry, lockstep_task_kind kind);

/* Chooses its device, for about so many evaluations of a trial. */
void contender_load(arena *a, engine *e, contender *c, double evaluations);

static inline double complex trial_dimension(const fit_trial *t, int joint) {
    const double *parts = t->rows + TRIAL_VARIABLES + 1 + 2 * joint;
    return CMPLX(parts[0], parts[1]);
}

int trial_rows(const design_request *r, const contender *c);

/* Fills in a random linkage, with a stroke and with its shares. */
void trial_draw(const design_request *r, const fit_trial *t, random_state *random);

/* Fits trials of one contender in one launch. With no evaluations, it screens them. */
void trials_run(arena *a, const design_request *r, const fit_trial *trials, int count,
                int evaluations, double penalty);

/* ---- simulate.c ---- */

/* Traces the trial's linkage as `analyze` would. Returns whether it makes its stroke on one branch
 * and within the limits, and if so measures it. */
bool trial_simulate(arena *a, const design_request *r, const fit_trial *t, found_design *found);

bool trials_are_near_copies(const fit_trial *one, const fit_trial *other);

/* ---- listing.c ---- */

lockstep_table designs_table(arena *a, lockstep_task_kind kind, const found_design *designs,
                             int count);

/* As a .poly file whose joints are all placed. */
void design_print(text *to, const found_design *d);

#endif
