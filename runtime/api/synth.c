/* The public calls of synthesis. Each frames one function of runtime/synth. */
#include "runtime/api/solver.h"
#include "runtime/api/system.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/losses.h"
#include "runtime/synth/motion.h"

/* ---- Calls on a solver ---- */

typedef struct synth_call {
    const lockstep_synthesis *request;
    lockstep_summary *summary;
    const lockstep_designs *candidates;
    uint64_t *result;
    uint64_t first, count;
    double *values;
} synth_call;

/* The core is the first member of its handle. */
static synthesiser *synthesiser_of(solver_core *solver) {
    return &((lockstep_solver *)solver)->synthesis;
}

static void run_body(solver_core *solver, void *context) {
    const synth_call *call = context;
    synth_run(synthesiser_of(solver), call->request, call->summary);
}

lockstep_status lockstep_synth(lockstep_solver *solver, const lockstep_synthesis *request,
                               lockstep_summary *summary, lockstep_error *error) {
    lockstep_summary unwanted;
    synth_call call = {request, .summary = summary ? summary : &unwanted};
    *call.summary = (lockstep_summary){0};
    return solver_call(solver, run_body, &call, error);
}

static void best_body(solver_core *solver, void *context) {
    const synth_call *call = context;
    synth_merge(synthesiser_of(solver), call->request, call->candidates);
}

lockstep_status lockstep_synth_best(lockstep_solver *solver, const lockstep_synthesis *request,
                                    const lockstep_designs *candidates, lockstep_error *error) {
    return solver_call(solver, best_body, &(synth_call){request, .candidates = candidates}, error);
}

static void count_body(solver_core *solver, void *context) {
    const synth_call *call = context;
    *call->result = synth_task_count(synthesiser_of(solver), call->request);
}

lockstep_status lockstep_synth_count(lockstep_solver *solver, const lockstep_synthesis *request,
                                     uint64_t *count, lockstep_error *error) {
    return solver_call(solver, count_body, &(synth_call){request, .result = count}, error);
}

static void sampled_body(solver_core *solver, void *context) {
    const synth_call *call = context;
    *call->result = synth_sampled_count(synthesiser_of(solver), call->request);
}

lockstep_status lockstep_synth_sampled(lockstep_solver *solver, const lockstep_synthesis *request,
                                       uint64_t *count, lockstep_error *error) {
    return solver_call(solver, sampled_body, &(synth_call){request, .result = count}, error);
}

static void draw_body(solver_core *solver, void *context) {
    const synth_call *call = context;
    synth_draw_tasks(synthesiser_of(solver), call->request, call->first, call->count, call->values);
}

lockstep_status lockstep_draw_tasks(lockstep_solver *solver, const lockstep_synthesis *request,
                                    uint64_t first, uint64_t count, double *values,
                                    lockstep_error *error) {
    synth_call call = {request, .first = first, .count = count, .values = values};
    return solver_call(solver, draw_body, &call, error);
}

/* ---- Calls on a system ---- */

typedef struct explain_call {
    const model *model;
    const lockstep_synthesis *request;
    const lockstep_counts *counts;
    const lockstep_miss *misses;
    size_t miss_count;
    char **result;
} explain_call;

static void explain_body(arena *a, void *context) {
    const explain_call *call = context;
    text out = {.arena = a};
    losses_explain(&out, call->model, call->request, call->counts, call->misses, call->miss_count);
    *call->result = text_export(&out);
}

lockstep_status lockstep_synth_explain(const lockstep_system *system,
                                       const lockstep_synthesis *request,
                                       const lockstep_counts *counts, const lockstep_miss *misses,
                                       size_t miss_count, char **result, lockstep_error *error) {
    *result = NULL;
    explain_call call = {system->model, request, counts, misses, miss_count, result};
    return scratch_call(explain_body, &call, error);
}

typedef struct motion_call {
    const model *model;
    int positions;
    const double *task, *values;
    int driver, samples;
    lockstep_motion **result;
} motion_call;

static void motion_body(arena *a, void *context) {
    const motion_call *call = context;
    task_check_positions(a, call->model, call->positions);
    *call->result = motion_simulate(a, linkage_compile(a, call->model), call->positions, call->task,
                                    call->values, call->driver, call->samples);
}

lockstep_status lockstep_design_motion(const lockstep_system *system, int positions,
                                       const double *task, const double *values, int driver,
                                       int samples, lockstep_motion **motion,
                                       lockstep_error *error) {
    *motion = NULL;
    motion_call call = {system->model, positions, task, values, driver, samples, motion};
    return scratch_call(motion_body, &call, error);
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
