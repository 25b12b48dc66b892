/* Chooses the way to the start roots, and keeps them in the cache. The search has two stages, each
 * with an entry of its own, so that a small family never waits for a GPU to be opened. The first
 * solves ab initio. If that would be too much work, the second runs monodromy on a device. */
#include "runtime/start/start.h"

#include "compiler/homotopy/parameter_units.h"
#include "runtime/device/device.h"
#include "runtime/start/arrangement.h"
#include "runtime/start/constants.h"
#include "runtime/start/orbits.h"
#include "runtime/start/search.h"
#include "runtime/start/start_file.h"
#include "support/text.h"

/* A stage is this, or the device_kind that monodromy runs on. */
enum { STAGE_AB_INITIO = -1 };

typedef struct stage_result {
    start_report report;
    start_set set;
    bool cached;
} stage_result;

static bool read_entry(arena *a, const engine *e, stage_result *result, const family *f,
                       bytes key) {
    arena *own = arena_child(a);
    start_file file;
    const char *path = cache_path_plain(own, e, "start", key), *fault;
    if (!path || !start_file_read(own, &file, path, engine_options(e)->threads, &fault) || fault ||
        file.unknowns != f->unknowns || file.parameters != f->parameters) {
        arena_free(own);
        return false;
    }
    *result = (stage_result){file.report, file.set, true};
    return true;
}

static void write_entry(arena *a, const engine *e, const stage_result *result, const model *m,
                        const family *f, bytes key) {
    start_file file = {f->unknowns, f->parameters, .report = result->report, .set = result->set};
    bytes pieces[START_FILE_PIECES];
    start_family_digest(a, file.family, m, f);
    start_file_pieces(a, pieces, &file, engine_options(e)->threads);
    cache_write_plain(a, e, "start", key, pieces, START_FILE_PIECES);
}

static int count_orbits(arena *a, const model *m, const start_set *set) {
    const symmetry_action moves = orbits_action(a, m, set);
    const int *classes = orbits_classes(a, &moves, true);
    int count = 0;
    for (int k = 0; k < set->count; k++)
        count += classes[k] == k;
    return count;
}

bool has_few_parameters(const family *f) {
    return UNKNOWNS_PER_PARAMETER * f->parameters < f->unknowns;
}

root_count generic_count(arena *a, const engine *e, const family *f, double budget) {
    if (engine_options(e)->disabled & LOCKSTEP_NO_EXACT_COUNT)
        return (root_count){COUNT_UNKNOWN};
    arena *scratch = arena_child(a);
    const host_programs *c = host_programs_create(scratch, f);
    /* Rounded constants can leave an overdetermined system with roots, but with no exact ones. */
    const root_count exact = f->squared && c->rounded
                                 ? (root_count){COUNT_UNKNOWN}
                                 : count_roots(scratch, c, NULL, COUNT_AS_WRITTEN, budget);
    arena_free(scratch);
    return exact;
}

int generic_shortfall(const root_count *exact, const model *m, int found) {
    const int64_t wanted = m->task.positions ? exact->simple : exact->distinct;
    return exact->kind == COUNT_FINITE && wanted >= found ? (int)(wanted - found) : -1;
}

static int shortfall_of(const start_search *s, const fibre *p) {
    return generic_shortfall(&s->exact, s->programs->model, p ? p->roots->count - p->excluded : 0);
}

/* Sets what the roots rest on, and how many are missing. */
static void weigh_evidence(start_search *s, const fibre *p) {
    start_report *r = &s->report;
    const double found = p->roots->count - p->excluded;
    const bool proved = r->basis == LOCKSTEP_BASIS_BOUND || r->basis == LOCKSTEP_BASIS_EXACT_COUNT;
    if (proved && !r->failed)
        return;
    if (r->method != LOCKSTEP_METHOD_MONODROMY && (r->failed || r->blocks > 1))
        s->exact = generic_count(s->arena, s->engine, s->programs->family, COUNT_WORK_FOR_SEARCH);
    r->missing = shortfall_of(s, p);
    if (r->missing >= 0)
        r->basis = LOCKSTEP_BASIS_EXACT_COUNT;
    else if (s->expected && (double)s->expected >= found)
        r->missing = (int)fmin(INT16_MAX, (double)s->expected - found);
    else if (r->estimate > found || r->unfinished)
        r->missing = (int)fmin(INT32_MAX, fmax(1, r->estimate - found));
    else
        r->missing = r->failed
                         ? (int)fmin(INT16_MAX, (double)r->failed)
                         : r->several_components || r->lost_percent >= MONODROMY_WARNING_PERCENT;
    if (r->missing)
        r->basis = LOCKSTEP_BASIS_NONE;
    else if (r->loops && r->basis != LOCKSTEP_BASIS_EXACT_COUNT)
        r->basis = LOCKSTEP_BASIS_MONODROMY;
    /* What a solve ab initio could not settle for a generic member, it may for each instance. */
    if (r->missing && r->method != LOCKSTEP_METHOD_MONODROMY && !r->degeneracy &&
        (r->failed || s->exact.kind == COUNT_FINITE))
        r->degeneracy = GENERIC_SINGULAR;
}

