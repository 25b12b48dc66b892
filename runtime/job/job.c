/* Workers claim chunks, track them side by side, and deliver them in the order claimed. */
#include "runtime/job/pipeline.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* While one worker waits for its last few paths or for the host, the others keep a GPU busy. */
enum { GPU_WORKERS = 5, GPU_FULL = 1 << 17, CPU_CHUNK_PATHS = 1 << 13, STACK_BYTES = 1 << 25 };

/* For all the workers of a GPU, and of the host. */
static const double GPU_BYTES = 2.4e9, HOST_BYTES = 3e8, GPU_CHUNK_WORK = 1e12;

typedef struct crew {
    solver_core *solver;
    course *course;
    seat *seats;
    worker *workers;
    int count;
    uint32_t capacity;

    pthread_mutex_t lock;
    pthread_cond_t turned;
    uint64_t next, claimed, delivered; /* an instance, and two numbers of chunks */
    lockstep_counts counts;
    _Atomic bool stopped;
    lockstep_error error;
} crew;

typedef struct hand {
    crew *crew;
    int index;
    pthread_t thread;
} hand;

void counts_add(lockstep_counts *total, const lockstep_counts *part) {
    uint64_t sum[sizeof *total / sizeof(uint64_t)], more[sizeof sum / sizeof *sum];
    memcpy(sum, total, sizeof sum);
    memcpy(more, part, sizeof more);
    for (size_t i = 0; i < sizeof sum / sizeof *sum; i++)
        sum[i] += more[i];
    memcpy(total, sum, sizeof sum);
}

static double instance_bytes(const course *c) {
    const layout *l = c->pipeline->layout;
    size_t size = sizeof(complex_double) * (size_t)l->family->parameters;
    for (int part = 0; part < l->part_count; part++)
        size += workspace_instance_bytes(c->outfit->trackers[part], l->parts[part].start.count);
    return 1.125 * (double)size + (double)c->job->instance_bytes; /* with the other route's */
}

/* Kernels of many unknowns spill, and more of them at once would crowd each other out of the cache.
 */
static int gpu_workers(const pipeline *p) {
    for (int part = 0; part < p->layout->part_count; part++)
        if (p->programs[part].homotopy->unknowns > 12)
            return 2;
    return GPU_WORKERS;
}

static void size_crew(crew *c) {
    const course *plan = c->course;
    const lockstep_options *o = engine_options(plan->engine);
    double count = (double)plan->job->count, paths = plan->pipeline->layout->paths;
    double each = instance_bytes(plan), host = (double)plan->job->host_bytes + 1, most, wanted;
    if (device_kind_of(plan->outfit->device) == DEVICE_GPU) {
        c->count = (count * paths > GPU_FULL ? gpu_workers(plan->pipeline) : 1) * o->gpu_count;
        double room = GPU_BYTES;
        if (count * each > 1e7)
            room =
                fmin(room, 0.7 * (double)device_free_bytes(c->solver->call, plan->outfit->device));
        most = fmin(room * o->gpu_count / each, HOST_BYTES / host) / c->count;
        wanted = fmax(GPU_CHUNK_WORK / pipeline_work(plan->pipeline, 1), 4 * GPU_FULL / paths);
    } else {
        c->count = count >= 4 * o->threads ? o->threads : 1;
        most = HOST_BYTES / (each + host) / c->count;
        wanted = CPU_CHUNK_PATHS * (c->count == 1 ? o->threads : 1) / paths;
        wanted = c->count > 1 ? fmin(wanted, fmax(count / c->count / 16, 512 / paths)) : wanted;
    }
    wanted = fmin(o->chunk ? (double)o->chunk : wanted, fmin(most, 1e9 / paths));
    wanted = fmax(1, floor(wanted));
    double chunks = ceil(count / wanted / c->count) * c->count;
    c->capacity = (uint32_t)fmax(1, o->chunk ? fmin(wanted, count) : ceil(count / fmax(chunks, 1)));
    c->count = (int)fmax(1, fmin(c->count, ceil(count / c->capacity)));
}

static void release_seat(void *object) {
    arena_free(object);
}

static void find_seats(crew *c, outfit *o) {
    arena *a = c->solver->arena;
    while (o->seat_count < c->count) {
        arena *own = arena_create();
        if (!own)
            arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
        arena_defer(a, release_seat, own);
        *APPEND(a, o->seats, o->seat_count) = (seat){own, NULL};
    }
    c->seats = o->seats;
}

