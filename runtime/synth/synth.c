/* A synthesis job from start to end: its tasks are run, and its designs are handed over. */
#include "runtime/synth/synth.h"

#include "runtime/synth/columns.h"
#include "runtime/synth/worker.h"

static void deliver_to_caller(arena *a, engine *e, const lockstep_synthesis *request,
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
    synthesis_export_proofs(c->scratch, run, w->proofs, &w->rows);
    deliver_to_caller(c->scratch, run->solver->engine, run->request, &designs);
}

static synthesis_run *open_run(synthesiser *owner, const lockstep_synthesis *request,
                               lockstep_proofs *proofs) {
    solver_core *solver = owner->solver;
    arena *a = solver->call;
    synthesis_run *run = NEW(a, synthesis_run, 1);
    *run = (synthesis_run){owner, solver, .request = request, .proofs = proofs};
    run->source = task_source_of(a, solver, request);
    run->user_values = task_value_count(&solver->model->task, request->positions);
    run->shortlist = shortlist_create(owner, request, &run->source);
    run->problem = synthesis_problem_of(owner);
    run->certifier = proofs ? certifier_create(solver, true) : NULL;
    run->columns = design_column_count(solver->model);
    run->first_measure = design_first_measure(solver->model);
    run->count = task_count(owner, request, &run->source);
    run->source.refinement = refinement_schedule(a, request, run->count);
    run->threshold = run->shortlist->best.threshold;
    return run;
}

/* A round's compile_seconds already covers the whole call, so it is not added. */
static void add_round(lockstep_summary *sum, const lockstep_summary *round) {
    counts_add(&sum->counts, &round->counts);
    sum->operations += round->operations;
    sum->single_operations += round->single_operations;
    sum->solve_seconds += round->solve_seconds;
    sum->compile_seconds = round->compile_seconds;
}

static void refine(synthesis_run *run, lockstep_summary *summary) {
    const refinement_rounds *rounds = &run->source.refinement;
    refinement_begin(run->owner, run->request, &run->source);
    run->offset = rounds->first;
    for (int round = 0; run->offset < run->count; round++, run->offset += rounds->round_size) {
        refinement_choose_centres(run->owner->refined, run->shortlist, &run->source, round);
        run->threshold = run->shortlist->best.threshold;
        job_spec j = {.stage = "refining", .count = rounds->round_size, .whole = run->count};
        lockstep_summary own = {0};
        synthesis_configure_job(&j, run);
        job_run(run->solver, &j, &own);
        add_round(summary, &own);
    }
}

/* What follows the sampled tasks, which may have been shared: refinement and the last delivery. */
static void end_run(synthesis_run *run, lockstep_summary *summary) {
    arena *a = run->solver->call;
    shortlist *s = run->shortlist;
    lockstep_designs designs = {0};
    if (run->request->refine)
        refine(run, summary);
    const row_list picked =
        s->measure >= 0 ? shortlist_finish(a, s, &designs.tasks) : (row_list){0};
    if (s->measure >= 0)
        rows_export(a, &designs, &picked);
    synthesis_export_proofs(a, run, (lockstep_proofs){0}, &picked);
    if (!run->any_kept)
        misses_export(a, &designs, s->misses, ~0ULL);
    if (s->measure >= 0 || designs.miss_count > 0)
        deliver_to_caller(a, run->solver->engine, run->request, &designs);
}

void synth_run(synthesiser *s, const lockstep_synthesis *request, lockstep_proofs *proofs,
               lockstep_summary *summary) {
    synthesis_run *run = open_run(s, request, proofs);
    job_spec j = {.stage = "synthesising",
                  .count = run->source.refinement.first,
                  .share = request->share,
                  .whole = run->count};
    synthesis_configure_job(&j, run);
    job_run(s->solver, &j, summary);
    if (!request->candidates)
        end_run(run, summary);
}

static void check_candidate(const synthesis_run *run, uint64_t task, int driver) {
    if (task >= run->source.refinement.first || driver < 0 ||
        driver >= run->solver->model->linkage.driver_count)
        arena_fail(run->solver->call, LOCKSTEP_BAD_INPUT,
                   "a candidate has a task or a driver that the job lacks");
}

void synth_merge(synthesiser *owner, const lockstep_synthesis *request,
                 const lockstep_designs *given, const lockstep_certificate *certificates,
                 lockstep_proofs *proofs) {
    arena *a = owner->solver->call;
    synthesis_run *run = open_run(owner, request, proofs);
    shortlist *s = run->shortlist;
    double *task = NEW(a, double, s->mechanism->task->value_count);
    for (size_t i = 0; s->measure >= 0 && i < given->rows; i++) {
        design_row row = {.task = given->task[i],
                          .driver = given->driver[i],
                          .defect = given->defect[i],
                          .columns = (uint8_t)run->columns,
                          .first_measure = (uint8_t)run->first_measure,
                          .values = given->values + i * (size_t)run->columns};
        if (certificates)
            row.certificate = certificates[i];
        check_candidate(run, row.task, row.driver);
        shortlist_task(a, s, task, row.task, NULL);
        shortlist_score(s, &row, task);
        shortlist_merge(a, s, &(row_list){1, &row});
    }
    for (size_t i = 0; i < given->miss_count; i++) {
        check_candidate(run, given->misses[i].task, given->misses[i].driver);
        misses_offer(s->misses, &given->misses[i]);
    }
    run->any_kept = given->rows > 0 || given->counts.losses.kept > 0;
    end_run(run, &(lockstep_summary){0});
}

uint64_t synth_task_count(synthesiser *s, const lockstep_synthesis *request) {
    const task_source source = task_source_of(s->solver->call, s->solver, request);
    return task_count(s, request, &source);
}

uint64_t synth_sampled_count(synthesiser *s, const lockstep_synthesis *request) {
    return refinement_schedule(s->solver->call, request, synth_task_count(s, request)).first;
}
