/* The batch is taken in blocks. Every instance of a block is tested against the subfamilies, each
 * subfamily's are solved as one part of a job, and their roots are put back in order. A subfamily's
 * plan is made once, from the sample, so no result depends on the blocks. */
#include "runtime/solve/divided.h"

#include "runtime/job/constants.h"
#include "runtime/job/plan.h"
#include "runtime/solve/subfamilies.h"
#include "support/random.h"

#include <string.h>

typedef struct divided_job {
    solver_core *solver;
    solve_request *request;
    stream *gpu; /* for arrays that lie there */
    size_t parameters, unknowns;
    subfamily_list families;
    job_part **parts; /* [families][strata] */
    lockstep_summary *summary;
} divided_job;

typedef struct instance_block {
    arena *arena;
    uint64_t first, count;
    size_t slots;
    const lockstep_complex *parameters;
    root_arrays results;
    lockstep_counts counts;
} instance_block;

/* Some instances of a block, which a part of the job numbers from the block's first. */
typedef struct part_run {
    const divided_job *job;
    const batch_sample *sample; /* that the pilot reads in their place, or NULL */
    instance_block *block;
    const uint32_t *members;
    uint64_t count, next, most; /* the last is for one claim */
    bool again;                 /* they have incomplete results already */
    const stratum_list *strata;
    const stratum *stratum;
    size_t first_slot; /* those before it hold the roots of earlier strata */
} part_run;

static const lockstep_complex *read_rows(arena *a, const divided_job *d, uint64_t first,
                                         uint64_t count) {
    const solve_request *r = d->request;
    if (r->batch.parameters && !d->gpu)
        return r->batch.parameters + first * d->parameters;
    lockstep_complex *room = NEW(a, lockstep_complex, count * d->parameters);
    if (!d->gpu)
        return request_read(a, r, room, first, count);
    stream_download(d->gpu, room, r->batch.parameters + first * d->parameters,
                    count * d->parameters * sizeof *room);
    return room;
}

static bool is_finite(const lockstep_complex *row, size_t count) {
    bool finite = true;
    for (size_t k = 0; k < count; k++)
        finite &= isfinite(row[k].re) && isfinite(row[k].im);
    return finite;
}

/* One run from a random place in each stretch of the batch, so that no period of it is missed. */
static batch_sample take_sample(const divided_job *d) {
    arena *a = d->solver->call;
    const uint64_t count = d->request->batch.count, size = SAMPLE_RUNS * SAMPLE_RUN_LENGTH;
    const uint64_t runs = count <= size ? 1 : d->gpu ? SAMPLE_RUNS : size;
    const uint64_t length = count <= size ? count : size / runs;
    random_state r = random_stream(0, "sample");
    batch_sample sample = {0, NEW(a, const double complex *, size)};
    for (uint64_t k = 0; k < runs; k++) {
        const uint64_t from = k * (count / runs) + k * (count % runs) / runs;
        const lockstep_complex *row =
            read_rows(a, d, from + random_bits(&r) % (count / runs - length + 1), length);
        for (uint64_t i = 0; i < length; i++, row += d->parameters)
            if (is_finite(row, d->parameters))
                sample.rows[sample.count++] = (const double complex *)row;
    }
    return sample;
}

/* ---- One subfamily's part of a block ---- */

static bool claim_members(void *context, uint64_t *first, uint64_t *count) {
    part_run *run = context;
    if (run->sample || run->next == run->count)
        return false;
    *first = run->block->first + run->next;
    *count =
        (uint64_t)fmin(fmin((double)*count, (double)run->most), (double)(run->count - run->next));
    run->next += *count;
    return true;
}

static bool read_members(void *context, uint64_t first, uint64_t count, lockstep_complex *to) {
    part_run *run = context;
    const size_t row = run->job->parameters;
    for (uint64_t k = 0; k < count; k++)
        memcpy(to + k * row,
               run->sample
                   ? (const void *)run->sample->rows[run->next++ % (uint64_t)run->sample->count]
                   : run->block->parameters + run->members[first - run->block->first + k] * row,
               row * sizeof *to);
    return true;
}

static void place_outcome(const part_run *run, lockstep_outcome *to, const lockstep_outcome *from) {
    if (!run->first_slot)
        *to = (lockstep_outcome){0};
    const bool isolated = run->stratum->kind != LOCKSTEP_NONISOLATED;
    to->roots += isolated ? from->roots : 0;
    to->real_roots += isolated ? from->real_roots : 0;
    to->diverged += from->diverged;
    to->failed += from->failed;
}

