/* Finds the devices of this machine, and picks one for a job. */
#include "runtime/device/backend.h"

#include "runtime/device/bundle.h"
#include "runtime/device/source.h"
#include "support/threads.h"

#include <math.h>
#include <unistd.h>

/* ---- The constants that choose a device ----
 *
 * The interpreter starts at once, and the other back ends are faster but take time to start. Each
 * of those times is given as the real operations that the interpreter would do meanwhile, and a job
 * gets a faster back end if it has more operations than that. */

/* Starting a GPU takes a few tenths of a second. */
static const double GPU_START_WORK = 1.5e9;
/* Running the C compiler has a fixed cost, and one for each instruction of the largest program. */
static const double COMPILER_START_WORK = 4e9, COMPILER_INSTRUCTION_WORK = 8e6;
/* NVRTC and the C compilers take time quadratic in a function's length, and minutes at this one. */
enum { MOST_COMPILED_INSTRUCTIONS = 20000 };

static device *new_device(arena *a, engine *e, device_kind kind) {
    device *d = NEW(a, device, 1);
    *d = (device){.kind = kind, .engine = e, .vectors = native_vectors()};
    return d;
}

static bool bundle_suffices(arena *scratch, const bundled_kernels *kernels, const gpu *g) {
    int count;
    const kernel_spec *specs = kernels->needed(kernels->context, g->architecture, &count);
    for (int k = 0; k < count; k++) {
        const char *source = kernel_source(scratch, &specs[k], 1);
        if (!bundle_find(kernels->bundle, source, g->architecture, g->driver->version).data)
            return false;
    }
    return count > 0;
}

static device *open_gpus(arena *a, arena *scratch, engine *e, bool optional, const char **why) {
    const lockstep_options *o = engine_options(e);
    const cuda_driver *driver = cuda_open(a, why);
    if (!driver)
        return NULL;
    device *d = new_device(a, e, DEVICE_GPU);
    d->gpus = NEW(a, gpu *, o->gpu_count);
    d->gpu_count = o->gpu_count;
    int oldest = 0;
    for (int i = 0; i < d->gpu_count; i++) {
        d->gpus[i] = gpu_describe(a, driver, o->gpus[i], why);
        if (!d->gpus[i])
            return NULL;
        oldest = !i || d->gpus[i]->architecture < oldest ? d->gpus[i]->architecture : oldest;
    }
    d->nvrtc = nvrtc_open(a, driver->version, oldest, &d->why_no_nvrtc);
    *why = d->why_no_nvrtc;
    for (int i = 0; !d->nvrtc && i < d->gpu_count; i++) {
        if (!e->bundled.bundle)
            return NULL;
        if (bundle_suffices(scratch, &e->bundled, d->gpus[i]))
            continue;
        *why = arena_format(a,
                            "the bundle has no cubins for sm_%d that suit this release, driver "
                            "and options, and %s",
                            d->gpus[i]->architecture, d->why_no_nvrtc);
        return NULL;
    }
    for (int i = 0; i < d->gpu_count; i++)
        if (!gpu_retain(a, d->gpus[i], why) || (optional && !gpu_has_room(a, d->gpus[i], why)))
            return NULL;
    d->name = d->gpus[0]->name;
    return d;
}

static device *open_cpu(engine *e, device_kind kind, const char *compiler) {
    device **known = &e->devices[kind];
    if (*known)
        return *known;
    device *d = new_device(e->arena, e, kind);
    bool scalar = engine_options(e)->disabled & LOCKSTEP_NO_VECTORS;
    d->compiler = compiler;
    d->name = arena_format(e->arena, "%s, %s", scalar ? "one lane" : vector_set_name(d->vectors),
                           compiler ? "compiled" : "interpreted");
    return *known = d;
}

static void release_gpus(void *own) {
    arena_free(own);
}

/* A GPU that is refused is let go of at once, since it may be short of memory. */
static device *find_gpus(arena *a, engine *e, bool optional, const char **why) {
    device **known = &e->devices[DEVICE_GPU];
    if (*known && (*known)->gpus[0]->process != getpid()) {
        *why = CUDA_FORKED;
        return *known = NULL;
    }
    if (*known)
        return *known;
    arena *own = arena_child(a);
    device *d = open_gpus(own, a, e, optional, why);
    if (!d) {
        *why = *why == CUDA_NO_CARD ? *why : arena_format(a, "%s", *why);
        arena_free(own);
        return NULL;
    }
    /* As a child of the engine's arena it would go first, before the kernels and streams on it. */
    arena_adopt(NULL, own);
    arena_defer(e->arena, release_gpus, own);
    return *known = d;
}

