/* An item of work is one slice of the roots on its way to one target. The tracker notices paths
 * that meet only within an item, so the slices must be the same whether the work is shared or not.
 */
#include "runtime/start/edges.h"

#include "runtime/start/work.h"

#include <string.h>

/* An item's result is the ends of a full slice, and then their statuses. */
typedef struct edge_batch {
    const edge_tracker *edges;
    const start_set *start;
    const double complex *targets;
    int target_count, slice;
    size_t ends_bytes, item_bytes;
} edge_batch;

/* Items that share a slice go through the tracker together. */
static void track_items(const edge_batch *b, char *results, uint64_t first, int count) {
    const edge_tracker *r = b->edges;
    size_t n = (size_t)r->unknowns, offset = first / b->target_count * b->slice;
    size_t left = (size_t)b->start->count - offset;
    size_t roots = left < (size_t)b->slice ? left : (size_t)b->slice;
    const start_set slice = {(int)roots, b->start->parameters, b->start->roots + offset * n};
    arena *scratch = arena_child(r->arena);
    double complex *ends = NEW(scratch, double complex, count *roots *n);
    uint8_t *statuses = NEW(scratch, uint8_t, count * roots);
    paths_track(r->tracker, ends, statuses, &slice,
                b->targets + first % b->target_count * r->parameters, count);
    for (int k = 0; k < count; k++, results += b->item_bytes) {
        memcpy(results, ends + k * roots * n, roots * n * sizeof *ends);
        memcpy(results + b->ends_bytes, statuses + k * roots, roots);
    }
    arena_free(scratch);
}

static void track_range(void *context, char *results, uint64_t first, uint64_t count) {
    const edge_batch *b = context;
    for (uint64_t item = first, end = first + count, next; item < end; item = next) {
        next = (item / b->target_count + 1) * b->target_count;
        next = next < end ? next : end;
        track_items(b, results + (item - first) * b->item_bytes, item, (int)(next - item));
    }
}

static uint64_t key_of(const edge_batch *b) {
    const edge_tracker *r = b->edges;
    const size_t row = (size_t)r->parameters * sizeof(double complex);
    uint64_t key = work_key_with(r->key, b->start->parameters, row);
    key = work_key_with(key, b->start->roots,
                        (size_t)b->start->count * r->unknowns * sizeof(double complex));
    return work_key_with(key, b->targets, b->target_count * row);
}

start_set *edges_track(arena *a, const edge_tracker *r, const start_set *start,
                       const double complex *targets, int count) {
    arena *scratch = arena_child(a);
    const size_t n = (size_t)r->unknowns, root_bytes = n * sizeof(double complex);
    const int slices = (start->count + r->slice - 1) / r->slice;
    edge_batch b = {r, start, targets, count, .slice = (start->count + slices - 1) / slices};
    b.ends_bytes = b.slice * root_bytes;
    b.item_bytes = b.ends_bytes + b.slice;
    const char *results =
        work_run(scratch, &(search_work){r->arena, r->engine, key_of(&b), (uint64_t)slices * count,
                                         b.item_bytes, &b, track_range});
    start_set *ends = NEW(a, start_set, count);
    for (int t = 0; t < count; t++) {
        start_set *to = &ends[t];
        to->roots = NEW(a, double complex, start->count *n);
        for (int k = 0; k < start->count; k++) {
            const char *item = results + ((size_t)(k / b.slice) * count + t) * b.item_bytes;
            if (item[b.ends_bytes + k % b.slice] != PATH_GROWING)
                memcpy(to->roots + to->count++ * n, item + k % b.slice * root_bytes, root_bytes);
        }
    }
    arena_free(scratch);
    return ends;
}
