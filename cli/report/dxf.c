/* A design's links as flat parts at true scale, in DXF release 12, which every cutter reads.
 * Each part is turned to lie along x, never mirrored, and set above the one before. */
#include "cli/output/decimal.h"
#include "cli/report/exhibit.h"
#include "cli/report/text.h"

/* A slider's block is as wide as a link, and this many times as long. */
#define BLOCK_LENGTH 2.0

static const struct {
    const char *name;
    int colour;
} layers[] = {{"OUTLINE", 7}, {"HOLES", 1}, {"MARKS", 3}};

enum { OUTLINE, HOLES, MARKS };

typedef struct sheet {
    buffer *to;
    const exhibit *exhibit;
    double hole, width;
    point origin, turn,
        shift;  /* a point p of the part in hand goes to (p - origin) * turn + shift */
    double top; /* of the parts so far */
} sheet;

/* ---- Entities ---- */

static void put_number(buffer *to, int code, double value) {
    char text[DECIMAL_BYTES + 1];
    *decimal_double(text, value + 0.0) = '\0';
    buffer_print(to, "%3d\n%s\n", code, text);
}

static void put_point(buffer *to, int code, point p) {
    put_number(to, code, creal(p));
    put_number(to, code + 10, cimag(p));
    put_number(to, code + 20, 0);
}

static void begin_entity(buffer *to, const char *type, int layer) {
    buffer_print(to, "  0\n%s\n  8\n%s\n", type, layers[layer].name);
}

static void begin_loop(buffer *to, int layer) {
    begin_entity(to, "POLYLINE", layer);
    buffer_print(to, " 66\n1\n 70\n1\n");
    put_point(to, 10, 0);
}

/* The edge that leaves the vertex is an arc through `sweep` radians. */
static void put_vertex(buffer *to, int layer, point p, double sweep) {
    begin_entity(to, "VERTEX", layer);
    put_point(to, 10, p);
    if (sweep != 0)
        put_number(to, 42, tan(sweep / 4));
}

static void put_polygon(buffer *to, int layer, const point *corners, int count) {
    begin_loop(to, layer);
    for (int i = 0; i < count; i++)
        put_vertex(to, layer, corners[i], 0);
    begin_entity(to, "SEQEND", layer);
}

static void put_circle(buffer *to, int layer, point centre, double diameter) {
    begin_entity(to, "CIRCLE", layer);
    put_point(to, 10, centre);
    put_number(to, 40, diameter / 2);
}

static void put_line(buffer *to, point from, point end) {
    begin_entity(to, "LINE", MARKS);
    put_point(to, 10, from);
    put_point(to, 11, end);
}

static void put_text(buffer *to, point at, double height, const char *text) {
    begin_entity(to, "TEXT", MARKS);
    put_point(to, 10, at);
    put_number(to, 40, height);
    buffer_print(to, "  1\n");
    append_dxf_text(to, text);
    buffer_print(to, "\n");
}

/* The outline at a distance `radius` round a convex polygon. */
static void put_rounded(buffer *to, const point *hull, int count, double radius) {
    if (count == 1) {
        put_circle(to, OUTLINE, hull[0], 2 * radius);
        return;
    }
    begin_loop(to, OUTLINE);
    for (int i = 0; i < count; i++) {
        const point in = hull[i] - hull[(i + count - 1) % count];
        const point out = hull[(i + 1) % count] - hull[i];
        put_vertex(to, OUTLINE, hull[i] - I * radius * in / cabs(in), fabs(carg(out / in)));
        put_vertex(to, OUTLINE, hull[i] - I * radius * out / cabs(out), 0);
    }
    begin_entity(to, "SEQEND", OUTLINE);
}

/* ---- Parts ---- */

static point on_sheet(const sheet *s, point p) {
    return (p - s->origin) * s->turn + s->shift;
}

static bool is_guide(const sheet *s, int link, int joint) {
    return joint_link(s->exhibit->setting, joint, 0) == link;
}

/* A slider's slot in its guide, or its block. */
static void slider_corners(const sheet *s, int link, int joint, point corners[4]) {
    point ends[2] = {exhibit_place(s->exhibit, 0, joint), exhibit_place(s->exhibit, 0, joint)};
    if (is_guide(s, link, joint))
        exhibit_travel(s->exhibit, joint, ends);
    const point half = exhibit_direction(s->exhibit, 0, joint) * s->width / 2;
    corners[0] = on_sheet(s, ends[0] - (BLOCK_LENGTH + I) * half);
    corners[1] = on_sheet(s, ends[1] + (BLOCK_LENGTH - I) * half);
    corners[2] = on_sheet(s, ends[1] + (BLOCK_LENGTH + I) * half);
    corners[3] = on_sheet(s, ends[0] - (BLOCK_LENGTH - I) * half);
}

