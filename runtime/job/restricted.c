#include "runtime/job/restricted.h"

#include "compiler/homotopy/parameter_units.h"
#include "runtime/job/constants.h"
#include "runtime/job/plan.h"
#include "runtime/start/constants.h"
#include "runtime/start/delicate.h"
#include "runtime/start/search.h"

#include <string.h>

/* What is cached. The parameters follow it, and then the roots. */
typedef struct member_report {
    int32_t restriction, basis, roots;
} member_report;

typedef struct generic_member {
    arena *arena;
    solver_core *whole;
    const family *family;
    const verify_programs *programs;
    double complex *parameters; /* of the smaller family */
    const instance *exact;      /* the same point, in the whole family's */
} generic_member;

static double shortened(double x) {
    int exponent;
    const double fraction = frexp(x, &exponent);
    return ldexp(round(ldexp(fraction, MEMBER_BITS)), exponent - MEMBER_BITS);
}

static void draw_member(generic_member *g, const model *m, random_state *random) {
    start_search s = {.arena = g->arena,
                      .programs = g->programs,
                      .units = parameter_units(g->arena, g->family),
                      .random = *random};
    g->parameters = search_parameters(&s, 1);
    *random = s.random;
    for (int k = 0; k < g->family->parameters; k++)
        g->parameters[k] =
            CMPLX(shortened(creal(g->parameters[k])), shortened(cimag(g->parameters[k])));
    g->exact = instance_of_member(g->arena, m, g->parameters);
}

static int zeros_in(const double complex *values, size_t count) {
    int zeros = 0;
    for (size_t k = 0; k < count; k++)
        zeros += values[k] == 0;
    return zeros;
}

static bool is_special(const layout *l, const double complex *roots, int count) {
    const size_t n = (size_t)l->family->unknowns;
    return count < l->candidate_count || zeros_in(roots, (size_t)count * n) >
                                             zeros_in(l->start.roots, (size_t)l->start.count * n);
}

/* Returns whether every path ends at a regular root of its own. */
static bool track_member(const generic_member *g, const device_context *c, device_ends *ends) {
    arena *a = g->arena;
    const layout *l = g->whole->layout;
    const family *f = l->family;
    stream *s = stream_open(a, c->device, 0, engine_options(g->whole->engine)->threads);
    const complex_double *target = DEVICE_COPY(s, g->exact->parameters, f->parameters);
    const path_policy policy = {
        .rounds = DEVICE_ROUNDS,
        .precise = true,
        .guarded = f->exclusion_count || f->pole_count,
        .low_words = (const complex_double *)instance_low_words(a, g->exact, f->parameters),
        .doubts_divergence = true};
    part_ends *parts = NEW(a, part_ends, l->part_count);
    bool regular = true;
    for (int part = 0; part < l->part_count; part++) {
        const layout_part *p = &l->parts[part];
        tracker_workspace w = workspace_create(s, c->trackers[part], 1, p->start.count);
        workspace_set_start(&w, p->start.parameters, p->start.roots,
                            tracker_scales(a, &p->start, p->family->unknowns));
        regular &= !rounds_run(&w, &policy, target, 1).doubtful.count;
        parts[part] = ends_fetch(a, &w, 0);
    }
    *ends = candidates_expand(a, g->whole->programs, parts, g->exact->parameters);
    return regular;
}

/* An exact count stands on its own. Otherwise the roots rest on the whole family's as well. */
static lockstep_basis basis_of(const generic_member *g, const instance_result *found) {
    const lockstep_basis inherited = g->whole->start->basis;
    if (found->basis == LOCKSTEP_BASIS_EXACT_COUNT)
        return found->basis;
    if (inherited == LOCKSTEP_BASIS_NONE)
        return inherited;
    return found->basis > inherited ? found->basis : inherited;
}

