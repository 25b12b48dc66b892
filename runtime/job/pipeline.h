/* What the files of this folder share: a layout's trackers, how a job is to be run, and a worker.
 */
#ifndef RUNTIME_JOB_PIPELINE_H
#define RUNTIME_JOB_PIPELINE_H

#include "runtime/job/ends.h"
#include "runtime/job/job.h"
#include "runtime/track/tracker.h"

/* A stream and the arena that it fails into, kept from one job to the next. */
typedef struct seat {
    arena *arena;
    stream *stream;
} seat;

/* The kernels and streams of one device. */
typedef struct outfit {
    device *device;
    tracker **trackers; /* [parts] */
    seat *seats;
    int seat_count;
} outfit;

typedef struct pipeline {
    const layout *layout;
    tracker_programs *programs; /* [parts] */
    const program *images;
    int steps; /* as in the options */
    outfit outfits[DEVICE_GPU + 1];
} pipeline;

/* The solver must have a layout. */
pipeline *solver_pipeline(solver_core *solver);

/* A guess at the real operations that so many instances take. */
double pipeline_work(const pipeline *p, double instances);

/* Where one part's paths start from, and how they are tracked. */
typedef struct route {
    start_set start;
    const double *scales;
    strategy strategy;
    bool near; /* the start was moved to the job's instances */
} route;

/* How a job is run. It follows from the job and the options, and never from how the job is divided.
 */
typedef struct course {
    const pipeline *pipeline;
    outfit *outfit;
    engine *engine;
    const job *job;
    route *routes;   /* [parts] */
    double *scales;  /* [unknowns] of the whole family */
    start_set start; /* the whole family's roots that the routes start from */
    bool piloted;
    double failing; /* the share of paths that the pilot could not finish on the device */
    bool diverging; /* paths diverge in many of the pilot's instances */
    bool other_route;
    const host_programs *host_programs; /* NULL if the last round is not to run */
    _Atomic uint64_t done;              /* instances delivered so far */
} course;

/* A course is created, then its pilot runs if it has one, and then it is settled. */
course *course_create(solver_core *solver, const job *j);
void course_settle(solver_core *solver, course *c);

typedef struct worker {
    const course *course;
    chunk chunk;
    void *state;
    workspace *spaces;      /* [parts] */
    struct detour *detours; /* [parts], made on first need */
    double operations, single_operations;
    bool delivering; /* it holds the engine's lock */
} worker;

void worker_count_work(worker *w, int part, const rounds_result *result);

/* Chooses each part's route from a sample of the job's instances, which `w` loads. It also fills in
 * `failing` and `diverging`. */
void pilot_run(arena *a, course *c, worker *w);

/* The same roots at other parameters, or a set without roots if any of them got lost on the way.
 * The workspace is left with the old start. */
start_set route_moved(arena *a, workspace *w, const route *from, double complex *parameters);

/* Takes the instances that the rounds left short through the other route and the last round. Fills
 * in the chunk's short instances, and its counts of failed and diverged paths and complete
 * instances. */
void rescue_chunk(worker *w, const rounds_result *results);

/* The whole family's roots, one for each candidate, with their fates (FATE_...) if those are
 * wanted. */
double complex *candidates_expand(arena *a, const pipeline *p, uint8_t *fates,
                                  const part_ends *parts, const double complex *parameters);

const program *candidates_images(arena *a, const layout *l);

/* Uploads what kernels/candidate.h reads, apart from the parameters. */
found candidates_locate(arena *a, stream *s, const course *c, const workspace *spaces);

#endif
