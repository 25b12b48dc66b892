/* Finds an NVRTC that suits the driver and the GPU, and compiles CUDA source with it. */
#include "runtime/device/cuda.h"
#include "runtime/device/library.h"
#include "runtime/device/nvrtc_places.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 64, NEWEST_MAJOR = 13, OLDEST_MAJOR = 12 };
/* The oldest GPUs that each of the two compiles for. */
enum { NEWEST_MAJOR_FIRST_ARCHITECTURE = 75, OLDEST_MAJOR_FIRST_ARCHITECTURE = 50 };

#define NVRTC_FUNCTIONS(X)                                                                   \
    X(version, "nvrtcVersion", int *, int *)                                                 \
    X(count_architectures, "nvrtcGetNumSupportedArchs", int *)                               \
    X(list_architectures, "nvrtcGetSupportedArchs", int *)                                   \
    X(create, "nvrtcCreateProgram", void **, const char *, const char *, int, const char **, \
      const char **)                                                                         \
    X(destroy, "nvrtcDestroyProgram", void **)                                               \
    X(compile, "nvrtcCompileProgram", void *, int, const char *const *)                      \
    X(log_size, "nvrtcGetProgramLogSize", void *, size_t *)                                  \
    X(log, "nvrtcGetProgramLog", void *, char *)                                             \
    X(cubin_size, "nvrtcGetCUBINSize", void *, size_t *)                                     \
    X(cubin, "nvrtcGetCUBIN", void *, char *)                                                \
    X(ptx_size, "nvrtcGetPTXSize", void *, size_t *)                                         \
    X(ptx, "nvrtcGetPTX", void *, char *)

struct nvrtc {
    const char *name;
    int major, minor, architecture_count;
    int architectures[MOST_ARCHITECTURES]; /* ascending */
    NVRTC_FUNCTIONS(LIBRARY_FIELD)
};

#define SYMBOL(field, name, ...) {name, offsetof(nvrtc, field)},
static const library_symbol symbols[] = {NVRTC_FUNCTIONS(SYMBOL)};

static bool open_library(const char *path, nvrtc *n) {
    return library_bind(path, RTLD_NOW, n, symbols, n ? LENGTH(symbols) : 0) == LIBRARY_BOUND;
}

static nvrtc *try_path(arena *a, const char *path, int driver_version, int architecture) {
    nvrtc *n = NEW(a, nvrtc, 1);
    if (!open_library(path, n) || n->version(&n->major, &n->minor) ||
        n->count_architectures(&n->architecture_count) || n->architecture_count < 1 ||
        n->architecture_count > MOST_ARCHITECTURES || n->list_architectures(n->architectures))
        return NULL;
    if ((driver_version && n->major > driver_version / 1000) ||
        (architecture && architecture < n->architectures[0]))
        return NULL;
    /* NVRTC opens its built-in functions by bare name, which fails outside the search path. */
    Dl_info place;
    void *inside;
    memcpy(&inside, &n->version, sizeof inside);
    const char *slash = dladdr(inside, &place) ? strrchr(place.dli_fname, '/') : NULL;
    if (slash)
        open_library(arena_format(a, "%.*s/libnvrtc-builtins.so.%d.%d",
                                  (int)(slash - place.dli_fname), place.dli_fname, n->major,
                                  n->minor),
                     NULL);
    n->name = arena_format(a, "NVRTC %d.%d", n->major, n->minor);
    return n;
}

