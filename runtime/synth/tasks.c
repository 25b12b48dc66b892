/* A job's tasks on the host: checked, read from the caller, and drawn as the devices draw them. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/refine.h"
#include "support/random.h"

#include "runtime/kernels/linkage/tasks.h"

#include <string.h>

const uint8_t *task_value_traits(arena *a, const model *m, const task_traits *t) {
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
    task_check_positions(a, m, request->positions);
    const int count = task_value_count(&m->task, request->positions);
    if (!request->nominal && !request->list && !request->read)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the job has no task: give it nominal, list or read");
    const uint8_t *traits = task_value_traits(a, m, task_traits_of(a, m));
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

const double *task_zone_widths(arena *a, const model *m, int positions, const task_source *source) {
    double *widths = COPY(a, source->tolerances, task_value_count(&m->task, positions));
    for (int i = 0; i < m->task.given_count; i++)
        widths[positions * m->task.column_count + i] *= !m->task.spare[i];
    return widths;
}

uint64_t task_count(synthesiser *s, const lockstep_synthesis *request, const task_source *source) {
    if (request->tasks > 0 || !request->nominal)
        return request->tasks;
    const model_task *task = &s->solver->model->task;
    bool varies = request->positions < task->positions;
    for (int i = task_value_count(task, request->positions); i-- > 0;)
        varies |= source->tolerances[i] > 0;
    if (!varies)
        return 1;
    const uint64_t each = (uint64_t)synthesis_problem_of(s)->layout->paths;
    return (DEFAULT_PATHS + each - 1) / each;
}

void task_list_read(arena *a, solver_core *solver, const lockstep_synthesis *request,
                    uint64_t first, uint64_t count, double *values) {
    const size_t width = (size_t)task_value_count(&solver->model->task, request->positions);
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

void synth_draw_tasks(synthesiser *s, const lockstep_synthesis *request, uint64_t first,
                      uint64_t count, double *values) {
    solver_core *solver = s->solver;
    arena *a = solver->call;
    task_source source = task_source_of(a, solver, request);
    if (!request->nominal) {
        if (first > request->tasks || count > request->tasks - first)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the list has only %llu tasks",
                       (unsigned long long)request->tasks);
        task_list_read(a, solver, request, first, count, values);
        return;
    }
    refinement_recall(s, request, &source, first + count);
    kernel_spec spec = {0};
    describe_task(&spec, solver->model, request->positions);
    const kernel_model *m = &spec.model;
    double *task = NEW(a, double, SHAPE(TASK_VALUES));
    for (uint64_t i = 0; i < count; i++) {
        task_draw(m, task, &source, first + i, 0);
        for (int v = 0; v < USER_VALUES; v++)
            *values++ = task[task_full_index(m, v)];
    }
}
