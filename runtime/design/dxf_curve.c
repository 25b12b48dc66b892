/* The one polyline of a DXF file, in its light form or its older one. The file is a list of pairs
 * of lines: a code, and a value whose meaning the code gives. */
#include "runtime/design/drawing.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CODE_ENTITY = 0, CODE_NAME = 2, CODE_VARIABLE = 9, CODE_X = 10, CODE_Y = 20, CODE_Z = 30 };
enum {
    CODE_BULGE = 42,
    CODE_INVISIBLE = 60,
    CODE_ON_PAPER = 67,
    CODE_FLAGS = 70,
    CODE_NORMAL_Z = 230
};
enum { POLYLINE_CLOSED = 1, POLYLINE_MESHES = 16 | 64, VERTEX_OF_SPLINE_FRAME = 16 };

/* A polyline is level if its heights differ by no more than this share of its extent. */
#define LEVEL_TO_ROUNDING 1e-6

typedef struct dxf_vertex {
    double x, y, z, bulge; /* the last is the tangent of a quarter of the arc that begins here */
    int flags;
} dxf_vertex;

typedef struct dxf_reading {
    char section[16], entity[16]; /* the second is a header's variable there */
    dxf_vertex *vertices;
    int count, polylines, flags, units;
    bool mirrored; /* it is drawn on the back of the plane */
    bool hidden; /* the entity is invisible, or belongs to a sheet's layout and not to the model */
} dxf_reading;

static char *next_trimmed(line_reader *file, char *to, size_t room) {
    size_t length;
    const char *line = lines_next(file, &length);
    if (!line)
        return NULL;
    snprintf(to, room, "%.*s", (int)(length < room ? length : room), line);
    char *start = to + strspn(to, " \t");
    start[strcspn(start, " \t")] = '\0';
    return start;
}

static double number_of(arena *a, const line_reader *file, const char *word) {
    char *end;
    const double value = strtod(word, &end);
    if (*end || end == word || !(fabs(value) < 1e100))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s:%" PRIu64 ": '%s' is not a number", file->name,
                   file->at.line, word);
    return value;
}

