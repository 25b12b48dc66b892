/* Matches the header of a task file to a problem's columns and givens. */
#include "runtime/synth/task_reader.h"
#include "runtime/synth/task_units.h"

#include <math.h>
#include <string.h>

const char *const *task_aliases(const char *name) {
    static const struct {
        const char *name, *aliases[8];
    } known[] = {
        {"angle", {"theta", "θ", "ϑ", "phi", "φ", "rotation", "orientation"}},
        {"input", {"input angle"}},
        {"output", {"output angle"}},
    };
    for (size_t i = 0; i < LENGTH(known); i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].aliases;
    return NULL;
}

/* Returns whether the table or the caller supplies it. */
static bool settle_given(task_reader *r, int given) {
    table_column *c = &r->columns[r->model->task.column_count + given];
    if (c->cell != NO_CELL && !isnan(r->fixed[given])) {
        if (!r->table->lenient)
            table_refuse(r->table, c, "%s is also set by --given", c->name);
        c->cell = NO_CELL;
        c->unit[0] = '\0';
    }
    return c->cell != NO_CELL || !isnan(r->fixed[given]);
}

/* With a joint that the problem does not declare, it is posed anew, and may need none that it does.
 */
static void settle_givens(arena *a, task_reader *r) {
    const model_task *task = &r->model->task;
    task_file *tasks = r->tasks;
    for (int i = 0; i < (int)r->names - task->column_count; i++) {
        const bool supplied = settle_given(r, i);
        if (!supplied && i >= task->given_count)
            continue;
        r->fixed[i] = supplied ? r->fixed[i] : task->defaults[i];
        r->kept[tasks->given_count] = i;
        tasks->supplied[tasks->given_count] = supplied;
        tasks->givens[tasks->given_count++] = arena_format(a, "%s", r->givable[i]);
    }
    for (int i = 0; i < task->given_count && tasks->given_count == task->given_count; i++)
        if (!tasks->supplied[i] && isnan(r->fixed[i]) && !task->spare[i])
            table_lacks(
                r->table, task->givens[i],
                arena_format(r->table->arena, "Add it, or give --given %s=VALUE", task->givens[i]));
}

/* A heading that differs only in case from one of the problem's own means that one. */
static const char *heading_of(const task_reader *r, int given) {
    const model_task *task = &r->model->task;
    for (int i = 0; given >= task->given_count && i < task->given_count; i++)
        if (strcasecmp(task->givens[i], r->givable[given]) == 0)
            return arena_format(r->table->arena, "joint %s", r->givable[given]);
    return r->givable[given];
}

void task_header_read(arena *a, task_reader *r) {
    const model_task *task = &r->model->task;
    input_table *t = r->table;
    for (int i = 0; i < (int)r->names; i++) {
        const char *name =
            i < task->column_count ? task->columns[i] : heading_of(r, i - task->column_count);
        r->columns[i] = column_make(t->arena, name, NULL, task_aliases(name));
        r->columns[r->names + i] = column_make(t->arena, name, "tol", task_aliases(name));
    }
    r->columns[PARTS * r->names] = column_make(t->arena, "task", NULL, NULL);
    table_find_columns(t, r->columns, PARTS * r->names + 1, task->column_count);
    for (int i = 0; i < task->column_count; i++)
        if (r->columns[i].cell == NO_CELL)
            table_lacks(t, task->columns[i],
                        arena_format(t->arena, "This problem's tasks have the header: %s",
                                     list_of_names(t->arena, task->columns, task->column_count)));
    settle_givens(a, r);
    /* A program's table may have other columns about its task, such as "task (notes)". */
    if (t->lenient && is_list(r) &&
        strcasecmp(cells_at(&t->header, task_column(r)->cell), "task") != 0)
        r->columns[PARTS * r->names].cell = NO_CELL;
    for (size_t i = 0; is_list(r) && i < r->names; i++)
        r->columns[r->names + i].cell = NO_CELL; /* a list's tasks are exact */
    /* A program seldom shows its notes, and zones must not be lost unseen. */
    const char *unused = table_unused(t);
    table_note_unused(t, t->lenient && (strcasestr(unused, "tol") || strstr(unused, "±")));
    task_units_find(t, r->columns, r->names, r->factors, r->tasks->unit);
}
