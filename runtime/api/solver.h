/* The inside of a lockstep_solver. */
#ifndef RUNTIME_API_SOLVER_H
#define RUNTIME_API_SOLVER_H

#include "runtime/solve/solve.h"
#include "runtime/synth/synth.h"

/* Beside the core, it holds what each product keeps from one call to the next. */
struct lockstep_solver {
    solver_core core;
    root_finder solving;
    synthesiser synthesis;
};

/* Runs body(solver, context) as one public call: whatever fails an arena of the solver ends it. */
lockstep_status solver_call(lockstep_solver *handle, void (*body)(solver_core *, void *),
                            void *context, lockstep_error *error);

#endif
