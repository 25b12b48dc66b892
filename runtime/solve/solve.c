/* The job that gives roots: parameters in, and roots out that are checked against the equations as
 * written and have as many digits as were asked for. */
#include "runtime/solve/solve.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/adaptive/sharpen.h"
#include "runtime/certify/certify.h"
#include "runtime/kernels/track/assemble_arguments.h"
#include "runtime/kernels/track/names.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DIGITS = 10000, MOST_SLOTS = 1 << 24 };
enum { DIGITS_MARGIN = 32 }; /* the bytes that a number's text takes beyond its digits */

_Static_assert(sizeof(root_record) == sizeof(lockstep_root) &&
                   sizeof(outcome_record) == sizeof(lockstep_outcome) &&
                   (int)LOCKSTEP_REGULAR == KIND_REGULAR && (int)LOCKSTEP_SINGULAR == KIND_SINGULAR,
               "kernels write the public structures");

typedef struct solve_job {
    root_finder *finder;
    solver_core *solver;
    lockstep_batch batch;
    const lockstep_arrays *arrays;
    const instance *exact;      /* of the batch's assignments, or NULL */
    _Atomic bool warned;        /* that a root would not sharpen */
    lockstep_proofs *proofs;    /* the caller's, or NULL */
    const certifier *certifier; /* if there are those */
    kernel *assemble;
    bool on_gpu;
    size_t slots, unknowns, parameters;
} solve_job;

typedef struct root_arrays {
    lockstep_outcome *outcomes;
    lockstep_root *roots;
    lockstep_complex *values;
} root_arrays;

typedef struct solve_worker {
    solve_job *job;
    lockstep_complex *room;             /* for parameters that are read */
    const lockstep_complex *parameters; /* of this chunk, if they are on the host */
    root_arrays device, host;           /* where the caller's arrays do not serve */
    assemble_counters *counters;
    lockstep_roots roots;
    lockstep_proofs proofs;
} solve_worker;

/* ---- Parameters ---- */

static void require_finite(arena *a, const model *m, const lockstep_complex *values, uint64_t first,
                           uint64_t count) {
    size_t row = (size_t)m->parameter_count;
    for (size_t k = 0; k < count * row; k++)
        if (!isfinite(values[k].re) || !isfinite(values[k].im))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "instance %" PRIu64 " (counting from 1): %s is not a finite number",
                       first + k / row + 1, m->parameters[k % row].name);
}

/* The parameters of a range of instances on the host. `room` is used if they have to be read. */
static const lockstep_complex *read_parameters(arena *a, const solve_job *p, lockstep_complex *room,
                                               uint64_t first, uint64_t count) {
    const model *m = p->solver->model;
    size_t row = (size_t)m->parameter_count;
    const lockstep_complex *values = p->batch.parameters ? p->batch.parameters + first * row : room;
    if (!p->batch.parameters && row) {
        engine_lock(p->solver->engine);
        bool go_on = p->batch.read(p->batch.context, first, count, room);
        engine_unlock(p->solver->engine);
        if (!go_on)
            arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
    }
    require_finite(a, m, values, first, count);
    return values;
}

/* ---- More digits ---- */

typedef struct digits_batch {
    solve_job *job;
    const lockstep_roots *roots;
    const lockstep_complex *parameters;
    char **parts;
} digits_batch;

static void sharpen_one(arena *a, void *context, size_t slot) {
    const digits_batch *s = context;
    solve_job *p = s->job;
    const lockstep_root *root = &s->roots->roots[slot];
    if (root->kind == LOCKSTEP_NO_ROOT)
        return;
    size_t n = (size_t)p->solver->model->unknown_count, index = slot / s->roots->slots;
    const lockstep_complex *own = s->parameters + index * (size_t)p->solver->model->parameter_count;
    instance target = p->exact ? *p->exact : (instance){.parameters = (const double complex *)own};
    const char **parts = NEW(a, const char *, 2 * n);
    bool sharp =
        sharpen_root(a, p->solver->host_programs, parts, &target,
                     (const double complex *)s->roots->values + slot * n, root, p->batch.digits);
    for (size_t i = 0; i < 2 * n; i++)
        (void)snprintf(s->parts[2 * n * slot + i], (size_t)p->batch.digits + DIGITS_MARGIN, "%s",
                       parts[i]);
    if (!sharp && !atomic_exchange(&p->warned, true))
        engine_note(
            p->solver->engine, true,
            "some roots would not sharpen to %d digits, and are given to the digits reached",
            p->batch.digits);
}

