/* A four-bar's verdict in closed form.
 *
 * The crank, coupler, follower and ground have the lengths a, h, b and g. Theta is the crank's
 * angle from the ground, and mu the follower's from the coupler. At each position the program
 * `corners` gives a g exp(i theta) and h b exp(i mu). The sign of sin mu tells the two assembly
 * modes apart.
 *
 * The crank cannot pass theta = 0 if |g - a| < |h - b|, where the coupler and follower fold up, nor
 * theta = pi if g + a > h + b, where they stretch out. With neither limit, each assembly mode is a
 * circuit. With one, the modes are the two branches of a single circuit. With both, there is such a
 * circuit on each side of the ground. */
#ifndef KERNELS_FOURBAR_H
#define KERNELS_FOURBAR_H

#include "runtime/kernels/linkage/design.h"

typedef struct quadrilateral {
    double a, h, b, g;
    complex_lane input[MOST(POSITIONS)]; /* a g exp(i theta) */
    double bend[MOST(POSITIONS)];        /* h b sin mu */
} quadrilateral;

DEVICE void fourbar_load(const kernel_model *m, quadrilateral *q, const design *d, int driver) {
    complex_lane sides[4 * ROOM(DRIVERS)], corners[2 * ROOM(DRIVERS)];
    RUN(sides, sides, 0, d->dimensions, 0);
    /* NOLINTBEGIN(clang-analyzer-core.*): a program sets all its outputs. */
    q->a = sides[4 * driver].re;
    q->h = sides[4 * driver + 1].re;
    q->b = sides[4 * driver + 2].re;
    q->g = sides[4 * driver + 3].re;
    EACH (j, SHAPE(POSITIONS)) {
        RUN(corners, corners, d->poses[j], d->dimensions, 0);
        q->input[j] = corners[2 * driver];
        q->bend[j] = corners[2 * driver + 1].im;
    }
    /* NOLINTEND(clang-analyzer-core.*) */
}

/* sin mu where the crank's tip is this far from the follower's pivot, by Heron's formula. */
DEVICE double fourbar_sine(const quadrilateral *q, double diagonal) {
    const double sum = q->h + q->b, difference = q->h - q->b;
    const double area =
        (sum - diagonal) * (sum + diagonal) * (diagonal - difference) * (diagonal + difference);
    return square_root(larger(area, 0)) / (2 * q->h * q->b);
}

/* Whether the range from `low` to `high` holds `angle`, give or take whole turns. */
DEVICE bool fourbar_passes(double low, double high, double angle) {
    return MATH(floor)((high - angle) / (2 * HALF_TURN)) * (2 * HALF_TURN) + angle >= low;
}

/* The order, the stroke and the worst transmission angle of positions on one branch. Theta is
 * unwrapped at an angle that the crank does not pass, and must then be monotone. The extremes of mu
 * lie at the ends of the stroke, which the caller has covered, and at theta = 0 and pi. */
DEVICE void fourbar_stroke(const kernel_model *m, verdict *v, const quadrilateral *q, bool folds,
                           bool stretches) {
    const bool turns = !folds && !stretches;
    const double start = angle_of(q->input[0]), cut = turns       ? start
                                                      : stretches ? -2 * HALF_TURN
                                                                  : 0;
    double first = 0, last = 0, low = 0, high = 0;
    bool rising = true, falling = true;
    EACH (j, SHAPE(POSITIONS)) {
        double theta = j == 0 ? start : angle_of(q->input[j]);
        theta += theta < cut ? 2 * HALF_TURN : 0;
        rising &= j == 0 || theta > last;
        falling &= j == 0 || (turns && j == 1) || theta < last;
        last = theta;
        first = j == 0 ? theta : first;
        low = j == 0 ? theta : smaller(theta, low);
        high = j == 0 ? theta : larger(theta, high);
    }
    if (turns && falling && (!rising || last - first > HALF_TURN)) {
        high = first += 2 * HALF_TURN;
        low = last;
    }
    const bool ordered = rising || falling;
    if (turns && !ordered)
        high = low + 2 * HALF_TURN;
    v->defect = ordered ? DEFECT_NONE : DEFECT_ORDER;
    v->stroke = DEGREES * (ordered ? last - first : high - low);
    if (fourbar_passes(low, high, 0))
        v->sine = smaller(fourbar_sine(q, q->g - q->a), v->sine);
    if (fourbar_passes(low, high, HALF_TURN))
        v->sine = smaller(fourbar_sine(q, q->g + q->a), v->sine);
}

/* The sine of the worst transmission angle over a whole turn of a crank that makes one. */
DEVICE double fourbar_turn_sine(const kernel_model *m, const design *d, int driver) {
    quadrilateral q = {0};
    fourbar_load(m, &q, d, driver);
    return smaller(fourbar_sine(&q, q.g - q.a), fourbar_sine(&q, q.g + q.a));
}

DEVICE verdict fourbar_verdict(const kernel_model *m, const design *d, int driver) {
    quadrilateral q = {0};
    fourbar_load(m, &q, d, driver);
    const double folded = absolute(q.h - q.b) - absolute(q.g - q.a);
    const double stretched = (q.g + q.a) - (q.h + q.b);
    const bool folds = folded > 0, stretches = stretched > 0;
    bool one_mode = true, one_side = true;
    double least = q.h * q.b;
    EACH (j, SHAPE(POSITIONS)) {
        one_mode &= (q.bend[j] > 0) == (q.bend[0] > 0);
        one_side &= (q.input[j].im > 0) == (q.input[0].im > 0);
        least = smaller(absolute(q.bend[j]), least);
    }
    verdict v = {DEFECT_MARGINAL, folds || stretches ? 2 : 0, 0, 0};
    const double margin = smaller(absolute(folded), absolute(stretched));
    if (!(margin > d->uncertainty * (q.a + q.h + q.b + q.g) && least > d->uncertainty * q.h * q.b))
        return v;
    if (folds == stretches && !(folds ? one_side : one_mode)) {
        v.defect = DEFECT_CIRCUIT;
    } else if (!one_mode) {
        v.defect = DEFECT_BRANCH;
    } else {
        v.sine = least / (q.h * q.b);
        fourbar_stroke(m, &v, &q, folds, stretches);
    }
    return v;
}

#endif
