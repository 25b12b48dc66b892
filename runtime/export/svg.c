/* A drawing of a design at its first position, with its task, its curve, its constraints'
 * regions and its dimensions. Styles are attributes, because some drawing programs ignore style
 * sheets. */
#include "runtime/export/escape.h"
#include "runtime/export/export.h"
#include "runtime/export/svg_table.h"

/* The picture is on the left of the page, and the dimensions are on its right. */
enum { PICTURE_WIDTH = 760, PAGE_WIDTH = 1020, HEIGHT = 640, MARGIN = 64 };

/* The picture may be so many times the size of the linkage, to take in the regions. */
#define MOST_WIDENING 2.5

#define INK "#1c2430"
#define FAINT "#8a94a3"
#define TASK "#0f8a6c"

typedef struct svg_drawing {
    text *to;
    const design_view *view;
    const layered_design *built;
    plane_point centre;
    double scale;
} svg_drawing;

static plane_point on_page(const svg_drawing *d, plane_point p) {
    return CMPLX(PICTURE_WIDTH, HEIGHT) / 2.0 + conj(p - d->centre) * d->scale;
}

static plane_point joint_on_page(const svg_drawing *d, int sample, int joint) {
    return on_page(d, view_place(d->view, sample, joint));
}

/* The same, but for a slider it is where its block is, which may be farther along the guide. */
static plane_point block_on_page(const svg_drawing *d, int sample, int joint) {
    return on_page(d, view_place(d->view, sample, joint) +
                          d->built->set->shifts[joint] * view_direction(d->view, sample, joint));
}

static bool is_in_picture(plane_point p, double inset) {
    return creal(p) >= inset && creal(p) <= PICTURE_WIDTH - inset && cimag(p) >= inset &&
           cimag(p) <= HEIGHT - inset;
}

/* Ends with `close`, which is "Z" or "". */
static void put_path(const svg_drawing *d, const plane_point *points, int count, const char *close,
                     const char *style) {
    text_print(d->to, "<path d=\"");
    for (int i = 0; i < count; i++)
        text_print(d->to, "%c%.1f %.1f", i ? 'L' : 'M', creal(points[i]), cimag(points[i]));
    text_print(d->to, "%s\" %s/>\n", close, style);
}

static void put_circle(const svg_drawing *d, plane_point at, double radius, const char *style) {
    text_print(d->to, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%g\" %s/>\n", creal(at), cimag(at),
               radius, style);
}

static void put_text(const svg_drawing *d, plane_point at, const char *style, const char *words) {
    text_print(d->to, "<text x=\"%.1f\" y=\"%.1f\" %s>", creal(at), cimag(at), style);
    append_xml_text(d->to, words);
    text_print(d->to, "</text>\n");
}

static void put_curve(const svg_drawing *d, int first, int last, const char *style) {
    plane_point *points = NEW(d->to->arena, plane_point, last - first + 1);
    int count = 0;
    for (int i = first; i <= last; i++) {
        const plane_point p = on_page(d, view_tracer(d->view, i));
        /* A circuit that runs off along a slider comes back from the other side. */
        if (count && cabs(p - points[count - 1]) > PAGE_WIDTH) {
            put_path(d, points, count, "", style);
            count = 0;
        }
        if (!count || i == last || cabs(p - points[count - 1]) > 4)
            points[count++] = p;
    }
    put_path(d, points, count, "", style);
}

static void put_slider(const svg_drawing *d, int joint) {
    plane_point ends[2];
    view_travel(d->view, joint, ends);
    const plane_point along = conj(view_direction(d->view, 0, joint));
    const plane_point at = block_on_page(d, 0, joint), corner = CMPLX(18, 10);
    for (int end = 0; end < 2; end++)
        ends[end] += d->built->set->shifts[joint] * conj(along);
    put_path(d, (plane_point[]){on_page(d, ends[0]) - 28 * along, on_page(d, ends[1]) + 28 * along},
             2, "", "stroke=\"" FAINT "\" stroke-width=\"4\"");
    put_path(d,
             (plane_point[]){at + corner * along, at + conj(corner) * along, at - corner * along,
                             at - conj(corner) * along},
             4, "Z", "fill=\"#dfe4ea\" stroke=\"" INK "\" stroke-width=\"1.5\"");
}