static bool is_other_shape(const char *entity) {
    static const char *const shapes[] = {"LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "INSERT"};
    bool found = false;
    for (size_t i = 0; i < LENGTH(shapes); i++)
        found |= strcmp(entity, shapes[i]) == 0;
    return found;
}

/* Counts an entity once it has ended, since only then is it known to be drawn. */
static void end_entity(arena *a, dxf_reading *r, drawn_curve *curve) {
    if (strcmp(r->section, "ENTITIES") != 0 || r->hidden)
        return;
    r->polylines += strcmp(r->entity, "LWPOLYLINE") == 0 || strcmp(r->entity, "POLYLINE") == 0;
    if (is_other_shape(r->entity))
        curve_pass_over(a, curve, r->entity);
}

static void take_pair(arena *a, dxf_reading *r, const line_reader *file, double code,
                      const char *value) {
    if (code == CODE_ENTITY && strcmp(value, "VERTEX") != 0)
        r->hidden = false;
    if ((code == CODE_INVISIBLE || code == CODE_ON_PAPER) && strcmp(r->entity, "VERTEX") != 0)
        r->hidden |= strcmp(value, "1") == 0;
    const bool drawn = strcmp(r->section, "ENTITIES") == 0 && !r->hidden;
    if (code == CODE_ENTITY || code == CODE_VARIABLE)
        snprintf(r->entity, sizeof r->entity, "%s", value);
    else if (code == CODE_NAME && strcmp(r->entity, "SECTION") == 0)
        snprintf(r->section, sizeof r->section, "%s", value);
    const bool light = drawn && strcmp(r->entity, "LWPOLYLINE") == 0,
               whole = light || (drawn && strcmp(r->entity, "POLYLINE") == 0),
               vertex = light || (drawn && strcmp(r->entity, "VERTEX") == 0);
    if (vertex && code == (light ? CODE_X : CODE_ENTITY))
        APPEND(file->arena, r->vertices, r->count);
    dxf_vertex *last = vertex && r->count ? &r->vertices[r->count - 1] : NULL;
    int *flags = whole                            ? &r->flags
                 : last                           ? &last->flags
                 : strcmp(r->entity, "$INSUNITS") ? NULL
                                                  : &r->units;
    if (last && (code == CODE_X || code == CODE_Y || code == CODE_Z || code == CODE_BULGE))
        *(code == CODE_X   ? &last->x
          : code == CODE_Y ? &last->y
          : code == CODE_Z ? &last->z
                           : &last->bulge) = number_of(a, file, value);
    else if (flags && code == CODE_FLAGS)
        *flags = (int)fmod(fabs(number_of(a, file, value)), 1 << 16);
    else if (whole && code == CODE_NORMAL_Z)
        r->mirrored = number_of(a, file, value) < 0;
}

/* The points after `from`, up to `to`. */
static void add_segment(arena *a, drawn_curve *curve, const dxf_vertex *from,
                        const dxf_vertex *to) {
    const double complex start = CMPLX(from->x, from->y), chord = CMPLX(to->x, to->y) - start;
    const double half = 2 * atan(from->bulge);
    for (int i = 1; half != 0 && i < CURVE_CHORDS; i++) {
        const double part = half * i / CURVE_CHORDS;
        curve_add(a, curve, start + chord * sin(part) / sin(half) * cexp(I * (part - half)));
    }
    curve_add(a, curve, start + chord);
}

static void check_flat(arena *a, const dxf_reading *r, const char *name) {
    double extent = 0, rise = 0;
    for (const dxf_vertex *v = r->vertices; r->count && v < r->vertices + r->count; v++) {
        extent = fmax(extent, hypot(v->x - r->vertices->x, v->y - r->vertices->y));
        rise = fmax(rise, fabs(v->z - r->vertices->z));
    }
    if (r->flags & POLYLINE_MESHES)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: its polyline is a mesh, and a task is a curve",
                   name);
    if (rise > LEVEL_TO_ROUNDING * extent)
        arena_fail(a, LOCKSTEP_BAD_INPUT,
                   "%s: the polyline's z changes by %g, and a task lies in the xy plane. Turn it "
                   "into that plane, or flatten it",
                   name, rise);
}

void dxf_read(arena *a, drawn_curve *curve, line_reader *file) {
    static const char *const units[] = {[1] = "in", [2] = "ft", [4] = "mm", [5] = "cm", [6] = "m"};
    dxf_reading r = {0};
    char line[64];
    for (const char *word;
         strcmp(r.entity, "EOF") != 0 && (word = next_trimmed(file, line, sizeof line));) {
        const double code = number_of(a, file, word);
        word = next_trimmed(file, line, sizeof line);
        if (code == CODE_ENTITY)
            end_entity(a, &r, curve);
        take_pair(a, &r, file, code, word ? word : "");
    }
    if (strcmp(r.entity, "EOF") != 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s is cut short: it does not end with EOF", file->name);
    if (r.polylines != 1)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s has %d polylines, and a task is exactly one. %s",
                   file->name, r.polylines,
                   r.polylines ? "Delete the others" : "Join its lines, arcs and splines into one");
    check_flat(a, &r, file->name);
    const dxf_vertex *first = NULL, *before = NULL;
    for (int i = 0; i < r.count; i++) {
        if (r.vertices[i].flags & VERTEX_OF_SPLINE_FRAME)
            continue;
        first = first ? first : &r.vertices[i];
        add_segment(a, curve, before ? before : &(dxf_vertex){0}, &r.vertices[i]);
        before = &r.vertices[i];
    }
    curve->closed = first && r.flags & POLYLINE_CLOSED;
    if (curve->closed)
        add_segment(a, curve, before, first);
    for (int i = 0; r.mirrored && i < curve->count; i++)
        curve->points[i] = -conj(curve->points[i]);
    curve->unit = r.units < (int)LENGTH(units) ? units[r.units] : NULL;
}
