#include "runtime/synth/best.h"

#include "runtime/kernels/synthesis.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TOP = 20 };

static double score(const design_row *row) {
    return row->values[row->columns - MEASURE_COUNT + MEASURE_TRANSMISSION];
}

/* Ties go by what a caller sees of a row, so that lockstep_synth_best breaks them alike. */
static int by_rank(const void *left, const void *right) {
    const design_row *a = left, *b = right;
    if (score(a) != score(b))
        return score(a) > score(b) ? -1 : 1;
    if (a->task != b->task)
        return a->task < b->task ? -1 : 1;
    for (int i = 0; i < a->columns; i++)
        if (a->values[i] != b->values[i])
            return a->values[i] < b->values[i] ? -1 : 1;
    return a->driver - b->driver;
}

best_list best_create(arena *a, const lockstep_synthesis *request) {
    return (best_list){.arena = a, .top = request->top > 0 ? (size_t)request->top : DEFAULT_TOP};
}

static void add(best_list *b, const design_row *row) {
    design_row own = *row;
    own.values = COPY(b->arena, row->values, row->columns);
    APPEND(b->arena, b->heap.rows, b->heap.count);
    design_row *heap = b->heap.rows;
    size_t at = b->heap.count - 1;
    for (; at > 0 && by_rank(&own, &heap[(at - 1) / 2]) > 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = own;
}

static void replace_worst(best_list *b, const design_row *row) {
    design_row *heap = b->heap.rows, own = *row;
    own.values = memcpy((double *)heap[0].values, row->values, row->columns * sizeof(double));
    size_t at = 0;
    for (size_t child = 1; child < b->heap.count; at = child, child = 2 * at + 1) {
        child += child + 1 < b->heap.count && by_rank(&heap[child + 1], &heap[child]) > 0;
        if (by_rank(&heap[child], &own) <= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = own;
}

void best_offer(best_list *b, const design_row *row) {
    if (b->heap.count < b->top)
        add(b, row);
    else if (by_rank(row, &b->heap.rows[0]) < 0)
        replace_worst(b, row);
}

double best_threshold(const best_list *b) {
    return b->heap.count < b->top ? 0 : score(&b->heap.rows[0]);
}

row_list best_ranked(arena *a, const best_list *b) {
    row_list ranked = {0};
    for (size_t i = 0; i < b->heap.count; i++)
        *APPEND(a, ranked.rows, ranked.count) = b->heap.rows[i];
    if (ranked.count > 1)
        qsort(ranked.rows, ranked.count, sizeof *ranked.rows, by_rank);
    return ranked;
}
