/* The public call that compiles a solver ahead of time. */
#include "runtime/ahead/ahead.h"
#include "runtime/api/solver.h"

/* Whoever asks for a compiled solver means to use it often, so its own jobs are compiled too. */
static void compile_for_good(solver_core *solver, const lockstep_compilation *compilation) {
    ahead_compile(solver, compilation);
    engine_set_long_lived(solver->engine);
}

lockstep_status lockstep_compile(lockstep_solver *solver, const lockstep_compilation *compilation,
                                 lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        compile_for_good(call_solver(&call, solver), compilation);
    return call_end(&call, error);
}
