#include "runtime/synth/rows.h"

#include <stdlib.h>
#include <string.h>

static int by_task(const void *left, const void *right) {
    const design_row *a = left, *b = right;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    if (a->candidate != b->candidate)
        return a->candidate < b->candidate ? -1 : 1;
    return a->driver - b->driver;
}

void rows_sort_by_task(row_list *list) {
    if (list->count > 1)
        qsort(list->rows, list->count, sizeof *list->rows, by_task);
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