static void open_worker(crew *c, int index) {
    const course *plan = c->course;
    seat *s = &c->seats[index];
    worker *w = &c->workers[index];
    bool gpu = device_kind_of(plan->outfit->device) == DEVICE_GPU;
    int threads = engine_options(plan->engine)->threads;
    if (!s->stream)
        s->stream = stream_open(s->arena, plan->outfit->device, index, 1);
    threads = gpu || c->count == 1 ? threads : 1;
    *w = (worker){.course = plan};
    stream_set_threads(s->stream, threads);
    stream_rewind(s->stream, 0);
    chunk *k = &w->chunk;
    k->arena = arena_child(s->arena);
    *k = (chunk){k->arena,    arena_child(k->arena), s->stream,
                 c->capacity, .threads = threads,    .worker = w};
    k->parameters =
        DEVICE_NEW(s->stream, complex_double,
                   (size_t)c->capacity * (size_t)plan->pipeline->layout->family->parameters);
    w->state = plan->job->open(plan->job->context, k);
}

static void equip_worker(worker *w) {
    const course *c = w->course;
    chunk *k = &w->chunk;
    int parts = c->pipeline->layout->part_count;
    w->spaces = NEW(k->arena, workspace, parts);
    for (int part = 0; part < parts; part++) {
        const route *r = &c->routes[part];
        w->spaces[part] =
            workspace_create(k->stream, c->outfit->trackers[part], k->capacity, r->start.count);
        workspace_set_start(&w->spaces[part], r->start.parameters, r->start.roots, r->scales);
    }
    k->found = candidates_locate(k->arena, k->stream, c, w->spaces);
}

void worker_count_work(worker *w, int part, const rounds_result *result) {
    const homotopy *h = w->course->pipeline->programs[part].homotopy;
    double flops = h->step.solved ? h->step.solved->flops : 2 * homotopy_step_operations(h);
    w->operations += flops * (double)(result->single_solves + result->double_solves);
    w->single_operations += flops * (double)result->single_solves;
    w->chunk.counts.retries += result->retries;
}

static void track_chunk(worker *w) {
    const course *c = w->course;
    const layout *l = c->pipeline->layout;
    chunk *k = &w->chunk;
    c->job->load(w->state, k);
    k->found.parameters = k->parameters;
    k->counts =
        (lockstep_counts){k->count, k->count, .paths = (uint64_t)k->count * (uint64_t)l->paths};
    rounds_result *results = NEW(k->scratch, rounds_result, l->part_count);
    for (int part = 0; part < l->part_count; part++) {
        results[part] =
            rounds_run(&w->spaces[part], &c->routes[part].strategy, k->parameters, k->count);
        worker_count_work(w, part, &results[part]);
        k->counts.diverged += results[part].diverged;
    }
    rescue_chunk(w, results);
    c->job->finish(w->state, k);
}

static bool claim(crew *c, chunk *k, uint64_t *turn) {
    const job *j = c->course->job;
    uint64_t count = k->capacity;
    engine_lock(c->course->engine);
    bool got = !c->stopped && (j->share.claim ? j->share.claim(j->share.context, &k->first, &count)
                                              : (k->first = c->next) < j->count);
    got = got && k->first < j->count;
    if (got) {
        count = count < j->count - k->first ? count : j->count - k->first;
        k->count = count < k->capacity ? (uint32_t)count : k->capacity;
        c->next = k->first + k->count;
        *turn = c->claimed++;
    }
    engine_unlock(c->course->engine);
    return got;
}

static bool await_turn(crew *c, uint64_t turn) {
    pthread_mutex_lock(&c->lock);
    while (!c->stopped && c->delivered != turn)
        pthread_cond_wait(&c->turned, &c->lock);
    pthread_mutex_unlock(&c->lock);
    return !c->stopped;
}

