/* A design's links as flat parts at true scale, in DXF release 12, which every cutter reads.
 * Each part is turned to lie along x, never mirrored, and set above the one before. */
#include "runtime/export/escape.h"
#include "runtime/export/export.h"
#include "support/decimal.h"
#include "support/notes.h"

#include <string.h>

/* A slider's block is as wide as a link, and this many times as long. */
#define BLOCK_LENGTH 2.0

static const struct {
    const char *name;
    int colour;
} layers[] = {{"OUTLINE", 7}, {"HOLES", 1}, {"MARKS", 3}};

enum { OUTLINE, HOLES, MARKS };

typedef struct dxf_sheet {
    text *to;
    const design_view *view;
    double hole, width;
    /* A point p of the part in hand goes to (p - origin) * turn + shift. */
    plane_point origin, turn, shift;
    double top; /* of the parts so far */
} dxf_sheet;

/* ---- Entities ---- */

static void put_number(text *to, int code, double value) {
    char digits[LOCKSTEP_NUMBER_BYTES + 1];
    *decimal_double(digits, value + 0.0) = '\0';
    text_print(to, "%3d\n%s\n", code, digits);
}

static void put_point(text *to, int code, plane_point p) {
    put_number(to, code, creal(p));
    put_number(to, code + 10, cimag(p));
    put_number(to, code + 20, 0);
}

static void begin_entity(text *to, const char *type, int layer) {
    text_print(to, "  0\n%s\n  8\n%s\n", type, layers[layer].name);
}

static void begin_loop(text *to, int layer) {
    begin_entity(to, "POLYLINE", layer);
    text_print(to, " 66\n1\n 70\n1\n");
    put_point(to, 10, 0);
}

/* The edge that leaves the vertex is an arc through `sweep` radians. */
static void put_vertex(text *to, int layer, plane_point p, double sweep) {
    begin_entity(to, "VERTEX", layer);
    put_point(to, 10, p);
    if (sweep != 0)
        put_number(to, 42, tan(sweep / 4));
}

static void put_polygon(text *to, int layer, const plane_point *corners, int count) {
    begin_loop(to, layer);
    for (int i = 0; i < count; i++)
        put_vertex(to, layer, corners[i], 0);
    begin_entity(to, "SEQEND", layer);
}

static void put_circle(text *to, int layer, plane_point centre, double diameter) {
    begin_entity(to, "CIRCLE", layer);
    put_point(to, 10, centre);
    put_number(to, 40, diameter / 2);
}

static void put_line(text *to, plane_point from, plane_point end) {
    begin_entity(to, "LINE", MARKS);
    put_point(to, 10, from);
    put_point(to, 11, end);
}

static void put_text(text *to, plane_point at, double height, const char *words) {
    begin_entity(to, "TEXT", MARKS);
    put_point(to, 10, at);
    put_number(to, 40, height);
    text_print(to, "  1\n");
    append_dxf_text(to, words);
    text_print(to, "\n");
}

/* The outline at a distance `radius` round a convex polygon. */
static void put_rounded(text *to, const plane_point *hull, int count, double radius) {
    if (count == 1) {
        put_circle(to, OUTLINE, hull[0], 2 * radius);
        return;
    }
    begin_loop(to, OUTLINE);
    for (int i = 0; i < count; i++) {
        const plane_point in = hull[i] - hull[(i + count - 1) % count];
        const plane_point out = hull[(i + 1) % count] - hull[i];
        put_vertex(to, OUTLINE, hull[i] - I * radius * in / cabs(in), fabs(carg(out / in)));
        put_vertex(to, OUTLINE, hull[i] - I * radius * out / cabs(out), 0);
    }
    begin_entity(to, "SEQEND", OUTLINE);
}

/* ---- Parts ---- */

static plane_point on_sheet(const dxf_sheet *s, plane_point p) {
    return (p - s->origin) * s->turn + s->shift;
}

static bool is_guide(const dxf_sheet *s, int link, int joint) {
    return joint_link(s->view->linkage, joint, 0) == link;
}

