/* Workers claim chunks of a batch. Each takes its chunk through the rounds on a stream of its own,
 * then checks the ends against the equations and writes the roots. */

/* Kernels keep their work arrays on the stack, which for a large system outgrows the default. */
enum { STACK_BYTES = 1 << 25, MOST_WORKERS = 4096 };

/* Where a chunk's parameters and results lie on the device. */
typedef struct chunk_arrays {
    complex_double *parameters;
    outcome_record *outcomes;
    root_record *roots;
    complex_double *values;
} chunk_arrays;

typedef struct batch_worker {
    problem_solver *solver;
    pthread_t thread;
    struct stream stream;
    uint32_t capacity; /* 0 until it has memory */
    tracker_workspace spaces[PARTS];
    chunk_roots ends;
    assemble_counters *counters;
    const double *turns;
    interval_record *bounds;
    sift_counters *sifted;
    chunk_arrays own; /* for a GPU, when the caller's arrays are on the host */
} batch_worker;

struct problem_solver {
    int device, worker_count;
    size_t chunk;
    batch_worker *workers;
    /* Of the call that is running. */
    const problem_batch *batch;
    const problem_solve_limits *limits; /* or NULL */
    problem_left_out left_out;
    uint32_t capacity;
    size_t next;
    const char *failure;
};

const char *problem_create(problem_solver **made, const problem_options *options) {
    int device, workers;
    const char *failure = device_find(&device, &workers);
    *made = NULL;
    if (failure)
        return failure;
    workers = options && options->workers ? options->workers : workers;
    if (workers < 1 || workers > MOST_WORKERS)
        return "there must be from 1 to 4096 workers";
    problem_solver *solver = (problem_solver *)calloc(1, sizeof *solver);
    if (solver)
        solver->workers = (batch_worker *)calloc((size_t)workers, sizeof(batch_worker));
    if (!solver || !solver->workers) {
        free(solver);
        return "out of memory";
    }
    solver->device = device;
    solver->worker_count = workers;
    solver->chunk = options && options->chunk ? options->chunk : (size_t)USUAL_CHUNK;
    solver->chunk = solver->chunk < MOST_CHUNK ? solver->chunk : (size_t)MOST_CHUNK;
    for (int i = 0; i < workers; i++)
        solver->workers[i].solver = solver;
    *made = solver;
    return NULL;
}

void problem_free(problem_solver *solver) {
    if (!solver)
        return;
    const int before = device_enter(solver->device);
    for (int i = 0; i < solver->worker_count; i++)
        stream_close(&solver->workers[i].stream);
    device_enter(before);
    free(solver->workers);
    free(solver);
}

static void *copy_to_device(stream *s, const void *items, size_t bytes) {
    void *copy = stream_alloc(s, bytes, 1);
    stream_upload(s, copy, items, bytes);
    return copy;
}

/* Gives a worker fresh memory for chunks of so many instances. */
static void allocate_worker(batch_worker *w, uint32_t capacity, bool staged) {
    stream *s = &w->stream;
    stream_close(s);
    stream_open(s);
    for (int k = 0; k < PARTS; k++) {
        w->spaces[k] = workspace_create(s, &parts[k].kernels, capacity, parts[k].paths);
        workspace_set_start(&w->spaces[k], start_parameters, parts[k].roots, parts[k].scales);
    }
    block_ends blocks[BLOCK_COUNT];
    memset(blocks, 0, sizeof blocks);
    for (int b = 0; b < BLOCK_COUNT; b++) {
        const tracker_workspace *space = &w->spaces[block_parts[b]];
        blocks[b].ends = space->ends;
        blocks[b].statuses = space->statuses;
        blocks[b].errors = space->errors;
        blocks[b].keys = space->keys;
        blocks[b].heads = space->heads;
        blocks[b].links = space->links;
        blocks[b].paths = space->paths;
        blocks[b].unknowns = (uint32_t)space->tracker->unknowns;
        for (int earlier = 0; earlier < b; earlier++)
            blocks[b].copy |= block_parts[earlier] == block_parts[b];
    }
    w->ends.blocks = (block_ends *)copy_to_device(s, blocks, sizeof blocks);
    w->ends.places = (unknown_place *)copy_to_device(s, unknown_places, sizeof unknown_places);
    w->ends.candidates = (int32_t *)copy_to_device(s, slot_paths, sizeof slot_paths);
    w->ends.excluded = (uint8_t *)copy_to_device(s, slot_excluded, sizeof slot_excluded);
    w->ends.scales = (double *)copy_to_device(s, unknown_scales, sizeof unknown_scales);
    w->ends.missing = MISSING_START_ROOTS;
    w->turns = (double *)copy_to_device(s, unknown_turns, sizeof unknown_turns);
    w->counters = DEVICE_NEW(s, assemble_counters, 1);
    w->bounds = DEVICE_NEW(s, interval_record, PROBLEM_UNKNOWNS);
    w->sifted = DEVICE_NEW(s, sift_counters, 1);
    memset(&w->own, 0, sizeof w->own);
    if (staged) {
        const size_t slots = (size_t)capacity * PROBLEM_SLOTS;
        w->own.parameters = DEVICE_NEW(s, complex_double, (size_t)capacity * PROBLEM_PARAMETERS);
        w->own.outcomes = DEVICE_NEW(s, outcome_record, capacity);
        w->own.roots = DEVICE_NEW(s, root_record, slots);
        w->own.values = DEVICE_NEW(s, complex_double, slots * PROBLEM_UNKNOWNS);
    }
    w->capacity = capacity;
}

