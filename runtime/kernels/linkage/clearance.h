/* A point's clearance from the regions of a constraint, and the constraints that a row breaks. */
#ifndef KERNELS_CLEARANCE_H
#define KERNELS_CLEARANCE_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/linkage/scoring_arguments.h"

DEVICE double dot(complex_lane a, complex_lane b) {
    return a.re * b.re + a.im * b.im;
}

/* Positive if b points to the left of a. */
DEVICE double cross(complex_lane a, complex_lane b) {
    return a.re * b.im - a.im * b.re;
}

/* ---- Pieces of a boundary ---- */

/* Whether an arc reaches round to the direction of z. */
DEVICE bool arc_faces(const boundary_piece *p, complex_lane z) {
    const complex_lane out = minus(z, p->centre);
    return dot(out, p->middle) >= p->cosine * modulus(out);
}

DEVICE double piece_distance(const boundary_piece *p, complex_lane z) {
    const complex_lane from = minus(p->from, z), edge = minus(p->to, p->from);
    if (p->radius == 0)
        return modulus(
            plus_scaled(from, edge, smaller(larger(-dot(from, edge) / abs2(edge), 0), 1)));
    if (arc_faces(p, z))
        return absolute(modulus(minus(z, p->centre)) - p->radius);
    return square_root(smaller(abs2(from), abs2(minus(p->to, z))));
}

/* The shares of the way between two points at which their line meets an arc's circle. If it does
 * not, this returns false, and both are where it comes nearest. */
DEVICE bool line_meets_circle(double *shares, complex_lane from, complex_lane to,
                              const boundary_piece *p) {
    const complex_lane edge = minus(to, from), start = minus(from, p->centre);
    const double foot = -dot(start, edge) / abs2(edge);
    const double square =
        (p->radius * p->radius - abs2(plus_scaled(start, edge, foot))) / abs2(edge);
    shares[0] = foot - square_root(larger(square, 0));
    shares[1] = 2 * foot - shares[0];
    return square > 0;
}

/* Whether the segment between two points passes from one side of a piece to the other. */
DEVICE bool piece_crossed(const boundary_piece *p, complex_lane from, complex_lane to) {
    const complex_lane edge = minus(to, from), side = minus(p->to, p->from);
    if (p->radius == 0)
        return (cross(edge, minus(p->from, from)) > 0) != (cross(edge, minus(p->to, from)) > 0) &&
               (cross(side, minus(from, p->from)) > 0) != (cross(side, minus(to, p->from)) > 0);
    double shares[2];
    LOOP (i, line_meets_circle(shares, from, to, p) ? 2 : 0)
        if (shares[i] > 0 && shares[i] < 1 && arc_faces(p, plus_scaled(from, edge, shares[i])))
            return true;
    return false;
}

/* ---- Regions ---- */

/* The signed distance to the edges. A point is inside if a ray from it crosses an odd number. */
OUT_OF_LINE double polygon_depth(const double *corners, int count, complex_lane z) {
    double nearest = VERY_LARGE;
    bool inside = false;
    complex_lane from = complex_of(corners[count - 2] - z.re, corners[count - 1] - z.im);
    LOOP (i, count / 2) {
        const complex_lane to = complex_of(corners[2 * i] - z.re, corners[2 * i + 1] - z.im);
        const complex_lane edge = minus(to, from), product = times(conjugate(from), edge);
        const double along = smaller(larger(-product.re / abs2(edge), 0), 1);
        nearest = smaller(abs2(plus_scaled(from, edge, along)), nearest);
        inside ^= (from.im > 0) != (to.im > 0) && (product.im > 0) == (edge.im > 0);
        from = to;
    }
    return inside ? square_root(nearest) : -square_root(nearest);
}

