/* Workers claim chunks, track them side by side, and deliver them in the order claimed. */
#include "runtime/job/constants.h"
#include "runtime/job/staged.h"
#include "support/threads.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

typedef struct thread_pool {
    solver_core *solver;
    solve_plan *plan;
    worker_stream *streams;
    job_worker *workers;
    int count;
    uint32_t capacity;

    pthread_mutex_t lock;
    pthread_cond_t turned;
    uint64_t next, claimed, delivered; /* an instance, and two numbers of chunks */
    lockstep_counts counts;
    _Atomic bool stopped;
    lockstep_error error;
} thread_pool;

typedef struct pool_thread {
    thread_pool *pool;
    int index;
    thread thread;
} pool_thread;

void counts_add(lockstep_counts *total, const lockstep_counts *part) {
    uint64_t sum[sizeof *total / sizeof(uint64_t)], more[sizeof sum / sizeof *sum];
    memcpy(sum, total, sizeof sum);
    memcpy(more, part, sizeof more);
    for (size_t i = 0; i < sizeof sum / sizeof *sum; i++)
        sum[i] += more[i];
    memcpy(total, sum, sizeof sum);
}

static void release_stream(void *object) {
    arena_free(object);
}

static void find_streams(thread_pool *c, device_context *o) {
    arena *a = c->solver->arena;
    while (o->stream_count < c->count) {
        arena *own = arena_create();
        if (!own)
            arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
        arena_defer(a, release_stream, own);
        *APPEND(a, o->streams, o->stream_count) = (worker_stream){own, NULL};
    }
    c->streams = o->streams;
}

static void open_worker(thread_pool *c, int index) {
    const solve_plan *plan = c->plan;
    worker_stream *s = &c->streams[index];
    job_worker *w = &c->workers[index];
    bool gpu = plan->layout && device_kind_of(plan->context->device) == DEVICE_GPU;
    int threads = engine_options(plan->solver->engine)->threads;
    if (!s->stream)
        s->stream = stream_open(s->arena, plan->context->device, index, 1);
    threads = gpu || c->count == 1 ? threads : 1;
    *w = (job_worker){.plan = plan};
    stream_set_threads(s->stream, threads);
    stream_rewind(s->stream, 0);
    chunk *k = &w->chunk;
    k->arena = arena_child(s->arena);
    *k = (chunk){k->arena,    arena_child(k->arena), s->stream,
                 c->capacity, .threads = threads,    .worker = w};
    k->parameters = DEVICE_NEW(s->stream, complex_double,
                               (size_t)c->capacity * (size_t)plan->solver->family->parameters);
    w->state = plan->job->open(plan->job->context, k);
}

static void allocate_workspaces(job_worker *w) {
    const solve_plan *c = w->plan;
    chunk *k = &w->chunk;
    int parts = c->layout->part_count;
    w->spaces = NEW(k->arena, tracker_workspace, parts);
    w->staged = NEW(k->arena, staged_workspace, parts);
    w->packers = NEW(k->arena, ends_packer, parts);
    for (int part = 0; part < parts; part++) {
        const part_plan *r = &c->parts[part];
        w->spaces[part] =
            workspace_create(k->stream, c->context->trackers[part], k->capacity, r->start.count);
        workspace_set_start(&w->spaces[part], r->start.parameters, r->start.roots, r->scales);
        if (r->staged)
            w->staged[part] = staged_workspace_create(r->staged, &w->spaces[part]);
    }
    k->roots = candidates_locate(k->arena, k->stream, c, w->spaces);
}

void worker_count_solves(job_worker *w, const tracker_programs *p, const rounds_result *result) {
    const homotopy *h = p->homotopy;
    double flops = h->step.solved ? h->step.solved->flops : 2 * homotopy_step_operations(h);
    w->operations += flops * (double)(result->single_solves + result->double_solves);
    w->single_operations += flops * (double)result->single_solves;
    w->chunk.counts.retries += result->retries;
}

void worker_count_work(job_worker *w, int part, const rounds_result *result) {
    worker_count_solves(w, &w->plan->solver->programs->programs[part], result);
}

static void solve_chunk(job_worker *w) {
    const solve_plan *plan = w->plan;
    const layout *l = plan->layout;
    chunk *k = &w->chunk;
    plan->job->load(w->state, k);
    k->roots.parameters = k->parameters;
    k->counts = (lockstep_counts){k->count, k->roots.missing ? 0 : k->count,
                                  .diverged = (uint64_t)k->count * plan->diverging,
                                  .failed = (uint64_t)k->count * k->roots.missing,
                                  .paths = l ? (uint64_t)k->count * (uint64_t)l->paths : 0};
    rounds_result *results = l ? NEW(k->scratch, rounds_result, l->part_count) : NULL;
    for (int part = 0; l && part < l->part_count; part++) {
        w->spaces[part].origin = k->origin;
        results[part] =
            plan->parts[part].staged ? staged_run(w, part)
            : plan_shares_paths(plan)
                ? shared_paths_finish(w, part)
                : rounds_run(&w->spaces[part], &plan->parts[part].policy, k->parameters, k->count);
        worker_count_work(w, part, &results[part]);
    }
    chunk_settle_doubtful(w, results);
    chunk_retry(w, results);
    chunk_settle_merged(w);
    conjugates_check_chunk(w);
    plan->job->finish(w->state, k);
}

