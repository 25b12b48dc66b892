/* Making and freeing solvers, and the frame of every public call on one. */
#include "runtime/api/solver.h"

#include "runtime/ahead/ahead.h"
#include "runtime/api/handle.h"
#include "runtime/api/system.h"

static const kernel_spec *bundled_specs(void *solver, int *count) {
    return solver_bundled_specs(solver, count);
}

typedef struct create_call {
    lockstep_solver **result;
    const lockstep_system *system;
    const lockstep_options *options;
} create_call;

static void create_body(arena *a, arena *scratch, void *context) {
    const create_call *call = context;
    if (!call->system)
        arena_fail(scratch, LOCKSTEP_BAD_INPUT, "there is no system to make a solver from");
    lockstep_solver *made = NEW(a, lockstep_solver, 1);
    engine *e = engine_create(a, call->options);
    made->core = (solver_core){a, .model = call->system->model, .engine = e};
    engine_set_bundled(e, (bundled_kernels){call->system->bundle, bundled_specs, &made->core});
    made->solving.solver = made->synthesis.solver = &made->core;
    *call->result = made;
}

lockstep_status lockstep_solver_create(lockstep_solver **solver, const lockstep_system *system,
                                       const lockstep_options *options, lockstep_error *error) {
    *solver = NULL;
    return handle_create(create_body, &(create_call){solver, system, options}, error);
}

void lockstep_solver_free(lockstep_solver *solver) {
    if (solver)
        arena_free(solver->core.arena);
}

static bool call_guarded(solver_core *solver, void (*body)(solver_core *, void *), void *context,
                         lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(solver->arena, &guard, error))
        return false;
    solver->call = arena_child(solver->arena);
    if (engine_options(solver->engine)->device == LOCKSTEP_DEVICE_GPU)
        device_choose(solver->call, solver->engine, 0, 0);
    body(solver, context);
    return arena_done(solver->arena);
}

lockstep_status solver_call(lockstep_solver *handle, void (*body)(solver_core *, void *),
                            void *context, lockstep_error *error) {
    lockstep_error own;
    solver_core *solver = handle ? &handle->core : NULL;
    if (!solver || solver->call) {
        error_set(&own, LOCKSTEP_BAD_INPUT,
                  solver ? "the solver is busy with another call" : "there is no solver");
        return error_finish(error, &own, false);
    }
    solver->start_seconds = 0;
    solver->compiled_before = engine_compiling(solver->engine, 0);
    bool ok = call_guarded(solver, body, context, &own);
    arena_free(solver->call);
    solver->call = NULL;
    return error_finish(error, &own, ok);
}
