/* Start roots that came with the file. */
#include "runtime/start/search.h"

#include "runtime/start/constants.h"
#include "runtime/start/delicate.h"
#include "runtime/start/recapture.h"
#include "runtime/start/start_file.h"
#include "runtime/track/paths.h"

#include <string.h>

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

/* A root that is singular or ill-conditioned at the block's parameters is an ordinary one at most
 * others, and loops from the regular roots lead to it there. Returns whether they led to all such.
 */
static bool replace_singular(arena *a, engine *e, const model *m, fibre **p, int singular) {
    const fibre *own = *p;
    const uint64_t count = (uint64_t)(own->roots->count - own->excluded);
    const uint64_t expected = expected_roots(e, m),
                   wanted = expected ? expected : count + (uint64_t)singular;
    if (!count || count >= wanted || own->excluded || count > LARGE_BLOCK_ROOTS)
        return false;
    const start_set known = fibre_export(a, own);
    const start_set found = start_roots_extended(a, e, m, own->programs->family, &known, wanted);
    fibre *moved = fibre_create_for(a, own->programs, &found, own->threads);
    fibre_add(moved, found.roots, found.count, PATH_END_MOST_MOVED, NULL);
    if ((uint64_t)moved->roots->count < wanted)
        return false;
    *p = moved;
    return true;
}

static faulty_roots roots_of_kind(const model *m, const point_report *report, point_kind kind) {
    faulty_roots found = {0};
    for (int k = 0; k < m->start.count; k++)
        count_fault(&found, report[k].kind == kind, k);
    return found;
}

/* Returns how many roots were left out. The fibre may be replaced by one at other parameters. */
static int handle_faults(arena *a, engine *e, const model *m, fibre **p, point_report *report) {
    const faulty_roots wrong = roots_of_kind(m, report, POINT_NO_ROOT);
    faulty_roots singular = roots_of_kind(m, report, POINT_SINGULAR), repeated = {0};
    if (wrong.count)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: %s not a root of the equations at the start parameters; `lockstep start` "
                   "finds new start roots",
                   m->name, named(a, wrong));
    if (singular.count && replace_singular(a, e, m, p, singular.count)) {
        engine_note(e, false,
                    "%s singular or ill-conditioned, so monodromy has moved the block to other "
                    "parameters, where it has %d regular roots",
                    named(a, singular), (*p)->roots->count);
        singular.count = 0;
    } else {
        fibre_add_delicate(*p, m->start.roots, m->start.count, GIVEN_ROOT_MOST_MOVED, report);
        singular = roots_of_kind(m, report, POINT_SINGULAR);
    }
    for (int k = 0; k < m->start.count; k++)
        count_fault(&repeated, report[k].repeated, k);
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

/* If the coefficients are real, the conjugates of the roots are roots at the conjugate parameters.
 * Tracks those back, adds their ends to the fibre, and returns how many of them it lacked. They
 * are also a sample, which gives an estimate of all that it lacks. */
