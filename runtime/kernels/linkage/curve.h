/* Follows a linkage's configuration curve by pseudo-arc-length continuation.
 *
 * The loop equations are n - 1 real equations in n coordinates, so the cofactors of their Jacobian
 * form a tangent vector. It keeps its sense along a circuit, has the opposite sense on a
 * neighbouring sheet, and vanishes where two sheets meet. A step may change it only a little. So
 * steps shrink where the curve bends or two circuits nearly touch, and cannot jump between them. */
#ifndef KERNELS_CURVE_H
#define KERNELS_CURVE_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/linkage/tracer_constants.h"

typedef struct curve_point {
    complex_lane q[MOST(COORDINATES)];
    double tangent[MOST(COORDINATES)]; /* the cofactors, over their length */
    double cofactor_norm;              /* that length */
} curve_point;

typedef struct curve_tracer {
    curve_point at;
    double sense;  /* 1 along the tangent, or -1 */
    double step;   /* to try next */
    double length; /* of the last step */
} curve_tracer;

enum { CURVE_STUCK = -2, CURVE_STEPPED = -1 };

/* An error ratio that rejects a step, and a chord that is beyond the reach of any. */
#define CURVE_REJECTED 2
#define CURVE_OUT_OF_REACH 1e6

/* Moves q by `length` along `direction`. A rotation by t is taken as (1 + i t/2) / (1 - i t/2),
 * which has modulus 1 and needs no sine. */
DEVICE void curve_shift(const kernel_model *m, complex_lane *q, const double *direction,
                        double length) {
    EACH (c, SHAPE(COORDINATES)) {
        const double half = direction[c] * length / 2;
        if (c < SHAPE(TURNS))
            q[c] =
                times(q[c], scaled(complex_of(1 - half * half, 2 * half), 1 / (1 + half * half)));
        else
            q[c].re += 2 * half;
    }
}

/* The difference of two configurations. An angle t is taken as 3 sin t / (2 + cos t), whose error
 * is of fifth order, and one past a right angle is out of reach. */
DEVICE void curve_chord(const kernel_model *m, double *chord, const complex_lane *to,
                        const complex_lane *from) {
    EACH (c, SHAPE(COORDINATES)) {
        const complex_lane turn = times(to[c], conjugate(from[c]));
        if (c < SHAPE(TURNS))
            chord[c] = turn.re > 0 ? 3 * turn.im / (2 + turn.re) : CURVE_OUT_OF_REACH;
        else
            chord[c] = to[c].re - from[c].re;
    }
}

DEVICE double curve_dot(const kernel_model *m, const double *a, const double *b) {
    double sum = 0;
    EACH (c, SHAPE(COORDINATES))
        sum += a[c] * b[c];
    return sum;
}

/* The Newton step of least norm, by Gram-Schmidt on the Jacobian's rows. Also sets the tangent. */
DEVICE void curve_newton(const kernel_model *m, double *step, curve_point *p, const design *d) {
    const int n = SHAPE(COORDINATES);
    complex_lane out[(SHAPE(COORDINATES) + 1) * SHAPE(COORDINATES)];
    double rows[ROOM(COORDINATES)][ROOM(COORDINATES)], weights[ROOM(COORDINATES)];
    RUN(loops, out, p->q, d->dimensions, 0);
    EACH (c, SHAPE(COORDINATES)) {
        step[c] = 0;
        p->tangent[c] = out[n * n - 1 + c].re;
    }
    p->cofactor_norm = square_root(curve_dot(m, p->tangent, p->tangent));
    EACH (c, SHAPE(COORDINATES))
        p->tangent[c] *= 1 / p->cofactor_norm;
    EACH (r, SHAPE(COORDINATES) - 1) {
        EACH (c, SHAPE(COORDINATES))
            rows[r][c] = out[n - 1 + r * n + c].re;
        const double residual = out[r].re + curve_dot(m, rows[r], step);
        EACH (earlier, r) {
            const double projection = curve_dot(m, rows[r], rows[earlier]) * weights[earlier];
            EACH (c, SHAPE(COORDINATES))
                rows[r][c] -= projection * rows[earlier][c];
        }
        weights[r] = 1 / curve_dot(m, rows[r], rows[r]);
        EACH (c, SHAPE(COORDINATES))
            step[c] -= residual * weights[r] * rows[r][c];
    }
}

/* Moves p onto the curve, until a correction is no longer than `tolerance`. */
OUT_OF_LINE bool curve_correct(const kernel_model *m, curve_point *p, const design *d,
                               double tolerance) {
    for (int iteration = 0; iteration < CURVE_NEWTON_ITERATIONS; iteration++) {
        double step[ROOM(COORDINATES)];
        curve_newton(m, step, p, d);
        curve_shift(m, p->q, step, 1);
        if (curve_dot(m, step, step) <= tolerance * tolerance)
            return true;
    }
    return false;
}

/* Euler's predictor and Newton's corrector: the point of the curve about `length` further on. */
DEVICE bool curve_step(const kernel_model *m, curve_point *to, const curve_point *from,
                       const design *d, double length) {
    EACH (c, SHAPE(COORDINATES))
        to->q[c] = from->q[c];
    curve_shift(m, to->q, from->tangent, length);
    return curve_correct(m, to, d,
                         CURVE_RELATIVE_TOLERANCE * absolute(length) + CURVE_ABSOLUTE_TOLERANCE);
}

/* Starts at the first position. Returns false if that is a singular point. */
DEVICE bool curve_start(const kernel_model *m, curve_tracer *w, const design *d, double sense) {
    EACH (c, SHAPE(COORDINATES))
        w->at.q[c] = complex_of(c < SHAPE(TURNS) ? 1 : 0, 0);
    w->sense = sense;
    w->step = CURVE_LONGEST_STEP / 2;
    w->length = 0;
    return curve_correct(m, &w->at, d, CURVE_SHORTEST_STEP);
}

