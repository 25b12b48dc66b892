/* Chooses the way to the start roots, and keeps them in the cache. The search has two stages, each
 * with an entry of its own, so that a small family never waits for a GPU to be opened. The first
 * solves ab initio. If that would be too much work, the second runs monodromy on a device. */
#include "runtime/start/start.h"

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

static fibre *by_monodromy(start_search *s) {
    s->report.method = LOCKSTEP_METHOD_MONODROMY;
    fibre *p = monodromy_roots(s, NULL);
    bool short_of_roots = !p || (uint64_t)p->roots->count < s->expected;
    bool several_components = s->report.several_components;
    if ((short_of_roots || several_components) &&
        engine_options(s->engine)->method == LOCKSTEP_METHOD_AUTO) {
        fibre *solved = ab_initio_roots(s, several_components ? WORK_IF_SEVERAL_COMPONENTS
                                           : p                ? WORK_IF_SHORT_OF_COUNT
                                                              : WORK_IF_NO_FIRST_ROOT);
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
    stage_result result = {s->report, fibre_export(a, p), false};
    result.report.roots = result.set.count;
    result.report.excluded = p->excluded;
    result.report.orbits = count_orbits(s->arena, s->programs->model, &result.set);
    return result;
}

static stage_result run_stage(arena *a, engine *e, const model *m, const family *f,
                              ab_initio_solver *solve, int stage) {
    arena *scratch = arena_child(a);
    const bytes key = start_key(scratch, e, m, f, stage);
    stage_result result;
    if (!read_entry(a, &result, f, cache_read(scratch, e, "start", key))) {
        const lockstep_options *o = engine_options(e);
        start_search s = {.arena = scratch,
                          .engine = e,
                          .solve = solve,
                          .programs = verify_programs_create(scratch, m, f),
                          .expected = expected_roots(e, m),
                          .key = digest_word(key.data, key.length),
                          .on_gpu = stage == DEVICE_GPU,
                          .random = random_stream(o->seed, "start parameters")};
        result = search(a, &s, stage);
        cache_write(scratch, e, "start", key, entry_of(scratch, &result, f));
    }
    arena_free(scratch);
    return result;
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
    return (generic_roots){found.set, degenerate, notes_summary(a, &found.report)};
}

generic_roots start_roots(arena *a, engine *e, const model *m, const family *f,
                          ab_initio_solver *solve) {
    if (!m->start.count)
        return start_roots_anew(a, e, m, f, solve);
    const start_set set = given_roots(a, e, m, f);
    const char *origin = arena_format(a, "%d start root%s from the start block", set.count,
                                      set.count == 1 ? "" : "s");
    return (generic_roots){set, false, origin};
}
