/* Choosing what a report shows. A run keeps few of its rows, so some tasks are solved again. */
#include "runtime/export/report.h"

#include "runtime/export/page.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/problem.h"

#include <string.h>

enum {
    MOST_SHOWN = 100,   /* designs that a report animates */
    MOST_MAPPED = 2000, /* designs on its map of pivots */
    MOST_DEFECTIVE = 10,
    MOST_MISSES = LOCKSTEP_MOST_CONSTRAINTS + 1, /* one for each, and one that breaks several */
    /* The map solves again at most one task in this many, or else this many paths. */
    MAP_SHARE = 8,
    MAP_PATHS = 4000
};

/* ---- Rows ---- */

typedef struct kept_rows {
    size_t columns, count, limit;
    uint64_t *task;
    uint8_t *driver, *defect;
    double *values;
} kept_rows;

static kept_rows kept_rows_create(arena *a, size_t columns, size_t limit) {
    return (kept_rows){.columns = columns,
                       .limit = limit,
                       .task = NEW(a, uint64_t, limit),
                       .driver = NEW(a, uint8_t, limit),
                       .defect = NEW(a, uint8_t, limit),
                       .values = arena_alloc(a, limit, columns * sizeof(double))};
}

/* Drops a row that is past the limit. */
static void keep_row(kept_rows *kept, uint64_t task, int driver, int defect, const double *values) {
    if (kept->count == kept->limit)
        return;
    const size_t row = kept->count++;
    kept->task[row] = task;
    kept->driver[row] = (uint8_t)driver;
    kept->defect[row] = (uint8_t)defect;
    memcpy(kept->values + row * kept->columns, values, kept->columns * sizeof *values);
}

static void keep_rows(kept_rows *kept, const lockstep_designs *designs, bool without_defects) {
    for (size_t row = 0; row < designs->rows && kept->count < kept->limit; row++)
        if (!without_defects || designs->defect[row] == LOCKSTEP_DEFECT_NONE)
            keep_row(kept, designs->task[row], designs->driver[row], designs->defect[row],
                     designs->values + row * kept->columns);
}

struct job_report {
    synthesiser *synthesis;
    const lockstep_synthesis *request;
    const int64_t *numbers;
    size_t chosen, task_values;

    kept_rows rows;
    uint64_t next_task; /* the rows of all the tasks before it have been seen */
    double *tasks;      /* [rows][task_values], if the last delivery brought them */
    bool has_tasks;
    lockstep_miss misses[MOST_MISSES];
    size_t miss_count;
};

job_report *report_create(arena *a, synthesiser *synthesis, const lockstep_synthesis *request,
                          const int64_t *numbers, size_t chosen) {
    const model *m = synthesis->solver->model;
    task_check_positions(a, m, request->positions);
    const size_t limit = chosen < MOST_MAPPED ? MOST_MAPPED : chosen + 1;
    job_report *r = NEW(a, job_report, 1);
    r->synthesis = synthesis;
    r->request = request;
    r->numbers = numbers;
    r->chosen = chosen;
    r->task_values = request->positions * m->task.column_count + m->task.given_count;
    r->rows = kept_rows_create(a, design_column_count(m), limit);
    r->tasks = arena_alloc(a, limit, r->task_values * sizeof *r->tasks);
    return r;
}

bool report_add(job_report *r, const lockstep_designs *designs, lockstep_error *error) {
    if (designs->count) {
        /* The rows of the best list come in the last delivery. Any before it are candidates. */
        if (r->request->listing != LOCKSTEP_LIST_BEST && designs->first == r->next_task) {
            keep_rows(&r->rows, designs, false);
            r->next_task += designs->count;
        }
        return true;
    }
    if (designs->miss_count > MOST_MISSES)
        return error_set(error, LOCKSTEP_BAD_INPUT, "a last delivery has at most %d misses",
                         MOST_MISSES);
    if (designs->rows) {
        r->rows.count = 0;
        keep_rows(&r->rows, designs, false);
        r->has_tasks = designs->tasks != NULL;
        if (r->has_tasks)
            memcpy(r->tasks, designs->tasks, r->rows.count * r->task_values * sizeof *r->tasks);
    }
    for (r->miss_count = 0; r->miss_count < designs->miss_count; r->miss_count++)
        r->misses[r->miss_count] = designs->misses[r->miss_count];
    return true;
}

