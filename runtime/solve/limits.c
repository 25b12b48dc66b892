/* The solve itself knows only of the budget. It gets ordinary numbers in place of those that are
 * not finite, and its results are sifted before the caller sees them. */
#include "runtime/solve/limits.h"

#include "runtime/kernels/track/local_arguments.h"

#include <math.h>
#include <string.h>

_Static_assert(sizeof(left_out_record) == sizeof(lockstep_left_out) &&
                   sizeof(interval_record) == sizeof(lockstep_interval) &&
                   (int)LOCKSTEP_OMITTED_INSTANCE == OMITTED_INSTANCE,
               "kernels read and write the public structures");

/* The rows that are read again at a time, to see which were skipped. */
enum { REREAD_ROWS = 256 };

kernel_function sift_entry; /* in interpreted_local.c */

typedef struct limited_solve {
    solve_limits *limits;
    solver_core *solver;
    const lockstep_batch *batch; /* the caller's */
    lockstep_proofs *proofs;
    bool skips;
    sift_arguments common;
    sift_counters counted;
    lockstep_complex *room; /* [REREAD_ROWS][parameters] */
} limited_solve;

void limits_set(solve_limits *limits, solver_core *solver, const lockstep_limits *given) {
    arena *a = solver->call;
    const model *m = solver->model;
    lockstep_limits l = given ? *given : (lockstep_limits){0};
    if (!(l.real_tolerance >= 0 && isfinite(l.real_tolerance)))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the tolerance for real roots must be finite, from 0 up");
    if (!(l.largest >= 0))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the largest size of a root must be positive");
    const lockstep_options *o = engine_options(solver->engine);
    if (l.budget && (o->steps || o->corrections))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "a budget does not go with equal steps, whose work is fixed");
    const int count = model_answer_count(m);
    for (int i = 0; l.bounds && i < count; i++)
        if (!(l.bounds[i].least <= l.bounds[i].most))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "no number is within the bounds of %s",
                       model_answer_name(m, i));
    if (l.bounds && !limits->bounds)
        limits->bounds = NEW(solver->arena, lockstep_interval, count);
    if (l.bounds)
        l.bounds = memcpy(limits->bounds, l.bounds, (size_t)count * sizeof *l.bounds);
    limits->given = l;
    limits->any = l.real_tolerance > 0 || l.real_only || l.bounds || l.largest > 0 || l.budget ||
                  l.skip_nonfinite;
}

static bool judges_roots(const lockstep_limits *l) {
    return l->real_tolerance > 0 || l->real_only || l->bounds || l->largest > 0;
}

/* Takes out of some counts what was sifted between two readings of the counters. */
static void discount(lockstep_counts *counts, const sift_counters *now, const sift_counters *was) {
    counts->roots -= now->roots + now->left_out.not_real + now->left_out.out_of_bounds;
    counts->roots += was->roots + was->left_out.not_real + was->left_out.out_of_bounds;
    counts->complete_instances -= now->complete - was->complete;
    counts->diverged -= now->diverged - was->diverged;
    counts->failed -= now->failed - was->failed;
    counts->failed += now->left_out.skipped - was->left_out.skipped;
}

/* Makes the counters known to the solver's caller. */
static void publish(const limited_solve *s, const sift_counters *was) {
    memcpy(&s->limits->left_out, &s->counted.left_out, sizeof s->limits->left_out);
    lockstep_evidence *e = &s->solver->evidence;
    uint64_t *const bases[] = {&e->at_bound, &e->by_paths, &e->counted};
    uint64_t excess = s->counted.complete - was->complete;
    for (size_t k = 0; k < LENGTH(bases); k++) {
        const uint64_t part = excess < *bases[k] ? excess : *bases[k];
        *bases[k] -= part;
        excess -= part;
    }
}

/* ---- Deliveries ---- */

static bool read_as_given(const limited_solve *s, uint64_t first, uint64_t count,
                          lockstep_complex *to) {
    const size_t row = s->common.parameter_count;
    if (!s->batch->parameters)
        return s->batch->read(s->batch->context, first, count, to);
    memcpy(to, s->batch->parameters + first * row, count * row * sizeof *to);
    return true;
}

