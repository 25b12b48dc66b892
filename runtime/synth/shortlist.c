#include "runtime/synth/shortlist.h"

#include "runtime/kernels/lane/interpret.h"

#include "runtime/kernels/linkage/signature.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_TOP = 20, MOST_TOP = 1000000, MOST_WARNINGS = 3, FAULT_BYTES = 128 };

/* A design's near-copies spread over some tens of cells, and a few rows may fail their simulation.
 */
enum { CELLS_A_DESIGN = 256, MOST_SPARE_CELLS = 1 << 16, SPARE_ROWS = 64 };

static const double DEFAULT_DISTINCT = 0.1, LEAST_DISTINCT = 1e-6;

static void check_request(arena *a, const lockstep_synthesis *request) {
    if ((unsigned)request->listing > LOCKSTEP_LIST_PHYSICAL)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the listing is best, effective or physical");
    if (request->top < 0 || request->top > MOST_TOP)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the best list has from 1 to %d rows", MOST_TOP);
    if ((unsigned)request->ranking > LOCKSTEP_RANK_SENSITIVITY)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no ranking %d", (int)request->ranking);
    if (!(request->machining_tolerance >= 0 && isfinite(request->machining_tolerance)))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the machining tolerance is a length above 0");
    if (!(request->distinct <= 0 ||
          (request->distinct >= LEAST_DISTINCT && request->distinct <= 2)))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the distance between distinct designs is from %g to 2 sizes of the task",
                   LEAST_DISTINCT);
}

static void release_arena(void *a) {
    arena_free(a);
}

/* The list grows while workers deliver, so it has an arena that is no child of theirs. */
static void open_best(arena *a, shortlist *s) {
    const size_t copies = CELLS_A_DESIGN * (s->top > DEFAULT_TOP ? s->top : DEFAULT_TOP);
    const size_t spare = s->distinct == 0            ? SPARE_ROWS
                         : copies < MOST_SPARE_CELLS ? copies
                                                     : MOST_SPARE_CELLS;
    s->best = best_create(a, s->top + spare);
    s->best.arena = arena_create();
    if (!s->best.arena)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_defer(a, release_arena, s->best.arena);
}

shortlist *shortlist_create(synthesiser *owner, const lockstep_synthesis *request,
                            const task_source *source) {
    static const int measures[] = {MEASURE_TRANSMISSION, MEASURE_ERROR, MEASURE_FOOTPRINT,
                                   MEASURE_LINK_RATIO, MEASURE_SENSITIVITY};
    solver_core *solver = owner->solver;
    arena *a = solver->call;
    check_request(a, request);
    shortlist *s = NEW(a, shortlist, 1);
    *s = (shortlist){solver, request, .source = source};
    s->top = request->top > 0 ? (size_t)request->top : DEFAULT_TOP;
    s->measure = request->listing == LOCKSTEP_LIST_BEST ? measures[request->ranking] : -1;
    s->distinct = request->distinct == 0 ? DEFAULT_DISTINCT : fmax(request->distinct, 0);
    s->rules = constraint_table_create(a, linkage_topology(a, solver->model), request);
    s->mechanism = synthesis_problem_of(owner)->mechanism;
    describe_signature(&s->signatures, s->mechanism, request->positions);
    s->misses = misses_create(a, &s->rules.table);
    open_best(a, s);
    return s;
}

void shortlist_task(arena *a, const shortlist *s, double *task, uint64_t index,
                    const double *listed) {
    const machine *m = &s->signatures.machine;
    task_source source = *s->source;
    double values[USER_VALUES];
    if (!s->request->nominal && !listed)
        task_list_read(a, s->solver, s->request, index, 1, values);
    source.list = s->request->nominal ? NULL : listed ? listed : values;
    task_draw(m, task, &source, index, 0);
}

void shortlist_score(const shortlist *s, design_row *row, const double *task) {
    const machine *m = &s->signatures.machine;
    const double value = row->values[row->columns - MEASURE_COUNT + s->measure];
    row->score = s->measure == MEASURE_TRANSMISSION ? value : -value;
    if (s->distinct > 0) {
        number features[MOST_DIMENSIONS] = {0};
        signature_of(m, features, row->values, task);
        row->cell = signature_cell(m, features, s->distinct);
        return;
    }
    row->cell = random_at(row->driver, row->task);
    for (int i = 0; i < row->columns; i++) {
        uint64_t bits;
        memcpy(&bits, &row->values[i], sizeof bits);
        row->cell = random_at(row->cell, bits);
    }
}

static bool merge_guarded(best_list *best, row_list *rows, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(best->arena, &guard, error))
        return false;
    const size_t offered = rows->count;
    rows->count = 0;
    for (size_t i = 0; i < offered; i++)
        if (best_offer(best, &rows->rows[i]))
            rows->rows[rows->count++] = rows->rows[i];
    return arena_done(best->arena);
}

void shortlist_merge(arena *a, shortlist *s, row_list *rows) {
    lockstep_error error;
    if (!merge_guarded(&s->best, rows, &error))
        arena_fail(a, error.status, "%s", error.message);
}

/* ---- Picking ---- */

