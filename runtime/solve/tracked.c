/* The stages of a job that gives roots: parameters in, and checked roots out. */
#include "compiler/algebra/derive.h"
#include "compiler/codegen/schedule.h"
#include "runtime/kernels/track/names.h"
#include "runtime/kernels/track/roots.h"
#include "runtime/solve/solve.h"

_Static_assert(sizeof(root_record) == sizeof(lockstep_root) &&
                   sizeof(outcome_record) == sizeof(lockstep_outcome) && LOCKSTEP_REGULAR == 1,
               "kernels write the public structures");

typedef struct plan {
    request *request;
    kernel *assemble;
    bool on_gpu;
    size_t slots, unknowns, parameters;
} plan;

typedef struct results {
    lockstep_outcome *outcomes;
    lockstep_root *roots;
    lockstep_complex *values;
} results;

typedef struct desk {
    const plan *plan;
    lockstep_complex *room;             /* for parameters that are read */
    const lockstep_complex *parameters; /* of this chunk, if they are on the host */
    results device, host;               /* where the caller's arrays do not serve */
    assemble_counters *counters;
    lockstep_roots roots;
} desk;

kernel_function assemble_entry; /* in interpreted.c */

kernel_spec assemble_spec(arena *a, const layout *l) {
    const family *f = l->family;
    graph *g = graph_create(a);
    node *values = NEW(a, node, f->check_count), *sizes = NEW(a, node, f->check_count);
    node *outputs = NEW(a, node, 2 * f->check_count);
    graph_import(g, values, f->graph, f->checks, f->check_count, NULL);
    derive_sizes(g, sizes, values, f->check_count);
    /* High powers would magnify the difference between |re| + |im| and the modulus. */
    node *moduli = NEW(a, node, f->unknowns);
    for (int i = 0; i < f->unknowns; i++)
        moduli[i] = graph_apply(g, OP_ABS, graph_input(g, BANK_UNKNOWN, i), NODE_NONE);
    graph_import(g, sizes, g, sizes, f->check_count, (const node *const[BANK_COUNT]){moduli});
    for (int i = 0; i < 2 * f->check_count; i++)
        outputs[i] = i % 2 ? sizes[i / 2] : values[i / 2];
    kernel_spec spec = SCALAR_KERNEL(track, assemble);
    candidates_describe(a, &spec, l);
    SET_SHAPE(&spec, CHECKS, f->check_count);
    SET_PROGRAM(&spec, checks, schedule(a, g, outputs, 2 * f->check_count, NULL, 0));
    return spec;
}

static int plan_kernels(arena *a, void *context, device *d, kernel **first_needed) {
    plan *p = context;
    solver_core *solver = p->request->solver;
    p->on_gpu = device_kind_of(d) == DEVICE_GPU;
    if (p->request->arrays && p->request->arrays->on_gpu && !p->on_gpu)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays are on a GPU, but the solver is not");
    kernel **known = &solver->assemblers[device_kind_of(d)];
    if (!*known) {
        kernel_spec spec = assemble_spec(solver->arena, solver->layout);
        *known = kernel_create(solver->arena, d, &spec);
    }
    *first_needed = p->assemble = *known;
    return 1;
}

static results allocate(const plan *p, const chunk *c, void *(*take)(stream *, size_t, size_t)) {
    size_t slots = c->capacity * p->slots;
    results r = {take(c->stream, c->capacity, sizeof *r.outcomes), NULL, NULL};
    if (!p->request->batch.counts_only) {
        r.roots = take(c->stream, slots, sizeof *r.roots);
        r.values = take(c->stream, slots * p->unknowns, sizeof *r.values);
    }
    return r;
}

static void *open_desk(void *context, chunk *c) {
    const plan *p = context;
    const request *r = p->request;
    desk *d = NEW(c->arena, desk, 1);
    *d = (desk){p, .counters = DEVICE_NEW(c->stream, assemble_counters, 1)};
    if (!r->batch.parameters)
        d->room = stream_alloc_host(c->stream, c->capacity * p->parameters, sizeof *d->room);
    if (!r->arrays || r->arrays->on_gpu != p->on_gpu)
        d->device = allocate(p, c, stream_alloc);
    if (!r->arrays)
        d->host = p->on_gpu ? allocate(p, c, stream_alloc_host) : d->device;
    return d;
}

static void load(void *state, chunk *c) {
    desk *d = state;
    const request *r = d->plan->request;
    size_t row = d->plan->parameters, size = c->count * row * sizeof(complex_double);
    if (r->arrays && r->arrays->on_gpu) {
        stream_move(c->stream, c->parameters, r->arrays->parameters + c->first * row, size);
        return;
    }
    d->parameters = request_parameters(c->scratch, r, d->room, c->first, c->count);
    stream_upload(c->stream, c->parameters, d->parameters, size);
}

static results in_arrays(const plan *p, const chunk *c) {
    const lockstep_arrays *a = p->request->arrays;
    size_t slot = c->first * p->slots;
    return (results){a->outcomes + c->first, a->roots ? a->roots + slot : NULL,
                     a->roots ? a->values + slot * p->unknowns : NULL};
}

/* Replaces what the kernel wrote for an instance. The last round counts the paths of the whole
 * family, so the counts of failed and diverged paths come from `record`. */
