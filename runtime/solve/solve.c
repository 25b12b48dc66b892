/* The public calls that give roots, and what their two ways of working share. */
#include "runtime/solve/solve.h"
#include "runtime/api/solver.h"

#include "runtime/adaptive/sharpen.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { MOST_DIGITS = 10000, DIGITS_MARGIN = 32 };

const char *lockstep_kind_name(lockstep_kind kind) {
    static const char *const names[] = {"none", "regular", "singular", "nonisolated"};
    return (unsigned)kind <= LOCKSTEP_NONISOLATED ? names[kind] : NULL;
}

static void require_finite(arena *a, const model *m, const lockstep_complex *values, uint64_t first,
                           uint64_t count) {
    size_t row = (size_t)m->parameter_count;
    for (size_t k = 0; k < count * row; k++)
        if (!isfinite(values[k].re) || !isfinite(values[k].im))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "instance %" PRIu64 " (counting from 1): %s is not a finite number",
                       first + k / row + 1, m->parameters[k % row].name);
}

const lockstep_complex *request_parameters(arena *a, const request *r, lockstep_complex *room,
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

lockstep_outcome roots_into_slots(lockstep_root *roots, lockstep_complex *values, size_t slots,
                                  const instance_result *set, int unknowns) {
    size_t fits = (size_t)set->count < slots ? (size_t)set->count : slots;
    lockstep_outcome outcome = {0, 0, (uint32_t)set->diverged,
                                (uint32_t)(set->failed + (size_t)set->count - fits)};
    for (size_t k = 0; k < fits; k++) {
        bool isolated = set->roots[k].kind != LOCKSTEP_NONISOLATED;
        outcome.roots += isolated;
        outcome.real_roots += isolated && set->roots[k].real;
    }
    if (roots && fits) {
        memcpy(roots, set->roots, fits * sizeof *roots);
        memcpy(values, set->values, fits * (size_t)unknowns * sizeof *values);
    }
    return outcome;
}

typedef struct sharpening {
    request *request;
    const lockstep_roots *roots;
    const lockstep_complex *parameters;
    char **parts;
} sharpening;

static void sharpen_one(arena *a, void *context, size_t slot) {
    const sharpening *s = context;
    request *r = s->request;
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

void request_sharpen(arena *a, request *r, lockstep_roots *roots,
                     const lockstep_complex *parameters, int threads) {
    if (!r->batch.digits || !roots->roots)
        return;
    size_t slots = roots->count * roots->slots, each = 2 * (size_t)r->solver->model->unknown_count;
    size_t width = (size_t)r->batch.digits + DIGITS_MARGIN;
    char **parts = NEW(a, char *, slots *each), *room = arena_alloc(a, slots * each, width);
    for (size_t k = 0; k < slots * each; k++)
        parts[k] = room + k * width;
    parallel_for(a, threads, slots, sharpen_one, &(sharpening){r, roots, parameters, parts});
    roots->digits = (const char *const *)parts;
}

static void hold_exactly(arena *a, request *r) {
    const model *m = r->solver->model;
    r->exact = instance_of_assignments(a, m, r->batch.assignments);
    r->batch.parameters = (const lockstep_complex *)r->exact->parameters;
    r->batch.count = 1;
    require_finite(a, m, r->batch.parameters, 0, 1);
}

static void solve(solver_core *solver, void *context) {
    request *r = context;
    r->solver = solver;
    arena *a = solver->call;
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
    if (solver_layout(solver))
        solve_tracked(r);
    else
        solve_directly(r);
}

static lockstep_status submit(lockstep_solver *solver, request *r, lockstep_summary *summary,
                              lockstep_error *error) {
    lockstep_summary own = {.device = LOCKSTEP_DEVICE_CPU};
    r->summary = &own;
    lockstep_status status = solver_call(solver, solve, r, error);
    if (summary)
        *summary = own;
    return status;
}

lockstep_status lockstep_solve(lockstep_solver *solver, const lockstep_batch *batch,
                               lockstep_summary *summary, lockstep_error *error) {
    return submit(solver, &(request){.batch = *batch, .arrays = NULL}, summary, error);
}

lockstep_status lockstep_solve_arrays(lockstep_solver *solver, const lockstep_arrays *arrays,
                                      lockstep_summary *summary, lockstep_error *error) {
    lockstep_batch batch = {arrays->count, arrays->parameters, .counts_only = !arrays->roots};
    return submit(solver, &(request){.batch = batch, .arrays = arrays}, summary, error);
}

static void count_slots(solver_core *solver, void *context) {
    const layout *l = solver_layout(solver);
    *(size_t *)context = l ? (size_t)l->candidate_count : direct_slots(solver);
}

lockstep_status lockstep_solver_slots(lockstep_solver *solver, size_t *slots,
                                      lockstep_error *error) {
    return solver_call(solver, count_slots, slots, error);
}
