#include "runtime/job/host.h"

#include "runtime/adaptive/exact_count.h"
#include "runtime/adaptive/settle.h"
#include "runtime/job/constants.h"
#include "support/random.h"

#include <string.h>

/* Makes try number `index` of an attempt: every path of one homotopy, with its retries. */
typedef path_results *try_function(void *context, int index);

/* Whether a second homotopy is worth tracking as a check on verdicts that no count has confirmed.
 * It would find a root whose path jumped to one that diverges, or that ends on a curve. */
static bool wants_second_count(const path_results *s, const path_account *account) {
    return account->basis == LOCKSTEP_BASIS_PATHS && s->tracked &&
           s->work / (double)s->tracked * (double)s->paths < SECOND_COUNT_WORK;
}

/* Repeats an attempt for as long as the policy says. Each try permutes the roots, so they are
 * pooled as sets, into the try that left the fewest paths undecided. Sets `*attempt` to what comes
 * next. */
static instance_result run_tries(arena *a, const instance_policy *policy, instance_attempt *attempt,
                                 try_function *track, void *context) {
    instance_state state = {.last = *attempt};
    path_results *best = NULL;
    while (*attempt == state.last) {
        path_results *latest = track(context, state.tries++);
        bool gained = false;
        if (best) {
            /* An earlier contradiction is answered by a try that brings no further root. */
            best->contradictions = latest->contradictions = 0;
            latest->overflowed |= best->overflowed;
            gained = path_results_merge(best, latest->ends, latest->count) > 0;
            path_results_merge(latest, best->ends, best->count);
            latest->contradictions = best->contradictions;
        }
        if (!best || settle_account(latest).failed < settle_account(best).failed)
            best = latest;
        const path_account account = settle_account(best);
        state.stalled = state.tries > 1 && !gained && account.failed >= state.failed;
        state.failed = account.failed;
        state.unchecked = wants_second_count(best, &account);
        *attempt = instance_next_attempt(policy, &state);
    }
    return settle_roots(a, best);
}

/* ---- Ab initio ---- */

static path_results *try_start_system(void *context, int index) {
    path_results *results = ab_initio_track(context);
    settle_paths(results, !index);
    return results;
}

instance_result host_solve_ab_initio(arena *a, engine *e, const host_programs *c,
                                     const start_plan *plan, const instance *target) {
    arena *scratch = arena_child(a);
    ab_initio *solve = ab_initio_create(
        scratch, e, c, plan, exact_parameters_of(scratch, target, c->family->parameters));
    instance_attempt attempt = TRY_AB_INITIO;
    instance_result result = {.paths = (uint64_t)plan->paths, .failed = (uint64_t)plan->paths};
    if (solve)
        result = run_tries(a, &(instance_policy){.host = true}, &attempt, try_start_system, solve);
    arena_free(scratch);
    return result;
}

/* A solve ab initio replaces the result only if it is complete. Its paths are then counted as those
 * of the start roots. */
static instance_result replace_ab_initio(arena *a, engine *e, const host_task *task,
                                         instance_result found) {
    const double most = ab_initio_most_paths(task->policy, found.paths);
    const start_plan plan =
        start_plan_within(a, NULL, task->programs->family, LOCKSTEP_METHOD_AUTO, most);
    if (!(plan.paths <= most))
        return found;
    instance_result fresh = host_solve_ab_initio(a, e, task->programs, &plan, task->target);
    while (fresh.count > 0 && (uint64_t)fresh.count > found.paths &&
           fresh.roots[fresh.count - 1].kind == LOCKSTEP_NONISOLATED)
        fresh.count--;
    if (fresh.failed || (uint64_t)fresh.count > found.paths)
        return found;
    uint64_t arrivals = 0, isolated = 0;
    for (int k = 0; k < fresh.count; k++) {
        arrivals += (uint64_t)fresh.roots[k].multiplicity;
        isolated = fresh.roots[k].kind == LOCKSTEP_NONISOLATED ? isolated : arrivals;
    }
    /* No instance has more roots than a generic one, so the start roots lack some. */
    fresh.failed = isolated > found.paths && !task->programs->family->squared;
    fresh.paths = found.paths;
    fresh.excluded = 0;
    fresh.basis = fresh.basis == LOCKSTEP_BASIS_BOUND && arrivals < found.paths
                      ? LOCKSTEP_BASIS_PATHS
                      : fresh.basis;
    fresh.diverged = arrivals < found.paths ? found.paths - arrivals : 0;
    return fresh;
}

/* ---- From the start roots ---- */

typedef struct start_source {
    const start_set *set;
    int unknowns;
} start_source;

