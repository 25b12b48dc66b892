/* Start roots that came with the file. */
#include "runtime/start/search.h"

#include "runtime/start/constants.h"

/* The roots of the block that have one kind of fault. */
typedef struct faulty_roots {
    int count, first; /* the first is counted from 1 */
} faulty_roots;

static void count_fault(faulty_roots *t, bool applies, int index) {
    if (applies && !t->count++)
        t->first = index + 1;
}

static const char *named(arena *a, faulty_roots t) {
    return t.count == 1 ? arena_format(a, "start root %d is", t.first)
                        : arena_format(a, "start root %d and %d more are", t.first, t.count - 1);
}

static void report_faults(arena *a, engine *e, const model *m, const point_report *report) {
    faulty_roots wrong = {0}, singular = {0}, repeated = {0};
    for (int k = 0; k < m->start.count; k++) {
        count_fault(&wrong, report[k].kind == POINT_NO_ROOT, k);
        count_fault(&singular, report[k].kind == POINT_SINGULAR, k);
        count_fault(&repeated, report[k].repeated, k);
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

start_set given_roots(arena *a, engine *e, const model *m, const family *f) {
    arena *scratch = arena_child(a);
    const verify_programs *programs = verify_programs_create(scratch, m, f);
    const lockstep_options *o = engine_options(e);
    fibre *p = fibre_create_for(scratch, programs, &m->start, o->threads);
    p->keeps_excluded = o->disabled & LOCKSTEP_NO_EXCLUSIONS;
    point_report *report = NEW(scratch, point_report, m->start.count);
    fibre_add(p, m->start.roots, m->start.count, GIVEN_ROOT_MOST_MOVED, report);
    report_faults(scratch, e, m, report);
    if (p->lost_images)
        engine_note(e, true,
                    "the symmetries take some start roots to points that are singular or infinite, "
                    "which are left out");
    uint64_t expected = expected_roots(e, m);
    int count = p->roots->count - p->excluded;
    if (expected && expected != (uint64_t)count)
        engine_note(e, true, "the start block gives %d root%s, not the %llu expected", count,
                    count == 1 ? "" : "s", (unsigned long long)expected);
    start_set set = fibre_export(a, p);
    arena_free(scratch);
    return set;
}