/* A slider's slot in its guide, or its block. */
static void slider_corners(const dxf_sheet *s, int link, int joint, plane_point corners[4]) {
    plane_point ends[2] = {view_place(s->view, 0, joint), view_place(s->view, 0, joint)};
    if (is_guide(s, link, joint))
        view_travel(s->view, joint, ends);
    const plane_point half = view_direction(s->view, 0, joint) * s->width / 2;
    corners[0] = on_sheet(s, ends[0] - (BLOCK_LENGTH + I) * half);
    corners[1] = on_sheet(s, ends[1] + (BLOCK_LENGTH - I) * half);
    corners[2] = on_sheet(s, ends[1] + (BLOCK_LENGTH + I) * half);
    corners[3] = on_sheet(s, ends[0] - (BLOCK_LENGTH - I) * half);
}

static bool holds_tracer(const design_view *v, int link) {
    return v->linkage->links[link].carries_task && v->motion->pose;
}

/* The slider of a link that is nothing but a block with a pin through it; or -1. */
static int bare_block(const dxf_sheet *s, int link) {
    const design_view *v = s->view;
    const model_link *l = &v->linkage->links[link];
    int slider = -1;
    for (int i = 0; i < l->joint_count; i++) {
        if (!joint_is_slider(v->linkage, l->joints[i]))
            continue;
        if (slider >= 0 || is_guide(s, link, l->joints[i]))
            return -1;
        slider = l->joints[i];
    }
    const bool bare = slider >= 0 && view_neighbour(v, link, slider) < 0;
    return bare && !holds_tracer(v, link) ? slider : -1;
}

/* The points that the part must surround. Returns how many. */
static int part_points(const dxf_sheet *s, int link, plane_point *points) {
    const design_view *v = s->view;
    const model_link *l = &v->linkage->links[link];
    int count = 0;
    for (int i = 0; i < l->joint_count; i++) {
        if (joint_is_slider(v->linkage, l->joints[i])) {
            slider_corners(s, link, l->joints[i], points + count);
            count += 4;
        } else {
            points[count++] = on_sheet(s, view_place(v, 0, l->joints[i]));
        }
    }
    if (holds_tracer(v, link))
        points[count++] = on_sheet(s, view_tracer(v, 0));
    return count;
}

/* Lays the link's slider, or else its longest span between joints, along x. */
static void turn_part(dxf_sheet *s, int link) {
    const design_view *v = s->view;
    const model_link *l = &v->linkage->links[link];
    plane_point along = 0;
    for (int i = 0; i < l->joint_count; i++) {
        if (joint_is_slider(v->linkage, l->joints[i])) {
            along = view_direction(v, 0, l->joints[i]);
            break;
        }
        for (int before = 0; before < i; before++) {
            const plane_point span =
                view_place(v, 0, l->joints[i]) - view_place(v, 0, l->joints[before]);
            along = cabs(span) > cabs(along) ? span : along;
        }
    }
    s->origin = view_place(v, 0, l->joints[0]);
    s->turn = along == 0 ? 1 : conj(along) / cabs(along);
    s->shift = 0;
}

static void put_label(const dxf_sheet *s, plane_point at, const char *words) {
    put_text(s->to, at + s->hole * CMPLX(0.65, -0.3), 0.6 * s->hole, words);
}

/* A cross, with one arm `reach` times as long as the others. */
static void put_cross(const dxf_sheet *s, plane_point at, plane_point along, double reach) {
    const plane_point arm = along * s->turn * s->hole / 2;
    put_line(s->to, at - arm, at + reach * arm);
    put_line(s->to, at - I * arm, at + I * arm);
}

