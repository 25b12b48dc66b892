/* Reading a table as tasks. A `task` column makes it a list, whose values go to a spool. */
#include "runtime/synth/task_file.h"

#include "compiler/topology/topology.h"
#include "runtime/synth/slider_dyads.h"
#include "runtime/synth/task_reader.h"
#include "support/notes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POSITIONS = 1000, MOST_EXPLAINED = 10 };
/* ---- A position ---- */

/* Whether the problem ignores a column at the position in hand. */
static bool is_unread(const task_reader *r, size_t index) {
    const model_task *task = &r->model->task;
    const int column = (int)(index % r->names);
    if (column >= task->column_count)
        return column < task->column_count + task->given_count &&
               !r->traits->read[(task->positions - 1) * task->column_count + column];
    return r->positions < task->positions && !task_reads(r->model, r->traits, r->positions, column);
}

/* A column of tolerances may be empty throughout, but not in part. */
static bool is_blank_tolerance(task_reader *r, size_t index) {
    const bool blank = table_is_empty(r->table, &r->columns[index]);
    if (r->positions == 0)
        r->empty[index] = blank;
    if (r->empty[index] && !blank) {
        r->table->row.line = r->line;
        table_refuse(r->table, &r->columns[index], "the cell is missing or empty");
    }
    return r->empty[index];
}

static double read_cell(task_reader *r, size_t index) {
    input_table *t = r->table;
    const table_column *c = &r->columns[index];
    const bool tolerance = index >= r->names;
    if (c->cell == NO_CELL || (tolerance && !t->lenient && is_blank_tolerance(r, index)))
        return 0;
    const double value = (double)(table_real(t, c) * r->factors[index]);
    if (tolerance && isnan(value))
        return 0;
    if (t->lenient && (is_list(r) || is_unread(r, index)))
        return value;
    if (!isfinite(value))
        table_refuse(t, c,
                     t->lenient || !t->lines ? "the cell is empty, or is not a finite number"
                                             : "the value is too large");
    if (tolerance && value < 0)
        table_refuse(t, c, "a tolerance is a half-width, and cannot be negative");
    return value;
}

/* A given stands on the task's first row. Later rows repeat it or leave it empty. */
static void read_givens(task_reader *r, int part) {
    const model_task *task = &r->model->task;
    for (int i = 0; i < r->tasks->given_count; i++) {
        const size_t index = part * r->names + task->column_count + r->kept[i];
        const table_column *c = &r->columns[index];
        if (r->positions == 0)
            r->givens[part][i] =
                part == VALUES && c->cell == NO_CELL ? r->fixed[r->kept[i]] : read_cell(r, index);
        else if (!r->table->lenient && !table_is_empty(r->table, c) &&
                 read_cell(r, index) != r->givens[part][i])
            table_refuse(r->table, c, "%s must be the same for all positions of a task", c->name);
    }
}

static void read_position(task_reader *r) {
    const input_table *t = r->table;
    const int columns = r->model->task.column_count;
    if (r->positions == MOST_POSITIONS)
        arena_fail(t->arena, LOCKSTEP_BAD_INPUT,
                   "%s:%" PRIu64
                   ": a task has at most %d positions. For a list of tasks, number them "
                   "in a column called task",
                   t->name, t->row.line, MOST_POSITIONS);
    if (r->positions == 0)
        r->line = t->row.line;
    for (int part = VALUES; part < (is_list(r) ? TOLERANCES : PARTS); part++) {
        double *row = r->rows[part] + r->positions * columns;
        for (int i = 0; i < columns; i++) {
            const size_t index = part * r->names + i;
            const bool left_out = table_is_empty(t, &r->columns[index]) && is_unread(r, index);
            row[i] = !left_out ? read_cell(r, index) : part == VALUES ? NAN : 0;
        }
        read_givens(r, part);
    }
    r->positions++;
}

/* ---- A task ---- */

static const char *label_of(const task_reader *r) {
    return r->table->lines ? r->label.data : arena_format(r->table->arena, "%.15g", r->number);
}

static size_t degenerate_count(const task_reader *r) {
    return spool_length(r->degenerate) / sizeof(uint64_t);
}

static void warn_if_degenerate(task_reader *r) {
    const input_table *t = r->table;
    /* What cannot be synthesised at all is refused when it is solved. */
    if (r->positions < 2 || r->positions > r->model->task.positions || !r->model->linkage.place)
        return;
    /* Where the problem is to be posed anew, or a given is yet to come, the job tells. */
    if (r->tasks->given_count > r->model->task.given_count)
        return;
    for (int i = 0; i < r->model->task.given_count; i++)
        if (!r->tasks->supplied[i] && isnan(r->fixed[i]))
            return;
    if (!r->test)
        r->test = degeneracy_test_create(t->arena, r->model, r->positions);
    if (!r->causes)
        r->causes = arena_child(t->arena);
    const char *cause = degeneracy_cause(r->causes, r->test, r->rows[VALUES]);
    if (!cause)
        return;
    spool_append(r->degenerate, &r->tasks->count, sizeof r->tasks->count);
    if (degenerate_count(r) <= MOST_EXPLAINED)
        listener_tell(&t->listener, true, "%s:%" PRIu64 ": %s%s is degenerate: %s", t->name,
                      r->line, is_list(r) ? "task " : "the task as written",
                      is_list(r) ? label_of(r) : "", cause);
    arena_free(r->causes);
    r->causes = NULL;
}

