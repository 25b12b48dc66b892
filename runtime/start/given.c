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

/* Returns how many roots were left out. */
static int report_faults(arena *a, engine *e, const model *m, const point_report *report) {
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
    return singular.count + repeated.count;
}

generic_roots given_roots(arena *a, engine *e, const model *m, const family *f) {
    arena *scratch = arena_child(a);
    const verify_programs *programs = verify_programs_create(scratch, m, f);
    const lockstep_options *o = engine_options(e);
    fibre *p = fibre_create_for(scratch, programs, &m->start, o->threads);
    p->keeps_excluded = o->disabled & LOCKSTEP_NO_EXCLUSIONS;
    point_report *report = NEW(scratch, point_report, m->start.count);
    fibre_add(p, m->start.roots, m->start.count, GIVEN_ROOT_MOST_MOVED, report);
    const int left_out = report_faults(scratch, e, m, report);
    if (p->lost_images)
        engine_note(e, true,
                    "the symmetries take some start roots to points that are singular or infinite, "
                    "which are left out");
    uint64_t expected = expected_roots(e, m);
    int count = p->roots->count - p->excluded;
    if (expected && expected != (uint64_t)count)
        engine_note(e, true, "the start block gives %d root%s, not the %llu expected", count,
                    count == 1 ? "" : "s", (unsigned long long)expected);
    const root_count exact = generic_count(scratch, e, f, COUNT_WORK_FOR_BLOCK);
    const int shortfall = generic_shortfall(&exact, m, count);
    if (shortfall > 0)
        engine_note(e, true,
                    "the start block gives %d of a generic instance's %d roots, so no instance is "
                    "complete; solve without it, or let `lockstep start` find new ones",
                    count, count + shortfall);
    generic_roots given = {fibre_export(a, p), .basis = LOCKSTEP_BASIS_EXACT_COUNT,
                           .missing = shortfall};
    if (shortfall < 0) {
        given.basis = LOCKSTEP_BASIS_START_BLOCK;
        given.missing = !expected ? left_out + p->lost_images
                                  : (int)fmin(INT16_MAX, fmax(0, (double)expected - count));
    }
    given.basis = given.missing ? LOCKSTEP_BASIS_NONE : given.basis;
    given.origin = arena_format(a, "%d start root%s from the start block", given.set.count,
                                given.set.count == 1 ? "" : "s");
    arena_free(scratch);
    return given;
}
