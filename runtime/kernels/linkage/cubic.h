/* The Hermite cubic that a point follows within one step of the tracer, for t from 0 to 1. */
#ifndef KERNELS_CUBIC_H
#define KERNELS_CUBIC_H

#include "runtime/kernels/lane/lane.h"

typedef struct moving_point {
    complex_lane place, velocity;
} moving_point;

typedef struct hermite_cubic {
    complex_lane terms[4];
} hermite_cubic;

/* The velocities are along the curve, and the step has the length `arc`. */
DEVICE hermite_cubic cubic_between(moving_point from, moving_point to, double arc) {
    const complex_lane leaving = scaled(from.velocity, arc), chord = minus(to.place, from.place);
    const complex_lane third = plus_scaled(plus_scaled(leaving, to.velocity, arc), chord, -2);
    const hermite_cubic c = {{from.place, leaving, minus(minus(chord, leaving), third), third}};
    return c;
}

DEVICE complex_lane cubic_at(const hermite_cubic *c, double t) {
    const complex_lane *k = c->terms;
    return plus_scaled(k[0], plus_scaled(k[1], plus_scaled(k[2], k[3], t), t), t);
}

/* Where the slope a + 2 b t + 3 c t^2, which changes its sign between 0 and 1, is zero. */
DEVICE double cubic_turning(double a, double b, double c) {
    const double root = square_root(larger(b * b - 3 * a * c, 0));
    return smaller(larger(a / ((a > 0 ? root : -root) - b), 0), 1);
}

/* A bound on the speed. The velocity is a quadratic, and stays within the hull of its Bezier
 * points. */
DEVICE double cubic_speed(const hermite_cubic *c) {
    const complex_lane *k = c->terms;
    const complex_lane middle = plus(k[1], k[2]), last = plus_scaled(plus(middle, k[2]), k[3], 3);
    return larger(larger(abs1(k[1]), abs1(last)), abs1(middle));
}

#endif