/* Fills in `roots->digits`, if the batch asks for them. */
static void sharpen_roots(arena *a, solve_job *p, lockstep_roots *roots,
                          const lockstep_complex *parameters, int threads) {
    if (!p->batch.digits || !roots->roots)
        return;
    size_t slots = roots->count * roots->slots, each = 2 * (size_t)p->solver->model->unknown_count;
    size_t width = (size_t)p->batch.digits + DIGITS_MARGIN;
    char **parts = NEW(a, char *, slots *each), *room = arena_alloc(a, slots * each, width);
    for (size_t k = 0; k < slots * each; k++)
        parts[k] = room + k * width;
    parallel_for(a, threads, slots, sharpen_one, &(digits_batch){p, roots, parameters, parts});
    roots->digits = (const char *const *)parts;
}

/* ---- The stages of the job ---- */

kernel_function assemble_entry; /* in interpreted.c */

kernel_spec assemble_spec(arena *a, const layout *l) {
    const family *f = l->family;
    kernel_spec spec = SCALAR_KERNEL(track, assemble);
    candidates_describe(a, &spec, l);
    SET_SHAPE(&spec, CHECKS, f->check_count);
    SET_PROGRAM(&spec, checks, residuals_program(a, f));
    return spec;
}

static int plan_kernels(arena *a, void *context, device *d, kernel **first_needed) {
    solve_job *p = context;
    solver_core *solver = p->solver;
    p->on_gpu = device_kind_of(d) == DEVICE_GPU;
    if (p->arrays && p->arrays->on_gpu && !p->on_gpu)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays are on a GPU, but the solver is not");
    if (!solver->layout)
        return 0;
    kernel **known = &p->finder->assemblers[device_kind_of(d)];
    if (!*known) {
        kernel_spec spec = assemble_spec(solver->arena, solver->layout);
        *known = kernel_create(solver->arena, d, &spec);
    }
    *first_needed = p->assemble = *known;
    return 1;
}

static root_arrays allocate(const solve_job *p, const chunk *c,
                            void *(*take)(stream *, size_t, size_t)) {
    size_t slots = c->capacity * p->slots;
    root_arrays r = {take(c->stream, c->capacity, sizeof *r.outcomes), NULL, NULL};
    if (!p->batch.counts_only) {
        r.roots = take(c->stream, slots, sizeof *r.roots);
        r.values = take(c->stream, slots * p->unknowns, sizeof *r.values);
    }
    return r;
}

static void *open_worker(void *context, chunk *c) {
    solve_job *p = context;
    solve_worker *d = NEW(c->arena, solve_worker, 1);
    *d = (solve_worker){p, .counters = DEVICE_NEW(c->stream, assemble_counters, 1)};
    if (!p->batch.parameters)
        d->room = stream_alloc_host(c->stream, c->capacity * p->parameters, sizeof *d->room);
    if (!p->solver->layout)
        return d;
    if (!p->arrays || p->arrays->on_gpu != p->on_gpu)
        d->device = allocate(p, c, stream_alloc);
    if (!p->arrays)
        d->host = p->on_gpu ? allocate(p, c, stream_alloc_host) : d->device;
    return d;
}

static void load(void *state, chunk *c) {
    solve_worker *d = state;
    const solve_job *p = d->job;
    size_t row = p->parameters, size = c->count * row * sizeof(complex_double);
    if (p->arrays && p->arrays->on_gpu) {
        stream_move(c->stream, c->parameters, p->arrays->parameters + c->first * row, size);
        return;
    }
    d->parameters = read_parameters(c->scratch, p, d->room, c->first, c->count);
    stream_upload(c->stream, c->parameters, d->parameters, size);
}

static root_arrays in_arrays(const solve_job *p, const chunk *c) {
    const lockstep_arrays *a = p->arrays;
    size_t slot = c->first * p->slots;
    return (root_arrays){a->outcomes + c->first, a->roots ? a->roots + slot : NULL,
                         a->roots ? a->values + slot * p->unknowns : NULL};
}