/* Loops may miss roots without a sign. So where nothing has counted them, they are compared with an
 * upper bound, and found again ab initio if that is less work than monodromy was. */
static fibre *confirmed(start_search *s, fibre *p) {
    start_report *r = &s->report;
    const family *f = s->programs->family;
    const double found = p->roots->count;
    const double most_paths =
        found + fmax(0, (double)r->monodromy_paths - found) / DIVERGING_PATH_COST;
    const double bound = start_plan_bound(s->arena, f, most_paths);
    if (bound == found) {
        r->basis = LOCKSTEP_BASIS_BOUND;
        r->estimate = r->least = r->most = r->estimate ? found : 0;
    }
    if (bound == found || bound > most_paths)
        return p;
    const start_report before = *r;
    fibre *solved = ab_initio_roots(s, most_paths * ab_initio_path_work(f));
    if (solved && (!r->failed || solved->roots->count > found))
        return solved;
    *r = before;
    return p;
}

static fibre *by_monodromy(start_search *s) {
    s->report.method = LOCKSTEP_METHOD_MONODROMY;
    s->report.basis = LOCKSTEP_BASIS_MONODROMY;
    fibre *p = monodromy_roots(s, NULL);
    if (s->sizing && s->report.estimate)
        return p;
    s->exact = generic_count(s->arena, s->engine, s->programs->family, COUNT_WORK_FOR_SEARCH);
    const int shortfall = shortfall_of(s, p);
    /* Where generic members have curves of solutions, the roots too may lie on several components.
     */
    const bool several_components = s->report.several_components || shortfall > 0 ||
                                    (s->exact.kind == COUNT_INFINITE && !s->expected);
    const bool short_of_roots = !p || (uint64_t)p->roots->count < s->expected;
    if ((!p || shortfall) && engine_options(s->engine)->method == LOCKSTEP_METHOD_AUTO) {
        const double limit = !p                   ? WORK_IF_NO_FIRST_ROOT
                             : several_components ? WORK_IF_SEVERAL_COMPONENTS
                                                  : WORK_IF_SHORT_OF_COUNT;
        fibre *solved = short_of_roots || several_components ? ab_initio_roots(s, limit) : NULL;
        if (solved)
            p = solved;
        else if (p && (uint64_t)p->roots->count != s->expected)
            p = confirmed(s, p);
    }
    if (!p)
        arena_fail(s->arena, LOCKSTEP_FAILED,
                   "monodromy found no first root: generic instances may have no regular root that "
                   "is not excluded; give a `start` block, or use another start method");
    return p;
}

static stage_result search(arena *a, start_search *s, int stage) {
    const family *f = s->programs->family;
    bool counted = s->expected && !(engine_options(s->engine)->disabled & LOCKSTEP_NO_EXCLUSIONS);
    double limit = counted                 ? WORK_IF_COUNT_DECLARED
                   : has_few_parameters(f) ? WORK_IF_FEW_PARAMETERS
                                           : WORK_BY_DEFAULT;
    fibre *p = stage == STAGE_AB_INITIO ? ab_initio_roots(s, limit) : by_monodromy(s);
    if (!p)
        return (stage_result){
            .set = {0, NEW(a, double complex, f->parameters), NEW(a, double complex, 0)}};
    weigh_evidence(s, p);
    stage_result result = {.report = s->report};
    result.report.excluded = p->excluded;
    result.report.delicate = p->delicate;
    result.set = fibre_surrender(a, p);
    result.report.roots = result.set.count;
    if (result.report.estimate && !s->sizing)
        result.report.arranged = arrange_orbits(s->arena, s->programs->model, &result.set,
                                                engine_options(s->engine)->threads);
    if (!result.report.orbits)
        result.report.orbits = count_orbits(s->arena, s->programs->model, &result.set);
    return result;
}

static start_search search_open(arena *a, engine *e, const model *m, const family *f, bytes key,
                                int stage) {
    return (start_search){.arena = a,
                          .engine = e,
                          .programs = verify_programs_create(a, m, f),
                          .units = parameter_units(a, f),
                          .expected = expected_roots(e, m),
                          .key = digest_word(key.data, key.length),
                          .on_gpu = stage == DEVICE_GPU,
                          .random = random_stream(engine_options(e)->seed, "start parameters")};
}

static stage_result run_stage(arena *a, engine *e, const model *m, const family *f,
                              ab_initio_solver *solve, int stage) {
    arena *scratch = arena_child(a);
    const bytes key = start_key(scratch, e, m, f, stage);
    stage_result result;
    if (!read_entry(a, e, &result, f, key)) {
        start_search s = search_open(scratch, e, m, f, key, stage);
        s.solve = solve;
        result = search(a, &s, stage);
        write_entry(scratch, e, &result, m, f, key);
    }
    arena_free(scratch);
    return result;
}

