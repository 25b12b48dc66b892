/* The public calls of synthesis: a job is checked, run, and its designs are handed over. */
#include "runtime/api/solver.h"
#include "runtime/synth/stages.h"

static int design_columns(const mechanism *k) {
    return 2 * k->model->linkage.joint_count + k->slider_count + MEASURE_COUNT;
}

static void hand_over(arena *a, engine *e, const lockstep_synthesis *request,
                      const lockstep_designs *designs) {
    engine_lock(e);
    const bool go_on = !request->deliver || request->deliver(request->context, designs);
    engine_unlock(e);
    if (!go_on)
        arena_fail(a, LOCKSTEP_CANCELLED, "the caller stopped the run");
}

void synthesis_deliver(void *state, chunk *c) {
    synthesis_worker *w = state;
    synthesis_run *run = w->run;
    shortlist *s = run->shortlist;
    const bool shared = run->request->candidates && run->offset == 0;
    synthesis_explain(w, c);
    if (s->measure >= 0)
        shortlist_merge(c->scratch, s, &w->rows);
    s->misses->changed = 0;
    for (int kind = 0; kind < MISS_KINDS; kind++)
        if (w->misses->changed >> kind & 1)
            misses_offer(s->misses, &w->misses->misses[kind]);
    w->misses->changed = 0;
    run->threshold = s->best.threshold;
    run->any_kept |= c->counts.losses.kept > 0;

    lockstep_designs designs = {.first = w->first,
                                .count = c->count,
                                .counts = c->counts,
                                .incomplete_count = w->incomplete_count,
                                .incomplete = w->incomplete};
    if (s->measure < 0 || shared)
        rows_export(c->scratch, &designs, &w->rows);
    if (shared && !run->any_kept)
        misses_export(c->scratch, &designs, s->misses, s->misses->changed);
    hand_over(c->scratch, run->solver->engine, run->request, &designs);
}

static synthesis_run *open_run(solver_core *solver, const lockstep_synthesis *request) {
    arena *a = solver->call;
    synthesis_run *run = NEW(a, synthesis_run, 1);
    run->solver = solver;
    run->request = request;
    run->source = task_source_of(a, solver, request);
    run->user_values = task_user_values(a, solver->model, request->positions);
    run->shortlist = shortlist_create(solver, request, &run->source);
    run->plan = synthesis_plan_of(solver);
    run->columns = design_columns(run->plan->mechanism);
    run->count = task_count(solver, request, &run->source);
    run->source.refining = refining_plan(a, request, run->count);
    run->threshold = run->shortlist->best.threshold;
    return run;
}

/* The solver's own times run on from the start of the call. */
static void add_round(lockstep_summary *sum, const lockstep_summary *round) {
    counts_add(&sum->counts, &round->counts);
    sum->operations += round->operations;
    sum->single_operations += round->single_operations;
    sum->solve_seconds += round->solve_seconds;
    sum->compile_seconds = round->compile_seconds;
}

static void refine(synthesis_run *run, lockstep_summary *summary) {
    const refining *plan = &run->source.refining;
    refining_begin(run->solver, run->request, &run->source);
    run->offset = plan->first;
    for (int round = 0; run->offset < run->count; round++, run->offset += plan->round_size) {
        refining_centre(run->shortlist, &run->source, round);
        run->threshold = run->shortlist->best.threshold;
        job j = {.stage = "refining", .count = plan->round_size, .whole = run->count};
        lockstep_summary own = {0};
        synthesis_stages(&j, run);
        job_run(run->solver, &j, &own);
        add_round(summary, &own);
    }
}

/* All that follows the tasks that may be shared. */
static void end_run(synthesis_run *run, lockstep_summary *summary) {
    arena *a = run->solver->call;
    shortlist *s = run->shortlist;
    lockstep_designs designs = {0};
    if (run->request->refine)
        refine(run, summary);
    if (s->measure >= 0) {
        const row_list picked = shortlist_finish(a, s, &designs.tasks);
        rows_export(a, &designs, &picked);
    }
    if (!run->any_kept)
        misses_export(a, &designs, s->misses, ~0ULL);
    if (s->measure >= 0 || designs.miss_count > 0)
        hand_over(a, run->solver->engine, run->request, &designs);
}