static chunk_arrays arrays_of(const problem_batch *b, size_t first) {
    const size_t slot = first * PROBLEM_SLOTS;
    const chunk_arrays arrays = {
        (complex_double *)(b->parameters + first * PROBLEM_PARAMETERS),
        (outcome_record *)b->outcomes + first, b->roots ? (root_record *)b->roots + slot : NULL,
        b->roots ? (complex_double *)(b->values + slot * PROBLEM_UNKNOWNS) : NULL};
    return arrays;
}

static void sift_chunk(batch_worker *w, const chunk_arrays *here, uint32_t count) {
    const problem_solve_limits *l = w->solver->limits;
    stream *s = &w->stream;
    if (l->bounds)
        stream_upload(s, w->bounds, l->bounds, PROBLEM_UNKNOWNS * sizeof *l->bounds);
    stream_zero(s, w->sifted, sizeof *w->sifted);
    const sift_arguments a = {PROBLEM_SLOTS,
                              PROBLEM_UNKNOWNS,
                              PROBLEM_PARAMETERS,
                              l->real_only,
                              l->budget > 0,
                              l->real_tolerance,
                              l->largest,
                              l->bounds ? w->bounds : NULL,
                              w->turns,
                              l->skip_nonfinite ? here->parameters : NULL,
                              here->outcomes,
                              w->solver->batch->roots ? here->roots : NULL,
                              here->values,
                              w->sifted,
                              NULL,
                              0};
    stream_launch(s, &sift_kernel, &a, count);
    left_out_record more = {0, 0, 0, 0, 0};
    stream_download(s, &more, &w->sifted->left_out, sizeof more);
    problem_left_out *sum = &w->solver->left_out;
    __atomic_fetch_add(&sum->not_real, more.not_real, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->out_of_bounds, more.out_of_bounds, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->skipped, more.skipped, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->over_budget, more.over_budget, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->nearly_real, more.nearly_real, __ATOMIC_RELAXED);
}

static void solve_chunk(batch_worker *w, size_t first, uint32_t count, bool staged) {
    const problem_batch *b = w->solver->batch;
    const problem_solve_limits *limits = w->solver->limits;
    stream *s = &w->stream;
    const chunk_arrays given = arrays_of(b, first), here = staged ? w->own : given;
    const size_t slots = (size_t)count * PROBLEM_SLOTS;
    if (staged)
        stream_move(s, here.parameters, given.parameters,
                    sizeof(complex_double) * count * PROBLEM_PARAMETERS);
    for (int k = 0, path = 0; k < PARTS; path += parts[k++].paths) {
        path_policy plan = parts[k].plan;
        if (limits && limits->budget)
            path_keep_to_budget(&plan, (double)limits->budget / PROBLEM_PATHS);
        rounds_run(&w->spaces[k], &plan, here.parameters, count);
        if (b->statuses)
            stream_move_rows(s, b->statuses + first * PROBLEM_PATHS + path, PROBLEM_PATHS,
                             w->spaces[k].statuses, (size_t)parts[k].paths, count);
    }
    assemble_arguments a;
    memset(&a, 0, sizeof a);
    a.from = w->ends;
    a.from.parameters = here.parameters;
    a.slots = PROBLEM_SLOTS;
    a.outcomes = here.outcomes;
    a.roots = b->roots ? here.roots : NULL;
    a.values = b->roots ? here.values : NULL;
    a.counters = w->counters;
    a.turns = w->turns;
    stream_zero(s, here.outcomes, count * sizeof *here.outcomes);
    stream_zero(s, w->counters, sizeof *w->counters);
    stream_launch(s, &assemble_kernel, &a, slots);
    if (limits)
        sift_chunk(w, &here, count);
    if (staged)
        stream_move(s, given.outcomes, here.outcomes, count * sizeof *here.outcomes);
    if (staged && b->roots) {
        stream_move(s, given.roots, here.roots, slots * sizeof *here.roots);
        stream_move(s, given.values, here.values,
                    slots * PROBLEM_UNKNOWNS * sizeof(complex_double));
    }
}

