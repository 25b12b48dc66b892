/* The public calls that prepare a system ahead of time: its start roots, and its compiled solver.
 */
#include "runtime/ahead/ahead.h"
#include "runtime/api/solver.h"
#include "runtime/certify/certify.h"
#include "runtime/job/host.h"

static char *find_and_print(solver_core *solver, uint64_t *roots, lockstep_proofs *proofs) {
    arena *a = solver->call;
    const model *m = solver->model;
    if (!m->parameter_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no parameters, so it needs no start roots: `lockstep solve` solves it",
                   m->name);
    const int threads = engine_options(solver->engine)->threads;
    const certifier *prover = proofs ? certifier_create(solver, false) : NULL;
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
    if (roots)
        *roots = (uint64_t)(found.set.count - found.excluded);
    if (proofs) {
        point_batch points = {1, (size_t)found.set.count, found.set.parameters,
                              .values = found.set.roots};
        *proofs = certify_points(a, prover, &points, threads);
        proofs->certificates = NULL;
    }
    return start_block_print(a, m, &found, threads);
}

lockstep_status lockstep_start(lockstep_solver *solver, char **result, lockstep_error *error) {
    return lockstep_start_certified(solver, result, NULL, NULL, error);
}

lockstep_status lockstep_start_certified(lockstep_solver *solver, char **result, uint64_t *roots,
                                         lockstep_proofs *proofs, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call))
        *result = find_and_print(call_solver(&call, solver), roots, proofs);
    return call_end(&call, error);
}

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
