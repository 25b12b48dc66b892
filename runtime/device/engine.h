/* What every stage of a solver shares: its options, its devices, and the caller's callbacks.
 * Functions of the runtime that take an arena report failure through it. */
#ifndef RUNTIME_DEVICE_ENGINE_H
#define RUNTIME_DEVICE_ENGINE_H

#include "support/arena.h"

typedef struct engine engine;

/* Keeps a copy of the options, with `threads` and `cache` filled in. */
engine *engine_create(arena *a, const lockstep_options *options);

/* An engine for work inside a worker: it interprets on `threads` threads and says nothing. */
engine *engine_quiet(arena *a, const engine *parent, int threads);

const lockstep_options *engine_options(const engine *e);

void engine_note(engine *e, bool warning, const char *format, ...) PRINTF_LIKE(3, 4);

/* Fails `a` with LOCKSTEP_CANCELLED if the caller wants to stop. Any thread may call it. */
void engine_progress(arena *a, engine *e, const char *stage, uint64_t done, uint64_t total);

/* The latest estimate of a search for start roots, which the caller may ask for as it runs. */
void engine_set_estimate(engine *e, const lockstep_estimate *estimate);
lockstep_estimate engine_estimate(const engine *e);

/* Held around every call to the caller's code, so that no two run at once, and each in the
 * program's locale. It is recursive. Do not fail an arena while holding it, except in a job's
 * `deliver`. */
void engine_lock(engine *e);
void engine_unlock(engine *e);

/* Where the engine keeps its device of each kind. */
struct device **engine_devices(engine *e);

/* Kernels that came compiled with a system. Where there is no NVRTC, a GPU is used only if the
 * bundle has every kernel that `needed` lists. The list costs time, so it is asked for only then.
 */
typedef struct bundled_kernels {
    const struct bundle *bundle; /* or NULL */
    const struct kernel_spec *(*needed)(void *context, int architecture, int *count);
    void *context;
} bundled_kernels;

void engine_set_bundled(engine *e, bundled_kernels kernels);

/* Says that the solver will take many jobs, so that compiling repays however small each is. */
void engine_set_long_lived(engine *e);
bool engine_is_long_lived(const engine *e);

/* The public calls that have asked the solver for roots, with the one under way. */
void engine_count_batch(engine *e);
uint64_t engine_batches(const engine *e);

/* Adds to the time spent compiling, and returns the total. Any thread may call it. */
double engine_compiling(engine *e, double seconds);

/* A variable of the environment, or NULL if it is unset or empty. */
const char *engine_setting(const char *name);

/* Seconds on a steady clock. No result depends on them. */
double engine_clock(void);

/* Runs body(arena, context, i) for each i below `count` on up to `threads` threads. Each call has a
 * guarded scratch arena of its own. The first failure stops the rest and then fails `a`. */
void parallel_for(arena *a, int threads, size_t count, void (*body)(arena *, void *, size_t),
                  void *context);

#endif
