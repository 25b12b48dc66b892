/* The motion of a design's points and links: the bounding box of the points, and whether all keep
 * to the constraints' regions.
 *
 * The tracer's steps are long, so within a step each point follows the Hermite cubic through its
 * places and velocities at both ends. That is good to about 1e-4 of the distance covered. */
#ifndef KERNELS_SWEEP_H
#define KERNELS_SWEEP_H

#include "runtime/kernels/linkage/curve.h"
#include "runtime/kernels/linkage/sweep_tests.h"

/* The points at the configuration q, in the task's frame. */
DEVICE void sweep_places(const kernel_model *m, complex_lane *places, const motion_sweep *s,
                         const complex_lane *q) {
    complex_lane out[SHAPE(DIMENSIONS) + 2];
    RUN(places, out, q, s->design->dimensions, 0);
    out[SHAPE(JOINTS)] = plus_product(out[SHAPE(DIMENSIONS) + 1], out[SHAPE(DIMENSIONS)], s->point);
    EACH (j, POINTS)
        places[j] = design_place(s->design, out[j]);
}

/* Widens a slider's range to hold a travel. */
DEVICE void sweep_travel(motion_sweep *s, int slider, double travel) {
    const complex_lane range = s->travels[slider];
    s->travels[slider] = complex_of(smaller(travel, range.re), larger(travel, range.im));
}

OUT_OF_LINE void sweep_test_position(const kernel_model *m, motion_sweep *s,
                                     const complex_lane *places, const complex_lane *q) {
    LOOP (i, s->table->count) {
        const packed_constraint *r = &s->table->constraints[i];
        LOOP (j, r->swept ? POINTS : 0)
            if (s->points[i] >> j & 1)
                sweep_note(s, i, constraint_clearance(s->table, r, places[j]) - sweep_radius(s, r));
    }
    if (!SHAPE(BODIES) || !sweep_goes_on(s))
        return;
    sweep_state now;
    const complex_lane zero = complex_of(0, 0);
    LOOP (j, POINTS) {
        now.points[j].place = places[j];
        now.points[j].velocity = zero;
    }
    LOOP (c, SHAPE(COORDINATES)) {
        now.coordinates[c].place = q[c];
        now.coordinates[c].velocity = zero;
    }
    sweep_bodies_at_rest(m, s, &now);
}

/* Sweeps the task's positions alone. They cost little, and reveal most violations. */
OUT_OF_LINE void sweep_positions(const kernel_model *m, motion_sweep *s) {
    s->extent = box_empty();
    LOOP (position, SHAPE(POSITIONS)) {
        const complex_lane *q = s->design->poses[position];
        complex_lane places[SHAPE(JOINTS) + 1];
        sweep_places(m, places, s, q);
        EACH (j, POINTS)
            box_add(&s->extent, places[j]);
        LOOP (slider, s->ranging ? SLIDERS : 0)
            sweep_travel(s, slider, q[SHAPE(TURNS) + slider].re);
        if (s->points)
            sweep_test_position(m, s, places, q);
    }
}

/* ---- One step ---- */

OUT_OF_LINE void sweep_states(const kernel_model *m, sweep_state *now, const motion_sweep *s,
                              const curve_tracer *w) {
    complex_lane q[ROOM(COORDINATES)], places[SHAPE(JOINTS) + 1], later[SHAPE(JOINTS) + 1];
    EACH (c, SHAPE(COORDINATES)) {
        const double rate = w->sense * w->at.tangent[c];
        now->coordinates[c].place = q[c] = w->at.q[c];
        now->coordinates[c].velocity =
            c < SHAPE(TURNS) ? times(q[c], complex_of(0, rate)) : complex_of(rate, 0);
    }
    sweep_places(m, places, s, q);
    curve_shift(m, q, w->at.tangent, w->sense * SWEEP_VELOCITY_INCREMENT);
    sweep_places(m, later, s, q);
    EACH (j, POINTS) {
        now->points[j].place = places[j];
        now->points[j].velocity = scaled(minus(later[j], places[j]), 1 / SWEEP_VELOCITY_INCREMENT);
    }
}

/* Widens a box to hold a step, whose start it holds already. */
DEVICE void box_add_step(planar_box *e, const hermite_cubic *c, moving_point to) {
    const complex_lane *k = c->terms;
    box_add(e, to.place);
    if (k[1].re * to.velocity.re < 0)
        box_add(e, cubic_at(c, cubic_turning(k[1].re, k[2].re, k[3].re)));
    if (k[1].im * to.velocity.im < 0)
        box_add(e, cubic_at(c, cubic_turning(k[1].im, k[2].im, k[3].im)));
}

