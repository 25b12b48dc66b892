/* The public calls that find, estimate and write a system's start roots. */
#include "runtime/api/solver.h"
#include "runtime/certify/certify.h"
#include "runtime/job/host.h"
#include "support/text.h"

static void require_parameters(const solver_core *solver) {
    if (!solver->model->parameter_count)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "%s has no parameters, so it needs no start roots: `lockstep solve` solves it",
                   solver->model->name);
}

/* They take no notice of a start block, and are kept from one call to the next. */
static const generic_roots *found_roots(lockstep_solver *handle) {
    solver_core *solver = &handle->core;
    const model *m = solver->model;
    if (handle->found)
        return handle->found;
    require_parameters(solver);
    const generic_roots found = m->start.count
                                    ? start_roots_anew(solver->arena, solver->engine, m,
                                                       solver_family(solver), host_solve_ab_initio)
                                    : *solver_start(solver);
    if (!found.set.count)
        arena_fail(solver->call, LOCKSTEP_FAILED,
                   "generic instances of %s have no regular roots, so there is no start block: "
                   "`lockstep solve` solves each instance ab initio",
                   m->name);
    if (found.degenerate)
        engine_note(solver->engine, true,
                    "the block holds only the regular generic roots, so solving with it may miss "
                    "roots that solving without it finds");
    return handle->found = COPY(solver->arena, &found, 1);
}

static lockstep_estimate find_and_prove(lockstep_solver *handle, lockstep_proofs *proofs) {
    solver_core *solver = &handle->core;
    require_parameters(solver);
    certifier *prover = proofs ? certifier_create(solver, false) : NULL;
    const generic_roots *found = found_roots(handle);
    if (proofs) {
        certifier_expect(solver->call, prover, (size_t)found->set.count);
        point_batch points = {1, (size_t)found->set.count, found->set.parameters,
                              .values = found->set.roots};
        *proofs =
            certify_points(solver->call, prover, &points, engine_options(solver->engine)->threads);
        proofs->certificates = NULL;
    }
    return start_estimate_of(found);
}

lockstep_status lockstep_start_find(lockstep_solver *solver, lockstep_estimate *estimate,
                                    lockstep_proofs *proofs, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        const lockstep_estimate found = find_and_prove(solver, proofs);
        if (estimate)
            *estimate = found;
    }
    return call_end(&call, error);
}

static void write_roots(lockstep_solver *handle, const lockstep_start_output *output) {
    solver_core *solver = &handle->core;
    if (!output || !output->write)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT, "there is no function to write with");
    const generic_roots *found = found_roots(handle);
    if (output->binary)
        start_write_binary(solver->call, solver->engine, solver->model, solver_family(solver),
                           found, output);
    else
        start_write_block(solver->call, solver->engine, solver->model, found, output);
}

lockstep_status lockstep_start_write(lockstep_solver *solver, const lockstep_start_output *output,
                                     lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        write_roots(solver, output);
    }
    return call_end(&call, error);
}

static bool append(void *block, const void *data, size_t length) {
    text_append(block, data, length);
    return true;
}

static char *find_and_print(lockstep_solver *handle, uint64_t *roots, lockstep_proofs *proofs) {
    const lockstep_estimate found = find_and_prove(handle, proofs);
    if (roots)
        *roots = found.found;
    text block = {.arena = handle->core.call};
    write_roots(handle, &(lockstep_start_output){.context = &block, .write = append});
    return text_export(&block);
}

lockstep_status lockstep_start(lockstep_solver *solver, char **result, lockstep_error *error) {
    return lockstep_start_certified(solver, result, NULL, NULL, error);
}

lockstep_status lockstep_start_certified(lockstep_solver *solver, char **result, uint64_t *roots,
                                         lockstep_proofs *proofs, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_solver(&call, solver);
        *result = find_and_print(solver, roots, proofs);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_start_estimate(lockstep_solver *solver, lockstep_estimate *estimate,
                                        lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        solver_core *core = call_solver(&call, solver);
        if (!estimate)
            arena_fail(core->call, LOCKSTEP_BAD_INPUT, "there is no place for the estimate");
        require_parameters(core);
        *estimate = start_estimate(core->call, core->engine, core->model, solver_family(core),
                                   host_solve_ab_initio);
    }
    return call_end(&call, error);
}

void lockstep_solver_estimate(const lockstep_solver *solver, lockstep_estimate *estimate) {
    const generic_roots *roots = solver->core.start               ? solver->core.start
                                 : solver->core.coefficient_start ? solver->core.coefficient_start
                                                                  : solver->found;
    *estimate = roots ? start_estimate_of(roots) : engine_estimate(solver->core.engine);
}
