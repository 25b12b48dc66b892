/* Processes that share a job of one large instance share its paths. Each takes some through the
 * first round, which is nearly all the work, and the one that claims the instance goes on with all
 * their ends. No path depends on another, so the result is that of a lone process. */
#include "runtime/job/plan.h"
#include "runtime/start/work.h"

#include <string.h>

/* A path's result is this, and then its end. */
typedef struct path_result {
    double complex key;
    float error;
    uint32_t state;
} path_result;

typedef struct shared_part {
    job_worker *worker;
    int part;
} shared_part;

static size_t result_bytes(const tracker_workspace *space) {
    return sizeof(path_result) + (size_t)space->tracker->unknowns * sizeof(double complex);
}

/* The states before ends are compared, in place of the statuses. */
static part_ends fetch_range(arena *a, const tracker_workspace *space, size_t first, size_t count) {
    const size_t n = (size_t)space->tracker->unknowns;
    const part_ends e = {NEW(a, double complex, count *n), NEW(a, double complex, count),
                         NEW(a, float, count), NEW(a, uint8_t, count)};
    stream_download(space->stream, e.ends, space->ends + first * n, count * n * sizeof *e.ends);
    stream_download(space->stream, e.keys, space->keys + first, count * sizeof *e.keys);
    stream_download(space->stream, e.errors, space->errors + first, count * sizeof *e.errors);
    stream_download(space->stream, e.statuses, space->states + first, count);
    return e;
}

static rounds_result track_range(job_worker *w, int part, int rounds, uint64_t first,
                                 uint64_t count) {
    tracker_workspace *space = &w->spaces[part];
    arena *a = arena_child(w->chunk.scratch);
    uint32_t *numbers = NEW(a, uint32_t, count);
    for (uint64_t k = 0; k < count; k++)
        numbers[k] = (uint32_t)(first + k);
    stream_upload(space->stream, space->lists[0], numbers, count * sizeof *numbers);
    arena_free(a);
    path_policy policy = w->plan->parts[part].policy;
    policy.rounds = rounds;
    return rounds_run_listed(space, &policy, w->chunk.parameters, 1,
                             (path_list){space->lists[0], (uint32_t)count, space->paths});
}

static void fill_results(void *context, char *results, uint64_t first, uint64_t count) {
    const shared_part *p = context;
    const tracker_workspace *space = &p->worker->spaces[p->part];
    const size_t n = (size_t)space->tracker->unknowns;
    arena *a = arena_child(p->worker->chunk.scratch);
    stream_upload(space->stream, space->states,
                  memset(NEW(a, uint8_t, space->paths), PATH_FAILED, space->paths), space->paths);
    stream_zero(space->stream, space->errors, space->paths * sizeof *space->errors);
    const rounds_result tracked = track_range(p->worker, p->part, 1, first, count);
    worker_count_work(p->worker, p->part, &tracked);
    const part_ends e = fetch_range(a, space, first, count);
    for (size_t k = 0; k < count; k++) {
        results = mempcpy(results, &(path_result){e.keys[k], e.errors[k], e.statuses[k]},
                          sizeof(path_result));
        results = mempcpy(results, e.ends + k * n, n * sizeof *e.ends);
    }
    arena_free(a);
}

/* The ends are packed together where they lie. */
static void upload_results(arena *a, const tracker_workspace *space, char *results) {
    const size_t paths = space->paths, end_bytes = result_bytes(space) - sizeof(path_result);
    const part_ends e = {NULL, NEW(a, double complex, paths), NEW(a, float, paths),
                         NEW(a, uint8_t, paths)};
    for (size_t k = 0; k < paths; k++) {
        const char *at = results + k * result_bytes(space);
        path_result r;
        memcpy(&r, at, sizeof r);
        e.keys[k] = r.key, e.errors[k] = r.error, e.statuses[k] = (uint8_t)r.state;
        memmove(results + k * end_bytes, at + sizeof r, end_bytes);
    }
    stream_upload(space->stream, space->ends, results, paths * end_bytes);
    stream_upload(space->stream, space->keys, e.keys, paths * sizeof *e.keys);
    stream_upload(space->stream, space->errors, e.errors, paths * sizeof *e.errors);
    stream_upload(space->stream, space->states, e.statuses, paths);
}

static uint64_t key_of(arena *a, const job_worker *w, int part) {
    const start_set *start = &w->plan->parts[part].start;
    const tracker *t = w->spaces[part].tracker;
    const size_t bytes = (size_t)t->parameters * sizeof *start->parameters;
    char *target = NEW(a, char, bytes);
    stream_download(w->chunk.stream, target, w->chunk.parameters, bytes);
    const uint64_t key =
        work_key_with(work_key_with((uint64_t)part, target, bytes), start->parameters, bytes);
    return work_key_with(key, start->roots, (size_t)t->unknowns * sizeof *start->roots);
}

bool plan_shares_paths(const solve_plan *plan) {
    const job_spec *j = plan->job;
    return plan->large && j->count == 1 && !j->part && j->share.claim &&
           engine_options(plan->solver->engine)->divide;
}

void shared_paths_begin(job_worker *w) {
    chunk *c = &w->chunk;
    c->first = 0;
    c->count = 1;
    w->plan->job->load(w->state, c);
    for (int part = 0; part < w->plan->layout->part_count; part++) {
        tracker_workspace *space = &w->spaces[part];
        arena *a = arena_child(c->scratch);
        space->origin = c->origin;
        const search_work work = {
            stream_arena(c->stream), w->plan->solver->engine, key_of(a, w, part), space->paths,
            result_bytes(space),     &(shared_part){w, part}, fill_results};
        upload_results(a, space, work_run(a, &work));
        arena_free(a);
    }
}

/* Tracking one path again leaves its end as it was, and lets the rounds go on from there. */
rounds_result shared_paths_finish(job_worker *w, int part) {
    return track_range(w, part, w->plan->parts[part].policy.rounds, 0, 1);
}