/* Whether every mark of one outline has one of its kind in the other within the distance. */
static bool lies_near(const shortlist *s, const number *features, const number *others) {
    const machine *m = &s->signatures.machine;
    for (int j = 0; j < SHAPE(DIMENSIONS); j++) {
        bool matched = false;
        for (int i = 0; i < SHAPE(DIMENSIONS) && !matched; i++)
            matched = feature_kind(m, i) == feature_kind(m, j) &&
                      norm(minus(features[j], others[i])) < s->distinct * s->distinct;
        if (!matched)
            return false;
    }
    return true;
}

static bool is_near_copy(const shortlist *s, const number *signatures, size_t count) {
    const size_t width = (size_t)s->signatures.machine.shapes[SHAPE_DIMENSIONS];
    const number *own = signatures + count * width;
    for (const number *other = signatures; s->distinct > 0 && other < own; other += width)
        if (lies_near(s, own, other) && lies_near(s, other, own))
            return true;
    return false;
}

enum { UNTRIED, PASSED, REFUTED };

typedef struct row_selection {
    const shortlist *shortlist;
    uint8_t *states; /* of each row of the best list */
    size_t most, count;
    size_t *indices; /* [most], into the best list */
    number *signatures;
    double *tasks; /* as the user has them */
    char (*faults)[FAULT_BYTES];
} row_selection;

static row_selection open_selection(arena *a, shortlist *s, size_t most) {
    const machine *m = &s->signatures.machine;
    best_trim(&s->best);
    most = most < s->best.count ? most : s->best.count;
    return (row_selection){.shortlist = s,
                           .states = NEW(a, uint8_t, s->best.count),
                           .most = most,
                           .indices = NEW(a, size_t, most),
                           .signatures = NEW(a, number, most * (size_t)SHAPE(DIMENSIONS)),
                           .tasks = NEW(a, double, most *(size_t)USER_VALUES),
                           .faults = arena_alloc(a, most, FAULT_BYTES)};
}

/* In order of rank, each row that is neither refuted nor a near-copy of one before it. */
static void select_rows(arena *a, row_selection *chosen) {
    const shortlist *s = chosen->shortlist;
    const machine *m = &s->signatures.machine;
    const size_t given = (size_t)SHAPE(POSITIONS) * (size_t)SHAPE(TASK_COLUMNS),
                 givens = (size_t)USER_VALUES - given;
    double task[SHAPE(TASK_VALUES)];
    chosen->count = 0;
    for (size_t i = 0; i < s->best.count && chosen->count < chosen->most; i++) {
        const design_row *row = &s->best.rows.rows[i];
        shortlist_task(a, s, task, row->task, NULL);
        signature_of(m, chosen->signatures + chosen->count * (size_t)SHAPE(DIMENSIONS), row->values,
                     task);
        if (chosen->states[i] == REFUTED || is_near_copy(s, chosen->signatures, chosen->count))
            continue;
        double *own = chosen->tasks + chosen->count * (given + givens);
        memcpy(own, task, given * sizeof *task);
        memcpy(own + given, task + SHAPE(TASK_VALUES) - givens, givens * sizeof *task);
        chosen->indices[chosen->count++] = i;
    }
}

static row_list selected_rows(arena *a, const row_selection *chosen) {
    row_list rows = {0};
    for (size_t i = 0; i < chosen->count; i++)
        *APPEND(a, rows.rows, rows.count) = chosen->shortlist->best.rows.rows[chosen->indices[i]];
    return rows;
}

row_list shortlist_pick(arena *a, shortlist *s, size_t most) {
    row_selection chosen = open_selection(a, s, most);
    select_rows(a, &chosen);
    return selected_rows(a, &chosen);
}

static void simulate_row(arena *a, void *context, size_t place) {
    const row_selection *chosen = context;
    const shortlist *s = chosen->shortlist;
    const machine *m = &s->signatures.machine;
    const size_t index = chosen->indices[place];
    if (chosen->states[index] != UNTRIED)
        return;
    engine_progress(a, s->solver->engine, "simulating", 0, 0);
    const char *fault = shortlist_verify(a, s, &s->best.rows.rows[index],
                                         chosen->tasks + place * (size_t)USER_VALUES);
    chosen->states[index] = fault ? REFUTED : PASSED;
    (void)snprintf(chosen->faults[place], FAULT_BYTES, "%s", fault ? fault : "");
}

/* The rows are simulated side by side, and chosen again for as long as any fails. */
row_list shortlist_finish(arena *a, shortlist *s, const double **tasks) {
    engine *e = s->solver->engine;
    row_selection chosen = open_selection(a, s, s->top);
    int refuted = 0, before;
    do {
        before = refuted;
        select_rows(a, &chosen);
        parallel_for(a, engine_options(e)->threads, chosen.count, simulate_row, &chosen);
        for (size_t i = 0; i < chosen.count; i++)
            if (chosen.states[chosen.indices[i]] == REFUTED && ++refuted <= MOST_WARNINGS)
                engine_note(e, true,
                            "a design of task %" PRIu64 " is left out, because in simulation %s",
                            s->best.rows.rows[chosen.indices[i]].task + 1, chosen.faults[i]);
    } while (refuted > before);
    if (refuted > MOST_WARNINGS)
        engine_note(e, true, "%d designs in all were left out after simulation", refuted);
    *tasks = chosen.tasks;
    return selected_rows(a, &chosen);
}