static bool read_mended(void *context, uint64_t first, uint64_t count, lockstep_complex *to) {
    const limited_solve *s = context;
    if (!read_as_given(s, first, count, to))
        return false;
    sift_arguments a = s->common;
    a.parameters = a.mended = (complex_double *)to;
    a.first = first;
    if (s->skips)
        sift_entry(NULL, &a, 0, count);
    return true;
}

/* The proofs of roots that were left out are not the caller's concern. */
static void drop_proofs(lockstep_proofs *proofs, const lockstep_roots *roots) {
    lockstep_certificate *certificates = (lockstep_certificate *)proofs->certificates;
    for (size_t k = 0; k < roots->count * roots->slots; k++) {
        if (roots->roots[k].kind != LOCKSTEP_NO_ROOT ||
            certificates[k].proof != LOCKSTEP_PROOF_CERTIFIED)
            continue;
        proofs->certified--;
        proofs->real -= certificates[k].real == LOCKSTEP_ANSWER_YES;
        proofs->not_real -= certificates[k].real == LOCKSTEP_ANSWER_NO;
        certificates[k] = (lockstep_certificate){0};
    }
}

/* An empty slot's digits are empty text. */
static void drop_digits(const lockstep_roots *roots, size_t answers) {
    for (size_t k = 0; k < roots->count * roots->slots * 2 * answers; k++)
        if (roots->roots[k / (2 * answers)].kind == LOCKSTEP_NO_ROOT)
            *(char *)roots->digits[k] = '\0';
}

/* A delivery's arrays are the solve's own, so they are sifted where they lie. */
static bool deliver_sifted(void *context, const lockstep_roots *roots) {
    limited_solve *s = context;
    const sift_counters was = s->counted;
    sift_arguments a = s->common;
    a.slots = (uint32_t)roots->slots;
    a.parameters = s->skips ? (const complex_double *)s->room : NULL;
    for (uint64_t k = 0; k < roots->count; k += REREAD_ROWS) {
        const uint64_t count = roots->count - k < REREAD_ROWS ? roots->count - k : REREAD_ROWS;
        if (s->skips && !read_as_given(s, roots->first + k, count, s->room))
            return false;
        a.outcomes = (outcome_record *)roots->outcomes + k;
        if (roots->roots) {
            a.roots = (root_record *)roots->roots + k * a.slots;
            a.values = (complex_double *)roots->values + k * a.slots * a.answers;
        }
        sift_entry(NULL, &a, 0, count);
    }
    publish(s, &was);
    if (s->proofs && roots->roots)
        drop_proofs(s->proofs, roots);
    if (roots->digits && roots->roots)
        drop_digits(roots, a.answers);
    lockstep_roots sifted = *roots;
    discount(&sifted.counts, &s->counted, &was);
    if (s->batch->counts_only && !s->proofs)
        sifted.roots = NULL, sifted.values = NULL, sifted.digits = NULL;
    return !s->batch->deliver || s->batch->deliver(s->batch->context, &sifted);
}

static void solve_delivered(limited_solve *s, root_finder *finder, lockstep_summary *summary) {
    lockstep_batch batch = *s->batch;
    batch.context = s;
    batch.deliver = deliver_sifted;
    batch.counts_only &= !judges_roots(&s->limits->given);
    if (s->skips) {
        batch.parameters = NULL;
        s->room = NEW(s->solver->call, lockstep_complex, REREAD_ROWS * s->common.parameter_count);
    }
    if (s->skips || batch.read)
        batch.read = read_mended;
    solve_run(finder, &batch, NULL, s->proofs, summary);
}

/* ---- Arrays ---- */

static void sift_on(local_work *local, stream *gpu, const sift_arguments *a, uint64_t count) {
    if (!gpu) {
        sift_entry(NULL, a, 0, count);
        return;
    }
    if (!local->sifting.spec) {
        const kernel_spec spec = sift_spec();
        local->sifting.spec = COPY(local->solver->arena, &spec, 1);
    }
    stream_launch(gpu, local_kernel_on(local, &local->sifting, local_gpu(local->solver)), a, count);
    stream_wait(gpu);
}

