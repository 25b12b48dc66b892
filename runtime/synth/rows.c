#include "runtime/synth/rows.h"

#include "runtime/kernels/linkage/synthesis.h"

#include <stdlib.h>
#include <string.h>

static int by_values(const design_row *a, const design_row *b) {
    for (int i = 0; i < a->columns; i++)
        if (a->values[i] != b->values[i])
            return a->values[i] < b->values[i] ? -1 : 1;
    return 0;
}

static int by_task(const void *left, const void *right) {
    const design_row *a = left, *b = right;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    if (a->candidate != b->candidate)
        return a->candidate < b->candidate ? -1 : 1;
    if (a->driver != b->driver)
        return a->driver - b->driver;
    return by_values(a, b);
}

void rows_sort_by_task(row_list *list) {
    if (list->count > 1)
        qsort(list->rows, list->count, sizeof *list->rows, by_task);
}

static double transmission(const design_row *row) {
    return row->values[row->columns - MEASURE_COUNT + MEASURE_TRANSMISSION];
}

/* Ties go by what a caller sees of a row, so that lockstep_synth_best breaks them alike. */
int rows_compare_rank(const void *left, const void *right) {
    const design_row *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (transmission(a) != transmission(b))
        return transmission(a) > transmission(b) ? -1 : 1;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    const int order = by_values(a, b);
    return order ? order : a->driver - b->driver;
}

void rows_sort_by_rank(design_row *rows, size_t count) {
    if (count > 1)
        qsort(rows, count, sizeof *rows, rows_compare_rank);
}

void rows_export(arena *a, lockstep_designs *designs, const row_list *list) {
    const size_t count = list->count, columns = count ? list->rows[0].columns : 0;
    uint64_t *task = NEW(a, uint64_t, count);
    uint8_t *driver = NEW(a, uint8_t, count), *defect = NEW(a, uint8_t, count);
    double *values = NEW(a, double, count *columns);
    for (size_t i = 0; i < count; i++) {
        const design_row *row = &list->rows[i];
        task[i] = row->task;
        driver[i] = row->driver;
        defect[i] = row->defect;
        memcpy(values + i * columns, row->values, columns * sizeof *values);
    }
    designs->rows = count;
    designs->task = task;
    designs->driver = driver;
    designs->defect = defect;
    designs->values = values;
}
