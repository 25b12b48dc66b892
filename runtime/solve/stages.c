/* The stages of a job that gives roots: parameters in, and checked roots out. */
#include "compiler/homotopy/root_programs.h"
#include "runtime/kernels/track/assemble_arguments.h"
#include "runtime/kernels/track/names.h"
#include "runtime/solve/solve.h"

#include <string.h>

_Static_assert(sizeof(root_record) == sizeof(lockstep_root) &&
                   sizeof(outcome_record) == sizeof(lockstep_outcome) &&
                   (int)LOCKSTEP_REGULAR == KIND_REGULAR && (int)LOCKSTEP_SINGULAR == KIND_SINGULAR,
               "kernels write the public structures");

typedef struct solve_job {
    solve_request *request;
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
    const solve_job *job;
    lockstep_complex *room;             /* for parameters that are read */
    const lockstep_complex *parameters; /* of this chunk, if they are on the host */
    root_arrays device, host;           /* where the caller's arrays do not serve */
    assemble_counters *counters;
    lockstep_roots roots;
} solve_worker;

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
    solver_core *solver = p->request->solver;
    p->on_gpu = device_kind_of(d) == DEVICE_GPU;
    if (p->request->arrays && p->request->arrays->on_gpu && !p->on_gpu)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays are on a GPU, but the solver is not");
    if (!solver->layout)
        return 0;
    kernel **known = &p->request->finder->assemblers[device_kind_of(d)];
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
        r.values = take(c->stream, slots * p->unknowns, sizeof *r.values);
    }
    return r;
}

static void *open_worker(void *context, chunk *c) {
    const solve_job *p = context;
    const solve_request *r = p->request;
    solve_worker *d = NEW(c->arena, solve_worker, 1);
    *d = (solve_worker){p, .counters = DEVICE_NEW(c->stream, assemble_counters, 1)};
    if (!r->batch.parameters)
        d->room = stream_alloc_host(c->stream, c->capacity * p->parameters, sizeof *d->room);
    if (!r->solver->layout)
        return d;
    if (!r->arrays || r->arrays->on_gpu != p->on_gpu)
        d->device = allocate(p, c, stream_alloc);
    if (!r->arrays)
        d->host = p->on_gpu ? allocate(p, c, stream_alloc_host) : d->device;
    return d;
}

static void load(void *state, chunk *c) {
    solve_worker *d = state;
    const solve_request *r = d->job->request;
    size_t row = d->job->parameters, size = c->count * row * sizeof(complex_double);
    if (r->arrays && r->arrays->on_gpu) {
        stream_move(c->stream, c->parameters, r->arrays->parameters + c->first * row, size);
        return;
    }
    d->parameters = request_parameters(c->scratch, r, d->room, c->first, c->count);
    stream_upload(c->stream, c->parameters, d->parameters, size);
}

static root_arrays in_arrays(const solve_job *p, const chunk *c) {
    const lockstep_arrays *a = p->request->arrays;
    size_t slot = c->first * p->slots;
    return (root_arrays){a->outcomes + c->first, a->roots ? a->roots + slot : NULL,
                         a->roots ? a->values + slot * p->unknowns : NULL};
}

/* Returns whether the kernel rejected an end that does not satisfy the equations as written. */
static bool assemble(const solve_worker *d, chunk *c, const root_arrays *to) {
    const solve_job *p = d->job;
    stream_zero(c->stream, to->outcomes, c->count * sizeof *to->outcomes);
    stream_zero(c->stream, d->counters, sizeof *d->counters);
    assemble_arguments a = {c->roots,
                            (uint32_t)p->slots,
                            (outcome_record *)to->outcomes,
                            (root_record *)to->roots,
                            (complex_double *)to->values,
                            d->counters};
    stream_launch(c->stream, p->assemble, &a, c->count * p->slots);
    assemble_counters counted;
    stream_download(c->stream, &counted, d->counters, sizeof counted);
    c->counts.roots = counted.roots;
    return counted.rejected;
}

typedef void stream_copy(stream *s, void *to, const void *from, size_t bytes);

static void copy_roots(const solve_job *p, const chunk *c, stream_copy *copy, const root_arrays *to,
                       const root_arrays *from) {
    const size_t slots = to->roots ? c->count * p->slots : 0;
    copy(c->stream, to->outcomes, from->outcomes, c->count * sizeof *to->outcomes);
    copy(c->stream, to->roots, from->roots, slots * sizeof *to->roots);
    copy(c->stream, to->values, from->values, slots * p->unknowns * sizeof *to->values);
}

static root_arrays read_device(const solve_worker *d, chunk *c) {
    const solve_job *p = d->job;
    const root_arrays made = d->device.outcomes ? d->device : in_arrays(p, c);
    if (assemble(d, c, &made)) {
        lockstep_outcome *outcomes = NEW(c->scratch, lockstep_outcome, c->count);
        stream_download(c->stream, outcomes, made.outcomes, c->count * sizeof *outcomes);
        if (chunk_reject(c, outcomes))
            assemble(d, c, &made);
    }
    const root_arrays host = p->request->arrays ? in_arrays(p, c) : d->host;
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
        const root_arrays to = in_arrays(p, c);
        copy_roots(p, c, stream_upload, &to, &made);
    }
    return made;
}

static void finish(void *state, chunk *c) {
    solve_worker *d = state;
    solve_request *r = d->job->request;
    size_t slots = d->job->slots;
    const root_arrays host = r->solver->layout ? read_device(d, c) : read_host(d->job, c, &slots);
    d->roots = (lockstep_roots){c->first,   c->count,    slots, host.outcomes,
                                host.roots, host.values, NULL,  c->counts};
    request_sharpen(c->scratch, r, &d->roots, d->parameters, c->threads);
}

static void deliver(void *state, chunk *c) {
    const solve_worker *d = state;
    const lockstep_batch *b = &d->job->request->batch;
    if (b->deliver && !b->deliver(b->context, &d->roots))
        arena_fail(c->scratch, LOCKSTEP_CANCELLED, "cancelled");
}

void solve_stages(solve_request *r, lockstep_summary *summary) {
    const family *f = solver_family(r->solver);
    solve_job p = {r,
                   NULL,
                   false,
                   solver_layout(r->solver) || r->arrays ? solve_slots(r->solver) : 1,
                   (size_t)f->unknowns,
                   (size_t)f->parameters};
    size_t slot = sizeof(lockstep_root) + p.unknowns * sizeof(complex_double);
    size_t output = sizeof(lockstep_outcome) + (r->batch.counts_only ? 0 : p.slots * slot);
    size_t digits = r->batch.digits ? p.slots * 2 * p.unknowns *
                                          ((size_t)r->batch.digits + DIGITS_MARGIN + sizeof(char *))
                                    : 0;
    bool on_gpu = r->arrays && r->arrays->on_gpu;
    job_spec j = {.stage = "solving",
                  .count = r->batch.count,
                  .share = r->batch.share,
                  .instance_bytes = on_gpu ? 0 : output,
                  .host_bytes =
                      r->arrays ? 0 : output + digits + p.parameters * sizeof(complex_double),
                  .exact = r->exact,
                  .context = &p,
                  .plan = plan_kernels,
                  .open = open_worker,
                  .load = load,
                  .finish = finish,
                  .deliver = deliver,
                  .needs_gpu = on_gpu};
    job_run(r->solver, &j, summary);
}
