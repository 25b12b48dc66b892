#include "runtime/synth/problem.h"

#include "compiler/linkage/conditions.h"
#include "compiler/linkage/measures.h"
#include "compiler/linkage/symmetry.h"

/* The filter wants each linkage once. Where the layout forms relabelled roots from the same paths,
 * its first candidates are the different linkages. Where each root has a path of its own, the last
 * round may put them in any order, so the filter looks at all and picks one labelling by its key.
 */
static void choose_candidates(arena *a, synthesis_problem *problem, const model *m) {
    const layout *l = problem->layout;
    const bool own_paths = l->image_count <= 1 && l->part_count == l->block_count;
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

void describe_task(kernel_spec *spec, const model *m, int positions) {
    const model_task *task = &m->task;
    SET_SHAPE(spec, PARAMETERS, m->parameter_count);
    SET_SHAPE(spec, TASK_VALUES, task_value_count(task, task->positions));
    SET_SHAPE(spec, TASK_COLUMNS, task->column_count);
    SET_SHAPE(spec, POSITIONS, positions);
    SET_SHAPE(spec, SPARES, task->positions - positions);
}

void describe_drawing(kernel_spec *spec, const mechanism *k, int positions) {
    const task_traits *t = k->task;
    bool posed = k->fourbar && k->task_link >= 0 && positions > 2;
    for (int j = 0; j < positions; j++)
        posed = posed && task_reads(k->model, t, j, t->angle);
    describe_task(spec, k->model, positions);
    SET_PROGRAM(spec, derive, t->derive);
    SET_SHAPE(spec, COUPLER_POSES, posed);
    SET_SHAPE(spec, POSE_ANGLE, posed ? t->angle : 0);
    SET_SHAPE(spec, POSE_X, posed ? t->x : 0);
    SET_SHAPE(spec, POSE_Y, posed ? t->y : 0);
}

static void describe_design(kernel_spec *spec, const mechanism *k, int positions) {
    describe_task(spec, k->model, positions);
    SET_SHAPE(spec, JOINTS, k->model->linkage.joint_count);
    SET_SHAPE(spec, DIMENSIONS, k->model->linkage.joint_count + k->slider_count);
    SET_SHAPE(spec, TURNS, k->turn_count);
    SET_SHAPE(spec, COORDINATES, k->coordinate_count);
    SET_PROGRAM(spec, dimensions, k->dimensions);
}

void describe_motion(kernel_spec *spec, const mechanism *k, int positions) {
    describe_design(spec, k, positions);
    SET_SHAPE(spec, DRIVERS, k->model->linkage.driver_count);
    SET_PROGRAM(spec, loops, k->loops);
    SET_PROGRAM(spec, drive, k->drive);
    SET_PROGRAM(spec, places, k->places);
    SET_PROGRAM(spec, corners, k->corners);
    SET_PROGRAM(spec, sides, k->sides);
}

void describe_signature(kernel_spec *spec, const mechanism *k, int positions) {
    uint32_t pointed = 0;
    for (int j = 0; j < positions && k->task_link >= 0; j++)
        pointed |= (uint32_t)task_reads(k->model, k->task, j, k->task->x) << j;
    describe_design(spec, k, positions);
    SET_SHAPE(spec, GROUND_JOINTS, (int)linkage_ground_joints(k));
    SET_SHAPE(spec, POINT_POSITIONS, (int)pointed);
    SET_SHAPE(spec, POINT_X, pointed ? k->task->x : 0);
    SET_SHAPE(spec, POINT_Y, pointed ? k->task->y : 0);
}

static void describe_scoring(arena *a, kernel_spec *spec, const synthesis_problem *problem,
                             int positions) {
    const mechanism *k = problem->mechanism;
    uint32_t sliding = 0;
    for (int d = 0; d < k->model->linkage.driver_count; d++)
        sliding |= (uint32_t)(k->slider_of[k->model->linkage.drivers[d]] >= 0) << d;
    *spec = SCALAR_KERNEL(linkage, scoring);
    candidates_describe(a, spec, problem->layout);
    describe_motion(spec, k, positions);
    describe_signature(spec, k, positions);
    SET_SHAPE(spec, CLOSED_FORM, problem->closed_form);
    SET_SHAPE(spec, SLIDING_DRIVERS, (int)sliding);
    SET_PROGRAM(spec, poses, k->poses);
    SET_PROGRAM(spec, link_lengths, problem->link_lengths);
    SET_PROGRAM(spec, sensitivity, problem->sensitivity);
}

void synthesis_specs(arena *a, kernel_spec specs[SYNTHESIS_KERNELS],
                     const synthesis_problem *problem, int positions) {
    const mechanism *k = problem->mechanism;
    kernel_spec *draw = &specs[KERNEL_DRAW], *filter = &specs[KERNEL_FILTER];
    kernel_spec *analysis = &specs[KERNEL_DEFECT_ANALYSIS];

    *draw = SCALAR_KERNEL(linkage, draw);
    describe_drawing(draw, k, positions);

    *filter = SCALAR_KERNEL(linkage, filter);
    candidates_describe(a, filter, problem->layout);
    describe_design(filter, k, positions);
    SET_SHAPE(filter, CONDITIONS, k->model->condition_count);
    SET_SHAPE(filter, LABELLINGS, problem->labellings->output_count);
    SET_PROGRAM(filter, conditions, problem->conditions);
    SET_PROGRAM(filter, condition_sizes, problem->condition_sizes);
    SET_PROGRAM(filter, labellings, problem->labellings);

    *analysis = SCALAR_KERNEL(linkage, defect_analysis);
    candidates_describe(a, analysis, problem->layout);
    describe_motion(analysis, k, positions);
    SET_SHAPE(analysis, CLOSED_FORM, problem->closed_form);
    SET_PROGRAM(analysis, poses, k->poses);

    describe_scoring(a, &specs[KERNEL_SCORING], problem, positions);
}
