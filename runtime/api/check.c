/* lockstep_check: what a system is, and what the compiler makes of it. */
#include "runtime/ahead/ahead.h"
#include "runtime/api/solver.h"
#include "runtime/device/cuda.h"
#include "runtime/device/source.h"
#include "runtime/job/staged.h"
#include "runtime/start/constants.h"
#include "runtime/synth/synth.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 12, QUICK_PATHS = 2000, RANDOM_POINTS = 16 };

static void print_names(text *t, const model *m, bool parameters, const int *which, int count) {
    for (int k = 0; k < count && k < MOST_NAMES; k++) {
        int i = which ? which[k] : k;
        text_print(t, "%s%s", k ? ", " : " (",
                   parameters ? m->parameters[i].name : m->unknowns[i].name);
    }
    text_print(t, "%s", count > MOST_NAMES ? ", ...)" : count ? ")" : "");
}

static void print_angles(text *t, const model *m, double turn, const char *unit) {
    int count = 0;
    for (const model_unknown *u = m->unknowns; u < m->unknowns + m->unknown_count; u++)
        if (u->turn == turn)
            text_print(t, "%s%s", count++ ? ", " : arena_format(t->arena, "\nangles in %s: ", unit),
                       u->angle);
}

static mixed_cells count_cells(solver_core *solver, const supports *s) {
    random_state r = random_stream(0, "lifting");
    const cells_request request = {CELLS_WORK_IN_CHECK, INFINITY, true, solver->engine};
    return mixed_cells_find(solver->call, s, &request, &r);
}

static void print_volume(text *t, const char *label, const mixed_cells *cells) {
    if (cells->outcome == CELLS_FOUND)
        text_print(t, "%s: %.15g\n", label, cells->volume);
    else
        text_print(t, "%s: not counted, as %s\n", label,
                   cells->outcome == CELLS_OVERFLOW ? "the exponents are too large"
                                                    : "that would take long");
}

static void describe_mixed_volume(solver_core *solver, text *t, const degrees *d) {
    if (!d->expanded) {
        text_print(t, "mixed volume: not counted, as the equations have too many terms\n");
        return;
    }
    const supports plain = supports_of(solver->call, d->expanded, d->unknowns);
    const supports wider = supports_with_origins(solver->call, &plain, ORIGINS_MOST_WORK);
    const mixed_cells torus = count_cells(solver, &plain);
    print_volume(t, "mixed volume", &torus);
    if (torus.outcome != CELLS_FOUND || supports_size(&wider) == supports_size(&plain))
        return;
    const mixed_cells affine = count_cells(solver, &wider);
    if (affine.outcome != CELLS_FOUND || affine.volume != torus.volume)
        print_volume(t, "mixed volume with the origin added, for roots with zero coordinates",
                     &affine);
}

/* Returns the paths that solving it from nothing takes. */
static double describe_system(solver_core *solver, text *t) {
    arena *a = solver->call;
    const model *m = solver->model;
    const family *f = solver_family(solver);
    text_print(t, "%s\nunknowns: %d", m->name, m->unknown_count);
    print_names(t, m, false, NULL, m->unknown_count);
    print_angles(t, m, TURN_DEGREES, "degrees");
    print_angles(t, m, TURN_RADIANS, "radians");
    text_print(t, "\nparameters: %d", m->parameter_count);
    print_names(t, m, true, NULL, m->parameter_count);
    int *degree = NEW(a, int, f->unknowns);
    const degrees *d = family_degrees(a, f, NULL);
    degrees_in(d, degree, NULL, 0);
    text_print(t, "\nequations: %d, %sof degree", m->equation_count,
               f->squared ? "mixed into a square system " : "");
    double total = 1;
    for (int i = 0; i < f->unknowns; i++) {
        text_print(t, "%s %d", i ? "," : "", degree[i]);
        total *= degree[i];
    }
    text_print(t, "\ntotal degree: %.15g\n", total);
    start_plan plan = start_plan_bezout(a, f, LOCKSTEP_METHOD_AUTO);
    if (plan.method == LOCKSTEP_METHOD_MULTIHOMOGENEOUS)
        text_print(t, "multihomogeneous count: %.15g, in %d groups\n", plan.paths,
                   plan.group_count);
    describe_mixed_volume(solver, t, d);
    if (m->exclusion_count || m->symmetry_count)
        text_print(t, "exclusions: %d\nsymmetries: %d\n", m->exclusion_count, m->symmetry_count);
    return plan.paths;
}

static void describe_step(text *t, const homotopy *h) {
    const program *p = linear_fastest(&h->step);
    text_print(t, "  equations: %s, with %d coefficients for each instance\n", h->form,
               h->coefficient_count);
    text_print(t, "  %s: %d complex products, %d real operations, %d values alive at most\n",
               h->step.solved ? "one solve, with its planned LU" : "the Jacobian, before its LU",
               p->products, p->operations, p->slot_count);
}

