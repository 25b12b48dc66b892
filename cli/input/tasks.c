/* Reading task files. A `task` column makes a list, whose values go to a store. */
#include "cli/input/tasks.h"

#include "cli/input/parameters.h"
#include "cli/input/units.h"
#include "cli/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_POSITIONS = 1000, MOST_EXPLAINED = 10 };

typedef struct reader {
    task_file *tasks;
    table table;
    size_t names;
    column *columns; /* each name, then each name's tolerance, then `task` */
    long double *factors;
    bool *empty;
    double *fixed; /* the givens of --given; NaN for the others */

    /* The task in hand. Index 0 holds values and index 1 tolerances. */
    int positions;
    buffer rows[2], label;
    double *givens[2];
    uint64_t line, degenerate;
} reader;

static const column *task_column(const reader *r) {
    return &r->columns[2 * r->names];
}

static bool is_list(const reader *r) {
    return task_column(r)->cell != NO_CELL;
}

static void read_given_option(reader *r, char *list) {
    const task_layout *layout = &r->tasks->layout;
    for (int i = 0; i < layout->givens; i++)
        r->fixed[i] = NAN;
    for (char *item, *text; (item = list_next(&list));) {
        int i =
            assignment_split("given", item, layout->names + layout->columns, layout->givens, &text);
        lockstep_complex value = assignment_value("given", item, text);
        if (value.im != 0 || !isnan(r->fixed[i]))
            refuse("--given: %s needs one real value", item);
        r->fixed[i] = value.re;
    }
}

static void open_table(reader *r, source *file, decimal_mark mark) {
    const task_layout *layout = &r->tasks->layout;
    for (size_t i = 0; i < r->names; i++) {
        const char *name = layout->names[i];
        r->columns[i] = column_make(name, NULL, task_aliases(name));
        r->columns[r->names + i] = column_make(name, "tol", task_aliases(name));
    }
    r->columns[2 * r->names] = column_make("task", NULL, NULL);
    table_open(&r->table, file, r->columns, 2 * r->names + 1, layout->columns, mark);
    for (int i = 0; i < (int)r->names; i++) {
        const column *c = &r->columns[i];
        bool is_given = i >= layout->columns;
        if (is_given && c->cell == NO_CELL && layout->defaults &&
            isnan(r->fixed[i - layout->columns]))
            r->fixed[i - layout->columns] = layout->defaults[i - layout->columns];
        bool is_fixed = is_given && !isnan(r->fixed[i - layout->columns]);
        if (c->cell != NO_CELL && is_fixed)
            table_refuse(&r->table, c, "%s is also set by --given", c->name);
        if (c->cell == NO_CELL && !is_fixed)
            table_lacks(&r->table, c->name,
                        is_given ? format_text("Add it, or give --given %s=VALUE", c->name)
                                 : format_text("This problem's tasks have the header: %s",
                                               join_names(layout->names, layout->columns)));
        if (is_list(r))
            r->columns[r->names + i].cell = NO_CELL; /* a list's tasks are exact */
    }
    table_note_unused(&r->table);
    units_find(&r->table, r->columns, r->names, r->factors, r->tasks->unit);
}

static double read_cell(reader *r, size_t index) {
    const column *c = &r->columns[index];
    if (c->cell == NO_CELL)
        return 0;
    /* A column of tolerances may be empty throughout, but not in part. */
    if (index >= r->names && r->positions == 0)
        r->empty[index] = !*table_text(&r->table, c);
    if (r->empty[index] && *table_text(&r->table, c)) {
        r->table.row.line = r->line;
        table_refuse(&r->table, c, "the cell is missing or empty");
    }
    if (r->empty[index])
        return 0;
    double value = (double)(table_real(&r->table, c) * r->factors[index]);
    if (!isfinite(value))
        table_refuse(&r->table, c, "the value is too large");
    if (index >= r->names && value < 0)
        table_refuse(&r->table, c, "a tolerance is a half-width, and cannot be negative");
    return value;
}

/* A given stands on the task's first row. Later rows repeat it or leave it empty. */
static void read_givens(reader *r, int part) {
    const task_layout *layout = &r->tasks->layout;
    for (int i = 0; i < layout->givens; i++) {
        size_t index = part * r->names + layout->columns + i;
        const column *c = &r->columns[index];
        if (r->positions == 0)
            r->givens[part][i] =
                part == 0 && c->cell == NO_CELL ? r->fixed[i] : read_cell(r, index);
        else if (*table_text(&r->table, c) && read_cell(r, index) != r->givens[part][i])
            table_refuse(&r->table, c, "%s must be the same for all positions of a task", c->name);
    }
}

static bool is_left_out(const reader *r, size_t index) {
    const task_layout *layout = &r->tasks->layout;
    return r->positions < layout->positions &&
           layout->unread[r->positions * layout->columns + index % r->names] &&
           !*table_text(&r->table, &r->columns[index]);
}

static void read_position(reader *r) {
    if (r->positions == MOST_POSITIONS)
        refuse("%s:%" PRIu64 ": a task has at most %d positions. For a list of tasks, number them "
               "in a column called task",
               r->table.source->name, r->table.row.line, MOST_POSITIONS);
    if (r->positions == 0)
        r->line = r->table.row.line;
    for (int part = 0; part < (is_list(r) ? 1 : 2); part++) {
        for (int i = 0; i < r->tasks->layout.columns; i++) {
            size_t index = part * r->names + i;
            double value = is_left_out(r, index) ? (part ? 0 : NAN) : read_cell(r, index);
            buffer_append(&r->rows[part], &value, sizeof value);
        }
        read_givens(r, part);
    }
    r->positions++;
}

