/* Turns a kernel's spec into code that can be launched, through the cache. */
#include "compiler/codegen/emit.h"
#include "runtime/device/backend.h"
#include "runtime/device/bundle.h"
#include "runtime/device/cache.h"
#include "runtime/device/source.h"

#include <string.h>

static void release(void *object) {
    kernel *k = object;
    for (int i = 0; i < k->device->gpu_count; i++)
        if (k->on_gpu[i].module)
            IN_CONTEXT(k->device->gpus[i], module_unload(k->on_gpu[i].module));
    native_unload(&k->module);
    pthread_mutex_destroy(&k->lock);
}

static bool has_programs(const kernel_spec *spec) {
    for (int i = 0; i < MOST_PROGRAMS; i++)
        if (spec->program_names[i])
            return true;
    return false;
}

static bool is_interpreted(const device *d, const kernel_spec *spec) {
    if (d->kind != DEVICE_COMPILED)
        return d->kind == DEVICE_INTERPRETER;
    /* Without generated code, compiling has nothing to add to the kernel that is built in. */
    return spec->seldom_used || !has_programs(spec);
}

kernel *kernel_create(arena *a, device *d, const kernel_spec *spec) {
    kernel *k = NEW(a, kernel, 1);
    k->device = d;
    k->spec = *spec;
    k->on_gpu = NEW(a, gpu_function, d->gpu_count);
    const bool vectors = d->kind != DEVICE_GPU && spec->geometry.form != LAUNCH_SCALAR &&
                         !(engine_options(d->engine)->disabled & LOCKSTEP_NO_VECTORS);
    if (is_interpreted(d, spec)) {
        k->function = vectors ? spec->interpreted_vectors[d->vectors] : spec->interpreted;
        if (spec->arithmetic == ARITHMETIC_SINGLE)
            k->spec.arithmetic = ARITHMETIC_DOUBLE;
        for (int i = 0; arithmetic_of(spec->arithmetic)->listed && i < MOST_PROGRAMS; i++)
            if (spec->program_names[i])
                k->spec.model.listings[i] = listing_create(a, spec->model.programs[i]);
    }
    k->lanes =
        vectors ? vector_set_bytes(d->vectors) / arithmetic_of(k->spec.arithmetic)->bytes : 1;
    k->loaded = k->function != NULL;
    pthread_mutex_init(&k->lock, NULL);
    arena_defer(a, release, k);
    return k;
}

static bytes key_of(arena *a, const char *identity, const char *source) {
    const char *key = arena_format(a, "%s\n%s", identity, source);
    return (bytes){key, strlen(key)};
}

static void load_on_cpu(arena *a, kernel *k, const char *entry) {
    const device *d = k->device;
    const char *source = kernel_source(a, &k->spec, k->lanes);
    bytes key = key_of(a, native_identity(a, d->compiler, d->vectors), source);
    bytes code = cache_read(a, d->engine, "so", key);
    if (!code.data) {
        code = native_compile(a, d->compiler, d->vectors, source);
        cache_write(a, d->engine, "so", key, code);
    }
    void *address = native_load(a, &k->module, code, entry);
    memcpy(&k->function, &address, sizeof address);
}

static bytes gpu_code(arena *a, const device *d, const char *source, int architecture) {
    const bytes ready =
        bundle_find(d->engine->bundled.bundle, source, architecture, d->gpus[0]->driver->version);
    if (ready.data)
        return ready;
    if (!d->nvrtc)
        arena_fail(a, LOCKSTEP_FAILED,
                   "this job needs a kernel that the bundle lacks, so it must run on the CPU: %s",
                   d->why_no_nvrtc);
    bytes key = key_of(a, arena_format(a, "%s sm_%d", nvrtc_name(d->nvrtc), architecture), source);
    bytes code = cache_read(a, d->engine, "cubin", key);
    if (!code.data) {
        code = nvrtc_compile(a, d->nvrtc, source, architecture, NULL);
        cache_write(a, d->engine, "cubin", key, code);
    }
    return code;
}

static void load_on_gpus(arena *a, kernel *k, const char *entry) {
    const device *d = k->device;
    const char *source = kernel_source(a, &k->spec, 1);
    const int block = launch_block(k->spec.geometry), board = k->spec.geometry.board_bytes;
    bytes code = {0};
    for (int i = 0; i < d->gpu_count; i++) {
        const gpu *g = d->gpus[i];
        gpu_function *f = &k->on_gpu[i];
        if (!i || g->architecture != d->gpus[i - 1]->architecture)
            code = gpu_code(a, d, source, g->architecture);
        f->limits =
            (launch_limits){.multiprocessors = g->multiprocessors, .cache_bytes = g->cache_bytes};
        int *blocks = &f->limits.resident_blocks, *local_bytes = &f->limits.local_bytes;
        int result = f->module ? 0 : IN_CONTEXT(g, module_load(&f->module, code.data));
        if (!result)
            result = IN_CONTEXT(g, module_function(&f->function, f->module, entry));
        if (!result && board)
            result = IN_CONTEXT(g, function_set(f->function, CUDA_MOST_SHARED_BYTES, board));
        if (!result)
            result = IN_CONTEXT(g, occupancy(blocks, f->function, block, (size_t)board));
        if (!result)
            result = IN_CONTEXT(g, function_attribute(local_bytes, CUDA_LOCAL_BYTES, f->function));
        gpu_check(a, g, result, "loading a kernel");
    }
}

static bool load_guarded(arena *scratch, kernel *k, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(scratch, &guard, error))
        return false;
    const char *entry = arena_format(scratch, "%s_entry", k->spec.name);
    if (k->device->kind == DEVICE_GPU)
        load_on_gpus(scratch, k, entry);
    else
        load_on_cpu(scratch, k, entry);
    k->loaded = true;
    return arena_done(scratch);
}

/* Returns the seconds that it took, or 0 if another thread did the work. */
static double load_once(arena *a, kernel *k) {
    arena *scratch = arena_child(a);
    lockstep_error error;
    pthread_mutex_lock(&k->lock);
    double began = engine_clock();
    bool needed = !k->loaded, ok = !needed || load_guarded(scratch, k, &error);
    pthread_mutex_unlock(&k->lock);
    arena_free(scratch);
    if (!ok)
        arena_fail(a, error.status, "%s", error.message);
    return needed ? engine_clock() - began : 0;
}

void kernel_load(arena *a, kernel *k) {
    if (!k->loaded)
        engine_compiling(k->device->engine, load_once(a, k));
}

static void prepare_one(arena *a, void *context, size_t index) {
    load_once(a, ((kernel **)context)[index]);
}

void kernels_prepare(arena *a, kernel *const *kernels, int count) {
    kernel **wanted = NEW(a, kernel *, count);
    size_t missing = 0;
    for (int i = 0; i < count; i++)
        if (kernels[i] && !kernels[i]->loaded)
            wanted[missing++] = kernels[i];
    if (!missing)
        return;
    engine *e = wanted[0]->device->engine;
    engine_progress(a, e, "compiling", 0, 0);
    double began = engine_clock();
    parallel_for(a, engine_options(e)->threads, missing, prepare_one, wanted);
    engine_compiling(e, engine_clock() - began);
}
