/* The inside of a solver_core. What it holds is made on first need and kept. */
#ifndef RUNTIME_JOB_SOLVER_H
#define RUNTIME_JOB_SOLVER_H

#include "runtime/device/device.h"
#include "runtime/start/layout.h"
#include "runtime/start/start.h"

typedef struct solver_core {
    arena *arena;
    arena *call; /* scratch for the public call that is running */
    const model *model;
    engine *engine;
    const family *family;
    const generic_roots *start;
    const layout *layout;
    const struct host_programs *host_programs;
    struct pipeline *pipeline;
    kernel *assemblers[DEVICE_GPU + 1];
    double start_seconds, compiled_before; /* in this call, and before it */
} solver_core;

/* Fills in the device, which is NULL for the host alone, and the time spent before solving. */
void solver_report(solver_core *solver, const device *d, lockstep_summary *summary);

const family *solver_family(solver_core *solver);
const generic_roots *solver_start(solver_core *solver);
const struct host_programs *solver_host_programs(solver_core *solver);

/* NULL if there are no parameters, or if generic members are degenerate or have no roots. */
const layout *solver_layout(solver_core *solver);

#endif