static void put_features(const dxf_sheet *s, int link) {
    const design_view *v = s->view;
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; i < l->joint_count; i++) {
        const int joint = l->joints[i];
        plane_point at = on_sheet(s, view_place(v, 0, joint)), corners[4];
        if (joint_is_slider(v->linkage, joint)) {
            if (bare_block(s, link) >= 0)
                continue;
            slider_corners(s, link, joint, corners);
            put_polygon(s->to, is_guide(s, link, joint) ? HOLES : MARKS, corners, 4);
            at = corners[3] + I * s->hole / 2;
        } else if (joint_is_pin(v->linkage, joint)) {
            put_circle(s->to, HOLES, at, s->hole);
        } else {
            put_cross(s, at, conj(s->turn), 1);
        }
        put_label(s, at, joint_name(v->linkage, joint));
    }
    if (holds_tracer(v, link)) {
        const bool angled = !isnan(task_cell(v->linkage, v->task, 0, v->linkage->angle));
        put_cross(s, on_sheet(s, view_tracer(v, 0)),
                  cexp(I * v->motion->pose[2] / DEGREES_PER_RADIAN), angled ? 2.5 : 1);
    }
}

static void put_part(dxf_sheet *s, int link) {
    const linkage_view *all = s->view->linkage;
    plane_point *points = NEW(s->to->arena, plane_point, 4 * all->links[link].joint_count + 1);
    turn_part(s, link);
    bounding_box extent = EMPTY_BOX;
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
}

/* ---- Sizes ---- */

/* The least distance between two holes of one part. */
static double closest_holes(const design_view *v) {
    double closest = INFINITY;
    for (int k = 0; k < v->linkage->link_count; k++) {
        const model_link *l = &v->linkage->links[k];
        for (int i = 0; i < l->joint_count; i++)
            for (int before = 0; before < i; before++) {
                const int a = l->joints[i], b = l->joints[before];
                const double span = cabs(view_place(v, 0, a) - view_place(v, 0, b));
                if (joint_is_pin(v->linkage, a) && joint_is_pin(v->linkage, b) && span > 0)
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

static double hole_diameter(const design_view *v) {
    const export_settings *s = v->linkage->settings;
    if (s->hole > 0)
        return s->hole;
    return round_size(
        fmin(closest_holes(v) / 4, s->width > 0 ? s->width / 2 : box_size(v->near) / 40));
}

void export_check_holes(const design_view *v, const lockstep_listener *listener) {
    if (hole_diameter(v) >= closest_holes(v))
        listener_tell(listener, true,
                      "holes of diameter %g run into each other: two on one link are %.4g apart",
                      hole_diameter(v), closest_holes(v));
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

void export_dxf(text *to, const design_view *v) {
    dxf_sheet s = {.to = to, .view = v, .hole = hole_diameter(v)};
    s.width = v->linkage->settings->width > 0 ? v->linkage->settings->width : 3 * s.hole;
    text_print(to, "  0\nSECTION\n  2\nHEADER\n  9\n$ACADVER\n  1\nAC1009\n");
    text_print(to, "  9\n$INSUNITS\n 70\n%d\n  0\nENDSEC\n", unit_code(v->linkage->settings->unit));
    text_print(to, "  0\nSECTION\n  2\nTABLES\n  0\nTABLE\n  2\nLTYPE\n 70\n1\n"
                   "  0\nLTYPE\n  2\nCONTINUOUS\n 70\n0\n  3\nSolid\n 72\n65\n 73\n0\n 40\n0\n"
                   "  0\nENDTAB\n");
    text_print(to, "  0\nTABLE\n  2\nLAYER\n 70\n%zu\n", LENGTH(layers));
    for (size_t i = 0; i < LENGTH(layers); i++)
        text_print(to, "  0\nLAYER\n  2\n%s\n 70\n0\n 62\n%d\n  6\nCONTINUOUS\n", layers[i].name,
                   layers[i].colour);
    text_print(to, "  0\nENDTAB\n  0\nENDSEC\n  0\nSECTION\n  2\nENTITIES\n");
    for (int link = 0; link < v->linkage->link_count; link++)
        put_part(&s, link);
    text_print(to, "  0\nENDSEC\n  0\nEOF\n");
}