static void put_link(const svg_drawing *d, int link, int sample, bool is_ghost) {
    const design_view *v = d->view;
    const model_link *l = &v->linkage->links[link];
    plane_point *points = NEW(d->to->arena, plane_point, l->joint_count + 1);
    int count = 0;
    for (; count < l->joint_count; count++)
        points[count] = block_on_page(d, sample, l->joints[count]);
    if (view_holds_tracer(v, link))
        points[count++] = on_page(d, view_tracer(v, sample));
    const char *colour = l->carries_task ? "#2563c9" : "#566274";
    if (link == joint_link(v->linkage, v->driver, 1))
        colour = "#d9611c";
    char *style = arena_format(d->to->arena, "fill=\"%s\" fill-opacity=\"%g\" stroke=\"%s\" %s",
                               colour, is_ghost ? 0 : 0.12, colour,
                               is_ghost ? "stroke-opacity=\"0.3\"" : "stroke-width=\"5\"");
    const contour hull =
        shape_hull(d->to->arena, v->linkage->settings->geos, (contour){count, points}, 0);
    put_path(d, hull.points, hull.count, "Z", style);
}

/* A joint outside the picture is named where one of its links leaves it. */
static void put_far_joint(const svg_drawing *d, int joint) {
    const design_view *v = d->view;
    const int link = joint_link(v->linkage, joint, joint_link(v->linkage, joint, 1) >= 0);
    const int near = view_neighbour(v, link, joint);
    const plane_point end = block_on_page(d, 0, joint);
    plane_point at = near < 0 ? end : joint_on_page(d, 0, near);
    if (!is_in_picture(at, 0))
        at = on_page(d, d->centre);
    const plane_point step = (end - at) / cabs(end - at);
    while (is_in_picture(at + step, 30))
        at += step;
    const bool on_right = creal(at) > PICTURE_WIDTH / 2.0;
    put_text(d, at + CMPLX(on_right ? -10 : 10, -10), on_right ? "text-anchor=\"end\"" : "",
             arena_format(d->to->arena, "to %s", joint_name(v->linkage, joint)));
}

static void put_joint(const svg_drawing *d, int joint) {
    const linkage_view *s = d->view->linkage;
    const plane_point at = block_on_page(d, 0, joint);
    if (!is_in_picture(at, 0)) {
        put_far_joint(d, joint);
        return;
    }
    const bool slides = joint_is_slider(s, joint);
    const bool supported = !slides && joint_link(s, joint, 0) == 0;
    if (supported)
        put_path(d, (plane_point[]){at, at + CMPLX(11, 19), at + CMPLX(-11, 19)}, 3, "Z",
                 "fill=\"#dfe4ea\" stroke=\"" INK "\" stroke-width=\"1.5\"");
    if (!slides)
        put_circle(d, at, joint_is_pin(s, joint) ? 5.5 : 3,
                   "fill=\"white\" stroke=\"" INK "\" stroke-width=\"2\"");
    const plane_point beside = slides ? CMPLX(16, 30) : supported ? CMPLX(17, 19) : CMPLX(11, -13);
    put_text(d, at + beside, "font-weight=\"bold\"", joint_name(s, joint));
}

/* Without a point in the task, a position is numbered where it puts the driver's link. */
static plane_point position_on_page(const svg_drawing *d, int position) {
    const design_view *v = d->view;
    if (v->motion->pose)
        return on_page(d, task_point(v->linkage, v->task, position));
    const int tip = view_neighbour(v, joint_link(v->linkage, v->driver, 1), v->driver);
    const bool reached = view_reaches(v, position);
    return reached ? joint_on_page(d, v->motion->positions[position], tip < 0 ? v->driver : tip)
                   : NAN;
}