/* A deflated family's roots have further unknowns, which are left out. */
static void place_values(const part_run *run, size_t place, const lockstep_roots *from, size_t k) {
    const instance_block *b = run->block;
    const stratum *s = run->stratum;
    const size_t n = run->job->unknowns, width = (size_t)s->finder->solver->model->unknown_count;
    const size_t first = place * b->slots + run->first_slot, slots = from->slots;
    lockstep_root *roots = b->results.roots + first;
    lockstep_complex *values = b->results.values + first * n;
    for (size_t slot = 0; slot < slots; slot++) {
        roots[slot] = from->roots[k * slots + slot];
        if (s->kind != LOCKSTEP_REGULAR && roots[slot].kind != LOCKSTEP_NO_ROOT) {
            roots[slot].kind = (uint8_t)s->kind;
            roots[slot].multiplicity = s->multiplicity;
        }
        memcpy(values + slot * n, from->values + (k * slots + slot) * width, n * sizeof *values);
    }
    const size_t spare = run->first_slot ? 0 : b->slots - slots;
    memset(roots + slots, 0, spare * sizeof *roots);
    memset(values + slots * n, 0, spare * n * sizeof *values);
}

static bool place_roots(void *context, const lockstep_roots *from) {
    const part_run *run = context;
    const instance_block *b = run->block;
    for (uint64_t k = 0; k < from->count; k++) {
        const size_t place = run->members[from->first - b->first + k];
        if (run->again && from->outcomes[k].failed >= b->results.outcomes[place].failed)
            continue;
        place_outcome(run, &b->results.outcomes[place], &from->outcomes[k]);
        if (b->results.roots)
            place_values(run, place, from, k);
    }
    return true;
}

static void move_evidence(lockstep_evidence *to, lockstep_evidence *from) {
    to->at_bound += from->at_bound;
    to->counted += from->counted;
    to->by_paths += from->by_paths;
    to->excluded += from->excluded;
    from->at_bound = from->counted = from->by_paths = from->excluded = 0;
}

/* The part's scratch memory is `a`. */
static lockstep_counts run_part(arena *a, divided_job *d, job_part *part, part_run *run) {
    root_finder *finder = run->stratum->finder;
    solver_core *solver = finder->solver;
    const lockstep_batch batch = {d->request->batch.count,
                                  .read = read_members,
                                  .counts_only = d->request->batch.counts_only,
                                  .share = {run, claim_members},
                                  .context = run,
                                  .deliver = place_roots};
    lockstep_summary own = {0}, *all = d->summary;
    arena *call = d->solver->call;
    solver->call = a;
    if (isinf(d->solver->work_so_far))
        solver->work_so_far = INFINITY;
    solve_part(finder, &batch, part, &own);
    d->solver->call = call;
    if (solver != d->solver && !part->device_only)
        move_evidence(&d->solver->evidence, &solver->evidence);
    all->operations += own.operations;
    all->single_operations += own.single_operations;
    /* The summary names the fastest device that had a part. */
    if (!*all->device_name || (own.device == LOCKSTEP_DEVICE_GPU && all->device != own.device) ||
        (all->interpreted && !own.interpreted)) {
        all->device = own.device;
        all->interpreted = own.interpreted;
        memcpy(all->device_name, own.device_name, sizeof own.device_name);
    }
    return own.counts;
}

static void plan_parts(divided_job *d, int index) {
    const subfamily *f = &d->families.items[index];
    for (int k = 0; k < f->strata.count; k++)
        run_part(d->solver->call, d, &d->parts[index][k],
                 &(part_run){d, &f->sample, .stratum = &f->strata.items[k]});
}

static bool is_on_gpu(const job_part *part) {
    return part->plan && device_kind_of(part->plan->context->device) == DEVICE_GPU;
}

/* No stratum's labels hold for an instance that is more special, so its whole result is void. */
static void judge_irregular(arena *a, void *context, size_t k) {
    const part_run *run = context;
    const instance_block *b = run->block;
    const size_t place = run->members[k];
    const double complex *row =
        (const double complex *)b->parameters + place * run->job->parameters;
    lockstep_outcome *outcome = &b->results.outcomes[place];
    if (outcome->failed || (run->strata->counted && !strata_are_isolated(a, run->strata, row)))
        outcome->failed = UINT32_MAX;
}

