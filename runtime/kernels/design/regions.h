/* The constraints that have regions, as penalties with gradients. A body is tested as in
 * runtime/kernels/linkage/bodies.h: its corners against the regions, and theirs against it. */
#pragma once

#include "runtime/kernels/design/spots.h"

/* An edge may cross a thin obstacle with no corner of either inside the other. So the points that
 * divide it into this many parts are tested too. */
#define EDGE_PARTS 4

/* The signed distance to a polygon's edges, which is positive inside, and its gradient. */
DEVICE lane polygon_inset(const double *corners, int count, complex_lane z, complex_lane *inwards) {
    const lane zero = broadcast(0);
    lane nearest = broadcast(NO_FIT), side = broadcast(-1);
    complex_lane from = minus(target_pair(corners, count - 2), z), foot = from;
    LOOP (i, count / 2) {
        const complex_lane to = minus(target_pair(corners, 2 * i), z), edge = minus(to, from);
        const lane along = -inner(from, edge) * reciprocal(abs2(edge) + VANISHING);
        const complex_lane near = plus_scaled(from, edge, clamped(along, zero, broadcast(1)));
        foot = choose_number(abs2(near) < nearest, near, foot);
        nearest = smaller(abs2(near), nearest);
        const mask crosses =
            ((from.im > 0) != (to.im > 0)) & ((outer(from, edge) > 0) == (edge.im > 0));
        side = choose(crosses, -side, side);
        from = to;
    }
    *inwards = scaled(unit_of(foot), -side);
    return side * square_root(nearest);
}

DEVICE lane region_inset(const packed_region *r, const double *numbers, complex_lane z,
                         complex_lane *inwards) {
    const double *n = numbers + r->first;
    if (r->shape == REGION_CIRCLE) {
        const complex_lane apart = minus(target_pair(n, 0), z);
        *inwards = unit_of(apart);
        return n[2] - inner(*inwards, apart);
    }
    if (r->shape == REGION_POLYGON)
        return polygon_inset(n, r->count, z, inwards);
    const lane zero = broadcast(0), one = broadcast(1);
    const complex_lane low = minus(z, target_pair(n, 0)), high = minus(target_pair(n, 2), z);
    const complex_lane inset = complex_of(smaller(low.re, high.re), smaller(low.im, high.im)),
                       sense = complex_of(choose(low.re < high.re, one, -one),
                                          choose(low.im < high.im, one, -one));
    *inwards =
        choose_number(inset.re < inset.im, complex_of(sense.re, zero), complex_of(zero, sense.im));
    const mask off_corner = (inset.re < 0) & (inset.im < 0);
    if (!any(off_corner))
        return smaller(inset.re, inset.im);
    *inwards = choose_number(
        off_corner, unit_of(complex_of(-sense.re * inset.re, -sense.im * inset.im)), *inwards);
    return choose(off_corner, -square_root(abs2(inset)), smaller(inset.re, inset.im));
}

/* Keeps a spot on the right side of a constraint's regions, by `radius` in the task's unit. */
ROUTINE void spot_test(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                       normal_equations *e, sweep_sample *here, const packed_constraint *r,
                       const link_spot *spot, real radius) {
    const complex_lane z = plus_scaled(complex_of(broadcast(a->centre_x), broadcast(a->centre_y)),
                                       spot_place(k, here, spot), broadcast(a->size));
    lane deepest = broadcast(-NO_FIT);
    complex_lane inwards = complex_zero(), own;
    LOOP (i, r->count) {
        const lane inset =
            region_inset(&a->regions.regions[r->first + i], a->regions.numbers, z, &own);
        inwards = choose_number(inset > deepest, own, inwards);
        deepest = larger(inset, deepest);
    }
    const real sense = r->kind == RULE_INSIDE ? -1 : 1;
    const lane over = (sense * deepest + radius) * (1 / a->size) + a->limits.clearance;
    if (any(e->live & (over > 0)))
        spot_limit(m, k, e, here, spot, LENGTH_STRICTNESS * over,
                   scaled(inwards, broadcast(sense * LENGTH_STRICTNESS)));
}

/* ---- Bodies ---- */

