/* lockstep_compile: names the solver, lists its kernels, and hands over the files. */
#include "runtime/ahead/ahead.h"
#include "runtime/ahead/bundle.h"
#include "runtime/api/solver.h"
#include "runtime/solve/solve.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

/* NAME.h would hide a header that the files need, or NAME_... would clash with what is in them. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {
        "alloca",  "assert",   "complex", "ctype",  "cuda",     "endian", "errno",     "error",
        "example", "features", "float",   "limits", "lockstep", "malloc", "math",      "memory",
        "pthread", "sched",    "signal",  "stdarg", "stdbool",  "stddef", "stdint",    "stdio",
        "stdlib",  "string",   "strings", "time",   "unistd",   "wchar",  "workspace", "check"};
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
        if (strcmp(name, reserved[i]) == 0)
            return true;
    return false;
}

static const char *identifier_like(arena *a, const char *given, size_t length) {
    text name = {.arena = a};
    text_print(&name, "%s", isalpha((unsigned char)*given) ? "" : "system_");
    for (size_t i = 0; i < length && name.length < LONGEST_NAME; i++)
        text_append(&name, given[i] > 0 && isalnum((unsigned char)given[i]) ? given + i : "_", 1);
    return is_reserved(name.data) ? arena_format(a, "%s_system", name.data) : name.data;
}

static const char *name_for(arena *a, const model *m, const char *given) {
    if (!given)
        return identifier_like(a, m->name, strlen(m->name));
    const char *name = identifier_like(a, given, strlen(given));
    if (strcmp(name, given) != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "'%s' cannot name a solver: it must be a C identifier of at most %d characters "
                   "that no standard header has, such as %s",
                   given, LONGEST_NAME, name);
    return name;
}

static int add_scope(arena *a, blueprint *b, const kernel_spec *spec, const char *suffix) {
    const char *source = kernel_source(a, spec, 1);
    for (int k = 0; k < b->scope_count; k++)
        if (strcmp(b->scopes[k].source, source) == 0)
            return k;
    const char *name = arena_format(a, "%s%s", kernel_label(a, spec, "_", ""), suffix);
    for (int k = 0; k < b->scope_count; k++)
        if (strcmp(b->scopes[k].name, name) == 0)
            name = arena_format(a, "%s_%d", name, b->scope_count);
    *APPEND(a, b->scopes, b->scope_count) = (scope){name, *spec, source};
    return b->scope_count - 1;
}

static blueprint blueprint_of(solver_core *solver, const lockstep_compilation *c,
                              const char *name) {
    arena *a = solver->call;
    const layout *l = solver->layout;
    blueprint b = {name, solver->model, solver_pipeline(solver),
                   .routes = ahead_routes(solver, c->samples, c->sample_count)};
    b.stages = arena_alloc(a, (size_t)l->part_count, sizeof *b.stages);
    for (int part = 0; part < l->part_count; part++) {
        const strategy *s = &b.routes[part].strategy;
        const char *suffix = l->part_count > 1 ? arena_format(a, "_%d", part) : "";
        kernel_spec specs[STAGE_COUNT];
        tracker_specs(specs, &b.pipeline->programs[part]);
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            const bool unused =
                (stage == STAGE_MARCH && !s->steps) || (stage == STAGE_TRACK_SINGLE && !s->single);
            b.stages[part][stage] = unused ? -1 : add_scope(a, &b, &specs[stage], suffix);
        }
    }
    const kernel_spec assemble = assemble_spec(a, l);
    add_scope(a, &b, &assemble, "");
    return b;
}

static void refuse_source(solver_core *solver, bool bundling) {
    const char *why = solver->model->parameter_count
                          ? "has generic instances with singular roots or none"
                          : "has no parameters";
    if (!bundling)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "%s %s, so there are no start roots to compile a solver from; `lockstep solve` "
                   "solves it directly",
                   solver->model->name, why);
    engine_note(solver->engine, true, "%s %s, so it gets a bundle but no source",
                solver->model->name, why);
}

static void compile(solver_core *solver, void *context) {
    const lockstep_compilation *c = context;
    arena *a = solver->call;
    if (!c || !c->deliver)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no function to deliver the files to");
    if ((c->sample_count && !c->samples) || c->architecture_count < 0 ||
        (c->architecture_count && !c->architectures))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the list of samples or of architectures is missing");
    const char *name = name_for(a, solver->model, c->name);
    const bool bundling = c->bundle || c->architecture_count;
    product files[SOURCE_FILES + 1];
    int count = 0;
    if (solver_layout(solver)) {
        const blueprint b = blueprint_of(solver, c, name);
        ahead_sources(a, files, &b);
        count = SOURCE_FILES;
    } else {
        refuse_source(solver, bundling);
    }
    if (bundling)
        files[count++] = (product){arena_format(a, "%s.bundle", name),
                                   bundle_make(solver, c->architectures, c->architecture_count)};
    for (int k = 0; k < count; k++)
        if (!c->deliver(c->context, files[k].name, files[k].content.data, files[k].content.length))
            arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
}

lockstep_status lockstep_compile(lockstep_solver *solver, const lockstep_compilation *compilation,
                                 lockstep_error *error) {
    return solver_call(solver, compile, (void *)compilation, error);
}
