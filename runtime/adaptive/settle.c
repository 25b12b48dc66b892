/* The number of paths bounds the number of isolated roots, so an instance is settled at once if
 * each path has a regular root to itself. Otherwise there are two ways to go on.
 *
 * If algebra can count the roots, the ends need only agree with that count. While they do not,
 * every path without a regular root is followed further and more accurately.
 *
 * If it cannot, each path needs a verdict of its own: Cauchy's integral for where it ends, and the
 * local dimension test for whether a singular end is isolated. */
#include "runtime/adaptive/settle.h"

#include "runtime/adaptive/constants.h"
#include "runtime/adaptive/cross_check.h"
#include "runtime/adaptive/exact_count.h"
#include "runtime/adaptive/local_dimension.h"

#include <stdlib.h>

/* The roots of an overdetermined system also have to satisfy its further equations. */
static bool reaches_bound(const path_results *s, const path_tally *t) {
    return (uint64_t)t->roots.regular == s->paths && !s->target->programs->family->squared;
}

/* ---- With an exact count ---- */

static bool agrees_with_count(const path_results *s) {
    arena *a = arena_child(s->arena);
    const path_tally t = path_results_tally(a, s);
    const bool agrees = !exact_count_discrepancy(s, &t);
    arena_free(a);
    return agrees;
}

static void deepen(path_results *s) {
    arena *a = arena_child(s->arena);
    const path_tally t = path_results_tally(a, s);
    bool *chosen = NEW(a, bool, s->count);
    for (int k = 0; k < s->count; k++) {
        if (path_is_lost(s, t.first, k))
            chosen[k] = chosen[t.first[k]] = !s->ends[k].exhausted;
        else
            chosen[k] = s->ends[k].status == PATH_SINGULAR || s->ends[k].rejected;
    }
    /* The paths that turn are mostly cheap, so depth is tried before more work is allowed. */
    const adaptive_target *deeper = adaptive_target_deepened(s->arena, s->target);
    adaptive_target *brief = COPY(s->arena, deeper, 1);
    brief->options.growing_iterations = s->target->options.growing_iterations;
    s->target = brief;
    path_results_retrack(s, chosen, true, ATTEMPT_ADAPTIVE);
    s->target = deeper;
    if (!agrees_with_count(s))
        path_results_retrack(s, NULL, true, ATTEMPT_ADAPTIVE);
    arena_free(a);
}

static void settle_by_count(path_results *s, int deepenings) {
    for (int depth = 0; !agrees_with_count(s); depth++) {
        path_results_retry(s);
        if (!agrees_with_count(s) && path_results_catch_up(s) && !agrees_with_count(s))
            path_results_retry(s);
        if (depth == deepenings || agrees_with_count(s))
            break;
        deepen(s);
    }
    for (int k = 0; k < s->count; k++)
        s->ends[k].dimension = DIMENSION_ZERO;
}

/* ---- Path by path ---- */

typedef struct dimension_tests {
    path_results *results;
    path_tally tally;
    int *ends, count;
} dimension_tests;

/* The test needs a bound on the multiplicity. That is the number of paths that came, and all that
 * may have. A root that is shown to be isolated is so whatever the bound, and a low one is cheaper.
 */
static void test_dimension(arena *a, void *context, size_t index) {
    const dimension_tests *d = context;
    const path_results *s = d->results;
    path_end *end = &s->ends[d->ends[index]];
    const int came = d->tally.arrivals[d->ends[index]] + (s->exhaustive ? 0 : MISSING_PATHS);
    const uint64_t unknown = d->tally.lost + s->growing;
    end->tested = d->tally.arrivals[d->ends[index]];
    end->dimension = local_dimension_of(a, s->target, end, came, &end->multiplicity);
    if (end->dimension != DIMENSION_ZERO && unknown)
        end->dimension =
            unknown > (uint64_t)came * UNKNOWN_PATHS_A_KNOWN_ONE
                ? DIMENSION_UNDECIDED
                : local_dimension_of(a, s->target, end, came + (int)unknown, &end->multiplicity);
}

static bool is_singular_root(const path_end *end, local_dimension dimension) {
    return end->status == PATH_SINGULAR && !end->rejected && end->dimension == dimension;
}

/* Tests the singular roots that have no verdict yet, and again those whose bound more paths have
 * since overturned. Returns the highest multiplicity among those with the given verdict, and marks
 * their paths. */
static int test_dimensions(arena *a, path_results *s, local_dimension verdict, bool **marked) {
    dimension_tests d = {s, path_results_tally(a, s), NEW(a, int, s->count), 0};
    for (int k = 0; k < s->count; k++)
        if (d.tally.arrivals[k] > s->ends[k].tested &&
            (is_singular_root(&s->ends[k], DIMENSION_UNDECIDED) ||
             is_singular_root(&s->ends[k], DIMENSION_POSITIVE)))
            d.ends[d.count++] = k;
    parallel_for(a, engine_options(s->engine)->threads, (size_t)d.count, test_dimension, &d);
    int highest = 0;
    *marked = NEW(a, bool, s->count);
    for (int k = 0; k < s->count; k++) {
        s->ends[k].dimension = s->ends[d.tally.first[k]].dimension;
        s->ends[k].multiplicity = s->ends[d.tally.first[k]].multiplicity;
        (*marked)[k] = is_singular_root(&s->ends[k], verdict);
        if ((*marked)[k] && d.tally.arrivals[k] > highest)
            highest = d.tally.arrivals[k];
    }
    return highest;
}