static int add_conjugates(arena *a, engine *e, const family *f, fibre *p, const start_set *set,
                          lockstep_estimate *estimate) {
    const size_t n = (size_t)f->unknowns, count = (size_t)fmin(set->count, MOST_CONJUGATED_ROOTS);
    double complex *parameters = NEW(a, double complex, f->parameters);
    double complex *roots = NEW(a, double complex, 2 * count * n), *ends = roots + count * n;
    for (int k = 0; k < f->parameters; k++)
        parameters[k] = conj(set->parameters[k]);
    for (size_t k = 0; k < count * n; k++)
        roots[k] = conj(set->roots[k]);
    const start_set conjugates = {(int)count, parameters, roots};
    const paths_plan plan = {f,
                             set,
                             usual_sizes(a, set->roots, set->count, f->unknowns),
                             (double)count,
                             .rounds = 1,
                             .disabled = LOCKSTEP_NO_FACTORING};
    uint8_t *statuses = NEW(a, uint8_t, count);
    paths_track(paths_open(a, engine_quiet(a, e, engine_options(e)->threads), &plan), ends,
                statuses, &conjugates, set->parameters, 1);
    int arrived = 0;
    for (size_t k = 0; k < count; k++)
        if (statuses[k] == PATH_REGULAR)
            memmove(ends + (size_t)arrived++ * n, ends + k * n, n * sizeof *ends);
    const int known = p->roots->count - p->excluded;
    point_report *reports = NEW(a, point_report, arrived);
    fibre_add(p, ends, arrived, GIVEN_ROOT_MOST_MOVED, reports);
    int recaptured = 0, fresh = 0;
    for (int k = 0; k < arrived; k++)
        *(reports[k].repeated ? &recaptured : &fresh) += reports[k].kind == POINT_REGULAR;
    if (fresh) {
        const unseen_count unseen = recapture_by_sample(known, recaptured, fresh);
        const double seen = known + fresh, sure = p->roots->count - p->excluded;
        *estimate = (lockstep_estimate){.found = (uint64_t)known,
                                        .roots = fmax(sure, round(seen + unseen.likely)),
                                        .least = fmax(sure, floor(seen + unseen.least)),
                                        .most = fmax(sure, ceil(seen + unseen.most)),
                                        .sampled = true};
    }
    return p->roots->count - p->excluded - known;
}

static generic_roots verified_roots(arena *a, engine *e, const model *m, const family *f) {
    arena *scratch = arena_child(a);
    const verify_programs *programs = verify_programs_create(scratch, m, f);
    const lockstep_options *o = engine_options(e);
    fibre *p = fibre_create_for(scratch, programs, &m->start, o->threads);
    p->keeps_excluded = o->disabled & LOCKSTEP_NO_EXCLUSIONS;
    point_report *report = NEW(scratch, point_report, m->start.count);
    fibre_add(p, m->start.roots, m->start.count, GIVEN_ROOT_MOST_MOVED, report);
    const int left_out = handle_faults(scratch, e, m, &p, report);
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
    if (shortfall < 0 && expected > (uint64_t)count)
        given.estimate = report_estimate(&(start_report){.roots = count}, expected);
    if (shortfall < 0 && !expected && !given.missing && count) {
        given.missing = add_conjugates(scratch, e, f, p, &given.set, &given.estimate);
        if (given.missing)
            engine_note(e, true,
                        "the start block lacks at least %d root%s, which the conjugates of its own "
                        "lead to, so no instance is complete; solve without it, or let `lockstep "
                        "start` find new ones",
                        given.missing, given.missing == 1 ? "" : "s");
    }
    given.basis = given.missing ? LOCKSTEP_BASIS_NONE : given.basis;
    given.origin = arena_format(a, "%d start root%s from the start block", given.set.count,
                                given.set.count == 1 ? "" : "s");
    arena_free(scratch);
    return given;
}

/* A binary file that a search wrote for this very family is as good as an entry of the cache. */
static bool is_trusted(arena *a, const model *m, const family *f) {
    const start_file *file = m->start_file;
    if (!file || file->set.roots != m->start.roots || file->report.excluded ||
        file->report.degeneracy)
        return false;
    uint8_t digest[DIGEST_BYTES];
    start_family_digest(a, digest, m, f);
    return memcmp(digest, file->family, DIGEST_BYTES) == 0;
}

generic_roots given_roots(arena *a, engine *e, const model *m, const family *f) {
    if (!is_trusted(a, m, f))
        return verified_roots(a, e, m, f);
    start_report report = m->start_file->report;
    const double lacking = (double)expected_roots(e, m) - report.roots;
    const bool counted =
        report.basis == LOCKSTEP_BASIS_BOUND || report.basis == LOCKSTEP_BASIS_EXACT_COUNT;
    if (lacking > report.missing && !counted) {
        report.missing = (int)fmin(INT16_MAX, lacking);
        report.basis = LOCKSTEP_BASIS_NONE;
    }
    return reported_roots(a, e, m, f, &m->start, &report, "the start file");
}
