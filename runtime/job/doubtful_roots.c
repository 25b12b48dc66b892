/* A large instance nearly always has a few roots that its stage cannot judge. Mostly double
 * precision is too coarse, so just those are refined: on the device, and then on the host. If one
 * is still in doubt, its path may have jumped to an excluded root, which no collision shows, and is
 * tracked again with care. That spares the host all the other roots. */
#include "runtime/job/single_roots.h"

#include <string.h>

typedef struct host_list {
    uint32_t *numbers, count;
} host_list;

/* The paths of one part from whose ends these roots are put together, ascending. */
static host_list paths_of(arena *a, const job_worker *w, int part, doubtful_roots roots) {
    const layout *l = w->plan->layout;
    const size_t paths = w->spaces[part].paths, all = w->chunk.count * paths;
    bool *needed = NEW(a, bool, all);
    for (const uint32_t *root = roots.numbers; root < roots.numbers + roots.count; root++) {
        const int32_t *own =
            l->candidates + (size_t)(*root % roots.candidates) * (l->block_count + 1);
        for (int b = 0; b < l->block_count; b++)
            if (l->blocks[b].part == part)
                needed[*root / roots.candidates * paths + (size_t)own[b]] = true;
    }
    host_list list = {0};
    for (size_t path = 0; path < all; path++)
        if (needed[path])
            *APPEND(a, list.numbers, list.count) = (uint32_t)path;
    return list;
}

static path_list upload_list(tracker_workspace *space, int which, host_list paths) {
    stream_upload(space->stream, space->lists[which], paths.numbers,
                  paths.count * sizeof *paths.numbers);
    return (path_list){space->lists[which], paths.count, space->paths};
}

/* The last round also takes any other path that one of these then collides with. */
static rounds_result track_again(job_worker *w, int part, host_list paths) {
    tracker_workspace *space = &w->spaces[part];
    path_policy policy = w->plan->parts[part].policy;
    policy.first = ATTEMPT_PIVOTING;
    const rounds_result result = rounds_run_listed(space, &policy, w->chunk.parameters,
                                                   w->chunk.count, upload_list(space, 0, paths));
    worker_count_work(w, part, &result);
    return result;
}

/* An end moves by no more than its error, so it stays distinct from the others. One that the kernel
 * refuses is left as it was. */
static void refine_part(arena *a, job_worker *w, int part, host_list paths) {
    tracker_workspace *space = &w->spaces[part];
    const path_policy *policy = &w->plan->parts[part].policy;
    stream *s = space->stream;
    const size_t all = (size_t)w->chunk.count * space->paths;
    uint8_t *states = NEW(a, uint8_t, all), *tried = NEW(a, uint8_t, all);
    float *before = NEW(a, float, all), *errors = NEW(a, float, all);
    stream_download(s, states, space->states, all);
    stream_download(s, before, space->errors, all * sizeof *before);
    stream_upload(s, space->states, memset(tried, TRACK_ARRIVED, all), all);

    /* The first list still has the paths that the rounds left in doubt. */
    const path_list list = upload_list(space, 1, paths);
    const task_origin *origin = &space->origin;
    const widen_arguments widen = {list, origin->tasks, origin->substituted, w->chunk.parameters,
                                   space->table};
    const refine_arguments refine = {
        list,
        {w->chunk.parameters, .wide = space->table, .derived = true, .guarded = policy->guarded},
        space->scales,
        space->ends,
        space->keys,
        space->errors,
        space->states,
        .mixed = policy->mixed};
    stream_launch(s, origin->widen, &widen, list.count);
    stream_launch(s, space->tracker->kernels[STAGE_REFINE], &refine, list.count);

    stream_download(s, tried, space->states, all);
    stream_download(s, errors, space->errors, all * sizeof *errors);
    for (uint32_t k = 0; k < paths.count; k++)
        if (tried[paths.numbers[k]] != PATH_REGULAR || states[paths.numbers[k]] != PATH_REGULAR)
            errors[paths.numbers[k]] = before[paths.numbers[k]];
    stream_upload(s, space->states, states, all);
    stream_upload(s, space->errors, errors, all * sizeof *errors);
    workspace_file_ends(space, space->statuses, w->chunk.count);
}

static void refine_ends(arena *a, job_worker *w, doubtful_roots roots) {
    for (int part = 0; part < w->plan->layout->part_count; part++)
        if (w->spaces[part].tracker->kernels[STAGE_REFINE])
            refine_part(a, w, part, paths_of(a, w, part, roots));
}

static void settle(arena *a, job_worker *w, rounds_result *results) {
    const job_spec *j = w->plan->job;
    const doubtful_roots coarse = j->doubtful(w->state, &w->chunk);
    if (!coarse.count)
        return;
    refine_ends(a, w, coarse);
    const doubtful_roots left = single_roots_refine(a, w, j->doubtful(w->state, &w->chunk));
    if (!left.count)
        return;
    /* Any end may change now, so the single roots are made afresh. */
    w->chunk.roots.single.count = 0;
    for (int part = 0; part < w->plan->layout->part_count; part++)
        results[part] = track_again(w, part, paths_of(a, w, part, left));
    refine_ends(a, w, left);
    single_roots_refine(a, w, j->doubtful(w->state, &w->chunk));
}

void chunk_settle_doubtful(job_worker *w, rounds_result *results) {
    const solve_plan *plan = w->plan;
    if (!plan->large || !plan->job->doubtful || plan->parts->policy.rounds < DEVICE_ROUNDS)
        return;
    chunk_roots *roots = &w->chunk.roots;
    arena *a = arena_child(w->chunk.scratch);
    roots->host = (host_roots){0};
    roots->single.count = 0;
    roots->hasty = true;
    settle(a, w, results);
    roots->hasty = false;
    arena_free(a);
}

/* An end from the alternate start may stand in any failed path's place, so it cannot be tracked
 * again. A task that may go to the host has its roots refined there. */
void chunk_settle_merged(job_worker *w) {
    chunk *c = &w->chunk;
    if (!w->plan->vast || !w->plan->job->doubtful || !c->retried_count)
        return;
    arena *a = arena_child(c->scratch);
    c->roots.single.count = 0;
    c->roots.hasty = true;
    single_roots_refine(a, w, w->plan->job->doubtful(w->state, c));
    c->roots.hasty = false;
    arena_free(a);
}
