/* The public calls on roots that are already found: derivatives, following, and branches. */
#include "runtime/api/solver.h"
#include "runtime/export/branch_plot.h"

struct lockstep_branches {
    lockstep_solver *solver;
    branch_set *set;
};

lockstep_status lockstep_differentiate(lockstep_solver *solver, const lockstep_arrays *arrays,
                                       size_t slots, lockstep_complex *jacobians,
                                       lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        local_differentiate(&solver->local, arrays, slots, jacobians);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_follow(lockstep_solver *solver, const lockstep_following *following,
                                lockstep_summary *summary, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        local_follow(&solver->local, following, NULL, summary);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_branches_create(lockstep_branches **branches, lockstep_solver *solver,
                                         bool for_plot, lockstep_error *error) {
    *branches = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        branch_set *set = branches_create(&solver->local, for_plot);
        *branches = COPY(set->arena, (&(lockstep_branches){solver, set}), 1);
    }
    return call_end(&call, error);
}

void lockstep_branches_free(lockstep_branches *branches) {
    if (branches)
        arena_free(branches->set->arena);
}

lockstep_status lockstep_branches_add(lockstep_branches *branches,
                                      const lockstep_complex *parameters,
                                      const lockstep_roots *roots, uint32_t *numbers,
                                      lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, branches->solver);
        branches_add(branches->set, parameters, roots, numbers);
    }
    return call_end(&call, error);
}

const lockstep_fold *lockstep_branches_folds(const lockstep_branches *branches, size_t *count,
                                             uint64_t *lost) {
    *count = branches->set->fold_count;
    if (lost)
        *lost = branches->set->lost;
    return branches->set->folds;
}

lockstep_status lockstep_branches_plot(lockstep_branches *branches, int parameter,
                                       const int *unknowns, int unknown_count, char **svg,
                                       lockstep_error *error) {
    *svg = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text t = {.arena = call_solver(&call, branches->solver)->call};
        branch_plot(&t, branches->set, parameter, unknowns, unknown_count);
        *svg = text_export(&t);
    }
    return call_end(&call, error);
}