static bool holds_tracer(const exhibit *e, int link) {
    return e->setting->links[link].carries_task && e->motion->pose;
}

/* The slider of a link that is nothing but a block with a pin through it; or -1. */
static int bare_block(const sheet *s, int link) {
    const exhibit *e = s->exhibit;
    const lockstep_link *l = &e->setting->links[link];
    int slider = -1;
    for (int i = 0; i < l->joint_count; i++) {
        if (!lockstep_system_slides(e->setting->system, l->joints[i]))
            continue;
        if (slider >= 0 || is_guide(s, link, l->joints[i]))
            return -1;
        slider = l->joints[i];
    }
    const bool bare = slider >= 0 && exhibit_neighbour(e, link, slider) < 0;
    return bare && !holds_tracer(e, link) ? slider : -1;
}

/* The points that the part must surround. Returns how many. */
static int part_points(const sheet *s, int link, point *points) {
    const exhibit *e = s->exhibit;
    const lockstep_link *l = &e->setting->links[link];
    int count = 0;
    for (int i = 0; i < l->joint_count; i++) {
        if (lockstep_system_slides(e->setting->system, l->joints[i])) {
            slider_corners(s, link, l->joints[i], points + count);
            count += 4;
        } else {
            points[count++] = on_sheet(s, exhibit_place(e, 0, l->joints[i]));
        }
    }
    if (holds_tracer(e, link))
        points[count++] = on_sheet(s, exhibit_tracer(e, 0));
    return count;
}

/* Lays the link's slider, or else its longest span between joints, along x. */
static void turn_part(sheet *s, int link) {
    const exhibit *e = s->exhibit;
    const lockstep_link *l = &e->setting->links[link];
    point along = 0;
    for (int i = 0; i < l->joint_count; i++) {
        if (lockstep_system_slides(e->setting->system, l->joints[i])) {
            along = exhibit_direction(e, 0, l->joints[i]);
            break;
        }
        for (int before = 0; before < i; before++) {
            const point span =
                exhibit_place(e, 0, l->joints[i]) - exhibit_place(e, 0, l->joints[before]);
            along = cabs(span) > cabs(along) ? span : along;
        }
    }
    s->origin = exhibit_place(e, 0, l->joints[0]);
    s->turn = along == 0 ? 1 : conj(along) / cabs(along);
    s->shift = 0;
}

static void put_label(const sheet *s, point at, const char *text) {
    put_text(s->to, at + s->hole * CMPLX(0.65, -0.3), 0.6 * s->hole, text);
}

/* A cross, with one arm `reach` times as long as the others. */
static void put_cross(const sheet *s, point at, point along, double reach) {
    const point arm = along * s->turn * s->hole / 2;
    put_line(s->to, at - arm, at + reach * arm);
    put_line(s->to, at - I * arm, at + I * arm);
}

static void put_features(const sheet *s, int link) {
    const exhibit *e = s->exhibit;
    const lockstep_link *l = &e->setting->links[link];
    for (int i = 0; i < l->joint_count; i++) {
        const int joint = l->joints[i];
        point at = on_sheet(s, exhibit_place(e, 0, joint)), corners[4];
        if (lockstep_system_slides(e->setting->system, joint)) {
            if (bare_block(s, link) >= 0)
                continue;
            slider_corners(s, link, joint, corners);
            put_polygon(s->to, is_guide(s, link, joint) ? HOLES : MARKS, corners, 4);
            at = corners[3] + I * s->hole / 2;
        } else if (joint_is_pin(e->setting, joint)) {
            put_circle(s->to, HOLES, at, s->hole);
        } else {
            put_cross(s, at, conj(s->turn), 1);
        }
        put_label(s, at, joint_name(e->setting, joint));
    }
    if (holds_tracer(e, link)) {
        const bool angled = !isnan(task_cell(e->setting, e->task, 0, e->setting->angle));
        put_cross(s, on_sheet(s, exhibit_tracer(e, 0)), cexp(I * e->motion->pose[2] / DEGREES),
                  angled ? 2.5 : 1);
    }
}

