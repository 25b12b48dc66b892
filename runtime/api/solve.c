/* The public calls that give roots. */
#include "runtime/api/solver.h"

const char *lockstep_kind_name(lockstep_kind kind) {
    static const char *const names[] = {"none", "regular", "singular", "nonisolated"};
    return (unsigned)kind <= LOCKSTEP_NONISOLATED ? names[kind] : NULL;
}

static lockstep_status submit(lockstep_solver *solver, const lockstep_batch *batch,
                              const lockstep_arrays *arrays, lockstep_proofs *proofs,
                              lockstep_summary *summary, lockstep_error *error) {
    lockstep_summary own = {.device = LOCKSTEP_DEVICE_CPU};
    public_call call = {0};
    if (CALL_TRY(&call)) {
        engine_count_batch(call_solver(&call, solver)->engine);
        limits_solve(&solver->limits, &solver->solving, &solver->local, batch, arrays, proofs,
                     &own);
    }
    if (summary)
        *summary = own;
    return call_end(&call, error);
}

lockstep_status lockstep_solve(lockstep_solver *solver, const lockstep_batch *batch,
                               lockstep_summary *summary, lockstep_error *error) {
    return submit(solver, batch, NULL, NULL, summary, error);
}

lockstep_status lockstep_solve_certified(lockstep_solver *solver, const lockstep_batch *batch,
                                         lockstep_proofs *proofs, lockstep_summary *summary,
                                         lockstep_error *error) {
    return submit(solver, batch, NULL, proofs, summary, error);
}

lockstep_status lockstep_solve_arrays(lockstep_solver *solver, const lockstep_arrays *arrays,
                                      lockstep_summary *summary, lockstep_error *error) {
    const lockstep_batch batch = {arrays->count, arrays->parameters, .counts_only = !arrays->roots};
    return submit(solver, &batch, arrays, NULL, summary, error);
}

lockstep_status lockstep_solver_limit(lockstep_solver *solver, const lockstep_limits *limits,
                                      lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        solver_core *core = call_solver(&call, solver);
        limits_set(&solver->limits, core, limits);
    }
    return call_end(&call, error);
}

void lockstep_solver_left_out(const lockstep_solver *solver, lockstep_left_out *left_out) {
    *left_out = solver->limits.left_out;
}

lockstep_status lockstep_solver_slots(lockstep_solver *solver, size_t *slots,
                                      lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        *slots = solve_slots(call_solver(&call, solver));
    return call_end(&call, error);
}
