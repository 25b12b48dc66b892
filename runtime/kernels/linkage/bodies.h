/* The rigid bodies that a linkage moves, and how they stand to the regions of a constraint.
 *
 * A body is a polygon, which may have shrunk to a segment or a point, grown by a radius. While it
 * is clear of a region, the two are nearest at a corner of one or the other. So their distance is
 * found from points alone: the body's corners against the region, and the region's against the
 * body. They can overlap in only one more way, which is that their edges cross. */
#ifndef KERNELS_BODIES_H
#define KERNELS_BODIES_H

#include "runtime/kernels/linkage/clearance.h"
#include "runtime/kernels/linkage/tracer_constants.h"

/* A link has its joints, a second end for each slot, and the task's point. */
#define MOST_LINK_POINTS (MOST(DIMENSIONS) + 1)

typedef struct rigid_body {
    const double *corners; /* x and y of each, in order */
    int count;             /* corners */
    double radius;
    double hull[4 * MOST_LINK_POINTS]; /* a link's corners; both chains fit while they are built */
} rigid_body;

/* It takes the point z to origin + rotation (z - anchor). */
typedef struct body_pose {
    complex_lane anchor, origin, rotation;
} body_pose;

DEVICE complex_lane pose_apply(const body_pose *p, complex_lane z) {
    return plus_product(p->origin, p->rotation, minus(z, p->anchor));
}

DEVICE complex_lane pose_undo(const body_pose *p, complex_lane z) {
    return plus_product(p->anchor, conjugate(p->rotation), minus(z, p->origin));
}

DEVICE complex_lane body_corner(const rigid_body *b, int index) {
    return complex_of(b->corners[2 * index], b->corners[2 * index + 1]);
}

/* A point has no edge, and a segment has one. Edge i ends at the corner after corner i. */
DEVICE int body_edges(const rigid_body *b) {
    return b->count > 2 ? b->count : b->count - 1;
}

DEVICE void sort_points(complex_lane *points, int count) {
    LOOP (i, count) {
        const complex_lane z = points[i];
        int at = i;
        for (; at > 0 && (points[at - 1].re > z.re ||
                          (points[at - 1].re == z.re && points[at - 1].im > z.im));
             at--)
            points[at] = points[at - 1];
        points[at] = z;
    }
}

/* Gives the body the convex hull of the points, by Andrew's monotone chain. It reorders them. */
OUT_OF_LINE void body_wrap(rigid_body *b, complex_lane *points, int count) {
    sort_points(points, count);
    b->corners = b->hull;
    int n = 0, kept = 1; /* the upper chain removes nothing from the lower */
    LOOP (i, 2 * count - 1) {
        const complex_lane z = points[i < count ? i : 2 * count - 2 - i];
        kept = i == count ? n : kept;
        while (n > kept && cross(minus(body_corner(b, n - 1), body_corner(b, n - 2)),
                                 minus(z, body_corner(b, n - 2))) <= 0)
            n--;
        b->hull[2 * n] = z.re;
        b->hull[2 * n++ + 1] = z.im;
    }
    b->count = n > 1 ? n - 1 : n;
}

/* Of a point in the body's own frame. It is negative inside. */
DEVICE double body_distance(const rigid_body *b, complex_lane z) {
    return -polygon_depth(b->corners, 2 * b->count, z) - b->radius;
}

OUT_OF_LINE bool edge_crosses(const constraint_table *table, const packed_constraint *r,
                              complex_lane from, complex_lane to) {
    LOOP (i, r->piece_count)
        if (piece_crossed(&table->pieces[r->first_piece + i], from, to))
            return true;
    return false;
}

/* About the least clearance of any point of an edge, if that is below `known`. Samples find the
 * deepest part, and halving their spacing narrows it down. */
OUT_OF_LINE double edge_clearance(const constraint_table *table, const packed_constraint *r,
                                  complex_lane from, complex_lane to, double known) {
    const complex_lane edge = minus(to, from);
    const double length = modulus(edge);
    double least = VERY_LARGE, deepest = 0, spacing = EDGE_STRIDE;
    for (double t = 0; t <= 1 && length > 0;) {
        const double here = constraint_clearance(table, r, plus_scaled(from, edge, t));
        deepest = here < least ? t : deepest;
        least = smaller(here, least);
        t += larger((here - smaller(least, known)) / length, EDGE_STRIDE);
    }
    for (int i = 0; i < EDGE_HALVINGS && least - spacing * length < known; i++) {
        const double middle = deepest;
        spacing /= 2;
        LOOP (side, 2) {
            const double t = smaller(larger(side ? middle + spacing : middle - spacing, 0), 1);
            const double here = constraint_clearance(table, r, plus_scaled(from, edge, t));
            deepest = here < least ? t : deepest;
            least = smaller(here, least);
        }
    }
    return least;
}

/* How deep the edges of a body that breaks a constraint go, as a clearance of at most `known`. */
OUT_OF_LINE double body_penetration(const constraint_table *table, const packed_constraint *r,
                                    const rigid_body *b, const body_pose *p, double known) {
    LOOP (i, r->piece_count > 0 ? body_edges(b) : 0) {
        const complex_lane from = pose_apply(p, body_corner(b, i)),
                           to = pose_apply(p, body_corner(b, i + 1 < b->count ? i + 1 : 0));
        known = smaller(edge_clearance(table, r, from, to, known + b->radius) - b->radius, known);
    }
    return known;
}

/* The distance by which a body at rest meets a constraint. Where it does not, this is negative, and
 * body_penetration may find it less still. */
OUT_OF_LINE double body_clearance(const constraint_table *table, const packed_constraint *r,
                                  const rigid_body *b, const body_pose *p) {
    double least = VERY_LARGE;
    LOOP (i, b->count)
        least = smaller(
            constraint_clearance(table, r, pose_apply(p, body_corner(b, i))) - b->radius, least);
    LOOP (i, r->corner_count) {
        const packed_corner *c = &table->corners[r->first_corner + i];
        least = smaller(body_distance(b, pose_undo(p, c->at)) - c->radius, least);
    }
    LOOP (i, least >= 0 ? body_edges(b) : 0)
        if (edge_crosses(table, r, pose_apply(p, body_corner(b, i)),
                         pose_apply(p, body_corner(b, i + 1 < b->count ? i + 1 : 0))))
            return -b->radius - CROSSING_SHORTFALL / r->weight;
    return least;
}

#endif
