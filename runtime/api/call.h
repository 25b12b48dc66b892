/* The frame of a public call, which catches the failure of any arena that the call works in.
 *
 *     public_call call = {0};
 *     if (CALL_TRY(&call)) {
 *         arena *a = call_scratch(&call);
 *         ...
 *     }
 *     return call_end(&call, error);
 *
 * The block begins with one of the functions that give it an arena, and must not return. */
#ifndef RUNTIME_API_CALL_H
#define RUNTIME_API_CALL_H

#include "support/arena.h"

#include <locale.h>

typedef struct public_call {
    locale_t host_locale; /* which the thread gets back */
    arena *scratch;       /* freed when the call ends */
    arena *guarded, *created;
    arena_guard guard;
    lockstep_error error;
} public_call;

#define CALL_TRY(call) (setjmp((call)->guard.escape) == 0)

/* For a call that keeps nothing. Returns its scratch. */
arena *call_scratch(public_call *call);
/* For a call on a handle that owns the arena `kept`. Returns its scratch. */
arena *call_on(public_call *call, arena *kept);
/* For a call that makes a handle. Returns the handle's arena, which is freed if the call fails. */
arena *call_create(public_call *call);

/* Fails a call that has no arena yet. */
_Noreturn void call_refuse(public_call *call, lockstep_status status, const char *message);

lockstep_status call_end(public_call *call, lockstep_error *error);

#endif