typedef struct synthesis_call {
    const lockstep_synthesis *request;
    lockstep_summary *summary;
    const lockstep_designs *candidates;
    uint64_t *count;
    bool sampled;
} synthesis_call;

static void synthesise(solver_core *solver, void *context) {
    const synthesis_call *call = context;
    const lockstep_synthesis *request = call->request;
    synthesis_run *run = open_run(solver, request);
    job j = {.stage = "synthesising",
             .count = run->source.refining.first,
             .share = request->share,
             .whole = run->count};
    synthesis_stages(&j, run);
    job_run(solver, &j, call->summary);
    if (!request->candidates)
        end_run(run, call->summary);
}

lockstep_status lockstep_synth(lockstep_solver *solver, const lockstep_synthesis *request,
                               lockstep_summary *summary, lockstep_error *error) {
    lockstep_summary unwanted;
    synthesis_call call = {.request = request, .summary = summary ? summary : &unwanted};
    *call.summary = (lockstep_summary){0};
    return solver_call(solver, synthesise, &call, error);
}

static void check_candidate(const synthesis_run *run, uint64_t task, int driver) {
    if (task >= run->source.refining.first || driver < 0 ||
        driver >= run->solver->model->linkage.driver_count)
        arena_fail(run->solver->call, LOCKSTEP_BAD_INPUT,
                   "a candidate has a task or a driver that the job lacks");
}

static void rank_candidates(solver_core *solver, void *context) {
    const synthesis_call *call = context;
    const lockstep_designs *given = call->candidates;
    arena *a = solver->call;
    synthesis_run *run = open_run(solver, call->request);
    shortlist *s = run->shortlist;
    double *task = NEW(a, double, s->mechanism->task->value_count);
    for (size_t i = 0; s->measure >= 0 && i < given->rows; i++) {
        design_row row = {.task = given->task[i],
                          .driver = given->driver[i],
                          .defect = given->defect[i],
                          .columns = (uint16_t)run->columns,
                          .values = given->values + i * (size_t)run->columns};
        check_candidate(run, row.task, row.driver);
        shortlist_task(a, s, task, row.task, NULL);
        shortlist_place(s, &row, task);
        shortlist_merge(a, s, &(row_list){1, &row});
    }
    for (size_t i = 0; i < given->miss_count; i++) {
        check_candidate(run, given->misses[i].task, given->misses[i].driver);
        misses_offer(s->misses, &given->misses[i]);
    }
    run->any_kept = given->rows > 0 || given->counts.losses.kept > 0;
    end_run(run, &(lockstep_summary){0});
}

lockstep_status lockstep_synth_best(lockstep_solver *solver, const lockstep_synthesis *request,
                                    const lockstep_designs *candidates, lockstep_error *error) {
    synthesis_call call = {.request = request, .candidates = candidates};
    return solver_call(solver, rank_candidates, &call, error);
}

static void count_tasks(solver_core *solver, void *context) {
    const synthesis_call *call = context;
    const task_source source = task_source_of(solver->call, solver, call->request);
    const uint64_t count = task_count(solver, call->request, &source);
    *call->count = call->sampled ? refining_plan(solver->call, call->request, count).first : count;
}

lockstep_status lockstep_synth_count(lockstep_solver *solver, const lockstep_synthesis *request,
                                     uint64_t *count, lockstep_error *error) {
    synthesis_call call = {.request = request, .count = count};
    return solver_call(solver, count_tasks, &call, error);
}

lockstep_status lockstep_synth_sampled(lockstep_solver *solver, const lockstep_synthesis *request,
                                       uint64_t *count, lockstep_error *error) {
    synthesis_call call = {.request = request, .count = count, .sampled = true};
    return solver_call(solver, count_tasks, &call, error);
}