/* How far the region could shrink on every side and still hold the point; negative outside it. */
DEVICE double region_depth(const packed_region *r, const double *numbers, complex_lane z) {
    const double *n = numbers + r->first;
    if (r->shape == REGION_BOX)
        return smaller(smaller(z.re - n[0], n[2] - z.re), smaller(z.im - n[1], n[3] - z.im));
    if (r->shape == REGION_CIRCLE)
        return n[2] - modulus(complex_of(z.re - n[0], z.im - n[1]));
    return polygon_depth(n, r->count, z);
}

/* The signed distance to the region's boundary. Only off a box's corners is that not the depth. */
DEVICE double region_distance(const packed_region *r, const double *numbers, complex_lane z) {
    const double *n = numbers + r->first;
    if (r->shape == REGION_BOX) {
        const complex_lane off =
            complex_of(larger(n[0] - z.re, z.re - n[2]), larger(n[1] - z.im, z.im - n[3]));
        return off.re > 0 && off.im > 0 ? -modulus(off) : -larger(off.re, off.im);
    }
    return region_depth(r, numbers, z);
}

/* The greatest of those in the constraint's regions. Of an obstacle that is tested whole, it is the
 * distance, since a body's radius is taken from it. */
DEVICE double union_depth(const constraint_table *table, const packed_constraint *r,
                          complex_lane z) {
    const bool exact = r->whole && r->kind == RULE_OUTSIDE;
    double depth = -VERY_LARGE;
    LOOP (i, r->count) {
        const packed_region *region = &table->regions[r->first + i];
        depth = larger(exact ? region_distance(region, table->numbers, z)
                             : region_depth(region, table->numbers, z),
                       depth);
    }
    return depth;
}

OUT_OF_LINE double boundary_distance(const constraint_table *table, const packed_constraint *r,
                                     complex_lane z) {
    double nearest = VERY_LARGE;
    LOOP (i, r->piece_count)
        nearest = smaller(piece_distance(&table->pieces[r->first_piece + i], z), nearest);
    return nearest;
}

/* Negative where the point breaks the constraint. It changes no faster than the point moves. */
DEVICE double constraint_clearance(const constraint_table *table, const packed_constraint *r,
                                   complex_lane z) {
    const double depth = union_depth(table, r, z);
    if (r->seam > 0 && depth > -r->seam)
        return boundary_distance(table, r, z);
    return r->kind == RULE_INSIDE ? depth : -depth;
}

/* ---- Violations ---- */

typedef struct violation_set {
    uint32_t broken;                     /* the set of constraints */
    int first;                           /* of them that was found */
    double shortfalls[MOST_CONSTRAINTS]; /* of the broken ones only */
} violation_set;

DEVICE void violations_add(violation_set *f, int index, double shortfall) {
    if (!(shortfall > 0))
        return;
    f->shortfalls[index] =
        f->broken >> index & 1 ? larger(shortfall, f->shortfalls[index]) : shortfall;
    f->first = f->broken ? f->first : index;
    f->broken |= 1U << index;
}

/* The weighted sum, by fma so that it is the same to the bit on every device. */
DEVICE double total_shortfall(const constraint_table *table, uint32_t broken,
                              const double *shortfalls) {
    double total = 0;
    LOOP (i, table->count)
        if (broken >> i & 1)
            total = MATH(fma)(table->constraints[i].weight, shortfalls[i], total);
    return total;
}

/* Whether a row may be among the nearest misses, given those of scoring_cutoffs. Unless `whole`,
 * the sweep may find more violations. */
OUT_OF_LINE bool may_be_nearest(const constraint_table *table, const double *nearest,
                                const violation_set *f, bool whole) {
    if (nearest[SEVERAL_BROKEN] < 0)
        return false;
    const double total = total_shortfall(table, f->broken, f->shortfalls);
    const bool alone = f->broken == 1U << f->first;
    const bool may_grow = !whole && (table->sweep_breaks & ~f->broken) != 0;
    return (alone && total <= nearest[f->first]) ||
           ((!alone || may_grow) && total <= nearest[SEVERAL_BROKEN]);
}

#endif
