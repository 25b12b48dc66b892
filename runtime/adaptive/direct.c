/* Solves one instance from nothing. */
#include "runtime/adaptive/offload.h"

enum { MOST_ROUTES = 3 };

static const double MOST_PATHS = 1e9;

static survey *take_route(arena *a, engine *e, const subject *about, const direct_plan *plan,
                          const scaling *units, random_state *r) {
    const start_system *start = start_system_create(a, about->careful, plan, units, r);
    survey *s = NEW(a, survey, 1);
    *s = (survey){.arena = a,
                  .engine = e,
                  .subject = about,
                  .system = start->homotopy,
                  .paths = (uint64_t)bezout_number(start->choices),
                  .start = start_system_root,
                  .source = start,
                  .exhaustive = true};
    offload_paths(s, start);
    return s;
}

static root_set solve(arena *a, arena *scratch, engine *e, const careful *c,
                      const direct_plan *plan, const member *m) {
    uint64_t count = (uint64_t)plan->paths;
    scaling units = m->finite ? scaling_find(scratch, c, m) : (scaling){0};
    if (!units.finite || !count)
        return (root_set){.paths = count, .failed = count};
    subject about = {c, m, units.unknowns, effort_for(c, m, units.spread, count, true)};
    random_state r = random_stream(engine_options(e)->seed, "start system");
    survey *best = take_route(scratch, e, &about, plan, &units, &r);
    uint64_t lost = survey_settle(best);
    for (int route = 1; lost && route < MOST_ROUTES; route++)
        best = survey_better(best, take_route(scratch, e, &about, plan, &units, &r), &lost);
    return survey_roots(a, best);
}

void direct_require(arena *a, const direct_plan *plan, const char *name) {
    if (!(plan->paths <= MOST_PATHS))
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s needs %s paths, and the limit is 10^9. If most of them diverge, declare "
                   "groups of unknowns, or make some coefficients parameters and use monodromy",
                   name, direct_paths_text(a, plan));
}

const char *direct_paths_text(arena *a, const direct_plan *plan) {
    return isfinite(plan->paths) ? arena_format(a, "%.3g", plan->paths) : "over 1e+308";
}

root_set direct_solve(arena *a, engine *e, const careful *c, const direct_plan *plan,
                      const instance *target) {
    arena *scratch = arena_child(a);
    const member *m = member_create(scratch, target, c->family->parameters);
    root_set roots = solve(a, scratch, e, c, plan, m);
    arena_free(scratch);
    return roots;
}
