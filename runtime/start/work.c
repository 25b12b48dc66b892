#include "runtime/start/work.h"

#include "runtime/device/cache.h"
#include "support/random.h"

#include <string.h>

typedef struct divided_work {
    const search_work *own;
    lockstep_error error; /* LOCKSTEP_OK until an item fails */
} divided_work;

static void fill_range(const lockstep_work *work, uint64_t first, uint64_t count) {
    const search_work *own = ((const divided_work *)work->state)->own;
    if (first > work->count || count > work->count - first)
        arena_fail(own->arena, LOCKSTEP_BAD_INPUT, "the range lies outside the work");
    char *results = (char *)work->results + first * work->size;
    memset(results, 0, count * work->size);
    own->fill(own->context, results, first, count);
}

static bool run_range(const lockstep_work *work, uint64_t first, uint64_t count) {
    divided_work *d = work->state;
    arena_guard guard;
    if (d->error.status != LOCKSTEP_OK)
        return false;
    if (ARENA_TRY(d->own->arena, &guard, &d->error))
        return false;
    fill_range(work, first, count);
    return arena_done(d->own->arena);
}

char *work_run(arena *a, const search_work *work) {
    const lockstep_options *o = engine_options(work->engine);
    char *results = arena_alloc(a, work->count, work->size);
    if (!o->divide) {
        work->fill(work->context, results, 0, work->count);
        return results;
    }
    divided_work *d = NEW(a, divided_work, 1);
    d->own = work;
    /* Without the engine's lock: nothing else runs now, and the tracker's threads will need it. */
    const bool done = o->divide(
        o->context, &(lockstep_work){work->key, work->count, work->size, results, run_range, d});
    if (d->error.status != LOCKSTEP_OK)
        arena_fail(a, d->error.status, "%s", d->error.message);
    if (!done)
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
    return results;
}

uint64_t work_key_with(uint64_t key, const void *data, size_t length) {
    return random_mix(key) ^ digest_word(data, length);
}
