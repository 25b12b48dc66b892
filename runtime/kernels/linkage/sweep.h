/* The paths of a design's joints and of the task's point as it moves: their bounding box, and
 * whether they keep to the constraints' regions.
 *
 * The tracer's steps are long, so within a step each point follows the Hermite cubic through its
 * places and velocities at both ends. That is good to about 1e-4 of the distance covered. */
#ifndef KERNELS_SWEEP_H
#define KERNELS_SWEEP_H

#include "runtime/kernels/linkage/clearance.h"
#include "runtime/kernels/linkage/curve.h"
#include "runtime/kernels/linkage/signature.h"

#define POINTS (SHAPE(JOINTS) + HAS_POINT)

typedef struct motion_sweep {
    const design *design;
    complex_lane point; /* the task's, at the first position and in the problem's frame */
    const constraint_table *table;
    const uint64_t *points; /* the set that each constraint applies to; NULL to test none */
    bool exhaustive;        /* go on after a violation, to find its size */
    violation_set violations;
    planar_box extent;
} motion_sweep;

/* The points at the configuration q, in the task's frame. */
DEVICE void sweep_places(const kernel_model *m, complex_lane *places, const motion_sweep *s,
                         const complex_lane *q) {
    complex_lane out[SHAPE(DIMENSIONS) + 2];
    RUN(places, out, q, s->design->dimensions, 0);
    out[SHAPE(JOINTS)] = plus_product(out[SHAPE(DIMENSIONS) + 1], out[SHAPE(DIMENSIONS)], s->point);
    EACH (j, POINTS)
        places[j] = design_place(s->design, out[j]);
}

/* Sweeps the task's positions alone. They cost little, and reveal most violations. */
OUT_OF_LINE void sweep_positions(const kernel_model *m, motion_sweep *s) {
    s->extent = box_empty();
    LOOP (position, SHAPE(POSITIONS)) {
        complex_lane places[SHAPE(JOINTS) + 1];
        sweep_places(m, places, s, s->design->poses[position]);
        EACH (j, POINTS)
            box_add(&s->extent, places[j]);
        LOOP (i, s->points ? s->table->count : 0) {
            const packed_constraint *r = &s->table->constraints[i];
            if (!r->swept)
                continue;
            LOOP (j, POINTS)
                if (s->points[i] >> j & 1)
                    violations_add(&s->violations, i,
                                   -constraint_clearance(s->table, r, places[j]));
        }
    }
}

/* ---- One step ---- */

typedef struct hermite_cubic {
    complex_lane terms[4];
} hermite_cubic;

DEVICE hermite_cubic cubic_between(complex_lane from, complex_lane leaving, complex_lane to,
                                   complex_lane arriving) {
    const complex_lane chord = minus(to, from);
    const complex_lane third = plus_scaled(plus(leaving, arriving), chord, -2);
    const hermite_cubic c = {{from, leaving, minus(minus(chord, leaving), third), third}};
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

/* Tests a cubic against a constraint. A point that is clear of a boundary by d cannot reach it
 * before it has moved d, so the next test may be that far on. */
OUT_OF_LINE void sweep_test(motion_sweep *s, int index, const hermite_cubic *c, double speed) {
    const packed_constraint *r = &s->table->constraints[index];
    for (double t = 0; t < 1;) {
        const double clearance = constraint_clearance(s->table, r, cubic_at(c, t));
        violations_add(&s->violations, index, SWEEP_MARGIN * speed - clearance);
        if (s->violations.broken && !s->exhaustive)
            return;
        t += larger(clearance / speed,
                    s->violations.broken >> index & 1 ? SWEEP_BROKEN_STRIDE : SWEEP_MARGIN);
    }
}

typedef struct point_states {
    complex_lane places[MOST(DIMENSIONS) + 1], velocities[MOST(DIMENSIONS) + 1];
} point_states;

OUT_OF_LINE void sweep_states(const kernel_model *m, point_states *now, const motion_sweep *s,
                              const curve_tracer *w) {
    complex_lane q[ROOM(COORDINATES)];
    EACH (c, SHAPE(COORDINATES))
        q[c] = w->at.q[c];
    sweep_places(m, now->places, s, q);
    curve_shift(m, q, w->at.tangent, w->sense * SWEEP_VELOCITY_INCREMENT);
    sweep_places(m, now->velocities, s, q);
    EACH (j, POINTS)
        now->velocities[j] =
            scaled(minus(now->velocities[j], now->places[j]), 1 / SWEEP_VELOCITY_INCREMENT);
}

DEVICE void sweep_step(const kernel_model *m, motion_sweep *s, const point_states *from,
                       const point_states *to, double arc) {
    LOOP (j, POINTS) {
        if (j < SHAPE(JOINTS) && feature_kind(m, j) == FEATURE_GROUND)
            continue;
        const complex_lane leaving = scaled(from->velocities[j], arc),
                           arriving = scaled(to->velocities[j], arc);
        const hermite_cubic c = cubic_between(from->places[j], leaving, to->places[j], arriving);
        const complex_lane *k = c.terms;
        box_add(&s->extent, to->places[j]);
        if (leaving.re * arriving.re < 0)
            box_add(&s->extent, cubic_at(&c, cubic_turning(k[1].re, k[2].re, k[3].re)));
        if (leaving.im * arriving.im < 0)
            box_add(&s->extent, cubic_at(&c, cubic_turning(k[1].im, k[2].im, k[3].im)));
        /* The velocity is a quadratic, and stays within the hull of its Bezier points. */
        const double speed = larger(larger(abs1(leaving), abs1(arriving)), abs1(plus(k[1], k[2])));
        LOOP (i, s->points ? s->table->count : 0)
            if (s->table->constraints[i].swept && s->points[i] >> j & 1)
                sweep_test(s, i, &c, speed);
    }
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
    point_states before, after;
    if (!curve_start(m, &w, s->design, sense))
        return false;
    sweep_states(m, &before, s, &w);
    for (int step = 0; sought && (s->exhaustive || !s->violations.broken); step++) {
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

#endif
