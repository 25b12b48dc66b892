/* Limits on where the points of links go. */
#pragma once

#include "runtime/kernels/design/normal_equations.h"

/* A point that is fixed in a link. It lies a share of the way from one dimension to another, either
 * of which is -1 if that end does not move with the variables. */
typedef struct link_spot {
    complex_lane at; /* at the first position */
    lane share;
    int link, from, to;
} link_spot;

/* The linkage at one sample of its sweep. */
typedef struct sweep_sample {
    stance stance;
    complex_lane shifts[2 * AT_MOST(LOOPS) + 2]; /* of the links */
    complex_lane travels[AT_MOST(SLIDERS) + 1];  /* the least and the greatest of each slider */
    real share;                                  /* of the stroke, if that is a variable */
    real weight;                                 /* of each excess here */
} sweep_sample;

DEVICE link_spot joint_spot(const lane_linkage *k, int link, int joint) {
    const int place = k->layout->places[joint];
    const link_spot spot = {k->dimensions[place], broadcast(0), link, place, -1};
    return spot;
}

/* Each link hangs on an earlier one by the pair of its own number, less 1. */
DEVICE void sample_place_links(const kernel_model *m, const lane_linkage *k, sweep_sample *here) {
    const fit_layout *layout = k->layout;
    here->shifts[0] = complex_zero();
    EACH (i, 2 * SHAPE(LOOPS) + 1) {
        const fit_pair pair = layout->pairs[i];
        const complex_lane jump =
            times(pair_factor(m, &here->stance, pair), k->dimensions[pair.dimension]);
        here->shifts[i + 1] = plus_scaled(here->shifts[layout->parents[i + 1]], jump,
                                          broadcast(layout->link_signs[i + 1][i]));
    }
}

DEVICE complex_lane link_turn(const lane_linkage *k, const sweep_sample *here, int link) {
    return here->stance.x[k->layout->turn_terms[link]];
}

DEVICE complex_lane spot_place(const lane_linkage *k, const sweep_sample *here,
                               const link_spot *spot) {
    return plus_product(here->shifts[spot->link], link_turn(k, here, spot->link), spot->at);
}

/* A limit is passed by `over`, which grows at the rate `slope` as the spot moves. */
ROUTINE void spot_limit(const kernel_model *m, lane_linkage *k, normal_equations *e,
                        sweep_sample *here, const link_spot *spot, lane over, complex_lane slope) {
    if (!excess_counts(e, &over, here->weight))
        return;
    stance *s = &here->stance;
    FORCE(s) = choose_number(over > 0, slope, complex_zero());
    linkage_aim(m, k, spot->link, spot->at);
    e->row[0] = here->share * row_add_load(m, k, e, s, spot->link);
    const complex_lane own = times(conjugate(link_turn(k, here, spot->link)), FORCE(s));
    if (spot->from >= 0)
        row_add(e, spot->from, scaled(own, 1 - spot->share));
    if (spot->to >= 0)
        row_add(e, spot->to, scaled(own, spot->share));
    excess_add(m, k, e, over, here->weight);
}

DEVICE void limit_reach(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                        normal_equations *e, sweep_sample *here) {
    const real reach = a->limits.reach;
    LOOP (j, reach > 0 ? SHAPE(PLACES) : 0) {
        const link_spot spot = joint_spot(k, k->layout->carriers[j], j);
        const complex_lane z = spot_place(k, here, &spot);
        if (any(e->live & (abs2(z) > reach * reach)))
            spot_limit(m, k, e, here, &spot, 2 * (square_root(abs2(z)) / reach - 1),
                       scaled(unit_of(z), broadcast(2 / reach)));
    }
}
