/* Takes the instances of a chunk that the first rounds left in doubt through the attempts that the
 * policy gives them, and keeps the chunk's counts. */
#include "runtime/job/alternate.h"
#include "runtime/job/constants.h"

#include <stdlib.h>
#include <string.h>

static void set_counts(chunk *c, retried_instance *record, uint32_t failed, uint32_t diverged) {
    c->counts.failed = c->counts.failed - record->failed + failed;
    c->counts.diverged = c->counts.diverged - record->diverged + diverged;
    if (!c->roots.missing)
        c->counts.complete_instances =
            c->counts.complete_instances + (record->failed > 0) - (failed > 0);
    record->failed = failed;
    record->diverged = diverged;
}

/* The device shows only that a path ends at a regular root, or is one of those that always diverge.
 * Any other is left for the host. */
static void count_undecided(job_worker *w, retried_instance *record, const part_ends *parts) {
    uint32_t open = 0, diverged = 0;
    for (int part = 0; part < w->plan->layout->part_count; part++)
        for (uint32_t k = 0; k < w->spaces[part].paths; k++) {
            open += !PATH_HAS_ROOT(parts[part].statuses[k]);
            diverged += parts[part].statuses[k] == PATH_DIVERGED;
        }
    set_counts(&w->chunk, record, open - diverged, diverged);
}

/* A chunk's counts begin as if each instance had this record. */
static retried_instance settled_record(const job_worker *w, uint32_t index) {
    return (retried_instance){index, .diverged = w->plan->diverging};
}

/* ---- The host ---- */

typedef struct host_batch {
    const solve_plan *plan;
    incomplete_instance **instances;
    uint32_t count;
    int threads; /* for each */
} host_batch;

static instance_result solve_on_host(arena *a, engine *e, const solve_plan *plan,
                                     const incomplete_instance *p) {
    const solver_core *solver = plan->solver;
    const job_spec *j = plan->job;
    const instance target = p->exact ? *p->exact : (instance){.parameters = p->parameters};
    engine_progress(a, solver->engine, j->stage, plan->done, j->count);
    if (!plan->layout)
        return host_solve_ab_initio(a, e, solver->host_programs, solver->ab_initio, &target);
    const device_ends none = {0};
    const device_ends first =
        p->first ? candidates_expand(a, solver->programs, p->first, p->parameters) : none;
    const device_ends pooled =
        p->has_alternate ? candidates_expand(a, solver->programs, p->pooled, p->parameters) : none;
    return host_finish(a, e,
                       &(host_task){solver->host_programs, &target, &plan->policy, &plan->start,
                                    first.points ? &first : NULL, pooled.points ? &pooled : NULL,
                                    p->record->refined});
}

/* This thread may not allocate from the chunk, so the result leaves in memory of its own. */
static void solve_one(arena *a, void *context, size_t index) {
    const host_batch *b = context;
    incomplete_instance *p = b->instances[index];
    instance_result *r = &p->result;
    *r = solve_on_host(a, engine_quiet(a, b->plan->solver->engine, b->threads), b->plan, p);
    if (!r->count)
        return;
    const size_t count = (size_t)r->count, roots = count * sizeof *r->roots;
    const size_t values = count * (size_t)b->plan->solver->family->unknowns * sizeof *r->values;
    char *memory = p->memory = malloc(values + roots + count * sizeof *r->errors);
    if (!memory)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    r->values = memcpy(memory, r->values, values);
    r->roots = memcpy(memory + values, r->roots, roots);
    r->errors = memcpy(memory + values + roots, r->errors, count * sizeof *r->errors);
}

static void free_results(void *object) {
    const host_batch *b = object;
    for (uint32_t k = 0; k < b->count; k++)
        free(b->instances[k]->memory);
}

/* The host counts the paths of the whole family, of which one tracked path may stand for many. The
 * device's counts then bound the tracked paths that its failed and diverged ones can be. */
static void accept_result(arena *a, job_worker *w, incomplete_instance *p) {
    chunk *c = &w->chunk;
    const layout *l = w->plan->layout;
    retried_instance *record = p->record;
    instance_result *result = COPY(c->scratch, &p->result, 1);
    record->result = result;
    uint32_t failed = (uint32_t)result->failed, diverged = (uint32_t)result->diverged;
    if (!l) {
        c->counts.paths += result->paths;
        set_counts(c, record, failed, diverged);
        return;
    }
    if (l->paths != l->candidate_count) {
        const uint32_t open = record->failed + record->diverged;
        failed = failed < open ? failed : open;
        const uint32_t taken =
            diverged ? failed + candidates_paths(a, l, result) : (uint32_t)l->paths;
        diverged = taken < (uint32_t)l->paths ? (uint32_t)l->paths - taken : 0;
        diverged = diverged < open - failed ? diverged : open - failed;
    }
    bool sound = conjugates_check_host(a, w, result, p->exact, p->parameters);
    const int *slots = candidates_slots(a, w->plan, result, p->parameters, &sound);
    record->slots = COPY(c->scratch, slots, result->count);
    set_counts(c, record, failed ? failed : !sound, diverged);
}

