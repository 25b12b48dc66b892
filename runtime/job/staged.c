#include "runtime/job/staged.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/kernels/track/extend_arguments.h"
#include "runtime/kernels/track/names.h"

/* It is built into the library in runtime/track/interpreted. */
kernel_function extend_entry;

/* ---- The plan ---- */

kernel_spec staged_extend_spec(arena *a, const family *f) {
    kernel_spec spec = SCALAR_KERNEL(track, extend);
    SET_SHAPE(&spec, UNKNOWNS, f->unknowns);
    SET_SHAPE(&spec, PARAMETERS, f->parameters);
    SET_SHAPE(&spec, EXCLUSIONS, f->exclusion_count + f->pole_count);
    SET_PROGRAM(&spec, exclusions, exclusions_program(a, f));
    return spec;
}

static const stage_kernels *open_kernels(arena *a, device *d, const stage_chain *c) {
    stage_kernels *k = NEW(a, stage_kernels, 1);
    for (int stage = 0; stage < c->count; stage++) {
        const kernel_spec spec = staged_extend_spec(a, c->stages[stage].family);
        k->extend[stage] = kernel_create(a, d, &spec);
        k->trackers[stage] = tracker_open(a, d, &c->stages[stage].programs);
    }
    return k;
}

staged_plan *staged_plan_create(solver_core *solver, const solve_plan *plan, int part) {
    const stage_chain *c = &solver_stages(solver)[part];
    if (!c->promising)
        return NULL;
    device_context *context = plan->context;
    if (!context->stages)
        context->stages = NEW(solver->arena, const stage_kernels *, plan->layout->part_count);
    if (!context->stages[part])
        context->stages[part] = open_kernels(solver->arena, context->device, c);
    staged_plan *p = NEW(solver->call, staged_plan, 1);
    *p = (staged_plan){c, .kernels = context->stages[part]};
    for (int k = 0; k < c->count; k++) {
        const family_stage *stage = &c->stages[k];
        /* Where there are paths to spare, one that finds no root is not worth a second round. */
        const path_policy policy = {.single = plan->parts[part].policy.single,
                                    .rounds = TRIAL_ROUNDS,
                                    .collisions_only = stage->start.count > stage->kept};
        p->group_counts[k] = stage->earlier_roots <= MOST_STAGE_GROUPS ? stage->earlier_roots : 1;
        for (int g = 0; g < p->group_counts[k]; g++)
            p->groups[k][g] = (part_plan){
                stage->start, tracker_scales(solver->call, &stage->start, stage->family->unknowns),
                .policy = policy};
    }
    return p;
}

int staged_first_needed(kernel **list, const staged_plan *p) {
    int count = 0;
    for (int k = 0; k < p->chain->count; k++) {
        count +=
            tracker_first_needed(list + count, p->kernels->trackers[k], &p->groups[k][0].policy);
        list[count++] = p->kernels->extend[k];
    }
    return count;
}

/* ---- Memory ---- */

/* The earlier roots in each of a stage's groups. */
static uint32_t group_roots(const staged_plan *p, int stage) {
    return (uint32_t)(p->chain->stages[stage].earlier_roots / p->group_counts[stage]);
}

size_t staged_instance_bytes(const staged_plan *p) {
    size_t size = 0;
    for (int k = 0; k < p->chain->count; k++) {
        const family_stage *stage = &p->chain->stages[k];
        size += group_roots(p, k) *
                    workspace_instance_bytes(p->kernels->trackers[k], stage->start.count) +
                sizeof(complex_double) * (size_t)stage->earlier_roots *
                    (size_t)stage->family->parameters;
    }
    return size;
}

staged_workspace staged_workspace_create(const staged_plan *p, tracker_workspace *whole) {
    stream *s = whole->stream;
    staged_workspace w = {p, whole,
                          .order = DEVICE_COPY(s, p->chain->order, whole->tracker->unknowns)};
    for (int k = 0; k < p->chain->count; k++) {
        const family_stage *stage = &p->chain->stages[k];
        const size_t row = (size_t)stage->earlier_roots * (size_t)stage->family->parameters;
        w.spaces[k] = workspace_create(s, p->kernels->trackers[k],
                                       whole->capacity * group_roots(p, k), stage->start.count);
        w.rows[k] = k ? DEVICE_NEW(s, complex_double, whole->capacity * row) : NULL;
    }
    return w;
}

