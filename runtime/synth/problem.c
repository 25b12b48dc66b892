#include "runtime/synth/problem.h"

#include "compiler/linkage/conditions.h"
#include "compiler/linkage/measures.h"
#include "compiler/linkage/symmetry.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "support/random.h"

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

typedef struct collapse_test {
    const synthesis_problem *problem;
    const double *task, *scales;
    uint8_t *collapsed;
} collapse_test;

enum { CANDIDATES_PER_TASK = 4096 };

static void test_collapse(arena *a, void *context, size_t task) {
    const collapse_test *t = context;
    const start_set *start = &t->problem->layout->start;
    const program *lengths = t->problem->mechanism->lengths;
    const size_t n = (size_t)t->problem->layout->family->unknowns;
    double complex *point = NEW(a, double complex, 2 * n);
    double complex *gaps = NEW(a, double complex, lengths->output_count);
    double complex *work = NEW(a, double complex, lengths->slot_count + 1);
    const size_t first = task * CANDIDATES_PER_TASK;
    for (size_t c = first; c < t->problem->candidates && c < first + CANDIDATES_PER_TASK; c++) {
        for (size_t i = 0; i < 2 * n; i++)
            point[i] = i < n ? start->roots[c * n + i] : t->scales[i - n];
        evaluate_double(lengths, gaps, point, start->parameters, t->task, work);
        for (int k = 0; k < lengths->output_count; k += 2)
            t->collapsed[c] |= !(creal(gaps[k]) > START_LEAST_LENGTH * creal(gaps[k + 1]));
    }
}

/* A link that has no length at a generic start root has none anywhere along that root's path. */
static const uint8_t *find_collapsed(arena *a, const synthesis_problem *problem, int threads) {
    arena *scratch = arena_child(a);
    const layout *l = problem->layout;
    const int values = problem->mechanism->task->value_count;
    random_state random = random_stream(0, "collapsed links");
    double *task = NEW(scratch, double, values);
    for (int k = 0; k < values; k++)
        task[k] = 1 + random_uniform(&random);
    collapse_test t = {problem, task, tracker_scales(scratch, &l->start, l->family->unknowns),
                       NEW(a, uint8_t, problem->candidates)};
    parallel_for(scratch, threads,
                 (problem->candidates + CANDIDATES_PER_TASK - 1) / CANDIDATES_PER_TASK,
                 test_collapse, &t);
    arena_free(scratch);
    return t.collapsed;
}

const synthesis_problem *synthesis_problem_of(synthesiser *s) {
    if (s->problem)
        return s->problem;
    solver_core *solver = s->solver;
    arena *a = solver->arena;
    const model *m = solver->model;
    synthesis_problem *problem = NEW(a, synthesis_problem, 1);
    problem->mechanism = linkage_compile(a, m);
    linkage_require_match(solver->call, problem->mechanism);
    problem->layout = solver_layout(solver);
    if (!problem->layout)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "a general task of %s has no roots, or has some that are singular or not "
                   "isolated; 'exclude' the degenerate linkages, and see that the positions fix "
                   "all the unknowns",
                   m->name);
    problem->closed_form = problem->mechanism->fourbar &&
                           !(engine_options(solver->engine)->disabled & LOCKSTEP_NO_CLOSED_FORM);
    problem->conditions = linkage_gaps(a, m->graph, m->conditions, m->condition_count, m);
    problem->twins = linkage_twins(a, m);
    choose_candidates(a, problem, m);
    problem->collapsed = find_collapsed(a, problem, engine_options(solver->engine)->threads);
    problem->link_lengths = linkage_link_lengths(a, problem->mechanism);
    problem->sensitivity = linkage_sensitivity(a, problem->mechanism);
    problem->own_measures = linkage_own_measures(a, problem->mechanism);
    return s->problem = problem;
}