static void describe_team(text *t, const char *work, const team_choice *team) {
    if (team->geometry.members == 1)
        text_print(t, "    %s: 1 lane\n", work);
    else
        text_print(t, "    %s: %d lanes with %s, on %d blocks and a border of %d unknowns\n", work,
                   team->geometry.members,
                   team->solve.program->places ? "one program" : "a program each",
                   team->solve.blocks, team->solve.border);
}

static void describe_teams(solver_core *solver, text *t, const tracker_programs *p,
                           int architecture) {
    static const struct {
        tracker_stage stage;
        const char *work;
    } stages[] = {{STAGE_TRACK_SINGLE, "tracking in single precision"},
                  {STAGE_TRACK, "tracking in double precision"},
                  {STAGE_POLISH, "polishing"}};
    const team_room room = team_room_for(engine_options(solver->engine), architecture);
    text_print(t, "  lanes that share a path, on sm_%d:\n", architecture);
    for (size_t k = 0; k < LENGTH(stages); k++) {
        const team_choice team = tracker_team(solver->call, p, stages[k].stage, room);
        describe_team(t, stages[k].work, &team);
    }
}

/* In the names of the part's first block. */
static void describe_stages(solver_core *solver, text *t, int part) {
    const stage_chain *c = &solver_stages(solver)[part];
    const layout_block *block = solver->layout->blocks;
    while (block->part != part)
        block++;
    if (c->count)
        text_print(t, "  stages: %d, with %d paths; %s\n", c->count, c->paths,
                   c->promising ? "a large job takes them if its pilot finds them cheaper"
                                : "they would save no work");
    for (int k = 0, known = 0; k < c->count; k++) {
        const family_stage *stage = &c->stages[k];
        const int size = stage->family->unknowns;
        int *unknowns = NEW(solver->call, int, size);
        for (int i = 0; i < size; i++)
            unknowns[i] = block->unknowns[c->order[known++]];
        text_print(t, "    stage %d: %d unknown%s", k + 1, size, size == 1 ? "" : "s");
        print_names(t, solver->model, false, unknowns, size);
        text_print(t, ", %d path%s to %d root%s", stage->start.count,
                   stage->start.count == 1 ? "" : "s", stage->kept, stage->kept == 1 ? "" : "s");
        if (stage->earlier_roots > 1)
            text_print(t, ", for each of %d earlier roots", stage->earlier_roots);
        text_print(t, "\n");
    }
}

static void describe_layout(solver_core *solver, text *t, int architecture) {
    const job_programs *p = solver_programs(solver);
    const layout *l = p->layout;
    text_print(t, "paths for each instance: %d, for %d roots\n", l->paths, l->candidate_count);
    if (l->images.order > 1)
        text_print(t, "symmetry: one path for each orbit of %d roots\n", l->images.order);
    for (int part = 0; part < l->part_count; part++) {
        int size = l->parts[part].family->unknowns, copies = 0;
        text_print(t, "block %d: %d unknowns", part + 1, size);
        for (int b = 0; b < l->block_count; b++)
            if (l->blocks[b].part == part) {
                text_print(t, "%s", copies++ ? ", with a copy in" : "");
                print_names(t, solver->model, false, l->blocks[b].unknowns, size);
            }
        text_print(t, ", %d paths\n", l->parts[part].start.count);
        describe_step(t, p->programs[part].homotopy);
        describe_teams(solver, t, &p->programs[part], architecture);
        describe_stages(solver, t, part);
    }
}

typedef struct build {
    kernel_spec spec;
    const nvrtc *compiler;
    int architecture;
    char line[256];
} build;

static long number_before(const char *report, const char *words) {
    const char *end = strstr(report, words);
    while (end && end > report && end[-1] >= '0' && end[-1] <= '9')
        end--;
    return end ? strtol(end, NULL, 10) : 0;
}

static void build_one(arena *a, void *context, size_t index) {
    build *b = (build *)context + index;
    const char *report = "", *source = kernel_source(a, &b->spec, 1);
    double began = engine_clock();
    nvrtc_compile(a, b->compiler, source, b->architecture, &report);
    const char *line =
        arena_format(a, "  %s: %ld registers, %ld bytes of stack, %ld of spill stores, %.1f s\n",
                     kernel_label(a, &b->spec, " (", ")"), number_before(report, " registers"),
                     number_before(report, " bytes stack frame"),
                     number_before(report, " bytes spill stores"), engine_clock() - began);
    strncpy(b->line, line, sizeof b->line - 1);
}

/* The programs of the whole family. Random points stand in for the start roots at which its pivots
 * are planned, so they are like those of a real run, and not the same. */
