/* The inside of a lockstep_solver. */
#ifndef RUNTIME_API_SOLVER_H
#define RUNTIME_API_SOLVER_H

#include "runtime/api/call.h"
#include "runtime/solve/limits.h"
#include "runtime/synth/synth.h"

/* Beside the core, it holds what each product keeps from one call to the next. */
struct lockstep_solver {
    solver_core core;
    root_finder solving;
    solve_limits limits;
    local_work local;
    synthesiser synthesis;
    const generic_roots *found; /* by lockstep_start and its kin */
};

/* Gives a call on a solver its arena, as the core's `call`. Fails if the solver is busy. */
solver_core *call_solver(public_call *call, lockstep_solver *handle);

#endif
