/* A parallel loop whose body may fail. An arena's jump must not leave the loop, so each
 * call has its own guard, and the first error is raised again after the loop. */
#include "runtime/device/engine.h"

#include "support/threads.h"

#include <stdatomic.h>

typedef struct parallel_loop {
    void (*body)(arena *, void *, size_t);
    void *context;
    atomic_bool failed;
    lockstep_error error;
} parallel_loop;

static bool run_guarded(const parallel_loop *l, arena *scratch, size_t index,
                        lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(scratch, &guard, error))
        return false;
    l->body(scratch, l->context, index);
    return arena_done(scratch);
}

static void run_one(void *context, size_t index) {
    parallel_loop *l = context;
    if (atomic_load(&l->failed))
        return;
    lockstep_error error;
    arena *scratch = arena_create();
    bool ok = scratch ? run_guarded(l, scratch, index, &error) : error_no_memory(&error);
    arena_free(scratch);
    if (!ok && !atomic_exchange(&l->failed, true))
        l->error = error;
}

void parallel_for(arena *a, int threads, size_t count, void (*body)(arena *, void *, size_t),
                  void *context) {
    parallel_loop l = {.body = body, .context = context};
    threads_loop(threads, count, run_one, &l);
    if (atomic_load(&l.failed))
        arena_fail(a, l.error.status, "%s", l.error.message);
}