/* A link is the convex hull of its spots. A part of the outline is a polygon. */
typedef struct lane_body {
    const double *outline; /* its corners in the task's frame, or NULL for a link */
    complex_lane points[AT_MOST(PLACES) + AT_MOST(SLIDERS)];
    int dimensions[AT_MOST(PLACES) + AT_MOST(SLIDERS)];
    int link, count;
    real radius;
} lane_body;

DEVICE complex_lane in_sizes(const fit_arguments *a, double x, double y) {
    return complex_of(broadcast((x - a->centre_x) / a->size),
                      broadcast((y - a->centre_y) / a->size));
}

DEVICE link_spot body_spot(const fit_arguments *a, const lane_body *b, int i) {
    const link_spot spot = {b->outline ? in_sizes(a, b->outline[2 * i], b->outline[2 * i + 1])
                                       : b->points[i],
                            broadcast(0), b->link, b->outline ? -1 : b->dimensions[i], -1};
    return spot;
}

/* Every two spots of a link may be an edge of its hull. */
DEVICE int body_edge_count(const lane_body *b) {
    return b->outline && b->count > 2 ? b->count : b->count * (b->count - 1) / 2;
}

DEVICE void body_edge(const fit_arguments *a, const lane_body *b, int edge, link_spot *ends) {
    int first = edge, second = b->outline ? (edge + 1) % b->count : 1;
    while (!b->outline && first >= second)
        first -= second++;
    ends[0] = body_spot(a, b, first);
    ends[1] = body_spot(a, b, second);
}

DEVICE link_spot spot_between(const link_spot *ends, lane share) {
    const link_spot spot = {plus_scaled(ends[0].at, minus(ends[1].at, ends[0].at), share), share,
                            ends[0].link, ends[0].from, ends[1].from};
    return spot;
}

DEVICE link_spot spot_nearest(const link_spot *ends, complex_lane z) {
    const complex_lane edge = minus(ends[1].at, ends[0].at);
    const lane along = inner(minus(z, ends[0].at), edge) * reciprocal(abs2(edge) + VANISHING);
    return spot_between(ends, clamped(along, broadcast(0), broadcast(1)));
}

/* A point is outside a hull if, seen from it, no spot is to the right of some one. */
DEVICE mask body_holds(const fit_arguments *a, const lane_body *b, complex_lane z) {
    complex_lane unused;
    if (b->outline)
        return polygon_inset(b->outline, 2 * b->count,
                             complex_of(z.re * a->size + a->centre_x, z.im * a->size + a->centre_y),
                             &unused) > 0;
    mask inside = broadcast(b->count) > 2;
    LOOP (i, b->count > 2 ? b->count : 0) {
        lane rightmost = broadcast(0);
        LOOP (j, b->count)
            if (j != i)
                rightmost =
                    smaller(outer(minus(b->points[i], z), minus(b->points[j], z)), rightmost);
        inside &= rightmost < 0;
    }
    return inside;
}

/* Keeps a corner of a region out of the body. If it is inside, the nearest edge is to pass it. */
DEVICE void corner_test(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                        normal_equations *e, sweep_sample *here, const lane_body *b,
                        const packed_corner *corner) {
    const complex_lane turn = link_turn(k, here, b->link);
    const complex_lane z = times(
        conjugate(turn), minus(in_sizes(a, corner->at.re, corner->at.im), here->shifts[b->link]));
    const real wanted = (corner->radius + b->radius) / a->size + a->limits.clearance;
    const mask inside = body_holds(a, b, z);
    lane nearest = broadcast(NO_FIT);
    link_spot ends[2];
    LOOP (pass, 2) {
        LOOP (i, body_edge_count(b)) {
            body_edge(a, b, i, ends);
            const link_spot spot = spot_nearest(ends, z);
            const complex_lane apart = minus(z, spot.at);
            const lane distance = square_root(abs2(apart));
            if (!pass) {
                nearest = smaller(distance, nearest);
                continue;
            }
            const lane sense =
                choose(inside, broadcast(-LENGTH_STRICTNESS), broadcast(LENGTH_STRICTNESS));
            const lane over = LENGTH_STRICTNESS * wanted - sense * distance;
            spot_limit(m, k, e, here, &spot,
                       choose(distance <= nearest * (1 + 1e-9), over, broadcast(0)),
                       scaled(times(turn, unit_of(apart)), sense));
        }
        if (!any(e->live & (inside | (nearest < wanted))))
            return;
    }
}

