/* The inside of a lockstep_solver. What it holds is made on first need and kept. */
#ifndef RUNTIME_SOLVER_H
#define RUNTIME_SOLVER_H

#include "runtime/device/device.h"
#include "runtime/start/layout.h"
#include "runtime/start/start.h"

struct lockstep_solver {
    arena *arena;
    arena *call; /* scratch for the public call that is running */
    const model *model;
    const struct bundle *bundle; /* that the system came from, or NULL */
    engine *engine;
    const family *family;
    const generic_roots *start;
    const layout *layout;
    const struct careful *careful;
    struct synthesis_plan *synthesis;
    struct refinement *refinement;
    struct pipeline *pipeline;
    kernel *assemblers[DEVICE_GPU + 1];
    double start_seconds, compiled_before; /* in this call, and before it */
};

/* Runs body(solver, context) as one public call: whatever fails an arena of the solver ends it. */
lockstep_status solver_call(lockstep_solver *solver, void (*body)(lockstep_solver *, void *),
                            void *context, lockstep_error *error);

/* Fills in the device, which is NULL for the host alone, and the time spent before solving. */
void solver_report(lockstep_solver *solver, const device *d, lockstep_summary *summary);

const family *solver_family(lockstep_solver *solver);
const generic_roots *solver_start(lockstep_solver *solver);
const struct careful *solver_careful(lockstep_solver *solver);

/* NULL if there are no parameters, or if generic members are degenerate or have no roots. */
const layout *solver_layout(lockstep_solver *solver);

/* Every kernel that solving or synthesising a full task may need, in the call's scratch. */
const kernel_spec *solver_kernel_specs(lockstep_solver *solver, int *count);

#endif
