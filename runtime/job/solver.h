/* What a solver makes of its system for any job. Each piece is made on first need and kept. */
#ifndef RUNTIME_JOB_SOLVER_H
#define RUNTIME_JOB_SOLVER_H

#include "runtime/start/layout.h"
#include "runtime/start/start.h"
#include "runtime/track/tracker.h"

/* The programs with which a device tracks a layout's paths. */
typedef struct job_programs {
    const layout *layout;
    tracker_programs *programs; /* [parts] */
    const program *images;
    int steps; /* as in the options */
} job_programs;

/* A stream, and the arena that it fails into. */
typedef struct worker_stream {
    arena *arena;
    stream *stream;
} worker_stream;

/* The kernels and streams of one device, kept from one job to the next. */
typedef struct device_context {
    device *device;
    tracker **trackers;                  /* [parts] */
    const struct stage_kernels **stages; /* [parts], each made on first need */
    worker_stream *streams;
    int stream_count;
} device_context;

typedef struct solver_core {
    arena *arena;
    arena *call; /* scratch for the public call that is running */
    const model *model;
    engine *engine;
    bool has_cubins; /* from a bundle, for its own kernels and no others */
    const family *family;
    const generic_roots *start;
    const generic_roots *coefficient_start; /* where it is solved in its coefficients' family */
    const layout *layout;
    const start_plan *ab_initio;
    const host_programs *host_programs;
    const job_programs *programs;
    const struct stage_chain *stages; /* [parts] */
    const uint32_t *diverging;        /* [parts]: the paths that diverge for a generic task */
    device_context contexts[DEVICE_GPU + 1];
    /* The estimated operations of all its jobs, which together may repay compiling. */
    double work_so_far;
    uint64_t budget;                       /* of the call that is running, as in lockstep_limits */
    lockstep_evidence evidence;            /* of every job so far */
    double start_seconds, compiled_before; /* in this call, and before it */
} solver_core;

const family *solver_family(solver_core *solver);
const generic_roots *solver_start(solver_core *solver);
const host_programs *solver_host_programs(solver_core *solver);

/* NULL if there are no parameters, or if generic members are degenerate or have no roots. Each
 * instance is then solved ab initio, since a special one may have more roots. */
const layout *solver_layout(solver_core *solver);

/* For a solver with a layout, and for one without. */
const job_programs *solver_programs(solver_core *solver);
const start_plan *solver_start_plan(solver_core *solver);

/* A guess at the real operations that so many instances take. */
double job_work(const job_programs *p, double instances);

/* Whether generic instances may have roots beside those that the start roots lead to, and there
 * are rounds enough to do anything about it: see path_policy. */
static inline bool solver_has_strays(const solver_core *s) {
    const int rounds = engine_options(s->engine)->rounds;
    return (!rounds || rounds >= DEVICE_ROUNDS) && s->start->basis != LOCKSTEP_BASIS_BOUND &&
           s->start->basis != LOCKSTEP_BASIS_EXACT_COUNT;
}

#endif
