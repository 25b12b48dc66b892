/* Selects the short list from the best rows: in order of rank, each that is no near-copy of an
 * earlier one and passes its simulation. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/shortlist.h"

#include "runtime/kernels/linkage/signature.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum { MOST_WARNINGS = 3, FAULT_BYTES = 128 };

/* Whether each feature of one signature has one of its kind in the other within the distance. */
static bool lies_near(const shortlist *s, const complex_lane *features,
                      const complex_lane *others) {
    const kernel_model *m = &s->signatures.model;
    for (int j = 0; j < SHAPE(DIMENSIONS); j++) {
        bool matched = false;
        for (int i = 0; i < SHAPE(DIMENSIONS) && !matched; i++)
            matched = feature_kind(m, i) == feature_kind(m, j) &&
                      abs2(minus(features[j], others[i])) < s->distinct * s->distinct;
        if (!matched)
            return false;
    }
    return true;
}

/* A task without points is met as well by a linkage that is turned half round, which negates the
 * joints' features and keeps the directions'. */
static bool lies_opposite(const shortlist *s, const complex_lane *features,
                          const complex_lane *others) {
    const kernel_model *m = &s->signatures.model;
    bool near = !HAS_POINT;
    for (int j = 0; j < SHAPE(DIMENSIONS) && near; j++) {
        const complex_lane turned = scaled(others[j], j < SHAPE(JOINTS) ? -1 : 1);
        near = abs2(minus(features[j], turned)) < s->distinct * s->distinct;
    }
    return near;
}

static bool is_near_copy(const shortlist *s, const complex_lane *signatures, size_t count) {
    const size_t width = (size_t)s->signatures.model.shapes[SHAPE_DIMENSIONS];
    const complex_lane *own = signatures + count * width;
    for (const complex_lane *other = signatures; s->distinct > 0 && other < own; other += width)
        if ((lies_near(s, own, other) && lies_near(s, other, own)) || lies_opposite(s, own, other))
            return true;
    return false;
}

enum { UNTRIED, PASSED, FAILED };

typedef struct row_selection {
    const shortlist *shortlist;
    uint8_t *states; /* of each row of the best list */
    size_t cells;    /* the rows of that list to choose from */
    size_t most, count;
    size_t *indices; /* [most], into the best list */
    complex_lane *signatures;
    double *tasks; /* as the user has them */
    char (*faults)[FAULT_BYTES];
} row_selection;

static row_selection open_selection(arena *a, shortlist *s, size_t most) {
    const kernel_model *m = &s->signatures.model;
    best_trim(&s->best);
    const size_t cells = MIN(shortlist_cells(s, most), s->best.count);
    most = MIN(most, cells);
    return (row_selection){.shortlist = s,
                           .states = NEW(a, uint8_t, s->best.count),
                           .cells = cells,
                           .most = most,
                           .indices = NEW(a, size_t, most),
                           .signatures = NEW(a, complex_lane, most * (size_t)SHAPE(DIMENSIONS)),
                           .tasks = NEW(a, double, most *(size_t)USER_VALUES),
                           .faults = arena_alloc(a, most, FAULT_BYTES)};
}

/* In order of rank, each row that has not failed and is no near-copy of one before it. */
static void select_rows(arena *a, row_selection *chosen) {
    const shortlist *s = chosen->shortlist;
    const kernel_model *m = &s->signatures.model;
    double task[SHAPE(TASK_VALUES)];
    chosen->count = 0;
    for (size_t i = 0; i < chosen->cells && chosen->count < chosen->most; i++) {
        const design_row *row = &s->best.rows.rows[i];
        shortlist_task(a, s, task, row->task, NULL);
        signature_of(m, chosen->signatures + chosen->count * (size_t)SHAPE(DIMENSIONS), row->values,
                     task);
        if (chosen->states[i] == FAILED || is_near_copy(s, chosen->signatures, chosen->count))
            continue;
        for (int v = 0; v < USER_VALUES; v++)
            chosen->tasks[chosen->count * (size_t)USER_VALUES + (size_t)v] =
                task[task_full_index(m, v)];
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
    const kernel_model *m = &s->signatures.model;
    const size_t index = chosen->indices[place];
    if (chosen->states[index] != UNTRIED)
        return;
    engine_progress(a, s->solver->engine, "simulating", 0, 0);
    const char *fault = shortlist_verify(a, s, &s->best.rows.rows[index],
                                         chosen->tasks + place * (size_t)USER_VALUES);
    chosen->states[index] = fault ? FAILED : PASSED;
    (void)snprintf(chosen->faults[place], FAULT_BYTES, "%s", fault ? fault : "");
}

/* The rows are simulated side by side, and chosen again for as long as any fails. */
row_list shortlist_finish(arena *a, shortlist *s, const double **tasks) {
    engine *e = s->solver->engine;
    row_selection chosen = open_selection(a, s, s->top);
    int failed = 0, before;
    do {
        before = failed;
        select_rows(a, &chosen);
        parallel_for(a, engine_options(e)->threads, chosen.count, simulate_row, &chosen);
        for (size_t i = 0; i < chosen.count; i++)
            if (chosen.states[chosen.indices[i]] == FAILED && ++failed <= MOST_WARNINGS)
                engine_note(e, true,
                            "a design of task %" PRIu64 " is left out, because in simulation %s",
                            s->best.rows.rows[chosen.indices[i]].task + 1, chosen.faults[i]);
    } while (failed > before);
    if (failed > MOST_WARNINGS)
        engine_note(e, true, "%d designs in all were left out after simulation", failed);
    *tasks = chosen.tasks;
    return selected_rows(a, &chosen);
}