static void put_position(const svg_drawing *d, int position) {
    const linkage_view *s = d->view->linkage;
    const plane_point at = position_on_page(d, position);
    if (!is_in_picture(at, 0))
        return;
    const double angle = task_cell(s, d->view->task, position, s->angle) / DEGREES_PER_RADIAN;
    if (d->view->motion->pose && !isnan(angle))
        put_path(d, (plane_point[]){at + 30 * cexp(-I * angle), at, at - 14 * I * cexp(-I * angle)},
                 3, "", "fill=\"none\" stroke=\"" TASK "\" stroke-width=\"2\"");
    put_circle(d, at, 3.5, "fill=\"" TASK "\"");
    put_text(d, at + CMPLX(-8, 17), "fill=\"" TASK "\" font-weight=\"bold\" text-anchor=\"end\"",
             arena_format(d->to->arena, "%d", position + 1));
}

/* ---- Regions ---- */

/* A circle has its centre alone. The task's frame is scaled with the design. */
static contour region_corners(const design_view *v, const lockstep_region *r) {
    const double *n = r->numbers;
    contour c = {r->shape == LOCKSTEP_BOX ? 4 : r->count / 2, NEW(v->arena, plane_point, r->count)};
    for (int i = 0; i < c.count; i++)
        c.points[i] = v->scale * (r->shape == LOCKSTEP_BOX ? CMPLX(n[(i + 1) & 2], n[1 + (i & 2)])
                                                           : CMPLX(n[2 * i], n[2 * i + 1]));
    return c;
}

static double region_radius(const design_view *v, const lockstep_region *r) {
    return r->shape == LOCKSTEP_CIRCLE ? v->scale * r->numbers[2] : 0;
}

/* A region is framed with the linkage unless it would make that much smaller. */
static bounding_box frame_with_regions(const design_view *v) {
    const export_settings *s = v->linkage->settings;
    bounding_box frame = v->near;
    for (int k = 0; k < s->constraint_count; k++)
        for (int i = 0; i < s->constraints[k].region_count; i++) {
            const lockstep_region *r = &s->constraints[k].regions[i];
            const contour c = region_corners(v, r);
            bounding_box wider = frame;
            for (int j = 0; j < c.count; j++) {
                box_include(&wider, c.points[j] - region_radius(v, r) * CMPLX(1, 1));
                box_include(&wider, c.points[j] + region_radius(v, r) * CMPLX(1, 1));
            }
            frame = box_size(wider) <= MOST_WIDENING * box_size(v->near) ? wider : frame;
        }
    return frame;
}

/* Returns its top left corner on the page. */
static plane_point put_region(const svg_drawing *d, const lockstep_region *r, link_pose pose,
                              const char *style) {
    const contour c = region_corners(d->view, r);
    const double radius = region_radius(d->view, r) * d->scale;
    bounding_box extent = EMPTY_BOX;
    for (int i = 0; i < c.count; i++) {
        c.points[i] = on_page(d, pose_carry(pose, c.points[i]));
        box_include(&extent, c.points[i] - radius * CMPLX(0.7, 0.7));
    }
    if (r->shape == LOCKSTEP_CIRCLE)
        put_circle(d, c.points[0], radius, style);
    else
        put_path(d, c.points, c.count, "Z", style);
    return CMPLX(extent.left, extent.bottom);
}

static const char *region_caption(arena *a, const lockstep_constraint *c) {
    if (c->rule == LOCKSTEP_OUTLINE)
        return "outline";
    if (!c->joints && c->swept)
        return c->rule == LOCKSTEP_INSIDE ? "envelope" : "avoid";
    return arena_format(a, "%s %s", c->joints ? c->joints : "all",
                        c->rule == LOCKSTEP_INSIDE ? "in" : "out");
}

