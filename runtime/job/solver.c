#include "runtime/job/solver.h"

#include "runtime/job/host.h"
#include "runtime/job/restricted.h"
#include "runtime/start/identities.h"

const family *solver_family(solver_core *solver) {
    if (!solver->family)
        solver->family = family_of_model(solver->arena, solver->model);
    return solver->family;
}

/* A whole family that comes with its roots, or with their number, is a surer way to those of a
 * smaller one than a new search, whose monodromy could miss a component. */
static bool start_from_whole(solver_core *solver, irregular_roots *irregular) {
    const model *m = solver->model;
    const lockstep_options *o = engine_options(solver->engine);
    if (!m->whole || m->start.count || o->method != LOCKSTEP_METHOD_AUTO || o->expected ||
        o->disabled & LOCKSTEP_NO_EXCLUSIONS || !(m->whole->start.count || m->whole->expected) ||
        (m->rounded && m->equation_count > m->unknown_count))
        return false;
    solver_core *whole = NEW(solver->arena, solver_core, 1);
    *whole = (solver_core){solver->arena, solver->call, m->whole, .engine = solver->engine};
    if (solver_layout(whole) &&
        restricted_start(solver, whole, 1, true, irregular) == RESTRICTION_IRREGULAR)
        solver->start = NULL;
    solver->start_seconds += whole->start_seconds;
    if (solver->start)
        engine_note(solver->engine, false, "%s", solver->start->origin);
    return solver->start;
}

/* Monodromy finds no singular root, and without a count it does not know that it lacks any. */
static void allow_for_singular(engine *e, generic_roots *roots, const irregular_roots *known) {
    int singular = 0;
    for (int k = 0; k < known->set.count; k++)
        singular += known->labels[k].kind == LOCKSTEP_SINGULAR;
    if (roots->degenerate || roots->missing || !singular)
        return;
    roots->missing = singular;
    roots->basis = LOCKSTEP_BASIS_NONE;
    engine_note(e, true,
                "the fixed values give every instance singular roots that no start root leads to, "
                "so none is complete; give those values as parameters");
}

const generic_roots *solver_start(solver_core *solver) {
    irregular_roots irregular = {0};
    if (solver->start || start_from_whole(solver, &irregular))
        return solver->start;
    const family *f = solver_family(solver);
    double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    generic_roots roots =
        start_roots(solver->arena, solver->engine, solver->model, f, host_solve_ab_initio);
    allow_for_singular(solver->engine, &roots, &irregular);
    solver->start_seconds +=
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
    if (roots->degenerate || !roots->set.count)
        return NULL;
    const unsigned disabled = engine_options(solver->engine)->disabled;
    layout *l =
        roots->report && roots->report->arranged
            ? layout_of_arranged(solver->arena, solver->model, solver->family, &roots->set,
                                 roots->report->orbits, disabled)
            : layout_create(solver->arena, solver->model, solver->family, &roots->set, disabled);
    l->missing = roots->missing;
    if (!solver->model->task.positions)
        identities_find(solver->arena, solver->engine, solver->model, l);
    solver->layout = l;
    return solver->layout;
}

const job_programs *solver_programs(solver_core *solver) {
    if (solver->programs)
        return solver->programs;
    arena *a = solver->arena;
    const layout *l = solver_layout(solver);
    const lockstep_options *o = engine_options(solver->engine);
    double began = engine_clock();
    job_programs *p = NEW(a, job_programs, 1);
    *p = (job_programs){l, NEW(a, tracker_programs, l->part_count),
                        group_images_program(a, &l->images, l->family->unknowns), o->steps};
    for (int part = 0; part < l->part_count; part++)
        p->programs[part] = tracker_compile(a, solver->engine, l->parts[part].family,
                                            &l->parts[part].start, o->disabled, &l->images);
    engine_compiling(solver->engine, engine_clock() - began);
    return solver->programs = p;
}

const start_plan *solver_start_plan(solver_core *solver) {
    if (solver->ab_initio)
        return solver->ab_initio;
    lockstep_method method = engine_options(solver->engine)->method;
    if (method == LOCKSTEP_METHOD_MONODROMY && !solver->model->parameter_count)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "monodromy moves parameters, and this system has none");
    const start_plan plan = start_plan_within(
        solver->arena, solver->engine, solver_family(solver),
        method == LOCKSTEP_METHOD_MONODROMY ? LOCKSTEP_METHOD_AUTO : method, INFINITY);
    start_plan_require(solver->call, &plan, solver->model->name);
    return solver->ab_initio = COPY(solver->arena, &plan, 1);
}

double job_work(const job_programs *p, double instances) {
    double work = 0;
    for (int part = 0; part < p->layout->part_count; part++)
        work += tracker_work(&p->programs[part], instances * p->layout->parts[part].start.count,
                             p->steps);
    return work;
}
