/* The insides of engines, devices and kernels, for the files of this folder. */
#ifndef RUNTIME_DEVICE_BACKEND_H
#define RUNTIME_DEVICE_BACKEND_H

#include "runtime/device/cuda.h"
#include "runtime/device/device.h"
#include "runtime/device/native.h"

#include <locale.h>
#include <pthread.h>

struct engine {
    arena *arena;
    lockstep_options options;
    bundled_kernels bundled;
    bool long_lived;
    uint64_t batches;
    lockstep_estimate estimate;
    pthread_mutex_t lock;
    int lock_depth;
    locale_t holder_locale; /* from before it took the lock */
    device *devices[DEVICE_GPU + 1];
    bool gave_up_gpu; /* an automatic choice found none to use, and no later one looks again */
    bool sought_compiler;
    const char *compiler; /* for the CPU, or NULL */
    _Atomic uint64_t compile_microseconds;
};

struct device {
    device_kind kind;
    engine *engine;
    const char *name;
    vector_set vectors;
    const char *compiler; /* of DEVICE_COMPILED */
    int gpu_count;
    gpu **gpus;
    const nvrtc *nvrtc; /* NULL if there is none, and kernels can only come from a bundle */
    const char *why_no_nvrtc;
};

typedef struct gpu_function {
    void *module, *function;
    launch_limits limits;
} gpu_function;

struct kernel {
    const device *device;
    kernel_spec spec;
    pthread_mutex_t lock;
    _Atomic bool loaded;
    int lanes;                 /* on the CPU */
    kernel_function *function; /* likewise */
    native_module module;
    gpu_function *on_gpu; /* [gpu_count] */
};

/* Compiles and loads the kernel, unless that is done. */
void kernel_load(arena *a, kernel *k);

#endif
