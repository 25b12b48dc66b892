#include "runtime/job/restricted.h"

#include "compiler/homotopy/parameter_units.h"
#include "runtime/job/constants.h"
#include "runtime/job/plan.h"
#include "runtime/start/constants.h"
#include "runtime/start/delicate.h"
#include "runtime/start/search.h"

#include <string.h>

/* What is cached. The parameters follow it, then the regular roots and the irregular ones, and then
 * the labels of those. */
typedef struct member_report {
    int32_t restriction, basis, roots, irregular;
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

static instance_result solve_on_host(const generic_member *g, const device_ends *ends) {
    arena *a = g->arena;
    solver_core *whole = g->whole;
    const layout *l = whole->layout;
    engine *quiet = engine_quiet(a, whole->engine, engine_options(whole->engine)->threads);
    if (!l)
        return host_solve_ab_initio(a, quiet, solver_host_programs(whole), solver_start_plan(whole),
                                    g->exact);
    instance_result found = host_finish(
        a, quiet,
        &(host_task){solver_host_programs(whole), g->exact, &(instance_policy){.host = true},
                     &l->start, .ends = ends, .thorough = l->candidate_count <= THOROUGH_ROOTS});
    found.basis = basis_of(g, &found);
    return found;
}

/* Up to `most` of the roots of one kind, and their labels if those are wanted. */
static int append_roots(text *values, text *labels, const instance_result *found, int unknowns,
                        lockstep_kind kind, int most) {
    const size_t size = (size_t)unknowns * sizeof *found->values;
    int count = 0;
    for (int k = 0; k < found->count && count < most; k++) {
        if (found->roots[k].kind != kind)
            continue;
        text_append(values, (const char *)found->values + (size_t)k * size, size);
        if (labels)
            text_append(labels, (const char *)&found->roots[k], sizeof *found->roots);
        count++;
    }
    return count;
}

/* The member's regular roots as start roots. Returns false if a path could not start from each. */
static bool verify_regular(const generic_member *g, const instance_result *found, start_set *set) {
    arena *a = g->arena;
    const int n = g->family->unknowns;
    text values = {.arena = a};
    const int count = append_roots(&values, NULL, found, n, LOCKSTEP_REGULAR, found->count);
    *set = (start_set){count, g->parameters, arena_copy(a, values.data, values.length, 1)};
    fibre *p = fibre_create_for(a, g->programs, set, engine_options(g->whole->engine)->threads);
    point_report *points = NEW(a, point_report, count);
    fibre_add(p, set->roots, count, PATH_END_MOST_MOVED, points);
    fibre_add_delicate(p, set->roots, count, PATH_END_MOST_MOVED, points);
    *set = fibre_export(a, p);
    return set->count == count;
}

/* With no result, it is the entry of an ordinary family whose roots are not wanted. */
static bytes entry_of(const generic_member *g, const instance_result *found) {
    const int n = g->family->unknowns;
    const layout *l = g->whole->layout;
    member_report report = {.restriction = found ? RESTRICTION_UNUSABLE : RESTRICTION_ORDINARY};
    text values = {.arena = g->arena}, labels = values, entry = values;
    start_set set;
    if (found && found->count && !found->failed && found->basis != LOCKSTEP_BASIS_NONE &&
        verify_regular(g, found, &set)) {
        text_append(&values, (const char *)set.roots, (size_t)set.count * n * sizeof *set.roots);
        report = (member_report){.basis = (int32_t)found->basis, .roots = set.count};
        report.irregular =
            append_roots(&values, &labels, found, n, LOCKSTEP_SINGULAR, found->count);
        report.irregular +=
            append_roots(&values, &labels, found, n, LOCKSTEP_NONISOLATED, MEMBER_SAMPLES);
        report.restriction = report.irregular                            ? RESTRICTION_IRREGULAR
                             : !l || is_special(l, set.roots, set.count) ? RESTRICTION_SPECIAL
                                                                         : RESTRICTION_ORDINARY;
    }
    text_append(&entry, (const char *)&report, sizeof report);
    text_append(&entry, (const char *)g->parameters, g->family->parameters * sizeof *g->parameters);
    if (values.length)
        text_append(&entry, values.data, values.length);
    if (labels.length)
        text_append(&entry, labels.data, labels.length);
    return (bytes){entry.data, entry.length};
}

static bool read_entry(const family *f, bytes entry, member_report *report) {
    if (entry.length < sizeof *report)
        return false;
    memcpy(report, entry.data, sizeof *report);
    const size_t roots = (size_t)report->roots + (size_t)report->irregular;
    return report->roots >= 0 && report->irregular >= 0 &&
           entry.length ==
               sizeof *report +
                   ((size_t)f->parameters + roots * f->unknowns) * sizeof(double complex) +
                   (size_t)report->irregular * sizeof(lockstep_root);
}

static const char *origin_of(arena *a, solver_core *whole, int count) {
    const char *roots = arena_format(a, "%d start root%s", count, count == 1 ? "" : "s");
    return whole->layout ? arena_format(a, "%s, from the %d of the wider family", roots,
                                        whole->layout->candidate_count)
                         : arena_format(a, "%s, from one instance solved ab initio", roots);
}

static void keep_roots(solver_core *solver, solver_core *whole, const member_report *report,
                       bytes entry, irregular_roots *irregular) {
    arena *a = solver->arena;
    double complex *parameters =
        arena_copy(a, entry.data + sizeof *report, entry.length - sizeof *report, 1);
    const size_t n = (size_t)solver->family->unknowns;
    double complex *regular = parameters + solver->family->parameters;
    double complex *others = regular + (size_t)report->roots * n;
    const generic_roots roots = {{report->roots, parameters, regular},
                                 .method = whole->layout ? whole->start->method
                                                         : solver_start_plan(whole)->method,
                                 .basis = (lockstep_basis)report->basis,
                                 .origin = origin_of(a, whole, report->roots)};
    solver->start = COPY(a, &roots, 1);
    *irregular = (irregular_roots){{report->irregular, parameters, others},
                                   (const lockstep_root *)(others + (size_t)report->irregular * n),
                                   report->basis == LOCKSTEP_BASIS_EXACT_COUNT};
}

/* Paths that are quick on the interpreter are not worth compiling the whole family's kernels. */
static const device_context *device_for_member(solver_core *whole, uint64_t instances) {
    const bool quick =
        !whole->layout || job_work(solver_programs(whole), 1) <= MEMBER_INTERPRETED_WORK;
    return plan_device(whole, &(job_spec){.count = quick ? 1 : instances});
}

/* The entry for the cache. A member may be unusable by bad luck, so another is drawn. */
static bytes examine_members(generic_member *g, const model *m, const device_context *c,
                             bool always) {
    const layout *l = g->whole->layout;
    g->programs = verify_programs_create(g->arena, m, g->family);
    random_state random = random_stream(engine_options(g->whole->engine)->seed, "generic member");
    bytes entry = {0};
    member_report report = {.restriction = RESTRICTION_UNUSABLE};
    for (int draw = 0; draw < MEMBER_DRAWS && report.restriction == RESTRICTION_UNUSABLE; draw++) {
        draw_member(g, m, &random);
        device_ends ends = {0};
        if (l && track_member(g, c, &ends) && !always &&
            !is_special(l, ends.points, l->candidate_count))
            return entry_of(g, NULL);
        const instance_result found = solve_on_host(g, &ends);
        entry = entry_of(g, &found);
        read_entry(g->family, entry, &report);
    }
    return entry;
}

restriction restricted_start(solver_core *solver, solver_core *whole, uint64_t instances,
                             bool always, irregular_roots *irregular) {
    arena *a = arena_child(solver->call);
    const model *m = solver->model;
    generic_member g = {a, whole, .family = solver_family(solver)};
    const device_context *c = device_for_member(whole, instances);
    const double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    const bytes key =
        start_key_with(a, solver->engine, m, g.family,
                       whole->layout ? &whole->layout->start : &whole->start->set, whole->family);
    /* Each question and each kind of device has its own answer, whatever was asked before. */
    const char *kind = arena_format(a, "member%d%d", always, (int)device_kind_of(c->device));
    member_report report;
    bytes entry = cache_read(a, solver->engine, kind, key);
    if (!read_entry(g.family, entry, &report)) {
        entry = examine_members(&g, m, c, always);
        memcpy(&report, entry.data, sizeof report);
        cache_write(a, solver->engine, kind, key, entry);
    }
    if (report.restriction != RESTRICTION_UNUSABLE &&
        (always || report.restriction != RESTRICTION_ORDINARY))
        keep_roots(solver, whole, &report, entry, irregular);
    solver->start_seconds +=
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    arena_free(a);
    return (restriction)report.restriction;
}
