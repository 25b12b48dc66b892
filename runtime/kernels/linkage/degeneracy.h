/* Tasks that can be seen to be degenerate before they are solved. */
#ifndef KERNELS_DEGENERACY_H
#define KERNELS_DEGENERACY_H

#include "runtime/kernels/linkage/tasks.h"

/* To within the rounding of the values themselves. */
DEVICE bool task_same(const double *task, const uint8_t *traits, int a, int b) {
    const double gap = absolute(task_difference(task[a], task[b], traits[a]));
    return gap <= 0x1p-50 * larger(absolute(task[a]), absolute(task[b]));
}

/* In every column that is read at both positions. */
DEVICE bool task_repeats(const machine *m, const double *task, const uint8_t *traits, int a,
                         int b) {
    (void)m;
    bool compared = false, same = true;
    EACH (c, SHAPE(TASK_COLUMNS)) {
        const int first = a * SHAPE(TASK_COLUMNS) + c, second = b * SHAPE(TASK_COLUMNS) + c;
        if (same && traits[first] & traits[second] & VALUE_READ) {
            same = task_same(task, traits, first, second);
            compared = true;
        }
    }
    return compared && same;
}

/* A turn by 2 h about the point c moves z by 2 i sin(h) exp(i h) (z - c). So if poses share their
 * pole, each one's shift times exp(-i h) is one vector times sin(h). */
DEVICE uint32_t pose_degeneracy(const machine *m, const double *task, const uint8_t *traits) {
    (void)m;
    const double *x = task + SHAPE(POSE_X), *y = task + SHAPE(POSE_Y);
    const double rounding = 0x1p-48 * (absolute(x[0]) + absolute(y[0]));
    number first_chord = {0, 0};
    double first_sine = 0;
    bool still = true, shared = true;
    EACH (j, SHAPE(POSITIONS)) {
        const int row = j * SHAPE(TASK_COLUMNS), angle = row + SHAPE(POSE_ANGLE);
        if (j == 0 || !(still || shared))
            continue;
        still = still && task_same(task, traits, SHAPE(POSE_ANGLE), angle);
        const double half =
            (task[angle] - task[SHAPE(POSE_ANGLE)]) * (3.14159265358979323846 / 360);
        const number back = complex_of(MATH(cos)(half), -MATH(sin)(half));
        const number chord = times(complex_of(x[row] - x[0], y[row] - y[0]), back);
        first_chord = j == 1 ? chord : first_chord;
        first_sine = j == 1 ? back.im : first_sine;
        const number own = scaled(chord, first_sine), other = scaled(first_chord, back.im);
        const double slack = rounding * (absolute(first_sine) + absolute(back.im));
        const double gap = magnitude(minus(own, other));
        shared = shared && gap < 1e-13 * (magnitude(own) + magnitude(other)) + slack;
    }
    return still ? DEGENERACY_TRANSLATION : shared ? DEGENERACY_ONE_POLE : DEGENERACY_NONE;
}

/* POSED: three or more poses are given for a four-bar's coupler. */
DEVICE uint32_t task_degeneracy_code(const machine *m, const double *task, const uint8_t *traits,
                                     const number *parameters) {
    double sum = 0;
    EACH (i, SHAPE(PARAMETERS))
        sum += magnitude(parameters[i]);
    uint32_t degeneracy = DEGENERACY_NONE;
    EACH (b, SHAPE(POSITIONS))
        EACH (a, b)
            if (task_repeats(m, task, traits, a, b))
                degeneracy = DEGENERACY_REPEATED | (uint32_t)a << 8 | (uint32_t)b << 16;
    if (degeneracy == DEGENERACY_NONE && SHAPE(COUPLER_POSES))
        degeneracy = pose_degeneracy(m, task, traits);
    return degeneracy == DEGENERACY_NONE && !(sum < 1e300) ? (uint32_t)DEGENERACY_NOT_FINITE
                                                           : degeneracy;
}

#endif
