/* Chooses between a Bezout start and a polyhedral one.
 *
 * A polyhedral start tracks each of its paths twice, but has none of the paths by which the Bezout
 * number exceeds the mixed volume. Those all diverge, and cost the most. */
#include "runtime/start/grouping.h"

#include "runtime/start/constants.h"

int ab_initio_path_work(const family *f) {
    return f->unknowns * f->unknowns + AB_INITIO_PATH_OVERHEAD;
}

/* The most mixed volume at which a polyhedral start is the less work. It may be negative. */
static double volume_that_pays(double bezout_paths) {
    return (DIVERGING_PATH_COST * bezout_paths - POLYHEDRAL_SETUP_COST) / (DIVERGING_PATH_COST + 1);
}

static _Noreturn void refuse_polyhedral(arena *a, const char *why) {
    arena_fail(a, LOCKSTEP_BAD_INPUT, "a polyhedral start is out of reach: %s; use another method",
               why);
}

/* Whether the mixed volume is sure to be the total degree, as it is if no choice of coefficients
 * but a special one has roots at infinity. That is so if, for every set of k unknowns, at least k
 * equations have a term of their highest degree in those unknowns alone. The test takes a step for
 * each set, so it is not made where those are far more than the paths. */
static bool attains_total_degree(arena *a, const family *f, double paths) {
    const int n = f->unknowns;
    if (n > SUBSETS_MOST_UNKNOWNS || ldexp(1, n) > SUBSETS_A_PATH * paths)
        return false;
    arena *scratch = arena_child(a);
    const degrees *d = family_degrees(scratch, f, NULL);
    int *highest = NEW(scratch, int, n);
    degrees_in(d, highest, NULL, 0);
    const uint32_t sets = 1U << n;
    uint32_t *equations = NEW(scratch, uint32_t, sets); /* that have such a term, as bits */
    for (int i = 0; d->expanded && i < n; i++)
        for (int k = 0; k < d->expanded[i].count; k++) {
            const uint16_t *exponents = d->expanded[i].terms[k].exponents;
            uint32_t set = 0;
            int degree = 0;
            for (int v = 0; v < n; v++) {
                set |= (uint32_t)(exponents[v] > 0) << v;
                degree += exponents[v];
            }
            equations[set] |= (uint32_t)(degree == highest[i]) << i;
        }
    bool attains = true;
    for (uint32_t set = 1; attains && set < sets; set++) {
        for (uint32_t rest = set; rest; rest &= rest - 1)
            equations[set] |= equations[set ^ (rest & -rest)];
        attains = __builtin_popcount(equations[set]) >= __builtin_popcount(set);
    }
    arena_free(scratch);
    return attains;
}

/* Returns why there is no polyhedral start within the request, or else makes the plan one. */
static const char *make_polyhedral(arena *a, start_plan *plan, const family *f,
                                   const cells_request *request) {
    arena *scratch = arena_child(a);
    const polynomial *expanded = family_degrees(scratch, f, NULL)->expanded;
    if (expanded) {
        const supports plain = supports_of(scratch, expanded, f->unknowns);
        plan->supports = supports_with_origins(a, &plain, fmin(request->budget, ORIGINS_MOST_WORK));
    }
    arena_free(scratch);
    if (!expanded)
        return "the equations have too many terms when they are multiplied out";
    random_state r = random_stream(0, "lifting");
    plan->cells = mixed_cells_find(a, &plan->supports, request, &r);
    switch (plan->cells.outcome) {
    case CELLS_OVER_BUDGET: return "its mixed cells take too long to find";
    case CELLS_OVER_VOLUME:
        return arena_format(a, "the mixed volume is over %.0f", request->most_volume);
    case CELLS_OVERFLOW: return "the exponents are too large";
    case CELLS_FOUND: break;
    }
    plan->method = LOCKSTEP_METHOD_POLYHEDRAL;
    plan->paths = plan->cells.volume;
    return NULL;
}

static start_plan plan_within(arena *a, engine *e, const family *f, lockstep_method method,
                              double most_paths, double most_work) {
    start_plan plan = start_plan_bezout(a, f, method);
    const int most_roots = MOST_SET_VALUES / f->unknowns;
    cells_request request = {CELLS_WORK_IF_ASKED, most_roots, .engine = e};
    if (method == LOCKSTEP_METHOD_POLYHEDRAL) {
        const char *why = make_polyhedral(a, &plan, f, &request);
        if (why)
            refuse_polyhedral(a, why);
    } else if (method == LOCKSTEP_METHOD_AUTO && volume_that_pays(plan.paths) >= 1 &&
               !attains_total_degree(a, f, plan.paths)) {
        request.most_volume = fmin(fmin(most_roots, most_paths), volume_that_pays(plan.paths));
        request.budget = fmin(most_work, CELLS_WORK_SHARE * fmin(plan.paths, most_paths) *
                                             ab_initio_path_work(f));
        make_polyhedral(a, &plan, f, &request);
    }
    return plan;
}

start_plan start_plan_within(arena *a, engine *e, const family *f, lockstep_method method,
                             double most_paths) {
    return plan_within(a, e, f, method, most_paths, CELLS_MOST_WORK);
}

double start_plan_bound(arena *a, const family *f, double most_paths) {
    arena *scratch = arena_child(a);
    const double paths =
        plan_within(scratch, NULL, f, LOCKSTEP_METHOD_AUTO, most_paths, CELLS_WORK_FOR_BOUND).paths;
    arena_free(scratch);
    return paths;
}

const char *start_method_name(lockstep_method method) {
    static const char *const names[] = {[LOCKSTEP_METHOD_AUTO] = "auto",
                                        [LOCKSTEP_METHOD_TOTAL_DEGREE] = "total-degree",
                                        [LOCKSTEP_METHOD_MULTIHOMOGENEOUS] = "multihomogeneous",
                                        [LOCKSTEP_METHOD_MONODROMY] = "monodromy",
                                        [LOCKSTEP_METHOD_POLYHEDRAL] = "polyhedral"};
    return names[method];
}

void start_plan_require(arena *a, const start_plan *plan, const char *name) {
    if (!(plan->paths <= AB_INITIO_MOST_PATHS))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s needs %s paths, and the limit is 10^9. If most of them diverge, declare "
                   "groups of unknowns, or make some coefficients parameters and use monodromy",
                   name, start_plan_paths_text(a, plan));
}

const char *start_plan_paths_text(arena *a, const start_plan *plan) {
    return isfinite(plan->paths) ? arena_format(a, "%.3g", plan->paths) : "over 1e+308";
}
