/* The CUDA driver and NVRTC, opened at run time so that Lockstep builds and starts without them. */
#ifndef RUNTIME_DEVICE_CUDA_H
#define RUNTIME_DEVICE_CUDA_H

#include "runtime/device/files.h"

#include <pthread.h>
#include <sys/types.h>

/* A library's functions are listed once, as X(field, symbol, parameters). Each returns an int. */
#define LIBRARY_FIELD(field, name, ...) int (*field)(__VA_ARGS__);

/* Every handle of the driver is a pointer, and so is a device address on a 64-bit machine. dlsym
 * skips the renaming in CUDA's header, so each version is asked for by its full name. */
#define CUDA_FUNCTIONS(X)                                                                   \
    X(init, "cuInit", unsigned)                                                             \
    X(driver_version, "cuDriverGetVersion", int *)                                          \
    X(error_text, "cuGetErrorString", int, const char **)                                   \
    X(device_count, "cuDeviceGetCount", int *)                                              \
    X(device_get, "cuDeviceGet", int *, int)                                                \
    X(device_name, "cuDeviceGetName", char *, int, int)                                     \
    X(device_attribute, "cuDeviceGetAttribute", int *, int, int)                            \
    X(context_retain, "cuDevicePrimaryCtxRetain", void **, int)                             \
    X(context_release, "cuDevicePrimaryCtxRelease_v2", int)                                 \
    X(context_push, "cuCtxPushCurrent_v2", void *)                                          \
    X(context_pop, "cuCtxPopCurrent_v2", void **)                                           \
    X(memory_info, "cuMemGetInfo_v2", size_t *, size_t *)                                   \
    X(alloc, "cuMemAlloc_v2", void **, size_t)                                              \
    X(free, "cuMemFree_v2", void *)                                                         \
    X(alloc_host, "cuMemAllocHost_v2", void **, size_t)                                     \
    X(free_host, "cuMemFreeHost", void *)                                                   \
    X(upload, "cuMemcpyHtoDAsync_v2", void *, const void *, size_t, void *)                 \
    X(download, "cuMemcpyDtoHAsync_v2", void *, const void *, size_t, void *)               \
    X(move, "cuMemcpyDtoDAsync_v2", void *, const void *, size_t, void *)                   \
    X(fill, "cuMemsetD8Async", void *, unsigned char, size_t, void *)                       \
    X(stream_create, "cuStreamCreateWithPriority", void **, unsigned, int)                  \
    X(stream_destroy, "cuStreamDestroy_v2", void *)                                         \
    X(stream_wait, "cuStreamSynchronize", void *)                                           \
    X(module_load, "cuModuleLoadData", void **, const void *)                               \
    X(module_unload, "cuModuleUnload", void *)                                              \
    X(module_function, "cuModuleGetFunction", void **, void *, const char *)                \
    X(function_attribute, "cuFuncGetAttribute", int *, int, void *)                         \
    X(function_set, "cuFuncSetAttribute", void *, int, int)                                 \
    X(occupancy, "cuOccupancyMaxActiveBlocksPerMultiprocessor", int *, void *, int, size_t) \
    X(launch, "cuLaunchKernel", void *, unsigned, unsigned, unsigned, unsigned, unsigned,   \
      unsigned, unsigned, void *, void **, void **)

typedef struct cuda_driver {
    int version; /* 13000 for CUDA 13.0 */
    int gpu_count;
    CUDA_FUNCTIONS(LIBRARY_FIELD)
} cuda_driver;

enum { CUDA_LOCAL_BYTES = 3, CUDA_MOST_SHARED_BYTES = 8 }; /* attributes of a function */

typedef struct gpu {
    const cuda_driver *driver;
    int handle, multiprocessors, cache_bytes;
    int architecture;    /* 90 for sm_90 */
    int double_slowness; /* how many times faster single precision is than double */
    int has_watchdog;
    pthread_mutex_t
        *turn;     /* with a watchdog: held while a kernel runs, so that none slows another */
    pid_t process; /* that retained it */
    char name[128];
    void *context; /* the primary one, after gpu_retain */
} gpu;

/* Two of the reasons below. The first is no fault, and is known by its address. */
extern const char CUDA_NO_CARD[], CUDA_FORKED[];

/* Each of these returns NULL or false, and says in `why` what is wrong and how to cure it. */
const cuda_driver *cuda_open(arena *a, const char **why);
gpu *gpu_describe(arena *a, const cuda_driver *driver, int ordinal, const char **why);
bool gpu_retain(arena *a, gpu *g, const char **why);
/* Whether a retained GPU has the memory free to take any job, in chunks if need be. */
bool gpu_has_room(arena *a, const gpu *g, const char **why);

/* Fails `a` if a driver call did; with LOCKSTEP_NO_MEMORY if that was the cause. */
void gpu_check(arena *a, const gpu *g, int result, const char *doing);

/* Makes a driver call in the GPU's context, and leaves the thread's own context as it was. */
int gpu_leave(const gpu *g, int result);
#define IN_CONTEXT(g, call) \
    ((g)->driver->context_push((g)->context), gpu_leave(g, (g)->driver->call))

typedef struct nvrtc nvrtc;

/* The newest NVRTC that suits a driver version and an architecture; either may be 0 for any. */
const nvrtc *nvrtc_open(arena *a, int driver_version, int architecture, const char **why);
const char *nvrtc_name(const nvrtc *n);
int nvrtc_major(const nvrtc *n);

/* 90 for "sm_90". Fails on any other form. */
int nvrtc_architecture(arena *a, const char *name);

/* A cubin, or PTX for a GPU that is newer than the compiler. With `report`, it gives what ptxas
 * says of a cubin's registers and spills, and fails for such a GPU. */
bytes nvrtc_compile(arena *a, const nvrtc *n, const char *source, int architecture,
                    const char **report);

#endif