static void *work(void *context) {
    batch_worker *w = (batch_worker *)context;
    problem_solver *solver = w->solver;
    const size_t count = solver->batch->count, capacity = solver->capacity;
    const bool staged = ON_GPU && !solver->batch->on_gpu;
    const int before = device_enter(solver->device);
    if (w->stream.failure || w->capacity < capacity || (staged && !w->own.parameters))
        allocate_worker(w, solver->capacity, staged);
    while (!w->stream.failure && !__atomic_load_n(&solver->failure, __ATOMIC_RELAXED)) {
        const size_t first = __atomic_fetch_add(&solver->next, capacity, __ATOMIC_RELAXED);
        if (first >= count)
            break;
        solve_chunk(w, first, (uint32_t)(count - first < capacity ? count - first : capacity),
                    staged);
    }
    stream_wait(&w->stream);
    if (w->stream.failure)
        __atomic_store_n(&solver->failure, w->stream.failure, __ATOMIC_RELAXED);
    device_enter(before);
    return NULL;
}

static const char *check_batch(const problem_batch *b) {
    if (!b->parameters || !b->outcomes)
        return "a batch needs parameters and outcomes";
    if (!b->roots != !b->values)
        return "the arrays of roots and of values go together";
    if (b->on_gpu && !ON_GPU)
        return "the arrays are on a GPU, but this solver was built for the CPU";
    if (b->on_gpu && ((uintptr_t)b->parameters | (uintptr_t)b->values) % 16)
        return "complex arrays on a GPU must be aligned to 16 bytes";
    return NULL;
}

static const char *check_limits(const problem_batch *b, const problem_solve_limits *l) {
    if (!(l->real_tolerance >= 0 && l->largest >= 0))
        return "a tolerance or a largest size must not be negative";
    for (int i = 0; l->bounds && i < PROBLEM_UNKNOWNS; i++)
        if (!(l->bounds[i].least <= l->bounds[i].most))
            return "no number is within the bounds of an unknown";
    if (!b->roots && (l->real_tolerance > 0 || l->real_only || l->bounds || l->largest > 0))
        return "limits on the roots need arrays for them, and not only for the outcomes";
    return l->budget && parts[0].plan.steps ? "a budget does not go with equal steps" : NULL;
}

static void run_workers(problem_solver *solver, const problem_batch *batch) {
    /* Equal chunks, the same number for each worker that has enough to do. */
    const size_t least = solver->chunk < LEAST_CHUNK ? solver->chunk : (size_t)LEAST_CHUNK;
    const size_t useful = (batch->count + least - 1) / least;
    const size_t most = (size_t)solver->worker_count, workers = useful < most ? useful : most;
    const size_t chunks = ((batch->count - 1) / (workers * solver->chunk) + 1) * workers;
    solver->capacity = (uint32_t)((batch->count + chunks - 1) / chunks);
    solver->batch = batch;
    solver->next = 0;

    /* A thread that cannot be started leaves its share to the others. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 1;
    for (batch_worker *w = solver->workers + 1; started < workers; started++, w++)
        if (pthread_create(&w->thread, &attributes, work, w))
            break;
    pthread_attr_destroy(&attributes);
    work(solver->workers);
    for (size_t i = 1; i < started; i++)
        pthread_join(solver->workers[i].thread, NULL);
}

const char *problem_solve_within(problem_solver *solver, const problem_batch *batch,
                                 const problem_solve_limits *limits, problem_left_out *left_out) {
    memset(&solver->left_out, 0, sizeof solver->left_out);
    solver->limits = limits;
    solver->failure = batch->count ? check_batch(batch) : NULL;
    if (batch->count && limits && !solver->failure)
        solver->failure = check_limits(batch, limits);
    if (batch->count && !solver->failure)
        run_workers(solver, batch);
    if (left_out)
        *left_out = solver->left_out;
    return solver->failure;
}

const char *problem_solve(problem_solver *solver, const problem_batch *batch) {
    return problem_solve_within(solver, batch, NULL, NULL);
}