device *device_choose(arena *a, engine *e, double operations, int size) {
    const lockstep_options *o = engine_options(e);
    const bool forced = o->device == LOCKSTEP_DEVICE_GPU;
    const bool repays = o->device == LOCKSTEP_DEVICE_AUTO && size <= MOST_COMPILED_INSTRUCTIONS &&
                        (o->disabled & LOCKSTEP_NO_INTERPRETER || operations > GPU_START_WORK);
    const bool optional = !forced && isfinite(operations);
    if ((!forced && !repays) || (optional && e->gave_up_gpu))
        return device_choose_cpu(e, operations, size);
    const char *why = NULL;
    device *d = find_gpus(a, e, optional, &why);
    if (d)
        return d;
    if (forced)
        arena_fail(a, LOCKSTEP_FAILED, "no GPU can be used: %s%s", why,
                   why == CUDA_NO_CARD ? "; install one and its driver, or use the CPU" : "");
    e->gave_up_gpu = true;
    if (why != CUDA_NO_CARD)
        engine_note(e, false, "no GPU, so the CPU is used: %s", why);
    return device_choose_cpu(e, operations, size);
}

device *device_choose_cpu(engine *e, double operations, int size) {
    const lockstep_options *o = engine_options(e);
    device **known = e->devices;
    bool compile = o->disabled & LOCKSTEP_NO_INTERPRETER;
    compile |= size <= MOST_COMPILED_INSTRUCTIONS &&
               operations > COMPILER_START_WORK + COMPILER_INSTRUCTION_WORK * size;
    if (o->disabled & LOCKSTEP_NO_COMPILER)
        return open_cpu(e, DEVICE_INTERPRETER, NULL);
    /* Searching the PATH takes longer than solving a small instance. */
    if (!e->sought_compiler)
        e->compiler = native_compiler(e->arena);
    e->sought_compiler = true;
    const char *compiler = e->compiler;
    if (!compiler && !known[DEVICE_INTERPRETER])
        engine_note(e, compile,
                    "no C compiler was found, so the kernels are interpreted, which is slower on "
                    "large jobs; install gcc or clang, or set LOCKSTEP_CC");
    return compile && compiler ? open_cpu(e, DEVICE_COMPILED, compiler)
                               : open_cpu(e, DEVICE_INTERPRETER, NULL);
}

device *device_host(const device *d) {
    return open_cpu(d->engine, DEVICE_INTERPRETER, NULL);
}

int device_host_threads(const device *d) {
    return engine_options(d->engine)->threads;
}

const lockstep_options *device_options(const device *d) {
    return engine_options(d->engine);
}

int device_architecture(const device *d) {
    int oldest = -1;
    for (int i = 0; i < d->gpu_count; i++)
        oldest = !i || d->gpus[i]->architecture < oldest ? d->gpus[i]->architecture : oldest;
    return oldest;
}

int device_double_slowness(const device *d) {
    return d->gpu_count && d->gpus[0]->double_slowness > 2 ? d->gpus[0]->double_slowness : 2;
}

bool device_has_watchdog(const device *d) {
    for (int i = 0; i < d->gpu_count; i++)
        if (d->gpus[i]->has_watchdog)
            return true;
    return false;
}

device_kind device_kind_of(const device *d) {
    return d->kind;
}

const char *device_name(const device *d) {
    return d->name;
}

size_t device_free_bytes(arena *a, const device *d) {
    size_t least = SIZE_MAX;
    for (int i = 0; i < d->gpu_count; i++) {
        size_t free_bytes, total;
        const gpu *g = d->gpus[i];
        gpu_check(a, g, IN_CONTEXT(g, memory_info(&free_bytes, &total)), "counting its memory");
        least = free_bytes < least ? free_bytes : least;
    }
    return least;
}

int devices_describe(text *t) {
    arena *a = t->arena;
    const char *why = NULL, *compiler = native_compiler(a);
    const cuda_driver *driver = cuda_open(a, &why);
    int usable = 0;
    for (int i = 0; driver && i < driver->gpu_count; i++) {
        const gpu *g = gpu_describe(a, driver, i, &why);
        const nvrtc *n = g ? nvrtc_open(a, driver->version, g->architecture, &why) : NULL;
        usable += n != NULL;
        if (n)
            text_print(t, "gpu %d: %s, sm_%d, %d multiprocessors, FP64 at 1/%d of FP32, %s%s\n", i,
                       g->name, g->architecture, g->multiprocessors, g->double_slowness,
                       g->has_watchdog ? "a display's watchdog, " : "", nvrtc_name(n));
        else
            text_print(t, "unusable gpu %d: %s\n", i, why);
    }
    if (!driver) {
        text_print(t, "no gpu: %s\n", why);
        const nvrtc *n = nvrtc_open(a, 0, 0, &why);
        text_print(t, "cuda: %s\n", n ? nvrtc_name(n) : why);
    }
    text_print(t, "cpu: %d threads, %s vectors, ", threads_available(),
               vector_set_name(native_vectors()));
    if (compiler)
        text_print(t, "compiled by %s\n", compiler);
    else
        text_print(t, "interpreted, which is slower: install gcc or clang to compile\n");
    return usable;
}
