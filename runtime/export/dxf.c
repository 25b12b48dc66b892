/* A design's links as flat parts at true scale, in DXF release 12, which every cutter reads.
 * Each part is turned to lie along x, never mirrored, and set above the one before. To their right
 * they are shown assembled. */
#include "runtime/export/escape.h"
#include "runtime/export/export.h"
#include "runtime/export/layers.h"
#include "support/decimal.h"

#include <string.h>

static const struct {
    const char *name;
    int colour;
} layers[] = {{"OUTLINE", 7}, {"HOLES", 1}, {"MARKS", 3}, {"ASSEMBLY", 5}};

enum { OUTLINE, HOLES, MARKS, ASSEMBLY };

typedef struct dxf_sheet {
    text *to;
    const layered_design *design;
    const part_set *set;
    plane_point turn, shift; /* a point p of the part in hand goes to p * turn + shift */
    double top, right;       /* of the parts so far, with their labels */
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

static void put_text(text *to, int layer, plane_point at, double height, const char *words) {
    begin_entity(to, "TEXT", layer);
    put_point(to, 10, at);
    put_number(to, 40, height);
    text_print(to, "  1\n");
    append_dxf_text(to, words);
    text_print(to, "\n");
}

/* ---- Shapes ---- */

static plane_point on_sheet(const dxf_sheet *s, plane_point p) {
    return p * s->turn + s->shift;
}

static void put_rectangle(const dxf_sheet *s, int layer, const plane_point corners[4]) {
    begin_loop(s->to, layer);
    for (int i = 0; i < 4; i++)
        put_vertex(s->to, layer, on_sheet(s, corners[i]), 0);
    begin_entity(s->to, "SEQEND", layer);
}

/* The corner of the core round which a vertex of the outline lies. */
static plane_point centre_of(const flat_part *p, int vertex) {
    const plane_point at = p->outline.points[vertex % p->outline.count];
    plane_point nearest = p->core.points[0];
    for (int i = 1; i < p->core.count; i++)
        nearest = cabs(p->core.points[i] - at) < cabs(nearest - at) ? p->core.points[i] : nearest;
    return nearest;
}

/* The angle that the side after a vertex turns through about its corner, or 0 if it is straight. */
static double side_sweep(const flat_part *p, int vertex) {
    const plane_point centre = centre_of(p, vertex), *at = p->outline.points;
    const int n = p->outline.count;
    return centre != centre_of(p, vertex + 1)
               ? 0
               : carg((at[(vertex + 1) % n] - centre) / (at[vertex % n] - centre));
}

/* Each run of short sides round a corner is written as the one arc that it stands for. */
static void put_outline(const dxf_sheet *s, int layer, const flat_part *p) {
    if (p->slider >= 0) {
        put_rectangle(s, layer, p->core.points);
        return;
    }
    const int n = p->outline.count;
    int first = 0;
    while (first < n && side_sweep(p, first) != 0)
        first++;
    if (n < 3 || first == n) {
        put_circle(s->to, layer, on_sheet(s, centre_of(p, 0)), 2 * p->radius);
        return;
    }
    begin_loop(s->to, layer);
    for (int i = first, next; i < first + n; i = next) {
        double sweep = side_sweep(p, i);
        for (next = i + 1; sweep != 0 && side_sweep(p, next) != 0; next++)
            sweep += side_sweep(p, next);
        put_vertex(s->to, layer, on_sheet(s, p->outline.points[i % n]), sweep);
    }
    begin_entity(s->to, "SEQEND", layer);
}

/* ---- Parts ---- */

static void put_label(const dxf_sheet *s, int layer, plane_point at, const char *words) {
    put_text(s->to, layer, at + s->set->hole * CMPLX(0.65, -0.3), 0.6 * s->set->hole, words);
}

static const char *hole_label(const dxf_sheet *s, const part_hole *h) {
    return h->joint == TASK_HOLE ? "task" : joint_name(s->set->view->linkage, h->joint);
}

/* A cross, with one arm `reach` times as long as the others. */
static void put_cross(const dxf_sheet *s, plane_point at, plane_point along, double reach) {
    const plane_point arm = along * s->set->hole / 2;
    put_line(s->to, at - arm, at + reach * arm);
    put_line(s->to, at - I * arm, at + I * arm);
}

static void put_slider(const dxf_sheet *s, int layer, const part_rectangle *r) {
    put_rectangle(s, layer, r->corners);
    put_label(s, MARKS, on_sheet(s, r->corners[3]) + I * s->set->hole / 2,
              joint_name(s->set->view->linkage, r->joint));
}

/* The link's mere points, and the task's frame. */
static void put_crosses(const dxf_sheet *s, const flat_part *p) {
    const design_view *v = s->set->view;
    const model_link *l = &v->linkage->links[p->link];
    const bool traces = view_holds_tracer(v, p->link);
    for (int i = 0; i < l->joint_count; i++) {
        const int joint = l->joints[i];
        const plane_point place = view_place(v, 0, joint), at = on_sheet(s, part_own(p, place));
        if (joint_is_slider(v->linkage, joint) || joint_is_pin(v->linkage, joint))
            continue;
        put_cross(s, at, 1, 1);
        const bool labelled = traces && view_coincide(v, place, view_tracer(v, 0));
        put_label(s, MARKS, at + labelled * I * 0.8 * s->set->hole, joint_name(v->linkage, joint));
    }
    if (traces) {
        const bool angled = !isnan(task_cell(v->linkage, v->task, 0, v->linkage->angle));
        put_cross(s, on_sheet(s, part_own(p, view_tracer(v, 0))),
                  cexp(I * v->motion->pose[2] / DEGREES_PER_RADIAN) * conj(p->along),
                  angled ? 2.5 : 1);
    }
}

static const char *describe_layer(const dxf_sheet *s, const flat_part *p) {
    const layered_design *d = s->design;
    arena *a = s->to->arena;
    const int own = d->layers[p->link];
    if (d->found != LOCKSTEP_ANSWER_YES)
        return "no layer";
    const int guide =
        p->slider < 0 ? own : d->layers[joint_link(s->set->view->linkage, p->slider, 0)];
    if (own == guide)
        return arena_format(a, "layer %d", own);
    return arena_format(a, "from layer %d to its plate in %d", guide, own);
}

/* Returns about how far right the words reach. */
static double put_caption(dxf_sheet *s, double height, const char *words) {
    put_text(s->to, MARKS, CMPLX(0, s->top + height / 2), height, words);
    s->top += 1.5 * height;
    return height * (double)strlen(words);
}

static void put_part(dxf_sheet *s, const flat_part *p) {
    const double hole = s->set->hole, width = s->set->width;
    bounding_box extent = EMPTY_BOX;
    for (int i = 0; i < p->core.count; i++)
        box_include(&extent, p->core.points[i]);
    s->turn = 1;
    s->shift = CMPLX(width / 2 - extent.left, s->top + width / 2 - extent.bottom);
    s->top += extent.top - extent.bottom + width;
    s->right = fmax(s->right, extent.right - extent.left + width);

    put_outline(s, OUTLINE, p);
    for (const part_hole *h = p->holes; h < p->holes + p->hole_count; h++) {
        put_circle(s->to, HOLES, on_sheet(s, h->centre), hole);
        put_label(s, MARKS, on_sheet(s, h->centre), hole_label(s, h));
    }
    for (int i = 0; i < p->slot_count; i++)
        put_slider(s, HOLES, &p->slots[i]);
    for (int i = 0; i < p->seat_count; i++)
        put_slider(s, MARKS, &p->seats[i]);
    if (p < s->set->parts + s->set->view->linkage->link_count)
        put_crosses(s, p);
    s->right = fmax(s->right, put_caption(s, 0.6 * hole, describe_layer(s, p)));
    s->right = fmax(s->right, put_caption(s, hole, p->name));
    s->top += width / 2;
}

/* ---- The assembly ---- */

static void put_assembly(dxf_sheet *s) {
    const part_set *set = s->set;
    const flat_part *end = set->parts + set->count;
    bounding_box extent = EMPTY_BOX;
    for (const flat_part *p = set->parts; p < end; p++)
        for (int i = 0; i < p->outline.count; i++)
            box_include(&extent, part_place(p, p->outline.points[i]));
    const double left = s->right + 2 * set->width;
    for (const flat_part *p = set->parts; p < end; p++) {
        s->turn = p->along;
        s->shift = p->origin - CMPLX(extent.left, extent.bottom) + left;
        put_outline(s, ASSEMBLY, p);
        for (int i = 0; i < p->slot_count; i++)
            put_rectangle(s, ASSEMBLY, p->slots[i].corners);
        for (const part_hole *h = p->holes; h < p->holes + p->hole_count; h++) {
            if (h->joint != TASK_HOLE && joint_link(set->view->linkage, h->joint, 0) != p->link)
                continue;
            put_circle(s->to, ASSEMBLY, on_sheet(s, h->centre), set->hole);
            put_label(s, ASSEMBLY, on_sheet(s, h->centre), hole_label(s, h));
        }
    }
    put_text(s->to, ASSEMBLY, CMPLX(left, extent.top - extent.bottom + set->hole), set->hole,
             "assembly, not for cutting");
}

/* ---- The file ---- */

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
    const layered_design *d = layered_design_of(v);
    dxf_sheet s = {.to = to, .design = d, .set = d->set};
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
    for (int i = 0; i < d->set->count; i++)
        put_part(&s, &d->set->parts[i]);
    put_assembly(&s);
    text_print(to, "  0\nENDSEC\n  0\nEOF\n");
}
