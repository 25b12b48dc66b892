/* Tasks may reach only a part of their family's parameters, on which some paths always diverge.
 *
 * No task has more isolated roots than a generic one. So the host shows once, for a random task,
 * which paths diverge. A task that has as many regular roots is then complete on the device. */
#include "runtime/job/constants.h"
#include "runtime/job/plan.h"
#include "support/random.h"

static const instance *random_task(arena *a, const solve_plan *plan) {
    const int count = plan->job->task_values;
    random_state r = random_stream(engine_options(plan->solver->engine)->seed, "generic task");
    double *values = NEW(a, double, count);
    for (int k = 0; k < count; k++)
        values[k] = GENERIC_TASK_RANGE * (2 * random_uniform(&r) - 1);
    return instance_of_task(a, plan->solver->model, values, count);
}

/* Fills in the paths of each part that grow. False if none does, or if any other has no root. */
static bool track_task(arena *a, const solve_plan *plan, const double complex *parameters,
                       part_ends *ends, uint32_t *growing) {
    stream *s =
        stream_open(a, plan->context->device, 0, engine_options(plan->solver->engine)->threads);
    const complex_double *target = DEVICE_COPY(s, parameters, plan->layout->family->parameters);
    bool any = false;
    for (int part = 0; part < plan->layout->part_count; part++) {
        const part_plan *p = &plan->parts[part];
        tracker_workspace w = workspace_create(s, plan->context->trackers[part], 1, p->start.count);
        workspace_set_start(&w, p->start.parameters, p->start.roots, p->scales);
        const rounds_result result =
            rounds_run(&w, &(path_policy){.rounds = TRIAL_ROUNDS}, target, 1);
        if (result.doubtful.count)
            return false;
        ends[part] = ends_fetch(a, &w, 0);
        growing[part] = (uint32_t)result.diverged;
        any |= growing[part];
    }
    return any;
}

/* Whether the host finds the same roots, and shows of every other path that it diverges. An exact
 * count would not tell such a path from one that ends at an excluded root. */
static bool host_confirms(arena *a, solver_core *solver, const instance *task,
                          const device_ends *ends) {
    const layout *l = solver->layout;
    lockstep_options options = *engine_options(solver->engine);
    options.disabled |= LOCKSTEP_NO_EXACT_COUNT;
    engine *e = engine_quiet(a, engine_create(a, &options), options.threads);
    const instance_result found =
        host_finish(a, e,
                    &(host_task){solver_host_programs(solver), task,
                                 &(instance_policy){.host = true}, &l->start, .ends = ends});
    uint64_t growing = 0;
    for (int k = 0; k < l->candidate_count; k++)
        growing += ends->statuses[k] == PATH_GROWING;
    bool regular = true;
    for (int k = 0; k < found.count; k++)
        regular &= found.roots[k].kind == LOCKSTEP_REGULAR;
    return regular && !found.failed && found.diverged == growing;
}

static const uint32_t *diverging_paths(solver_core *solver, const solve_plan *plan) {
    const layout *l = plan->layout;
    arena *a = arena_child(solver->call);
    const instance *task = random_task(a, plan);
    const exact_parameters *p = exact_parameters_of(a, task, l->family->parameters);
    part_ends *parts = NEW(a, part_ends, l->part_count);
    uint32_t *growing = NEW(a, uint32_t, l->part_count);
    bool shown = p->finite && track_task(a, plan, p->values, parts, growing);
    if (shown) {
        const device_ends ends = candidates_expand(a, solver->programs, parts, p->values);
        shown = host_confirms(a, solver, task, &ends);
    }
    const uint32_t *diverging = shown ? COPY(solver->arena, growing, l->part_count)
                                      : NEW(solver->arena, uint32_t, l->part_count);
    arena_free(a);
    return diverging;
}

void generic_task_count(solver_core *solver, solve_plan *plan) {
    if (!plan->layout || !plan->job->task_values || plan->job->count < PILOT_INSTANCES ||
        plan->vast || !instance_policy_for(engine_options(solver->engine)->rounds).host)
        return;
    if (!solver->diverging)
        solver->diverging = diverging_paths(solver, plan);
    for (int part = 0; part < plan->layout->part_count; part++) {
        plan->parts[part].policy.diverging = solver->diverging[part];
        plan->diverging += solver->diverging[part];
    }
}