static int monodromy_stage(arena *a, engine *e) {
    return (int)device_kind_of(device_choose(a, e, MONODROMY_NOMINAL_WORK, 1));
}

start_set start_roots_extended(arena *a, engine *e, const model *m, const family *f,
                               const start_set *known, uint64_t wanted) {
    arena *scratch = arena_child(a);
    const int stage = monodromy_stage(a, e);
    const bytes own = start_key_with(scratch, e, m, f, known, f);
    text named = {.arena = scratch};
    text_print(&named, "extended to %llu on device %d\n", (unsigned long long)wanted, stage);
    text_append(&named, own.data, own.length);
    const bytes key = {named.data, named.length};
    stage_result result;
    if (!read_entry(a, e, &result, f, key)) {
        start_search s = search_open(scratch, e, m, f, key, stage);
        s.expected = wanted;
        fibre *p = fibre_create_for(scratch, s.programs, known, engine_options(e)->threads);
        /* One by one, so that no orbit gets two representatives. */
        for (int k = 0; k < known->count; k++)
            fibre_add(p, known->roots + (size_t)k * f->unknowns, 1, PATH_END_MOST_MOVED, NULL);
        p = monodromy_roots(&s, p);
        result = (stage_result){.set = p ? fibre_export(a, p) : *known};
        result.report.roots = result.set.count;
        write_entry(scratch, e, &result, m, f, key);
    }
    arena_free(scratch);
    return result.set;
}

generic_roots reported_roots(arena *a, engine *e, const model *m, const family *f,
                             const start_set *set, const start_report *report, const char *source) {
    notes_tell(a, e, m, f, report, source);
    /* Synthesis has no use for singular roots, and cannot afford to solve each task ab initio. */
    bool degenerate = report->degeneracy && !(m->task.positions && set->count);
    return (generic_roots){*set,
                           degenerate,
                           report->method,
                           report->basis,
                           report->missing,
                           notes_summary(a, report),
                           report->excluded,
                           report->delicate,
                           COPY(a, report, 1),
                           report_estimate(report, expected_roots(e, m))};
}

/* The result's method is AUTO if the roots are left to monodromy. */
static stage_result first_stage(arena *a, engine *e, const model *m, const family *f,
                                ab_initio_solver *solve) {
    return engine_options(e)->method == LOCKSTEP_METHOD_MONODROMY
               ? (stage_result){0}
               : run_stage(a, e, m, f, solve, STAGE_AB_INITIO);
}

generic_roots start_roots_anew(arena *a, engine *e, const model *m, const family *f,
                               ab_initio_solver *solve) {
    uint64_t expected = expected_roots(e, m);
    if ((double)expected * f->unknowns > MOST_SET_VALUES)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s expects %.3g start roots, and the limit is %d for %d unknowns", m->name,
                   (double)expected, MOST_SET_VALUES / f->unknowns, f->unknowns);
    stage_result found = first_stage(a, e, m, f, solve);
    if (found.report.method == LOCKSTEP_METHOD_AUTO)
        found = run_stage(a, e, m, f, solve, monodromy_stage(a, e));
    return reported_roots(a, e, m, f, &found.set, &found.report, found.cached ? "the cache" : NULL);
}

/* It takes no notice of a declared count, which it may be asked to check. */
lockstep_estimate start_estimate(arena *a, engine *e, const model *m, const family *f,
                                 ab_initio_solver *solve) {
    const lockstep_method method = engine_options(e)->method;
    if (method != LOCKSTEP_METHOD_AUTO && method != LOCKSTEP_METHOD_MONODROMY)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "an estimate comes from monodromy, and not from a %s start; `lockstep check` "
                   "gives the paths of that",
                   start_method_name(method));
    stage_result found = first_stage(a, e, m, f, solve);
    if (found.report.method == LOCKSTEP_METHOD_AUTO) {
        const int stage = monodromy_stage(a, e);
        start_search s = search_open(a, e, m, f, start_key(a, e, m, f, stage), stage);
        s.solve = solve;
        s.sizing = true;
        s.expected = 0;
        found = search(a, &s, stage);
    }
    if (found.report.estimate)
        return engine_estimate(e);
    notes_tell(a, e, m, f, &found.report, found.cached ? "the cache" : NULL);
    return report_estimate(&found.report, 0);
}

lockstep_estimate start_estimate_of(const generic_roots *roots) {
    if (roots->estimate.found)
        return roots->estimate;
    const start_report known = {
        .roots = roots->set.count, .excluded = roots->excluded, .missing = roots->missing};
    return report_estimate(&known, 0);
}

generic_roots start_roots(arena *a, engine *e, const model *m, const family *f,
                          ab_initio_solver *solve) {
    return m->start.count ? given_roots(a, e, m, f) : start_roots_anew(a, e, m, f, solve);
}
