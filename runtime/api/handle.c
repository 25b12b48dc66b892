#include "runtime/api/handle.h"

#include "support/plain_locale.h"

static bool run_guarded(arena *kept, arena **scratch, handle_body *body, void *context,
                        lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(kept, &guard, error))
        return false;
    *scratch = arena_child(kept);
    use_plain_locale(*scratch);
    body(kept, *scratch, context);
    return arena_done(kept);
}

lockstep_status handle_call(arena *kept, handle_body *body, void *context, lockstep_error *error) {
    lockstep_error own;
    arena *scratch = NULL;
    const bool ok = kept ? run_guarded(kept, &scratch, body, context, &own) : error_no_memory(&own);
    arena_free(scratch);
    return error_finish(error, &own, ok);
}

lockstep_status handle_create(handle_body *body, void *context, lockstep_error *error) {
    arena *kept = arena_create();
    const lockstep_status status = handle_call(kept, body, context, error);
    if (status != LOCKSTEP_OK)
        arena_free(kept);
    return status;
}
