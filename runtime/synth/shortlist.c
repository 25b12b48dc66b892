#include "runtime/synth/shortlist.h"

#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/columns.h"

#include "runtime/kernels/linkage/signature.h"

#include <string.h>
#include <sys/param.h>

static void check_request(arena *a, const lockstep_synthesis *request) {
    if ((unsigned)request->listing > LOCKSTEP_LIST_PHYSICAL)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the listing is best, effective or physical");
    if (request->top < 0 || request->top > MOST_TOP)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the best list has from 1 to %d rows", MOST_TOP);
    if (!(request->machining_tolerance >= 0 && isfinite(request->machining_tolerance)))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the machining tolerance is a length above 0");
    if (!(request->distinct <= 0 ||
          (request->distinct >= LEAST_DISTINCT && request->distinct <= MOST_DISTINCT)))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the distance between distinct designs is from %g to %d sizes of the task",
                   LEAST_DISTINCT, MOST_DISTINCT);
}

size_t shortlist_cells(const shortlist *s, size_t top) {
    const size_t rows = MAX(top, DEFAULT_TOP);
    return rows + (s->distinct == 0 ? SPARE_ROWS : MIN(CELLS_PER_DESIGN * rows, MOST_SPARE_CELLS));
}

static void choose_measure(arena *a, shortlist *s, const model *m) {
    static const int measures[] = {[LOCKSTEP_RANK_TRANSMISSION] = MEASURE_TRANSMISSION,
                                   [LOCKSTEP_RANK_ERROR] = MEASURE_ERROR,
                                   [LOCKSTEP_RANK_FOOTPRINT] = MEASURE_FOOTPRINT,
                                   [LOCKSTEP_RANK_LINK_RATIO] = MEASURE_LINK_RATIO,
                                   [LOCKSTEP_RANK_SENSITIVITY] = MEASURE_SENSITIVITY,
                                   [LOCKSTEP_RANK_CLEARANCE] = MEASURE_CLEARANCE};
    const unsigned ranking = s->request->ranking;
    const bool most = ranking >= LOCKSTEP_RANK_MOST;
    const unsigned own = ranking - (most ? LOCKSTEP_RANK_MOST : LOCKSTEP_RANK_LEAST) -
                         (unsigned)(design_first_measure(m) + MEASURE_COUNT);
    if (ranking >= LENGTH(measures) && own >= (unsigned)m->linkage.measure_count)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no ranking %d", (int)ranking);
    const int measure = ranking < LENGTH(measures) ? measures[ranking] : MEASURE_COUNT + (int)own;
    s->measure = s->request->listing == LOCKSTEP_LIST_BEST ? measure : -1;
    s->sense = most || measure == MEASURE_TRANSMISSION || measure == MEASURE_CLEARANCE ? 1 : -1;
}

shortlist *shortlist_create(synthesiser *owner, const lockstep_synthesis *request,
                            const task_source *source) {
    solver_core *solver = owner->solver;
    arena *a = solver->call;
    check_request(a, request);
    shortlist *s = NEW(a, shortlist, 1);
    *s = (shortlist){solver, request, .source = source};
    s->top = request->top > 0 ? (size_t)request->top : DEFAULT_TOP;
    choose_measure(a, s, solver->model);
    s->distinct = request->distinct == 0 ? DEFAULT_DISTINCT : fmax(request->distinct, 0);
    s->constraints = constraint_table_create(a, linkage_topology(a, solver->model), request);
    if (s->measure == MEASURE_CLEARANCE && !s->constraints.has_swept)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "ranking by clearance needs a region to avoid, or an envelope");
    s->mechanism = synthesis_problem_of(owner)->mechanism;
    describe_signature(&s->signatures, s->mechanism, request->positions);
    s->misses = misses_create(a, &s->constraints);
    /* The list grows while workers deliver, so it has an arena and a guard of its own. */
    s->best = best_create(arena_child(a), shortlist_cells(s, s->top));
    return s;
}

void shortlist_task(arena *a, const shortlist *s, double *task, uint64_t index,
                    const double *listed) {
    const kernel_model *m = &s->signatures.model;
    task_source source = *s->source;
    double values[USER_VALUES];
    if (!s->request->nominal && !listed)
        task_list_read(a, s->solver, s->request, index, 1, values);
    source.list = s->request->nominal ? NULL : listed ? listed : values;
    task_draw(m, task, &source, index, 0);
}

void shortlist_score(const shortlist *s, design_row *row, const double *task) {
    const kernel_model *m = &s->signatures.model;
    row->score = s->sense * row->values[row->first_measure + s->measure];
    if (s->distinct > 0) {
        complex_lane features[MOST_DIMENSIONS] = {0};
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
