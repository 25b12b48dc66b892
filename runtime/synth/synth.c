/* The public calls of synthesis: a job is checked, run, and its designs are handed over. */
#include "runtime/synth/stages.h"

#include <math.h>

enum { DEFAULT_PATHS = 400000, MOST_TOP = 1000000 };

static int design_columns(const mechanism *k) {
    return 2 * k->model->linkage.joint_count + k->slider_count + MEASURE_COUNT;
}

static void check_request(arena *a, const lockstep_synthesis *request) {
    if ((unsigned)request->listing > LOCKSTEP_LIST_PHYSICAL)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the listing is best, effective or physical");
    if (request->top < 0 || request->top > MOST_TOP)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the best list has from 1 to %d rows", MOST_TOP);
    if (!(request->min_transmission >= 0 && request->min_transmission <= 90))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a transmission angle lies between 0 and 90 degrees");
}

static uint64_t task_count(lockstep_solver *solver, const lockstep_synthesis *request,
                           const task_source *source) {
    if (request->tasks > 0 || !request->nominal)
        return request->tasks;
    bool varies = request->positions < solver->model->task.positions;
    for (int i = task_user_values(solver->call, solver->model, request->positions); i-- > 0;)
        varies |= source->tolerances[i] > 0;
    if (!varies)
        return 1;
    const uint64_t each = (uint64_t)synthesis_plan_of(solver)->layout->paths;
    return (DEFAULT_PATHS + each - 1) / each;
}

static void hand_over(arena *a, engine *e, const lockstep_synthesis *request,
                      const lockstep_designs *designs) {
    engine_lock(e);
    const bool go_on = !request->deliver || request->deliver(request->context, designs);
    engine_unlock(e);
    if (!go_on)
        arena_fail(a, LOCKSTEP_CANCELLED, "the caller stopped the run");
}

static void hand_over_best(lockstep_solver *solver, const lockstep_synthesis *request,
                           const best_list *best) {
    const row_list ranked = best_ranked(solver->call, best);
    lockstep_designs designs = {0};
    rows_export(solver->call, &designs, &ranked);
    hand_over(solver->call, solver->engine, request, &designs);
}

/* The run's list grows in an arena of its own, which fails into this worker's while it does. */
static void merge_best(synthesis_run *run, arena *scratch, const row_list *rows) {
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(run->best.arena, &guard, &error))
        arena_fail(scratch, error.status, "%s", error.message);
    for (size_t i = 0; i < rows->count; i++)
        best_offer(&run->best, &rows->rows[i]);
    run->threshold = best_threshold(&run->best);
    arena_done(run->best.arena);
}

void synthesis_deliver(void *state, chunk *c) {
    synthesis_worker *w = state;
    synthesis_run *run = w->run;
    const lockstep_synthesis *request = run->request;
    const bool ranking = request->listing == LOCKSTEP_LIST_BEST;
    for (int kind = 0; kind < TALLY_COUNT; kind++)
        run->totals[kind] += w->totals[kind];
    synthesis_explain(w, c);
    if (ranking)
        merge_best(run, c->scratch, &w->rows);
    lockstep_designs designs = {.first = c->first,
                                .count = c->count,
                                .counts = c->counts,
                                .incomplete_count = w->incomplete_count,
                                .incomplete = w->incomplete};
    if (!ranking || request->candidates)
        rows_export(c->scratch, &designs, &w->rows);
    hand_over(c->scratch, run->solver->engine, request, &designs);
}

static void release_arena(void *a) {
    arena_free(a);
}

typedef struct synthesis_call {
    const lockstep_synthesis *request;
    lockstep_summary *summary;
    const lockstep_designs *candidates;
    uint64_t *count;
} synthesis_call;

static void synthesise(lockstep_solver *solver, void *context) {
    const synthesis_call *call = context;
    const lockstep_synthesis *request = call->request;
    arena *a = solver->call;
    check_request(a, request);
    synthesis_run *run = NEW(a, synthesis_run, 1);
    run->solver = solver;
    run->request = request;
    run->source = task_source_of(a, solver, request);
    run->user_values = task_user_values(a, solver->model, request->positions);
    run->plan = synthesis_plan_of(solver);
    run->columns = design_columns(run->plan->mechanism);
    arena *own = arena_create();
    if (!own)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_defer(a, release_arena, own);
    run->best = best_create(own, request);

    job j = {.stage = "synthesising",
             .count = task_count(solver, request, &run->source),
             .share = request->share};
    synthesis_stages(&j, run);
    job_run(solver, &j, call->summary);
    if (request->listing == LOCKSTEP_LIST_BEST && !request->candidates)
        hand_over_best(solver, request, &run->best);
}

lockstep_status lockstep_synth(lockstep_solver *solver, const lockstep_synthesis *request,
                               lockstep_summary *summary, lockstep_error *error) {
    lockstep_summary unwanted;
    synthesis_call call = {.request = request, .summary = summary ? summary : &unwanted};
    *call.summary = (lockstep_summary){0};
    return solver_call(solver, synthesise, &call, error);
}

static void rank_candidates(lockstep_solver *solver, void *context) {
    const synthesis_call *call = context;
    const lockstep_designs *candidates = call->candidates;
    check_request(solver->call, call->request);
    const size_t columns = (size_t)design_columns(linkage_topology(solver->call, solver->model));
    best_list best = best_create(solver->call, call->request);
    for (size_t i = 0; i < candidates->rows; i++)
        best_offer(&best, &(design_row){.task = candidates->task[i],
                                        .driver = candidates->driver[i],
                                        .defect = candidates->defect[i],
                                        .columns = (uint16_t)columns,
                                        .values = candidates->values + i * columns});
    hand_over_best(solver, call->request, &best);
}

lockstep_status lockstep_synth_best(lockstep_solver *solver, const lockstep_synthesis *request,
                                    const lockstep_designs *candidates, lockstep_error *error) {
    synthesis_call call = {.request = request, .candidates = candidates};
    return solver_call(solver, rank_candidates, &call, error);
}

static void count_tasks(lockstep_solver *solver, void *context) {
    const synthesis_call *call = context;
    const task_source source = task_source_of(solver->call, solver, call->request);
    *call->count = task_count(solver, call->request, &source);
}

lockstep_status lockstep_synth_count(lockstep_solver *solver, const lockstep_synthesis *request,
                                     uint64_t *count, lockstep_error *error) {
    synthesis_call call = {.request = request, .count = count};
    return solver_call(solver, count_tasks, &call, error);
}
