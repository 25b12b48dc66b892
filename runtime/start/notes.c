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

lockstep_estimate report_estimate(const start_report *r, uint64_t expected) {
    lockstep_estimate e = {.found = (uint64_t)(r->roots - r->excluded),
                           .orbits = (uint64_t)r->orbits,
                           .roots = r->estimate,
                           .least = r->least,
                           .most = r->most,
                           .sampled =
                               r->estimate > 0 && expected <= (uint64_t)(r->roots - r->excluded),
                           .hard = (uint64_t)r->hard,
                           .strays = (uint64_t)r->strays,
                           .broken = (uint64_t)r->broken,
                           .paths = r->monodromy_paths};
    if (e.sampled)
        return e;
    /* One root counts as missing where there is only reason to fear that some are. */
    const bool feared = r->missing == 1 && expected <= e.found &&
                        (r->several_components || r->lost_percent >= MONODROMY_WARNING_PERCENT);
    e.roots = e.least = fmax((double)expected, (double)e.found + r->missing - feared);
    e.most = feared ? INFINITY : e.roots;
    return e;
}

static const char *interval(arena *a, double likely, double least, double most) {
    return isfinite(most)
               ? arena_format(a, "%.0f (95%% interval %.0f to %.0f)", likely, least, most)
               : arena_format(a, "%.0f or more", least);
}

static const char *duration(arena *a, double seconds) {
    return seconds < 120    ? arena_format(a, "%.0f s", ceil(seconds))
           : seconds < 7200 ? arena_format(a, "%.0f min", seconds / 60)
                            : arena_format(a, "%.0f hours", seconds / 3600);
}

const char *notes_forecast(arena *a, const lockstep_estimate *e, bool on_gpu) {
    return arena_format(
        a, "the start roots are estimated at %s; finding them should take %s %s on this %s",
        interval(a, e->roots, e->least, e->most), isfinite(e->most) ? "about" : "at least",
        duration(a, e->seconds), on_gpu ? "GPU" : "CPU");
}

static const char *guarantee(arena *a, const family *f, const start_report *r) {
    if (r->basis == LOCKSTEP_BASIS_BOUND && !r->degeneracy)
        return r->method == LOCKSTEP_METHOD_MONODROMY ? "; they reach an upper bound"
                                                      : "; there can be no more roots than paths";
    if (r->basis == LOCKSTEP_BASIS_EXACT_COUNT && !r->degeneracy)
        return "; an exact count finds no more";
    if (r->basis == LOCKSTEP_BASIS_PATHS && !r->degeneracy)
        return "; the other paths were shown to diverge, or to be excluded";
    if (r->method != LOCKSTEP_METHOD_MONODROMY)
        return "";
    const char *stop = r->estimate && (r->stagnant_loops || r->unfinished)
                           ? arena_format(a, "with the total estimated at %s",
                                          interval(a, r->estimate, r->least, r->most))
                       : r->stagnant_loops
                           ? arena_format(a, "after %d loops without a new root", r->stagnant_loops)
                           : "at the expected count";
    return arena_format(a,
                        "; it stopped %s, which is no proof that there are no more: it cannot find "
                        "singular roots%s, or roots that its loops do not join to a first root",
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

static void tell_stragglers(engine *e, const start_report *r) {
    if (r->strays)
        engine_note(
            e, true,
            "%d of the start roots lie%s on other components than the rest, which paths "
            "jumped to, so more may well be missing. Such roots are mostly degenerate: they "
            "are among the last in the set, and `exclude` leaves them out",
            r->strays, r->strays == 1 ? "s" : "");
    if (r->broken)
        engine_note(e, true,
                    "the symmetries take %d root%s to points that are singular or infinite, so the "
                    "start roots are without them; they are likely degenerate",
                    r->broken, plural((uint64_t)r->broken));
    if (r->unfinished || r->estimate > r->roots + r->broken)
        engine_note(e, true,
                    "the search for start roots ended while some were still hard to reach, so no "
                    "instance is complete");
}

void notes_tell(arena *a, engine *e, const model *m, const family *f, const start_report *r,
                const char *source) {
    engine_note(e, false, "%s%s%s%s", notes_summary(a, r), source ? ", from " : "",
                source ? source : "", guarantee(a, f, r));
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
    if (r->strays || r->broken || r->unfinished || r->estimate > r->roots)
        tell_stragglers(e, r);
    else if (r->several_components)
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
