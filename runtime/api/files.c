/* The public calls that read parameter files, task files and constraints. */
#include "runtime/api/handle.h"
#include "runtime/api/system.h"
#include "runtime/solve/parameter_file.h"
#include "runtime/synth/constraint_set.h"
#include "runtime/synth/task_file.h"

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

typedef struct instances_call {
    lockstep_instances **result;
    const lockstep_system *system;
    const lockstep_input *input;
    const bool *omitted;
} instances_call;

static void instances_body(arena *kept, arena *scratch, void *context) {
    const instances_call *call = context;
    const model *m = model_of(kept, call->system);
    const lockstep_instances made = {
        kept, parameter_file_read(kept, m, lines_open(scratch, call->input), call->omitted)};
    *call->result = COPY(kept, &made, 1);
}

lockstep_status lockstep_instances_read(lockstep_instances **instances,
                                        const lockstep_system *system, const lockstep_input *input,
                                        const bool *omitted, lockstep_error *error) {
    *instances = NULL;
    return handle_create(instances_body, &(instances_call){instances, system, input, omitted},
                         error);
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
    task_file *file;
};

typedef struct tasks_call {
    lockstep_tasks **result;
    const lockstep_system *system;
    const double *givens;
    unsigned flags;
    const lockstep_input *input;
    const lockstep_column *columns; /* in place of the input */
    int column_count;
    const lockstep_listener *listener;
} tasks_call;

static void tasks_body(arena *kept, arena *scratch, void *context) {
    const tasks_call *call = context;
    const model *m = model_of(kept, call->system);
    input_table *table =
        call->columns ? table_of_arrays(scratch, call->columns, call->column_count, call->listener)
                      : table_of_lines(lines_open(scratch, call->input));
    const lockstep_tasks made = {kept, task_file_read(kept, m, table, call->givens, call->flags)};
    *call->result = COPY(kept, &made, 1);
}

lockstep_status lockstep_tasks_read(lockstep_tasks **tasks, const lockstep_system *system,
                                    const lockstep_input *input, const double *givens,
                                    unsigned flags, lockstep_error *error) {
    *tasks = NULL;
    return handle_create(tasks_body, &(tasks_call){tasks, system, givens, flags, .input = input},
                         error);
}

lockstep_status lockstep_tasks_from_columns(lockstep_tasks **tasks, const lockstep_system *system,
                                            const lockstep_column *columns, int column_count,
                                            const double *givens, unsigned flags,
                                            const lockstep_listener *listener,
                                            lockstep_error *error) {
    static const lockstep_column none;
    *tasks = NULL;
    tasks_call call = {tasks,
                       system,
                       givens,
                       flags,
                       .columns = columns ? columns : &none,
                       .column_count = columns ? column_count : 0,
                       .listener = listener};
    return handle_create(tasks_body, &call, error);
}

void lockstep_tasks_free(lockstep_tasks *tasks) {
    if (tasks)
        arena_free(tasks->arena);
}

typedef struct attach_call {
    task_file *file;
    lockstep_synthesis *request;
} attach_call;

static void attach_body(arena *kept, arena *scratch, void *context) {
    const attach_call *call = context;
    (void)kept, (void)scratch;
    task_file_attach(call->file, call->request);
}

lockstep_status lockstep_tasks_attach(lockstep_tasks *tasks, lockstep_synthesis *request,
                                      lockstep_error *error) {
    return handle_call(tasks->arena, attach_body, &(attach_call){tasks->file, request}, error);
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

/* ---- Constraints ---- */

struct lockstep_constraints {
    arena *arena;
    constraint_set set;
};

typedef struct constraints_call {
    constraint_set *set;
    const char *name, *value, *label;
    const lockstep_input *input;
} constraints_call;

const char *lockstep_constraint_name(int index) {
    return constraint_name(index);
}

static void create_body(arena *kept, arena *scratch, void *context) {
    lockstep_constraints **result = context;
    (void)scratch;
    *result = NEW(kept, lockstep_constraints, 1);
    (*result)->arena = kept;
}

lockstep_status lockstep_constraints_create(lockstep_constraints **constraints,
                                            lockstep_error *error) {
    *constraints = NULL;
    return handle_create(create_body, constraints, error);
}

void lockstep_constraints_free(lockstep_constraints *constraints) {
    if (constraints)
        arena_free(constraints->arena);
}

static void add_body(arena *kept, arena *scratch, void *context) {
    const constraints_call *call = context;
    (void)scratch;
    constraint_set_add(kept, call->set, call->name, call->value, call->label);
}

lockstep_status lockstep_constraints_add(lockstep_constraints *constraints, const char *name,
                                         const char *value, const char *label,
                                         lockstep_error *error) {
    constraints_call call = {&constraints->set, name, value, .label = label};
    return handle_call(constraints->arena, add_body, &call, error);
}

static void read_body(arena *kept, arena *scratch, void *context) {
    const constraints_call *call = context;
    constraint_set_read(kept, call->set, lines_open(scratch, call->input));
}

lockstep_status lockstep_constraints_read(lockstep_constraints *constraints,
                                          const lockstep_input *input, lockstep_error *error) {
    constraints_call call = {&constraints->set, .input = input};
    return handle_call(constraints->arena, read_body, &call, error);
}

void lockstep_constraints_attach(const lockstep_constraints *constraints,
                                 lockstep_synthesis *request) {
    request->constraints = constraints->set.items;
    request->constraint_count = constraints->set.count;
}