static void solve_together(job_worker *w, incomplete_instance *const *chosen, uint32_t count) {
    chunk *c = &w->chunk;
    const solve_plan *plan = w->plan;
    /* The results outlast the device's ends, so they get a list of their own. */
    incomplete_instance *kept = NEW(c->scratch, incomplete_instance, count);
    host_batch *b = NEW(c->scratch, host_batch, 1);
    *b = (host_batch){plan, NEW(c->scratch, incomplete_instance *, count), count, 1};
    const job_spec *j = plan->job;
    arena *a = arena_child(c->scratch);
    for (uint32_t k = 0; k < count; k++) {
        *(b->instances[k] = &kept[k]) = *chosen[k];
        retried_instance *record = kept[k].record;
        record->refined |= (double)j->count * plan->start.count <= THOROUGH_ROOTS;
        kept[k].exact =
            j->exact_instance ? j->exact_instance(a, w->state, c, record->index) : j->exact;
    }
    arena_defer(c->scratch, free_results, b);
    const double roots = plan->layout ? plan->start.count : plan->solver->ab_initio->paths;
    if (count < (uint32_t)c->threads && roots >= THREADED_ROOTS)
        b->threads = c->threads;
    /* A job of one instance ab initio has the solver's device and its progress reports to itself.
     */
    if (!plan->layout && plan->job->count == 1)
        kept->result = solve_on_host(c->scratch, plan->solver->engine, plan, kept);
    else
        parallel_for(c->scratch, c->threads / b->threads, count, solve_one, b);
    for (uint32_t k = 0; k < count; k++) {
        arena *scratch = arena_child(c->scratch);
        accept_result(scratch, w, &kept[k]);
        arena_free(scratch);
    }
    arena_free(a);
}

static void try_host(job_worker *w, incomplete_instance *const *chosen, uint32_t count) {
    for (uint32_t first = 0; first < count; first += HOST_INSTANCES)
        solve_together(w, chosen + first,
                       count - first < HOST_INSTANCES ? count - first : HOST_INSTANCES);
}

/* ---- A chunk ---- */

/* Fills in instances that have only their records. */
static void fetch_instances(arena *a, job_worker *w, incomplete_instance *const *list,
                            uint32_t count) {
    const size_t row = (size_t)w->plan->solver->family->parameters;
    const int parts = w->plan->layout->part_count;
    double complex *rows = NEW(a, double complex, count *row);
    uint32_t *places = NEW(a, uint32_t, count);
    for (uint32_t k = 0; k < count; k++) {
        places[k] = list[k]->record->index;
        list[k]->parameters = rows + k * row;
        list[k]->first = NEW(a, part_ends, 2 * parts);
        list[k]->pooled = list[k]->first + parts;
    }
    for (int part = 0; part < parts; part++) {
        const part_ends *ends = ends_gather(a, &w->spaces[part], &w->packers[part], places, count,
                                            w->chunk.parameters, rows);
        for (uint32_t k = 0; k < count; k++)
            list[k]->first[part] = list[k]->pooled[part] = ends[k];
    }
}

static incomplete_instance *instance_of(arena *a, retried_instance *record) {
    return COPY(a, &(incomplete_instance){.record = record}, 1);
}

static bool goes_to_host(const job_worker *w, const retried_instance *record) {
    const instance_state state = {TRY_ALTERNATE_PRECISE, 1, .failed = record->failed};
    return instance_next_attempt(&w->plan->policy, &state) == TRY_ADAPTIVE;
}

static void retry_batch(job_worker *w, retried_instance *records, uint32_t count) {
    chunk *c = &w->chunk;
    arena *a = arena_child(c->scratch);
    incomplete_instance **all = NEW(a, incomplete_instance *, 2 * count), **chosen = all + count;
    for (uint32_t k = 0; k < count; k++)
        all[k] = instance_of(a, &records[k]);
    fetch_instances(a, w, all, count);
    alternate_attempts(a, w, all, count);
    uint32_t open = 0;
    for (uint32_t k = 0; k < count; k++) {
        count_undecided(w, &records[k], all[k]->pooled);
        if (goes_to_host(w, &records[k]))
            chosen[open++] = all[k];
    }
    try_host(w, chosen, open);
    arena_free(a);
}

static int by_index(const void *left, const void *right) {
    const retried_instance *x = left, *y = right;
    return (x->index > y->index) - (x->index < y->index);
}

