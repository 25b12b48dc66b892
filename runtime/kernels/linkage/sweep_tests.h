/* What a sweep tests: the points and the bodies of a design against the constraints' regions, at
 * rest and through one step.
 *
 * A body that starts clear of a region can only reach it corner first, or be reached by one of its
 * corners. So a step follows the body's corners in the task's frame, and the region's corners in
 * the body's frame. Each follows a cubic, and is tested often enough that it cannot slip through.
 */
#ifndef KERNELS_SWEEP_TESTS_H
#define KERNELS_SWEEP_TESTS_H

#include "runtime/kernels/linkage/bodies.h"
#include "runtime/kernels/linkage/cubic.h"
#include "runtime/kernels/linkage/signature.h"

#define POINTS (SHAPE(JOINTS) + HAS_POINT)
#define SLIDERS (SHAPE(DIMENSIONS) - SHAPE(JOINTS))

typedef struct motion_sweep {
    const design *design;
    complex_lane point; /* the task's, at the first position and in the problem's frame */
    const constraint_table *table;
    const double *nearest;  /* as in scoring_cutoffs */
    const uint64_t *points; /* the set that each constraint applies to; NULL to test none */
    bool exhaustive;        /* go on after a violation, to find its size */
    bool measuring;         /* find the clearance, and not the violations */
    bool sounding;          /* all the violations are known: find how deep the edges go */
    bool ranging;           /* find the travels */
    violation_set violations;
    double clearance, cutoff; /* measuring stops once the first is below the second */
    planar_box extent;
    complex_lane travels[MOST(COORDINATES)]; /* each slider's least and greatest */
} motion_sweep;

/* The design at one configuration, with rates along the curve. */
typedef struct sweep_state {
    moving_point points[MOST(DIMENSIONS) + 1];
    moving_point coordinates[MOST(COORDINATES)];
} sweep_state;

DEVICE bool sweep_goes_on(const motion_sweep *s) {
    return s->measuring ? s->clearance >= s->cutoff : s->exhaustive || !s->violations.broken;
}

/* A shortfall only grows, so its size stops mattering once the row cannot be a nearest miss. */
OUT_OF_LINE void sweep_violates(motion_sweep *s, int index, double shortfall) {
    violations_add(&s->violations, index, shortfall);
    s->exhaustive =
        s->exhaustive && may_be_nearest(s->table, s->nearest, &s->violations, s->sounding);
}

DEVICE void sweep_note(motion_sweep *s, int index, double clearance) {
    if (s->measuring)
        s->clearance = smaller(clearance, s->clearance);
    else if (clearance < 0)
        sweep_violates(s, index, -clearance);
}

/* Whether a constraint is broken, and it matters by how much. */
DEVICE bool sweep_sounds(const motion_sweep *s, int index) {
    return s->sounding && s->exhaustive && s->violations.broken >> index & 1;
}

/* The radius of the points that a constraint tests. */
DEVICE double sweep_radius(const motion_sweep *s, const packed_constraint *r) {
    return r->whole ? s->table->link_radius : 0;
}

/* Follows a disc along a cubic, against the constraint's regions or else against the body `b`. A
 * disc that is clear by d cannot touch before it has moved d, so the next test may be that far on.
 * Likewise it cannot come nearer than the clearance so far before it has moved their difference. */
OUT_OF_LINE void sweep_test(motion_sweep *s, int index, const hermite_cubic *c, double radius,
                            const rigid_body *b) {
    const packed_constraint *r = &s->table->constraints[index];
    const double speed = cubic_speed(c);
    for (double t = 0; t < 1 && sweep_goes_on(s);) {
        const complex_lane z = cubic_at(c, t);
        const double clearance =
            (b ? body_distance(b, z) : constraint_clearance(s->table, r, z)) - radius;
        sweep_note(s, index, s->measuring ? clearance : clearance - SWEEP_MARGIN * speed);
        if (s->measuring) {
            const double close = smaller(CLEARANCE_STRIDE_SHARE * (clearance + radius) / speed,
                                         CLEARANCE_LONGEST_STRIDE);
            t += larger((clearance - s->clearance) / speed, larger(close, SWEEP_MARGIN));
        } else {
            t += larger(clearance / speed,
                        s->violations.broken >> index & 1 ? SWEEP_BROKEN_STRIDE : SWEEP_MARGIN);
        }
    }
}

/* ---- Bodies ---- */

/* A slider's point at a travel, with its guide as at the first position. */
DEVICE complex_lane slot_place(const kernel_model *m, const design *d, int joint, int slider,
                               double travel) {
    return design_place(
        d, plus_scaled(d->dimensions[joint], d->dimensions[SHAPE(JOINTS) + slider], travel));
}

/* The body as it lies at the first position. */
OUT_OF_LINE void body_load(const kernel_model *m, rigid_body *b, const motion_sweep *s,
                           const packed_body *packed) {
    const design *d = s->design;
    b->radius = packed->radius;
    b->corners = s->table->numbers + packed->first;
    b->count = packed->count / 2;
    if (b->count > 0)
        return;
    complex_lane points[MOST_LINK_POINTS];
    int count = 0, slider = 0;
    LOOP (j, POINTS) {
        if (packed->points >> j & 1)
            points[count++] = design_place(d, j < SHAPE(JOINTS) ? d->dimensions[j] : s->point);
        if (SLIDERS > 0 && packed->slots >> j & 1) {
            points[count++] = slot_place(m, d, j, slider, s->travels[slider].re);
            points[count++] = slot_place(m, d, j, slider, s->travels[slider].im);
        }
        slider += (int)(s->table->sliders >> j & 1);
    }
    body_wrap(b, points, count);
}