/* The change of the cofactors in a step, over the change allowed. The step is rejected if this
 * exceeds 1, as it does when the chord does not lie along the mean of the two tangents. */
DEVICE double curve_error_ratio(const kernel_model *m, const curve_point *from,
                                const curve_point *to) {
    double chord[ROOM(COORDINATES)], mean[ROOM(COORDINATES)], change = 0;
    curve_chord(m, chord, to->q, from->q);
    EACH (c, SHAPE(COORDINATES)) {
        const double part =
            to->tangent[c] * (to->cofactor_norm / from->cofactor_norm) - from->tangent[c];
        change += part * part;
        mean[c] = from->tangent[c] + to->tangent[c];
    }
    const double along = curve_dot(m, chord, mean), length = curve_dot(m, chord, chord);
    const double aside = length - along * along / curve_dot(m, mean, mean);
    return aside <= CURVE_CHORD_DEVIATION * length + CURVE_CHORD_FLOOR
               ? square_root(change) / CURVE_COFACTOR_CHANGE
               : CURVE_REJECTED;
}

/* Whether a step went about as far as it was meant to. Near a hairpin bend, Newton's method can
 * fall back along the curve, even to behind the start. */
DEVICE bool curve_advanced(const kernel_model *m, const curve_point *from, const curve_point *to,
                           double length) {
    double chord[ROOM(COORDINATES)];
    curve_chord(m, chord, to->q, from->q);
    return absolute(curve_dot(m, chord, from->tangent) - length) <
           CURVE_ADVANCE_ERROR * absolute(length);
}

/* The farthest that any slider has travelled. */
DEVICE double curve_travel(const kernel_model *m, const curve_point *p) {
    double travel = 0;
    EACH (c, SHAPE(COORDINATES))
        travel = c < SHAPE(TURNS) ? travel : larger(absolute(p->q[c].re), travel);
    return travel;
}

/* Far out along a slider, steps may grow with the travel as long as no link turns much. */
DEVICE double curve_longest_step(const kernel_model *m, const curve_point *p) {
    double rate = 1 / (1 + curve_travel(m, p));
    EACH (c, SHAPE(TURNS))
        rate = larger(absolute(p->tangent[c]), rate);
    return CURVE_LONGEST_STEP / rate;
}

/* The nearest position of the set `sought` that the next step would pass, or -1. */
DEVICE int curve_target(const kernel_model *m, const curve_tracer *w, const design *d,
                        uint32_t sought, double *distance) {
    int target = -1;
    *distance = CURVE_TARGET_REACH * w->step;
    for (int j = 0; j < SHAPE(POSITIONS); j++) {
        if (!(sought >> j & 1))
            continue;
        double chord[ROOM(COORDINATES)];
        curve_chord(m, chord, d->poses[j], w->at.q);
        const double along = w->sense * curve_dot(m, chord, w->at.tangent);
        const double length = square_root(curve_dot(m, chord, chord));
        if (along < *distance &&
            along > CURVE_TARGET_COSINE * length - (j > 0 ? CURVE_SHORTEST_STEP : 0)) {
            *distance = along;
            target = j;
        }
    }
    return target;
}

/* Takes one step, which ends at a position of the set `sought` if there is one within reach.
 * Returns that position, CURVE_STEPPED, or CURVE_STUCK at a point where circuits meet. */
OUT_OF_LINE int curve_advance(const kernel_model *m, curve_tracer *w, const design *d,
                              uint32_t sought) {
    w->step = smaller(curve_longest_step(m, &w->at), w->step);
    while (w->step >= CURVE_SHORTEST_STEP) {
        curve_point next;
        double length;
        const int target = curve_target(m, w, d, sought, &length);
        bool converged;
        if (target >= 0) {
            EACH (c, SHAPE(COORDINATES))
                next.q[c] = d->poses[target][c];
            converged = curve_correct(m, &next, d, CURVE_SHORTEST_STEP);
        } else {
            length = w->step;
            converged = curve_step(m, &next, &w->at, d, w->sense * length) &&
                        curve_advanced(m, &w->at, &next, w->sense * length);
        }
        const double error_ratio = converged ? curve_error_ratio(m, &w->at, &next) : CURVE_REJECTED;
        if (error_ratio <= 1) {
            w->at = next;
            w->length = length;
            w->step *= target >= 0 ? 1
                                   : CURVE_STEP_SAFETY /
                                         larger(error_ratio, CURVE_STEP_SAFETY / CURVE_MOST_GROWTH);
            return target;
        }
        w->step = length / 2;
    }
    return CURVE_STUCK;
}

/* ---- The driver ---- */

typedef struct driver_state {
    double sine;        /* of the transmission angle, with the sign of the driver's rate */
    complex_lane input; /* the driver's rotation, or its travel */
    bool slides;
} driver_state;

OUT_OF_LINE driver_state driver_state_at(const kernel_model *m, const complex_lane *q,
                                         const design *d, int driver) {
    complex_lane out[4 * ROOM(DRIVERS)];
    RUN(drive, out, q, d->dimensions, 0);
    const complex_lane *own = out + 4 * driver;
    const driver_state r = {own[1].re < 0 ? -own[0].re : own[0].re, own[2], own[3].re > 0};
    return r;
}

/* The driver's move over one step, in degrees or in the task's lengths. */
DEVICE double driver_input_change(const design *d, const driver_state *to,
                                  const driver_state *from) {
    if (to->slides)
        return (to->input.re - from->input.re) * d->size * modulus(d->unit);
    return DEGREES * angle_of(times(to->input, conjugate(from->input)));
}

#endif
