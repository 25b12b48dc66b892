#include "runtime/export/shapes.h"

#include "runtime/export/geos_library.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Sides to a quarter of a circle. They stray from it by 0.12% of its radius. */
enum { QUARTER_SIDES = 16 };

/* Triangles that tile a polygon have its area, but for this share of rounding. */
#define AREA_ROUNDING 1e-9

/* ---- GEOS's objects, owned by an arena ---- */

/* GEOS returns from a failure and reports it here, so no jump ever crosses its frames. */
typedef struct geos_session {
    arena *arena;
    const geos_library *geos;
    GEOSContextHandle_t handle;
    char message[160];
} geos_session;

#define CALL(s, name, ...) (s)->geos->GEOS##name##_r((s)->handle, __VA_ARGS__)

static void keep_message(const char *message, void *session) {
    geos_session *s = session;
    snprintf(s->message, sizeof s->message, "%s", message);
}

static bool ran_out_of_memory(const geos_session *s) {
    return strstr(s->message, "bad_alloc") != NULL;
}

static void check(const geos_session *s, bool done) {
    if (!done && ran_out_of_memory(s))
        arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    if (!done)
        arena_fail(s->arena, LOCKSTEP_FAILED, "GEOS could not work out the shape of a part: %s",
                   s->message);
}

static void finish(void *session) {
    const geos_session *s = session;
    s->geos->GEOS_finish_r(s->handle);
}

/* Freeing its arena, or `parent`, frees all that was made in it. */
static geos_session *session_open(arena *parent, const geos_library *geos) {
    arena *a = arena_child(parent);
    geos_session *s = NEW(a, geos_session, 1);
    *s = (geos_session){a, geos, geos->GEOS_init_r(), ""};
    check(s, s->handle != NULL);
    arena_defer(a, finish, s);
    CALL(s, Context_setErrorMessageHandler, keep_message, s);
    return s;
}

typedef struct geometry_owner {
    const geos_session *session;
    GEOSGeometry *geometry;
} geometry_owner;

static void destroy(void *object) {
    const geometry_owner *owner = object;
    if (owner->geometry)
        CALL(owner->session, Geom_destroy, owner->geometry);
}

/* It is made before its geometry, which would leak if this failed afterwards. */
static GEOSGeometry **new_owner(const geos_session *s) {
    geometry_owner *owner = NEW(s->arena, geometry_owner, 1);
    owner->session = s;
    arena_defer(s->arena, destroy, owner);
    return &owner->geometry;
}

/* ---- To and from contours ---- */

/* The convex hull of the points, turned about the origin. */
static const GEOSGeometry *hull_of(const geos_session *s, contour c, plane_point turn) {
    /* A line needs two points, so the first comes twice. */
    plane_point *points = NEW(s->arena, plane_point, c.count + 1);
    for (int i = 0; i <= c.count; i++)
        points[i] = c.points[i % c.count] * turn;
    GEOSGeometry **line = new_owner(s), **hull = new_owner(s);
    GEOSCoordSequence *sequence =
        CALL(s, CoordSeq_copyFromBuffer, (const double *)points, c.count + 1, false, false);
    check(s, sequence != NULL);
    check(s, (*line = CALL(s, Geom_createLineString, sequence)) != NULL);
    check(s, (*hull = CALL(s, ConvexHull, *line)) != NULL);
    return *hull;
}

static contour read_points(arena *a, const geos_session *s, const GEOSGeometry *line) {
    const GEOSCoordSequence *sequence = line ? CALL(s, Geom_getCoordSeq, line) : NULL;
    unsigned count = 0;
    check(s, sequence && CALL(s, CoordSeq_getSize, sequence, &count) && count > 0);
    const contour c = {(int)count, NEW(a, plane_point, count)};
    check(s, CALL(s, CoordSeq_copyToBuffer, sequence, (double *)c.points, false, false));
    return c;
}

static contour read_ring(arena *a, const geos_session *s, const GEOSGeometry *ring,
                         bool anticlockwise) {
    contour c = read_points(a, s, ring);
    char runs_anticlockwise = 0;
    check(s, CALL(s, CoordSeq_isCCW, CALL(s, Geom_getCoordSeq, ring), &runs_anticlockwise));
    for (int i = 0; runs_anticlockwise != anticlockwise && i < c.count / 2; i++) {
        const plane_point p = c.points[i];
        c.points[i] = c.points[c.count - 1 - i];
        c.points[c.count - 1 - i] = p;
    }
    c.count--;
    return c;
}

contour shape_hull(arena *a, const geos_library *geos, contour points, double radius) {
    const geos_session *s = session_open(a, geos);
    const GEOSGeometry *shape = hull_of(s, points, 1);
    if (radius > 0) {
        GEOSGeometry **grown = new_owner(s);
        check(s, (shape = *grown = CALL(s, Buffer, shape, radius, QUARTER_SIDES)) != NULL);
    }
    const contour c = CALL(s, GeomTypeId, shape) == GEOS_POLYGON
                          ? read_ring(a, s, CALL(s, GetExteriorRing, shape), true)
                          : read_points(a, s, shape);
    arena_free(s->arena);
    return c;
}

/* ---- Cutting ---- */