static tracker_programs likely_programs(solver_core *solver) {
    arena *a = solver->call;
    const family *f = solver_family(solver);
    const int values = f->parameters + RANDOM_POINTS * f->unknowns;
    double complex *drawn = NEW(a, double complex, values);
    random_state random = random_stream(0, "check");
    for (int i = 0; i < values; i++)
        drawn[i] = random_complex(&random);
    const start_set points = {RANDOM_POINTS, drawn, drawn + f->parameters};
    return tracker_compile(a, solver->engine, f, &points, engine_options(solver->engine)->disabled,
                           NULL);
}

static const kernel_spec *tracking_spec(solver_core *solver, int architecture) {
    const tracker_programs programs = likely_programs(solver);
    kernel_spec *specs = NEW(solver->call, kernel_spec, STAGE_COUNT);
    tracker_specs(solver->call, specs, &programs,
                  team_room_for(engine_options(solver->engine), architecture));
    return &specs[STAGE_TRACK];
}

/* Adds the two kernels of each stage that do most of its work. */
static kernel_spec *with_stage_specs(solver_core *solver, int architecture,
                                     const kernel_spec *specs, int *count) {
    arena *a = solver->call;
    const team_room room = team_room_for(engine_options(solver->engine), architecture);
    const int parts = solver->layout ? solver->layout->part_count : 0;
    kernel_spec *all = NEW(a, kernel_spec, *count + 2 * MOST_STAGES * parts), own[STAGE_COUNT];
    memcpy(all, specs, (size_t)*count * sizeof *all);
    for (int part = 0; part < parts; part++) {
        const stage_chain *c = &solver_stages(solver)[part];
        for (int k = 0; c->promising && k < c->count; k++) {
            tracker_specs(a, own, &c->stages[k].programs, room);
            kernel_spec *added = all + *count;
            added[0] = own[STAGE_TRACK];
            added[1] = staged_extend_spec(a, c->stages[k].family);
            added[0].variant = added[1].variant = arena_format(a, "stage%d", k + 1);
            *count += 2;
        }
    }
    return all;
}

static void describe_kernels(solver_core *solver, text *t, const char *name, bool quick) {
    arena *a = solver->call;
    const int architecture = nvrtc_architecture(a, name);
    const char *why = NULL;
    const nvrtc *compiler = nvrtc_open(a, 0, architecture, &why);
    if (!compiler)
        arena_fail(a, LOCKSTEP_FAILED, "%s", why);
    int count = 1;
    const kernel_spec *specs = quick ? tracking_spec(solver, architecture)
                                     : solver_kernel_specs(solver, architecture, &count);
    if (!quick)
        specs = with_stage_specs(solver, architecture, specs, &count);
    build *builds = NEW(a, build, count);
    for (int k = 0; k < count; k++)
        builds[k] = (build){specs[k], compiler, architecture, ""};
    parallel_for(a, engine_options(solver->engine)->threads, (size_t)count, build_one, builds);
    text_print(t, "kernels for %s, by %s:\n", name, nvrtc_name(compiler));
    for (int k = 0; k < count; k++)
        text_print(t, "%s", builds[k].line);
}

static char *check(solver_core *solver, const char *architecture, bool quick) {
    const model *m = solver->model;
    text t = {.arena = solver->call};
    double paths = describe_system(solver, &t);
    /* A search for start roots can take minutes, so a long one waits until kernels are asked for.
     */
    const bool search = !quick && (architecture || paths <= QUICK_PATHS);
    const generic_roots *roots =
        m->parameter_count && (m->start.count || search) ? solver_start(solver) : NULL;
    if (roots)
        text_print(&t, "start roots: %s\n", roots->origin);
    else if (m->parameter_count)
        text_print(&t, "start roots: not in the file; they are found and cached on first use\n");
    const int gpu =
        architecture ? nvrtc_architecture(solver->call, architecture) : USUAL_ARCHITECTURE;
    if (roots && solver_layout(solver)) {
        describe_layout(solver, &t, gpu);
    } else {
        const tracker_programs likely = likely_programs(solver);
        describe_step(&t, likely.homotopy);
        describe_teams(solver, &t, &likely, gpu);
    }
    synth_check(solver, &t);
    if (architecture)
        describe_kernels(solver, &t, architecture, quick);
    return text_export(&t);
}

lockstep_status lockstep_check(lockstep_solver *solver, const char *architecture, char **result,
                               lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        *result = check(call_solver(&call, solver), architecture, false);
    return call_end(&call, error);
}

lockstep_status lockstep_check_quickly(lockstep_solver *solver, const char *architecture,
                                       char **result, lockstep_error *error) {
    public_call call = {0};
    if (CALL_TRY(&call))
        *result = check(call_solver(&call, solver), architecture, true);
    return call_end(&call, error);
}
