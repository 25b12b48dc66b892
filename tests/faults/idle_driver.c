/* Stands in for libcuda.so.1, to test which code is chosen for a GPU. It has one GPU of the
 * architecture in $IDLE_DRIVER_SM, says on standard error what it loads, and runs nothing.
 * Its memory is $IDLE_DRIVER_BYTES, or else 256 MiB. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) \
    int name(void) {   \
        return 0;      \
    }
#define GIVES(name, type, value) \
    int name(type result[1]) {   \
        *result = (value);       \
        return 0;                \
    }
#define COPIES(name)                                    \
    int name(void *to, const void *from, size_t size) { \
        return !memmove(to, from, size);                \
    }

enum { OUT_OF_MEMORY = 2 };

static char handle;
static atomic_size_t used;

/* clang-format off */
SUCCEEDS(cuInit) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2) SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuGetErrorString)
GIVES(cuDriverGetVersion, int, 13000) GIVES(cuDeviceGetCount, int, 1) GIVES(cuDeviceGet, int, 0)
GIVES(cuDeviceGetName, char, 'G') GIVES(cuDevicePrimaryCtxRetain, void *, &handle)
GIVES(cuStreamCreateWithPriority, void *, &handle)
GIVES(cuModuleGetFunction, void *, &handle)
GIVES(cuFuncGetAttribute, int, 0)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
COPIES(cuMemcpyHtoDAsync_v2) COPIES(cuMemcpyDtoHAsync_v2) COPIES(cuMemcpyDtoDAsync_v2)

    /* clang-format on */

    /* Kernels that never run must leave zeros behind, even in a build that fills buffers with NaN.
     */
    int cuMemsetD8Async(void *memory, unsigned char value, size_t size) {
    (void)value;
    return !memset(memory, 0, size);
}

int cuDeviceGetAttribute(int *value, int attribute) {
    enum { MAJOR = 75, MINOR = 76 };
    const char *setting = getenv("IDLE_DRIVER_SM");
    const int architecture = setting ? (int)strtol(setting, NULL, 10) : 0;
    *value = attribute == MAJOR ? architecture / 10 : attribute == MINOR ? architecture % 10 : 1;
    return 0;
}

int cuModuleLoadData(void **module, const char *code) {
    fprintf(stderr, "driver: loaded %.3s\n", code + 1);
    *module = &handle;
    return 0;
}

static size_t memory_bytes(void) {
    const char *text = getenv("IDLE_DRIVER_BYTES");
    return text ? strtoull(text, NULL, 10) : 1 << 28;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    *total = memory_bytes();
    *free_bytes = *total - used;
    return 0;
}

int cuMemAllocHost_v2(void **memory, size_t size) {
    return (*memory = calloc(size, 1)) ? 0 : OUT_OF_MEMORY;
}

/* A block's size is kept just before it. */
int cuMemAlloc_v2(void **memory, size_t size) {
    const size_t total = atomic_fetch_add(&used, size) + size;
    size_t *block = total <= memory_bytes() ? calloc(size + 2 * sizeof size, 1) : NULL;
    if (!block) {
        atomic_fetch_sub(&used, size);
        return OUT_OF_MEMORY;
    }
    block[1] = size;
    *memory = block + 2;
    return 0;
}

int cuMemFree_v2(size_t *memory) {
    atomic_fetch_sub(&used, memory[-1]);
    free(memory - 2);
    return 0;
}
