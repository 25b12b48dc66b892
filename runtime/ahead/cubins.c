/* Makes a bundle: compiles a solver's kernels for each architecture, side by side. */
#include "grammar/source.h"
#include "runtime/ahead/generate.h"
#include "runtime/device/bundle.h"
#include "runtime/device/cuda.h"
#include "runtime/synth/problem.h"

#include <stdlib.h>
#include <string.h>

typedef struct cubin_request {
    const char *source;
    const nvrtc *compiler;
    cubin made; /* its code comes from malloc, because threads share no arena */
} cubin_request;

typedef struct cubin_batch {
    engine *engine;
    int count;
    cubin_request *requests;
    _Atomic uint64_t done;
} cubin_batch;

static void free_cubins(void *object) {
    const cubin_batch *batch = object;
    for (int k = 0; k < batch->count; k++)
        free((void *)batch->requests[k].made.code.data);
}

static void compile_cubin(arena *a, void *context, size_t index) {
    cubin_batch *batch = context;
    cubin_request *r = &batch->requests[index];
    engine_progress(a, batch->engine, "compiling", batch->done, (uint64_t)batch->count);
    const bytes code = nvrtc_compile(a, r->compiler, r->source, (int)r->made.architecture, NULL);
    /* For an architecture that it does not know, NVRTC gives PTX instead of an ELF file. */
    if (code.length < 4 || memcmp(code.data, "\177ELF", 4) != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has no architecture sm_%u", nvrtc_name(r->compiler),
                   r->made.architecture);
    char *copy = malloc(code.length);
    if (!copy)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    r->made.code = (bytes){memcpy(copy, code.data, code.length), code.length};
    batch->done++;
}

static void add_sources(string_set *sources, const kernel_spec *specs, int count) {
    for (int k = 0; k < count; k++)
        string_set_add(sources, kernel_source(sources->arena, &specs[k], 1));
}

/* A synthesis problem has kernels for every length of task. */
static string_set sources_of(arena *a, solver_core *solver, int architecture) {
    string_set sources = {.arena = a};
    int count;
    const kernel_spec *specs = solver_bundled_specs(solver, architecture, &count);
    add_sources(&sources, specs, count);
    const bool synthesises = count && count > solver->layout->part_count * STAGE_COUNT + 1;
    synthesiser own = {.solver = solver};
    for (int positions = 2; synthesises && positions < solver->model->task.positions; positions++) {
        kernel_spec more[SYNTHESIS_KERNELS];
        synthesis_specs(a, more, synthesis_problem_of(&own), positions);
        add_sources(&sources, more, SYNTHESIS_KERNELS);
    }
    return sources;
}

static void request_architecture(arena *a, cubin_batch *batch, solver_core *solver,
                                 const char *name) {
    const int architecture = nvrtc_architecture(a, name);
    for (int k = 0; k < batch->count; k++)
        if (batch->requests[k].made.architecture == (uint32_t)architecture)
            return;
    const char *why = NULL;
    const nvrtc *compiler = nvrtc_open(a, 0, architecture, &why);
    if (!compiler)
        arena_fail(a, LOCKSTEP_FAILED, "%s", why);
    const string_set sources = sources_of(a, solver, architecture);
    for (int k = 0; k < sources.count; k++) {
        cubin_request *r = APPEND(a, batch->requests, batch->count);
        *r = (cubin_request){sources.items[k], compiler,
                             .made = {.architecture = (uint32_t)architecture,
                                      .toolkit = (uint32_t)nvrtc_major(compiler)}};
        digest_of(r->made.source, r->source, strlen(r->source));
    }
}

/* Kernels depend on the start roots to the last bit, so they are made from the bundle's own text,
 * as its readers will make them. */
static solver_core solver_from_bundle(solver_core *solver, const bundle *b) {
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

bytes ahead_bundle(solver_core *solver, const char *const *architectures, int count) {
    arena *a = solver->call;
    model whole = *solver->model;
    if (!whole.start.count && solver_layout(solver))
        whole.start = solver_start(solver)->set;
    text system = {.arena = a};
    model_print(&system, &whole);
    bundle b = {.system = {system.data, system.length}};
    solver_core reloaded = solver_from_bundle(solver, &b);
    cubin_batch *batch = NEW(a, cubin_batch, 1);
    batch->engine = solver->engine;
    for (int k = 0; k < count; k++)
        request_architecture(a, batch, &reloaded, architectures[k]);
    arena_defer(a, free_cubins, batch);
    parallel_for(a, engine_options(batch->engine)->threads, (size_t)batch->count, compile_cubin,
                 batch);
    for (int k = 0; k < batch->count; k++)
        *APPEND(a, b.cubins, b.cubin_count) = batch->requests[k].made;
    const bytes file = bundle_write(a, &b);
    if (file.length > SOURCE_MAX_BYTES)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "the bundle would be over the limit of %d MiB; name fewer architectures",
                   SOURCE_MAX_BYTES >> 20);
    return file;
}
