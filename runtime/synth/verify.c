/* Verifies a design against its task and the constraints by simulating its motion. The simulation
 * starts from the row's numbers, which are printed so that they read back exactly, and knows
 * nothing of the root. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/motion.h"
#include "runtime/synth/shortlist.h"

#include "runtime/kernels/linkage/clearance.h"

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

static const char *check_stroke(arena *a, const lockstep_motion *motion, int positions,
                                sample_range stroke, double transmission) {
    for (int j = 1; j < positions; j++) {
        if (!(motion->misses[j] <= VERIFY_POSITION_TOLERANCE))
            return arena_format(a, "it misses position %d by %.2g", j + 1, motion->misses[j]);
        if (motion->positions[j] <= motion->positions[j - 1])
            return arena_format(a, "it meets position %d out of order", j + 1);
    }
    for (int i = stroke.first; i <= stroke.last; i++) {
        if (motion->dead[i])
            return "it meets a dead point";
        if (motion->transmission[i] < transmission - VERIFY_ANGLE_TOLERANCE)
            return arena_format(a, "its transmission angle falls to %.4g, below its %.4g",
                                motion->transmission[i], transmission);
    }
    return NULL;
}

static bool meets_constraint(const shortlist *s, const lockstep_motion *motion, int index,
                             sample_range sweep) {
    const constraint_table *table = &s->constraints;
    const packed_constraint *r = &table->constraints[index];
    const int joints = s->mechanism->model->linkage.joint_count;
    const uint64_t points = table->labellings[0].points[index];
    if (!r->swept && r->kind != RULE_FULL_TURN)
        sweep = (sample_range){0, 0};
    for (int i = sweep.first; i <= sweep.last; i++) {
        if (r->kind == RULE_FULL_TURN && (motion->dead[i] || !motion->closed))
            return false;
        for (int j = 0; j < joints + (motion->pose != NULL); j++) {
            const double *xy =
                j < joints ? motion->places + 2 * (i * joints + j) : motion->pose + 3 * i;
            if (points >> j & 1 &&
                constraint_clearance(table, r, complex_of(xy[0], xy[1])) * r->weight <
                    -VERIFY_REGION_TOLERANCE)
                return false;
        }
    }
    return true;
}

const char *shortlist_verify(arena *a, const shortlist *s, const design_row *row,
                             const double *task) {
    const int positions = s->request->positions;
    const double *measures = row->values + row->columns - MEASURE_COUNT;
    lockstep_motion *motion =
        motion_simulate(a, s->mechanism, positions, task, row->values, row->driver, VERIFY_SAMPLES);
    arena_defer(a, free, motion);
    const sample_range stroke = stroke_of(motion, positions, measures);
    const sample_range sweep =
        s->constraints.whole_turn ? (sample_range){0, motion->samples - 1} : stroke;
    const char *fault = check_stroke(a, motion, positions, stroke, measures[MEASURE_TRANSMISSION]);
    int count;
    const lockstep_constraint *constraints = constraints_of(a, s->request, &count);
    for (int i = 0; i < count && !fault; i++)
        if (!meets_constraint(s, motion, i, sweep))
            fault = arena_format(a, "it breaks %s", constraints[i].label);
    return fault;
}