static void add_rings(arena *a, const geos_session *s, cut_shape *cut, const GEOSGeometry *piece) {
    const contour outer = read_ring(a, s, CALL(s, GetExteriorRing, piece), true);
    *APPEND(a, cut->rings, cut->ring_count) = outer;
    for (int i = 0; i < CALL(s, GetNumInteriorRings, piece); i++) {
        const contour inner = read_ring(a, s, CALL(s, GetInteriorRingN, piece, i), false);
        *APPEND(a, cut->rings, cut->ring_count) = inner;
    }
}

/* Returns whether they tile the shape: by its area, and by Euler's count of their number. */
static bool add_triangles(arena *a, const geos_session *s, cut_shape *cut,
                          const GEOSGeometry *shape) {
    GEOSGeometry **all = new_owner(s);
    *all = CALL(s, ConstrainedDelaunayTriangulation, shape);
    check(s, !ran_out_of_memory(s));
    if (!*all)
        return false;
    cut->triangle_count = CALL(s, GetNumGeometries, *all);
    cut->triangles = NEW(a, plane_point, 3 * cut->triangle_count);
    for (int i = 0; i < cut->triangle_count; i++) {
        const GEOSGeometry *ring = CALL(s, GetExteriorRing, CALL(s, GetGeometryN, *all, i));
        const contour corners = read_ring(s->arena, s, ring, true);
        for (int corner = 0; corner < 3; corner++)
            cut->triangles[3 * i + corner] = corners.points[corner];
    }
    int expected = 2 * cut->ring_count - 4 * cut->piece_count;
    for (int i = 0; i < cut->ring_count; i++)
        expected += cut->rings[i].count;
    double area = 0, tiled = 0;
    check(s, CALL(s, Area, shape, &area) && CALL(s, Area, *all, &tiled));
    return cut->triangle_count == expected && fabs(tiled - area) <= AREA_ROUNDING * area;
}

static void turn_points(plane_point *points, int count, plane_point turn) {
    for (int i = 0; i < count; i++)
        points[i] *= turn;
}

cut_shape shape_cut(arena *a, const geos_library *geos, contour outline, const contour *openings,
                    int opening_count, bool triangulate) {
    /* Before 3.12, GEOS may join holes to their outline wrongly, which depends on how they lie
     * along its axes. So a shape that comes out wrong is turned and tried again. */
    static const plane_point turns[] = {1, I, -1, -I, 0.8 + 0.6 * I, -0.28 + 0.96 * I};
    for (size_t attempt = 0; attempt < LENGTH(turns); attempt++) {
        const geos_session *s = session_open(a, geos);
        const GEOSGeometry *shape = hull_of(s, outline, turns[attempt]);
        for (int i = 0; i < opening_count; i++) {
            const GEOSGeometry *opening = hull_of(s, openings[i], turns[attempt]);
            GEOSGeometry **rest = new_owner(s);
            check(s, (shape = *rest = CALL(s, Difference, shape, opening)) != NULL);
        }
        cut_shape cut = {.piece_count =
                             CALL(s, isEmpty, shape) ? 0 : CALL(s, GetNumGeometries, shape)};
        for (int i = 0; i < cut.piece_count; i++)
            add_rings(a, s, &cut, CALL(s, GetGeometryN, shape, i));
        const bool done = !triangulate || !cut.piece_count || add_triangles(a, s, &cut, shape);
        arena_free(s->arena);
        for (int i = 0; i < cut.ring_count; i++)
            turn_points(cut.rings[i].points, cut.rings[i].count, conj(turns[attempt]));
        turn_points(cut.triangles, 3 * cut.triangle_count, conj(turns[attempt]));
        if (done)
            return cut;
    }
    arena_fail(a, LOCKSTEP_FAILED, "GEOS could not divide a part into triangles");
}

/* ---- Distances ----
 *
 * GEOS has the distance too, but not the direction that bounds it between two samples of a motion.
 */

static double dot(plane_point a, plane_point b) {
    return creal(a) * creal(b) + cimag(a) * cimag(b);
}

/* The shortest vector from an edge of one contour to a corner of the other. */
static plane_point shortest_reach(contour edges, contour corners) {
    plane_point best = corners.points[0] - edges.points[0];
    for (int i = 0; i < edges.count; i++) {
        const plane_point edge = edges.points[(i + 1) % edges.count] - edges.points[i];
        const double length2 = dot(edge, edge);
        for (int j = 0; j < corners.count; j++) {
            plane_point reach = corners.points[j] - edges.points[i];
            const double along = dot(reach, edge);
            if (along > 0)
                reach -= along < length2 ? along / length2 * edge : edge;
            best = dot(reach, reach) < dot(best, best) ? reach : best;
        }
    }
    return best;
}

plane_point shape_direction_between(contour from, contour to) {
    const plane_point forth = shortest_reach(from, to), back = -shortest_reach(to, from);
    const plane_point best = dot(forth, forth) <= dot(back, back) ? forth : back;
    return best == 0 ? 1 : best / sqrt(dot(best, best));
}

double shape_separation(contour from, contour to, plane_point along) {
    double front = -INFINITY, rear = INFINITY;
    for (int i = 0; i < from.count; i++)
        front = fmax(front, dot(from.points[i] - from.points[0], along));
    for (int i = 0; i < to.count; i++)
        rear = fmin(rear, dot(to.points[i] - from.points[0], along));
    return rear - front;
}
