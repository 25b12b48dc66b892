/* The public call that compiles ahead of time. */
#include "runtime/ahead/ahead.h"
#include "runtime/api/solver.h"

static void compile(solver_core *solver, void *compilation) {
    ahead_compile(solver, compilation);
}

lockstep_status lockstep_compile(lockstep_solver *solver, const lockstep_compilation *compilation,
                                 lockstep_error *error) {
    return solver_call(solver, compile, (void *)compilation, error);
}
