#include "runtime/solver.h"

#include "runtime/careful/careful.h"
#include "runtime/system.h"

#include <stdio.h>

static bool create_guarded(arena *a, lockstep_solver **solver, const lockstep_system *system,
                           const lockstep_options *options, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    if (!system)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no system to make a solver from");
    lockstep_solver *made = NEW(a, lockstep_solver, 1);
    *made = (lockstep_solver){a, .model = system->model, .bundle = system->bundle,
                              .engine = engine_create(a, options)};
    engine_set_solver(made->engine, made);
    *solver = made;
    return arena_done(a);
}

lockstep_status lockstep_solver_create(lockstep_solver **solver, const lockstep_system *system,
                                       const lockstep_options *options, lockstep_error *error) {
    lockstep_error own;
    *solver = NULL;
    arena *a = arena_create();
    bool ok = a ? create_guarded(a, solver, system, options, &own) : error_no_memory(&own);
    if (!ok)
        arena_free(a);
    return error_finish(error, &own, ok);
}

void lockstep_solver_free(lockstep_solver *solver) {
    if (solver)
        arena_free(solver->arena);
}

static bool call_guarded(lockstep_solver *solver, void (*body)(lockstep_solver *, void *),
                         void *context, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(solver->arena, &guard, error))
        return false;
    solver->call = arena_child(solver->arena);
    if (engine_options(solver->engine)->device == LOCKSTEP_DEVICE_GPU)
        device_choose(solver->call, solver->engine, 0, 0);
    body(solver, context);
    return arena_done(solver->arena);
}

lockstep_status solver_call(lockstep_solver *solver, void (*body)(lockstep_solver *, void *),
                            void *context, lockstep_error *error) {
    lockstep_error own;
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

void solver_report(lockstep_solver *solver, const device *d, lockstep_summary *summary) {
    bool gpu = d && device_kind_of(d) == DEVICE_GPU;
    summary->device = gpu ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU;
    summary->interpreted = !d || device_kind_of(d) == DEVICE_INTERPRETER;
    (void)snprintf(summary->device_name, sizeof summary->device_name, "%s",
                   d ? device_name(d) : "interpreted");
    summary->start_seconds = solver->start_seconds;
    summary->compile_seconds = engine_compiling(solver->engine, 0) - solver->compiled_before;
}

const family *solver_family(lockstep_solver *solver) {
    if (!solver->family)
        solver->family = family_of_model(solver->arena, solver->model);
    return solver->family;
}

const generic_roots *solver_start(lockstep_solver *solver) {
    if (solver->start)
        return solver->start;
    const family *f = solver_family(solver);
    double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    generic_roots roots = start_roots(solver->arena, solver->engine, solver->model, f);
    solver->start_seconds =
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    return solver->start = COPY(solver->arena, &roots, 1);
}

const careful *solver_careful(lockstep_solver *solver) {
    if (!solver->careful)
        solver->careful = careful_create(solver->arena, solver_family(solver));
    return solver->careful;
}

const layout *solver_layout(lockstep_solver *solver) {
    if (solver->layout || !solver_family(solver)->parameters)
        return solver->layout;
    const generic_roots *roots = solver_start(solver);
    if (!roots->degenerate && roots->set.count)
        solver->layout = layout_create(solver->arena, solver->model, solver->family, &roots->set,
                                       engine_options(solver->engine)->disabled);
    return solver->layout;
}
