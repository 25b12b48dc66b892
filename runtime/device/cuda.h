/* The CUDA driver and NVRTC, opened at run time so that Lockstep builds and starts without them. */
#ifndef RUNTIME_DEVICE_CUDA_H
#define RUNTIME_DEVICE_CUDA_H

#include "runtime/device/files.h"

/* Every handle of the driver is a pointer, and so is a device address on a 64-bit machine. */
typedef struct cuda_driver {
    int version; /* 13000 for CUDA 13.0 */
    int gpu_count;
    int (*init)(unsigned);
    int (*driver_version)(int *);
    int (*error_text)(int, const char **);
    int (*device_count)(int *);
    int (*device_get)(int *, int);
    int (*device_name)(char *, int, int);
    int (*device_attribute)(int *, int, int);
    int (*context_retain)(void **, int);
    int (*context_release)(int);
    int (*context_push)(void *);
    int (*context_pop)(void **);
    int (*memory_info)(size_t *, size_t *);
    int (*alloc)(void **, size_t);
    int (*free)(void *);
    int (*alloc_host)(void **, size_t);
    int (*free_host)(void *);
    int (*upload)(void *, const void *, size_t, void *);
    int (*download)(void *, const void *, size_t, void *);
    int (*move)(void *, const void *, size_t, void *);
    int (*fill)(void *, unsigned char, size_t, void *);
    int (*stream_create)(void **, unsigned);
    int (*stream_destroy)(void *);
    int (*stream_wait)(void *);
    int (*module_load)(void **, const void *);
    int (*module_unload)(void *);
    int (*module_function)(void **, void *, const char *);
    int (*function_attribute)(int *, int, void *);
    int (*occupancy)(int *, void *, int, size_t);
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  void *, void **, void **);
} cuda_driver;

enum { CUDA_LOCAL_BYTES = 3 }; /* an attribute of a function */

typedef struct gpu {
    const cuda_driver *driver;
    int handle, multiprocessors, cache_bytes;
    int architecture; /* 90 for sm_90 */
    char name[128];
    void *context; /* the primary one, after gpu_retain */
} gpu;

/* Each of these returns NULL, and says in `why` what is wrong and how to cure it. */
const cuda_driver *cuda_open(arena *a, const char **why);
gpu *gpu_describe(arena *a, const cuda_driver *driver, int ordinal, const char **why);

void gpu_retain(arena *a, gpu *g);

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

/* A cubin, or PTX for a GPU that is newer than the compiler. With `report`, it also gives what
 * ptxas says of registers and spills. */
bytes nvrtc_compile(arena *a, const nvrtc *n, const char *source, int architecture,
                    const char **report);

/* Fills in function pointers from a list of names and offsets. Returns a missing name, or NULL. */
typedef struct library_symbol {
    const char *name;
    size_t offset;
} library_symbol;
const char *library_bind(void *library, void *table, const library_symbol *symbols, size_t count);

#endif
