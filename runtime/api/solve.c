/* The public calls that give roots. */
#include "runtime/api/solver.h"

typedef struct solve_call {
    lockstep_solver *handle;
    const lockstep_batch *batch;
    const lockstep_arrays *arrays;
    lockstep_summary summary;
} solve_call;

const char *lockstep_kind_name(lockstep_kind kind) {
    static const char *const names[] = {"none", "regular", "singular", "nonisolated"};
    return (unsigned)kind <= LOCKSTEP_NONISOLATED ? names[kind] : NULL;
}

static void solve(solver_core *solver, void *context) {
    (void)solver;
    solve_call *call = context;
    solve_run(&call->handle->solving, call->batch, call->arrays, &call->summary);
}

static lockstep_status submit(lockstep_solver *solver, const lockstep_batch *batch,
                              const lockstep_arrays *arrays, lockstep_summary *summary,
                              lockstep_error *error) {
    solve_call call = {solver, batch, arrays, {.device = LOCKSTEP_DEVICE_CPU}};
    lockstep_status status = solver_call(solver, solve, &call, error);
    if (summary)
        *summary = call.summary;
    return status;
}

lockstep_status lockstep_solve(lockstep_solver *solver, const lockstep_batch *batch,
                               lockstep_summary *summary, lockstep_error *error) {
    return submit(solver, batch, NULL, summary, error);
}

lockstep_status lockstep_solve_arrays(lockstep_solver *solver, const lockstep_arrays *arrays,
                                      lockstep_summary *summary, lockstep_error *error) {
    const lockstep_batch batch = {arrays->count, arrays->parameters, .counts_only = !arrays->roots};
    return submit(solver, &batch, arrays, summary, error);
}

static void count_slots(solver_core *solver, void *context) {
    *(size_t *)context = solve_slots(solver);
}

lockstep_status lockstep_solver_slots(lockstep_solver *solver, size_t *slots,
                                      lockstep_error *error) {
    return solver_call(solver, count_slots, slots, error);
}
