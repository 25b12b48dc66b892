/* The public calls that read parameter files, task files and constraints. */
#include "runtime/api/call.h"
#include "runtime/api/system.h"
#include "runtime/solve/parameter_file.h"
#include "runtime/synth/constraint_set.h"
#include "runtime/synth/posing.h"

static const model *model_of(arena *a, const lockstep_system *system) {
    if (!system)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no system to read the table for");
    return system->model;
}

/* ---- Instances ---- */

struct lockstep_instances {
    arena *arena;
    const parameter_file *file;
};

static lockstep_status read_instances(lockstep_instances **instances, const lockstep_system *system,
                                      const lockstep_input *input, const bool *omitted, bool gaps,
                                      lockstep_error *error) {
    *instances = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        const model *m = model_of(a, system);
        const lockstep_instances made = {
            a, parameter_file_read(a, m, lines_open(call.scratch, input), omitted, gaps)};
        *instances = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_instances_read(lockstep_instances **instances,
                                        const lockstep_system *system, const lockstep_input *input,
                                        const bool *omitted, lockstep_error *error) {
    return read_instances(instances, system, input, omitted, false, error);
}

lockstep_status lockstep_instances_read_with_gaps(lockstep_instances **instances,
                                                  const lockstep_system *system,
                                                  const lockstep_input *input, const bool *omitted,
                                                  lockstep_error *error) {
    return read_instances(instances, system, input, omitted, true, error);
}

void lockstep_instances_free(lockstep_instances *instances) {
    if (instances)
        arena_free(instances->arena);
}

uint64_t lockstep_instances_count(const lockstep_instances *instances) {
    return instances->file->count;
}

bool lockstep_instances_has(const lockstep_instances *instances, int parameter) {
    const parameter_file *file = instances->file;
    return parameter >= 0 && parameter < file->parameter_count && file->has[parameter];
}

lockstep_status lockstep_instances_values(const lockstep_instances *instances, uint64_t first,
                                          uint64_t count, lockstep_complex *parameters,
                                          lockstep_error *error) {
    lockstep_error own;
    return error_finish(error, &own,
                        parameter_file_values(instances->file, first, count, parameters, &own));
}

int lockstep_system_conjugate_of(const lockstep_system *system, int parameter) {
    const bool exists = parameter >= 0 && parameter < system->model->parameter_count;
    return exists ? parameter_conjugate_of(system->model, parameter) : -1;
}

/* ---- Tasks ---- */

struct lockstep_tasks {
    arena *arena;
    task_file *read, *file; /* as they were read, and as the system that solves them has them */
    bool awaits_posing;
};

static lockstep_tasks *tasks_of(arena *a, const model *m, input_table *table, const double *givens,
                                unsigned flags) {
    task_file *read = task_file_read(a, m, table, givens, flags);
    const bool awaits = flags & LOCKSTEP_TASKS_ANY_JOINT;
    const lockstep_tasks made = {a, read, awaits ? read : posing_lay_out(a, read, m, NULL, 0),
                                 awaits};
    return COPY(a, &made, 1);
}

lockstep_status lockstep_tasks_read(lockstep_tasks **tasks, const lockstep_system *system,
                                    const lockstep_input *input, const double *givens,
                                    unsigned flags, lockstep_error *error) {
    *tasks = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        const model *m = model_of(a, system);
        input_table *table = table_of_lines(lines_open(call.scratch, input));
        *tasks = tasks_of(a, m, table, givens, flags);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_tasks_from_columns(lockstep_tasks **tasks, const lockstep_system *system,
                                            const lockstep_column *columns, int column_count,
                                            const double *givens, unsigned flags,
                                            const lockstep_listener *listener,
                                            lockstep_error *error) {
    static const lockstep_column none;
    *tasks = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        const model *m = model_of(a, system);
        input_table *table = table_of_arrays(call.scratch, columns ? columns : &none,
                                             columns ? column_count : 0, listener);
        *tasks = tasks_of(a, m, table, givens, flags);
    }
    return call_end(&call, error);
}

/* Its model is NULL if the system suits the tasks as it is. */
static lockstep_status derive_system(lockstep_system **posed, const lockstep_tasks *tasks,
                                     const lockstep_system *system,
                                     const lockstep_constraint *constraints, int count,
                                     lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        lockstep_system made = {.arena = a};
        made.model = posing_derive(a, model_of(a, system), tasks->read, constraints, count);
        if (made.model)
            system_describe(&made);
        *posed = COPY(a, &made, 1);
    }
    return call_end(&call, error);
}

