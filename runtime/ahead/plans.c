/* Chooses where a generated solver's paths start and how they are tracked. It has no pilot of its
 * own, so the pilot runs now if the user has typical instances to show it. */
#include "runtime/ahead/generate.h"

#include <math.h>

/* The pilot takes as much trouble as it would for a job of so many paths. */
static const double IMAGINED_PATHS = 1e8;

/* Multiples of the golden ratio, modulo 1, spread any number of draws evenly over the samples. */
static const double GOLDEN_FRACTION = 0.6180339887498949;

/* A job that claims no chunks, so that only its pilot runs. */
typedef struct sample_job {
    const lockstep_complex *samples;
    uint64_t count, drawn;
    size_t width;
    const solve_plan *_Atomic plan;
} sample_job;

static bool claim_nothing(void *context, uint64_t *first, uint64_t *count) {
    (void)context;
    *first = *count = 0;
    return false;
}

static int plan_nothing(arena *a, void *context, device *d, kernel **first_needed) {
    (void)a, (void)context, (void)d, (void)first_needed;
    return 0;
}

static void *note_plan(void *context, chunk *c) {
    ((sample_job *)context)->plan = c->worker->plan;
    return context;
}

static void load_samples(void *state, chunk *c) {
    sample_job *r = state;
    for (uint32_t k = 0; k < c->count; k++) {
        const double place = fmod((double)r->drawn++ * GOLDEN_FRACTION, 1);
        stream_upload(c->stream, c->parameters + k * r->width,
                      r->samples + (size_t)(place * (double)r->count) * r->width,
                      r->width * sizeof(complex_double));
    }
}

static const part_plan *piloted(solver_core *solver, const lockstep_complex *samples,
                                uint64_t count) {
    const model *m = solver->model;
    sample_job r = {samples, count, 0, (size_t)m->parameter_count, NULL};
    for (size_t k = 0; k < count * r.width; k++)
        if (!isfinite(samples[k].re) || !isfinite(samples[k].im))
            arena_fail(solver->call, LOCKSTEP_BAD_INPUT, "a sample's %s is not a finite number",
                       m->parameters[k % r.width].name);
    const job_spec j = {.stage = "pilot",
                        .count = (uint64_t)(IMAGINED_PATHS / solver->layout->paths),
                        .share = {NULL, claim_nothing},
                        .unstaged = true,
                        .context = &r,
                        .plan = plan_nothing,
                        .open = note_plan,
                        .load = load_samples};
    job_run(solver, &j, &(lockstep_summary){0});
    return r.plan->parts;
}

const part_plan *ahead_part_plans(solver_core *solver, const lockstep_complex *samples,
                                  uint64_t count) {
    if (count)
        return piloted(solver, samples, count);
    arena *a = solver->call;
    const layout *l = solver->layout;
    const lockstep_options *o = engine_options(solver->engine);
    path_policy first = tracker_policy(o, true);
    first.has_strays = solver_has_strays(solver);
    part_plan *parts = NEW(a, part_plan, l->part_count);
    for (int part = 0; part < l->part_count; part++) {
        const layout_part *p = &l->parts[part];
        parts[part] = (part_plan){.start = p->start,
                                  .scales = tracker_scales(a, &p->start, p->family->unknowns),
                                  .policy = first};
    }
    return parts;
}