/* Returns whether the kernel left a root undecided. */
static bool assemble(const solve_worker *d, chunk *c, const root_arrays *to) {
    const solve_job *p = d->job;
    stream_zero(c->stream, to->outcomes, c->count * sizeof *to->outcomes);
    stream_zero(c->stream, d->counters, sizeof *d->counters);
    assemble_arguments a = {c->roots,
                            (uint32_t)p->slots,
                            (outcome_record *)to->outcomes,
                            (root_record *)to->roots,
                            (complex_double *)to->values,
                            d->counters,
                            chunk_most_error(c),
                            chunk_is_strict(c),
                            false};
    stream_launch(c->stream, p->assemble, &a, c->count * p->slots);
    assemble_counters counted;
    stream_download(c->stream, &counted, d->counters, sizeof counted);
    c->counts.roots = counted.roots;
    return counted.undecided;
}

typedef void stream_copy(stream *s, void *to, const void *from, size_t bytes);

static void copy_roots(const solve_job *p, const chunk *c, stream_copy *copy, const root_arrays *to,
                       const root_arrays *from) {
    const size_t slots = to->roots ? c->count * p->slots : 0;
    copy(c->stream, to->outcomes, from->outcomes, c->count * sizeof *to->outcomes);
    copy(c->stream, to->roots, from->roots, slots * sizeof *to->roots);
    copy(c->stream, to->values, from->values, slots * p->unknowns * sizeof *to->values);
}

/* The roots that the kernel left undecided are the failed paths that the chunk did not know of. */
static bool reject_undecided(chunk *c, const lockstep_outcome *on_device) {
    arena *a = arena_child(c->scratch);
    lockstep_outcome *outcomes = NEW(a, lockstep_outcome, c->count);
    stream_download(c->stream, outcomes, on_device, c->count * sizeof *outcomes);
    for (uint32_t k = 0; k < c->retried_count; k++)
        outcomes[c->retried[k].index].failed -= c->retried[k].failed - c->retried[k].undecided;
    uint32_t *instances = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < c->count; i++)
        for (uint32_t k = c->roots.missing; k < outcomes[i].failed; k++)
            *APPEND(a, instances, count) = i;
    const bool changed = chunk_reject(c, instances, count);
    arena_free(a);
    return changed;
}

static root_arrays read_device(const solve_worker *d, chunk *c) {
    const solve_job *p = d->job;
    const root_arrays made = d->device.outcomes ? d->device : in_arrays(p, c);
    while (assemble(d, c, &made) && reject_undecided(c, made.outcomes))
        continue;
    const root_arrays host = p->arrays ? in_arrays(p, c) : d->host;
    if (host.outcomes != made.outcomes)
        copy_roots(p, c, stream_download, &host, &made);
    return host;
}

/* Without a layout every result is on the host. There may be far fewer roots than paths, so a
 * delivery gets only as many slots as it needs. */
static root_arrays read_host(const solve_job *p, chunk *c, size_t *slots) {
    for (uint32_t k = 0; k < c->count; k++)
        *slots = (size_t)c->retried[k].result->count > *slots ? (size_t)c->retried[k].result->count
                                                              : *slots;
    const size_t all = p->batch.counts_only ? 0 : c->count * *slots;
    const root_arrays made = {NEW(c->scratch, lockstep_outcome, c->count),
                              all ? NEW(c->scratch, lockstep_root, all) : NULL,
                              all ? NEW(c->scratch, lockstep_complex, all * p->unknowns) : NULL};
    for (uint32_t k = 0; k < c->count; k++) {
        const instance_result *result = c->retried[k].result;
        lockstep_outcome *outcome = &made.outcomes[k];
        *outcome =
            (lockstep_outcome){.diverged = c->retried[k].diverged, .failed = c->retried[k].failed};
        for (size_t r = 0; r < (size_t)result->count; r++) {
            const bool isolated = result->roots[r].kind != LOCKSTEP_NONISOLATED;
            outcome->roots += isolated;
            outcome->real_roots += isolated && result->roots[r].real;
            if (!all)
                continue;
            made.roots[k * *slots + r] = result->roots[r];
            memcpy(made.values + (k * *slots + r) * p->unknowns, result->values + r * p->unknowns,
                   p->unknowns * sizeof *made.values);
        }
        c->counts.roots += outcome->roots;
    }
    if (p->arrays) {
        const root_arrays to = in_arrays(p, c);
        copy_roots(p, c, stream_upload, &to, &made);
    }
    return made;
}

static void certify_roots(solve_worker *d, chunk *c, const root_arrays *host) {
    point_batch points = {
        c->count,      d->roots.slots,       (const double complex *)d->parameters,
        d->job->exact, .roots = host->roots, .values = (const double complex *)host->values};
    d->proofs = certify_points(c->scratch, d->job->certifier, &points, c->threads);
    certify_labels(&d->proofs, &points, host->roots, host->outcomes);
}

