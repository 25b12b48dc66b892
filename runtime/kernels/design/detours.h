/* The limit on where the traced point goes between the positions. The errors alone would let it
 * meet two neighbours by way of a wide loop. */
#pragma once

#include "runtime/kernels/design/spots.h"

/* The straight line from a position to the next, in each lane. */
typedef struct task_chord {
    complex_lane from, to;
    lane leeway;
    int position[LANES];
} task_chord;

/* Moves each lane on to the chord that it is on at this share of its stroke. */
DEVICE void chord_advance(const fit_arguments *a, task_chord *c, const double *shares, lane share) {
    const int last = a->positions - (a->closed ? 1 : 2);
    EACH_LANE (l) {
        int j = c->position[l];
        while (j < last && shares[(j + 1) * SQUAD + l] < LANE(share, l))
            j++;
        c->position[l] = j;
        const double *from = target_of(a, j), *to = target_of(a, j + 1 < a->positions ? j + 1 : 0);
        LANE(c->from.re, l) = from[TARGET_X];
        LANE(c->from.im, l) = from[TARGET_Y];
        LANE(c->to.re, l) = to[TARGET_X];
        LANE(c->to.im, l) = to[TARGET_Y];
        LANE(c->leeway, l) = from[TARGET_LEEWAY];
    }
}

/* The slopes leave out that a poor fit's leeway changes with its worst error. */
ROUTINE void limit_detour(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                          normal_equations *e, sweep_sample *here, task_chord *c,
                          const double *shares, lane share) {
    const lane zero = broadcast(0);
    chord_advance(a, c, shares, share);
    const link_spot spot = joint_spot(k, k->layout->output_link, k->layout->point);
    const complex_lane z = minus(spot_place(k, here, &spot), c->from), line = minus(c->to, c->from);
    const lane along =
        clamped(inner(z, line) * reciprocal(abs2(line) + VANISHING), zero, broadcast(1));
    const complex_lane off = plus_scaled(z, line, -along);
    const lane leeway =
        a->limits.leeway * larger(c->leeway, LEEWAY_BY_ERROR * square_root(e->farthest));
    const mask strays = e->live & (share < 1) & (abs2(off) > leeway * leeway);
    if (any(strays))
        spot_limit(m, k, e, here, &spot,
                   choose(strays, LENGTH_STRICTNESS * (square_root(abs2(off)) - leeway), zero),
                   scaled(unit_of(off), broadcast(LENGTH_STRICTNESS)));
}
