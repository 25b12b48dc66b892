/* The limits, as penalties. Each that is passed gives a residual of its own. */
#pragma once

#include "runtime/kernels/design/detours.h"
#include "runtime/kernels/design/regions.h"

/* After a whole turn, the rotations are within this of where they began, or on another branch. */
#define RETURNED 2e-2
/* A limit that is passed at all is passed over about an eighth of the sweep. Its samples then count
 * together as much as one limit that does not move. */
#define SWEEP_WEIGHT 8.0

DEVICE bool stroke_is_free(const fit_arguments *a) {
    return !a->closed && !a->timed;
}

DEVICE complex_lane bar_of(const lane_linkage *k, int bar) {
    return minus(k->dimensions[k->layout->bars[bar][0]], k->dimensions[k->layout->bars[bar][1]]);
}

DEVICE void row_add_bar(const lane_linkage *k, normal_equations *e, int bar, lane by_length) {
    const complex_lane slope = scaled(unit_of(bar_of(k, bar)), by_length);
    row_add(e, k->layout->bars[bar][0], slope);
    row_add(e, k->layout->bars[bar][1], complex_of(-slope.re, -slope.im));
}

/* The lengths of the links, and their ratios. */
ROUTINE void limit_lengths(const kernel_model *m, const fit_arguments *a, const lane_linkage *k,
                           normal_equations *e) {
    const fit_limits *limits = &a->limits;
    const int count = k->layout->bar_count;
    lane shortest = broadcast(NO_FIT);
    LOOP (i, count)
        shortest = smaller(abs2(bar_of(k, i)), shortest);
    shortest = square_root(shortest);
    LOOP (i, count) {
        const lane length = square_root(abs2(bar_of(k, i)));
        LOOP (upper, 2) {
            const real bound = upper ? limits->longest : limits->shortest, sense = upper ? 2 : -2;
            lane over = sense * (length - bound) / (bound + VANISHING);
            if (bound > 0 && excess_counts(e, &over, 1)) {
                row_add_bar(k, e, i, broadcast(sense / bound));
                excess_add(m, k, e, over, 1);
            }
        }
        const bool too_long =
            limits->ratio > 0 && any(e->live & (length > limits->ratio * shortest));
        LOOP (j, too_long ? count : 0) {
            const lane factor = limits->ratio * reciprocal(length),
                       share = factor * square_root(abs2(bar_of(k, j)));
            lane over = 1 - share;
            if (j == i || !excess_counts(e, &over, 1))
                continue;
            row_add_bar(k, e, i, share * reciprocal(length));
            row_add_bar(k, e, j, -factor);
            excess_add(m, k, e, over, 1);
        }
    }
}

/* Adds to the row the slopes of a group's sine, times a factor. Returns their rate. */
ROUTINE lane row_add_sine(const kernel_model *m, const lane_linkage *k, normal_equations *e,
                          stance *s, int group, lane factor) {
    complex_lane out[1 + AT_MOST(LOOPS) * TERM_ROOM];
    EFFORT(s, group) = factor;
    RUN_AT(slopes, out, s, k);
    EFFORT(s, group) = broadcast(0);
    LOOP (i, PAIRS) {
        const fit_pair pair = k->layout->pairs[i];
        complex_lane slope = complex_zero();
        EACH (l, SHAPE(LOOPS)) {
            const complex_lane *by = out + 1 + l * TERMS;
            slope = plus_scaled(slope,
                                pair.slider ? by[COORDINATES + pair.slider]
                                            : minus(by[pair.first_term], by[pair.second_term]),
                                broadcast(k->layout->loop_signs[l][i]));
        }
        row_add(e, pair.dimension, slope);
    }
    return out[0].re;
}

ROUTINE void limit_transmission(const kernel_model *m, const fit_arguments *a,
                                const lane_linkage *k, normal_equations *e, sweep_sample *here) {
    lane sines[AT_MOST(LOOPS)];
    e->live &= stance_sines(m, a, k, &here->stance, sines);
    const real scale = 0.5 / a->limits.sine;
    LOOP (g, SHAPE(GROUPS)) {
        lane over = 0.5 - scale * absolute(sines[g]);
        if (!excess_counts(e, &over, here->weight))
            continue;
        const lane factor = choose(sines[g] > 0, broadcast(-scale), broadcast(scale));
        e->row[0] = here->share * row_add_sine(m, k, e, &here->stance, g, factor);
        excess_add(m, k, e, over, here->weight);
    }
}

/* The limits on places, at one sample. Those of the first position alone are not `swept`. */
ROUTINE void limit_places(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                          normal_equations *e, sweep_sample *here, bool swept) {
    sample_place_links(m, k, here);
    if (swept)
        limit_reach(m, a, k, e, here);
    if (SHAPE(REGIONS))
        limit_regions(m, a, k, e, here, swept);
}

/* Walks through the sweep from the first position, at which `here` stands. */
DEVICE void equations_add_limits(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                                 normal_equations *e, sweep_sample *here, lane stroke,
                                 const double *shares) {
    const bool whole = a->closed || a->regions.whole_turn;
    const lane sweep =
        whole ? choose(stroke > 0, broadcast(WHOLE_TURN), broadcast(-WHOLE_TURN)) : stroke;
    here->share = 0;
    here->weight = 1;
    limit_lengths(m, a, k, e);
    if (SHAPE(REGIONS))
        limit_places(m, a, k, e, here, false);
    const bool placed =
        (SHAPE(REGIONS) && a->regions.has_swept) || a->limits.reach > 0 || a->limits.leeway > 0;
    const lane strokes = sweep * reciprocal(stroke);
    task_chord chord;
    EACH_LANE (l)
        chord.position[l] = 0;
    for (int i = whole; i <= a->samples && any(e->live); i++) {
        const real share = (real)i / a->samples;
        e->live = stance_walk(m, a, k, &here->stance, sweep * share, e->live, a->limit_tolerance);
        here->share = whole ? 0 : share;
        /* At an end of the stroke, a limit can be passed over as little as one sample. */
        here->weight = !whole && i % a->samples == 0 ? 1 : SWEEP_WEIGHT / a->samples;
        limit_transmission(m, a, k, e, here);
        if (placed)
            limit_places(m, a, k, e, here, true);
        if (a->limits.leeway > 0)
            limit_detour(m, a, k, e, here, &chord, shares, strokes * share);
    }
    LOOP (l, whole ? 2 * SHAPE(LOOPS) + 2 : 0)
        e->live &= link_turn(k, here, l).re > 1 - RETURNED * RETURNED;
}