static void start_root(arena *a, const void *source, uint64_t path, double complex *root) {
    (void)a;
    const start_source *s = source;
    memcpy(root, s->set->roots + path * s->unknowns, (size_t)s->unknowns * sizeof *root);
}

/* The bits by which parameters fall short of 1 or of the largest of them. A parameter of size r
 * does not take its final value until rho is below r. */
static double spread_of(const exact_parameters *m) {
    double least = 1, most = 1;
    for (int k = 0; k < m->count; k++) {
        double size = abs1(m->values[k]);
        least = size > 0 ? fmin(least, size) : least;
        most = fmax(most, size);
    }
    return log2(most) - log2(least);
}

/* Whether the equations have finite values, as they do not where a function overflows. */
static bool is_in_range(arena *a, const host_programs *c, const exact_parameters *m) {
    int n = c->family->unknowns;
    double complex *point = NEW(a, double complex, n);
    long double complex *values = NEW(a, long double complex, n);
    for (int j = 0; j < n; j++)
        point[j] = 1;
    bool defined = false;
    precision_levels l = {.arena = a, .system = c->square, .target = m};
    for (int level = 0; m->finite && level <= LEVEL_MPC && !defined; level += LEVEL_MPC) {
        newton *w = newton_at_level(&l, level);
        w->ops->set(w, point);
        w->ops->evaluate(w, values, n);
        defined = true;
        for (int i = 0; i < n; i++)
            defined &= isfinite(creall(values[i])) && isfinite(cimagl(values[i]));
    }
    return defined;
}

typedef struct parameter_tries {
    const host_task *task;
    path_results empty;
    random_state random;
} parameter_tries;

/* The first try goes on from the device's ends. The others turn rho by an angle, to one side and
 * then the other. That bends the straight line into an arc, which misses whatever lay on the line.
 */
static path_results *try_parameter_homotopy(void *context, int index) {
    parameter_tries *tries = context;
    path_results *results = COPY(tries->empty.arena, &tries->empty, 1);
    if (index)
        results->angle = (index % 2 ? 1 : -1) * (LEAST_ARC_ANGLE + random_uniform(&tries->random));
    path_results_add(results, 0, results->paths, index ? NULL : tries->task->ends);
    settle_paths(results, !index);
    if (!index && tries->task->pooled && settle_account(results).basis != LOCKSTEP_BASIS_BOUND) {
        /* These ends no longer belong to particular paths, so they are checked and not tracked. */
        path_results pooled = tries->empty;
        pooled.policy.adaptive = false;
        path_results_add(&pooled, 0, pooled.paths, tries->task->pooled);
        path_results_merge(results, pooled.ends, pooled.count);
    }
    return results;
}

instance_result host_finish(arena *a, engine *e, const host_task *task) {
    arena *scratch = arena_child(a);
    const host_programs *c = task->programs;
    const int n = c->family->unknowns;
    const uint64_t count = (uint64_t)task->start->count;
    const exact_parameters *m = exact_parameters_of(scratch, task->target, c->family->parameters);
    double *scales = NEW(scratch, double, n);
    for (int j = 0; j < n; j++)
        scales[j] = 1;
    adaptive_target target = {.facts.undefined = true};
    if (is_in_range(scratch, c, m))
        target = adaptive_target_of(scratch, c, m, scales, spread_of(m), count);
    if (target.facts.undefined) {
        arena_free(scratch);
        return (instance_result){.paths = count, .failed = count};
    }
    target.options.max_winding_number += UNTRACKED_CYCLE_ROOTS;
    const start_source source = {task->start, n};
    parameter_tries tries = {task,
                             {.arena = scratch,
                              .engine = e,
                              .target = &target,
                              .policy = {.adaptive = true, .doubts_divergence = true},
                              .thorough = task->thorough,
                              .system = c->moving,
                              .extras = task->start->parameters,
                              .paths = count,
                              .start = start_root,
                              .source = &source},
                             random_stream(engine_options(e)->seed, "detours")};
    instance_attempt attempt = TRY_ADAPTIVE;
    instance_result found = run_tries(a, task->policy, &attempt, try_parameter_homotopy, &tries);
    /* The count may know of a curve that no path from a start root ends on. */
    if (target.exact_count->count.kind == COUNT_INFINITE &&
        !(found.count && found.roots[found.count - 1].kind == LOCKSTEP_NONISOLATED))
        attempt = TRY_AB_INITIO;
    /* No start root leads to what this exclusion leaves out of other instances. */
    for (int k = 0; k < c->family->exclusion_count; k++)
        if (target.facts.void_exclusions[k]) {
            found.failed += !found.failed;
            attempt = TRY_AB_INITIO;
        }
    arena_free(scratch);
    return attempt == TRY_AB_INITIO ? replace_ab_initio(a, e, task, found) : found;
}
