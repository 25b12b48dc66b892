/* Verifies a design against its task and the constraints by simulating its motion. The simulation
 * starts from the row's numbers, which are printed so that they read back exactly, and knows
 * nothing of the root. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/motion.h"
#include "runtime/synth/shortlist.h"

#include "runtime/kernels/linkage/bodies.h"

#include <stdlib.h>

typedef struct sample_range {
    int first, last;
} sample_range;

/* A driver that turns fully can go either way round between two positions. */
static sample_range stroke_of(const lockstep_motion *motion, int positions,
                              const double *measures) {
    const int last = motion->positions[positions - 1];
    const bool either = positions == 2 && motion->closed && measures[MEASURE_DEAD_POINTS] == 0;
    const bool other_way = either && motion->input[last] * measures[MEASURE_STROKE] < 0;
    return other_way ? (sample_range){last, motion->samples - 1} : (sample_range){0, last};
}

/* The transmission angle and the dead points are those of `driven`. */
static const char *check_stroke(arena *a, const lockstep_motion *motion, int positions,
                                sample_range driven, double transmission) {
    for (int j = 1; j < positions; j++) {
        if (!(motion->misses[j] <= VERIFY_POSITION_TOLERANCE))
            return arena_format(a, "it misses position %d by %.2g", j + 1, motion->misses[j]);
        if (motion->positions[j] <= motion->positions[j - 1])
            return arena_format(a, "it meets position %d out of order", j + 1);
    }
    for (int i = driven.first; i <= driven.last; i++) {
        if (motion->dead[i])
            return "it meets a dead point";
        if (motion->transmission[i] < transmission - VERIFY_ANGLE_TOLERANCE)
            return arena_format(a, "its transmission angle falls to %.4g, below its %.4g",
                                motion->transmission[i], transmission);
    }
    return NULL;
}

/* ---- Regions ---- */

/* A joint at a sample. The one after the last is the task's point. */
static complex_lane place_at(const lockstep_motion *motion, int joints, int sample, int joint) {
    const double *xy =
        joint < joints ? motion->places + 2 * (sample * joints + joint) : motion->pose + 3 * sample;
    return complex_of(xy[0], xy[1]);
}

static complex_lane unit_at(double degrees) {
    return complex_exp(complex_of(0, degrees / DEGREES));
}

/* How far a slider is along its guide from the guide's anchor. A guide with nothing but slots has
 * no point to measure from. */
static double slot_offset(const lockstep_motion *motion, int joints, const packed_body *packed,
                          int sample, int joint) {
    const complex_lane apart = minus(place_at(motion, joints, sample, joint),
                                     place_at(motion, joints, sample, packed->anchor));
    return packed->anchor_slider < 0
               ? dot(apart, unit_at(motion->directions[sample * joints + joint]))
               : 0;
}

/* A link where it stands at a sample. `slots` has the least and greatest offset of each slider. */
static void wrap_link(rigid_body *b, const lockstep_motion *motion, int joints,
                      const packed_body *packed, int sample, const complex_lane *slots) {
    complex_lane points[MOST_LINK_POINTS];
    int count = 0;
    for (int j = 0; j < joints + (motion->pose != NULL); j++) {
        const complex_lane z = place_at(motion, joints, sample, j);
        if (packed->points >> j & 1)
            points[count++] = z;
        if (!(packed->slots >> j & 1))
            continue;
        const complex_lane along = unit_at(motion->directions[sample * joints + j]);
        const double offset = slot_offset(motion, joints, packed, sample, j);
        points[count++] = plus_scaled(z, along, slots[j].re - offset);
        points[count++] = plus_scaled(z, along, slots[j].im - offset);
    }
    body_wrap(b, points, count);
}

static double least_body_clearance(const shortlist *s, const lockstep_motion *motion,
                                   const packed_constraint *r, const packed_body *packed,
                                   sample_range sweep) {
    const int joints = s->mechanism->model->linkage.joint_count;
    complex_lane slots[MOST_JOINTS] = {0};
    for (int j = 0; j < joints; j++)
        for (int i = sweep.first; packed->slots >> j & 1 && i <= sweep.last; i++) {
            const double offset = slot_offset(motion, joints, packed, i, j);
            slots[j] = i == sweep.first
                           ? complex_of(offset, offset)
                           : complex_of(fmin(slots[j].re, offset), fmax(slots[j].im, offset));
        }
    rigid_body b = {s->constraints.numbers + packed->first, packed->count / 2,
                    .radius = packed->radius};
    body_pose pose = {.rotation = {1, 0}};
    double least = INFINITY;
    for (int i = sweep.first; i <= sweep.last; i++) {
        if (packed->count > 0 && motion->pose)
            pose = (body_pose){place_at(motion, joints, 0, joints),
                               place_at(motion, joints, i, joints),
                               unit_at(motion->pose[3 * i + 2] - motion->pose[2])};
        else
            wrap_link(&b, motion, joints, packed, i, slots);
        least = fmin(least, body_clearance(&s->constraints, r, &b, &pose));
    }
    return least;
}

static bool meets_constraint(const shortlist *s, const lockstep_motion *motion, int index,
                             sample_range sweep) {
    const constraint_table *table = &s->constraints;
    const packed_constraint *r = &table->constraints[index];
    const int joints = s->mechanism->model->linkage.joint_count;
    const uint64_t points = r->count > 0 ? table->labellings[0].points[index] : 0;
    if (!r->swept && r->kind != RULE_FULL_TURN)
        sweep = (sample_range){0, 0};
    const double radius = r->whole ? table->link_radius : 0;
    double least = INFINITY;
    for (int i = sweep.first; i <= sweep.last; i++) {
        if (r->kind == RULE_FULL_TURN && (motion->dead[i] || !motion->closed))
            return false;
        for (int j = 0; j < joints + (motion->pose != NULL); j++)
            if (points >> j & 1)
                least = fmin(least, constraint_clearance(table, r, place_at(motion, joints, i, j)) -
                                        radius);
    }
    for (int k = 0; r->whole && k < table->body_count; k++)
        least = fmin(least, least_body_clearance(s, motion, r, &table->bodies[k], sweep));
    return least * r->weight >= -VERIFY_REGION_TOLERANCE;
}

const char *shortlist_verify(arena *a, const shortlist *s, const design_row *row,
                             const double *task) {
    const int positions = s->request->positions;
    const double *measures = row->values + row->first_measure;
    lockstep_motion *motion =
        motion_simulate(a, s->mechanism, positions, task, row->values, row->driver, VERIFY_SAMPLES);
    arena_defer(a, free, motion);
    const sample_range stroke = stroke_of(motion, positions, measures);
    const sample_range sweep =
        s->constraints.whole_turn ? (sample_range){0, motion->samples - 1} : stroke;
    const char *fault =
        check_stroke(a, motion, positions, s->constraints.first_release ? stroke : sweep,
                     measures[MEASURE_TRANSMISSION]);
    int count;
    const lockstep_constraint *constraints =
        constraints_of(a, s->mechanism->model, s->request, &count);
    for (int i = 0; i < count && !fault; i++)
        if (!meets_constraint(s, motion, i, sweep))
            fault = arena_format(a, "it breaks %s", constraints[i].label);
    return fault;
}