static void solve_members(divided_job *d, instance_block *b, int index, const uint32_t *members,
                          uint64_t count, bool again) {
    if (!count)
        return;
    if (!d->parts[index]->plan)
        plan_parts(d, index);
    const stratum_list *strata = &d->families.items[index].strata;
    const uint64_t threads = (uint64_t)engine_options(d->solver->engine)->threads;
    part_run run = {d, NULL, b, members, count, .again = again, .strata = strata};
    for (int k = 0; k < strata->count; k++) {
        job_part *part = &d->parts[index][k];
        part->at_once = count;
        part->done = d->summary->counts.instances + b->counts.instances - (again ? count : 0);
        run.next = 0;
        run.most = is_on_gpu(part) ? count : (count + threads - 1) / threads;
        run.first_slot += k ? solve_slots(run.stratum->finder->solver) : 0;
        run.stratum = &strata->items[k];
        arena *a = arena_child(b->arena);
        const lockstep_counts counts = run_part(a, d, part, &run);
        arena_free(a);
        b->counts.paths += again ? 0 : counts.paths;
        b->counts.retries += counts.retries + (again ? counts.paths : 0);
    }
    b->counts.instances += again ? 0 : count;
    if (!strata->irregular)
        return;
    parallel_for(b->arena, strata->counted ? (int)threads : 1, count, judge_irregular, &run);
    lockstep_evidence *e = &d->solver->evidence;
    for (uint64_t k = 0; k < count; k++)
        *(strata->counted ? &e->counted : &e->at_bound) += !b->results.outcomes[members[k]].failed;
}

/* ---- A block ---- */

static root_arrays allocate_results(const divided_job *d, const instance_block *b) {
    const solve_request *r = d->request;
    if (r->arrays && !d->gpu)
        return request_arrays(r, b->first, b->slots);
    const size_t slots = r->batch.counts_only ? 0 : b->count * b->slots;
    return (root_arrays){NEW(b->arena, lockstep_outcome, b->count),
                         slots ? NEW(b->arena, lockstep_root, slots) : NULL,
                         slots ? NEW(b->arena, lockstep_complex, slots * d->unknowns) : NULL};
}

/* An instance that its subfamily leaves incomplete is tried again as one of the whole family. */
static void solve_instances(divided_job *d, instance_block *b) {
    const int whole = d->families.count - 1;
    uint8_t *owners = NEW(b->arena, uint8_t, b->count);
    uint32_t *members = NEW(b->arena, uint32_t, b->count), count;
    for (uint32_t k = 0; k < b->count; k++) {
        const lockstep_complex *row = b->parameters + k * d->parameters;
        owners[k] = (uint8_t)(is_finite(row, d->parameters)
                                  ? subfamily_of(&d->families, (const double complex *)row)
                                  : whole);
    }
    for (int index = 0; index <= whole; index++) {
        count = 0;
        for (uint32_t k = 0; k < b->count; k++)
            if (owners[k] == index)
                members[count++] = k;
        solve_members(d, b, index, members, count, false);
    }
    count = 0;
    for (uint32_t k = 0; k < b->count; k++)
        if (owners[k] != whole && b->results.outcomes[k].failed)
            members[count++] = k;
    solve_members(d, b, whole, members, count, true);
}

/* The start roots are said to rest on the weakest basis among the families in use. */
static void describe_evidence(const divided_job *d) {
    lockstep_evidence *e = &d->solver->evidence;
    bool any = false;
    for (int index = 0; index < d->families.count; index++) {
        const subfamily *f = &d->families.items[index];
        const solver_core *s = f->solver;
        if (!d->parts[index]->plan || !(s->layout || f->strata.irregular))
            continue;
        const uint64_t roots =
            (uint64_t)(f->strata.irregular ? f->strata.distinct : s->layout->candidate_count);
        e->bound = any && e->bound > roots ? e->bound : roots;
        e->start = any && e->start > s->start->basis ? e->start : s->start->basis;
        e->method = s->start->method;
        e->ab_initio = false;
        any = true;
    }
}

static void deliver_block(divided_job *d, instance_block *b) {
    solve_request *r = d->request;
    engine *e = d->solver->engine;
    for (const lockstep_outcome *o = b->results.outcomes; o < b->results.outcomes + b->count; o++) {
        b->counts.complete_instances += !o->failed;
        b->counts.diverged += o->diverged;
        b->counts.failed += o->failed;
        b->counts.roots += o->roots;
    }
    describe_evidence(d);
    if (d->gpu) {
        const root_arrays to = request_arrays(r, b->first, b->slots);
        roots_copy(d->gpu, stream_upload, &to, &b->results, b->count, b->slots, d->unknowns);
        stream_wait(d->gpu);
    }
    root_delivery out = {.roots = {b->first, b->count, b->slots, .counts = b->counts}};
    request_finish(b->arena, r, &out, &b->results, b->parameters, engine_options(e)->threads);
    engine_lock(e);
    const bool go_on = request_deliver(r, &out);
    engine_unlock(e);
    if (!go_on)
        arena_fail(b->arena, LOCKSTEP_CANCELLED, "cancelled");
    counts_add(&d->summary->counts, &b->counts);
}