/* A link's own corners are tested apart from it, since most are on two links. */
ROUTINE void body_test(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                       normal_equations *e, sweep_sample *here, const packed_constraint *r,
                       const lane_body *b) {
    LOOP (i, b->outline ? b->count : 0) {
        const link_spot spot = body_spot(a, b, i);
        spot_test(m, a, k, e, here, r, &spot, b->radius);
    }
    LOOP (i, r->corner_count)
        corner_test(m, a, k, e, here, b, &a->regions.corners[r->first_corner + i]);
    LOOP (i, r->corner_count > 0 && r->piece_count > 0 ? body_edge_count(b) : 0) {
        link_spot ends[2];
        body_edge(a, b, i, ends);
        LOOP (part, EDGE_PARTS - 1) {
            const link_spot spot = spot_between(ends, broadcast((part + 1.0) / EDGE_PARTS));
            spot_test(m, a, k, e, here, r, &spot, b->radius);
        }
    }
}

/* The even ends are those of each slider's least travel, and the odd ones of its greatest. */
DEVICE link_spot guide_end(const lane_linkage *k, const sweep_sample *here, int end) {
    const int joint = k->layout->slider_dimensions[end / 2];
    link_spot spot = joint_spot(k, k->layout->guide_links[end / 2], joint);
    spot.at = plus_scaled(spot.at, k->dimensions[joint],
                          end % 2 ? here->travels[end / 2].im : here->travels[end / 2].re);
    return spot;
}

/* A guide reaches to both ends of its slider's travel. */
DEVICE void body_of_link(const kernel_model *m, const lane_linkage *k, const sweep_sample *here,
                         int link, lane_body *b) {
    (void)m;
    const fit_layout *layout = k->layout;
    b->outline = 0;
    b->link = link;
    b->count = 0;
    LOOP (j, SHAPE(PLACES))
        if (layout->points_of[link] >> j & 1) {
            b->dimensions[b->count] = layout->places[j];
            b->points[b->count++] = k->dimensions[layout->places[j]];
        }
    LOOP (i, 2 * SHAPE(SLIDERS)) {
        const link_spot end = guide_end(k, here, i);
        if (end.link != link)
            continue;
        b->dimensions[b->count] = end.from;
        b->points[b->count++] = end.at;
    }
}

/* Tests the constraints that are swept, or else those of the first position. */
ROUTINE void limit_regions(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                           normal_equations *e, sweep_sample *here, bool swept) {
    const constraint_table *table = &a->regions;
    LOOP (i, table->count) {
        const packed_constraint *r = &table->constraints[i];
        if (r->kind > RULE_OUTSIDE || (r->swept != 0) != swept)
            continue;
        const real radius = r->whole ? table->link_radius : 0;
        LOOP (j, SHAPE(PLACES)) {
            const link_spot spot = joint_spot(k, k->layout->carriers[j], j);
            if (k->layout->tested[i] >> j & 1)
                spot_test(m, a, k, e, here, r, &spot, radius);
        }
        LOOP (j, 2 * SHAPE(SLIDERS)) {
            const link_spot end = guide_end(k, here, j);
            if (k->layout->rails[i] >> j / 2 & 1 || (r->whole && end.link))
                spot_test(m, a, k, e, here, r, &end, radius);
        }
        lane_body b;
        const int links = r->corner_count > 0 ? 2 * SHAPE(LOOPS) + 1 : 0;
        LOOP (n, r->whole ? links + table->body_count : 0) {
            const int part = n - links;
            b.radius = part < 0 ? table->link_radius : table->bodies[part].radius;
            if (part < 0) {
                body_of_link(m, k, here, n + 1, &b);
            } else {
                b.outline = table->numbers + table->bodies[part].first;
                b.count = table->bodies[part].count / 2;
                b.link = k->layout->output_link;
            }
            body_test(m, a, k, e, here, r, &b);
        }
    }
}