typedef struct body_motion {
    body_pose pose;
    complex_lane velocity, spin; /* of the pose's origin and rotation */
} body_motion;

/* A body is anchored at one of its joints. A slider's point moves along its guide. */
OUT_OF_LINE body_motion body_motion_at(const kernel_model *m, const motion_sweep *s,
                                       const packed_body *packed, const sweep_state *now) {
    const design *d = s->design;
    const moving_point still = {{1, 0}, {0, 0}}, joint = now->points[packed->anchor];
    const moving_point turn = packed->turn < 0 ? still : now->coordinates[packed->turn];
    body_motion b = {{design_place(d, d->dimensions[packed->anchor]), joint.place, turn.place},
                     joint.velocity,
                     turn.velocity};
    if (SLIDERS > 0 && packed->anchor_slider >= 0) {
        const moving_point travel = now->coordinates[SHAPE(TURNS) + packed->anchor_slider];
        const complex_lane along =
            times(d->unit, d->dimensions[SHAPE(JOINTS) + packed->anchor_slider]);
        b.pose.origin = minus_product(joint.place, along, times(turn.place, travel.place));
        b.velocity = minus_product(
            joint.velocity, along,
            plus_product(times(turn.velocity, travel.place), turn.place, travel.velocity));
    }
    return b;
}

/* A point of the body, seen from the ground. */
DEVICE moving_point body_carries(const body_motion *b, complex_lane z) {
    const moving_point p = {pose_apply(&b->pose, z),
                            plus_product(b->velocity, b->spin, minus(z, b->pose.anchor))};
    return p;
}

/* A point of the ground, seen from the body. */
DEVICE moving_point body_sees(const body_motion *b, complex_lane z) {
    const moving_point p = {pose_undo(&b->pose, z),
                            minus_product(times(conjugate(b->spin), minus(z, b->pose.origin)),
                                          conjugate(b->pose.rotation), b->velocity)};
    return p;
}

/* The corners of a plain link are among the design's points, which are tested anyway. */
DEVICE bool has_own_corners(const packed_body *packed) {
    return packed->count > 0 || packed->slots != 0;
}

DEVICE bool body_matters(const packed_body *packed, const packed_constraint *r) {
    return r->whole && (r->corner_count > 0 || r->piece_count > 0 || has_own_corners(packed));
}

OUT_OF_LINE void sweep_bodies_at_rest(const kernel_model *m, motion_sweep *s,
                                      const sweep_state *now) {
    const constraint_table *table = s->table;
    LOOP (k, table->body_count) {
        rigid_body b;
        body_load(m, &b, s, &table->bodies[k]);
        const body_motion at = body_motion_at(m, s, &table->bodies[k], now);
        LOOP (i, table->count) {
            const packed_constraint *r = &table->constraints[i];
            if (!body_matters(&table->bodies[k], r) || !sweep_goes_on(s))
                continue;
            sweep_note(s, i, body_clearance(table, r, &b, &at.pose));
            if (sweep_sounds(s, i))
                sweep_note(s, i,
                           body_penetration(table, r, &b, &at.pose, -s->violations.shortfalls[i]));
        }
    }
}

/* Corners only show that an edge has entered a region. This finds how far it goes in a step. */
OUT_OF_LINE void sweep_sound(motion_sweep *s, int index, const rigid_body *b,
                             const body_motion *from, const body_motion *to, double arc) {
    const packed_constraint *r = &s->table->constraints[index];
    const complex_lane anchor = from->pose.anchor;
    const moving_point before = {from->pose.rotation, from->spin},
                       after = {to->pose.rotation, to->spin};
    const hermite_cubic turn = cubic_between(before, after, arc),
                        path = cubic_between(body_carries(from, anchor), body_carries(to, anchor),
                                             arc);
    double margin = 0;
    LOOP (i, b->count)
        margin = larger(SWEEP_MARGIN * arc * abs1(body_carries(from, body_corner(b, i)).velocity),
                        margin);
    for (int i = 0; i * SWEEP_BROKEN_STRIDE < 1 && sweep_goes_on(s); i++) {
        const double t = i * SWEEP_BROKEN_STRIDE, known = margin - s->violations.shortfalls[index];
        const body_pose pose = {anchor, cubic_at(&path, t), cubic_at(&turn, t)};
        sweep_note(s, index, body_penetration(s->table, r, b, &pose, known) - margin);
    }
}

OUT_OF_LINE void sweep_bodies(const kernel_model *m, motion_sweep *s, const sweep_state *before,
                              const sweep_state *after, double arc) {
    const constraint_table *table = s->table;
    LOOP (k, table->body_count) {
        const packed_body *packed = &table->bodies[k];
        rigid_body b;
        body_load(m, &b, s, packed);
        const body_motion from = body_motion_at(m, s, packed, before),
                          to = body_motion_at(m, s, packed, after);
        LOOP (i, table->count) {
            const packed_constraint *r = &table->constraints[i];
            if (!body_matters(packed, r))
                continue;
            LOOP (n, has_own_corners(packed) ? b.count : 0) {
                const complex_lane z = body_corner(&b, n);
                const hermite_cubic c =
                    cubic_between(body_carries(&from, z), body_carries(&to, z), arc);
                sweep_test(s, i, &c, b.radius, 0);
            }
            LOOP (n, r->corner_count) {
                const packed_corner *corner = &table->corners[r->first_corner + n];
                const hermite_cubic c =
                    cubic_between(body_sees(&from, corner->at), body_sees(&to, corner->at), arc);
                sweep_test(s, i, &c, corner->radius, &b);
            }
            if (r->piece_count > 0 && sweep_sounds(s, i))
                sweep_sound(s, i, &b, &from, &to, arc);
        }
    }
}

#endif