/* No row of designs can hold such a dyad, and it may be the best of all. */
static void tell_of_slider(task_reader *r, bool inverted) {
    const input_table *t = r->table;
    arena *scratch = arena_child(t->arena);
    lockstep_slider_dyad dyad = {.task = r->tasks->count, .inverted = inverted};
    const char *slider = slider_dyad_find(scratch, &dyad, r->fourbar, r->rows[VALUES]);
    if (slider) {
        *APPEND(t->arena, r->tasks->sliders, r->tasks->slider_count) = dyad;
        listener_tell(&t->listener, dyad.miss == 0, "%s:%" PRIu64 ": %s%s has %s", t->name, r->line,
                      is_list(r) ? "task " : "the task as written", is_list(r) ? label_of(r) : "",
                      slider);
    }
    arena_free(scratch);
}

/* Whole numbers in the `task` column are kept, so that results can be joined to the list. */
static void number_task(task_reader *r) {
    const input_table *t = r->table;
    const bool in_range =
        t->lenient ? fabs(r->number) < 0x1p63 : r->number >= 0 && r->number <= 0x1p53;
    const bool whole = in_range && r->number == floor(r->number);
    if (!whole && !r->renumbered)
        listener_tell(&t->listener, false,
                      "The tasks of %s are numbered from 1, since '%.40s' is not a whole number.",
                      t->name, label_of(r));
    r->renumbered |= !whole;
    const int64_t number = whole ? (int64_t)r->number : 0, before = (int64_t)r->tasks->count;
    if (r->renumbered || (number == before + 1 && !spool_length(r->numbers)))
        return;
    for (int64_t plain = (int64_t)(spool_length(r->numbers) / sizeof plain) + 1; plain <= before;
         plain++)
        spool_append(r->numbers, &plain, sizeof plain);
    spool_append(r->numbers, &number, sizeof number);
}

static void end_task(task_reader *r) {
    task_file *tasks = r->tasks;
    const model_task *task = &r->model->task;
    if (tasks->count && r->positions != tasks->positions)
        arena_fail(r->table->arena, LOCKSTEP_BAD_INPUT,
                   "%s:%" PRIu64
                   ": task %.40s has %d position%s, but the first task has %d. All need "
                   "the same number, on rows that follow one another",
                   r->table->name, r->line, label_of(r), r->positions, r->positions == 1 ? "" : "s",
                   tasks->positions);
    tasks->positions = r->positions;
    tasks->values = (size_t)r->positions * task->column_count + tasks->given_count;
    for (int part = VALUES; part < PARTS; part++)
        memcpy(r->rows[part] + tasks->values - tasks->given_count, r->givens[part],
               tasks->given_count * sizeof(double));
    const size_t degenerate = degenerate_count(r);
    if (r->flags & LOCKSTEP_TASKS_WARN_DEGENERATE)
        warn_if_degenerate(r);
    if (!tasks->count)
        r->fourbar = slider_dyads_linkage(r->table->arena, r->model, r->positions);
    for (int kind = 0; r->fourbar && degenerate_count(r) == degenerate &&
                       tasks->slider_count < MOST_EXPLAINED && kind < 2;
         kind++)
        tell_of_slider(r, kind);
    if (!is_list(r))
        return;
    number_task(r);
    spool_append(tasks->list, r->rows[VALUES], tasks->values * sizeof(double));
    tasks->count++;
    r->positions = 0;
}

static double label_value(const char *label) {
    char *end;
    const double value = strtod(label, &end);
    return *end ? NAN : value;
}

/* Ends the task in hand if the row has a new label. An empty label continues the task above, as
 * merged cells do. */
static void read_label(task_reader *r) {
    input_table *t = r->table;
    const table_column *c = task_column(r);
    const bool first = t->rows == 1, empty = table_is_empty(t, c);
    if (first && empty)
        table_refuse(t, c, "the cell is missing or empty");
    const char *label = table_text(t, c);
    if (empty || (r->label.data && t->lines && strcmp(label, r->label.data) == 0))
        return;
    const double number = t->lines ? label_value(label) : table_real(t, c);
    if (!first && (t->lenient || !t->lines) && number == r->number)
        return;
    if (!first)
        end_task(r);
    r->number = number;
    r->label.length = 0;
    text_append(&r->label, label, strlen(label));
}

