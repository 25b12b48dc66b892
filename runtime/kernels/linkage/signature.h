/* A design's signature, by which near-copies are recognised, and its cell in a grid of signatures.
 *
 * The signature has one feature for each dimension. A joint is measured from the middle of the
 * task, in sizes of the task, and that w is mapped into the unit disc as w / (1 + |w|). So pivots
 * that are far away in one direction are alike, as the motions that they give are. Products are
 * only ever arguments of fma, so all devices agree to the bit. */
#ifndef KERNELS_SIGNATURE_H
#define KERNELS_SIGNATURE_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/linkage/scoring_arguments.h"
#include "runtime/kernels/linkage/tasks.h"

#define HAS_POINT (SHAPE(POINT_POSITIONS) != 0)

typedef struct planar_box {
    complex_lane low, high;
} planar_box;

DEVICE planar_box box_empty(void) {
    const planar_box e = {{VERY_LARGE, VERY_LARGE}, {-VERY_LARGE, -VERY_LARGE}};
    return e;
}

DEVICE void box_add(planar_box *e, complex_lane z) {
    e->low = complex_of(smaller(z.re, e->low.re), smaller(z.im, e->low.im));
    e->high = complex_of(larger(z.re, e->high.re), larger(z.im, e->high.im));
}

DEVICE double box_side(const planar_box *e) {
    return larger(e->high.re - e->low.re, e->high.im - e->low.im);
}

DEVICE double box_area(const planar_box *e) {
    return (e->high.re - e->low.re) * (e->high.im - e->low.im);
}

DEVICE complex_lane task_point_at(const kernel_model *m, const double *task, int position) {
    const double *values = task + position * SHAPE(TASK_COLUMNS);
    return complex_of(values[SHAPE(POINT_X)], values[SHAPE(POINT_Y)]);
}

/* The box of the task's points; failing that of the ground pivots, or else of all the joints. */
DEVICE planar_box signature_frame(const kernel_model *m, const double *row, const double *task) {
    planar_box frame = box_empty();
    EACH (j, SHAPE(POSITIONS))
        if ((uint32_t)SHAPE(POINT_POSITIONS) >> j & 1)
            box_add(&frame, task_point_at(m, task, j));
    EACH (pass, 2) {
        const uint32_t joints = box_side(&frame) > 0 ? 0
                                : pass == 0          ? (uint32_t)SHAPE(GROUND_JOINTS)
                                                     : ~0U;
        EACH (j, SHAPE(JOINTS))
            if (joints >> j & 1)
                box_add(&frame, complex_of(row[2 * j], row[2 * j + 1]));
    }
    return frame;
}

/* A slider's direction counts modulo 180 degrees. Two triangle waves of that period, a quarter of
 * it apart, map it continuously onto a square. */
DEVICE void signature_of(const kernel_model *m, complex_lane *features, const double *row,
                         const double *task) {
    const planar_box frame = signature_frame(m, row, task);
    const complex_lane twice_middle = plus(frame.low, frame.high);
    const double size = larger(box_side(&frame), SIGNATURE_LEAST_FRAME);
    LOOP (j, SHAPE(JOINTS)) {
        const double x = MATH(fma)(twice_middle.re, -0.5, row[2 * j]) / size;
        const double y = MATH(fma)(twice_middle.im, -0.5, row[2 * j + 1]) / size;
        const double reach = 1 + MATH(sqrt)(MATH(fma)(x, x, y * y));
        features[j] = complex_of(x / reach, y / reach);
    }
    for (int j = SHAPE(JOINTS); j < SHAPE(DIMENSIONS); j++) {
        const double turns = row[SHAPE(JOINTS) + j] / 180, later = turns + 0.25;
        features[j] = complex_of(absolute(turns - MATH(rint)(turns)) / 0.5,
                                 absolute(later - MATH(rint)(later)) / 0.5);
    }
}

/* A feature is compared with all those of its kind, whatever the joints' names. */
enum { FEATURE_MOVING, FEATURE_GROUND, FEATURE_DIRECTION };

DEVICE int feature_kind(const kernel_model *m, int index) {
    return index >= SHAPE(JOINTS) ? (int)FEATURE_DIRECTION
                                  : (int)((uint32_t)SHAPE(GROUND_JOINTS) >> index & 1);
}

/* A hash of the cell, which is never 0. As a sum, it does not depend on the order of the joints. */
DEVICE uint64_t signature_cell(const kernel_model *m, const complex_lane *features, double width) {
    uint64_t sum = 0;
    LOOP (j, SHAPE(DIMENSIONS)) {
        const uint64_t x = (uint64_t)(int64_t)MATH(floor)(features[j].re / width);
        const uint64_t y = (uint64_t)(int64_t)MATH(floor)(features[j].im / width);
        sum += random_at((x << 32) + 4 * y, (uint64_t)feature_kind(m, j));
    }
    return sum | 1ULL << 63;
}

#endif
