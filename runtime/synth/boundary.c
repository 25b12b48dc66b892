/* The parts of an obstacle are avoided one by one. A link may lie across several parts of an
 * envelope, though, so that needs the boundary of their union: each part's edges and circle are cut
 * wherever they meet another's, and a piece is kept if the union lies on just one side of it. */
#include "runtime/synth/boundary.h"

#include "runtime/kernels/lane/interpret.h"
#include "runtime/kernels/linkage/names.h"

#include "runtime/kernels/linkage/clearance.h"

#include <stdlib.h>

/* A piece is probed this far along it. The golden section is no place where shapes happen to touch,
 * as the middle often is. */
#define PROBE_SHARE 0.3819660112501051

static int piece_count_of(const packed_region *region) {
    return region->shape == REGION_CIRCLE ? 1 : region->shape == REGION_BOX ? 4 : region->count / 2;
}

static complex_lane corner_of(const packed_region *region, const double *numbers, int index) {
    const double *n = numbers + region->first;
    const int i = index % piece_count_of(region);
    if (region->shape == REGION_BOX)
        return complex_of(n[i == 1 || i == 2 ? 2 : 0], n[i >= 2 ? 3 : 1]);
    return complex_of(n[2 * i], n[2 * i + 1]);
}

/* An edge of a region, or its circle from the angle -pi to pi. */
static boundary_piece whole_piece(const packed_region *region, const double *numbers, int index) {
    const complex_lane from = corner_of(region, numbers, index);
    if (region->shape != REGION_CIRCLE)
        return (boundary_piece){.from = from, .to = corner_of(region, numbers, index + 1)};
    const double radius = numbers[region->first + 2];
    const complex_lane end = complex_of(from.re - radius, from.im);
    return (boundary_piece){end, end, .centre = from, .middle = {1, 0}, radius, .cosine = -2};
}

static void add_corner(arena *a, constraint_table *table, packed_constraint *r, complex_lane at,
                       double radius) {
    const packed_corner *last = r->corner_count ? &table->corners[table->corner_count - 1] : NULL;
    if (last && last->at.re == at.re && last->at.im == at.im && last->radius == radius)
        return;
    *APPEND(a, table->corners, table->corner_count) = (packed_corner){at, .radius = radius};
    r->corner_count++;
}

static void add_piece(arena *a, constraint_table *table, packed_constraint *r,
                      boundary_piece piece) {
    *APPEND(a, table->pieces, table->piece_count) = piece;
    r->piece_count++;
}

/* A round obstacle is one corner with a radius. A box or a circle that holds a body's corners holds
 * all of it, and so needs nothing. */
static void add_region(arena *a, constraint_table *table, packed_constraint *r,
                       const packed_region *region) {
    if (r->kind == RULE_INSIDE && region->shape != REGION_POLYGON)
        return;
    for (int i = 0; i < piece_count_of(region); i++) {
        const boundary_piece piece = whole_piece(region, table->numbers, i);
        add_corner(a, table, r, piece.radius > 0 ? piece.centre : piece.from, piece.radius);
        if (piece.radius == 0)
            add_piece(a, table, r, piece);
    }
}

/* ---- The union ---- */

/* The unit normal of a whole piece, and its point, at a share t of the way along it. */
static complex_lane normal_at(const boundary_piece *p, double t) {
    const complex_lane edge = minus(p->to, p->from);
    return p->radius > 0 ? complex_exp(complex_of(0, (2 * t - 1) * HALF_TURN))
                         : scaled(complex_of(edge.im, -edge.re), 1 / modulus(edge));
}

static complex_lane point_at(const boundary_piece *p, double t) {
    return p->radius > 0 ? plus_scaled(p->centre, normal_at(p, t), p->radius)
                         : plus_scaled(p->from, minus(p->to, p->from), t);
}

static double share_at(const boundary_piece *p, complex_lane z) {
    const complex_lane edge = minus(p->to, p->from);
    if (p->radius > 0)
        return (angle_of(minus(z, p->centre)) / HALF_TURN + 1) / 2;
    return smaller(larger(dot(minus(z, p->from), edge) / abs2(edge), 0), 1);
}

