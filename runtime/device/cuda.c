/* Opens the CUDA driver, describes its GPUs, and turns its errors into messages. */
#include "runtime/device/cuda.h"

#include "runtime/device/library.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The driver's own numbers for errors, attributes and versions. */
enum {
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_NOT_INITIALISED = 3,
    CUDA_DEVICE_UNAVAILABLE = 46,
    CUDA_NO_DEVICE = 100,
    CUDA_LAUNCH_TIMEOUT = 702,
    ATTRIBUTE_MULTIPROCESSORS = 16,
    ATTRIBUTE_WATCHDOG = 17,
    ATTRIBUTE_CACHE_BYTES = 38,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    ATTRIBUTE_DOUBLE_SLOWNESS = 87,
    OLDEST_DRIVER = 12000
};

/* A job needs so much for its code and smallest chunks. The driver also sets a stack aside for
 * every thread that a multiprocessor can hold, which is up to 2,048 of a few KB. */
enum { LEAST_FREE_BYTES = 64 << 20, MULTIPROCESSOR_STACK_BYTES = 4 << 20 };

const char CUDA_NO_CARD[] = "this machine has no NVIDIA card";
const char CUDA_FORKED[] = "a process cannot use CUDA if it was forked from one that did";

#define SYMBOL(field, name, ...) {name, offsetof(cuda_driver, field)},
static const library_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};

static const char *error_text(const cuda_driver *driver, int result) {
    const char *text = NULL;
    return driver->error_text(result, &text) || !text ? "unknown error" : text;
}

static bool card_present(void) {
    /* A PCI device's alias has its vendor, which is 10DE for NVIDIA, and its class, 03 for
     * graphics. */
    glob_t aliases = {0};
    bool found = false;
    glob("/sys/bus/pci/devices/*/modalias", GLOB_NOSORT, NULL, &aliases);
    for (size_t i = 0; !found && i < aliases.gl_pathc; i++) {
        FILE *file = fopen(aliases.gl_pathv[i], "re");
        char alias[128];
        found = file && fgets(alias, sizeof alias, file) && strstr(alias, "pci:v000010DE") &&
                strstr(alias, "bc03sc");
        if (file)
            (void)fclose(file);
    }
    globfree(&aliases);
    return found;
}

const cuda_driver *cuda_open(arena *a, const char **why) {
    cuda_driver *driver = NEW(a, cuda_driver, 1);
    const library_outcome outcome =
        library_bind("libcuda.so.1", RTLD_NOW, driver, symbols, LENGTH(symbols));
    if (outcome == LIBRARY_MISSING) {
        *why = card_present()
                   ? "the NVIDIA card has no driver (libcuda.so.1); install version 525 or later"
                   : CUDA_NO_CARD;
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
    if (!result || result == CUDA_NO_DEVICE)
        *why = card_present()
                   ? "the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES"
                   : CUDA_NO_CARD;
    else
        *why =
            arena_format(a, "the NVIDIA driver does not start (%s); %s", error_text(driver, result),
                         result == CUDA_NOT_INITIALISED ? CUDA_FORKED : "check nvidia-smi");
    return NULL;
}

gpu *gpu_describe(arena *a, const cuda_driver *driver, int ordinal, const char **why) {
    gpu *g = NEW(a, gpu, 1);
    int major = 0, minor = 0;
    if (driver->device_get(&g->handle, ordinal) ||
        driver->device_name(g->name, sizeof g->name, g->handle) ||
        driver->device_attribute(&g->multiprocessors, ATTRIBUTE_MULTIPROCESSORS, g->handle) ||
        driver->device_attribute(&g->cache_bytes, ATTRIBUTE_CACHE_BYTES, g->handle) ||
        driver->device_attribute(&g->has_watchdog, ATTRIBUTE_WATCHDOG, g->handle) ||
        driver->device_attribute(&g->double_slowness, ATTRIBUTE_DOUBLE_SLOWNESS, g->handle) ||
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

bool gpu_retain(arena *a, gpu *g, const char **why) {
    const int result = g->driver->context_retain(&g->context, g->handle);
    if (result) {
        *why = arena_format(a, "%s %s (%s); nvidia-smi shows what is using it", g->name,
                            result == CUDA_DEVICE_UNAVAILABLE ? "is busy"
                            : result == CUDA_OUT_OF_MEMORY    ? "is full"
                                                              : "does not start",
                            error_text(g->driver, result));
        return false;
    }
    g->process = getpid();
    arena_defer(a, release, g);
    g->turn = NEW(a, pthread_mutex_t, 1);
    pthread_mutex_init(g->turn, NULL);
    return true;
}

bool gpu_has_room(arena *a, const gpu *g, const char **why) {
    const size_t needed =
        LEAST_FREE_BYTES + (size_t)g->multiprocessors * MULTIPROCESSOR_STACK_BYTES;
    size_t free_bytes = 0, total = 0;
    void *memory = NULL;
    /* A quota or a sticky error shows only when memory is asked for. */
    int result = IN_CONTEXT(g, memory_info(&free_bytes, &total));
    result =
        result || free_bytes < needed ? result : IN_CONTEXT(g, alloc(&memory, LEAST_FREE_BYTES));
    if (!result && memory) {
        IN_CONTEXT(g, free(memory));
        return true;
    }
    *why = result ? arena_format(a, "%s gives no memory (%s); nvidia-smi shows what is using it",
                                 g->name, error_text(g->driver, result))
                  : arena_format(a,
                                 "%s is full: it has %zu MiB of memory free, and should have %zu; "
                                 "nvidia-smi shows what is using it",
                                 g->name, free_bytes >> 20, needed >> 20);
    return false;
}

void gpu_check(arena *a, const gpu *g, int result, const char *doing) {
    if (!result)
        return;
    const char *cure = result == CUDA_LAUNCH_TIMEOUT
                           ? "; a display's watchdog ended the kernel, so use --device cpu, or a "
                             "GPU with no display"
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
