/* Finds the devices of this machine, and picks one for a job. */
#include "runtime/device/backend.h"

#include "runtime/ahead/bundle.h"
#include "runtime/job/solver.h"
#include "support/text.h"

#include <omp.h>

/* Real operations. Starting a GPU takes a few tenths of a second, in which the interpreter does
 * about GPU_WORK. Compiling for the CPU takes about as long as interpreting COMPILER_WORK, and
 * INSTRUCTION_WORK more for each instruction. */
static const double GPU_WORK = 1.5e9, COMPILER_WORK = 4e9, INSTRUCTION_WORK = 8e6;

/* Both compilers take time quadratic in a function's length, and minutes at this one. */
enum { MOST_COMPILED = 20000 };

static device *new_device(engine *e, device_kind kind) {
    device *d = NEW(engine_arena(e), device, 1);
    *d = (device){.kind = kind, .engine = e, .vectors = native_vectors()};
    return d;
}

static device *open_gpus(engine *e, const char **why) {
    arena *a = engine_arena(e);
    const lockstep_options *o = engine_options(e);
    const cuda_driver *driver = cuda_open(a, why);
    if (!driver)
        return NULL;
    device *d = new_device(e, DEVICE_GPU);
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
    d->bundle = engine_solver(e) ? engine_solver(e)->bundle : NULL;
    for (int i = 0; !d->nvrtc && i < d->gpu_count; i++) {
        const int architecture = d->gpus[i]->architecture;
        if (!d->bundle)
            return NULL;
        if (bundle_serves(engine_solver(e), architecture, driver->version))
            continue;
        *why = arena_format(a,
                            "the bundle has no cubins for sm_%d that suit this release, driver "
                            "and options, and %s",
                            architecture, d->why_no_nvrtc);
        return NULL;
    }
    for (int i = 0; i < d->gpu_count; i++)
        gpu_retain(a, d->gpus[i]);
    d->name = d->gpus[0]->name;
    return d;
}

static device *open_cpu(engine *e, device_kind kind, const char *compiler) {
    device **known = &engine_devices(e)[kind];
    if (*known)
        return *known;
    device *d = new_device(e, kind);
    bool scalar = engine_options(e)->disabled & LOCKSTEP_NO_VECTORS;
    d->compiler = compiler;
    d->name =
        arena_format(engine_arena(e), "%s, %s", scalar ? "one lane" : vector_set_name(d->vectors),
                     compiler ? "compiled" : "interpreted");
    return *known = d;
}

device *device_choose(arena *a, engine *e, double operations, int size) {
    const lockstep_options *o = engine_options(e);
    device **known = engine_devices(e);
    bool compile = o->disabled & LOCKSTEP_NO_INTERPRETER;
    bool forced = o->device == LOCKSTEP_DEVICE_GPU;
    if (forced || (o->device == LOCKSTEP_DEVICE_AUTO && size <= MOST_COMPILED &&
                   (compile || operations > GPU_WORK))) {
        const char *why = NULL;
        if (!known[DEVICE_GPU])
            known[DEVICE_GPU] = open_gpus(e, &why);
        if (known[DEVICE_GPU])
            return known[DEVICE_GPU];
        if (forced)
            arena_fail(a, LOCKSTEP_FAILED, "no GPU can be used: %s", why);
        if (!known[DEVICE_COMPILED] && !known[DEVICE_INTERPRETER])
            engine_note(e, false, "no GPU: %s", why);
    }
    compile |= size <= MOST_COMPILED && operations > COMPILER_WORK + INSTRUCTION_WORK * size;
    if (o->disabled & LOCKSTEP_NO_COMPILER)
        return open_cpu(e, DEVICE_INTERPRETER, NULL);
    const char *compiler = known[DEVICE_COMPILED] ? known[DEVICE_COMPILED]->compiler
                                                  : native_compiler(engine_arena(e));
    if (!compiler && !known[DEVICE_INTERPRETER])
        engine_note(e, compile,
                    "no C compiler was found, so the kernels are interpreted, which is slower on "
                    "large jobs; install gcc or clang, or set LOCKSTEP_CC");
    return compile && compiler ? open_cpu(e, DEVICE_COMPILED, compiler)
                               : open_cpu(e, DEVICE_INTERPRETER, NULL);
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

/* Returns how many GPUs can be used. */
static int describe(arena *a, text *t) {
    const char *why = NULL, *compiler = native_compiler(a);
    const cuda_driver *driver = cuda_open(a, &why);
    int usable = 0;
    for (int i = 0; driver && i < driver->gpu_count; i++) {
        const gpu *g = gpu_describe(a, driver, i, &why);
        const nvrtc *n = g ? nvrtc_open(a, driver->version, g->architecture, &why) : NULL;
        usable += n != NULL;
        if (n)
            text_print(t, "gpu %d: %s, sm_%d, %d multiprocessors, %s\n", i, g->name,
                       g->architecture, g->multiprocessors, nvrtc_name(n));
        else
            text_print(t, "unusable gpu %d: %s\n", i, why);
    }
    if (!driver) {
        text_print(t, "no gpu: %s\n", why);
        const nvrtc *n = nvrtc_open(a, 0, 0, &why);
        text_print(t, "cuda: %s\n", n ? nvrtc_name(n) : why);
    }
    text_print(t, "cpu: %d threads, %s vectors, ", omp_get_max_threads(),
               vector_set_name(native_vectors()));
    if (compiler)
        text_print(t, "compiled by %s\n", compiler);
    else
        text_print(t, "interpreted, which is slower: install gcc or clang to compile\n");
    return usable;
}

static bool describe_guarded(arena *a, char **result, int *usable, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    text *t = NEW(a, text, 1);
    t->arena = a;
    *usable = describe(a, t);
    if (result)
        *result = text_export(t);
    return arena_done(a);
}

static lockstep_status survey(char **result, int *usable, lockstep_error *error) {
    lockstep_error own;
    arena *a = arena_create();
    bool ok = a ? describe_guarded(a, result, usable, &own) : error_no_memory(&own);
    arena_free(a);
    return error_finish(error, &own, ok);
}

lockstep_status lockstep_describe_devices(char **result, lockstep_error *error) {
    int usable;
    return survey(result, &usable, error);
}

int lockstep_gpu_count(void) {
    int usable = 0;
    survey(NULL, &usable, NULL);
    return usable;
}