/* ---- The file ---- */

static void keep_results(arena *a, task_reader *r) {
    task_file *tasks = r->tasks;
    spool_finish(tasks->list);
    spool_finish(r->numbers);
    spool_finish(r->degenerate);
    tasks->numbers = r->renumbered ? NULL : spool_view(r->numbers);
    tasks->degenerate = spool_view(r->degenerate);
    tasks->degenerate_count = degenerate_count(r);
    tasks->sliders = tasks->sliders ? COPY(a, tasks->sliders, tasks->slider_count) : NULL;
    if (is_list(r))
        return;
    tasks->nominal = COPY(a, r->rows[VALUES], tasks->values);
    for (size_t i = 0; i < tasks->values && !tasks->tolerances; i++)
        if (r->rows[TOLERANCES][i] > 0)
            tasks->tolerances = COPY(a, r->rows[TOLERANCES], tasks->values);
}

static task_reader open_reader(arena *a, const model *m, input_table *table, const double *givens,
                               unsigned flags) {
    arena *scratch = table->arena;
    const model_task *task = &m->task;
    int count = task->given_count;
    const char *const *givable =
        flags & LOCKSTEP_TASKS_ANY_JOINT ? topology_givable(scratch, m, &count) : task->givens;
    const size_t names = task->column_count + count;
    const bool in_memory = !table->lines;
    task_reader r = {.tasks = NEW(a, task_file, 1),
                     .model = m,
                     .traits = task_traits_of(scratch, m),
                     .table = table,
                     .flags = flags,
                     .names = names,
                     .columns = NEW(scratch, table_column, PARTS * names + 1),
                     .factors = NEW(scratch, long double, PARTS *names),
                     .empty = NEW(scratch, bool, PARTS *names),
                     .fixed = NEW(scratch, double, count),
                     .givable = givable,
                     .kept = NEW(scratch, int, count),
                     .numbers = spool_create(a, in_memory),
                     .degenerate = spool_create(a, in_memory),
                     .label.arena = scratch};
    *r.tasks = (task_file){.in_memory = in_memory,
                           .givens = NEW(a, const char *, count),
                           .supplied = NEW(a, bool, count),
                           .list = spool_create(a, in_memory)};
    for (int part = VALUES; part < PARTS; part++) {
        r.rows[part] = NEW(scratch, double, MOST_POSITIONS * task->column_count + count);
        r.givens[part] = NEW(scratch, double, count);
    }
    for (int i = 0; i < count; i++)
        r.fixed[i] = givens ? givens[i] : NAN;
    table->lenient = flags & LOCKSTEP_TASKS_LENIENT;
    return r;
}

task_file *task_file_read(arena *a, const model *m, input_table *table, const double *givens,
                          unsigned flags) {
    if (m->task.positions == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no task statement, so it is not a synthesis problem", m->name);
    if (flags & ~(unsigned)(LOCKSTEP_TASKS_LENIENT | LOCKSTEP_TASKS_WARN_DEGENERATE |
                            LOCKSTEP_TASKS_ANY_JOINT))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the flags %#x for reading tasks are unknown", flags);
    task_reader r = open_reader(a, m, table, givens, flags);
    task_header_read(a, &r);
    while (table_next(table)) {
        if (is_list(&r))
            read_label(&r);
        read_position(&r);
    }
    end_task(&r);
    if (degenerate_count(&r) > MOST_EXPLAINED)
        listener_tell(&table->listener, true, "%s: %zu more tasks are degenerate", table->name,
                      degenerate_count(&r) - MOST_EXPLAINED);
    table_finish(table);
    keep_results(a, &r);
    return r.tasks;
}

void task_file_attach(task_file *tasks, lockstep_synthesis *request) {
    request->list = tasks->nominal ? NULL : spool_view(tasks->list);
    request->positions = tasks->positions;
    request->nominal = tasks->nominal;
    request->tolerances = tasks->tolerances;
    if (!tasks->nominal)
        request->tasks = tasks->count;
}

bool task_file_values(const task_file *tasks, uint64_t first, uint64_t count, double *values,
                      lockstep_error *error) {
    if (first > tasks->count || count > tasks->count - first)
        return error_set(error, LOCKSTEP_BAD_INPUT, "the list has only %" PRIu64 " tasks",
                         tasks->count);
    const size_t bytes = tasks->values * sizeof *values;
    return spool_read(tasks->list, first * bytes, values, count * bytes, error);
}

static int compare_tasks(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool task_file_is_degenerate(const task_file *tasks, uint64_t task) {
    return tasks->degenerate_count &&
           bsearch(&task, tasks->degenerate, tasks->degenerate_count, sizeof task, compare_tasks);
}
