#include "runtime/adaptive/exact_count.h"

#include "runtime/adaptive/local_dimension.h"
#include "runtime/adaptive/tracker.h"

#include <stdlib.h>

/* Whether the solutions are seen to include a curve, which leaves nothing to count. An isolated
 * singular root takes several paths, so the first singular end that has only one is tested. */
static bool shows_curve(const path_results *s) {
    arena *a = arena_child(s->arena);
    const path_tally t = path_results_tally(a, s);
    int k = 0;
    while (k < s->count &&
           (t.arrivals[k] != 1 || s->ends[k].status != PATH_SINGULAR || s->ends[k].rejected))
        k++;
    const bool curve =
        k < s->count && local_dimension_of(a, s->target, &s->ends[k], 1 + UNKNOWN_PATHS_A_KNOWN_ONE,
                                           &(int){0}) == DIMENSION_POSITIVE;
    arena_free(a);
    return curve;
}

/* Each exclusion and pole costs the count a variable. If no path has ended at one, and paths lead
 * to all the roots, a count without them serves as well. */
static bool exclusions_are_idle(const path_results *s) {
    const family *f = s->target->programs->family;
    bool idle = s->exhaustive && s->count && !f->squared && (f->exclusion_count || f->pole_count);
    for (int k = 0; k < s->count; k++)
        idle &= !s->ends[k].rejected;
    return idle;
}

/* An overdetermined system with rounded data has roots only to within that rounding, and none
 * exactly. So the ends are compared with the roots of the square system, if paths lead to all of
 * those. A family whose generic members have roots keeps them whatever its parameters are. */
static void work_out(const path_results *s, double undecided) {
    const adaptive_target *target = s->target;
    exact_count *c = target->exact_count;
    c->asked = true;
    c->scope = target->rounded && s->exhaustive ? COUNT_SQUARE : COUNT_AS_WRITTEN;
    if ((target->rounded && !s->exhaustive && target->programs->rounded) ||
        engine_options(s->engine)->disabled & LOCKSTEP_NO_EXACT_COUNT)
        return;
    const double budget = (s->exhaustive ? COUNT_WORK_AB_INITIO : COUNT_WORK_IN_FAMILY) +
                          undecided * COUNT_ITERATIONS_A_PATH * adaptive_iteration_cost(s->system);
    /* Most counts are quicker than the search for a curve. */
    const bool seek_curve = s->exhaustive && s->count;
    c->count = count_roots(s->arena, target->programs, target->parameters, c->scope,
                           seek_curve ? COUNT_WORK_BEFORE_CURVES : budget);
    if (seek_curve && c->count.kind == COUNT_UNKNOWN && !shows_curve(s))
        c->count = count_roots(s->arena, target->programs, target->parameters, c->scope, budget);
    if (c->count.kind != COUNT_UNKNOWN || !exclusions_are_idle(s))
        return;
    const root_count whole =
        count_roots(s->arena, target->programs, target->parameters, COUNT_SQUARE, budget);
    if (whole.kind == COUNT_FINITE)
        *c = (exact_count){true, COUNT_SQUARE, whole};
}

bool exact_count_ask(path_results *s, double undecided) {
    if (!s->target->exact_count->asked)
        work_out(s, undecided);
    if (!exact_count_known(s) && isfinite(s->target->options.growing_time)) {
        adaptive_target *showing = COPY(s->arena, s->target, 1);
        showing->options.growing_time = INFINITY;
        s->target = showing;
    }
    return exact_count_known(s);
}

bool exact_count_all_simple(const path_results *s) {
    exact_count *c = s->target->exact_count;
    if (!c->asked) {
        work_out(s, 0);
        c->asked = c->count.kind != COUNT_UNKNOWN;
    }
    return exact_count_known(s) && c->count.simple == c->count.distinct;
}

uint64_t exact_count_discrepancy(const path_results *s, const path_tally *t) {
    const exact_count *c = s->target->exact_count;
    end_counts found = t->roots;
    if (c->scope == COUNT_SQUARE)
        found =
            (end_counts){found.regular + t->rejected.regular, found.singular + t->rejected.singular,
                         found.paths + t->rejected.paths};
    int64_t most = llabs(c->count.distinct - found.regular - found.singular);
    if (c->count.simple >= 0 && llabs(c->count.simple - found.regular) > most)
        most = llabs(c->count.simple - found.regular);
    /* Squaring a system up can raise its multiplicities. */
    const bool same_system = c->scope == COUNT_SQUARE || !s->target->programs->family->squared;
    if (same_system && llabs(c->count.with_multiplicity - found.paths) > most)
        most = llabs(c->count.with_multiplicity - found.paths);
    return (uint64_t)most;
}