/* Where the lines or circles of two pieces meet, or else come nearest. They may be NaN. */
static void meetings(complex_lane points[2], const boundary_piece *p, const boundary_piece *q) {
    if (p->radius == 0 && q->radius == 0) {
        const complex_lane edge = minus(q->to, q->from);
        points[0] = points[1] =
            point_at(p, cross(minus(q->from, p->from), edge) / cross(minus(p->to, p->from), edge));
        return;
    }
    const boundary_piece *circle = p->radius > 0 ? p : q;
    boundary_piece line = p->radius > 0 ? *q : *p;
    if (line.radius > 0) { /* two circles meet on their radical axis */
        const complex_lane apart = minus(q->centre, p->centre);
        const double along =
            (1 + (p->radius - q->radius) * (p->radius + q->radius) / abs2(apart)) / 2;
        line.from = plus_scaled(p->centre, apart, along);
        line.to = plus(line.from, complex_of(-apart.im, apart.re));
    }
    double shares[2];
    line_meets_circle(shares, line.from, line.to, circle);
    for (int i = 0; i < 2; i++)
        points[i] = plus_scaled(line.from, minus(line.to, line.from), shares[i]);
}

typedef struct cut_list {
    int count;
    double *shares;
} cut_list;

static void add_cuts(arena *a, cut_list *cuts, const boundary_piece *p, const boundary_piece *q,
                     double seam) {
    complex_lane points[3] = {[2] = q->from};
    meetings(points, p, q);
    for (int i = 0; i < (q->radius > 0 ? 2 : 3); i++)
        if (isfinite(abs1(points[i])) && piece_distance(p, points[i]) <= seam &&
            piece_distance(q, points[i]) <= seam)
            *APPEND(a, cuts->shares, cuts->count) = share_at(p, points[i]);
}

static int by_share(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

/* Keeps the part of a whole piece between two shares, if it bounds the union. */
static void add_part(arena *a, constraint_table *table, packed_constraint *r,
                     const boundary_piece *whole, double first, double last) {
    const double t = first + PROBE_SHARE * (last - first);
    const complex_lane probe = point_at(whole, t), aside = scaled(normal_at(whole, t), r->seam);
    if ((union_depth(table, r, plus(probe, aside)) > 0) ==
        (union_depth(table, r, minus(probe, aside)) > 0))
        return;
    boundary_piece part = *whole;
    part.from = point_at(whole, first);
    part.to = point_at(whole, last);
    part.middle = normal_at(whole, (first + last) / 2);
    part.cosine = cos((last - first) * HALF_TURN);
    add_piece(a, table, r, part);
    add_corner(a, table, r, part.from, 0);
    add_corner(a, table, r, part.to, 0);
}

static void add_uncovered(arena *a, constraint_table *table, packed_constraint *r, int own,
                          const boundary_piece *whole) {
    arena *scratch = arena_child(a);
    const double length =
        whole->radius > 0 ? 2 * HALF_TURN * whole->radius : modulus(minus(whole->to, whole->from));
    cut_list cuts = {0};
    *APPEND(scratch, cuts.shares, cuts.count) = 0;
    *APPEND(scratch, cuts.shares, cuts.count) = 1;
    for (int k = r->first; k < r->first + r->count; k++)
        for (int i = 0; k != own && i < piece_count_of(&table->regions[k]); i++) {
            const boundary_piece other = whole_piece(&table->regions[k], table->numbers, i);
            add_cuts(scratch, &cuts, whole, &other, r->seam);
        }
    qsort(cuts.shares, (size_t)cuts.count, sizeof *cuts.shares, by_share);
    for (int i = 1; i < cuts.count; i++)
        if ((cuts.shares[i] - cuts.shares[i - 1]) * length > r->seam)
            add_part(a, table, r, whole, cuts.shares[i - 1], cuts.shares[i]);
    arena_free(scratch);
}

static double seam_of(const constraint_table *table, const packed_constraint *r) {
    const packed_region *last = &table->regions[r->first + r->count - 1];
    double farthest = 0;
    for (int i = table->regions[r->first].first; i < last->first + last->count; i++)
        farthest = fmax(farthest, fabs(table->numbers[i]));
    return SEAM_SHARE / r->weight + SEAM_ROUNDING * farthest;
}

void boundary_add(arena *a, constraint_table *table, packed_constraint *r) {
    r->first_piece = table->piece_count;
    r->first_corner = table->corner_count;
    r->seam = r->kind == RULE_INSIDE && r->count > 1 ? seam_of(table, r) : 0;
    for (int k = r->first; k < r->first + r->count; k++) {
        const packed_region *region = &table->regions[k];
        if (r->seam == 0)
            add_region(a, table, r, region);
        for (int i = 0; r->seam > 0 && i < piece_count_of(region); i++) {
            const boundary_piece whole = whole_piece(region, table->numbers, i);
            add_uncovered(a, table, r, k, &whole);
        }
    }
}