static lockstep_status lay_out(lockstep_tasks *tasks, const lockstep_system *system,
                               const lockstep_constraint *constraints, int count,
                               lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, tasks->arena);
        tasks->file = posing_lay_out(tasks->arena, tasks->read, model_of(tasks->arena, system),
                                     constraints, count);
        tasks->awaits_posing = false;
    }
    return call_end(&call, error);
}

lockstep_status lockstep_tasks_pose(lockstep_tasks *tasks, const lockstep_system *system,
                                    const lockstep_constraint *constraints, int count,
                                    lockstep_system **posed, lockstep_error *error) {
    lockstep_system *made = NULL;
    count = constraints ? count : 0;
    lockstep_status status =
        posed ? derive_system(&made, tasks, system, constraints, count, error) : LOCKSTEP_OK;
    if (!status)
        status = lay_out(tasks, made && made->model ? made : system, constraints, count, error);
    if (made && (status || !made->model)) {
        lockstep_system_free(made);
        made = NULL;
    }
    if (posed)
        *posed = made;
    return status;
}

void lockstep_tasks_free(lockstep_tasks *tasks) {
    if (tasks)
        arena_free(tasks->arena);
}

lockstep_status lockstep_tasks_attach(lockstep_tasks *tasks, lockstep_synthesis *request,
                                      lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, tasks->arena);
        if (tasks->awaits_posing)
            arena_fail(tasks->arena, LOCKSTEP_BAD_INPUT,
                       "these tasks need lockstep_tasks_pose first");
        task_file_attach(tasks->file, request);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_tasks_values(const lockstep_tasks *tasks, uint64_t first, uint64_t count,
                                      double *values, lockstep_error *error) {
    lockstep_error own;
    return error_finish(error, &own, task_file_values(tasks->file, first, count, values, &own));
}

const int64_t *lockstep_tasks_numbers(const lockstep_tasks *tasks) {
    return tasks->file->numbers;
}

const char *lockstep_tasks_unit(const lockstep_tasks *tasks) {
    return tasks->file->unit[0] ? tasks->file->unit : NULL;
}

bool lockstep_tasks_degenerate(const lockstep_tasks *tasks, uint64_t task) {
    return task_file_is_degenerate(tasks->file, task);
}

const lockstep_slider_dyad *lockstep_tasks_sliders(const lockstep_tasks *tasks, size_t *count) {
    *count = tasks->read->slider_count;
    return tasks->read->sliders;
}

/* ---- Constraints ---- */

struct lockstep_constraints {
    arena *arena;
    constraint_set set;
};

const char *lockstep_constraint_name(int index) {
    return constraint_name(index);
}

lockstep_status lockstep_constraints_create(lockstep_constraints **constraints,
                                            lockstep_error *error) {
    *constraints = NULL;
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *a = call_create(&call);
        *constraints = NEW(a, lockstep_constraints, 1);
        (*constraints)->arena = a;
    }
    return call_end(&call, error);
}

void lockstep_constraints_free(lockstep_constraints *constraints) {
    if (constraints)
        arena_free(constraints->arena);
}

lockstep_status lockstep_constraints_add(lockstep_constraints *constraints, const char *name,
                                         const char *value, const char *label,
                                         lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        call_on(&call, constraints->arena);
        constraint_set_add(constraints->arena, &constraints->set, name, value, label);
    }
    return call_end(&call, error);
}

lockstep_status lockstep_constraints_read(lockstep_constraints *constraints,
                                          const lockstep_input *input, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        arena *scratch = call_on(&call, constraints->arena);
        constraint_set_read(constraints->arena, &constraints->set, lines_open(scratch, input));
    }
    return call_end(&call, error);
}

void lockstep_constraints_attach(const lockstep_constraints *constraints,
                                 lockstep_synthesis *request) {
    request->constraints = constraints->set.items;
    request->constraint_count = constraints->set.count;
}
