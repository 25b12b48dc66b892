/* An item of work is one slice of the roots on its way to one target. The tracker notices paths
 * that meet only within an item, so the slices must be the same whether the work is shared or not.
 */
#include "runtime/start/edges.h"

#include "runtime/device/cache.h"
#include "support/random.h"

#include <string.h>

/* An item's result is the ends of a full slice, and then their statuses. */
typedef struct edge_batch {
    const edge_tracker *edges;
    const start_set *start;
    const double complex *targets;
    int target_count, slice;
    lockstep_error error; /* LOCKSTEP_OK until an item fails */
} edge_batch;

static double complex *ends_of(const lockstep_work *work, uint64_t item) {
    return (double complex *)((char *)work->results + item * work->size);
}

static uint8_t *statuses_of(const lockstep_work *work, uint64_t item) {
    const edge_batch *b = work->state;
    return (uint8_t *)(ends_of(work, item) + (size_t)b->slice * b->edges->unknowns);
}

/* Items that share a slice go through the tracker together. */
static void track_items(const lockstep_work *work, uint64_t first, int count) {
    const edge_batch *b = work->state;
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
    for (int k = 0; k < count; k++) {
        memset(ends_of(work, first + k), 0, work->size);
        memcpy(ends_of(work, first + k), ends + k * roots * n, roots * n * sizeof *ends);
        memcpy(statuses_of(work, first + k), statuses + k * roots, roots);
    }
    arena_free(scratch);
}

static void track_range(const lockstep_work *work, uint64_t first, uint64_t count) {
    const edge_batch *b = work->state;
    if (first > work->count || count > work->count - first)
        arena_fail(b->edges->arena, LOCKSTEP_BAD_INPUT, "the range lies outside the work");
    for (uint64_t end = first + count, next; first < end; first = next) {
        next = (first / b->target_count + 1) * b->target_count;
        next = next < end ? next : end;
        track_items(work, first, (int)(next - first));
    }
}

static bool run_range(const lockstep_work *work, uint64_t first, uint64_t count) {
    edge_batch *b = work->state;
    arena_guard guard;
    if (b->error.status != LOCKSTEP_OK)
        return false;
    if (ARENA_TRY(b->edges->arena, &guard, &b->error))
        return false;
    track_range(work, first, count);
    return arena_done(b->edges->arena);
}

static uint64_t mix_in(uint64_t key, const double complex *values, size_t count) {
    return random_mix(key) ^ digest_word(values, count * sizeof *values);
}

static void run_work(arena *a, lockstep_work *work) {
    edge_batch *b = work->state;
    const edge_tracker *r = b->edges;
    const lockstep_options *o = engine_options(r->engine);
    if (!o->divide) {
        track_range(work, 0, work->count);
        return;
    }
    work->key = mix_in(r->key, b->start->parameters, (size_t)r->parameters);
    work->key = mix_in(work->key, b->start->roots, (size_t)b->start->count * r->unknowns);
    work->key = mix_in(work->key, b->targets, (size_t)b->target_count * r->parameters);
    /* Without the engine's lock: nothing else runs now, and the tracker's threads will need it. */
    bool done = o->divide(o->context, work);
    if (b->error.status != LOCKSTEP_OK)
        arena_fail(a, b->error.status, "%s", b->error.message);
    if (!done)
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
}

start_set *edges_track(arena *a, const edge_tracker *r, const start_set *start,
                       const double complex *targets, int count) {
    arena *scratch = arena_child(a);
    size_t n = (size_t)r->unknowns;
    int slices = (start->count + r->slice - 1) / r->slice;
    edge_batch *b = NEW(scratch, edge_batch, 1);
    *b = (edge_batch){.edges = r, .start = start, .targets = targets, .target_count = count};
    b->slice = (start->count + slices - 1) / slices;
    size_t numbers = b->slice * n + b->slice / sizeof(double complex) + 1;
    lockstep_work work = {.count = (uint64_t)slices * count,
                          .size = numbers * sizeof(double complex),
                          .results = NEW(scratch, double complex, numbers *slices *count),
                          .run = run_range,
                          .state = b};
    run_work(scratch, &work);
    start_set *ends = NEW(a, start_set, count);
    for (int t = 0; t < count; t++) {
        start_set *to = &ends[t];
        to->roots = NEW(a, double complex, start->count *n);
        for (int k = 0; k < start->count; k++) {
            uint64_t item = (uint64_t)(k / b->slice) * count + t;
            if (statuses_of(&work, item)[k % b->slice] != PATH_GROWING)
                memcpy(to->roots + to->count++ * n, ends_of(&work, item) + k % b->slice * n,
                       n * sizeof *to->roots);
        }
    }
    arena_free(scratch);
    return ends;
}
