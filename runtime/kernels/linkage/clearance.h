/* A point's clearance from the regions of a constraint, and the constraints that a row breaks. */
#ifndef KERNELS_CLEARANCE_H
#define KERNELS_CLEARANCE_H

#include "runtime/kernels/linkage/design.h"
#include "runtime/kernels/linkage/scoring_arguments.h"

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

/* Negative where the point breaks the constraint. It changes no faster than the point moves. */
DEVICE double constraint_clearance(const constraint_table *table, const packed_constraint *r,
                                   complex_lane z) {
    double depth = -VERY_LARGE;
    LOOP (i, r->count)
        depth = larger(region_depth(&table->regions[r->first + i], table->numbers, z), depth);
    return r->kind == RULE_INSIDE ? depth : -depth;
}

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

#endif