static bool claim_block(const divided_job *d, instance_block *b, uint64_t next, uint64_t most) {
    const lockstep_batch *batch = &d->request->batch;
    b->first = next;
    b->count = most;
    engine_lock(d->solver->engine);
    const bool got =
        !batch->share.claim || batch->share.claim(batch->share.context, &b->first, &b->count);
    engine_unlock(d->solver->engine);
    if (!got || b->first >= batch->count)
        return false;
    b->count = b->count < most ? b->count : most;
    b->count = b->count < batch->count - b->first ? b->count : batch->count - b->first;
    return true;
}

static uint64_t block_capacity(const divided_job *d, size_t slots) {
    const lockstep_options *o = engine_options(d->solver->engine);
    const layout *l = d->families.items[0].strata.items[0].finder->solver->layout;
    bool gpu = false;
    for (int index = 0; index < d->families.count; index++)
        gpu |= is_on_gpu(d->parts[index]);
    const double wanted = o->chunk ? (double)o->chunk * o->threads
                          : gpu    ? INFINITY
                                   : (double)BLOCK_CHUNKS * CPU_CHUNK_PATHS * o->threads / l->paths;
    const double each = (double)(request_instance_bytes(d->request, slots) +
                                 d->parameters * sizeof(lockstep_complex));
    return (uint64_t)fmax(1, fmin(wanted, HOST_BYTES / each));
}

static void solve_blocks(divided_job *d) {
    const size_t slots = solve_slots(d->solver);
    const uint64_t most = block_capacity(d, slots);
    for (instance_block b = {0}; claim_block(d, &b, b.first + b.count, most);) {
        b = (instance_block){arena_child(d->solver->call), b.first, b.count, .slots = slots};
        b.parameters = read_rows(b.arena, d, b.first, b.count);
        if (!d->gpu)
            request_require_finite(b.arena, d->request, b.parameters, b.first, b.count);
        b.results = allocate_results(d, &b);
        solve_instances(d, &b);
        deliver_block(d, &b);
        arena_free(b.arena);
    }
}

/* A family that the sample missed is planned on first need. */
static void open_parts(divided_job *d, int sampled) {
    arena *a = d->solver->call;
    d->parts = NEW(a, job_part *, d->families.count);
    for (int index = 0; index < d->families.count; index++) {
        const subfamily *f = &d->families.items[index];
        const int rows = f->sample.count;
        const double expected =
            ceil((double)d->request->batch.count / sampled * (rows ? rows : 0.5));
        d->parts[index] = NEW(a, job_part, f->strata.count);
        for (int k = 0; k < f->strata.count; k++)
            d->parts[index][k] =
                (job_part){(uint64_t)expected, (uint64_t)expected, .sampled = rows > 0,
                           .needs_gpu = d->gpu != NULL, .device_only = f->strata.irregular};
        if (rows)
            plan_parts(d, index);
    }
}

bool solve_divided(root_finder *finder, solve_request *request, lockstep_summary *summary) {
    solver_core *solver = finder->solver;
    arena *a = solver->call;
    const uint64_t count = request->batch.count;
    if (!subfamilies_wanted(finder, count))
        return false;
    divided_job d = {solver,
                     request,
                     NULL,
                     (size_t)solver->model->parameter_count,
                     (size_t)solver->model->unknown_count,
                     .summary = summary};
    if (request->arrays && request->arrays->on_gpu) {
        device *gpu = device_choose(a, solver->engine, INFINITY, 0);
        if (device_kind_of(gpu) != DEVICE_GPU)
            return false;
        d.gpu = stream_open(a, gpu, 0, 1);
    }
    const batch_sample sample = take_sample(&d);
    d.families = subfamilies_choose(finder, &sample, count, !request->batch.counts_only);
    if (d.families.count == 1)
        return false;

    const double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    open_parts(&d, sample.count);
    solve_blocks(&d);
    summary->start_seconds = solver->start_seconds;
    summary->compile_seconds = engine_compiling(solver->engine, 0) - solver->compiled_before;
    summary->solve_seconds =
        fmax(0, engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled));
    return true;
}
