#include "runtime/synth/rows.h"

#include "runtime/kernels/linkage/synthesis.h"

#include <math.h>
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
    return row->values[row->first_measure + MEASURE_TRANSMISSION];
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

/* ---- The best rows ---- */

best_list best_create(arena *a, size_t wanted) {
    enum { FIRST_SLOTS = 64 };
    return (best_list){.arena = a,
                       .wanted = wanted,
                       .threshold = -INFINITY,
                       .slot_count = FIRST_SLOTS,
                       .slots = NEW(a, uint32_t, FIRST_SLOTS)};
}

static uint32_t *slot_of(const best_list *b, uint64_t cell) {
    size_t at = cell & (b->slot_count - 1);
    while (b->slots[at] && b->rows.rows[b->slots[at] - 1].cell != cell)
        at = (at + 1) & (b->slot_count - 1);
    return &b->slots[at];
}

static void fill_slots(best_list *b) {
    memset(b->slots, 0, b->slot_count * sizeof *b->slots);
    for (size_t i = 0; i < b->count; i++)
        *slot_of(b, b->rows.rows[i].cell) = (uint32_t)i + 1;
}

void best_trim(best_list *b) {
    rows_sort_by_rank(b->rows.rows, b->count);
    if (b->count >= b->wanted) {
        b->count = b->wanted;
        b->threshold = b->rows.rows[b->count - 1].score;
    }
    fill_slots(b);
}

/* Rows that were dropped leave their memory to later ones. */
static design_row *add_cell(best_list *b, const design_row *row) {
    if (b->count == 2 * b->wanted)
        best_trim(b);
    if (2 * b->count >= b->slot_count) {
        b->slots = NEW(b->arena, uint32_t, b->slot_count *= 2);
        fill_slots(b);
    }
    if (b->count == b->rows.count) {
        const double *values = NEW(b->arena, double, row->columns);
        APPEND(b->arena, b->rows.rows, b->rows.count)->values = values;
    }
    *slot_of(b, row->cell) = (uint32_t)++b->count;
    return &b->rows.rows[b->count - 1];
}

bool best_offer(best_list *b, const design_row *row) {
    if (row->score < b->threshold)
        return false;
    const uint32_t slot = *slot_of(b, row->cell);
    if (slot && rows_compare_rank(row, &b->rows.rows[slot - 1]) >= 0)
        return false;
    design_row *own = slot ? &b->rows.rows[slot - 1] : add_cell(b, row);
    const double *values =
        memcpy((double *)own->values, row->values, row->columns * sizeof *values);
    *own = *row;
    own->values = values;
    return true;
}
