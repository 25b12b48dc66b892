/* Checks the options, and keeps them with the devices and the caller's callbacks. */
#include "runtime/device/backend.h"

#include "support/threads.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 4096 };

const char *engine_setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *cache_folder(arena *a, const char *given) {
    if (given || engine_setting("LOCKSTEP_CACHE"))
        return arena_format(a, "%s", given ? given : engine_setting("LOCKSTEP_CACHE"));
    if (engine_setting("XDG_CACHE_HOME"))
        return arena_format(a, "%s/lockstep", engine_setting("XDG_CACHE_HOME"));
    return engine_setting("HOME") ? arena_format(a, "%s/.cache/lockstep", engine_setting("HOME"))
                                  : "";
}

static void require(arena *a, bool condition, const char *message) {
    if (!condition)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s", message);
}

static void release(void *object) {
    pthread_mutex_destroy(&((engine *)object)->lock);
}

engine *engine_create(arena *a, const lockstep_options *options) {
    engine *e = NEW(a, engine, 1);
    lockstep_options *o = &e->options;
    if (options)
        *o = *options;
    require(a, (unsigned)o->device <= LOCKSTEP_DEVICE_CPU, "the device is not auto, gpu or cpu");
    require(a, (unsigned)o->method <= LOCKSTEP_METHOD_POLYHEDRAL, "there is no such start method");
    require(a, o->threads >= 0 && o->threads <= MOST_THREADS, "threads must be from 1 to 4096");
    require(a, o->steps >= 0 && o->steps <= 1000000, "steps must be from 1 to 1000000");
    require(a, o->corrections >= -1 && o->corrections <= 100, "corrections must be at most 100");
    require(a, o->rounds >= 0, "rounds must be at least 1");
    require(a, o->gpu_count >= 0 && (o->gpus || !o->gpu_count), "the list of GPUs is missing");
    if (!o->threads)
        o->threads = threads_available();
    o->cache = cache_folder(a, o->cache);
    static const int first_gpu = 0;
    o->gpus = o->gpu_count ? COPY(a, o->gpus, o->gpu_count) : &first_gpu;
    o->gpu_count = o->gpu_count ? o->gpu_count : 1;

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&e->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    e->arena = a;
    arena_defer(a, release, e);
    return e;
}

engine *engine_quiet(arena *a, const engine *parent, int threads) {
    const lockstep_options *o = &parent->options;
    unsigned disabled = (o->disabled | LOCKSTEP_NO_COMPILER) & ~(unsigned)LOCKSTEP_NO_INTERPRETER;
    return engine_create(a, &(lockstep_options){.device = LOCKSTEP_DEVICE_CPU,
                                                .threads = threads,
                                                .seed = o->seed,
                                                .rounds = o->rounds,
                                                .disabled = disabled,
                                                .method = o->method,
                                                .cache = o->cache});
}

const lockstep_options *engine_options(const engine *e) {
    return &e->options;
}

void engine_lock(engine *e) {
    pthread_mutex_lock(&e->lock);
    if (e->lock_depth++ == 0)
        e->holder_locale = uselocale(LC_GLOBAL_LOCALE);
}

void engine_unlock(engine *e) {
    if (--e->lock_depth == 0)
        uselocale(e->holder_locale);
    pthread_mutex_unlock(&e->lock);
}

void engine_note(engine *e, bool warning, const char *format, ...) {
    if (!e->options.note)
        return;
    lockstep_error note;
    va_list values;
    va_start(values, format);
    error_vset(&note, LOCKSTEP_OK, format, values);
    va_end(values);
    engine_lock(e);
    e->options.note(e->options.context, warning, note.message);
    engine_unlock(e);
}

void engine_progress(arena *a, engine *e, const char *stage, uint64_t done, uint64_t total) {
    if (!e->options.progress)
        return;
    engine_lock(e);
    bool go_on = e->options.progress(e->options.context, stage, done, total);
    engine_unlock(e);
    if (!go_on)
        arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
}

void engine_set_estimate(engine *e, const lockstep_estimate *estimate) {
    e->estimate = *estimate;
}

lockstep_estimate engine_estimate(const engine *e) {
    return e->estimate;
}

device **engine_devices(engine *e) {
    return e->devices;
}

void engine_set_bundled(engine *e, bundled_kernels kernels) {
    e->bundled = kernels;
}

void engine_set_long_lived(engine *e) {
    e->long_lived = true;
}

bool engine_is_long_lived(const engine *e) {
    return e->long_lived;
}

void engine_count_batch(engine *e) {
    e->batches++;
}

uint64_t engine_batches(const engine *e) {
    return e->batches;
}

double engine_compiling(engine *e, double seconds) {
    uint64_t more = (uint64_t)(seconds * 1e6);
    return (double)(atomic_fetch_add(&e->compile_microseconds, more) + more) / 1e6;
}

double engine_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
