/* The kernels of synthesis: their source, built into the library to be interpreted, and the shapes
 * and programs that each takes from a problem. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"

#include "runtime/kernels/linkage/defect_analysis.h"
#include "runtime/kernels/linkage/draw.h"
#include "runtime/kernels/linkage/filter.h"
#include "runtime/kernels/linkage/scoring.h"

_Static_assert(MOST_DIMENSIONS >= 2 * LINKAGE_MAX_JOINTS &&
                   (int)MOST_COORDINATES >= LINKAGE_MAX_COORDINATES &&
                   (int)MOST_POSITIONS >= LINKAGE_MAX_POSITIONS,
               "a design has room for any linkage");
_Static_assert((int)DEFECT_ORDER == LOCKSTEP_DEFECT_ORDER &&
                   (int)DEFECT_BRANCH == LOCKSTEP_DEFECT_BRANCH &&
                   (int)DEFECT_CIRCUIT == LOCKSTEP_DEFECT_CIRCUIT &&
                   (int)DEFECT_MARGINAL == LOCKSTEP_DEFECT_MARGINAL,
               "kernels number the defects as the public header does");
_Static_assert((int)COUNTER_COUNT <= COUNTER_STRIDE, "a stripe has room for every counter");
_Static_assert((int)MOST_CONSTRAINTS == LOCKSTEP_MOST_CONSTRAINTS &&
                   (int)MOST_JOINTS == LINKAGE_MAX_JOINTS &&
                   3 * LINKAGE_MAX_JOINTS + MEASURE_COUNT <= LOCKSTEP_MOST_COLUMNS,
               "a miss has room for any row");
_Static_assert((int)RULE_MIN_TRANSMISSION == LOCKSTEP_MIN_TRANSMISSION &&
                   (int)RULE_FULL_TURN == LOCKSTEP_FULL_TURN &&
                   (int)RULE_DRIVER == LOCKSTEP_DRIVER && (int)RULE_MIN_LINK == LOCKSTEP_MIN_LINK &&
                   (int)REGION_POLYGON == LOCKSTEP_POLYGON,
               "kernels number rules and regions as the public header does");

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
    /* With its pivots given, a four-bar is singled out even by three poses at one angle. */
    bool posed = k->fourbar && k->task_link >= 0 && positions > 2 && k->model->task.positions > 3;
    for (int j = 0; j < positions; j++)
        posed = posed && task_reads(k->model, t, j, t->angle);
    describe_task(spec, k->model, positions);
    SET_PROGRAM(spec, derive, t->derive);
    SET_PROGRAM(spec, derive_rounding, t->rounding);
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
    SET_SHAPE(spec, BODIES, false);
    SET_SHAPE(spec, OWN_MEASURES, k->model->linkage.measure_count);
    SET_SHAPE(spec, REQUIREMENTS, k->model->linkage.requirement_count);
    SET_PROGRAM(spec, own_measures, problem->own_measures);
}

void synthesis_specs(arena *a, kernel_spec specs[SYNTHESIS_KERNELS],
                     const synthesis_problem *problem, int positions) {
    const mechanism *k = problem->mechanism;
    kernel_spec *drawing = &specs[KERNEL_DRAW], *filtering = &specs[KERNEL_FILTER];
    kernel_spec *analysis = &specs[KERNEL_DEFECT_ANALYSIS];

    *drawing = SCALAR_KERNEL(linkage, draw);
    describe_drawing(drawing, k, positions);
    specs[KERNEL_WIDEN] = widening_spec(k);

    *filtering = SCALAR_KERNEL(linkage, filter);
    candidates_describe(a, filtering, problem->layout);
    describe_design(filtering, k, positions);
    SET_SHAPE(filtering, CONDITIONS, k->model->condition_count);
    SET_SHAPE(filtering, LABELLINGS, problem->labellings->output_count);
    SET_PROGRAM(filtering, conditions, problem->conditions);
    SET_SHAPE(filtering, LENGTHS, k->lengths->output_count / 2);
    SET_PROGRAM(filtering, lengths, k->lengths);
    SET_PROGRAM(filtering, labellings, problem->labellings);

    *analysis = SCALAR_KERNEL(linkage, defect_analysis);
    candidates_describe(a, analysis, problem->layout);
    describe_motion(analysis, k, positions);
    SET_SHAPE(analysis, CLOSED_FORM, problem->closed_form);
    SET_PROGRAM(analysis, poses, k->poses);

    describe_scoring(a, &specs[KERNEL_SCORING], problem, positions);
    specs[KERNEL_SCORING_BODIES] = specs[KERNEL_SCORING];
    specs[KERNEL_SCORING_BODIES].variant = "bodies";
    SET_SHAPE(&specs[KERNEL_SCORING_BODIES], BODIES, true);
}
