/* The public calls that say which devices this machine has. */
#include "runtime/device/device.h"

static bool describe_guarded(arena *a, char **result, int *gpus, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    text *t = NEW(a, text, 1);
    t->arena = a;
    *gpus = devices_describe(t);
    if (result)
        *result = text_export(t);
    return arena_done(a);
}

static lockstep_status describe(char **result, int *gpus, lockstep_error *error) {
    lockstep_error own;
    arena *a = arena_create();
    bool ok = a ? describe_guarded(a, result, gpus, &own) : error_no_memory(&own);
    arena_free(a);
    return error_finish(error, &own, ok);
}

lockstep_status lockstep_describe_devices(char **result, lockstep_error *error) {
    int gpus;
    return describe(result, &gpus, error);
}

int lockstep_gpu_count(void) {
    int gpus = 0;
    describe(NULL, &gpus, NULL);
    return gpus;
}
