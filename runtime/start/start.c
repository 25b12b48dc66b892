/* Chooses the way to the start roots, and keeps them in the cache. The search has two stages, each
 * with an entry of its own, so that a small family never waits for a GPU to be opened: one on the
 * host, and if that finds a direct homotopy too large, monodromy on a device. */
#include "runtime/start/start.h"

#include "runtime/device/device.h"
#include "runtime/start/key.h"
#include "runtime/start/notes.h"
#include "runtime/start/orbits.h"
#include "support/text.h"

#include <string.h>

/* Limits on the work of ab_initio_roots. A declared count tells monodromy whether it has missed a
 * component, so then only a quick direct homotopy is preferred to it. */
static const double QUICK = 1e4, AFFORDABLE = 2.5e5, IF_NARROW = 4e6;
static const double IF_SHORT = 2e6, IF_STRAYS = 2e7, IF_NO_FIRST_ROOT = 1e8;

enum { ON_HOST = -1 };

typedef struct outcome {
    start_report report;
    start_set set;
    bool cached;
} outcome;

/* An entry is the report, then the parameters, then the roots. */
static bool recall(arena *a, outcome *result, const family *f, bytes entry) {
    if (entry.length < sizeof result->report)
        return false;
    start_report report;
    memcpy(&report, entry.data, sizeof report);
    size_t size = sizeof(double complex), m = (size_t)f->parameters;
    size_t values = (size_t)report.roots * f->unknowns;
    if (report.roots < 0 || entry.length != sizeof report + (m + values) * size)
        return false;
    const char *numbers = entry.data + sizeof report;
    *result = (outcome){report,
                        {report.roots, arena_copy(a, numbers, m, size),
                         arena_copy(a, numbers + m * size, values, size)},
                        true};
    return true;
}

static bytes entry_of(arena *a, const outcome *o, const family *f) {
    text entry = {.arena = a};
    text_append(&entry, (const char *)&o->report, sizeof o->report);
    text_append(&entry, (const char *)o->set.parameters, f->parameters * sizeof(double complex));
    text_append(&entry, (const char *)o->set.roots,
                (size_t)o->set.count * f->unknowns * sizeof(double complex));
    return (bytes){entry.data, entry.length};
}

static int count_orbits(arena *a, const model *m, const start_set *set) {
    const action moves = orbits_action(a, m, set);
    const int *classes = orbits_classes(a, &moves, true);
    int count = 0;
    for (int k = 0; k < set->count; k++)
        count += classes[k] == k;
    return count;
}

static pool *by_monodromy(start_search *s) {
    s->report.method = LOCKSTEP_METHOD_MONODROMY;
    pool *p = monodromy_roots(s, NULL);
    bool short_of_roots = !p || (uint64_t)p->table->count < s->expected;
    bool strays = s->report.strays;
    if ((short_of_roots || strays) && engine_options(s->engine)->method == LOCKSTEP_METHOD_AUTO) {
        pool *direct = ab_initio_roots(s, strays ? IF_STRAYS : p ? IF_SHORT : IF_NO_FIRST_ROOT);
        p = direct ? direct : p;
    }
    if (!p)
        arena_fail(s->arena, LOCKSTEP_FAILED,
                   "monodromy found no first root: generic instances may have no regular root that "
                   "is not excluded; give a `start` block, or use another start method");
    return p;
}

static outcome search(arena *a, start_search *s, int where) {
    const family *f = s->examiner->family;
    bool counted = s->expected && !(engine_options(s->engine)->disabled & LOCKSTEP_NO_EXCLUSIONS);
    double limit = counted ? QUICK : search_is_narrow(s) ? IF_NARROW : AFFORDABLE;
    pool *p = where == ON_HOST ? ab_initio_roots(s, limit) : by_monodromy(s);
    if (!p)
        return (outcome){
            .set = {0, NEW(a, double complex, f->parameters), NEW(a, double complex, 0)}};
    outcome result = {s->report, pool_export(a, p), false};
    result.report.roots = result.set.count;
    result.report.excluded = p->excluded;
    result.report.orbits = count_orbits(s->arena, s->examiner->model, &result.set);
    return result;
}

static outcome run_stage(arena *a, engine *e, const model *m, const family *f,
                         ab_initio_solver *solve, int where) {
    arena *scratch = arena_child(a);
    const bytes key = start_key(scratch, e, m, f, where);
    outcome result;
    if (!recall(a, &result, f, cache_read(scratch, e, "start", key))) {
        const lockstep_options *o = engine_options(e);
        start_search s = {.arena = scratch,
                          .engine = e,
                          .solve = solve,
                          .examiner = examiner_create(scratch, m, f),
                          .expected = o->expected ? o->expected : m->expected,
                          .on_gpu = where == DEVICE_GPU,
                          .random = random_stream(o->seed, "start parameters")};
        uint8_t digest[DIGEST_BYTES];
        digest_of(digest, key.data, key.length);
        memcpy(&s.key, digest, sizeof s.key);
        result = search(a, &s, where);
        cache_write(scratch, e, "start", key, entry_of(scratch, &result, f));
    }
    arena_free(scratch);
    return result;
}

generic_roots start_roots_anew(arena *a, engine *e, const model *m, const family *f,
                               ab_initio_solver *solve) {
    uint64_t expected = engine_options(e)->expected ? engine_options(e)->expected : m->expected;
    if ((double)expected * f->unknowns > MOST_SET_VALUES)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s expects %.3g start roots, and the limit is %d for %d unknowns", m->name,
                   (double)expected, MOST_SET_VALUES / f->unknowns, f->unknowns);
    outcome found = {0};
    if (engine_options(e)->method != LOCKSTEP_METHOD_MONODROMY)
        found = run_stage(a, e, m, f, solve, ON_HOST);
    if (found.report.method == LOCKSTEP_METHOD_AUTO) {
        const device *fastest = device_choose(a, e, 1e15, 1);
        found = run_stage(a, e, m, f, solve, (int)device_kind_of(fastest));
    }
    notes_tell(a, e, m, f, &found.report, found.cached);
    /* Synthesis has no use for singular roots, and cannot afford to solve each task directly. */
    bool degenerate = found.report.flaw && !(m->task.positions && found.set.count);
    return (generic_roots){found.set, degenerate, notes_summary(a, &found.report)};
}

generic_roots start_roots(arena *a, engine *e, const model *m, const family *f,
                          ab_initio_solver *solve) {
    if (!m->start.count)
        return start_roots_anew(a, e, m, f, solve);
    arena *scratch = arena_child(a);
    start_set set = given_roots(a, e, examiner_create(scratch, m, f));
    arena_free(scratch);
    const char *origin = arena_format(a, "%d start root%s from the start block", set.count,
                                      set.count == 1 ? "" : "s");
    return (generic_roots){set, false, origin};
}
