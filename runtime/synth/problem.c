#include "runtime/synth/problem.h"

#include "compiler/linkage/conditions.h"
#include "compiler/linkage/measures.h"
#include "compiler/linkage/symmetry.h"

/* The filter wants each linkage once. Where the layout forms relabelled roots from the same paths,
 * its first candidates are the different linkages. Where each root has a path of its own, the last
 * round may put them in any order, so the filter sees all and picks a labelling by its key. */
static void choose_candidates(arena *a, synthesis_problem *problem, const model *m) {
    const layout *l = problem->layout;
    const bool own_paths = l->images.order <= 1 && l->part_count == l->block_count;
    const labelling_keys labellings = linkage_labelling_keys(a, m, own_paths);
    const bool all = own_paths || !labellings.keep_drivers;
    problem->candidates = (uint32_t)(all ? l->candidate_count : l->distinct_count);
    problem->labellings = labellings.keys;
    problem->roots_per_candidate =
        all || l->distinct_count == l->candidate_count ? 1 : labellings.order;
}

const synthesis_problem *synthesis_problem_of(synthesiser *s) {
    if (s->problem)
        return s->problem;
    solver_core *solver = s->solver;
    arena *a = solver->arena;
    const model *m = solver->model;
    synthesis_problem *problem = NEW(a, synthesis_problem, 1);
    problem->mechanism = linkage_compile(a, m);
    const char *fault = linkage_consistency(solver->call, problem->mechanism).fault;
    if (fault)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: the linkage does not match the equations: %s",
                   m->linkage.place, fault);
    problem->layout = solver_layout(solver);
    if (!problem->layout)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "a general task of %s has no roots, or has some that are singular or not "
                   "isolated; 'exclude' the degenerate linkages, and see that the positions fix "
                   "all the unknowns",
                   m->name);
    problem->closed_form = problem->mechanism->fourbar &&
                           !(engine_options(solver->engine)->disabled & LOCKSTEP_NO_CLOSED_FORM);
    problem->conditions = linkage_conditions(a, m, false);
    problem->condition_sizes = linkage_conditions(a, m, true);
    choose_candidates(a, problem, m);
    problem->link_lengths = linkage_link_lengths(a, problem->mechanism);
    problem->sensitivity = linkage_sensitivity(a, problem->mechanism);
    return s->problem = problem;
}