/* ---- Solving again ---- */

typedef struct repeated_job {
    const lockstep_synthesis *original; /* whose `read` needs its own context */
    kept_rows *kept;
    size_t wanted; /* rows */
    uint64_t next, end;
    bool without_defects;
} repeated_job;

static bool claim(void *context, uint64_t *first, uint64_t *count) {
    repeated_job *j = context;
    if (j->next == j->end || j->kept->count >= j->wanted)
        return false;
    *first = j->next;
    *count = *count < j->end - j->next ? *count : j->end - j->next;
    j->next += *count;
    return true;
}

static bool read_tasks(void *context, uint64_t first, uint64_t count, double *values) {
    const lockstep_synthesis *original = ((const repeated_job *)context)->original;
    return original->read(original->context, first, count, values);
}

static bool deliver(void *context, const lockstep_designs *designs) {
    const repeated_job *j = context;
    keep_rows(j->kept, designs, j->without_defects);
    return true;
}

/* The run itself has explained its degenerate tasks. */
static void explain_nothing(void *context, uint64_t task, const char *cause) {
    (void)context, (void)task, (void)cause;
}

/* Solves the tasks before `j.end` in order, until it has the rows that are wanted. The request's
 * listing must not be the best. */
static void solve_again(const job_report *r, lockstep_synthesis request, repeated_job j) {
    if (!j.end)
        return;
    j.original = r->request;
    request.share = (lockstep_share){&j, claim};
    request.context = &j;
    request.read = request.read ? read_tasks : NULL;
    request.deliver = deliver;
    request.explain = explain_nothing;
    request.candidates = request.refine = false;
    synth_run(r->synthesis, &request, NULL, &(lockstep_summary){0});
}

/* Other processes, or a run that was interrupted, may have had some of the first rows. */
static void complete_rows(job_report *r, const lockstep_counts *counts, size_t wanted) {
    wanted = wanted < counts->losses.kept ? wanted : counts->losses.kept;
    if (r->request->listing == LOCKSTEP_LIST_BEST || r->rows.count >= wanted)
        return;
    r->rows.count = 0;
    solve_again(r, *r->request,
                (repeated_job){.kept = &r->rows, .wanted = wanted, .end = counts->instances});
}

static uint64_t tasks_to_repeat(const job_report *r, const lockstep_counts *counts) {
    const uint64_t each = counts->paths / (counts->instances + !counts->instances) + 1;
    uint64_t tasks = counts->instances / MAP_SHARE;
    tasks = tasks > MAP_PATHS / each ? tasks : MAP_PATHS / each;
    const uint64_t sampled = synth_sampled_count(r->synthesis, r->request);
    return tasks < sampled ? tasks : sampled;
}

/* The designs without a defect, among which the best list was chosen. */
static kept_rows find_mapped(arena *a, const job_report *r, const lockstep_counts *counts) {
    kept_rows found = kept_rows_create(a, r->rows.columns, MOST_MAPPED);
    lockstep_synthesis request = *r->request;
    request.listing = LOCKSTEP_LIST_EFFECTIVE;
    solve_again(r, request,
                (repeated_job){.kept = &found,
                               .wanted = MOST_MAPPED,
                               .end = tasks_to_repeat(r, counts),
                               .without_defects = true});
    return found;
}

/* Where no linkage got as far as the constraints, the nearest misses are those whose defects are
 * the mildest. */
