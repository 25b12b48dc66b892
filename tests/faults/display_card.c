/* Loaded with LD_PRELOAD and linked to the real driver, to make its GPU seem to drive a display. At
 * exit it prints how many kernels were launched, and how long the longest took. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { ATTRIBUTE_WATCHDOG = 17 };

static long launches;
static double longest;

/* Symbols are sought in this library first, and then in the driver that it is linked to. */
void *dlopen(const char *name, int flags) {
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    Dl_info self;
    if (name && strcmp(name, "libcuda.so.1") == 0 && dladdr(&launches, &self))
        name = self.dli_fname;
    return real(name, flags);
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    int (*real)(int *, int, int) = dlsym(RTLD_NEXT, "cuDeviceGetAttribute");
    *value = 1;
    return attribute == ATTRIBUTE_WATCHDOG ? 0 : real(value, attribute, device);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Under a watchdog, only one thread launches at a time. */
int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **values,
                   void **extra) {
    __typeof__(cuLaunchKernel) *real = dlsym(RTLD_NEXT, "cuLaunchKernel");
    int (*wait)(void *) = dlsym(RTLD_NEXT, "cuStreamSynchronize");
    const double began = now();
    int result = real(function, x, y, z, block_x, block_y, block_z, shared, stream, values, extra);
    result = result ? result : wait(stream);
    const double seconds = now() - began;
    longest = seconds > longest ? seconds : longest;
    launches++;
    return result;
}

__attribute__((destructor)) static void report(void) {
    fprintf(stderr, "display: %ld launches, the longest of %.3f s\n", launches, longest);
}
