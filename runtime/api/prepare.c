/* The public calls that prepare a system ahead of time: its start roots, and its compiled solver.
 */
#include "runtime/ahead/ahead.h"
#include "runtime/api/solver.h"
#include "runtime/job/host.h"

static char *find_and_print(solver_core *solver) {
    arena *a = solver->call;
    const model *m = solver->model;
    if (!m->parameter_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no parameters, so it needs no start roots: `lockstep solve` solves it",
                   m->name);
    const generic_roots found =
        m->start.count
            ? start_roots_anew(a, solver->engine, m, solver_family(solver), host_solve_ab_initio)
            : *solver_start(solver);
    if (!found.set.count)
        arena_fail(a, LOCKSTEP_FAILED,
                   "generic instances of %s have no regular roots, so there is no start block: "
                   "`lockstep solve` solves each instance ab initio",
                   m->name);
    if (found.degenerate)
        engine_note(solver->engine, true,
                    "the block holds only the regular generic roots, so solving with it may miss "
                    "roots that solving without it finds");
    return start_block_print(a, m, &found, engine_options(solver->engine)->threads);
}

lockstep_status lockstep_start(lockstep_solver *solver, char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call))
        *result = find_and_print(call_solver(&call, solver));
    return call_end(&call, error);
}

lockstep_status lockstep_compile(lockstep_solver *solver, const lockstep_compilation *compilation,
                                 lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        ahead_compile(call_solver(&call, solver), compilation);
    return call_end(&call, error);
}