static void explain(reader *r) {
    char *cause = task_degeneracy(r->tasks, (const double *)r->rows[0].data);
    if (cause && ++r->degenerate <= MOST_EXPLAINED)
        warning("%s:%" PRIu64 ": %s%s%s is degenerate: %s", r->table.source->name, r->line,
                is_list(r) ? "task " : "the task", is_list(r) ? r->label.data : "",
                is_list(r) ? "" : " as written", cause);
    release(cause);
}

/* Whole numbers in the `task` column are kept, so that results can be joined to the list. */
static void number_task(reader *r) {
    task_file *tasks = r->tasks;
    char *end;
    double value = strtod(r->label.data, &end);
    bool whole = !*end && value >= 0 && value <= 0x1p53 && value == floor(value);
    uint64_t number = whole ? (uint64_t)value : 0;
    if (!whole && !tasks->renumbered)
        note("The tasks of %s are numbered from 1, since '%.40s' is not a whole number.",
             r->table.source->name, r->label.data);
    tasks->renumbered |= !whole;
    if (tasks->renumbered || (number == tasks->count + 1 && !store_length(&tasks->numbers)))
        return;
    for (uint64_t plain = store_length(&tasks->numbers) / sizeof plain + 1; plain <= tasks->count;
         plain++)
        store_append(&tasks->numbers, &plain, sizeof plain);
    store_append(&tasks->numbers, &number, sizeof number);
}

static void end_task(reader *r) {
    task_file *tasks = r->tasks;
    if (tasks->count && r->positions != tasks->positions)
        refuse("%s:%" PRIu64 ": task %.40s has %d position%s, but the first task has %d. All need "
               "the same number, on rows that follow one another",
               r->table.source->name, r->line, r->label.data, r->positions,
               r->positions == 1 ? "" : "s", tasks->positions);
    tasks->positions = r->positions;
    for (int part = 0; part < 2; part++)
        buffer_append(&r->rows[part], r->givens[part], tasks->layout.givens * sizeof(double));
    tasks->values = r->rows[0].length / sizeof(double);
    explain(r);
    if (!is_list(r))
        return;
    number_task(r);
    store_append(&tasks->list, r->rows[0].data, r->rows[0].length);
    tasks->count++;
    r->rows[0].length = r->rows[1].length = r->positions = 0;
}

static void read_rows(reader *r) {
    while (table_next(&r->table)) {
        const char *label = table_text(&r->table, task_column(r));
        if (is_list(r) && !*label && !r->label.length)
            table_refuse(&r->table, task_column(r), "the cell is missing or empty");
        /* An empty label continues the task above, as merged cells do. */
        if (*label && (!r->label.length || strcmp(label, r->label.data) != 0)) {
            if (r->positions)
                end_task(r);
            r->label.length = 0;
            buffer_append(&r->label, label, strlen(label));
        }
        read_position(r);
    }
    end_task(r);
    if (r->degenerate > MOST_EXPLAINED)
        warning("%s: %" PRIu64 " more tasks are degenerate", r->table.source->name,
                r->degenerate - MOST_EXPLAINED);
}

static void keep_single_task(reader *r) {
    task_file *tasks = r->tasks;
    tasks->nominal = (double *)r->rows[0].data;
    r->rows[0].data = NULL;
    for (size_t i = 0; i < tasks->values && !tasks->tolerances; i++)
        if (((double *)r->rows[1].data)[i] > 0) {
            tasks->tolerances = (double *)r->rows[1].data;
            r->rows[1].data = NULL;
        }
}

void tasks_read(task_file *tasks, source *file, task_layout layout, char *given,
                decimal_mark mark) {
    *tasks = (task_file){.layout = layout};
    size_t names = layout.columns + layout.givens;
    double *givens = allocate(layout.givens, 3 * sizeof *givens);
    reader r = {.tasks = tasks,
                .names = names,
                .columns = allocate(2 * names + 1, sizeof(column)),
                .factors = allocate(2 * names, sizeof(long double)),
                .empty = allocate(2 * names, sizeof(bool)),
                .fixed = givens,
                .givens = {givens + layout.givens, givens + 2 * layout.givens}};
    read_given_option(&r, given);
    open_table(&r, file, mark);
    read_rows(&r);
    table_close(&r.table);
    if (!is_list(&r))
        keep_single_task(&r);
    columns_release(r.columns, 2 * names + 1);
    release(r.factors);
    release(r.empty);
    release(givens);
    release(r.rows[0].data);
    release(r.rows[1].data);
    release(r.label.data);
}

uint64_t tasks_number(const task_file *tasks, uint64_t index) {
    uint64_t number = index + 1;
    if (store_length(&tasks->numbers) && !tasks->renumbered)
        store_read(&tasks->numbers, index * sizeof number, &number, sizeof number);
    return number;
}

void tasks_close(task_file *tasks) {
    release(tasks->nominal);
    release(tasks->tolerances);
    store_close(&tasks->list);
    store_close(&tasks->numbers);
}
