/* Decides how a job is to be run: on which device, from which start, through which attempts, and in
 * chunks of what size. */
#include "runtime/job/plan.h"

#include "runtime/job/constants.h"
#include "runtime/job/staged.h"

static uint64_t expected_instances(const job_spec *j) {
    return j->part ? j->part->expected : j->count;
}

device_context *plan_device(solver_core *solver, const job_spec *j) {
    const job_programs *p = solver->layout ? solver_programs(solver) : NULL;
    device_context *c = &solver->contexts[DEVICE_INTERPRETER];
    if (!p && !j->needs_gpu) {
        /* The host does all the work, and the device only holds the parameters. */
        if (!c->device)
            c->device =
                device_choose(solver->call, engine_quiet(solver->arena, solver->engine, 1), 0, 0);
        return c;
    }
    int size = 0, parts = p ? p->layout->part_count : 0;
    for (int part = 0; part < parts && !j->needs_gpu; part++)
        size += linear_fastest(&p->programs[part].homotopy->step)->count;
    const double work = j->needs_gpu
                            ? INFINITY
                            : job_work(p, (double)(j->whole ? j->whole : expected_instances(j)));
    device *d = device_choose(solver->call, solver->engine, work, size);
    solver->work_so_far += engine_is_long_lived(solver->engine) ? INFINITY : work;
    if (device_kind_of(d) == DEVICE_INTERPRETER)
        d = device_choose_cpu(solver->engine, solver->work_so_far, size);
    c = &solver->contexts[device_kind_of(d)];
    if (c->device)
        return c;
    c->trackers = NEW(solver->arena, tracker *, parts);
    for (int part = 0; part < parts; part++)
        c->trackers[part] = tracker_open(solver->arena, d, &p->programs[part]);
    c->device = d;
    return c;
}

/* With stages a path may be tracked once more than the rounds say. A bundle has no cubins for them.
 */
static bool tries_stages(const solve_plan *plan) {
    return plan->piloted && !plan->job->unstaged && !plan->solver->has_cubins &&
           !engine_options(plan->solver->engine)->rounds && !plan->solver->budget &&
           (double)expected_instances(plan->job) * plan->layout->paths >= STAGED_PATHS;
}

/* For each instance, the host would check every root, and may track every path again. */
static bool outgrows_host(const solve_plan *plan) {
    return plan->job->task_values && plan->layout->candidate_count > HOST_TASK_ROOTS &&
           !engine_options(plan->solver->engine)->rounds;
}

static bool is_one_of_many(const solve_plan *plan) {
    return device_kind_of(plan->context->device) == DEVICE_COMPILED && !plan->job->task_values &&
           (double)expected_instances(plan->job) * plan->layout->paths >= REUSED_PATHS &&
           engine_batches(plan->solver->engine) > REUSED_BATCHES;
}

solve_plan *plan_create(solver_core *solver, const job_spec *j) {
    arena *a = solver->call;
    const lockstep_options *o = engine_options(solver->engine);
    const layout *l = solver_layout(solver);
    solve_plan *plan = NEW(a, solve_plan, 1);
    if (j->part && j->part->plan) {
        *plan = *j->part->plan;
        plan->job = j;
        plan->done = j->part->done;
        plan->piloted = false;
        return plan;
    }
    *plan = (solve_plan){solver, j, plan_device(solver, j), .layout = l};
    if (!l)
        return plan;
    plan->warned_unpaired = NEW(a, _Atomic bool, 1);
    const double paths = (double)j->count * l->paths;
    const bool large = (double)expected_instances(j) * l->paths >= PILOT_PATHS;
    const bool fixed_steps = o->steps || o->corrections;
    const bool compiled = device_kind_of(plan->context->device) != DEVICE_INTERPRETER;
    plan->reused = is_one_of_many(plan);
    plan->strict = paths <= STRICT_PATHS && l->paths <= STRICT_ROOTS;
    plan->large = l->paths > LARGE_INSTANCE_PATHS;
    plan->vast = outgrows_host(plan);
    /* Each trial of the pilot would repeat all of such a batch. */
    const bool all_sampled =
        plan->reused && expected_instances(j) <= SAMPLE_RUNS * SAMPLE_RUN_LENGTH;
    plan->piloted = large && !all_sampled && expected_instances(j) >= PILOT_INSTANCES &&
                    !fixed_steps && (!j->part || j->part->sampled) && !plan->vast;
    const double complex *low_words =
        j->exact ? instance_low_words(a, j->exact, l->family->parameters) : NULL;
    plan->parts = NEW(a, part_plan, l->part_count);
    for (int part = 0; part < l->part_count; part++) {
        const layout_part *p = &l->parts[part];
        plan->parts[part] =
            (part_plan){p->start, tracker_scales(a, &p->start, p->family->unknowns),
                        .policy = tracker_policy(o, (large && compiled) || plan->reused)};
        plan->parts[part].policy.doubts_divergence = true;
        plan->parts[part].policy.guarded = l->family->exclusion_count || l->family->pole_count;
        plan->parts[part].policy.has_strays = solver_has_strays(solver);
        plan->parts[part].policy.mixed = l->family->squared;
        plan->parts[part].policy.strict = plan->strict;
        plan->parts[part].policy.lacks_zeros = !l->zeros && !solver->model->task.positions;
        plan->parts[part].policy.derived = j->derived;
        plan->parts[part].policy.low_words = (const complex_double *)low_words;
        if (tries_stages(plan))
            plan->parts[part].staged = staged_plan_create(solver, plan, part);
    }
    return plan;
}

