/* The public calls that say which devices this machine has. */
#include "runtime/api/call.h"
#include "runtime/device/device.h"

static lockstep_status describe(char **result, int *gpus, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call)) {
        text t = {.arena = call_scratch(&call)};
        *gpus = devices_describe(&t);
        if (result)
            *result = text_export(&t);
    }
    return call_end(&call, error);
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
