#include "runtime/analyze/task.h"

#include "runtime/analyze/constants.h"
#include "runtime/synth/task_file.h"
#include "runtime/synth/task_units.h"

#include <math.h>
#include <string.h>

int checked_task_column(const checked_task *task, const char *name) {
    for (int c = 0; c < task->column_count; c++)
        if (strcmp(task->columns[c], name) == 0)
            return c;
    return -1;
}

static checked_task possible_columns(arena *a, const further_column *further, int count) {
    static const char *const usual[] = {"input", "angle", "x", "y", "output"};
    checked_task all = {0};
    for (size_t i = 0; i < LENGTH(usual); i++)
        *APPEND(a, all.columns, all.column_count) = usual[i];
    for (int i = 0; i < count; i++)
        if (further[i].name && checked_task_column(&all, further[i].name) < 0)
            *APPEND(a, all.columns, all.column_count) = further[i].name;
    return all;
}

/* The values, their tolerances, and `task`. */
static table_column *find_columns(input_table *t, const checked_task *all) {
    const int count = all->column_count;
    table_column *columns = NEW(t->arena, table_column, 2 * count + 1);
    for (int i = 0; i < 2 * count; i++) {
        const char *name = all->columns[i % count];
        columns[i] = column_make(t->arena, name, i < count ? NULL : "tol", task_aliases(name));
    }
    columns[2 * count] = column_make(t->arena, "task", NULL, NULL);
    table_find_columns(t, columns, 2 * count + 1, 2);
    return columns;
}

static void check_kind(const input_table *t, const checked_task *task) {
    static const char advice[] =
        "A task has the header angle,x,y or x,y or input,x,y or input,output";
    const bool x = checked_task_column(task, "x") >= 0, y = checked_task_column(task, "y") >= 0;
    if (x != y)
        table_lacks(t, x ? "y" : "x", advice);
    if (task->column_count < 2)
        table_lacks(t, checked_task_column(task, "input") >= 0 ? "output" : "x", advice);
}

/* `empty` stands for an empty cell, which is refused if that is infinite. */
static double read_cell(input_table *t, const table_column *c, long double factor, double empty) {
    if (c->cell == NO_CELL || (!isinf(empty) && table_is_empty(t, c)))
        return empty;
    const double value = (double)(table_real(t, c) * factor);
    if (!isfinite(value))
        table_refuse(t, c, "the cell is empty, or is not a finite number");
    return value;
}

static void refuse_list(input_table *t, const table_column *c, double *number) {
    if (c->cell == NO_CELL || table_is_empty(t, c))
        return;
    if (t->rows > 1 && table_real(t, c) != *number)
        table_refuse(t, c, "this is a list of tasks, and a linkage is checked against one");
    *number = table_real(t, c);
}

checked_task checked_task_read(arena *a, const model_linkage *block, input_table *table) {
    further_column *carried = NEW(table->arena, further_column, block->link_count);
    for (int l = 1; l < block->link_count; l++)
        carried[l].name = block->links[l].carried;
    return checked_task_read_with(a, carried, block->link_count, table);
}

/* What each column's empty cell stands for. The unit of a remark is dropped, since it is no length.
 */
static const double *settle_remarks(arena *a, const checked_task *all, table_column *columns,
                                    const further_column *further, int further_count) {
    double *empties = NEW(a, double, all->column_count);
    for (int i = 0; i < all->column_count; i++)
        empties[i] = INFINITY;
    if (columns[checked_task_column(all, "x")].cell != NO_CELL)
        empties[checked_task_column(all, "angle")] = NAN;
    for (const further_column *c = further; c < further + further_count; c++)
        if (c->is_remark) {
            empties[checked_task_column(all, c->name)] = c->usual;
            columns[checked_task_column(all, c->name)].unit[0] = '\0';
        }
    return empties;
}

checked_task checked_task_read_with(arena *a, const further_column *further, int further_count,
                                    input_table *table) {
    const checked_task all = possible_columns(table->arena, further, further_count);
    const int count = all.column_count;
    table_column *columns = find_columns(table, &all);
    const double *empties = settle_remarks(table->arena, &all, columns, further, further_count);
    checked_task task = {.name = arena_format(a, "%s", table->name),
                         .written = NEW(a, written_unit, count)};
    int *sources = NEW(table->arena, int, count);
    for (int i = 0; i < count; i++)
        if (columns[i].cell != NO_CELL) {
            sources[task.column_count] = i;
            task.written[task.column_count] = (written_unit){arena_format(a, "%s", columns[i].unit),
                                                             task_unit_is_angle(&columns[i])};
            *APPEND(a, task.columns, task.column_count) = all.columns[i];
        }
    check_kind(table, &task);
    table_note_unused(table, false);
    long double *factors = NEW(table->arena, long double, 2 * count);
    char *unit = NEW(a, char, UNIT_BYTES);
    task_units_find(table, columns, count, factors, unit);
    task.unit = *unit ? unit : NULL;

    task.values = NEW(a, double, MOST_TASK_POSITIONS *task.column_count);
    task.toleranced = NEW(a, bool, MOST_TASK_POSITIONS *task.column_count);
    double *tolerances = NEW(a, double, MOST_TASK_POSITIONS *task.column_count), number = NAN;
    for (; table_next(table); task.positions++) {
        refuse_list(table, &columns[2 * count], &number);
        if (task.positions == MOST_TASK_POSITIONS)
            table_refuse(table, &columns[sources[0]], "a task has at most %d positions",
                         MOST_TASK_POSITIONS);
        for (int c = 0; c < task.column_count; c++) {
            const int i = sources[c], entry = task.positions * task.column_count + c;
            task.values[entry] = read_cell(table, &columns[i], factors[i], empties[i]);
            tolerances[entry] = read_cell(table, &columns[count + i], factors[count + i], 0);
            task.toleranced[entry] =
                columns[count + i].cell != NO_CELL && !table_is_empty(table, &columns[count + i]);
            task.tolerances = tolerances[entry] > 0 ? tolerances : task.tolerances;
        }
    }
    table_finish(table);
    if (!task.positions)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: the task has no positions", task.name);
    return task;
}
