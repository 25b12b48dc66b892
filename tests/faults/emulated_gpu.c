/* Stands in for libcuda.so.1 and for libnvrtc. It compiles each kernel with the C compiler and runs
 * it on the CPU, so a job gives real roots by way of all the host's code for a GPU. The GPU is
 * described by variables:
 *
 *   GPU_SM, GPU_DRIVER             its architecture (90) and the driver's CUDA version (13000)
 *   GPU_MULTIPROCESSORS, GPU_L2    (2), and the bytes of its cache (6 MiB)
 *   GPU_WATCHDOG, GPU_SLOWNESS     (0), and how much slower double precision is (2)
 *   GPU_STACK                      the bytes of each thread's local memory (0)
 *   GPU_FREE_MIB, GPU_QUOTA_MIB    the memory said to be free (4096), and the most that it gives at
 * once GPU_RETAIN_ERROR               what making a context returns (0) GPU_LOG a file that gets a
 * line for each launch GPU_CUBINS                     a folder in which compiled kernels are kept
 *
 * Like the real driver, it refuses to work in a process forked from one that started it. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUT_OF_MEMORY = 2, NOT_INITIALISED = 3, INVALID_IMAGE = 200, PATH_BYTES = 4096 };

static pid_t owner;

static long setting(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static int outcome(void) {
    return owner && owner != getpid() ? NOT_INITIALISED : 0;
}

#define SUCCEEDS(name)    \
    int name(void) {      \
        return outcome(); \
    }
#define GIVES(name, type, value) \
    int name(type result[1]) {   \
        *result = (value);       \
        return 0;                \
    }
#define COPIES(name)                                    \
    int name(void *to, const void *from, size_t size) { \
        memmove(to, from, size);                        \
        return outcome();                               \
    }

/* ---- The driver ---- */

SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuFuncSetAttribute)
GIVES(cuDriverGetVersion, int, (int)setting("GPU_DRIVER", 13000))
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceGet, int, 0)
GIVES(cuStreamCreateWithPriority, void *, &owner)
GIVES(cuFuncGetAttribute, int, (int)setting("GPU_STACK", 0))
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 2)
COPIES(cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoHAsync_v2)
COPIES(cuMemcpyDtoDAsync_v2)

int cuInit(void) {
    owner = owner ? owner : getpid();
    return outcome();
}

int cuGetErrorString(int error, const char **text) {
    *text = error == OUT_OF_MEMORY ? "out of memory" : "an emulated error";
    return 0;
}

int cuDeviceGetName(char *name, int room) {
    return snprintf(name, (size_t)room, "Emulated GPU") < 0;
}

int cuDeviceGetAttribute(int *value, int attribute) {
    *value = (int)(attribute == 16   ? setting("GPU_MULTIPROCESSORS", 2)
                   : attribute == 17 ? setting("GPU_WATCHDOG", 0)
                   : attribute == 38 ? setting("GPU_L2", 6 << 20)
                   : attribute == 75 ? setting("GPU_SM", 90) / 10
                   : attribute == 76 ? setting("GPU_SM", 90) % 10
                   : attribute == 87 ? setting("GPU_SLOWNESS", 2)
                                     : 0);
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context) {
    *context = &owner;
    return (int)setting("GPU_RETAIN_ERROR", 0);
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    *free_bytes = *total = (size_t)setting("GPU_FREE_MIB", 4096) << 20;
    return outcome();
}

int cuMemAllocHost_v2(void **memory, size_t size) {
    return (*memory = malloc(size)) ? 0 : OUT_OF_MEMORY;
}

int cuMemAlloc_v2(void **memory, size_t size) {
    const bool allowed = size <= (size_t)setting("GPU_QUOTA_MIB", 4096) << 20;
    return allowed ? cuMemAllocHost_v2(memory, size) : OUT_OF_MEMORY;
}

int cuMemFreeHost(void *memory) {
    free(memory);
    return 0;
}

int cuMemFree_v2(void *memory) {
    return cuMemFreeHost(memory);
}

int cuMemsetD8Async(void *memory, unsigned char value, size_t size) {
    memset(memory, value, size);
    return outcome();
}

/* A cubin is the path of a shared library. */
int cuModuleLoadData(void **module, const char *code) {
    return (*module = dlopen(code, RTLD_NOW)) ? outcome() : INVALID_IMAGE;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    return (*function = dlsym(module, name)) ? 0 : INVALID_IMAGE;
}

int cuLaunchKernel(void *function, unsigned blocks, unsigned y, unsigned z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream,
                   void **values) {
    (void)y, (void)z, (void)block_y, (void)block_z, (void)shared, (void)stream;
    const uint64_t count = *(const uint64_t *)values[1], first = *(const uint64_t *)values[2];
    const char *path = getenv("GPU_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    Dl_info about;
    if (log && dladdr(function, &about))
        fprintf(log, "%s %s %u %u %llu\n", about.dli_sname, strrchr(about.dli_fname, '.') + 1,
                blocks, threads, (unsigned long long)first);
    if (log)
        fclose(log);
    void (*entry)(const void *, const void *, uint64_t, uint64_t);
    memcpy(&entry, &function, sizeof entry);
    entry(NULL, values[0], first, count);
    return outcome();
}

/* ---- The compiler ---- */

SUCCEEDS(nvrtcGetProgramLog)
GIVES(nvrtcGetNumSupportedArchs, int, 1)
GIVES(nvrtcGetSupportedArchs, int, 50)

int nvrtcVersion(int *major, int *minor) {
    *major = 12, *minor = 0;
    return 0;
}

int nvrtcGetProgramLogSize(void *program, size_t *size) {
    (void)program;
    *size = 0;
    return 0;
}

/* A program is the path of its library, whose suffix is the kernel's arithmetic. */
int nvrtcCreateProgram(char **program, const char *source) {
    uint64_t hash = 0;
    for (const char *c = source; *c; c++)
        hash = hash * 1099511628211U + (unsigned char)*c;
    const char *arithmetic = strstr(source, "#define DOUBLE_DOUBLE 1\n") ? "wide"
                             : strstr(source, "#define SINGLE 1\n")      ? "single"
                                                                         : "double";
    *program = calloc(PATH_BYTES, 1);
    if (!*program)
        return 1;
    snprintf(*program, PATH_BYTES, "%s/%llx.%s", getenv("GPU_CUBINS"), (unsigned long long)hash,
             arithmetic);
    if (access(*program, F_OK) == 0)
        return 0;
    char command[3 * PATH_BYTES];
    snprintf(command, sizeof command,
             "cc -xc -std=gnu11 -O1 -w -fPIC -shared - -lm -o '%s'$$ && mv '%s'$$ '%s'", *program,
             *program, *program);
    FILE *compiler = popen(command, "we"); /* NOLINT(cert-env33-c): a test's own command */
    if (compiler)
        fputs(source, compiler);
    return !compiler || pclose(compiler);
}

SUCCEEDS(nvrtcCompileProgram)

int nvrtcDestroyProgram(char **program) {
    return cuMemFreeHost(*program);
}

int nvrtcGetPTXSize(const char *program, size_t *size) {
    *size = strlen(program) + 1;
    return 0;
}

int nvrtcGetPTX(const char *program, char *code) {
    memcpy(code, program, strlen(program) + 1);
    return 0;
}

int nvrtcGetCUBINSize(const char *program, size_t *size) {
    return nvrtcGetPTXSize(program, size);
}

int nvrtcGetCUBIN(const char *program, char *code) {
    return nvrtcGetPTX(program, code);
}
