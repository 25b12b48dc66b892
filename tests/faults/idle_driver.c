/* Stands in for libcuda.so.1, to test which code is chosen for a GPU. It has one GPU of the
 * architecture in $IDLE_DRIVER_SM, says on standard error what it loads, and runs nothing. */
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
#define ALLOCATES(name)                      \
    int name(void **memory, size_t size) {   \
        return !(*memory = calloc(size, 1)); \
    }

static char handle;

/* clang-format off */
SUCCEEDS(cuInit) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2) SUCCEEDS(cuMemFree_v2) SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuGetErrorString)
GIVES(cuDriverGetVersion, int, 13000) GIVES(cuDeviceGetCount, int, 1) GIVES(cuDeviceGet, int, 0)
GIVES(cuDeviceGetName, char, 'G') GIVES(cuDevicePrimaryCtxRetain, void *, &handle)
GIVES(cuMemGetInfo_v2, size_t, 1 << 28) GIVES(cuStreamCreate, void *, &handle)
GIVES(cuModuleGetFunction, void *, &handle)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
COPIES(cuMemcpyHtoDAsync_v2) COPIES(cuMemcpyDtoHAsync_v2) COPIES(cuMemcpyDtoDAsync_v2)
ALLOCATES(cuMemAlloc_v2) ALLOCATES(cuMemAllocHost_v2)

int cuMemsetD8Async(void *memory, unsigned char value, size_t size) {
    return !memset(memory, value, size);
}
/* clang-format on */

int cuDeviceGetAttribute(int *value, int attribute) {
    enum { MAJOR = 75, MINOR = 76 };
    const int architecture = atoi(getenv("IDLE_DRIVER_SM"));
    *value = attribute == MAJOR ? architecture / 10 : attribute == MINOR ? architecture % 10 : 1;
    return 0;
}

int cuModuleLoadData(void **module, const char *code) {
    fprintf(stderr, "driver: loaded %.3s\n", code + 1);
    *module = &handle;
    return 0;
}
