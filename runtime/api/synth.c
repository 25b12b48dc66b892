/* The public calls of synthesis. Each frames one function of runtime/synth. */
#include "runtime/api/solver.h"
#include "runtime/api/system.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/losses.h"
#include "runtime/synth/motion.h"

/* ---- Calls on a solver ---- */

static synthesiser *call_synthesiser(public_call *call, lockstep_solver *solver) {
    call_solver(call, solver);
    return &solver->synthesis;
}

lockstep_status lockstep_synth(lockstep_solver *solver, const lockstep_synthesis *request,
                               lockstep_summary *summary, lockstep_error *error) {
    return lockstep_synth_certified(solver, request, NULL, summary, error);
}

lockstep_status lockstep_synth_certified(lockstep_solver *solver, const lockstep_synthesis *request,
                                         lockstep_proofs *proofs, lockstep_summary *summary,
                                         lockstep_error *error) {
    lockstep_summary unwanted = {0};
    if (summary)
        *summary = (lockstep_summary){0};
    public_call call = {0};
    if (CALL_TRY(&call))
        synth_run(call_synthesiser(&call, solver), request, proofs, summary ? summary : &unwanted);
    return call_end(&call, error);
}

lockstep_status lockstep_synth_best(lockstep_solver *solver, const lockstep_synthesis *request,
                                    const lockstep_designs *candidates, lockstep_error *error) {
    return lockstep_synth_best_certified(solver, request, candidates, NULL, NULL, error);
}

lockstep_status lockstep_synth_best_certified(lockstep_solver *solver,
                                              const lockstep_synthesis *request,
                                              const lockstep_designs *candidates,
                                              const lockstep_certificate *certificates,
                                              lockstep_proofs *proofs, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        synth_merge(call_synthesiser(&call, solver), request, candidates, certificates, proofs);
    return call_end(&call, error);
}

lockstep_status lockstep_synth_count(lockstep_solver *solver, const lockstep_synthesis *request,
                                     uint64_t *count, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        *count = synth_task_count(call_synthesiser(&call, solver), request);
    return call_end(&call, error);
}

lockstep_status lockstep_synth_sampled(lockstep_solver *solver, const lockstep_synthesis *request,
                                       uint64_t *count, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        *count = synth_sampled_count(call_synthesiser(&call, solver), request);
    return call_end(&call, error);
}

lockstep_status lockstep_draw_tasks(lockstep_solver *solver, const lockstep_synthesis *request,
                                    uint64_t first, uint64_t count, double *values,
                                    lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        synth_draw_tasks(call_synthesiser(&call, solver), request, first, count, values);
    return call_end(&call, error);
}

/* ---- Calls on a system ---- */

lockstep_status lockstep_synth_explain(const lockstep_system *system,
                                       const lockstep_synthesis *request,
                                       const lockstep_counts *counts, const lockstep_miss *misses,
                                       size_t miss_count, char **result, lockstep_error *error) {
    *result = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text out = {.arena = call_scratch(&call)};
        losses_explain(&out, system->model, request, counts, misses, miss_count);
        *result = text_export(&out);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_design_motion(const lockstep_system *system, int positions,
                                       const double *task, const double *values, int driver,
                                       int samples, lockstep_motion **motion,
                                       lockstep_error *error) {
    *motion = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_scratch(&call);
        task_check_positions(a, system->model, positions);
        *motion = motion_simulate(a, linkage_compile(a, system->model), positions, task, values,
                                  driver, samples);
    }
    return call_end(&call, error);
}

bool lockstep_system_reads(const lockstep_system *system, int position, int column) {
    const model *m = system->model;
    return position >= 0 && position < m->task.positions && column < m->task.column_count &&
           task_reads(m, system->task, position, column);
}

bool lockstep_system_angular(const lockstep_system *system, int column) {
    return column >= 0 && column < system->model->task.column_count &&
           system->task->angular[column];
}

bool lockstep_system_link(const lockstep_system *system, int index, lockstep_link *link) {
    const model_linkage *k = &system->model->linkage;
    if (index < 0 || index >= k->link_count)
        return false;
    const model_link *own = &k->links[index];
    *link = (lockstep_link){own->joint_count, own->joints, own->carries_task, own->column};
    return true;
}

bool lockstep_system_slides(const lockstep_system *system, int joint) {
    const model_linkage *k = &system->model->linkage;
    return joint >= 0 && joint < k->joint_count && joint_slides(k, joint);
}

int lockstep_design_columns(const lockstep_system *system) {
    return design_column_count(system->model);
}

const char *lockstep_design_column(const lockstep_system *system, int column) {
    const bool exists = column >= 0 && column < design_column_count(system->model);
    return exists ? system->design_columns[column] : NULL;
}

const char *lockstep_defect_name(lockstep_defect defect) {
    return defect_name(defect);
}
