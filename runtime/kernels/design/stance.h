/* Driving a linkage in each lane from its first position, by Newton's method on its loops. */
#pragma once

#include "runtime/kernels/design/trials.h"
#include "runtime/kernels/lane/lane.h"

#define WHOLE_TURN 6.283185307179586

/* Radians of the driver. From so near, Newton's method keeps to a branch that has a useful
 * transmission angle. A correction above the second may have left it. */
#define LONGEST_MOVE 0.27
#define LARGEST_CORRECTION 1.0
/* A move below this is too short to measure the rates by. */
#define SHORTEST_SECANT 1e-3
/* The last correction, whose square is about the error: for limits and seeds, and for errors. */
#define ROUGHLY 1e-3
#define CLOSELY 1e-6
#define MOST_CORRECTIONS 7

typedef struct stance {
    complex_lane q[TRIAL_MOST_COORDINATES];
    lane rates[TRIAL_MOST_COORDINATES]; /* over the last move, which predict the next */
    lane input;
} stance;

DEVICE lane row_load(const fit_arguments *a, const double *rows, int row, uint64_t item) {
    lane value = broadcast(0);
    EACH_LANE (l)
        LANE(value, l) = rows[(uint64_t)row * a->count + item * LANES + l];
    return value;
}

DEVICE void row_store(const fit_arguments *a, double *rows, int row, uint64_t item, lane value) {
    EACH_LANE (l)
        rows[(uint64_t)row * a->count + item * LANES + l] = LANE(value, l);
}

DEVICE lane target_value(const fit_arguments *a, int position, int which) {
    return broadcast(a->target[TARGET_VALUES * position + which]);
}

DEVICE complex_lane target_point(const fit_arguments *a, int position) {
    return complex_of(target_value(a, position, TARGET_X), target_value(a, position, TARGET_Y));
}

DEVICE bool target_has_angle(const fit_arguments *a, int position) {
    const double *own = a->target + TARGET_VALUES * position;
    return own[TARGET_COSINE] != 0 || own[TARGET_SINE] != 0;
}

/* In radians, within half a turn. */
DEVICE lane angle_error(const fit_arguments *a, int position, complex_lane rotation) {
    const complex_lane back = complex_of(target_value(a, position, TARGET_COSINE),
                                         -target_value(a, position, TARGET_SINE));
    return complex_log(times(back, rotation)).im;
}

DEVICE void stance_begin(const kernel_model *m, stance *s) {
    (void)m;
    s->input = broadcast(0);
    EACH (c, TRIAL_MOST_COORDINATES) {
        s->q[c] = complex_of(broadcast(c < SHAPE(TURNS)), broadcast(0));
        s->rates[c] = broadcast(0);
    }
}

/* Cayley's form of a small turn has modulus 1, needs no sine, and is exactly 1 for no turn. */
DEVICE void stance_shift(const kernel_model *m, stance *s, int c, lane by) {
    (void)m;
    if (c < SHAPE(TURNS)) {
        const lane square = by * by / 4;
        s->q[c] = times(s->q[c], scaled(complex_of(1 - square, by), reciprocal(1 + square)));
    } else {
        s->q[c].re += by;
    }
}

/* One short move of the `live` lanes. Returns those of them that are still assembled. */
DEVICE mask stance_move(const kernel_model *m, stance *s, const complex_lane *dimensions, lane to,
                        mask live, real tolerance) {
    const lane zero = broadcast(0), move = choose(live, to - s->input, zero);
    lane moved[TRIAL_MOST_COORDINATES];
    s->input = choose(live, to, s->input);
    s->q[0] = complex_exp(complex_of(zero, s->input));
    EACH (c, SHAPE(COORDINATES) - 1) {
        moved[c] = s->rates[c] * move;
        stance_shift(m, s, c + 1, moved[c]);
    }
    mask open = live;
    for (int i = 0; i < MOST_CORRECTIONS && any(open); i++) {
        complex_lane step[TRIAL_MOST_COORDINATES];
        RUN(newton, step, s->q, dimensions, &zero);
        lane size = zero;
        EACH (c, SHAPE(COORDINATES) - 1) {
            const lane by = choose(open, step[c].re, zero);
            stance_shift(m, s, c + 1, by);
            moved[c] += by;
            size += absolute(by);
        }
        live &= size < LARGEST_CORRECTION;
        open = live & (size > tolerance);
    }
    EACH (c, SHAPE(COORDINATES) - 1)
        s->rates[c] = choose(absolute(move) > SHORTEST_SECANT, moved[c] / move, s->rates[c]);
    return live & unless(open);
}

/* Takes the driver to any finite input, in as many moves as each lane needs. */
ROUTINE mask stance_walk(const kernel_model *m, stance *s, const complex_lane *dimensions, lane to,
                         mask live, real tolerance) {
    for (mask going = live; any(going);) {
        const lane left = to - s->input;
        const mask far = absolute(left) > LONGEST_MOVE;
        const lane stride = choose(left > 0, broadcast(LONGEST_MOVE), broadcast(-LONGEST_MOVE));
        const mask held =
            stance_move(m, s, dimensions, choose(far, s->input + stride, to), going, tolerance);
        live &= held | unless(going);
        going = held & far;
    }
    return live;
}
