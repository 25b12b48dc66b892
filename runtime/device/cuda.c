/* Opens the CUDA driver, describes its GPUs, and turns its errors into messages. */
#include "runtime/device/cuda.h"

#include "runtime/device/library.h"

#include <dlfcn.h>
#include <string.h>

/* The driver's own numbers for errors, attributes and versions. */
enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NO_DEVICE = 100,
    CUDA_LAUNCH_TIMEOUT = 702,
    ATTRIBUTE_MULTIPROCESSORS = 16,
    ATTRIBUTE_CACHE_BYTES = 38,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    OLDEST_DRIVER = 12000
};

#define SYMBOL(field, name, ...) {name, offsetof(cuda_driver, field)},
static const library_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};

static const char *error_text(const cuda_driver *driver, int result) {
    const char *text = NULL;
    return driver->error_text(result, &text) || !text ? "unknown error" : text;
}

const cuda_driver *cuda_open(arena *a, const char **why) {
    cuda_driver *driver = NEW(a, cuda_driver, 1);
    const library_outcome outcome =
        library_bind("libcuda.so.1", RTLD_NOW, driver, symbols, LENGTH(symbols));
    if (outcome == LIBRARY_MISSING) {
        *why = "there is no NVIDIA driver (libcuda.so.1); install version 525 or later";
        return NULL;
    }
    if (outcome != LIBRARY_BOUND || driver->driver_version(&driver->version) ||
        driver->version < OLDEST_DRIVER) {
        *why = "the NVIDIA driver is too old for CUDA 12; install version 525 or later";
        return NULL;
    }
    int result = driver->init(0);
    result = result ? result : driver->device_count(&driver->gpu_count);
    if (!result && driver->gpu_count)
        return driver;
    *why = !result || result == CUDA_NO_DEVICE
               ? "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES"
               : arena_format(a, "the NVIDIA driver does not start (%s); check nvidia-smi",
                              error_text(driver, result));
    return NULL;
}

gpu *gpu_describe(arena *a, const cuda_driver *driver, int ordinal, const char **why) {
    gpu *g = NEW(a, gpu, 1);
    int major = 0, minor = 0;
    if (driver->device_get(&g->handle, ordinal) ||
        driver->device_name(g->name, sizeof g->name, g->handle) ||
        driver->device_attribute(&g->multiprocessors, ATTRIBUTE_MULTIPROCESSORS, g->handle) ||
        driver->device_attribute(&g->cache_bytes, ATTRIBUTE_CACHE_BYTES, g->handle) ||
        driver->device_attribute(&major, ATTRIBUTE_MAJOR, g->handle) ||
        driver->device_attribute(&minor, ATTRIBUTE_MINOR, g->handle)) {
        *why = arena_format(a, "there is no GPU %d: this machine's go from 0 to %d", ordinal,
                            driver->gpu_count - 1);
        return NULL;
    }
    g->driver = driver;
    g->architecture = 10 * major + minor;
    return g;
}

static void release(void *object) {
    const gpu *g = object;
    g->driver->context_release(g->handle);
}

void gpu_retain(arena *a, gpu *g) {
    gpu_check(a, g, g->driver->context_retain(&g->context, g->handle), "starting");
    arena_defer(a, release, g);
}

void gpu_check(arena *a, const gpu *g, int result, const char *doing) {
    if (!result)
        return;
    const char *cure = result == CUDA_LAUNCH_TIMEOUT
                           ? "; a display's watchdog ended the kernel, so try a smaller --chunk"
                       : result == CUDA_OUT_OF_MEMORY ? "; free some of it, or use --device cpu"
                                                      : "";
    arena_fail(a, result == CUDA_OUT_OF_MEMORY ? LOCKSTEP_NO_MEMORY : LOCKSTEP_FAILED,
               "%s failed while %s: %s%s", g->name, doing, error_text(g->driver, result), cure);
}

int gpu_leave(const gpu *g, int result) {
    void *context;
    g->driver->context_pop(&context);
    return result;
}
