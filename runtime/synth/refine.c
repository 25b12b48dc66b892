#include "runtime/synth/refine.h"

#include "runtime/kernels/linkage/search_constants.h"
#include "runtime/kernels/linkage/tolerances.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* What the solver keeps of the last job that it refined. */
struct refined_job {
    refinement_rounds refinement;
    int positions;
    double *bounds, *centres;
};

refinement_rounds refinement_schedule(arena *a, const lockstep_synthesis *request, uint64_t count) {
    if (!request->refine)
        return (refinement_rounds){.first = count};
    if (!request->nominal)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "refining draws from a task's zones, and a list of exact tasks has none");
    if (request->listing != LOCKSTEP_LIST_BEST)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "refining improves the best list, and goes with no other");
    const uint64_t share = MIN(count / 4 * REFINEMENT_QUARTERS, REFINEMENT_MOST_TASKS);
    const uint64_t rounds = MIN(share / REFINEMENT_LEAST_ROUND, REFINEMENT_MOST_ROUNDS);
    const uint64_t size = rounds ? share / rounds : 0;
    return (refinement_rounds){.first = count - rounds * size, .round_size = size};
}

/* The half-width for a column of the spare positions, from the task's largest interval. */
static double spare_width(const task_source *source, int positions, int columns, int column) {
    const bool angular = source->traits[column] & VALUE_ANGULAR;
    double step = angular ? SPARE_LEAST_ANGLE : 0;
    for (int i = columns; i < positions * columns; i++) {
        const uint8_t traits = source->traits[i] & source->traits[i - columns];
        const double rise = source->nominal[i] - source->nominal[i - columns];
        if (traits & VALUE_READ && (angular ? i % columns == column : !(traits & VALUE_ANGULAR)))
            step = fmax(step, fabs(angular ? remainder(rise, 360) : rise));
    }
    return step * REFINEMENT_SPARE_WIDTH;
}

/* Fills in refinement_rounds.bounds. Spare positions are unbounded. */
static void find_bounds(double *bounds, const model_task *task, const task_source *source,
                        int positions) {
    const int columns = task->column_count, given = positions * columns;
    const int full = task->positions * columns, n = full + task->given_count;
    for (int row = given; row < full; row += columns)
        for (int column = 0; column < columns; column++) {
            bounds[row + column] = -VERY_LARGE;
            bounds[n + row + column] = VERY_LARGE;
            bounds[2 * n + row + column] = spare_width(source, positions, columns, column);
        }
    for (int own = 0; own < given + task->given_count; own++) {
        const int i = own < given ? own : own - given + full;
        const double middle = source->nominal[own], width = source->tolerances[own];
        const double inner = fmax(0, width - REFINEMENT_EDGE_MARGIN * (fabs(middle) + width));
        bounds[i] = middle - inner;
        bounds[n + i] = middle + inner;
        bounds[2 * n + i] = width;
    }
}

void refinement_begin(synthesiser *s, const lockstep_synthesis *request, task_source *source) {
    solver_core *solver = s->solver;
    const int n = s->problem->mechanism->task->value_count;
    if (!s->refined) {
        s->refined = NEW(solver->arena, refined_job, 1);
        s->refined->bounds = NEW(solver->arena, double, 3 * n);
        s->refined->centres =
            NEW(solver->arena, double, REFINEMENT_MOST_ROUNDS *REFINEMENT_CENTRES *n);
    }
    refined_job *kept = s->refined;
    find_bounds(kept->bounds, &solver->model->task, source, request->positions);
    source->refinement.bounds = kept->bounds;
    source->refinement.centres = kept->centres;
    kept->refinement = source->refinement;
    kept->positions = request->positions;
}

/* The tasks to draw around, best first. */
static size_t choose_tasks(arena *a, shortlist *s, uint64_t tasks[REFINEMENT_CENTRES]) {
    const size_t most =
        s->constraints.first_release ? MIN(s->top, FIRST_RELEASE_MOST_DESIGNS) : REFINEMENT_DESIGNS;
    const row_list best = shortlist_pick(a, s, most);
    lockstep_designs nearest = {0};
    misses_export(a, &nearest, s->misses, best.count ? 0 : ~0ULL);
    for (size_t i = 0; i < best.count; i++)
        tasks[i] = best.rows[i].task;
    for (size_t i = 0; i < nearest.miss_count; i++)
        tasks[i] = nearest.misses[i].task;
    return best.count + nearest.miss_count;
}

/* Each task is one of the round's centres. The other centres are spread over the tasks by a cubic,
 * which favours the better ones. */
void refinement_choose_centres(refined_job *kept, shortlist *s, task_source *source, int round) {
    arena *scratch = arena_child(s->solver->call);
    const size_t n = (size_t)s->mechanism->task->value_count;
    uint64_t tasks[REFINEMENT_CENTRES] = {0};
    const size_t count = choose_tasks(scratch, s, tasks);
    for (size_t place = 0; count > 0 && place < REFINEMENT_CENTRES; place++) {
        const double rest = ((double)place - (double)count) / (double)(REFINEMENT_CENTRES - count);
        const size_t chosen = place < count ? place : (size_t)((double)count * rest * rest * rest);
        shortlist_task(scratch, s, kept->centres + ((size_t)round * REFINEMENT_CENTRES + place) * n,
                       tasks[chosen], NULL);
    }
    source->refinement.centred |= (uint32_t)(count > 0) << round;
    kept->refinement = source->refinement;
    arena_free(scratch);
}

void refinement_recall(synthesiser *s, const lockstep_synthesis *request, task_source *source,
                       uint64_t end) {
    solver_core *solver = s->solver;
    arena *a = solver->call;
    if (!request->refine)
        return;
    const uint64_t count = task_count(s, request, source);
    const refinement_rounds planned = refinement_schedule(a, request, count);
    if (end <= planned.first)
        return;
    const refined_job *kept = s->refined;
    const size_t n = (size_t)task_value_count(&solver->model->task, solver->model->task.positions);
    double *bounds = NEW(a, double, 3 * n);
    find_bounds(bounds, &solver->model->task, source, request->positions);
    if (end > count || !kept || kept->positions != request->positions ||
        kept->refinement.first != planned.first ||
        memcmp(kept->bounds, bounds, 3 * n * sizeof *bounds) != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "refined tasks depend on the designs found, so they are known only once this "
                   "solver has run the job");
    source->refinement = kept->refinement;
}

refinement_rounds refinement_upload(stream *s, const refinement_rounds *r, int values) {
    refinement_rounds copy = *r;
    if (r->centred) {
        copy.bounds = DEVICE_COPY(s, r->bounds, 3 * values);
        copy.centres =
            DEVICE_COPY(s, r->centres, REFINEMENT_MOST_ROUNDS * REFINEMENT_CENTRES * values);
    }
    return copy;
}
