#include "runtime/job/alternate.h"

#include "runtime/job/constants.h"
#include "support/random.h"

#include <string.h>
#include <sys/param.h>

typedef struct alternate_start {
    bool made;
    tracker_workspace space; /* its capacity is 0 if no other start could be reached */
    complex_double *parameters;
    /* As in task_origin, for a job of tasks. */
    double *tasks;
    uint32_t *substituted;
    float *roundings;
} alternate_start;

/* The generic start if the job's own is a near one, and otherwise the same with its phases turned.
 */
static const alternate_start *alternate_of(job_worker *w, int part, uint32_t count) {
    const solve_plan *plan = w->plan;
    arena *a = w->chunk.arena;
    if (!w->alternates)
        w->alternates = NEW(a, alternate_start, plan->layout->part_count);
    alternate_start *d = &w->alternates[part];
    if (d->made)
        return d;
    d->made = true;
    const part_plan *own = &plan->parts[part];
    const tracker *t = plan->context->trackers[part];
    const uint32_t capacity =
        MIN(MAX(ALTERNATE_ROOM * count, w->chunk.capacity / ALTERNATE_LEAST_SHARE),
            w->chunk.capacity / ALTERNATE_SHARE + 1);
    d->space = workspace_create(w->chunk.stream, t, capacity, own->start.count);
    d->parameters =
        DEVICE_NEW(w->chunk.stream, complex_double, (size_t)capacity * (size_t)t->parameters);
    if (w->chunk.origin.widen) {
        d->tasks =
            DEVICE_NEW(w->chunk.stream, double, (size_t)capacity *(size_t)plan->job->task_values);
        d->substituted = DEVICE_NEW(w->chunk.stream, uint32_t, capacity);
        d->roundings = DEVICE_NEW(w->chunk.stream, float, capacity);
    }
    start_set start = own->near ? plan->layout->parts[part].start : (start_set){0};
    random_state r = random_stream(engine_options(plan->solver->engine)->seed, "other route");
    for (int move = 0; !start.count && move < ALTERNATE_MOVES; move++) {
        double complex *parameters = COPY(a, own->start.parameters, t->parameters);
        for (int p = 0; p < t->parameters; p++)
            parameters[p] *= random_phase(&r);
        start = start_moved(a, &d->space, own, parameters);
    }
    if (start.count)
        workspace_set_start(&d->space, start.parameters, start.roots, own->scales);
    else
        d->space.capacity = 0;
    return d;
}

/* Ends are refined for the task itself, as those from the first start were. With its rounded
 * parameters, a sensitive root would come out as another. */
static task_origin gather_origin(const job_worker *w, const alternate_start *d,
                                 const uint32_t *places, uint32_t count) {
    const task_origin *all = &w->chunk.origin;
    stream *s = w->chunk.stream;
    const size_t row = (size_t)w->plan->job->task_values;
    for (uint32_t k = 0; all->widen && k < count; k++) {
        stream_move(s, d->tasks + k * row, all->tasks + places[k] * row, row * sizeof *d->tasks);
        stream_move(s, d->substituted + k, all->substituted + places[k], sizeof *d->substituted);
        stream_move(s, d->roundings + k, all->roundings + places[k], sizeof *d->roundings);
    }
    return (task_origin){all->widen, d->tasks, d->substituted, d->roundings};
}

static void try_alternate_start(arena *a, job_worker *w, int part, instance_attempt attempt,
                                incomplete_instance **chosen, uint32_t count) {
    chunk *c = &w->chunk;
    const alternate_start *d = alternate_of(w, part, count);
    tracker_workspace space = d->space;
    size_t row = (size_t)space.tracker->parameters;
    const path_policy *own = &w->plan->parts[part].policy;
    const path_policy policy = {.single = own->single,
                                .rounds = attempt == TRY_ALTERNATE_PRECISE ? DEVICE_ROUNDS
                                                                           : ATTEMPT_PIVOTING,
                                .precise = true,
                                .derived = own->derived,
                                .guarded = own->guarded,
                                .strict = own->strict,
                                .has_strays = own->has_strays,
                                .mixed = own->mixed,
                                .lacks_zeros = own->lacks_zeros,
                                .diverging = own->diverging,
                                .low_words = own->low_words};
    for (uint32_t first = 0; space.capacity && first < count; first += space.capacity) {
        arena *scratch = arena_child(a);
        uint32_t batch = count - first < space.capacity ? count - first : space.capacity;
        double complex *targets = NEW(scratch, double complex, batch *row);
        uint32_t *places = NEW(scratch, uint32_t, batch);
        for (uint32_t k = 0; k < batch; k++) {
            memcpy(targets + k * row, chosen[first + k]->parameters, row * sizeof *targets);
            places[k] = chosen[first + k]->record->index;
        }
        space.origin = gather_origin(w, d, places, batch);
        stream_upload(c->stream, d->parameters, targets, batch * row * sizeof *targets);
        rounds_result result = rounds_run(&space, &policy, d->parameters, batch);
        worker_count_work(w, part, &result);
        c->counts.retries += (uint64_t)batch * space.paths;
        part_ends *ends = ends_fetch_first(scratch, &space, batch);
        for (uint32_t k = 0; k < batch; k++) {
            incomplete_instance *p = chosen[first + k];
            ends[k] = ends_merge(a, &p->pooled[part], &ends[k], &space, own->diverging);
            p->pooled[part] = ends[k];
            p->has_alternate = true;
        }
        ends_put_back(scratch, &w->spaces[part], &w->packers[part], places, batch, ends);
        arena_free(scratch);
    }
    workspace_file_ends(&w->spaces[part], w->spaces[part].statuses, c->count);
}

/* What one part of an instance tries after an attempt on the device. */
static instance_attempt next_for_part(const job_worker *w, const incomplete_instance *p, int part,
                                      instance_attempt last) {
    const part_ends *first = &p->first[part];
    instance_state state = {last, .tries = 1};
    for (uint32_t k = 0; k < w->spaces[part].paths; k++) {
        const float error = first->errors[k];
        const bool failed = first->statuses[k] == PATH_FAILED;
        const uint8_t pooled = p->pooled[part].statuses[k];
        state.failed += !PATH_HAS_ROOT(pooled) && pooled != PATH_DIVERGED;
        state.stuck |= failed && !(error >= MOST_ERROR && error < 1);
        state.rerouted |= failed && error == MIDWAY_ERROR;
    }
    return instance_next_attempt(&w->plan->policy, &state);
}

void alternate_attempts(arena *a, job_worker *w, incomplete_instance *const *instances,
                        uint32_t count) {
    incomplete_instance **chosen = NEW(a, incomplete_instance *, count);
    for (int part = 0; part < w->plan->layout->part_count; part++)
        for (instance_attempt next = TRY_ALTERNATE_START; next < TRY_ADAPTIVE; next++) {
            uint32_t open = 0;
            for (uint32_t k = 0; k < count; k++)
                if (next_for_part(w, instances[k], part, next - 1) == next)
                    chosen[open++] = instances[k];
            if (open)
                try_alternate_start(a, w, part, next, chosen, open);
        }
}
