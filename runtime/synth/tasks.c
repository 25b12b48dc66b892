/* A job's tasks on the host: checked, read from the caller, and drawn as the devices draw them. */
#include "runtime/api/solver.h"
#include "runtime/interpreter/interpret.h"
#include "runtime/synth/refine.h"
#include "support/random.h"

#include "runtime/kernels/linkage/tasks.h"

#include <string.h>

enum { DEFAULT_PATHS = 400000 };

int task_user_values(arena *a, const model *m, int positions) {
    if (m->task.positions == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no task, so it can be solved but not synthesised",
                   m->name);
    if (positions < 2 || positions > m->task.positions)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the task has %d position%s, and %s takes from 2 to %d",
                   positions, positions == 1 ? "" : "s", m->name, m->task.positions);
    return positions * m->task.column_count + m->task.given_count;
}

static uint8_t *value_traits(arena *a, const model *m) {
    const task_traits *t = task_traits_of(a, m);
    const int columns = m->task.column_count;
    uint8_t *traits = NEW(a, uint8_t, t->value_count);
    for (int i = 0; i < t->value_count; i++) {
        const bool angular = i < m->task.positions * columns && t->angular[i % columns];
        traits[i] = (t->read[i] ? VALUE_READ : 0) | (angular ? VALUE_ANGULAR : 0);
    }
    return traits;
}

static const char *value_name(arena *a, const model_task *task, int positions, int index) {
    const int given = index - positions * task->column_count;
    if (given >= 0)
        return task->givens[given];
    return arena_format(a, "%s at position %d", task->columns[index % task->column_count],
                        index / task->column_count + 1);
}

task_source task_source_of(arena *a, solver_core *solver, const lockstep_synthesis *request) {
    const model *m = solver->model;
    const int count = task_user_values(a, m, request->positions);
    if (!request->nominal && !request->list && !request->read)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the job has no task: give it nominal, list or read");
    const uint8_t *traits = value_traits(a, m);
    const int given = request->positions * m->task.column_count;
    const int skipped = m->task.positions * m->task.column_count - given;
    double *nominal = NEW(a, double, count), *tolerances = NEW(a, double, count);
    for (int i = 0; request->nominal && i < count; i++) {
        if (!(traits[i < given ? i : i + skipped] & VALUE_READ))
            continue;
        nominal[i] = request->nominal[i];
        tolerances[i] = request->tolerances ? request->tolerances[i] : 0;
        if (!isfinite(nominal[i]))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the task's %s is not a finite number",
                       value_name(a, &m->task, request->positions, i));
        if (!isfinite(tolerances[i]) || tolerances[i] < 0)
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "the tolerance of %s is a half-width, so it must be finite and not negative",
                       value_name(a, &m->task, request->positions, i));
    }
    random_state random = random_stream(engine_options(solver->engine)->seed, "tasks");
    return (task_source){nominal, tolerances, NULL, traits, random_bits(&random), {0}};
}

uint64_t task_count(solver_core *solver, const lockstep_synthesis *request,
                    const task_source *source) {
    if (request->tasks > 0 || !request->nominal)
        return request->tasks;
    bool varies = request->positions < solver->model->task.positions;
    for (int i = task_user_values(solver->call, solver->model, request->positions); i-- > 0;)
        varies |= source->tolerances[i] > 0;
    if (!varies)
        return 1;
    const uint64_t each = (uint64_t)synthesis_plan_of(solver)->layout->paths;
    return (DEFAULT_PATHS + each - 1) / each;
}

void task_list_read(arena *a, solver_core *solver, const lockstep_synthesis *request,
                    uint64_t first, uint64_t count, double *values) {
    const size_t width = (size_t)task_user_values(a, solver->model, request->positions);
    if (request->list) {
        memcpy(values, request->list + first * width, count * width * sizeof *values);
        return;
    }
    engine_lock(solver->engine);
    const bool read = request->read(request->context, first, count, values);
    engine_unlock(solver->engine);
    if (!read)
        arena_fail(a, LOCKSTEP_CANCELLED, "the tasks could not be read");
}

typedef struct drawing {
    const lockstep_synthesis *request;
    uint64_t first, count;
    double *values;
} drawing;

static void draw_on_host(solver_core *solver, void *context) {
    const drawing *d = context;
    const lockstep_synthesis *request = d->request;
    arena *a = solver->call;
    task_source source = task_source_of(a, solver, request);
    if (!request->nominal) {
        if (d->first > request->tasks || d->count > request->tasks - d->first)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the list has only %llu tasks",
                       (unsigned long long)request->tasks);
        task_list_read(a, solver, request, d->first, d->count, d->values);
        return;
    }
    refining_recall(solver, request, &source, d->first + d->count);
    kernel_spec spec = {0};
    describe_task(&spec, solver->model, request->positions);
    const machine *m = &spec.machine;
    const int given = SHAPE(POSITIONS) * SHAPE(TASK_COLUMNS), givens = USER_VALUES - given;
    double *task = NEW(a, double, SHAPE(TASK_VALUES));
    for (uint64_t i = 0; i < d->count; i++) {
        double *values = d->values + i * (uint64_t)USER_VALUES;
        task_draw(m, task, &source, d->first + i, 0);
        memcpy(values, task, (size_t)given * sizeof *task);
        memcpy(values + given, task + SHAPE(TASK_VALUES) - givens, (size_t)givens * sizeof *task);
    }
}

lockstep_status lockstep_draw_tasks(lockstep_solver *solver, const lockstep_synthesis *request,
                                    uint64_t first, uint64_t count, double *values,
                                    lockstep_error *error) {
    return solver_call(solver, draw_on_host, &(drawing){request, first, count, values}, error);
}
