/* Chooses the way to the start roots, and keeps them in the cache. The search has two stages, each
 * with an entry of its own, so that a small family never waits for a GPU to be opened. The first
 * solves ab initio. If that would be too much work, the second runs monodromy on a device. */
#include "runtime/start/start.h"

#include "compiler/homotopy/parameter_units.h"
#include "runtime/device/device.h"
#include "runtime/start/constants.h"
#include "runtime/start/orbits.h"
#include "runtime/start/search.h"
#include "support/text.h"

#include <string.h>

/* A stage is this, or the device_kind that monodromy runs on. */
enum { STAGE_AB_INITIO = -1 };

typedef struct stage_result {
    start_report report;
    start_set set;
    bool cached;
} stage_result;

/* An entry is the report, then the parameters, then the roots. */
static bool read_entry(arena *a, stage_result *result, const family *f, bytes entry) {
    if (entry.length < sizeof result->report)
        return false;
    start_report report;
    memcpy(&report, entry.data, sizeof report);
    size_t size = sizeof(double complex), m = (size_t)f->parameters;
    size_t values = (size_t)report.roots * f->unknowns;
    if (report.roots < 0 || entry.length != sizeof report + (m + values) * size)
        return false;
    const char *numbers = entry.data + sizeof report;
    *result = (stage_result){report,
                             {report.roots, arena_copy(a, numbers, m, size),
                              arena_copy(a, numbers + m * size, values, size)},
                             true};
    return true;
}

static bytes entry_of(arena *a, const stage_result *o, const family *f) {
    text entry = {.arena = a};
    text_append(&entry, (const char *)&o->report, sizeof o->report);
    text_append(&entry, (const char *)o->set.parameters, f->parameters * sizeof(double complex));
    text_append(&entry, (const char *)o->set.roots,
                (size_t)o->set.count * f->unknowns * sizeof(double complex));
    return (bytes){entry.data, entry.length};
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

static fibre *by_monodromy(start_search *s) {
    s->report.method = LOCKSTEP_METHOD_MONODROMY;
    s->report.basis = LOCKSTEP_BASIS_MONODROMY;
    fibre *p = monodromy_roots(s, NULL);
    s->exact = generic_count(s->arena, s->engine, s->programs->family, COUNT_WORK_FOR_SEARCH);
    const int shortfall = shortfall_of(s, p);
    /* Where generic members have curves of solutions, the roots too may lie on several components.
     */
    const bool several_components = s->report.several_components || shortfall > 0 ||
                                    (s->exact.kind == COUNT_INFINITE && !s->expected);
    const bool short_of_roots = !p || (uint64_t)p->roots->count < s->expected;
    if ((!p || shortfall) && (short_of_roots || several_components) &&
        engine_options(s->engine)->method == LOCKSTEP_METHOD_AUTO) {
        fibre *solved = ab_initio_roots(s, !p                   ? WORK_IF_NO_FIRST_ROOT
                                           : several_components ? WORK_IF_SEVERAL_COMPONENTS
                                                                : WORK_IF_SHORT_OF_COUNT);
        p = solved ? solved : p;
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
    stage_result result = {s->report, fibre_export(a, p), false};
    result.report.roots = result.set.count;
    result.report.excluded = p->excluded;
    result.report.delicate = p->delicate;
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
    if (!read_entry(a, &result, f, cache_read(scratch, e, "start", key))) {
        start_search s = search_open(scratch, e, m, f, key, stage);
        s.solve = solve;
        result = search(a, &s, stage);
        cache_write(scratch, e, "start", key, entry_of(scratch, &result, f));
    }
    arena_free(scratch);
    return result;
}

start_set start_roots_extended(arena *a, engine *e, const model *m, const family *f,
                               const start_set *known, uint64_t wanted) {
    arena *scratch = arena_child(a);
    const int stage = (int)device_kind_of(device_choose(a, e, MONODROMY_NOMINAL_WORK, 1));
    const bytes own = start_key_with(scratch, e, m, f, known, f);
    text named = {.arena = scratch};
    text_print(&named, "extended to %llu on device %d\n", (unsigned long long)wanted, stage);
    text_append(&named, own.data, own.length);
    const bytes key = {named.data, named.length};
    stage_result result;
    if (!read_entry(a, &result, f, cache_read(scratch, e, "start", key))) {
        start_search s = search_open(scratch, e, m, f, key, stage);
        s.expected = wanted;
        fibre *p = fibre_create_for(scratch, s.programs, known, engine_options(e)->threads);
        /* One by one, so that no orbit gets two representatives. */
        for (int k = 0; k < known->count; k++)
            fibre_add(p, known->roots + (size_t)k * f->unknowns, 1, PATH_END_MOST_MOVED, NULL);
        p = monodromy_roots(&s, p);
        result = (stage_result){.set = p ? fibre_export(a, p) : *known};
        result.report.roots = result.set.count;
        cache_write(scratch, e, "start", key, entry_of(scratch, &result, f));
    }
    arena_free(scratch);
    return result.set;
}

generic_roots start_roots_anew(arena *a, engine *e, const model *m, const family *f,
                               ab_initio_solver *solve) {
    uint64_t expected = expected_roots(e, m);
    if ((double)expected * f->unknowns > MOST_SET_VALUES)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s expects %.3g start roots, and the limit is %d for %d unknowns", m->name,
                   (double)expected, MOST_SET_VALUES / f->unknowns, f->unknowns);
    stage_result found = {0};
    if (engine_options(e)->method != LOCKSTEP_METHOD_MONODROMY)
        found = run_stage(a, e, m, f, solve, STAGE_AB_INITIO);
    if (found.report.method == LOCKSTEP_METHOD_AUTO) {
        const device *fastest = device_choose(a, e, MONODROMY_NOMINAL_WORK, 1);
        found = run_stage(a, e, m, f, solve, (int)device_kind_of(fastest));
    }
    notes_tell(a, e, m, f, &found.report, found.cached);
    /* Synthesis has no use for singular roots, and cannot afford to solve each task ab initio. */
    bool degenerate = found.report.degeneracy && !(m->task.positions && found.set.count);
    return (generic_roots){found.set,
                           degenerate,
                           found.report.method,
                           found.report.basis,
                           found.report.missing,
                           notes_summary(a, &found.report),
                           found.report.excluded,
                           found.report.delicate};
}

generic_roots start_roots(arena *a, engine *e, const model *m, const family *f,
                          ab_initio_solver *solve) {
    return m->start.count ? given_roots(a, e, m, f) : start_roots_anew(a, e, m, f, solve);
}
