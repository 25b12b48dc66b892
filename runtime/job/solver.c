#include "runtime/job/solver.h"

#include "runtime/job/host.h"

#include <stdio.h>

void solver_report(solver_core *solver, const device *d, lockstep_summary *summary) {
    bool gpu = d && device_kind_of(d) == DEVICE_GPU;
    summary->device = gpu ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU;
    summary->interpreted = !d || device_kind_of(d) == DEVICE_INTERPRETER;
    (void)snprintf(summary->device_name, sizeof summary->device_name, "%s",
                   d ? device_name(d) : "interpreted");
    summary->start_seconds = solver->start_seconds;
    summary->compile_seconds = engine_compiling(solver->engine, 0) - solver->compiled_before;
}

const family *solver_family(solver_core *solver) {
    if (!solver->family)
        solver->family = family_of_model(solver->arena, solver->model);
    return solver->family;
}

const generic_roots *solver_start(solver_core *solver) {
    if (solver->start)
        return solver->start;
    const family *f = solver_family(solver);
    double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    generic_roots roots =
        start_roots(solver->arena, solver->engine, solver->model, f, host_solve_ab_initio);
    solver->start_seconds =
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    return solver->start = COPY(solver->arena, &roots, 1);
}

const host_programs *solver_host_programs(solver_core *solver) {
    if (!solver->host_programs)
        solver->host_programs = host_programs_create(solver->arena, solver_family(solver));
    return solver->host_programs;
}

const layout *solver_layout(solver_core *solver) {
    if (solver->layout || !solver_family(solver)->parameters)
        return solver->layout;
    const generic_roots *roots = solver_start(solver);
    if (!roots->degenerate && roots->set.count)
        solver->layout = layout_create(solver->arena, solver->model, solver->family, &roots->set,
                                       engine_options(solver->engine)->disabled);
    return solver->layout;
}
