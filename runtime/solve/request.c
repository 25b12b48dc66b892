#include "runtime/solve/request.h"

#include "runtime/adaptive/sharpen.h"
#include "runtime/solve/angles.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MOST_DIGITS = 10000 };
enum { DIGITS_MARGIN = 32 }; /* the bytes that a number's text takes beyond its digits */

/* ---- Parameters ---- */

void request_require_finite(arena *a, const solve_request *r, const lockstep_complex *values,
                            uint64_t first, uint64_t count) {
    const model *m = r->solver->model;
    size_t row = (size_t)m->parameter_count;
    for (size_t k = 0; k < count * row; k++)
        if (!isfinite(values[k].re) || !isfinite(values[k].im))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "instance %" PRIu64 " (counting from 1): %s is not a finite number",
                       first + k / row + 1, m->parameters[k % row].name);
}

const lockstep_complex *request_read(arena *a, const solve_request *r, lockstep_complex *room,
                                     uint64_t first, uint64_t count) {
    engine_lock(r->solver->engine);
    const bool go_on =
        !r->solver->model->parameter_count || r->batch.read(r->batch.context, first, count, room);
    engine_unlock(r->solver->engine);
    if (!go_on)
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
    return room;
}

static void hold_exactly(arena *a, solve_request *r) {
    r->exact = instance_of_assignments(a, r->solver->model, r->batch.assignments);
    r->batch.parameters = (const lockstep_complex *)r->exact->parameters;
    r->batch.count = 1;
    request_require_finite(a, r, r->batch.parameters, 0, 1);
}

void request_check(solve_request *r) {
    solver_core *solver = r->solver;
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
    r->reports_angles = solver->model->angle_count && !r->arrays;
    if (b->digits)
        solver_host_programs(solver);
    if (r->proofs) {
        r->certifier = certifier_create(solver, false);
        r->batch.counts_only = false; /* a proof needs the roots */
    }
}

/* ---- More digits ---- */

typedef struct digits_batch {
    solve_request *request;
    const lockstep_roots *roots;
    const lockstep_complex *parameters;
    char **parts;
} digits_batch;

static void sharpen_one(arena *a, void *context, size_t slot) {
    const digits_batch *s = context;
    solve_request *p = s->request;
    const lockstep_root *root = &s->roots->roots[slot];
    if (root->kind == LOCKSTEP_NO_ROOT)
        return;
    size_t n = (size_t)p->solver->model->unknown_count, index = slot / s->roots->slots;
    const lockstep_complex *own = s->parameters + index * (size_t)p->solver->model->parameter_count;
    instance target = p->exact ? *p->exact : (instance){.parameters = (const double complex *)own};
    const char **parts = NEW(a, const char *, 2 * n);
    bool sharp =
        sharpen_answers(a, p->solver->host_programs, parts, &target,
                        (const double complex *)s->roots->values + slot * n, root, p->batch.digits);
    const size_t each = 2 * (size_t)model_answer_count(p->solver->model);
    for (size_t i = 0; i < each; i++)
        (void)snprintf(s->parts[each * slot + i], (size_t)p->batch.digits + DIGITS_MARGIN, "%s",
                       parts[i]);
    if (!sharp && !atomic_exchange(&p->warned, true))
        engine_note(
            p->solver->engine, true,
            "some roots would not sharpen to %d digits, and are given to the digits reached",
            p->batch.digits);
}

/* Fills in `roots->digits`, if the batch asks for them. */
static void sharpen_roots(arena *a, solve_request *p, lockstep_roots *roots,
                          const lockstep_complex *parameters, int threads) {
    if (!p->batch.digits || !roots->roots)
        return;
    size_t slots = roots->count * roots->slots,
           each = 2 * (size_t)model_answer_count(p->solver->model);
    size_t width = (size_t)p->batch.digits + DIGITS_MARGIN;
    char **parts = NEW(a, char *, slots *each), *room = arena_alloc(a, slots * each, width);
    for (size_t k = 0; k < slots * each; k++)
        parts[k] = room + k * width;
    parallel_for(a, threads, slots, sharpen_one, &(digits_batch){p, roots, parameters, parts});
    roots->digits = (const char *const *)parts;
}

/* ---- Results ---- */

size_t request_root_bytes(const solve_request *r, size_t slots) {
    const size_t slot =
        sizeof(lockstep_root) + (size_t)r->solver->model->unknown_count * sizeof(lockstep_complex);
    return sizeof(lockstep_outcome) + (r->batch.counts_only ? 0 : slots * slot);
}

size_t request_instance_bytes(const solve_request *r, size_t slots) {
    const size_t parts = r->batch.digits ? 2 * (size_t)r->solver->model->unknown_count : 0;
    return request_root_bytes(r, slots) +
           slots * parts * ((size_t)r->batch.digits + DIGITS_MARGIN + sizeof(char *)) +
           (r->certifier ? slots * certifier_slot_bytes(r->certifier) : 0);
}

root_arrays request_arrays(const solve_request *r, uint64_t first, size_t slots) {
    const lockstep_arrays *a = r->arrays;
    const size_t slot = first * slots, n = (size_t)model_answer_count(r->solver->model);
    return (root_arrays){a->outcomes + first, a->roots ? a->roots + slot : NULL,
                         a->roots ? a->values + slot * n : NULL};
}

void roots_copy(stream *s, stream_copy *copy, const root_arrays *to, const root_arrays *from,
                size_t count, size_t slots, size_t unknowns) {
    const size_t all = to->roots ? count * slots : 0;
    copy(s, to->outcomes, from->outcomes, count * sizeof *to->outcomes);
    copy(s, to->roots, from->roots, all * sizeof *to->roots);
    copy(s, to->values, from->values, all * unknowns * sizeof *to->values);
}

void request_finish(arena *a, solve_request *r, root_delivery *out, const root_arrays *results,
                    const lockstep_complex *parameters, int threads) {
    lockstep_roots *roots = &out->roots;
    roots->outcomes = results->outcomes;
    roots->roots = results->roots;
    roots->values = results->values;
    if (r->certifier) {
        point_batch points = {roots->count,
                              roots->slots,
                              (const double complex *)parameters,
                              r->exact,
                              .roots = results->roots,
                              .values = (const double complex *)results->values};
        out->proofs = certify_points(a, r->certifier, &points, threads);
        certify_labels(&out->proofs, &points, results->roots, results->outcomes);
    }
    sharpen_roots(a, r, roots, parameters, threads);
    if (r->reports_angles && results->values)
        angles_report(r->solver->model, results->values, results->values,
                      roots->count * roots->slots);
}

bool request_deliver(const solve_request *r, const root_delivery *out) {
    if (r->proofs)
        *r->proofs = out->proofs;
    return !r->batch.deliver || r->batch.deliver(r->batch.context, &out->roots);
}