static void overwrite(const plan *p, chunk *c, const results *to, const short_instance *record) {
    arena *a = arena_child(c->scratch);
    lockstep_root *roots = NEW(a, lockstep_root, p->slots);
    lockstep_complex *values = NEW(a, lockstep_complex, p->slots * p->unknowns);
    lockstep_outcome old,
        outcome = roots_into_slots(roots, values, p->slots, record->roots, (int)p->unknowns);
    outcome.failed = record->failed;
    outcome.diverged = record->diverged;
    stream_download(c->stream, &old, to->outcomes + record->index, sizeof old);
    stream_upload(c->stream, to->outcomes + record->index, &outcome, sizeof outcome);
    c->counts.roots = c->counts.roots - old.roots + outcome.roots;
    size_t slot = record->index * p->slots;
    if (to->roots) {
        stream_upload(c->stream, to->roots + slot, roots, p->slots * sizeof *roots);
        stream_upload(c->stream, to->values + slot * p->unknowns, values,
                      p->slots * p->unknowns * sizeof *values);
    }
    arena_free(a);
}

/* An end that fails the equations as written is a failure that the rounds did not know of. Its
 * instance goes to the last round, and the counts are then made afresh. */
static void redo_rejected(const plan *p, chunk *c, const results *to) {
    lockstep_outcome *outcomes = NEW(c->scratch, lockstep_outcome, c->count);
    stream_download(c->stream, outcomes, to->outcomes, c->count * sizeof *outcomes);
    c->counts.failed = c->counts.diverged = c->counts.complete_instances = 0;
    for (uint32_t i = 0, next = 0; i < c->count; i++) {
        bool is_short = next < c->short_count && c->shorts[next].index == i;
        uint32_t known = is_short ? c->shorts[next++].failed : 0;
        instance_result set;
        if (outcomes[i].failed > known && chunk_solve_carefully(c, &set, i)) {
            outcomes[i].failed = (uint32_t)set.failed + ((size_t)set.count > p->slots);
            overwrite(p, c, to,
                      &(short_instance){i, outcomes[i].failed, outcomes[i].diverged, &set});
        }
        c->counts.failed += outcomes[i].failed;
        c->counts.diverged += outcomes[i].diverged;
        c->counts.complete_instances += !outcomes[i].failed;
    }
}

static void finish(void *state, chunk *c) {
    desk *d = state;
    const plan *p = d->plan;
    request *r = p->request;
    results made = d->device.outcomes ? d->device : in_arrays(p, c);
    stream_zero(c->stream, made.outcomes, c->count * sizeof *made.outcomes);
    stream_zero(c->stream, d->counters, sizeof *d->counters);
    assemble_arguments a = {c->found,
                            (uint32_t)p->slots,
                            (outcome_record *)made.outcomes,
                            (root_record *)made.roots,
                            (complex_double *)made.values,
                            d->counters};
    size_t slots = c->count * p->slots;
    stream_launch(c->stream, p->assemble, &a, slots);
    assemble_counters counted;
    stream_download(c->stream, &counted, d->counters, sizeof counted);
    c->counts.roots = counted.roots;
    for (uint32_t k = 0; k < c->short_count; k++)
        if (c->shorts[k].roots)
            overwrite(p, c, &made, &c->shorts[k]);
    if (counted.rejected)
        redo_rejected(p, c, &made);

    results host = r->arrays ? in_arrays(p, c) : d->host;
    if (host.outcomes != made.outcomes) {
        stream_download(c->stream, host.outcomes, made.outcomes, c->count * sizeof *host.outcomes);
        slots = host.roots ? slots : 0;
        stream_download(c->stream, host.roots, made.roots, slots * sizeof *host.roots);
        stream_download(c->stream, host.values, made.values,
                        slots * p->unknowns * sizeof(complex_double));
    }
    d->roots = (lockstep_roots){c->first,   c->count,    p->slots, host.outcomes,
                                host.roots, host.values, NULL,     c->counts};
    request_sharpen(c->scratch, r, &d->roots, d->parameters, c->threads);
}

static void deliver(void *state, chunk *c) {
    const desk *d = state;
    const lockstep_batch *b = &d->plan->request->batch;
    if (b->deliver && !b->deliver(b->context, &d->roots))
        arena_fail(c->scratch, LOCKSTEP_CANCELLED, "cancelled");
}

void solve_tracked(request *r) {
    const layout *l = r->solver->layout;
    plan p = {r,
              NULL,
              false,
              (size_t)l->candidate_count,
              (size_t)l->family->unknowns,
              (size_t)l->family->parameters};
    size_t slot = sizeof(lockstep_root) + p.unknowns * sizeof(complex_double);
    size_t output = sizeof(lockstep_outcome) + (r->batch.counts_only ? 0 : p.slots * slot);
    size_t digits = r->batch.digits ? p.slots * 2 * p.unknowns * ((size_t)r->batch.digits + 40) : 0;
    bool on_gpu = r->arrays && r->arrays->on_gpu;
    job j = {.stage = "solving",
             .count = r->batch.count,
             .share = r->batch.share,
             .instance_bytes = on_gpu ? 0 : output,
             .host_bytes = r->arrays ? 0 : output + digits + p.parameters * sizeof(complex_double),
             .exact = r->exact,
             .context = &p,
             .plan = plan_kernels,
             .open = open_desk,
             .load = load,
             .finish = finish,
             .deliver = deliver,
             .needs_gpu = on_gpu,
             .takes_root_sets = true};
    job_run(r->solver, &j, r->summary);
}
