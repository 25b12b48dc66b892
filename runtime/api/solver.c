/* Making and freeing solvers, and beginning a public call on one. */
#include "runtime/api/solver.h"

#include "runtime/ahead/ahead.h"
#include "runtime/api/system.h"
#include "runtime/device/bundle.h"

static const kernel_spec *bundled_specs(void *solver, int architecture, int *count) {
    return solver_bundled_specs(solver, architecture, count);
}

lockstep_status lockstep_solver_create(lockstep_solver **solver, const lockstep_system *system,
                                       const lockstep_options *options, lockstep_error *error) {
    *solver = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        if (!system)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no system to make a solver from");
        lockstep_solver *made = NEW(a, lockstep_solver, 1);
        made->core = (solver_core){a, .model = system->model, .engine = engine_create(a, options)};
        made->core.has_cubins = system->bundle && system->bundle->cubin_count;
        engine_set_bundled(made->core.engine,
                           (bundled_kernels){system->bundle, bundled_specs, &made->core});
        made->solving.solver = made->synthesis.solver = made->local.solver = &made->core;
        *solver = made;
    }
    return call_end(&call, error);
}

void lockstep_solver_free(lockstep_solver *solver) {
    if (solver)
        arena_free(solver->core.arena);
}

void lockstep_solver_evidence(const lockstep_solver *solver, lockstep_evidence *evidence) {
    *evidence = solver->core.evidence;
}

static void mark_idle(void *solver) {
    ((solver_core *)solver)->call = NULL;
}

solver_core *call_solver(public_call *call, lockstep_solver *handle) {
    solver_core *solver = handle ? &handle->core : NULL;
    if (!solver || solver->call)
        call_refuse(call, LOCKSTEP_BAD_INPUT,
                    solver ? "the solver is busy with another call" : "there is no solver");
    solver->start_seconds = 0;
    solver->compiled_before = engine_compiling(solver->engine, 0);
    solver->call = call_on(call, solver->arena);
    arena_defer(solver->call, mark_idle, solver);
    if (engine_options(solver->engine)->device == LOCKSTEP_DEVICE_GPU)
        device_choose(solver->call, solver->engine, 0, 0);
    return solver;
}