/* Lists the instances that have a path in doubt. */
static void list_doubtful(job_worker *w, const rounds_result *results) {
    chunk *c = &w->chunk;
    const int parts = w->plan->layout->part_count;
    arena *a = arena_child(c->scratch);
    retried_instance *list = NULL;
    size_t listed = 0;
    for (int part = 0; part < parts; part++) {
        const path_list *doubtful = &results[part].doubtful;
        uint32_t *numbers = NEW(a, uint32_t, doubtful->count);
        stream_download(c->stream, numbers, doubtful->numbers, doubtful->count * sizeof *numbers);
        for (uint32_t k = 0; k < doubtful->count; k++)
            *APPEND(a, list, listed) = settled_record(w, numbers[k] / doubtful->paths);
    }
    if (listed)
        qsort(list, listed, sizeof *list, by_index);
    for (size_t k = 0; k < listed; k++)
        if (!k || list[k].index != list[k - 1].index)
            *APPEND(c->scratch, c->retried, c->retried_count) = list[k];
    arena_free(a);
}

/* With nothing more to try there may be many instances in doubt, so one copy serves them all. */
static void count_all(job_worker *w) {
    chunk *c = &w->chunk;
    const int parts = w->plan->layout->part_count;
    part_ends *ends = NEW(c->scratch, part_ends, parts);
    uint8_t **statuses = NEW(c->scratch, uint8_t *, parts);
    for (int part = 0; part < parts; part++) {
        const size_t size = (size_t)c->count * w->spaces[part].paths;
        statuses[part] = NEW(c->scratch, uint8_t, size);
        stream_download(c->stream, statuses[part], w->spaces[part].statuses, size);
    }
    for (retried_instance *r = c->retried; r < c->retried + c->retried_count; r++) {
        for (int part = 0; part < parts; part++)
            ends[part].statuses = statuses[part] + (size_t)r->index * w->spaces[part].paths;
        count_undecided(w, r, ends);
    }
}

void chunk_retry(job_worker *w, const rounds_result *results) {
    chunk *c = &w->chunk;
    const layout *l = w->plan->layout;
    c->retried = NULL;
    c->retried_count = 0;
    c->roots.host = (host_roots){0};
    if (!l) {
        c->retried = NEW(c->scratch, retried_instance, c->retried_count = c->count);
        incomplete_instance **all = NEW(c->scratch, incomplete_instance *, c->count);
        const size_t row = (size_t)w->plan->solver->family->parameters;
        double complex *rows = NEW(c->scratch, double complex, c->count *row);
        stream_download(c->stream, rows, c->parameters, c->count * row * sizeof *rows);
        for (uint32_t k = 0; k < c->count; k++) {
            c->retried[k].index = k;
            all[k] = instance_of(c->scratch, &c->retried[k]);
            all[k]->parameters = rows + k * row;
        }
        try_host(w, all, c->count);
        return;
    }
    list_doubtful(w, results);
    if (c->retried_count && !w->plan->policy.alternate_start && !w->plan->policy.host) {
        count_all(w);
        return;
    }
    const uint32_t batch = RETRY_VALUES / (uint32_t)(l->paths * (l->family->unknowns + 2)) + 1;
    for (uint32_t first = 0; first < c->retried_count; first += batch)
        retry_batch(w, c->retried + first,
                    c->retried_count - first < batch ? c->retried_count - first : batch);
    candidates_upload(w);
}

bool chunk_reject(chunk *c, const uint32_t *instances, size_t count) {
    job_worker *w = c->worker;
    const retried_instance *known = c->retried, *end = known + c->retried_count;
    c->retried = NEW(c->scratch, retried_instance, c->retried_count + count);
    c->retried_count = 0;
    arena *a = arena_child(c->scratch);
    incomplete_instance **chosen = NULL;
    uint32_t open = 0;
    for (size_t next = 0; known != end || next < count;) {
        const bool listed = known != end && (next == count || known->index <= instances[next]);
        retried_instance *record = &c->retried[c->retried_count++];
        *record = listed ? *known++ : settled_record(w, instances[next]);
        uint32_t undecided = 0;
        for (; next < count && instances[next] == record->index; next++)
            undecided++;
        set_counts(c, record, record->failed - record->undecided + undecided, record->diverged);
        record->undecided = undecided;
        if (!undecided || record->refined || !goes_to_host(w, record))
            continue;
        /* The host refines a root that it is in doubt of itself, which mostly settles it. */
        record->refined = record->result || w->plan->start.count <= STRICT_ROOTS;
        record->undecided = 0;
        *APPEND(a, chosen, open) = instance_of(a, record);
    }
    if (open) {
        fetch_instances(a, w, chosen, open);
        try_host(w, chosen, open);
        candidates_upload(w);
    }
    arena_free(a);
    return open;
}