/* An outline that moves with the task is also shown faintly at the later positions. */
static void put_regions(const svg_drawing *d, const lockstep_constraint *c) {
    const design_view *v = d->view;
    arena *a = d->to->arena;
    const bool moves = c->rule == LOCKSTEP_OUTLINE && v->motion->pose;
    const char *colour = c->rule == LOCKSTEP_OUTSIDE ? "#c23b3b" : moves ? "#7a4bc2" : "#3f8f4f";
    const char *style = arena_format(
        a, "class=\"region\" fill=\"%s\" fill-opacity=\"%g\" stroke=\"%s\"%s", colour,
        c->rule == LOCKSTEP_INSIDE ? 0.04 : 0.14, colour, moves ? "" : " stroke-dasharray=\"6 4\"");
    const char *ghost =
        arena_format(a, "fill=\"none\" stroke=\"%s\" stroke-opacity=\"0.3\"", colour);
    for (const lockstep_region *r = c->regions; r < c->regions + c->region_count; r++) {
        for (int p = 1; moves && p < v->linkage->positions; p++)
            if (view_reaches(v, p))
                put_region(
                    d, r,
                    view_link_pose(v, v->linkage->mechanism->task_link, v->motion->positions[p]),
                    ghost);
        const plane_point corner = put_region(d, r, view_link_pose(v, 0, 0), style);
        const plane_point at = CMPLX(fmax(creal(corner), 0) + 5, fmax(cimag(corner), 0) + 14);
        if (is_in_picture(at, 0))
            put_text(d, at, arena_format(a, "fill=\"%s\" font-size=\"11\"", colour),
                     region_caption(a, c));
    }
}

/* ---- The page ---- */

static void put_picture(const svg_drawing *d) {
    const design_view *v = d->view;
    const linkage_view *s = v->linkage;
    for (int i = 0; i < s->settings->constraint_count; i++)
        put_regions(d, &s->settings->constraints[i]);
    if (v->motion->pose) {
        put_curve(d, v->stroke_end, v->motion->samples - 1,
                  "fill=\"none\" stroke=\"" FAINT "\" stroke-dasharray=\"3 4\"");
        put_curve(d, 0, v->stroke_end, "fill=\"none\" stroke=\"" TASK "\" stroke-width=\"2\"");
    }
    for (int p = 1; p < s->positions; p++)
        for (int link = 1; link < s->link_count && view_reaches(v, p); link++)
            put_link(d, link, v->motion->positions[p], true);
    for (int link = 1; link < s->link_count; link++)
        put_link(d, link, 0, false);
    for (int j = 0; j < s->joint_count; j++)
        if (joint_is_slider(s, j))
            put_slider(d, j);
    for (int j = 0; j < s->joint_count; j++)
        put_joint(d, j);
    for (int p = 0; p < s->positions; p++)
        put_position(d, p);

    const double length = pow(10, floor(log10(200 / d->scale)));
    const plane_point start = CMPLX(20, HEIGHT - 18), end = start + length * d->scale;
    put_path(d, (plane_point[]){start - 5 * I, start, end, end - 5 * I}, 4, "",
             "fill=\"none\" stroke=\"" INK "\"");
    put_text(
        d, end + 8, "",
        arena_format(d->to->arena, "%g %s", length, s->settings->unit ? s->settings->unit : ""));
}

void export_svg(text *to, const design_view *v) {
    const layered_design *built = layered_design_of(v);
    v = built->set->view;
    const bounding_box b = frame_with_regions(v);
    text body = {.arena = to->arena};
    svg_drawing d = {.to = &body,
                     .view = v,
                     .built = built,
                     .centre = CMPLX(b.left + b.right, b.bottom + b.top) / 2.0,
                     .scale = 1 / fmax((b.right - b.left) / (PICTURE_WIDTH - 2 * MARGIN),
                                       (b.top - b.bottom) / (HEIGHT - 2 * MARGIN))};
    text_print(&body, "<svg width=\"%d\" height=\"%d\">\n", PICTURE_WIDTH, HEIGHT);
    put_picture(&d);
    text_print(&body, "</svg>\n");
    const int needed = svg_put_table(&body, built, PICTURE_WIDTH + 20, PAGE_WIDTH - 20);

    const int height = needed > HEIGHT ? needed : HEIGHT;
    text_print(to,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
               "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" "
               "font-size=\"13\" fill=\"" INK "\" stroke-linejoin=\"round\" "
               "stroke-linecap=\"round\">\n<title>",
               PAGE_WIDTH, height, PAGE_WIDTH, height);
    append_xml_text(to, v->linkage->settings->problem);
    text_print(to, " for ");
    append_xml_text(to, v->linkage->settings->task_path);
    text_print(to,
               "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
               "<rect x=\"%d\" width=\"%d\" height=\"100%%\" fill=\"#f3f5f8\"/>\n%s</svg>\n",
               PICTURE_WIDTH, PAGE_WIDTH - PICTURE_WIDTH, body.data);
}
