/* Checks a request for roots, reads its parameters, and sharpens its roots to more digits. */
#include "runtime/solve/solve.h"

#include "runtime/adaptive/sharpen.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MOST_DIGITS = 10000, MOST_SLOTS = 1 << 24 };

static void require_finite(arena *a, const model *m, const lockstep_complex *values, uint64_t first,
                           uint64_t count) {
    size_t row = (size_t)m->parameter_count;
    for (size_t k = 0; k < count * row; k++)
        if (!isfinite(values[k].re) || !isfinite(values[k].im))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "instance %" PRIu64 " (counting from 1): %s is not a finite number",
                       first + k / row + 1, m->parameters[k % row].name);
}

const lockstep_complex *request_parameters(arena *a, const solve_request *r, lockstep_complex *room,
                                           uint64_t first, uint64_t count) {
    const model *m = r->solver->model;
    size_t row = (size_t)m->parameter_count;
    const lockstep_complex *values = r->batch.parameters ? r->batch.parameters + first * row : room;
    if (!r->batch.parameters && row) {
        engine_lock(r->solver->engine);
        bool go_on = r->batch.read(r->batch.context, first, count, room);
        engine_unlock(r->solver->engine);
        if (!go_on)
            arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
    }
    require_finite(a, m, values, first, count);
    return values;
}

typedef struct digits_batch {
    solve_request *request;
    const lockstep_roots *roots;
    const lockstep_complex *parameters;
    char **parts;
} digits_batch;

static void sharpen_one(arena *a, void *context, size_t slot) {
    const digits_batch *s = context;
    solve_request *r = s->request;
    const lockstep_root *root = &s->roots->roots[slot];
    if (root->kind == LOCKSTEP_NO_ROOT)
        return;
    size_t n = (size_t)r->solver->model->unknown_count, index = slot / s->roots->slots;
    const lockstep_complex *own = s->parameters + index * (size_t)r->solver->model->parameter_count;
    instance target = r->exact ? *r->exact : (instance){(const double complex *)own, NULL, NULL};
    const char **parts = NEW(a, const char *, 2 * n);
    bool sharp =
        sharpen_root(a, r->solver->host_programs, parts, &target,
                     (const double complex *)s->roots->values + slot * n, root, r->batch.digits);
    for (size_t i = 0; i < 2 * n; i++)
        (void)snprintf(s->parts[2 * n * slot + i], (size_t)r->batch.digits + DIGITS_MARGIN, "%s",
                       parts[i]);
    if (!sharp && !atomic_exchange(&r->warned, true))
        engine_note(
            r->solver->engine, true,
            "some roots would not sharpen to %d digits, and are given to the digits reached",
            r->batch.digits);
}

void request_sharpen(arena *a, solve_request *r, lockstep_roots *roots,
                     const lockstep_complex *parameters, int threads) {
    if (!r->batch.digits || !roots->roots)
        return;
    size_t slots = roots->count * roots->slots, each = 2 * (size_t)r->solver->model->unknown_count;
    size_t width = (size_t)r->batch.digits + DIGITS_MARGIN;
    char **parts = NEW(a, char *, slots *each), *room = arena_alloc(a, slots * each, width);
    for (size_t k = 0; k < slots * each; k++)
        parts[k] = room + k * width;
    parallel_for(a, threads, slots, sharpen_one, &(digits_batch){r, roots, parameters, parts});
    roots->digits = (const char *const *)parts;
}

static void hold_exactly(arena *a, solve_request *r) {
    const model *m = r->solver->model;
    r->exact = instance_of_assignments(a, m, r->batch.assignments);
    r->batch.parameters = (const lockstep_complex *)r->exact->parameters;
    r->batch.count = 1;
    require_finite(a, m, r->batch.parameters, 0, 1);
}

void solve_run(root_finder *finder, const lockstep_batch *batch, const lockstep_arrays *arrays,
               lockstep_summary *summary) {
    solver_core *solver = finder->solver;
    arena *a = solver->call;
    solve_request *r = &(solve_request){finder, solver, *batch, .arrays = arrays};
    const lockstep_batch *b = &r->batch;
    if (b->digits < 0 || b->digits > MOST_DIGITS)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "digits must be from 1 to %d", MOST_DIGITS);
    if (b->assignments)
        hold_exactly(a, r);
    const family *f = solver_family(solver);
    if (f->parameters && b->count && !b->parameters && !b->read)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the system has parameters, such as %s, but no values",
                   solver->model->parameters[0].name);
    if (r->arrays && b->count && !r->arrays->outcomes)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no array for the outcomes");
    if (r->arrays && !r->arrays->roots != !r->arrays->values)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the arrays of roots and of values go together");
    if (b->digits)
        solver_host_programs(solver);
    solve_stages(r, summary);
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
