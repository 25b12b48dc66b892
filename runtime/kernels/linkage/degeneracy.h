/* The rule for tasks that can be seen to be degenerate before they are solved. The `draw` kernel
 * applies it, and so does runtime/synth/degenerate.c on the host. */
#ifndef KERNELS_DEGENERACY_H
#define KERNELS_DEGENERACY_H

#include "runtime/kernels/linkage/tasks.h"
#include "runtime/kernels/linkage/tolerances.h"

/* Whether two values are equal to within their rounding, or are angles whole turns apart. */
DEVICE bool task_same(const double *task, const uint8_t *traits, int a, int b) {
    const double gap = absolute(task_difference(task[a], task[b], traits[a]));
    return gap <= SAME_VALUE_TOLERANCE * larger(absolute(task[a]), absolute(task[b]));
}

/* Whether two positions agree in every column that is read at both. */
DEVICE bool task_repeats(const kernel_model *m, const double *task, const uint8_t *traits, int a,
                         int b) {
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

/* Tests for a pure translation, and for poses that all turn about one pole. A turn by 2 h about
 * the pole c moves z by 2 i sin(h) exp(i h) (z - c). So the poses share their pole if each one's
 * displacement times exp(-i h) is the same vector times sin(h). */
DEVICE uint32_t pose_degeneracy(const kernel_model *m, const double *task, const uint8_t *traits) {
    const double *x = task + SHAPE(POSE_X), *y = task + SHAPE(POSE_Y);
    const double rounding = POLE_COORDINATE_ROUNDING * (absolute(x[0]) + absolute(y[0]));
    complex_lane first_chord = {0, 0};
    double first_sine = 0;
    bool translates = true, shared = true;
    EACH (j, SHAPE(POSITIONS)) {
        const int row = j * SHAPE(TASK_COLUMNS), angle = row + SHAPE(POSE_ANGLE);
        if (j == 0 || !(translates || shared))
            continue;
        translates = translates && task_same(task, traits, SHAPE(POSE_ANGLE), angle);
        const double half = (task[angle] - task[SHAPE(POSE_ANGLE)]) * (HALF_TURN / 360);
        const complex_lane back = complex_of(MATH(cos)(half), -MATH(sin)(half));
        const complex_lane chord = times(complex_of(x[row] - x[0], y[row] - y[0]), back);
        first_chord = j == 1 ? chord : first_chord;
        first_sine = j == 1 ? back.im : first_sine;
        const complex_lane own = scaled(chord, first_sine), other = scaled(first_chord, back.im);
        const double allowance = rounding * (absolute(first_sine) + absolute(back.im));
        const double gap = abs1(minus(own, other));
        shared = shared && gap < POLE_TOLERANCE * (abs1(own) + abs1(other)) + allowance;
    }
    return translates ? DEGENERACY_TRANSLATION : shared ? DEGENERACY_ONE_POLE : DEGENERACY_NONE;
}

/* Returns a DEGENERACY_ code. COUPLER_POSES says that the task is three or more poses of a
 * four-bar's coupler. Other linkages, and tasks that mix poses with points, can translate. */
DEVICE uint32_t task_degeneracy_code(const kernel_model *m, const double *task,
                                     const uint8_t *traits, const complex_lane *parameters) {
    double sum = 0;
    EACH (i, SHAPE(PARAMETERS))
        sum += abs1(parameters[i]);
    uint32_t degeneracy = DEGENERACY_NONE;
    EACH (b, SHAPE(POSITIONS))
        EACH (a, b)
            if (task_repeats(m, task, traits, a, b))
                degeneracy = DEGENERACY_REPEATED | (uint32_t)a << 8 | (uint32_t)b << 16;
    if (degeneracy == DEGENERACY_NONE && SHAPE(COUPLER_POSES))
        degeneracy = pose_degeneracy(m, task, traits);
    return degeneracy == DEGENERACY_NONE && !(sum < VERY_LARGE) ? (uint32_t)DEGENERACY_NOT_FINITE
                                                                : degeneracy;
}

#endif