static bytes solve_member(const generic_member *g, const device_ends *ends) {
    arena *a = g->arena;
    const layout *l = g->whole->layout;
    const int threads = engine_options(g->whole->engine)->threads;
    const instance_result found = host_finish(
        a, engine_quiet(a, g->whole->engine, threads),
        &(host_task){solver_host_programs(g->whole), g->exact, &(instance_policy){.host = true},
                     &l->start, .ends = ends, .thorough = l->candidate_count <= THOROUGH_ROOTS});
    member_report report = {RESTRICTION_UNUSABLE, (int32_t)basis_of(g, &found), 0};
    bool regular = found.count && !found.failed && report.basis != LOCKSTEP_BASIS_NONE;
    for (int k = 0; k < found.count; k++)
        regular &= found.roots[k].kind == LOCKSTEP_REGULAR;
    start_set set = {found.count, g->parameters, found.values};
    if (regular) {
        fibre *p = fibre_create_for(a, g->programs, &set, threads);
        point_report *points = NEW(a, point_report, set.count);
        fibre_add(p, set.roots, set.count, PATH_END_MOST_MOVED, points);
        fibre_add_delicate(p, set.roots, set.count, PATH_END_MOST_MOVED, points);
        set = fibre_export(a, p);
    }
    if (regular && set.count == found.count) {
        report.roots = set.count;
        report.restriction =
            is_special(l, set.roots, set.count) ? RESTRICTION_SPECIAL : RESTRICTION_ORDINARY;
    }
    text entry = {.arena = a};
    text_append(&entry, (const char *)&report, sizeof report);
    text_append(&entry, (const char *)g->parameters, g->family->parameters * sizeof *set.roots);
    if (report.roots)
        text_append(&entry, (const char *)set.roots,
                    (size_t)report.roots * g->family->unknowns * sizeof *set.roots);
    return (bytes){entry.data, entry.length};
}

static bool read_entry(const family *f, bytes entry, member_report *report) {
    if (entry.length < sizeof *report)
        return false;
    memcpy(report, entry.data, sizeof *report);
    const size_t values = (size_t)f->parameters + (size_t)report->roots * f->unknowns;
    return report->roots >= 0 && entry.length == sizeof *report + values * sizeof(double complex);
}

static void keep_roots(solver_core *solver, const solver_core *whole, const member_report *report,
                       bytes entry) {
    arena *a = solver->arena;
    const size_t size = sizeof(double complex), m = (size_t)solver->family->parameters;
    const char *numbers = entry.data + sizeof *report;
    const generic_roots roots = {
        {report->roots, arena_copy(a, numbers, m, size),
         arena_copy(a, numbers + m * size, (size_t)report->roots * solver->family->unknowns, size)},
        .method = whole->start->method,
        .basis = (lockstep_basis)report->basis,
        .origin = arena_format(a, "%d start root%s, from the %d of the wider family", report->roots,
                               report->roots == 1 ? "" : "s", whole->layout->candidate_count)};
    solver->start = COPY(a, &roots, 1);
}

/* Paths that are quick on the interpreter are not worth compiling the whole family's kernels. */
static const device_context *device_for_member(solver_core *whole, uint64_t instances) {
    const bool quick = job_work(solver_programs(whole), 1) <= MEMBER_INTERPRETED_WORK;
    return plan_device(whole, &(job_spec){.count = quick ? 1 : instances});
}

/* The entry for the cache, or none for an ordinary family whose roots are not wanted. A member may
 * be unusable by bad luck, so another is drawn. */
static bytes examine_members(generic_member *g, const model *m, const device_context *c,
                             bool always) {
    const layout *l = g->whole->layout;
    g->programs = verify_programs_create(g->arena, m, g->family);
    random_state random = random_stream(engine_options(g->whole->engine)->seed, "generic member");
    bytes entry = {0};
    member_report report = {.restriction = RESTRICTION_UNUSABLE};
    for (int draw = 0; draw < MEMBER_DRAWS && report.restriction == RESTRICTION_UNUSABLE; draw++) {
        draw_member(g, m, &random);
        device_ends ends;
        const bool regular = track_member(g, c, &ends);
        if (regular && !always && !is_special(l, ends.points, l->candidate_count))
            return (bytes){0};
        entry = solve_member(g, &ends);
        read_entry(g->family, entry, &report);
    }
    return entry;
}

restriction restricted_start(solver_core *solver, solver_core *whole, uint64_t instances,
                             bool always) {
    arena *a = arena_child(solver->call);
    const model *m = solver->model;
    generic_member g = {a, whole, .family = solver_family(solver)};
    const device_context *c = device_for_member(whole, instances);
    const double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    const bytes key =
        start_key_with(a, solver->engine, m, g.family, &whole->layout->start, whole->family);
    /* Each question and each kind of device has its own answer, whatever was asked before. */
    const char *kind = arena_format(a, "member%d%d", always, (int)device_kind_of(c->device));
    member_report report = {.restriction = RESTRICTION_ORDINARY};
    bytes entry = cache_read(a, solver->engine, kind, key);
    if (!read_entry(g.family, entry, &report)) {
        entry = examine_members(&g, m, c, always);
        report = (member_report){.restriction = RESTRICTION_ORDINARY};
        if (read_entry(g.family, entry, &report))
            cache_write(a, solver->engine, kind, key, entry);
    }
    if (report.roots && (always || report.restriction == RESTRICTION_SPECIAL))
        keep_roots(solver, whole, &report, entry);
    solver->start_seconds +=
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    arena_free(a);
    return (restriction)report.restriction;
}