/* ---- Solving ---- */

uint32_t staged_group(const staged_workspace *w, int stage, int group, uint32_t count,
                      complex_double **rows) {
    const uint32_t items = count * group_roots(w->plan, stage);
    *rows = w->rows[stage] + (size_t)group * items * (size_t)w->spaces[stage].tracker->parameters;
    return items;
}

rounds_result staged_track(staged_workspace *w, int stage, int group, uint32_t count) {
    const staged_plan *p = w->plan;
    const part_plan *own = &p->groups[stage][group];
    tracker_workspace *space = &w->spaces[stage];
    complex_double *rows;
    const uint32_t items = staged_group(w, stage, group, count, &rows);
    workspace_set_start(space, own->start.parameters, own->start.roots, own->scales);
    const rounds_result result = rounds_run(space, &own->policy, rows, items);
    const bool last = stage == p->chain->count - 1;
    const extend_arguments a = {.instances = count,
                                .first_root = (uint32_t)group * group_roots(p, stage),
                                .paths = space->paths,
                                .kept = (uint32_t)p->chain->stages[stage].kept,
                                .rows = rows,
                                .ends = space->ends,
                                .start_roots = space->start_roots,
                                .statuses = space->statuses,
                                .scales = space->scales,
                                .next = last ? w->whole->ends : w->rows[stage + 1],
                                .states = last ? w->whole->states : NULL,
                                .order = w->order,
                                .parameters = w->whole->tracker->parameters,
                                .whole_paths = w->whole->paths};
    stream_launch(space->stream, p->kernels->extend[stage], &a, items);
    return result;
}

rounds_result staged_judge(arena *a, const staged_workspace *w, const path_policy *policy,
                           uint32_t count) {
    tracker_workspace *whole = w->whole;
    path_policy once = *policy;
    once.arrived = true;
    once.rounds = 1;
    rounds_result result = rounds_run(whole, &once, w->rows[0], count);
    if (!result.doubtful.count)
        return result;
    arena *scratch = arena_child(a);
    uint32_t *numbers = NEW(scratch, uint32_t, result.doubtful.count);
    bool *open = NEW(scratch, bool, count);
    stream_download(whole->stream, numbers, result.doubtful.numbers,
                    result.doubtful.count * sizeof *numbers);
    for (uint32_t k = 0; k < result.doubtful.count; k++)
        open[numbers[k] / whole->paths] = true;
    uint32_t *list = NULL, listed = 0;
    for (uint32_t instance = 0; instance < count; instance++)
        for (uint32_t k = 0; open[instance] && k < whole->paths; k++)
            *APPEND(scratch, list, listed) = instance * whole->paths + k;
    stream_upload(whole->stream, whole->lists[0], list, listed * sizeof *list);
    result.doubtful = (path_list){whole->lists[0], listed, whole->paths};
    arena_free(scratch);
    return result;
}

rounds_result staged_run(job_worker *w, int part) {
    chunk *c = &w->chunk;
    staged_workspace *space = &w->staged[part];
    const staged_plan *p = space->plan;
    const path_policy *policy = &w->plan->parts[part].policy;
    space->rows[0] = c->parameters;
    for (int stage = 0; stage < p->chain->count; stage++)
        for (int group = 0; group < p->group_counts[stage]; group++) {
            const rounds_result result = staged_track(space, stage, group, c->count);
            worker_count_solves(w, &p->chain->stages[stage].programs, &result);
        }
    c->counts.paths += (uint64_t)c->count * (uint64_t)p->chain->paths;
    c->counts.paths -= (uint64_t)c->count * space->whole->paths;
    const rounds_result judged = staged_judge(c->scratch, space, policy, c->count);
    rounds_result result =
        rounds_run_listed(space->whole, policy, c->parameters, c->count, judged.doubtful);
    result.retries += judged.doubtful.count;
    result.double_solves += judged.double_solves;
    return result;
}
