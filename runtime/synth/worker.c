/* A worker's stages. It draws a chunk's tasks, and after the tracker has run, it filters the roots,
 * analyses the linkages' defects and scores the rows. */
#include "runtime/synth/worker.h"

#include "runtime/solve/solve.h"

#include <stdlib.h>
#include <string.h>

/* The linkages that one launch traces, which keeps it short enough for a display's watchdog. */
enum { MOST_TRACED = 1 << 18 };

static int create_kernels(arena *a, void *context, device *d, kernel **first_needed) {
    synthesis_run *run = context;
    kernel_spec specs[SYNTHESIS_KERNELS];
    synthesis_specs(a, specs, run->problem, run->request->positions);
    if (run->shortlist->constraints.body_count > 0)
        specs[KERNEL_SCORING] = specs[KERNEL_SCORING_BODIES];
    for (int i = 0; i < KERNEL_SCORING_BODIES; i++)
        first_needed[i] = run->kernels[i] =
            d == run->device ? run->kernels[i] : kernel_create(a, d, &specs[i]);
    if (run->certifier && d != run->device) {
        const kernel_spec spec = assemble_spec(a, run->problem->layout);
        run->assembler = kernel_create(a, d, &spec);
    }
    run->device = d;
    return KERNEL_SCORING_BODIES;
}

static uint32_t drivers_of(const synthesis_run *run) {
    return (uint32_t)run->solver->model->linkage.driver_count;
}

static void open_drawing(synthesis_worker *w, chunk *c) {
    const synthesis_run *run = w->run;
    const int values = run->problem->mechanism->task->value_count;
    stream *s = c->stream;
    task_source *source = &w->draw.source;
    source->nominal = DEVICE_COPY(s, run->source.nominal, run->user_values);
    source->tolerances = DEVICE_COPY(s, run->source.tolerances, run->user_values);
    source->traits = DEVICE_COPY(s, run->source.traits, values);
    source->key = run->source.key;
    source->refinement = refinement_upload(s, &run->source.refinement, values);
    if (!run->request->nominal) {
        const size_t count = (size_t)c->capacity * (size_t)run->user_values;
        source->list = DEVICE_NEW(s, double, count);
        w->list = stream_alloc_host(s, count, sizeof(double));
    }
    w->draw.substitute =
        DEVICE_COPY(s, run->problem->layout->start.parameters, run->solver->model->parameter_count);
    w->draw.tasks = DEVICE_NEW(s, double, (size_t)c->capacity *(size_t)values);
    w->draw.degeneracies = DEVICE_NEW(s, uint32_t, c->capacity);
    w->draw.roundings = DEVICE_NEW(s, float, c->capacity);
}

static void *open_worker(void *context, chunk *c) {
    synthesis_run *run = context;
    synthesis_worker *w = NEW(c->arena, synthesis_worker, 1);
    stream *s = c->stream;
    w->run = run;
    open_drawing(w, c);

    const uint64_t linkages = (uint64_t)c->capacity * run->problem->candidates;
    if (linkages > UINT32_MAX / drivers_of(run))
        arena_fail(c->arena, LOCKSTEP_BAD_INPUT, "a chunk of %u tasks has too many roots to number",
                   c->capacity);
    w->filter = (filter_arguments){
        .tasks = w->draw.tasks,
        .degeneracies = w->draw.degeneracies,
        .candidates = run->problem->candidates,
        .collapsed = DEVICE_COPY(s, run->problem->collapsed, run->problem->candidates),
        .physical = DEVICE_NEW(s, uint32_t, linkages),
        .counters = DEVICE_NEW(s, counter_table, 1)};
    w->filter.end = w->filter.physical + linkages;

    const uint64_t rows = linkages * drivers_of(run);
    const lockstep_listing listing = run->request->listing;
    w->analysis = (defect_analysis_arguments){
        .tasks = w->draw.tasks,
        .candidates = run->problem->candidates,
        .worst_listed = listing == LOCKSTEP_LIST_PHYSICAL ? DEFECT_MARGINAL
                        : listing == LOCKSTEP_LIST_BEST   ? DEFECT_NONE
                                                          : DEFECT_ORDER,
        .listed = DEVICE_NEW(s, analysed_row, rows),
        .counters = w->filter.counters};
    w->counters = stream_alloc_host(s, 1, sizeof(counter_table));
    scoring_open(w, c, rows);
    return w;
}

