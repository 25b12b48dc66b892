#include "runtime/api/call.h"

#include "support/plain_locale.h"
#include "support/threads.h"

void call_refuse(public_call *call, lockstep_status status, const char *message) {
    error_set(&call->error, status, "%s", message);
    longjmp(call->guard.escape, 1);
}

arena *call_on(public_call *call, arena *kept) {
    if (!kept)
        call_refuse(call, LOCKSTEP_NO_MEMORY, "out of memory");
    if (!call->host_locale) {
        call->host_locale = use_plain_locale();
        threads_keep();
    }
    call->guarded = kept;
    arena_enter(kept, &call->guard, &call->error);
    call->scratch = arena_child(kept);
    return call->scratch;
}

arena *call_create(public_call *call) {
    call->created = arena_create();
    call_on(call, call->created);
    return call->created;
}

arena *call_scratch(public_call *call) {
    /* Freeing the new arena frees its child too. */
    call->scratch = call_create(call);
    call->created = NULL;
    return call->scratch;
}

lockstep_status call_end(public_call *call, lockstep_error *error) {
    const bool ok = call->error.status == LOCKSTEP_OK;
    if (ok)
        arena_done(call->guarded);
    arena_free(call->scratch);
    if (!ok)
        arena_free(call->created);
    if (call->host_locale) {
        threads_release();
        uselocale(call->host_locale);
    }
    return error_finish(error, &call->error, ok);
}