static void deliver(crew *c, worker *w) {
    course *plan = c->course;
    engine_lock(plan->engine);
    w->delivering = true;
    plan->job->deliver(w->state, &w->chunk);
    counts_add(&c->counts, &w->chunk.counts);
    plan->done = c->counts.instances;
    engine_progress(w->chunk.scratch, plan->engine, plan->job->stage, plan->done, plan->job->count);
    w->delivering = false;
    engine_unlock(plan->engine);
    pthread_mutex_lock(&c->lock);
    c->delivered++;
    pthread_cond_broadcast(&c->turned);
    pthread_mutex_unlock(&c->lock);
}

static void work(crew *c, int index) {
    worker *w = &c->workers[index];
    if (!w->course)
        open_worker(c, index);
    equip_worker(w);
    chunk *k = &w->chunk;
    for (uint64_t turn; claim(c, k, &turn);) {
        arena_free(k->scratch);
        k->scratch = arena_child(k->arena);
        track_chunk(w);
        if (await_turn(c, turn))
            deliver(c, w);
    }
}

static void pilot(crew *c, int index) {
    open_worker(c, index);
    worker *w = &c->workers[index];
    pilot_run(w->chunk.arena, c->course, w);
}

/* The first failure is the job's, and stops the other workers. */
static void run_guarded(crew *c, int index, void (*body)(crew *, int)) {
    arena_guard guard;
    lockstep_error error;
    if (!ARENA_TRY(c->seats[index].arena, &guard, &error)) {
        body(c, index);
        arena_done(c->seats[index].arena);
        return;
    }
    pthread_mutex_lock(&c->lock);
    if (!c->stopped)
        c->error = error;
    c->stopped = true;
    pthread_cond_broadcast(&c->turned);
    pthread_mutex_unlock(&c->lock);
    if (c->workers[index].delivering)
        engine_unlock(c->course->engine);
}

static void *run_hand(void *context) {
    const hand *h = context;
    run_guarded(h->crew, h->index, work);
    return NULL;
}

/* A thread that cannot be started leaves its share to the others. */
static void run_crew(crew *c) {
    hand *hands = NEW(c->solver->call, hand, c->count);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int started = 1;
    for (; started < c->count; started++) {
        hands[started] = (hand){.crew = c, .index = started};
        if (pthread_create(&hands[started].thread, &attributes, run_hand, &hands[started]))
            break;
    }
    pthread_attr_destroy(&attributes);
    run_guarded(c, 0, work);
    for (int i = 1; i < started; i++)
        pthread_join(hands[i].thread, NULL);
}

static void release_crew(void *object) {
    crew *c = object;
    for (int i = 0; i < c->count; i++)
        arena_free(c->workers[i].chunk.arena);
    pthread_cond_destroy(&c->turned);
    pthread_mutex_destroy(&c->lock);
}

static void compile_kernels(arena *a, const course *c) {
    int parts = c->pipeline->layout->part_count;
    kernel **needed = NEW(a, kernel *, JOB_MAX_KERNELS + STAGE_COUNT * parts);
    int count = 0;
    for (int part = 0; part < parts; part++)
        count += tracker_first_needed(needed + count, c->outfit->trackers[part],
                                      &c->routes[part].strategy);
    count += c->job->plan(a, c->job->context, c->outfit->device, needed + count);
    /* A large job will need these too, and spare threads build them for nothing. */
    for (int part = 0; part < parts && c->piloted && engine_options(c->engine)->threads >= 8;
         part++) {
        needed[count++] = c->outfit->trackers[part]->kernels[STAGE_TRACK_PIVOTING];
        needed[count++] = c->outfit->trackers[part]->kernels[STAGE_POLISH_PIVOTING];
    }
    kernels_prepare(a, needed, count);
}

void job_run(solver_core *solver, const job *j, lockstep_summary *summary) {
    arena *a = solver->call;
    course *plan = course_create(solver, j);
    solver_report(solver, plan->outfit->device, summary);
    compile_kernels(a, plan);

    double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    crew *c = NEW(a, crew, 1);
    *c =
        (crew){solver, plan, .lock = PTHREAD_MUTEX_INITIALIZER, .turned = PTHREAD_COND_INITIALIZER};
    size_crew(c);
    find_seats(c, plan->outfit);
    c->workers = NEW(a, worker, c->count);
    arena_defer(a, release_crew, c);
    if (plan->piloted)
        run_guarded(c, 0, pilot);
    if (!c->stopped) {
        course_settle(solver, plan);
        run_crew(c);
    }
    solver_report(solver, plan->outfit->device, summary);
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