static void solve_into_arrays(limited_solve *s, root_finder *finder, local_work *local,
                              const lockstep_arrays *given, lockstep_summary *summary) {
    arena *scratch = s->solver->call;
    if (given->count && !given->roots && judges_roots(&s->limits->given))
        arena_fail(scratch, LOCKSTEP_BAD_INPUT,
                   "limits on the roots need arrays for them, and not only for the outcomes");
    stream *gpu = given->on_gpu ? local_stream(local, local_gpu(s->solver)) : NULL;
    lockstep_arrays arrays = *given;
    lockstep_batch batch = *s->batch;
    sift_arguments a = s->common;
    if (s->skips) {
        const size_t count = given->count * a.parameter_count;
        a.parameters = (const complex_double *)given->parameters;
        a.mended =
            gpu ? DEVICE_NEW(gpu, complex_double, count) : NEW(scratch, complex_double, count);
        sift_on(local, gpu, &a, given->count);
        batch.parameters = arrays.parameters = (const lockstep_complex *)a.mended;
        a.mended = NULL;
    }
    solve_run(finder, &batch, &arrays, NULL, summary);
    a.slots = given->roots ? (uint32_t)solve_slots(s->solver) : 0;
    a.outcomes = (outcome_record *)given->outcomes;
    a.roots = (root_record *)given->roots;
    a.values = (complex_double *)given->values;
    if (gpu) {
        a.counters = DEVICE_COPY(gpu, a.counters, 1);
        a.bounds = a.bounds ? DEVICE_COPY(gpu, a.bounds, a.answers) : NULL;
        a.turns = a.bounds ? DEVICE_COPY(gpu, a.turns, s->solver->model->unknown_count) : NULL;
    }
    sift_on(local, gpu, &a, given->count);
    if (gpu)
        stream_download(gpu, &s->counted, a.counters, sizeof s->counted);
    publish(s, &(sift_counters){0});
}

/* The kernel reads them even where there is no angle. */
static const double *turns_or_zeros(solver_core *solver) {
    const family *f = solver_family(solver);
    return f->turns ? f->turns : NEW(solver->call, double, f->unknowns);
}

static void end_budget(void *solver) {
    ((solver_core *)solver)->budget = 0;
}

void limits_solve(solve_limits *limits, root_finder *finder, local_work *local,
                  const lockstep_batch *batch, const lockstep_arrays *arrays,
                  lockstep_proofs *proofs, lockstep_summary *summary) {
    solver_core *solver = finder->solver;
    const lockstep_limits *l = &limits->given;
    const model *m = solver->model;
    limits->left_out = (lockstep_left_out){0};
    if (!limits->any) {
        solve_run(finder, batch, arrays, proofs, summary);
        return;
    }
    if (l->budget && !solver_layout(solver))
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "a budget is for paths from start roots, and %s is solved ab initio", m->name);
    arena_defer(solver->call, end_budget, solver);
    solver->budget = l->budget;
    limited_solve s = {limits, solver, batch, proofs,
                       .skips = l->skip_nonfinite && m->parameter_count && !batch->assignments &&
                                (batch->parameters || batch->read)};
    s.common = (sift_arguments){.answers = (uint32_t)model_answer_count(m),
                                .parameter_count = (uint32_t)m->parameter_count,
                                .real_only = l->real_only,
                                .budgeted = l->budget > 0,
                                .real_tolerance = l->real_tolerance,
                                .largest = l->largest,
                                .bounds = (const interval_record *)l->bounds,
                                .turns = l->bounds ? turns_or_zeros(solver) : NULL,
                                .counters = &s.counted};
    if (arrays)
        solve_into_arrays(&s, finder, local, arrays, summary);
    else
        solve_delivered(&s, finder, summary);
    discount(&summary->counts, &s.counted, &(sift_counters){0});
}