const nvrtc *nvrtc_open(arena *a, int driver_version, int architecture, const char **why) {
    if (architecture && architecture < OLDEST_MAJOR_FIRST_ARCHITECTURE) {
        *why = arena_format(a, "sm_%d is too old for CUDA %d, which needs sm_%d (Maxwell) or later",
                            architecture, OLDEST_MAJOR, OLDEST_MAJOR_FIRST_ARCHITECTURE);
        return NULL;
    }
    const bool old = (driver_version && driver_version < 1000 * NEWEST_MAJOR) ||
                     (architecture && architecture < NEWEST_MAJOR_FIRST_ARCHITECTURE);
    const int newest = old ? OLDEST_MAJOR : NEWEST_MAJOR;
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        for (const char *place = nvrtc_places(a, major); place;) {
            int length = (int)strcspn(place, ":");
            const char *path =
                arena_format(a, "%.*s%slibnvrtc.so.%d", length, place, length ? "/" : "", major);
            const nvrtc *n = try_path(a, path, driver_version, architecture);
            if (n)
                return n;
            place = place[length] ? place + length + 1 : NULL;
        }
    *why = arena_format(a, "NVIDIA's compiler (libnvrtc.so.%s) was not found; %s",
                        old ? "12, which this driver or GPU needs" : "13 or .12",
                        nvrtc_cure(a, newest));
    return NULL;
}

const char *nvrtc_name(const nvrtc *n) {
    return n->name;
}

int nvrtc_major(const nvrtc *n) {
    return n->major;
}

int nvrtc_architecture(arena *a, const char *name) {
    char *end = NULL;
    long architecture = strncmp(name, "sm_", 3) == 0 ? strtol(name + 3, &end, 10) : 0;
    if (architecture < 10 || architecture > 9999 || *end)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "'%s' is no architecture; write one such as sm_90", name);
    return (int)architecture;
}

typedef struct nvrtc_program {
    const nvrtc *compiler;
    void *program;
} nvrtc_program;

static void release(void *object) {
    nvrtc_program *c = object;
    c->compiler->destroy(&c->program);
}

static bytes fetch(arena *a, void *program, int (*size)(void *, size_t *),
                   int (*get)(void *, char *)) {
    size_t length = 0;
    if (size(program, &length))
        length = 0;
    char *data = NEW(a, char, length + 1);
    return (bytes){data, length && !get(program, data) ? length : 0};
}

/* NVRTC has no pragma against contracting, which a source with this line needs: the host may take
 * over that kernel's work, and must get the same bits. */
static const char UNCONTRACTED[] = "#define DOUBLE_DOUBLE 1\n";

bytes nvrtc_compile(arena *a, const nvrtc *n, const char *source, int architecture,
                    const char **report) {
    int nearest = architecture;
    for (int i = 0; i < n->architecture_count; i++)
        nearest = n->architectures[i] <= architecture ? n->architectures[i] : nearest;
    bool native = nearest == architecture;
    if (report && !native)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s has no architecture sm_%d, so it cannot count registers. Such a GPU would "
                   "get PTX for compute_%d, which its driver compiles; sm_%d is the nearest to "
                   "report on",
                   n->name, architecture, nearest, nearest);
    const char *options[5] = {
        arena_format(a, "--gpu-architecture=%s_%d", native ? "sm" : "compute", nearest),
        "--std=c++17"};
    int count = 2;
    if (report)
        options[count++] = "--ptxas-options=-v";
    if (strstr(source, UNCONTRACTED))
        options[count++] = "--fmad=false";
    /* From 12.9 it has a cache of its own, which starts the driver and hides the report. */
    if (100 * n->major + n->minor >= 1209)
        options[count++] = "--no-cache";

    arena *scratch = arena_child(a);
    nvrtc_program *c = NEW(scratch, nvrtc_program, 1);
    c->compiler = n;
    if (n->create(&c->program, source, "kernel.cu", 0, NULL, NULL))
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_defer(scratch, release, c);
    bool failed = n->compile(c->program, count, options);
    const char *log = fetch(a, c->program, n->log_size, n->log).data;
    bytes code = native ? fetch(a, c->program, n->cubin_size, n->cubin)
                        : fetch(a, c->program, n->ptx_size, n->ptx);
    arena_free(scratch);
    if (failed || !code.length)
        arena_fail(a, LOCKSTEP_FAILED, "%s could not compile a kernel for sm_%d:\n%s", n->name,
                   architecture, log);
    if (report)
        *report = log;
    return code;
}
