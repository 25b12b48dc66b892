/* The kernels that follow one family's paths on one device. */
#ifndef RUNTIME_TRACK_TRACKER_H
#define RUNTIME_TRACK_TRACKER_H

#include "compiler/homotopy/group_images.h"
#include "compiler/homotopy/homotopy.h"
#include "runtime/track/rounds.h"
#include "runtime/track/teams.h"

typedef struct tracker_programs {
    const homotopy *homotopy;
    /* One number for a root, the same for all of its images, from x, the parameters and the scales.
     */
    const program *key;
    const program *sensitive_key; /* the same, with what an error does to it */
    bool symmetric;               /* there are images besides the root itself */
    bool seldom_polished;         /* so that a CPU interprets that kernel */
} tracker_programs;

/* `samples` and `images` may be NULL. */
tracker_programs tracker_compile(arena *a, engine *e, const family *f, const start_set *samples,
                                 unsigned disabled, const group_images *images);

/* Whether a stage can ever run for these programs. */
bool tracker_has_stage(const tracker_programs *p, tracker_stage stage);

/* A stage that cannot run repeats the spec of STAGE_COMPARE, so a bundle gains nothing by it. */
void tracker_specs(arena *a, kernel_spec specs[STAGE_COUNT], const tracker_programs *p,
                   team_room room);

/* The team of STAGE_TRACK_SINGLE, STAGE_TRACK or STAGE_POLISH. */
team_choice tracker_team(arena *a, const tracker_programs *p, tracker_stage stage, team_room room);

tracker *tracker_open(arena *a, device *d, const tracker_programs *p);

/* The real operations of one turn of the tracker, roughly. */
double tracker_solve_work(const tracker_programs *p);

/* A guess at the real operations that so many paths take, for choosing a device. `steps` is 0
 * unless they are equal. */
double tracker_work(const tracker_programs *p, double paths, int steps);

/* Errors are relative to |x| + scale, and the scale of an unknown is its median size in `set`. */
double *tracker_scales(arena *a, const start_set *set, int unknowns);

/* The first round that the options ask for, if a pilot does not choose another. `single` says
 * whether single precision is on offer, which it never is in the interpreter. */
path_policy tracker_policy(const lockstep_options *options, bool single);

/* Puts the kernels that nearly every chunk needs in `list`, and returns how many they are. */
int tracker_first_needed(kernel **list, const tracker *t, const path_policy *s);

#endif
