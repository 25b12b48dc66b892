/* Start roots that came with the file. */
#include "runtime/start/search.h"

/* A point further than this from the root that Newton's method takes it to was not that root. */
static const double MOST_MOVED = 0.02;

typedef struct tally {
    int count, first; /* the first is counted from 1 */
} tally;

static void tally_add(tally *t, bool applies, int index) {
    if (applies && !t->count++)
        t->first = index + 1;
}

static const char *named(arena *a, tally t) {
    return t.count == 1 ? arena_format(a, "start root %d is", t.first)
                        : arena_format(a, "start root %d and %d more are", t.first, t.count - 1);
}

static void judge_admissions(arena *a, engine *e, const model *m, const admission *report) {
    tally wrong = {0}, singular = {0}, repeated = {0};
    for (int k = 0; k < m->start.count; k++) {
        tally_add(&wrong, report[k].standing == STANDING_NO_ROOT, k);
        tally_add(&singular, report[k].standing == STANDING_SINGULAR, k);
        tally_add(&repeated, report[k].repeated, k);
    }
    if (wrong.count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: %s not a root of the equations at the start parameters; `lockstep start` "
                   "finds new start roots",
                   m->name, named(a, wrong));
    if (singular.count == m->start.count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: %s singular, so no path can start there; the start parameters must be "
                   "generic",
                   m->name, named(a, singular));
    if (singular.count)
        engine_note(e, true,
                    "%s singular and left out, so roots may be missed; the start parameters must "
                    "be generic",
                    named(a, singular));
    if (repeated.count)
        engine_note(e, true, "%s the same as an earlier one and left out, so one may be missing",
                    named(a, repeated));
}

start_set given_roots(arena *a, engine *e, const examiner *in) {
    arena *scratch = arena_child(a);
    const model *m = in->model;
    const lockstep_options *o = engine_options(e);
    pool *p = pool_create(scratch, in, m->start.parameters, examiner_scales(scratch, in, &m->start),
                          o->threads);
    p->keeps_excluded = o->disabled & LOCKSTEP_NO_EXCLUSIONS;
    admission *report = NEW(scratch, admission, m->start.count);
    pool_admit(p, m->start.roots, m->start.count, MOST_MOVED, report);
    judge_admissions(scratch, e, m, report);
    if (p->lost_images)
        engine_note(e, true,
                    "the symmetries take some start roots to points that are singular or infinite, "
                    "which are left out");
    uint64_t expected = o->expected ? o->expected : m->expected;
    int count = p->table->count - p->excluded;
    if (expected && expected != (uint64_t)count)
        engine_note(e, true, "the start block gives %d root%s, not the %llu expected", count,
                    count == 1 ? "" : "s", (unsigned long long)expected);
    start_set set = pool_export(a, p);
    arena_free(scratch);
    return set;
}