static void finish(void *state, chunk *c) {
    solve_worker *d = state;
    solve_job *p = d->job;
    size_t slots = p->slots;
    const root_arrays host = p->solver->layout ? read_device(d, c) : read_host(p, c, &slots);
    d->roots = (lockstep_roots){c->first,   c->count,    slots, host.outcomes,
                                host.roots, host.values, NULL,  c->counts};
    if (p->certifier)
        certify_roots(d, c, &host);
    sharpen_roots(c->scratch, p, &d->roots, d->parameters, c->threads);
}

static void deliver(void *state, chunk *c) {
    const solve_worker *d = state;
    const lockstep_batch *b = &d->job->batch;
    if (d->job->proofs)
        *d->job->proofs = d->proofs;
    if (b->deliver && !b->deliver(b->context, &d->roots))
        arena_fail(c->scratch, LOCKSTEP_CANCELLED, "cancelled");
}

static void run_stages(solve_job *p, lockstep_summary *summary) {
    const family *f = solver_family(p->solver);
    p->slots = solver_layout(p->solver) || p->arrays ? solve_slots(p->solver) : 1;
    p->unknowns = (size_t)f->unknowns;
    p->parameters = (size_t)f->parameters;
    size_t slot = sizeof(lockstep_root) + p->unknowns * sizeof(complex_double);
    size_t output = sizeof(lockstep_outcome) + (p->batch.counts_only ? 0 : p->slots * slot);
    size_t digits = p->batch.digits ? p->slots * 2 * p->unknowns *
                                          ((size_t)p->batch.digits + DIGITS_MARGIN + sizeof(char *))
                                    : 0;
    size_t proofs = p->certifier ? p->slots * certifier_slot_bytes(p->certifier) : 0;
    bool on_gpu = p->arrays && p->arrays->on_gpu;
    job_spec j = {.stage = "solving",
                  .count = p->batch.count,
                  .share = p->batch.share,
                  .instance_bytes = on_gpu ? 0 : output,
                  .host_bytes =
                      p->arrays ? 0
                                : output + digits + proofs + p->parameters * sizeof(complex_double),
                  .exact = p->exact,
                  .context = p,
                  .plan = plan_kernels,
                  .open = open_worker,
                  .load = load,
                  .finish = finish,
                  .deliver = deliver,
                  .needs_gpu = on_gpu};
    job_run(p->solver, &j, summary);
}

/* ---- The request ---- */

static void hold_exactly(arena *a, solve_job *p) {
    const model *m = p->solver->model;
    p->exact = instance_of_assignments(a, m, p->batch.assignments);
    p->batch.parameters = (const lockstep_complex *)p->exact->parameters;
    p->batch.count = 1;
    require_finite(a, m, p->batch.parameters, 0, 1);
}

void solve_run(root_finder *finder, const lockstep_batch *batch, const lockstep_arrays *arrays,
               lockstep_proofs *proofs, lockstep_summary *summary) {
    solver_core *solver = finder->solver;
    arena *a = solver->call;
    solve_job *p = &(solve_job){finder, solver, *batch, .arrays = arrays, .proofs = proofs};
    const lockstep_batch *b = &p->batch;
    if (b->digits < 0 || b->digits > MOST_DIGITS)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "digits must be from 1 to %d", MOST_DIGITS);
    if (b->assignments)
        hold_exactly(a, p);
    const family *f = solver_family(solver);
    if (f->parameters && b->count && !b->parameters && !b->read)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the system has parameters, such as %s, but no values",
                   solver->model->parameters[0].name);
    if (p->arrays && b->count && !p->arrays->outcomes)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no array for the outcomes");
    if (p->arrays && !p->arrays->roots != !p->arrays->values)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays of roots and of values go together");
    if (b->digits)
        solver_host_programs(solver);
    if (proofs) {
        p->certifier = certifier_create(solver, false);
        p->batch.counts_only = false; /* a proof needs the roots */
    }
    run_stages(p, summary);
}

size_t solve_slots(solver_core *solver) {
    if (solver_layout(solver))
        return (size_t)solver->layout->candidate_count;
    double paths = solver_start_plan(solver)->paths;
    if (paths > MOST_SLOTS)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "the system needs %.3g paths, and arrays have room for %d roots at most", paths,
                   MOST_SLOTS);
    return paths < 1 ? 1 : (size_t)paths;
}