DEVICE void sweep_step(const kernel_model *m, motion_sweep *s, const sweep_state *from,
                       const sweep_state *to, double arc) {
    LOOP (j, POINTS) {
        if (j < SHAPE(JOINTS) && feature_kind(m, j) == FEATURE_GROUND)
            continue;
        const hermite_cubic c = cubic_between(from->points[j], to->points[j], arc);
        box_add_step(&s->extent, &c, to->points[j]);
        LOOP (i, s->points ? s->table->count : 0) {
            const packed_constraint *r = &s->table->constraints[i];
            if (r->swept && s->points[i] >> j & 1)
                sweep_test(s, i, &c, sweep_radius(s, r), 0);
        }
    }
    LOOP (slider, s->ranging ? SLIDERS : 0) {
        const moving_point end = to->coordinates[SHAPE(TURNS) + slider];
        const hermite_cubic c = cubic_between(from->coordinates[SHAPE(TURNS) + slider], end, arc);
        planar_box covered = box_empty();
        box_add_step(&covered, &c, end);
        sweep_travel(s, slider, covered.low.re);
        sweep_travel(s, slider, covered.high.re);
    }
    if (SHAPE(BODIES) && s->points && sweep_goes_on(s))
        sweep_bodies(m, s, from, to, arc);
}

/* ---- The whole sweep ---- */

/* The length of a step, taken as an arc of a circle. */
DEVICE double sweep_arc(const kernel_model *m, const curve_point *from, const curve_point *to) {
    double chord[ROOM(COORDINATES)];
    curve_chord(m, chord, to->q, from->q);
    const double bend = 1 - curve_dot(m, from->tangent, to->tangent);
    return square_root(curve_dot(m, chord, chord)) * (1 + bend / 12);
}

/* Sweeps from the first position until the set `sought` has been met. False if it cannot be. */
OUT_OF_LINE bool sweep_trace(const kernel_model *m, motion_sweep *s, double sense,
                             uint32_t sought) {
    curve_tracer w;
    sweep_state before, after;
    if (!curve_start(m, &w, s->design, sense))
        return false;
    sweep_states(m, &before, s, &w);
    for (int step = 0; sought && (!s->points || sweep_goes_on(s)); step++) {
        const curve_point from = w.at;
        const int met = curve_advance(m, &w, s->design, step == 0 ? sought & ~1U : sought);
        if (met == CURVE_STUCK || step == CURVE_MOST_STEPS ||
            curve_travel(m, &w.at) > CURVE_FARTHEST_TRAVEL)
            return false;
        sweep_states(m, &after, s, &w);
        sweep_step(m, s, &before, &after, sweep_arc(m, &from, &w.at));
        before = after;
        sought &= met >= 0 ? ~(1U << met) : ~0U;
    }
    return true;
}

/* The positions of `sought` that lie one way from the first, before any dead point. */
OUT_OF_LINE uint32_t sweep_reach(const kernel_model *m, const design *d, int driver, double sense,
                                 uint32_t sought) {
    curve_tracer w;
    uint32_t reached = 0;
    curve_start(m, &w, d, sense);
    const bool forwards = driver_state_at(m, w.at.q, d, driver).sine > 0;
    for (int step = 0; step < CURVE_MOST_STEPS && reached != sought; step++) {
        const int met = curve_advance(m, &w, d, sought & ~reached & (step == 0 ? ~1U : ~0U));
        if (met == CURVE_STUCK || curve_travel(m, &w.at) > CURVE_FARTHEST_TRAVEL ||
            (driver_state_at(m, w.at.q, d, driver).sine > 0) != forwards)
            break;
        reached |= met >= 0 ? 1U << met : 0;
    }
    return reached;
}

/* Sweeps the stroke, or a whole turn if a constraint asks for one. A row with a worse defect than
 * order has no stroke. Returns false if the motion cannot be followed. */
OUT_OF_LINE bool sweep_between(const kernel_model *m, motion_sweep *s, const analysed_row *row) {
    const uint32_t others = (~0U >> (32 - SHAPE(POSITIONS))) & ~1U;
    const bool turns = row->dead_points == 0;
    if (turns && s->table->whole_turn && row->defect != DEFECT_MARGINAL)
        return sweep_trace(m, s, 1, 1);
    if (row->defect > DEFECT_ORDER)
        return true;
    if (row->defect == DEFECT_NONE) {
        curve_tracer w;
        curve_start(m, &w, s->design, 1);
        const bool rises = driver_state_at(m, w.at.q, s->design, row->driver).sine > 0;
        return sweep_trace(m, s, rises == (row->stroke > 0) ? 1 : -1, others);
    }
    const uint32_t ahead = sweep_reach(m, s->design, row->driver, 1, turns ? others | 1 : others);
    if (ahead & 1)
        return sweep_trace(m, s, 1, 1);
    return sweep_trace(m, s, 1, ahead) && sweep_trace(m, s, -1, others & ~ahead);
}

/* A guide is as long as its slider's travel, which takes a sweep of its own to find. */
OUT_OF_LINE void sweep_find_travels(const kernel_model *m, motion_sweep *s,
                                    const analysed_row *row) {
    LOOP (slider, SLIDERS)
        s->travels[slider] = complex_of(0, 0);
    s->points = 0;
    s->ranging = true;
    sweep_positions(m, s);
    sweep_between(m, s, row);
    s->ranging = false;
}

#endif