static bool claim(thread_pool *c, chunk *k, uint64_t *turn) {
    const job_spec *j = c->plan->job;
    uint64_t count = k->capacity;
    engine_lock(c->plan->solver->engine);
    bool got = !c->stopped && (j->share.claim ? j->share.claim(j->share.context, &k->first, &count)
                                              : (k->first = c->next) < j->count);
    got = got && k->first < j->count;
    if (got) {
        count = count < j->count - k->first ? count : j->count - k->first;
        k->count = count < k->capacity ? (uint32_t)count : k->capacity;
        c->next = k->first + k->count;
        *turn = c->claimed++;
    }
    engine_unlock(c->plan->solver->engine);
    return got;
}

static bool await_turn(thread_pool *c, uint64_t turn) {
    pthread_mutex_lock(&c->lock);
    while (!c->stopped && c->delivered != turn)
        pthread_cond_wait(&c->turned, &c->lock);
    pthread_mutex_unlock(&c->lock);
    return !c->stopped;
}

/* An instance that the device settles has a regular root at the end of every path, but for those
 * that diverge for every task. */
static void add_evidence(lockstep_evidence *e, const chunk *k, bool some_diverge) {
    uint64_t left = k->counts.complete_instances;
    for (const retried_instance *r = k->retried; r < k->retried + k->retried_count; r++) {
        if (!r->result)
            continue;
        e->excluded += r->result->excluded;
        if (r->failed || !left || r->result->basis == LOCKSTEP_BASIS_BOUND)
            continue;
        ++*(r->result->basis == LOCKSTEP_BASIS_EXACT_COUNT ? &e->counted : &e->by_paths);
        left--;
    }
    *(some_diverge ? &e->by_paths : &e->at_bound) += left;
}

static void deliver(thread_pool *c, job_worker *w) {
    solve_plan *plan = c->plan;
    engine_lock(plan->solver->engine);
    w->delivering = true;
    add_evidence(&c->solver->evidence, &w->chunk, plan->diverging);
    plan->job->deliver(w->state, &w->chunk);
    counts_add(&c->counts, &w->chunk.counts);
    plan->done = c->counts.instances + (plan->job->part ? plan->job->part->done : 0);
    engine_progress(w->chunk.scratch, plan->solver->engine, plan->job->stage, plan->done,
                    plan->job->count);
    w->delivering = false;
    engine_unlock(plan->solver->engine);
    pthread_mutex_lock(&c->lock);
    c->delivered++;
    pthread_cond_broadcast(&c->turned);
    pthread_mutex_unlock(&c->lock);
}

static void work(thread_pool *c, int index) {
    job_worker *w = &c->workers[index];
    if (!w->plan)
        open_worker(c, index);
    if (w->plan->layout)
        allocate_workspaces(w);
    if (plan_shares_paths(w->plan))
        shared_paths_begin(w);
    chunk *k = &w->chunk;
    for (uint64_t turn; claim(c, k, &turn);) {
        arena_free(k->scratch);
        k->scratch = arena_child(k->arena);
        solve_chunk(w);
        if (await_turn(c, turn))
            deliver(c, w);
    }
}

static void pilot(thread_pool *c, int index) {
    open_worker(c, index);
    job_worker *w = &c->workers[index];
    pilot_run(w->chunk.arena, c->plan, w);
}

/* The first failure is the job's, and stops the other workers. */
static void run_guarded(thread_pool *c, int index, void (*body)(thread_pool *, int)) {
    arena_guard guard;
    lockstep_error error;
    if (!ARENA_TRY(c->streams[index].arena, &guard, &error)) {
        body(c, index);
        arena_done(c->streams[index].arena);
        return;
    }
    pthread_mutex_lock(&c->lock);
    if (!c->stopped)
        c->error = error;
    c->stopped = true;
    pthread_cond_broadcast(&c->turned);
    pthread_mutex_unlock(&c->lock);
    if (c->workers[index].delivering)
        engine_unlock(c->plan->solver->engine);
}

static void run_thread(void *context) {
    const pool_thread *h = context;
    run_guarded(h->pool, h->index, work);
}