static kept_rows find_defective(arena *a, const job_report *r, const lockstep_counts *counts) {
    static const lockstep_defect mildest_first[] = {LOCKSTEP_DEFECT_ORDER, LOCKSTEP_DEFECT_MARGINAL,
                                                    LOCKSTEP_DEFECT_BRANCH,
                                                    LOCKSTEP_DEFECT_CIRCUIT};
    lockstep_synthesis request = *r->request;
    request.listing = LOCKSTEP_LIST_PHYSICAL;
    request.constraint_count = 0;
    request.min_transmission = 0;
    kept_rows found = kept_rows_create(a, r->rows.columns, MOST_MAPPED);
    const uint64_t tasks = tasks_to_repeat(r, counts);
    solve_again(r, request,
                (repeated_job){.kept = &found, .wanted = MOST_MAPPED, .end = tasks ? tasks : 1});
    kept_rows shown = kept_rows_create(a, found.columns, MOST_DEFECTIVE);
    for (size_t i = 0; i < LENGTH(mildest_first); i++)
        for (size_t row = 0; row < found.count; row++)
            if (found.defect[row] == mildest_first[i])
                keep_row(&shown, found.task[row], found.driver[row], found.defect[row],
                         found.values + row * found.columns);
    return shown;
}

static kept_rows find_misses(arena *a, const job_report *r, const lockstep_counts *counts) {
    if (!r->miss_count && counts->physical)
        return find_defective(a, r, counts);
    kept_rows shown = kept_rows_create(a, r->rows.columns, r->miss_count);
    for (const lockstep_miss *miss = r->misses; miss < r->misses + r->miss_count; miss++)
        keep_row(&shown, miss->task, miss->driver, miss->defect, miss->values);
    return shown;
}

/* ---- Results ---- */

static lockstep_design design_at(job_report *r, const kept_rows *rows, size_t row) {
    const uint64_t index = rows->task[row];
    double *task = r->tasks + row * r->task_values;
    if (!r->has_tasks)
        synth_draw_tasks(r->synthesis, r->request, index, 1, task);
    return (lockstep_design){.positions = r->request->positions,
                             .task = task,
                             .values = rows->values + row * rows->columns,
                             .driver = rows->driver[row],
                             .defect = rows->defect[row],
                             .number = (int64_t)row + 1,
                             .task_number = r->numbers ? r->numbers[index] : (int64_t)index + 1};
}

lockstep_design report_chosen(job_report *r, const lockstep_counts *counts) {
    complete_rows(r, counts, r->chosen + 1);
    if (r->chosen >= r->rows.count)
        arena_fail(r->synthesis->solver->call, LOCKSTEP_BAD_INPUT,
                   "there is no design %zu to export: the list has %zu", r->chosen + 1,
                   r->rows.count);
    return design_at(r, &r->rows, r->chosen);
}

void report_write(text *to, job_report *r, const export_settings *settings,
                  const lockstep_counts *counts) {
    arena *a = to->arena;
    const solver_core *solver = r->synthesis->solver;
    if (settings->model != solver->model)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the exporter and the solver are of different systems");
    complete_rows(r, counts, r->rows.limit);
    const bool listed = r->rows.count > 0;
    const kept_rows shown = listed ? r->rows : find_misses(a, r, counts);
    const bool best = r->request->listing == LOCKSTEP_LIST_BEST;
    const kept_rows mapped = listed && best ? find_mapped(a, r, counts) : r->rows;

    report_page p = {.linkage = linkage_view_create(a, settings, r->request->positions),
                     .job = r->request,
                     .counts = counts,
                     .seed = engine_options(solver->engine)->seed,
                     .listed = listed,
                     .views = NEW(a, const design_view *, MOST_SHOWN + 1),
                     .chosen = r->chosen + 1,
                     .misses = r->misses,
                     .miss_count = listed ? 0 : r->miss_count,
                     .mapped = mapped.values,
                     .mapped_rows = mapped.count};
    for (size_t row = 0; row < shown.count; row++)
        if (row < MOST_SHOWN || row == r->chosen) {
            const lockstep_design design = design_at(r, &shown, row);
            p.views[p.view_count++] = design_view_create(p.linkage, &design);
        }
    page_write(to, &p);
}