/* Tracks the marked paths again, if that takes their limits to more bits. */
static bool refine_limits(path_results *s, const bool *marked, double bits) {
    if ((int)fmin(bits, MOST_ACCURACY_BITS) <= s->target->options.cauchy_bits)
        return false;
    adaptive_target *finer = COPY(s->arena, s->target, 1);
    finer->options.cauchy_bits = (int)fmin(bits, MOST_ACCURACY_BITS);
    s->target = finer;
    path_results_retrack(s, marked, false, ATTEMPT_ADAPTIVE);
    path_results_retry(s);
    return true;
}

static void settle_each_path(path_results *s, int deepenings) {
    path_results_retrack(s, NULL, true, ATTEMPT_ADAPTIVE);
    path_results_retry(s);
    arena *a = arena_child(s->arena);
    bool *marked;
    for (int depth = 0; test_dimensions(a, s, DIMENSION_UNDECIDED, &marked); depth++)
        if (depth == deepenings || !refine_limits(s, marked, 2 * s->target->options.cauchy_bits))
            break;
    /* What seems to be a multiple root may be a cluster, as tight as the degree and the data allow.
     */
    const int multiplicity = test_dimensions(a, s, DIMENSION_ZERO, &marked);
    if (multiplicity && refine_limits(s, marked,
                                      fmin(s->target->separation_bits,
                                           (double)MOST_ACCURACY_BITS *
                                               FULLY_SEPARATED_MULTIPLICITY / multiplicity)))
        test_dimensions(a, s, DIMENSION_ZERO, &marked);
    arena_free(a);
}

/* ---- Either way ---- */

void settle_paths(path_results *s, bool first_try) {
    const int deepenings = first_try ? FIRST_DEEPENINGS : MOST_DEEPENINGS;
    arena *a = arena_child(s->arena);
    path_tally t = path_results_tally(a, s);
    /* Where only a few paths went astray, tracking them again is likely to reach the bound. */
    if (t.lost && (uint64_t)t.roots.regular + t.lost == s->paths) {
        path_results_retry(s);
        t = path_results_tally(a, s);
    }
    if (!reaches_bound(s, &t)) {
        if (exact_count_ask(s, (double)(s->growing + t.lost)))
            settle_by_count(s, deepenings);
        else
            settle_each_path(s, deepenings);
    }
    arena_free(a);
    if (settle_account(s).basis != LOCKSTEP_BASIS_BOUND)
        cross_check(s);
}

/* As many paths end at an isolated root as its multiplicity, which is at least 2 if it is singular.
 * Fewer show that a path is missing, and more that one has left its own root. Squaring a system up
 * can raise its multiplicities. */
static uint64_t paths_amiss(const path_results *s, const path_tally *t) {
    uint64_t amiss = 0;
    for (int k = 0; k < s->count; k++) {
        if (!t->arrivals[k] || !is_singular_root(&s->ends[k], DIMENSION_ZERO))
            continue;
        const int multiplicity = s->ends[k].multiplicity;
        const int lacking = (multiplicity > 2 ? multiplicity : 2) - t->arrivals[k];
        if (lacking > 0 || (multiplicity && !s->target->programs->family->squared))
            amiss += (uint64_t)abs(lacking);
    }
    return amiss;
}

path_account settle_account(const path_results *s) {
    arena *a = arena_child(s->arena);
    const path_tally t = path_results_tally(a, s);
    path_account account = {reaches_bound(s, &t) ? LOCKSTEP_BASIS_BOUND : LOCKSTEP_BASIS_PATHS,
                            t.lost + s->growing + s->contradictions + s->overflowed, s->diverged,
                            (uint64_t)t.rejected.paths};
    for (int k = 0; k < s->count; k++)
        if (is_singular_root(&s->ends[k], DIMENSION_UNDECIDED))
            account.failed += (uint64_t)t.arrivals[k];
    if (exact_count_known(s)) {
        /* The paths that the count leaves no root for diverge, or end at a pole or an exclusion. */
        const uint64_t rest = t.lost + s->growing + s->diverged;
        account.basis = LOCKSTEP_BASIS_EXACT_COUNT;
        account.failed = exact_count_discrepancy(s, &t);
        account.diverged = rest > account.failed ? rest - account.failed : 0;
    } else if (s->target->beyond_range && account.basis == LOCKSTEP_BASIS_PATHS) {
        /* A root may then be nearer to infinity, a pole or another root than any limit can show. */
        account.failed = s->paths - (uint64_t)t.roots.regular;
        account.diverged = account.excluded = 0;
    }
    const uint64_t amiss = paths_amiss(s, &t);
    account.failed = account.failed > amiss ? account.failed : amiss;
    account.failed = account.failed < s->paths ? account.failed : s->paths;
    arena_free(a);
    return account;
}