/* A thread that cannot be started leaves its share to the others. */
static void run_threads(thread_pool *c) {
    pool_thread *threads = NEW(c->solver->call, pool_thread, c->count);
    int started = 1;
    for (; started < c->count; started++) {
        pool_thread *h = &threads[started];
        *h = (pool_thread){c, started, {.body = run_thread, .context = h}};
        if (!thread_start(&h->thread, STACK_BYTES))
            break;
    }
    run_guarded(c, 0, work);
    for (int i = 1; i < started; i++)
        thread_join(&threads[i].thread);
}

static void release_pool(void *object) {
    thread_pool *c = object;
    for (int i = 0; i < c->count; i++)
        arena_free(c->workers[i].chunk.arena);
    pthread_cond_destroy(&c->turned);
    pthread_mutex_destroy(&c->lock);
}

static void compile_kernels(arena *a, const solve_plan *c) {
    int parts = c->layout ? c->layout->part_count : 0;
    kernel **needed = NEW(a, kernel *, JOB_MAX_KERNELS + (STAGE_COUNT + STAGED_KERNELS) * parts);
    int count = 0;
    for (int part = 0; part < parts; part++) {
        count += tracker_first_needed(needed + count, c->context->trackers[part],
                                      &c->parts[part].policy);
        if (c->parts[part].staged)
            count += staged_first_needed(needed + count, c->parts[part].staged);
    }
    count += c->job->plan(a, c->job->context, c->context->device, needed + count);
    for (int part = 0; part < parts && (c->piloted || c->large) &&
                       engine_options(c->solver->engine)->threads >= EAGER_THREADS;
         part++) {
        needed[count++] = c->context->trackers[part]->kernels[STAGE_TRACK_PIVOTING];
        needed[count++] = c->context->trackers[part]->kernels[STAGE_POLISH_PIVOTING];
        needed[count++] = c->context->trackers[part]->kernels[STAGE_REFINE];
        needed[count++] = c->context->trackers[part]->kernels[STAGE_GATHER];
        needed[count++] = c->context->trackers[part]->kernels[STAGE_REFINE_PIVOTING];
    }
    kernels_prepare(a, needed, count);
}

/* Fills in the device, and the time spent before solving. A solve ab initio reports the device that
 * it sent paths to, if it did. */
static void report_device(const solve_plan *plan, lockstep_summary *summary) {
    const solver_core *solver = plan->solver;
    device *const *used = engine_devices(solver->engine);
    const device *d = plan->layout       ? plan->context->device
                      : used[DEVICE_GPU] ? used[DEVICE_GPU]
                                         : used[DEVICE_COMPILED];
    summary->device =
        d && device_kind_of(d) == DEVICE_GPU ? LOCKSTEP_DEVICE_GPU : LOCKSTEP_DEVICE_CPU;
    summary->interpreted = !d || device_kind_of(d) == DEVICE_INTERPRETER;
    (void)snprintf(summary->device_name, sizeof summary->device_name, "%s",
                   d ? device_name(d) : "interpreted");
    summary->start_seconds = solver->start_seconds;
    summary->compile_seconds = engine_compiling(solver->engine, 0) - solver->compiled_before;
}

void job_run(solver_core *solver, const job_spec *j, lockstep_summary *summary) {
    arena *a = solver->call;
    solve_plan *plan = plan_create(solver, j);
    report_device(plan, summary);
    compile_kernels(a, plan);

    double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    thread_pool *c = NEW(a, thread_pool, 1);
    *c = (thread_pool){solver, plan, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turned = PTHREAD_COND_INITIALIZER};
    c->count = plan_workers(a, plan, &c->capacity);
    find_streams(c, plan->context);
    c->workers = NEW(a, job_worker, c->count);
    arena_defer(a, release_pool, c);
    generic_task_count(solver, plan);
    if (plan->vast)
        solver_host_programs(solver);
    if (plan->piloted)
        run_guarded(c, 0, pilot);
    if (!c->stopped) {
        plan_complete(solver, plan);
        run_threads(c);
    }
    if (plan->vast && c->counts.complete_instances < c->counts.instances && !plan->layout->missing)
        engine_note(solver->engine, false,
                    "a task of so many roots goes to the host only with --rounds 5, which may "
                    "complete it but can take hours");
    report_device(plan, summary);
    summary->counts = c->counts;
    summary->solve_seconds =
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    summary->solve_seconds = fmax(summary->solve_seconds, 0);
    summary->operations = summary->single_operations = 0;
    for (int i = 0; i < c->count; i++) {
        summary->operations += c->workers[i].operations;
        summary->single_operations += c->workers[i].single_operations;
    }
    if (c->stopped)
        arena_fail(a, c->error.status, "%s", c->error.message);
}
