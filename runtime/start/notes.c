/* A search's report, in words. */
#include "runtime/start/search.h"

#include "runtime/start/constants.h"
#include "support/text.h"

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

const char *notes_summary(arena *a, const start_report *r) {
    text t = {.arena = a};
    text_print(&t, "%d start root%s", r->roots, plural((uint64_t)r->roots));
    if (r->excluded)
        text_print(&t, " (%d of them excluded)", r->excluded);
    if (r->delicate)
        text_print(&t, " (%d of them beyond double precision)", r->delicate);
    if (r->orbits < r->roots)
        text_print(&t, " in %d orbit%s", r->orbits, plural((uint64_t)r->orbits));
    text_print(&t, ", by ");
    if (r->method != LOCKSTEP_METHOD_MONODROMY) {
        text_print(&t, "a %s homotopy (%llu path%s", start_method_name(r->method),
                   (unsigned long long)r->paths, plural(r->paths));
        if (r->blocks > 1)
            text_print(&t, " in %d blocks", r->blocks);
        text_print(&t, ")%s", r->loops ? " and then " : "");
    }
    if (r->loops)
        text_print(&t, "monodromy (%llu paths)", (unsigned long long)r->monodromy_paths);
    return t.data;
}

static const char *guarantee(arena *a, const family *f, const start_report *r) {
    if (r->basis == LOCKSTEP_BASIS_BOUND && !r->degeneracy)
        return "; there can be no more roots than paths";
    if (r->basis == LOCKSTEP_BASIS_EXACT_COUNT && !r->degeneracy)
        return "; an exact count finds no more";
    if (r->basis == LOCKSTEP_BASIS_PATHS && !r->degeneracy)
        return "; the other paths were shown to diverge, or to be excluded";
    if (r->method != LOCKSTEP_METHOD_MONODROMY)
        return "";
    const char *stop = r->stagnant_loops
                           ? arena_format(a, "after %d loops without a new root", r->stagnant_loops)
                           : "at the expected count";
    return arena_format(a,
                        "; it stopped %s, which is no proof that there are no more: it cannot find "
                        "singular roots%s, or roots on a component where it had no first root",
                        stop, f->squared ? ", roots that only special instances have" : "");
}

static void tell_degeneracy(engine *e, const model *m, const start_report *r) {
    const char *cause =
        r->degeneracy == GENERIC_SINGULAR
            ? "generic instances have singular, nonisolated or ill-conditioned roots"
            : "there are more equations than unknowns, and special instances may "
              "have more roots than generic ones";
    if (m->task.positions && r->roots)
        engine_note(e, true, "%s; only the regular generic roots are followed", cause);
    else
        engine_note(e, false, "%s, so %s is solved ab initio, which is slower%s", cause,
                    r->degeneracy == GENERIC_SINGULAR ? "an instance on its own" : "each instance",
                    r->degeneracy == GENERIC_SINGULAR ? "; `exclude` leaves out unwanted roots"
                                                      : "");
}

void notes_tell(arena *a, engine *e, const model *m, const family *f, const start_report *r,
                bool cached) {
    engine_note(e, false, "%s%s%s", notes_summary(a, r), cached ? ", from the cache" : "",
                guarantee(a, f, r));
    if (r->degeneracy)
        tell_degeneracy(e, m, r);
    uint64_t expected = expected_roots(e, m);
    uint64_t found = (uint64_t)(r->roots - r->excluded);
    if (expected && found != expected)
        engine_note(e, true, "found %llu start root%s, %s than the %llu expected%s",
                    (unsigned long long)found, plural(found), found < expected ? "fewer" : "more",
                    (unsigned long long)expected,
                    found < expected ? ", so instances may lack roots" : "; all are kept");
    if (!r->missing || found < expected || (r->degeneracy && !m->task.positions))
        return;
    if (r->several_components)
        engine_note(e, true,
                    "the roots fall in sets that monodromy's loops did not join, so some may well "
                    "be missing; exclude the unwanted ones, or take another start method");
    else if (r->lost_percent >= MONODROMY_WARNING_PERCENT)
        engine_note(
            e, true,
            "%d%% of monodromy's paths ended at no regular root, so roots may well be missing",
            r->lost_percent);
    else
        engine_note(e, true, "the search for start roots %s %d, so no instance is complete",
                    r->failed ? "may have lost" : "is short of an exact count by", r->missing);
}
