#include "runtime/solve/parts.h"

#include "runtime/job/plan.h"

#include <math.h>
#include <string.h>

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
    size_t first_slot;        /* those before it hold the roots of earlier strata */
    double complex *deflated; /* [count][slots][unknowns] of a deflated family, or NULL */
    const double *scales;     /* [unknowns] of the same */
} part_run;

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
    const size_t each = from->slots * (size_t)run->stratum->finder->solver->model->unknown_count;
    if (run->deflated)
        memcpy(run->deflated + (from->first - b->first) * each, from->values,
               from->count * each * sizeof *run->deflated);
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
                                  .counts_only = d->request->batch.counts_only &&
                                                 run->stratum->kind == LOCKSTEP_REGULAR,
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

static const double complex *row_of(const part_run *run, size_t k) {
    return (const double complex *)run->block->parameters + run->members[k] * run->job->parameters;
}

static void judge_deflated(arena *a, void *context, size_t k) {
    const part_run *run = context;
    solver_core *solver = run->stratum->finder->solver;
    const size_t slots = solve_slots(solver), each = slots * (size_t)solver->family->unknowns;
    lockstep_outcome *outcome = &run->block->results.outcomes[run->members[k]];
    if (!outcome->failed)
        outcome->failed = !stratum_has_roots(a, solver->host_programs, run->scales, row_of(run, k),
                                             run->deflated + k * each, slots);
}

static lockstep_counts run_stratum(arena *a, divided_job *d, job_part *part, part_run *run) {
    solver_core *solver = run->stratum->finder->solver;
    run->deflated = NULL;
    if (run->stratum->kind == LOCKSTEP_REGULAR || !solver->family->squared)
        return run_part(a, d, part, run);
    run->deflated =
        NEW(a, double complex, run->count *solve_slots(solver) * (size_t)solver->family->unknowns);
    run->scales = part->plan->scales;
    const lockstep_counts counts = run_part(a, d, part, run);
    solver_host_programs(solver);
    parallel_for(a, engine_options(solver->engine)->threads, run->count, judge_deflated, run);
    return counts;
}

/* No stratum's labels hold for an instance that is more special, so its whole result is void. */
static void judge_irregular(arena *a, void *context, size_t k) {
    const part_run *run = context;
    const double complex *row = row_of(run, k);
    lockstep_outcome *outcome = &run->block->results.outcomes[run->members[k]];
    if (outcome->failed || (run->strata->counted && !strata_are_isolated(a, run->strata, row)))
        outcome->failed = UINT32_MAX;
}

void parts_solve(divided_job *d, instance_block *b, int index, const uint32_t *members,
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
        const lockstep_counts counts = run_stratum(a, d, part, &run);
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

void parts_open(divided_job *d, int sampled) {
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

bool parts_use_gpu(const divided_job *d) {
    bool gpu = false;
    for (int index = 0; index < d->families.count; index++)
        gpu |= is_on_gpu(d->parts[index]);
    return gpu;
}
