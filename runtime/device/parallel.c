/* A parallel loop whose body may fail. An arena's jump must not leave an OpenMP region, so each
 * call has its own guard, and the first error is raised again after the loop. */
#include "runtime/device/engine.h"

#include <mpfr.h>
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

static void run_one(parallel_loop *l, size_t index) {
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
    if (threads > 1 && count > 1) {
#pragma omp parallel num_threads(threads)
        {
#pragma omp for schedule(dynamic) nowait
            for (size_t i = 0; i < count; i++)
                run_one(&l, i);
            mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); /* which would be lost when the thread ends */
        }
    } else {
        for (size_t i = 0; i < count; i++)
            run_one(&l, i);
    }
    if (atomic_load(&l.failed))
        arena_fail(a, l.error.status, "%s", l.error.message);
}