static void choose_attempts(solve_plan *plan) {
    /* The later rounds have no bound on their work. */
    const uint64_t budget = plan->solver->budget;
    plan->policy =
        instance_policy_for(budget ? DEVICE_ROUNDS : engine_options(plan->solver->engine)->rounds);
    plan->policy.host &= !plan->vast && !(plan->job->part && plan->job->part->device_only);
    /* Paths from delicate roots may be too hard, and the search has afforded a solve ab initio. */
    plan->policy.any_ab_initio =
        plan->solver->start->delicate && plan->solver->start->method != LOCKSTEP_METHOD_MONODROMY;
    for (int part = 0; part < plan->layout->part_count; part++) {
        plan->parts[part].policy.reroutes = plan->policy.alternate_start && !plan->large;
        plan->parts[part].policy.adaptive = plan->policy.host;
        if (budget)
            path_keep_to_budget(&plan->parts[part].policy, (double)budget / plan->layout->paths);
    }
}

void plan_complete(solver_core *solver, solve_plan *plan) {
    arena *a = solver->call;
    const layout *l = plan->layout;
    job_part *part = plan->job->part;
    if (part && part->plan)
        return;
    if (part)
        part->plan = plan;
    if (l)
        choose_attempts(plan);
    if (!l || plan->policy.host)
        solver_host_programs(solver);
    if (!l) {
        const start_plan *start = solver_start_plan(solver);
        engine_note(solver->engine, false, "%s start, %.0f path%s%s",
                    start_method_name(start->method), start->paths, start->paths == 1 ? "" : "s",
                    plan->job->count > 1 ? " an instance" : "");
        solver->evidence.ab_initio = true;
        solver->evidence.method = start->method;
        solver->evidence.bound = (uint64_t)start->paths;
        solver->evidence.start = LOCKSTEP_BASIS_BOUND;
        return;
    }
    solver->evidence.method = solver->start->method;
    solver->evidence.bound = (uint64_t)l->candidate_count;
    solver->evidence.start = solver->start->basis;
    for (int k = 0; k < l->part_count; k++)
        if (plan->parts[k].staged)
            engine_note(solver->engine, false, "%s solved in %d stages",
                        l->part_count > 1 ? arena_format(a, "block %d is", k + 1) : "the system is",
                        plan->parts[k].staged->chain->count);
    plan->scales = NEW(a, double, l->family->unknowns);
    for (int b = 0; b < l->block_count; b++)
        for (int i = 0; i < l->parts[l->blocks[b].part].family->unknowns; i++)
            plan->scales[l->blocks[b].unknowns[i]] = plan->parts[l->blocks[b].part].scales[i];
    plan->start = l->start;
    const start_set *first = &plan->parts[0].start;
    if (plan->parts[0].near) {
        plan->start.parameters = first->parameters;
        plan->start.roots = candidates_expand(a, solver->programs,
                                              &(part_ends){.ends = first->roots}, first->parameters)
                                .points;
    }
}

/* ---- Chunks ---- */

static double instance_bytes(const solve_plan *plan) {
    const layout *l = plan->layout;
    size_t size = sizeof(complex_double) * (size_t)l->family->parameters;
    size_t others = plan->job->instance_bytes;
    for (int part = 0; part < l->part_count; part++) {
        size += workspace_instance_bytes(plan->context->trackers[part], l->parts[part].start.count);
        others += plan->parts[part].staged ? staged_instance_bytes(plan->parts[part].staged) : 0;
    }
    return (1 + 1.0 / ALTERNATE_SHARE) * (double)size + (double)others;
}

static int gpu_workers(const solve_plan *plan) {
    const layout *l = plan->layout;
    if ((double)plan->job->count * l->paths <= GPU_FULL)
        return 1;
    return GPU_WORKERS;
}

int plan_workers(arena *a, const solve_plan *plan, uint32_t *capacity) {
    const lockstep_options *o = engine_options(plan->solver->engine);
    const job_part *part = plan->job->part;
    const double count = (double)(part ? part->at_once : plan->job->count);
    const double host = (double)plan->job->host_bytes + 1;
    const double paths = plan->layout ? plan->layout->paths : 1;
    int workers = count >= INSTANCES_A_THREAD * o->threads ? o->threads : 1;
    const int threads = workers == 1 ? o->threads : 1;
    double most = HOST_BYTES / host, wanted = INSTANCES_A_THREAD * threads;
    if (plan->layout && device_kind_of(plan->context->device) == DEVICE_GPU) {
        double room = GPU_BYTES, each = instance_bytes(plan);
        if (count * each > GPU_SMALL_BYTES) {
            const double spare = (double)device_free_bytes(a, plan->context->device);
            room = fmin(fmax(room, GPU_SPARE_SHARE * spare), GPU_FREE_SHARE * spare);
        }
        workers = gpu_workers(plan) * o->gpu_count;
        most = fmin(most, room * o->gpu_count / each);
        wanted =
            fmax(GPU_CHUNK_WORK / job_work(plan->solver->programs, 1), GPU_CHUNK_PATHS / paths);
    } else if (plan->layout) {
        most = HOST_BYTES / (instance_bytes(plan) + host);
        wanted = CPU_CHUNK_PATHS * threads / paths;
        if (workers > 1)
            wanted = fmin(wanted, fmax(count / workers / CHUNKS_A_WORKER, CPU_LEAST_PATHS / paths));
    }
    most = fmin(most / workers, MOST_CHUNK_PATHS / paths);
    wanted = fmax(1, floor(fmin(o->chunk ? (double)o->chunk : wanted, most)));
    /* Equal chunks, the same number for each worker. */
    const double chunks = fmax(1, ceil(count / wanted / workers) * workers);
    *capacity = (uint32_t)fmax(1, o->chunk ? fmin(wanted, count) : ceil(count / chunks));
    return (int)fmax(1, fmin(workers, ceil(count / *capacity)));
}
