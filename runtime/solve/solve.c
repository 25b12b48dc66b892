/* The job that gives roots: parameters in, and roots out that are checked against the equations as
 * written and have as many digits as were asked for. */
#include "runtime/solve/solve.h"

#include "compiler/homotopy/root_programs.h"
#include "runtime/job/constants.h"
#include "runtime/kernels/track/assemble_arguments.h"
#include "runtime/kernels/track/names.h"
#include "runtime/solve/angles.h"
#include "runtime/solve/coefficients.h"
#include "runtime/solve/divided.h"

#include <string.h>

enum { MOST_SLOTS = 1 << 24 };

_Static_assert(sizeof(root_record) == sizeof(lockstep_root) &&
                   sizeof(outcome_record) == sizeof(lockstep_outcome) &&
                   (int)LOCKSTEP_REGULAR == KIND_REGULAR && (int)LOCKSTEP_SINGULAR == KIND_SINGULAR,
               "kernels write the public structures");

typedef struct solve_job {
    root_finder *finder;
    solver_core *solver;
    solve_request *request;
    job_part *part; /* or NULL */
    kernel *assemble;
    bool on_gpu;
    size_t slots, unknowns, parameters;
    size_t width; /* of a root as it is written: only the caller's arrays get angles at once */
} solve_job;

typedef struct solve_worker {
    solve_job *job;
    lockstep_complex *room;             /* for parameters that are read */
    const lockstep_complex *parameters; /* of this chunk, if they are on the host */
    root_arrays device, host;           /* where the caller's arrays do not serve */
    assemble_counters *counters;
    const double *turns; /* on the device, if the kernel writes angles */
    root_delivery delivery;
} solve_worker;

/* ---- The stages of the job ---- */

kernel_function assemble_entry; /* in interpreted.c */

kernel_spec assemble_spec(arena *a, const layout *l) {
    const family *f = l->family;
    kernel_spec spec = SCALAR_KERNEL(track, assemble);
    candidates_describe(a, &spec, l);
    SET_SHAPE(&spec, MIXED, f->squared);
    SET_SHAPE(&spec, CHECKS, f->check_count);
    int angles = 0;
    for (int i = 0; f->turns && i < f->unknowns; i++)
        angles += f->turns[i] != 0;
    SET_SHAPE(&spec, ANGLES, angles);
    SET_SHAPE(&spec, SHUFFLES, group_images_shuffle(&l->images, f->unknowns));
    SET_PROGRAM(&spec, checks, residuals_program(a, f));
    return spec;
}

static int plan_kernels(arena *a, void *context, device *d, kernel **first_needed) {
    solve_job *p = context;
    solver_core *solver = p->solver;
    p->on_gpu = device_kind_of(d) == DEVICE_GPU;
    if (p->request->arrays && p->request->arrays->on_gpu && !p->on_gpu)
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
    if (!p->request->batch.counts_only) {
        r.roots = take(c->stream, slots, sizeof *r.roots);
        r.values = take(c->stream, slots * p->width, sizeof *r.values);
    }
    return r;
}

static void *open_worker(void *context, chunk *c) {
    solve_job *p = context;
    solve_worker *d = NEW(c->arena, solve_worker, 1);
    *d = (solve_worker){p, .counters = DEVICE_NEW(c->stream, assemble_counters, 1)};
    if (!p->request->batch.parameters)
        d->room = stream_alloc_host(c->stream, c->capacity * p->parameters, sizeof *d->room);
    if (!p->solver->layout)
        return d;
    if (p->width != p->unknowns)
        d->turns = DEVICE_COPY(c->stream, p->solver->family->turns, p->unknowns);
    if (!p->request->arrays || p->request->arrays->on_gpu != p->on_gpu)
        d->device = allocate(p, c, stream_alloc);
    if (!p->request->arrays)
        d->host = p->on_gpu ? allocate(p, c, stream_alloc_host) : d->device;
    return d;
}

