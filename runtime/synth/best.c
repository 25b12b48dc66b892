#include "runtime/synth/best.h"

#include <math.h>
#include <string.h>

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
