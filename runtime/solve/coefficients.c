#include "runtime/solve/coefficients.h"

#include "compiler/front/coefficients.h"
#include "runtime/job/host.h"
#include "runtime/start/constants.h"
#include "runtime/start/search.h"

struct coefficient_solver {
    solver_core core;
    root_finder finder;
    const char *assignments;
};

/* Those of a solve ab initio. Its plan is kept, in case it is needed after all. */
static double paths_ab_initio(solver_core *solver) {
    if (solver->ab_initio)
        return solver->ab_initio->paths;
    const start_plan plan = start_plan_within(solver->arena, solver->engine, solver_family(solver),
                                              LOCKSTEP_METHOD_AUTO, INFINITY);
    if (plan.paths <= AB_INITIO_MOST_PATHS)
        solver->ab_initio = COPY(solver->arena, &plan, 1);
    return plan.paths;
}

static struct coefficient_solver *solver_of(arena *a, const solver_core *top,
                                            const coefficient_family *family) {
    struct coefficient_solver *s = NEW(a, struct coefficient_solver, 1);
    s->core = (solver_core){a, top->call, family->model, .engine = top->engine};
    s->finder.solver = &s->core;
    s->assignments = family->assignments;
    return s;
}

/* The search says nothing, since what it says would not be about the solve if that goes ab initio.
 */
static struct coefficient_solver *searched_family(arena *a, const solver_core *top, double paths) {
    const coefficient_family free = coefficient_family_of(a, top->model);
    if (!free.model->parameter_count || free.root_at_origin)
        return NULL;
    struct coefficient_solver *s = solver_of(a, top, &free);
    const family *f = solver_family(&s->core);
    if (has_few_parameters(f) || f->squared)
        return NULL;
    lockstep_options options = *engine_options(top->engine);
    options.note = NULL;
    options.expected = 0;
    arena *scratch = arena_child(a);
    engine *silent = engine_create(scratch, &options);
    const lockstep_estimate size =
        start_estimate(scratch, silent, free.model, f, host_solve_ab_initio);
    generic_roots roots = {.degenerate = true};
    if (size.most * PATHS_A_ROOT_FOR_FAMILY <= paths)
        roots = start_roots(a, silent, free.model, f, host_solve_ab_initio);
    arena_free(scratch);
    s->core.start = COPY(a, &roots, 1);
    return roots.degenerate || roots.missing || !roots.set.count ? NULL : s;
}

/* The family may not exist, and a symmetry of the system need not hold in it. */
static struct coefficient_solver *tried_family(const solver_core *top, double paths) {
    arena *a = arena_child(top->arena);
    lockstep_error error;
    arena_guard guard;
    if (ARENA_TRY(a, &guard, &error)) {
        arena_free(a);
        if (error.status == LOCKSTEP_CANCELLED || error.status == LOCKSTEP_NO_MEMORY)
            arena_fail(top->call, error.status, "%s", error.message);
        return NULL;
    }
    struct coefficient_solver *s = searched_family(a, top, paths);
    arena_done(a);
    if (!s)
        arena_free(a);
    return s;
}

static struct coefficient_solver *chosen_family(solver_core *top) {
    const double paths = paths_ab_initio(top);
    if (paths * ab_initio_path_work(solver_family(top)) <= WORK_IF_NO_PARAMETERS)
        return NULL;
    const double began = engine_clock();
    struct coefficient_solver *s = tried_family(top, paths);
    top->start_seconds += engine_clock() - began;
    if (!s)
        return NULL;
    /* Monodromy alone may miss singular roots, curves of solutions and other components. */
    const bool sound = s->core.start->basis == LOCKSTEP_BASIS_EXACT_COUNT;
    engine_note(top->engine, false,
                "a solve ab initio takes %.0f paths, and the family of the system's %d decimal "
                "coefficients has %d roots by monodromy. %s",
                paths, s->core.model->parameter_count, s->core.start->set.count,
                sound ? "An exact count finds no more, so those are tracked"
                      : "No count confirms that, so only --method monodromy takes the short way");
    if (!sound)
        arena_free(s->core.arena);
    return sound ? s : NULL;
}

static struct coefficient_solver *asked_family(solver_core *top) {
    const coefficient_family free = coefficient_family_of(top->arena, top->model);
    if (!free.model->parameter_count)
        arena_fail(top->call, LOCKSTEP_BAD_INPUT,
                   "monodromy moves parameters, and this system has none, nor any decimal "
                   "coefficient to serve as one");
    engine_note(top->engine, false, "the system's %d decimal coefficient%s as parameters",
                free.model->parameter_count,
                free.model->parameter_count == 1 ? " serves" : "s serve");
    return solver_of(top->arena, top, &free);
}

/* The caller may ask its own solver for the evidence of each delivery. */
typedef struct relay {
    const solve_request *request;
    const solver_core *from;
} relay;

static bool pass_on(void *context, const lockstep_roots *roots) {
    const relay *r = context;
    const lockstep_batch *batch = &r->request->batch;
    r->request->solver->evidence = r->from->evidence;
    return !batch->deliver || batch->deliver(batch->context, roots);
}

bool solve_by_coefficients(root_finder *finder, const solve_request *r, lockstep_summary *summary) {
    solver_core *top = finder->solver;
    const lockstep_method method = engine_options(top->engine)->method;
    if (top->model->parameter_count || top->model->whole || r->arrays || r->batch.count != 1)
        return false;
    if (!finder->coefficients_tried)
        finder->coefficients = method == LOCKSTEP_METHOD_MONODROMY ? asked_family(top)
                               : method == LOCKSTEP_METHOD_AUTO    ? chosen_family(top)
                                                                   : NULL;
    finder->coefficients_tried = true;
    struct coefficient_solver *s = finder->coefficients;
    if (!s)
        return false;
    s->core.call = top->call;
    s->core.start_seconds = top->start_seconds;
    s->core.compiled_before = top->compiled_before;
    s->core.evidence = top->evidence;
    lockstep_batch batch = r->batch;
    batch.assignments = s->assignments;
    batch.context = &(relay){r, &s->core};
    batch.deliver = pass_on;
    solve_run(&s->finder, &batch, NULL, r->proofs, summary);
    top->evidence = s->core.evidence;
    top->coefficient_start = s->core.start;
    return true;
}
