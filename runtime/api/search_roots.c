/* The topology's own synthesis problem is derived, for as many positions as it can meet, and solved
 * completely for many subsets. An untimed path is given a random timing first. This is done for
 * four links only: a six-bar's problem has too many roots to solve thousands of times. */
#include "runtime/api/search_roots.h"

#include "runtime/api/system.h"
#include "runtime/design/seeds.h"

#include <string.h>

typedef struct subset_job {
    const contender *contender;
    const design_target *target;
    const lockstep_system *system;
    fit_trial *timings; /* [tasks]: each has the stroke and the shares that its roots begin with */
    trial_pool found;
    int room;
} subset_job;

static void free_system(void *system) {
    lockstep_system_free(system);
}

static void free_solver(void *solver) {
    lockstep_solver_free(solver);
}

static double column_value(const subset_job *job, const double *row, const char *joint,
                           const char *suffix) {
    const size_t length = strlen(joint);
    const char *name;
    for (int c = 0; (name = lockstep_design_column(job->system, c)); c++)
        if (strncmp(name, joint, length) == 0 && strcmp(name + length, suffix) == 0)
            return row[c];
    return NAN;
}

static bool take_roots(void *context, const lockstep_designs *designs) {
    subset_job *job = context;
    const contender *c = job->contender;
    for (size_t i = 0; i < designs->rows && job->found.count < job->room; i++) {
        if (designs->defect[i] != LOCKSTEP_DEFECT_NONE)
            continue;
        const double *row = designs->values + i * (size_t)lockstep_design_columns(job->system);
        const fit_trial *t = &job->found.trials[job->found.count++];
        memcpy(t->rows, job->timings[designs->task[i]].rows,
               (size_t)trial_rows(c, job->target) * sizeof *t->rows);
        for (int j = 0; j < c->dimensions; j++) {
            const char *name = contender_block(c)->joints[j].name;
            trial_set_dimension(
                t, j,
                c->layout.held >> j & 1 ? c->held[j]
                : contender_slides(c, j)
                    ? cexp(I * column_value(job, row, name, "_direction") * M_PI / 180)
                    : CMPLX(column_value(job, row, name, "_x"),
                            column_value(job, row, name, "_y")));
        }
        if (job->target->kind != LOCKSTEP_TASK_POSES)
            continue;
        const double stroke = column_value(job, row, "stroke", "") * M_PI / 180;
        const bool closed = trial_shares(t)[job->target->positions - 1] < 1;
        t->rows[TRIAL_VARIABLES] = closed ? copysign(2 * M_PI, stroke) : stroke;
    }
    return true;
}

/* The first position, one from each stretch between, and the last. Its values are the fit's own. */
static void draw_subset(seed_source *s, const fit_trial *timing, int count, double *values) {
    const design_target *t = s->target;
    for (int i = 0; i < count; i++) {
        const int low = 1 + (i - 1) * (t->positions - 2) / (count - 2),
                  high = 1 + i * (t->positions - 2) / (count - 2);
        const int j = !i               ? 0
                      : i == count - 1 ? t->positions - 1
                                       : low + random_below(&s->random, high - low);
        const double output = carg(target_output(t, j)) * 180 / M_PI,
                     input = timing->rows[TRIAL_VARIABLES] * trial_shares(timing)[j] * 180 / M_PI;
        *values++ = t->kind == LOCKSTEP_TASK_POSES ? output : input;
        *values++ = t->kind == LOCKSTEP_TASK_FUNCTION ? output : creal(target_at(t, j));
        if (t->kind != LOCKSTEP_TASK_FUNCTION)
            *values++ = cimag(target_at(t, j));
    }
}

trial_pool search_roots(arena *a, const search_tier *tier, const contender *c, int most) {
    const design_target *t = &tier->target;
    if (!c->entry || c->entry->links > 4 || c->driver_slides || t->output_slides || !most)
        return (trial_pool){0};
    arena *scratch = arena_child(a);
    const char *text = atlas_problem(
        scratch, c->entry, t->kind == LOCKSTEP_TASK_PATH ? LOCKSTEP_TASK_TIMED_PATH : t->kind, 0);
    lockstep_system *system;
    lockstep_error error;
    if (lockstep_system_parse(&system, text, strlen(text), c->described.name, &error))
        arena_fail(a, error.status, "%s", error.message);
    arena_defer(scratch, free_system, system);
    const int positions = lockstep_system_positions(system),
              size = positions * lockstep_system_count(system, LOCKSTEP_TASK_COLUMNS),
              tasks = positions <= t->positions && !lockstep_system_count(system, LOCKSTEP_GIVENS)
                          ? most
                          : 0;
    const lockstep_options *own = engine_options(tier->engine);
    seed_source source = {tier->request, t, random_stream(own->seed, c->described.name)};
    subset_job job = {c,   t, system, NEW(scratch, fit_trial, most), {NEW(a, fit_trial, most), 0},
                      most};
    double *list = NEW(scratch, double, (size_t)tasks *size);
    for (int i = 0; i < tasks; i++) {
        job.found.trials[i] = (fit_trial){c, .rows = NEW(a, double, trial_rows(c, t))};
        job.timings[i] = (fit_trial){c, NEW(scratch, double, trial_rows(c, t)),
                                     .draws = NEW(scratch, double, DRAW_SPREADS + c->dimensions)};
        seed_at_random(&source, &job.timings[i]);
        draw_subset(&source, &job.timings[i], positions, list + (size_t)i * size);
    }
    /* A seed that is missed costs nothing, so no path is tracked again. */
    const lockstep_options options = {
        LOCKSTEP_DEVICE_CPU,       own->threads,       own->seed, .rounds = 1,
        .disabled = own->disabled, .cache = own->cache};
    lockstep_solver *solver;
    if (lockstep_solver_create(&solver, system, &options, &error))
        arena_fail(a, error.status, "%s", error.message);
    arena_defer(scratch, free_solver, solver);
    const lockstep_synthesis request = {positions,
                                        .list = list,
                                        .tasks = (uint64_t)tasks,
                                        .listing = LOCKSTEP_LIST_EFFECTIVE,
                                        .context = &job,
                                        .deliver = take_roots};
    if (tasks && lockstep_synth(solver, &request, NULL, &error))
        arena_fail(a, error.status, "%s", error.message);
    arena_free(scratch);
    return job.found;
}