static void load(void *state, chunk *c) {
    solve_worker *d = state;
    const solve_job *p = d->job;
    size_t row = p->parameters, size = c->count * row * sizeof(complex_double);
    if (p->request->arrays && p->request->arrays->on_gpu) {
        stream_move(c->stream, c->parameters, p->request->arrays->parameters + c->first * row,
                    size);
        return;
    }
    d->parameters = p->request->batch.parameters
                        ? p->request->batch.parameters + c->first * row
                        : request_read(c->scratch, p->request, d->room, c->first, c->count);
    /* Whoever divides a job has checked its parameters, and knows their numbers. */
    if (!p->part)
        request_require_finite(c->scratch, p->request, d->parameters, c->first, c->count);
    stream_upload(c->stream, c->parameters, d->parameters, size);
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
                            chunk_is_thorough(c, p->slots),
                            false,
                            d->turns};
    stream_launch(c->stream, p->assemble, &a, c->count * p->slots);
    assemble_counters counted;
    stream_download(c->stream, &counted, d->counters, sizeof counted);
    c->counts.roots = counted.roots;
    return counted.undecided;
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
    const root_arrays made =
        d->device.outcomes ? d->device : request_arrays(p->request, c->first, p->slots);
    while (assemble(d, c, &made) && reject_undecided(c, made.outcomes))
        continue;
    const root_arrays host =
        p->request->arrays ? request_arrays(p->request, c->first, p->slots) : d->host;
    if (host.outcomes != made.outcomes)
        roots_copy(c->stream, stream_download, &host, &made, c->count, p->slots, p->width);
    return host;
}

/* Without a layout every result is on the host. There may be far fewer roots than paths, so a
 * delivery gets only as many slots as it needs. */
static root_arrays read_host(const solve_job *p, chunk *c, size_t *slots) {
    for (uint32_t k = 0; k < c->count; k++)
        *slots = (size_t)c->retried[k].result->count > *slots ? (size_t)c->retried[k].result->count
                                                              : *slots;
    const size_t all = p->request->batch.counts_only ? 0 : c->count * *slots;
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
    if (p->request->arrays) {
        const root_arrays to = request_arrays(p->request, c->first, p->slots);
        angles_report(p->solver->model, made.values, made.values, all);
        roots_copy(c->stream, stream_upload, &to, &made, c->count, p->slots, p->width);
    }
    return made;
}

static void finish(void *state, chunk *c) {
    solve_worker *d = state;
    solve_job *p = d->job;
    size_t slots = p->slots;
    const root_arrays host = p->solver->layout ? read_device(d, c) : read_host(p, c, &slots);
    d->delivery = (root_delivery){.roots = {c->first, c->count, slots, .counts = c->counts}};
    request_finish(c->scratch, p->request, &d->delivery, &host, d->parameters, c->threads);
}

static void deliver(void *state, chunk *c) {
    const solve_worker *d = state;
    if (!request_deliver(d->job->request, &d->delivery))
        arena_fail(c->scratch, LOCKSTEP_CANCELLED, "cancelled");
}

static void run_stages(solve_job *p, lockstep_summary *summary) {
    const family *f = solver_family(p->solver);
    p->slots = solver_layout(p->solver) || p->request->arrays ? solve_slots(p->solver) : 1;
    p->unknowns = (size_t)f->unknowns;
    p->width = p->request->arrays ? (size_t)model_answer_count(p->solver->model) : p->unknowns;
    p->parameters = (size_t)f->parameters;
    bool on_gpu = p->request->arrays && p->request->arrays->on_gpu;
    job_spec j = {.stage = "solving",
                  .count = p->request->batch.count,
                  .share = p->request->batch.share,
                  .instance_bytes = on_gpu ? 0 : request_root_bytes(p->request, p->slots),
                  .host_bytes = p->request->arrays ? 0
                                                   : request_instance_bytes(p->request, p->slots) +
                                                         p->parameters * sizeof(complex_double),
                  .exact = p->request->exact,
                  .context = p,
                  .plan = plan_kernels,
                  .open = open_worker,
                  .load = load,
                  .finish = finish,
                  .deliver = deliver,
                  .needs_gpu = on_gpu || (p->part && p->part->needs_gpu),
                  .part = p->part};
    job_run(p->solver, &j, summary);
}

void solve_run(root_finder *finder, const lockstep_batch *batch, const lockstep_arrays *arrays,
               lockstep_proofs *proofs, lockstep_summary *summary) {
    solve_request r = {finder->solver, *batch, arrays, .proofs = proofs};
    request_check(&r);
    if (!solve_by_coefficients(finder, &r, summary) && !solve_divided(finder, &r, summary))
        run_stages(&(solve_job){finder, finder->solver, .request = &r}, summary);
}

void solve_part(root_finder *finder, const lockstep_batch *batch, job_part *part,
                lockstep_summary *summary) {
    solve_request r = {finder->solver, .batch = *batch};
    run_stages(&(solve_job){finder, finder->solver, &r, .part = part}, summary);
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
