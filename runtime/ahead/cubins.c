/* Fills a bundle with a solver's kernels, and tells whether one has all that a solver needs. */
#include "grammar/source.h"
#include "runtime/ahead/ahead.h"
#include "runtime/ahead/bundle.h"
#include "runtime/device/cuda.h"
#include "runtime/synth/problem.h"

#include <stdlib.h>

typedef struct order {
    const char *source;
    const nvrtc *compiler;
    cubin made; /* its code comes from malloc, because threads share no arena */
} order;

typedef struct workshop {
    engine *engine;
    int count;
    order *orders;
    _Atomic uint64_t done;
} workshop;

static void free_orders(void *object) {
    const workshop *w = object;
    for (int k = 0; k < w->count; k++)
        free((void *)w->orders[k].made.code.data);
}

static void compile_order(arena *a, void *context, size_t index) {
    workshop *w = context;
    order *o = &w->orders[index];
    engine_progress(a, w->engine, "compiling", w->done, (uint64_t)w->count);
    const bytes code = nvrtc_compile(a, o->compiler, o->source, (int)o->made.architecture, NULL);
    if (code.length < 4 || memcmp(code.data, "\177ELF", 4) != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no architecture sm_%u", nvrtc_name(o->compiler),
                   o->made.architecture);
    char *copy = malloc(code.length);
    if (!copy)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    o->made.code = (bytes){memcpy(copy, code.data, code.length), code.length};
    w->done++;
}

static void add_sources(word_set *sources, const kernel_spec *specs, int count) {
    for (int k = 0; k < count; k++) {
        const char *source = kernel_source(sources->arena, &specs[k], 1);
        words_add(sources, source, strlen(source));
    }
}

/* With those for every length of task, if it is a synthesis problem. */
static word_set sources_of(arena *a, solver_core *solver) {
    word_set sources = {.arena = a};
    int count;
    const kernel_spec *specs = solver_kernel_specs(solver, &count);
    add_sources(&sources, specs, count);
    const bool synthesises = count > solver->layout->part_count * STAGE_COUNT + 1;
    synthesiser own = {.solver = solver};
    for (int positions = 2; synthesises && positions < solver->model->task.positions; positions++) {
        kernel_spec more[SYNTHESIS_KERNELS];
        synthesis_specs(a, more, synthesis_problem_of(&own), positions);
        add_sources(&sources, more, SYNTHESIS_KERNELS);
    }
    return sources;
}

static void add_orders(arena *a, workshop *w, const word_set *sources, const char *name) {
    const int architecture = nvrtc_architecture(a, name);
    for (int k = 0; k < w->count; k++)
        if (w->orders[k].made.architecture == (uint32_t)architecture)
            return;
    const char *why = NULL;
    const nvrtc *compiler = nvrtc_open(a, 0, architecture, &why);
    if (!compiler)
        arena_fail(a, LOCKSTEP_FAILED, "%s", why);
    for (int k = 0; k < sources->count; k++) {
        order *o = APPEND(a, w->orders, w->count);
        *o = (order){sources->items[k], compiler,
                     .made = {.architecture = (uint32_t)architecture,
                              .toolkit = (uint32_t)nvrtc_major(compiler)}};
        digest_of(o->made.source, o->source, strlen(o->source));
    }
}

/* Kernels depend on the start roots to the last bit, so they are made from the bundle's own text,
 * as its readers will make them. */
static solver_core reader_of(solver_core *solver, const bundle *b) {
    arena *a = solver->call;
    lockstep_options quiet = *engine_options(solver->engine);
    quiet.note = NULL;
    quiet.progress = NULL;
    return (solver_core){
        .arena = a,
        .call = a,
        .model = model_parse(a, b->system.data, b->system.length, solver->model->name, false),
        .engine = engine_create(a, &quiet)};
}

bytes bundle_make(solver_core *solver, const char *const *architectures, int count) {
    arena *a = solver->call;
    model whole = *solver->model;
    if (!whole.start.count && solver_layout(solver))
        whole.start = solver_start(solver)->set;
    text system = {.arena = a};
    model_print(&system, &whole);
    bundle b = {.system = {system.data, system.length}};
    solver_core reader = reader_of(solver, &b);
    const bool tracked = count && whole.start.count && solver_layout(&reader);
    const word_set sources = tracked ? sources_of(a, &reader) : (word_set){0};
    workshop *w = NEW(a, workshop, 1);
    w->engine = solver->engine;
    for (int k = 0; k < count; k++)
        add_orders(a, w, &sources, architectures[k]);
    arena_defer(a, free_orders, w);
    parallel_for(a, engine_options(w->engine)->threads, (size_t)w->count, compile_order, w);
    for (int k = 0; k < w->count; k++)
        *APPEND(a, b.cubins, b.cubin_count) = w->orders[k].made;
    const bytes file = bundle_write(a, &b);
    if (file.length > SOURCE_MAX_BYTES)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the bundle would be over the limit of %d MiB; name fewer architectures",
                   SOURCE_MAX_BYTES >> 20);
    return file;
}

bool bundle_serves(solver_core *solver, int architecture, int driver_version) {
    if (!solver->model->start.count || !solver_layout(solver))
        return false;
    int count;
    const kernel_spec *specs = solver_kernel_specs(solver, &count);
    for (int k = 0; k < count; k++)
        if (!bundle_find(solver->bundle, kernel_source(solver->call, &specs[k], 1), architecture,
                         driver_version)
                 .data)
            return false;
    return true;
}
