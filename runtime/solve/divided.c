/* The batch is taken in blocks. Every instance of a block is tested against the subfamilies, each
 * subfamily's are solved as one part of a job, and their roots are put back in order. A subfamily's
 * plan is made once, from the sample, so no result depends on the blocks. */
#include "runtime/solve/divided.h"

#include "runtime/job/constants.h"
#include "runtime/solve/angles.h"
#include "runtime/solve/parts.h"
#include "support/random.h"

#include <math.h>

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

/* ---- A block ---- */

static root_arrays allocate_results(const divided_job *d, const instance_block *b) {
    const solve_request *r = d->request;
    const size_t slots = r->batch.counts_only ? 0 : b->count * b->slots;
    if (r->arrays && !d->gpu) {
        root_arrays own = request_arrays(r, b->first, b->slots);
        if (slots && d->solver->model->angle_count)
            own.values = NEW(b->arena, lockstep_complex, slots * d->unknowns);
        return own;
    }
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
        parts_solve(d, b, index, members, count, false);
    }
    count = 0;
    for (uint32_t k = 0; k < b->count; k++)
        if (owners[k] != whole && b->results.outcomes[k].failed)
            members[count++] = k;
    parts_solve(d, b, whole, members, count, true);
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

/* Arrays on the host have all but their angles already. */
static void fill_arrays(const divided_job *d, const instance_block *b) {
    const model *m = d->solver->model;
    const root_arrays to = request_arrays(d->request, b->first, b->slots);
    if (m->angle_count && to.values)
        angles_report(m, d->gpu ? b->results.values : to.values, b->results.values,
                      b->count * b->slots);
    if (!d->gpu)
        return;
    roots_copy(d->gpu, stream_upload, &to, &b->results, b->count, b->slots,
               (size_t)model_answer_count(m));
    stream_wait(d->gpu);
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
    if (r->arrays)
        fill_arrays(d, b);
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
    const bool gpu = parts_use_gpu(d);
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
    parts_open(&d, sample.count);
    solve_blocks(&d);
    summary->start_seconds = solver->start_seconds;
    summary->compile_seconds = engine_compiling(solver->engine, 0) - solver->compiled_before;
    summary->solve_seconds =
        fmax(0, engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled));
    return true;
}