static void load_tasks(void *state, chunk *c) {
    synthesis_worker *w = state;
    const synthesis_run *run = w->run;
    if (w->list) {
        task_list_read(c->scratch, run->solver, run->request, c->first, c->count, w->list);
        stream_upload(c->stream, (double *)w->draw.source.list, w->list,
                      (size_t)c->count * (size_t)run->user_values * sizeof(double));
    }
    w->draw.first = w->first = run->offset + c->first;
    w->draw.parameters = c->parameters;
    c->roots.roundings = w->draw.roundings;
    c->origin = (task_origin){run->kernels[KERNEL_WIDEN], w->draw.tasks, w->draw.degeneracies,
                              w->draw.roundings};
    stream_launch(c->stream, run->kernels[KERNEL_DRAW], &w->draw, c->count);
}

/* Rounded parameters would be no real task's, and would lose whatever is special about this one. */
static const instance *exact_task(arena *a, void *state, const chunk *c, uint32_t index) {
    const synthesis_worker *w = state;
    const int count = w->run->problem->mechanism->task->value_count;
    uint32_t degeneracy;
    stream_download(c->stream, &degeneracy, w->draw.degeneracies + index, sizeof degeneracy);
    if (degeneracy != DEGENERACY_NONE)
        return NULL;
    double *task = NEW(a, double, count);
    stream_download(c->stream, task, w->draw.tasks + (size_t)index * (size_t)count,
                    (size_t)count * sizeof *task);
    return instance_of_task(a, w->run->solver->model, task, count);
}

uint32_t synthesis_launch(synthesis_worker *w, chunk *c, int which, const void *arguments,
                          uint64_t items) {
    stream_zero(c->stream, w->filter.counters, sizeof(counter_table));
    stream_launch(c->stream, w->run->kernels[which], arguments, items);
    stream_download(c->stream, w->counters, w->filter.counters, sizeof(counter_table));
    return w->counters->written;
}

void synthesis_add_counters(synthesis_worker *w) {
    for (int stripe = 0; stripe < COUNTER_STRIPES; stripe++)
        for (int kind = 0; kind < COUNTER_COUNT; kind++)
            w->totals[kind] += w->counters->counts[stripe][kind];
}

/* Each launch's rows are scored before the next launch overwrites them. */
static void analyse_linkages(synthesis_worker *w, chunk *c, uint32_t count) {
    const uint32_t most = w->run->problem->closed_form ? count : MOST_TRACED;
    w->analysis.ends = c->roots;
    for (uint32_t done = 0, batch; done < count; done += batch) {
        batch = count - done < most ? count - done : most;
        w->analysis.physical = w->filter.physical + done;
        const uint32_t rows = synthesis_launch(w, c, KERNEL_DEFECT_ANALYSIS, &w->analysis, batch);
        synthesis_add_counters(w);
        scoring_run(w, c, rows);
    }
    if (w->scoring.cutoffs.measure >= 0)
        rows_sort_by_rank(w->rows.rows, w->rows.count);
    else
        rows_sort_by_task(&w->rows);
}

static void count_losses(lockstep_losses *lost, const synthesis_worker *w) {
    const uint64_t *totals = w->totals;
    lost->degenerate_tasks = totals[COUNTER_DEGENERATE_TASKS];
    lost->not_physical =
        totals[COUNTER_NOT_PHYSICAL] * (uint64_t)w->run->problem->roots_per_candidate;
    lost->collapsed = totals[COUNTER_DEGENERATE_LINKS];
    memcpy(lost->defects, totals + COUNTER_DEFECTS, sizeof lost->defects);
    memcpy(lost->constraints, totals + COUNTER_CONSTRAINTS, sizeof lost->constraints);
    lost->kept = totals[COUNTER_KEPT];
}

/* Singular roots never reach the filter, but they count among the roots. */
static uint64_t singular_roots(const synthesis_worker *w, const chunk *c) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < c->retried_count; i++) {
        const instance_result *set = c->retried[i].result;
        for (int r = 0;
             set && !(w->degeneracies && w->degeneracies[c->retried[i].index]) && r < set->count;
             r++)
            count += set->roots[r].kind == LOCKSTEP_SINGULAR;
    }
    return count;
}

