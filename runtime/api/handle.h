/* Public calls that make or change a handle which owns an arena. */
#ifndef RUNTIME_API_HANDLE_H
#define RUNTIME_API_HANDLE_H

#include "support/arena.h"

/* What the handle keeps goes in `kept`. `scratch` is freed when the call ends. */
typedef void handle_body(arena *kept, arena *scratch, void *context);

/* Runs the body as one public call, in the C locale. */
lockstep_status handle_call(arena *kept, handle_body *body, void *context, lockstep_error *error);

/* The same on a new arena, which is freed if the call fails. */
lockstep_status handle_create(handle_body *body, void *context, lockstep_error *error);

#endif
