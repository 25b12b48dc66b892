/* Names the solver, lists its kernels, and hands over the files. */
#include "runtime/ahead/generate.h"
#include "runtime/solve/local.h"
#include "runtime/solve/solve.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

/* NAME.h would hide a header that the files need, or NAME_... would clash with what is in them. */
static bool is_reserved(const char *name) {
    static const char *const reserved[] = {
        "alloca",  "assert",   "complex", "ctype",  "cuda",     "endian", "errno",     "error",
        "example", "features", "float",   "limits", "lockstep", "malloc", "math",      "memory",
        "pthread", "sched",    "signal",  "stdarg", "stdbool",  "stddef", "stdint",    "stdio",
        "stdlib",  "string",   "strings", "time",   "unistd",   "wchar",  "workspace", "check"};
    for (size_t i = 0; i < LENGTH(reserved); i++)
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

/* Returns the kernel's index, which is that of an earlier one with the same source. */
static int add_kernel(arena *a, generated_solver *g, const kernel_spec *spec, const char *suffix) {
    const char *source = kernel_source(a, spec, 1);
    for (int k = 0; k < g->kernel_count; k++)
        if (strcmp(g->kernels[k].source, source) == 0)
            return k;
    const char *name = arena_format(a, "%s%s", kernel_label(a, spec, "_", ""), suffix);
    for (int k = 0; k < g->kernel_count; k++)
        if (strcmp(g->kernels[k].name, name) == 0)
            name = arena_format(a, "%s_%d", name, g->kernel_count);
    *APPEND(a, g->kernels, g->kernel_count) = (generated_kernel){name, *spec, source};
    return g->kernel_count - 1;
}

static generated_solver describe_solver(solver_core *solver, const part_plan *parts,
                                        const char *name, team_room room, bool cuda) {
    arena *a = solver->call;
    const layout *l = solver->layout;
    generated_solver g = {name, solver->model, solver_programs(solver), .parts = parts};
    g.stages = arena_alloc(a, (size_t)l->part_count, sizeof *g.stages);
    for (int part = 0; part < l->part_count; part++) {
        const path_policy *s = &g.parts[part].policy;
        const char *suffix = l->part_count > 1 ? arena_format(a, "_%d", part) : "";
        kernel_spec specs[STAGE_COUNT];
        tracker_specs(a, specs, &g.programs->programs[part], room);
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            const bool unused = !tracker_has_stage(&g.programs->programs[part], stage) ||
                                stage == STAGE_GATHER || (stage == STAGE_FIXED_STEP && !s->steps) ||
                                (stage == STAGE_TRACK_SINGLE && !s->single);
            g.stages[part][stage] = unused ? -1 : add_kernel(a, &g, &specs[stage], suffix);
        }
    }
    const kernel_spec assemble = assemble_spec(a, l);
    add_kernel(a, &g, &assemble, "");
    const kernel_spec sift = sift_spec();
    add_kernel(a, &g, &sift, "");
    if (local_fits(l->family, cuda)) {
        const kernel_spec local[] = {differentiate_spec(a, l->family), follow_spec(a, l->family)};
        for (size_t k = 0; k < LENGTH(local); k++)
            add_kernel(a, &g, &local[k], "");
    }
    return g;
}

static void refuse_source(solver_core *solver, bool bundling) {
    const char *why = solver->model->parameter_count ? "has generic instances with no regular root"
                                                     : "has no parameters";
    if (!bundling)
        arena_fail(solver->call, LOCKSTEP_BAD_INPUT,
                   "%s %s, so there are no start roots to compile a solver from; `lockstep solve` "
                   "solves it ab initio",
                   solver->model->name, why);
    engine_note(solver->engine, true, "%s %s, so it gets a bundle but no source",
                solver->model->name, why);
}

/* A generated solver has only lanes. Where generic members have further roots, it tracks the
 * regular ones and says of every instance that it is incomplete. NULL if there are none to track.
 */
static solver_core *solver_for_source(solver_core *solver) {
    if (solver_layout(solver))
        return solver;
    if (!solver->model->parameter_count || !solver->start->set.count)
        return NULL;
    arena *a = solver->call;
    generic_roots *regular = COPY(a, solver->start, 1);
    regular->degenerate = false;
    regular->missing += !regular->missing;
    solver_core *own = NEW(a, solver_core, 1);
    *own = (solver_core){
        a, a, solver->model, solver->engine, .family = solver->family, .start = regular};
    solver_layout(own);
    engine_note(
        solver->engine, true,
        "the generated solver tracks only the %d regular start root%s of %s, so it counts "
        "%d failed path%s in every instance; `exclude` the other roots if they are unwanted",
        regular->set.count, regular->set.count == 1 ? "" : "s", solver->model->name,
        regular->missing, regular->missing == 1 ? "" : "s");
    return own;
}

void ahead_compile(solver_core *solver, const lockstep_compilation *c) {
    arena *a = solver->call;
    if (!c || !c->deliver)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no function to deliver the files to");
    if ((c->sample_count && !c->samples) || c->architecture_count < 0 ||
        (c->architecture_count && !c->architectures))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the list of samples or of architectures is missing");
    const char *name = name_for(a, solver->model, c->name);
    const bool bundling = c->bundle || c->architecture_count;
    generated_file files[SOURCE_FILES + 1];
    int count = 0;
    solver_core *tracked = solver_for_source(solver);
    if (tracked) {
        const part_plan *parts = ahead_part_plans(tracked, c->samples, c->sample_count);
        const team_room any_gpu = team_room_for(engine_options(solver->engine), 0);
        const generated_solver cpu = describe_solver(tracked, parts, name, (team_room){0}, false);
        const generated_solver gpu = describe_solver(tracked, parts, name, any_gpu, true);
        ahead_sources(a, files, &cpu, &gpu);
        count = SOURCE_FILES;
    } else {
        refuse_source(solver, bundling);
    }
    if (bundling)
        files[count++] =
            (generated_file){arena_format(a, "%s.bundle", name),
                             ahead_bundle(solver, c->architectures, c->architecture_count)};
    for (int k = 0; k < count; k++)
        if (!c->deliver(c->context, files[k].name, files[k].content.data, files[k].content.length))
            arena_fail(a, LOCKSTEP_CANCELLED, "cancelled");
}