static int ascending(const void *left, const void *right) {
    const uint32_t x = *(const uint32_t *)left, y = *(const uint32_t *)right;
    return (x > y) - (x < y);
}

/* Runs the filter, and returns the roots that it left undecided. */
static doubtful_roots filter_roots(void *state, chunk *c) {
    synthesis_worker *w = state;
    w->filter.most_error = chunk_most_error(c);
    w->filter.ends = c->roots;
    synthesis_launch(w, c, KERNEL_FILTER, &w->filter, (uint64_t)c->count * w->filter.candidates);
    const uint32_t count = w->counters->undecided;
    uint32_t *numbers = NEW(c->scratch, uint32_t, count);
    if (count)
        stream_download(c->stream, numbers, w->filter.end - count, count * sizeof *numbers);
    return (doubtful_roots){numbers, count, w->filter.candidates};
}

/* Hands back the tasks of such roots, and returns whether the host has solved any of them. */
static bool reject_undecided(chunk *c, doubtful_roots roots) {
    for (uint32_t k = 0; k < roots.count; k++)
        roots.numbers[k] /= roots.candidates;
    qsort(roots.numbers, roots.count, sizeof *roots.numbers, ascending);
    return roots.count && chunk_reject(c, roots.numbers, roots.count);
}

static void finish_chunk(void *state, chunk *c) {
    synthesis_worker *w = state;
    const synthesis_problem *problem = w->run->problem;
    memset(w->totals, 0, sizeof w->totals);
    w->rows = (row_list){0};
    w->degeneracies = NULL;

    const uint64_t candidates = (uint64_t)c->count * problem->candidates;
    while (reject_undecided(c, filter_roots(w, c)))
        continue;
    const uint32_t physical = w->counters->written;
    synthesis_add_counters(w);
    if (w->totals[COUNTER_DEGENERATE_TASKS] > 0) {
        w->degeneracies = NEW(c->scratch, uint32_t, c->count);
        stream_download(c->stream, w->degeneracies, w->draw.degeneracies,
                        c->count * sizeof *w->degeneracies);
    }
    analyse_linkages(w, c, physical);

    c->counts.roots +=
        (candidates - w->totals[COUNTER_NO_ROOT]) * (uint64_t)problem->roots_per_candidate;
    c->counts.roots += singular_roots(w, c);
    c->counts.physical += physical;
    c->counts.effective += w->totals[COUNTER_EFFECTIVE];
    count_losses(&c->counts.losses, w);
    synthesis_list_incomplete(w, c);
    if (w->run->certifier)
        synthesis_certify(w, c);
}

void synthesis_configure_job(job_spec *j, synthesis_run *run) {
    const size_t candidates = run->problem->candidates;
    const size_t listed = run->request->nominal ? 0 : (size_t)run->user_values * sizeof(double);
    /* A row's values are copied once for delivery, and its entry is in a list that grows by
     * doubling. */
    const size_t row = 2 * (size_t)run->columns * sizeof(double) + 4 * sizeof(design_row);
    const bool ranking = run->request->listing == LOCKSTEP_LIST_BEST;
    j->derived = true;
    j->instance_bytes =
        (size_t)run->problem->mechanism->task->value_count * sizeof(double) + listed +
        sizeof(float) + (candidates + 1) * sizeof(uint32_t) +
        candidates * drivers_of(run) * (sizeof(analysed_row) + scoring_row_bytes(run));
    j->host_bytes = listed + 2 * sizeof(uint64_t) +
                    (ranking ? 0
                             : candidates / (size_t)run->problem->labellings->output_count *
                                   drivers_of(run) * row);
    j->instance_bytes += certified_task_bytes(run);
    j->host_bytes += certified_task_bytes(run);
    j->twins = run->problem->twins;
    j->task_values = run->problem->mechanism->task->value_count;
    j->context = run;
    j->plan = create_kernels;
    j->open = open_worker;
    j->load = load_tasks;
    j->exact_instance = exact_task;
    j->doubtful = filter_roots;
    j->finish = finish_chunk;
    j->deliver = synthesis_deliver;
}
