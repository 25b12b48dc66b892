/* Plane shapes as plain arrays. GEOS makes their hulls, offsets, differences and triangles. */
#ifndef RUNTIME_EXPORT_SHAPES_H
#define RUNTIME_EXPORT_SHAPES_H

#include "support/arena.h"

#include <complex.h>

typedef struct geos_library geos_library;

/* A point of the task's plane. */
typedef double complex plane_point;

/* The corners of a polygon, without the first one again. It may be a segment or a point. */
typedef struct contour {
    int count;
    plane_point *points;
} contour;

/* The convex hull of some points, grown by `radius`, which may be 0. It runs anticlockwise. */
contour shape_hull(arena *a, const geos_library *geos, contour points, double radius);

/* What is left of a convex outline when convex openings are cut from it. */
typedef struct cut_shape {
    int piece_count;
    int ring_count, triangle_count;
    contour *rings;         /* each has the material on its left */
    plane_point *triangles; /* [triangles][3], anticlockwise, on the corners of the rings */
} cut_shape;

/* It has triangles only if they are asked for. */
cut_shape shape_cut(arena *a, const geos_library *geos, contour outline, const contour *openings,
                    int opening_count, bool triangulate);

/* The unit vector from one convex contour towards another, where their edges are nearest. */
plane_point shape_direction_between(contour from, contour to);
/* How far `to` lies beyond `from` along a unit vector. Along the direction between them it is their
 * distance, or at most 0 if they overlap. Along any other it is no more. */
double shape_separation(contour from, contour to, plane_point along);

static inline double shape_gap(contour a, contour b) {
    return shape_separation(a, b, shape_direction_between(a, b));
}

#endif