static void put_part(sheet *s, int link) {
    const setting *all = s->exhibit->setting;
    point *points = allocate(4 * (size_t)all->links[link].joint_count + 1, sizeof *points);
    turn_part(s, link);
    box extent = EMPTY_BOX;
    for (int i = 0, count = part_points(s, link, points); i < count; i++)
        box_include(&extent, points[i]);
    s->shift = CMPLX(s->width / 2 - extent.left, s->top + s->width / 2 - extent.bottom);
    s->top += extent.top - extent.bottom + s->width;

    const int block = bare_block(s, link);
    if (block >= 0) {
        slider_corners(s, link, block, points);
        put_polygon(s->to, OUTLINE, points, 4);
    } else {
        put_rounded(s->to, points, convex_hull(points, part_points(s, link, points)), s->width / 2);
    }
    put_features(s, link);
    put_text(s->to, CMPLX(0, s->top + s->hole / 2), s->hole, all->link_names[link]);
    s->top += s->hole * 1.5 + s->width / 2;
    release(points);
}

/* ---- Sizes ---- */

/* The least distance between two holes of one part. */
static double closest_holes(const exhibit *e) {
    double closest = INFINITY;
    for (int k = 0; k < e->setting->link_count; k++) {
        const lockstep_link *l = &e->setting->links[k];
        for (int i = 0; i < l->joint_count; i++)
            for (int before = 0; before < i; before++) {
                const int a = l->joints[i], b = l->joints[before];
                const double span = cabs(exhibit_place(e, 0, a) - exhibit_place(e, 0, b));
                if (joint_is_pin(e->setting, a) && joint_is_pin(e->setting, b) && span > 0)
                    closest = fmin(closest, span);
            }
    }
    return closest;
}

/* The largest of 1, 2 and 5 times a power of ten that is at most `size`. */
static double round_size(double size) {
    const double decade = pow(10, floor(log10(size)));
    return decade * (size >= 5 * decade ? 5 : size >= 2 * decade ? 2 : 1);
}

static double hole_diameter(const exhibit *e) {
    const setting *s = e->setting;
    if (s->hole > 0)
        return s->hole;
    return round_size(
        fmin(closest_holes(e) / 4, s->width > 0 ? s->width / 2 : box_size(e->near) / 40));
}

void export_check_holes(const exhibit *e) {
    if (hole_diameter(e) >= closest_holes(e))
        warning("holes of diameter %g run into each other: two on one link are %.4g apart",
                hole_diameter(e), closest_holes(e));
}

/* DXF's number for a unit of length, or 0 for none. */
static int unit_code(const char *unit) {
    static const char *const names[] = {
        [1] = "in", [2] = "ft", [4] = "mm", [5] = "cm", [6] = "m", [13] = "um"};
    for (int i = 0; unit && i < (int)LENGTH(names); i++)
        if (names[i] && strcmp(unit, names[i]) == 0)
            return i;
    return 0;
}

void export_dxf(buffer *to, const exhibit *e) {
    sheet s = {.to = to, .exhibit = e, .hole = hole_diameter(e)};
    s.width = e->setting->width > 0 ? e->setting->width : 3 * s.hole;
    buffer_print(to, "  0\nSECTION\n  2\nHEADER\n  9\n$ACADVER\n  1\nAC1009\n");
    buffer_print(to, "  9\n$INSUNITS\n 70\n%d\n  0\nENDSEC\n", unit_code(e->setting->unit));
    buffer_print(to, "  0\nSECTION\n  2\nTABLES\n  0\nTABLE\n  2\nLTYPE\n 70\n1\n"
                     "  0\nLTYPE\n  2\nCONTINUOUS\n 70\n0\n  3\nSolid\n 72\n65\n 73\n0\n 40\n0\n"
                     "  0\nENDTAB\n");
    buffer_print(to, "  0\nTABLE\n  2\nLAYER\n 70\n%zu\n", LENGTH(layers));
    for (size_t i = 0; i < LENGTH(layers); i++)
        buffer_print(to, "  0\nLAYER\n  2\n%s\n 70\n0\n 62\n%d\n  6\nCONTINUOUS\n", layers[i].name,
                     layers[i].colour);
    buffer_print(to, "  0\nENDTAB\n  0\nENDSEC\n  0\nSECTION\n  2\nENTITIES\n");
    for (int link = 0; link < e->setting->link_count; link++)
        put_part(&s, link);
    buffer_print(to, "  0\nENDSEC\n  0\nEOF\n");
}
