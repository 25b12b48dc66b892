/* The public calls that say which devices this machine has. */
#include "runtime/api/system.h"
#include "runtime/device/device.h"

static void describe(arena *a, void *result) {
    text t = {.arena = a};
    devices_describe(&t);
    if (result)
        *(char **)result = text_export(&t);
}

lockstep_status lockstep_describe_devices(char **result, lockstep_error *error) {
    return scratch_call(describe, (void *)result, error);
}

static void count_gpus(arena *a, void *count) {
    *(int *)count = devices_describe(&(text){.arena = a});
}

int lockstep_gpu_count(void) {
    int gpus = 0;
    scratch_call(count_gpus, &gpus, NULL);
    return gpus;
}
