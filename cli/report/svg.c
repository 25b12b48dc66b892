/* A drawing of a design at its first position, with its task, its curve and its dimensions.
 * Styles are attributes, because some drawing programs ignore style sheets. */
#include "cli/report/exhibit.h"
#include "cli/report/text.h"

#include <inttypes.h>

/* The picture is on the left of the page, and the dimensions are on its right. */
enum { PICTURE_WIDTH = 760, PAGE_WIDTH = 1020, HEIGHT = 640, MARGIN = 64, LINE_HEIGHT = 19 };

#define INK "#1c2430"
#define FAINT "#8a94a3"
#define TASK "#0f8a6c"

typedef struct drawing {
    buffer *to;
    const exhibit *exhibit;
    point centre;
    double scale;
    int line; /* the next one of the dimensions */
} drawing;

static point on_page(const drawing *d, point p) {
    return CMPLX(PICTURE_WIDTH, HEIGHT) / 2.0 + conj(p - d->centre) * d->scale;
}

static point joint_on_page(const drawing *d, int sample, int joint) {
    return on_page(d, exhibit_place(d->exhibit, sample, joint));
}

static bool is_in_picture(point p, double inset) {
    return creal(p) >= inset && creal(p) <= PICTURE_WIDTH - inset && cimag(p) >= inset &&
           cimag(p) <= HEIGHT - inset;
}

/* Ends with `close`, which is "Z" or "". */
static void put_path(const drawing *d, const point *points, int count, const char *close,
                     const char *style) {
    buffer_print(d->to, "<path d=\"");
    for (int i = 0; i < count; i++)
        buffer_print(d->to, "%c%.1f %.1f", i ? 'L' : 'M', creal(points[i]), cimag(points[i]));
    buffer_print(d->to, "%s\" %s/>\n", close, style);
}

static void put_circle(const drawing *d, point at, double radius, const char *style) {
    buffer_print(d->to, "<circle cx=\"%.2f\" cy=\"%.2f\" r=\"%g\" %s/>\n", creal(at), cimag(at),
                 radius, style);
}

/* Releases the text. */
static void put_text(const drawing *d, point at, const char *style, char *text) {
    buffer_print(d->to, "<text x=\"%.1f\" y=\"%.1f\" %s>", creal(at), cimag(at), style);
    append_xml_text(d->to, text);
    buffer_print(d->to, "</text>\n");
    release(text);
}

static void put_curve(const drawing *d, int first, int last, const char *style) {
    point *points = allocate(last - first + 1, sizeof *points);
    int count = 0;
    for (int i = first; i <= last; i++) {
        const point p = on_page(d, exhibit_tracer(d->exhibit, i));
        /* A circuit that runs off along a slider comes back from the other side. */
        if (count && cabs(p - points[count - 1]) > PAGE_WIDTH) {
            put_path(d, points, count, "", style);
            count = 0;
        }
        if (!count || i == last || cabs(p - points[count - 1]) > 4)
            points[count++] = p;
    }
    put_path(d, points, count, "", style);
    release(points);
}

static void put_slider(const drawing *d, int joint) {
    point ends[2];
    exhibit_travel(d->exhibit, joint, ends);
    const point along = conj(exhibit_direction(d->exhibit, 0, joint));
    const point at = joint_on_page(d, 0, joint), corner = CMPLX(18, 10);
    put_path(d, (point[]){on_page(d, ends[0]) - 28 * along, on_page(d, ends[1]) + 28 * along}, 2,
             "", "stroke=\"" FAINT "\" stroke-width=\"4\"");
    put_path(d,
             (point[]){at + corner * along, at + conj(corner) * along, at - corner * along,
                       at - conj(corner) * along},
             4, "Z", "fill=\"#dfe4ea\" stroke=\"" INK "\" stroke-width=\"1.5\"");
}

static void put_link(const drawing *d, int link, int sample, bool is_ghost) {
    const exhibit *e = d->exhibit;
    const lockstep_link *l = &e->setting->links[link];
    point *points = allocate(l->joint_count + 1, sizeof *points);
    int count = 0;
    for (; count < l->joint_count; count++)
        points[count] = joint_on_page(d, sample, l->joints[count]);
    if (l->carries_task && e->motion->pose)
        points[count++] = on_page(d, exhibit_tracer(e, sample));
    const char *colour = l->carries_task ? "#2563c9" : "#566274";
    if (link == joint_link(e->setting, e->driver, 1))
        colour = "#d9611c";
    char *style =
        format_text("fill=\"%s\" fill-opacity=\"%g\" stroke=\"%s\" %s", colour, is_ghost ? 0 : 0.12,
                    colour, is_ghost ? "stroke-opacity=\"0.3\"" : "stroke-width=\"5\"");
    put_path(d, points, convex_hull(points, count), "Z", style);
    release(style);
    release(points);
}

/* A joint outside the picture is named where one of its links leaves it. */
static void put_far_joint(const drawing *d, int joint) {
    const exhibit *e = d->exhibit;
    const int link = joint_link(e->setting, joint, joint_link(e->setting, joint, 1) >= 0);
    const int near = exhibit_neighbour(e, link, joint);
    const point end = joint_on_page(d, 0, joint);
    point at = near < 0 ? end : joint_on_page(d, 0, near);
    if (!is_in_picture(at, 0))
        at = on_page(d, d->centre);
    const point step = (end - at) / cabs(end - at);
    while (is_in_picture(at + step, 30))
        at += step;
    const bool on_right = creal(at) > PICTURE_WIDTH / 2.0;
    put_text(d, at + CMPLX(on_right ? -10 : 10, -10), on_right ? "text-anchor=\"end\"" : "",
             format_text("to %s", joint_name(e->setting, joint)));
}

static void put_joint(const drawing *d, int joint) {
    const setting *s = d->exhibit->setting;
    const point at = joint_on_page(d, 0, joint);
    if (!is_in_picture(at, 0)) {
        put_far_joint(d, joint);
        return;
    }
    const bool slides = lockstep_system_slides(s->system, joint);
    const bool supported = !slides && joint_link(s, joint, 0) == 0;
    if (supported)
        put_path(d, (point[]){at, at + CMPLX(11, 19), at + CMPLX(-11, 19)}, 3, "Z",
                 "fill=\"#dfe4ea\" stroke=\"" INK "\" stroke-width=\"1.5\"");
    if (!slides)
        put_circle(d, at, joint_is_pin(s, joint) ? 5.5 : 3,
                   "fill=\"white\" stroke=\"" INK "\" stroke-width=\"2\"");
    const point beside = slides ? CMPLX(16, 30) : supported ? CMPLX(17, 19) : CMPLX(11, -13);
    put_text(d, at + beside, "font-weight=\"bold\"", format_text("%s", joint_name(s, joint)));
}

/* Without a point in the task, a position is numbered where it puts the driver's link. */
static point position_on_page(const drawing *d, int position) {
    const exhibit *e = d->exhibit;
    if (e->motion->pose)
        return on_page(d, task_point(e->setting, e->task, position));
    const int tip = exhibit_neighbour(e, joint_link(e->setting, e->driver, 1), e->driver);
    const bool reached = exhibit_reaches(e, position);
    return reached ? joint_on_page(d, e->motion->positions[position], tip < 0 ? e->driver : tip)
                   : NAN;
}

static void put_position(const drawing *d, int position) {
    const setting *s = d->exhibit->setting;
    const point at = position_on_page(d, position);
    if (!is_in_picture(at, 0))
        return;
    const double angle = task_cell(s, d->exhibit->task, position, s->angle) / DEGREES;
    if (d->exhibit->motion->pose && !isnan(angle))
        put_path(d, (point[]){at + 30 * cexp(-I * angle), at, at - 14 * I * cexp(-I * angle)}, 3,
                 "", "fill=\"none\" stroke=\"" TASK "\" stroke-width=\"2\"");
    put_circle(d, at, 3.5, "fill=\"" TASK "\"");
    put_text(d, at + CMPLX(-8, 17), "fill=\"" TASK "\" font-weight=\"bold\" text-anchor=\"end\"",
             format_text("%d", position + 1));
}

static void put_picture(const drawing *d) {
    const exhibit *e = d->exhibit;
    const setting *s = e->setting;
    if (e->motion->pose) {
        put_curve(d, e->stroke_end, e->motion->samples - 1,
                  "fill=\"none\" stroke=\"" FAINT "\" stroke-dasharray=\"3 4\"");
        put_curve(d, 0, e->stroke_end, "fill=\"none\" stroke=\"" TASK "\" stroke-width=\"2\"");
    }
    for (int p = 1; p < s->tasks->positions; p++)
        for (int link = 1; link < s->link_count && exhibit_reaches(e, p); link++)
            put_link(d, link, e->motion->positions[p], true);
    for (int link = 1; link < s->link_count; link++)
        put_link(d, link, 0, false);
    for (int j = 0; j < s->joint_count; j++)
        if (lockstep_system_slides(s->system, j))
            put_slider(d, j);
    for (int j = 0; j < s->joint_count; j++)
        put_joint(d, j);
    for (int p = 0; p < s->tasks->positions; p++)
        put_position(d, p);

    const double length = pow(10, floor(log10(200 / d->scale)));
    const point start = CMPLX(20, HEIGHT - 18), end = start + length * d->scale;
    put_path(d, (point[]){start - 5 * I, start, end, end - 5 * I}, 4, "",
             "fill=\"none\" stroke=\"" INK "\"");
    put_text(d, end + 8, "", format_text("%g %s", length, s->unit ? s->unit : ""));
}

/* These release their text. */
static void put_heading(drawing *d, char *text) {
    d->line++;
    put_text(d, CMPLX(PICTURE_WIDTH + 20, ++d->line * LINE_HEIGHT), "font-weight=\"bold\"", text);
}

static void put_entry(drawing *d, char *name, char *value) {
    d->line++;
    put_text(d, CMPLX(PICTURE_WIDTH + 20, d->line * LINE_HEIGHT), "", name);
    put_text(d, CMPLX(PAGE_WIDTH - 20, d->line * LINE_HEIGHT), "text-anchor=\"end\"", value);
}

static void put_lengths(drawing *d, const lockstep_link *l) {
    const setting *s = d->exhibit->setting;
    for (int i = 0; i < l->joint_count; i++)
        for (int before = 0; before < i; before++) {
            const int a = l->joints[before], b = l->joints[i];
            const point span = exhibit_place(d->exhibit, 0, a) - exhibit_place(d->exhibit, 0, b);
            if (!lockstep_system_slides(s->system, a) && !lockstep_system_slides(s->system, b))
                put_entry(d, format_text("%s-%s", joint_name(s, a), joint_name(s, b)),
                          format_text("%.6g", cabs(span)));
        }
}

static void put_dimensions(drawing *d) {
    const exhibit *e = d->exhibit;
    const setting *s = e->setting;
    put_heading(d, format_text("Design %" PRIu64, e->rank));
    put_entry(d, format_text("Task"), format_text("%" PRIu64, e->task_number));
    put_entry(d, format_text("Driver"), format_text("%s", joint_name(s, e->driver)));
    put_entry(d, format_text("Defect"), format_text("%s", lockstep_defect_name(e->defect)));
    put_heading(d, format_text("Joints at position 1"));
    for (int j = 0; j < s->joint_count; j++) {
        const point p = exhibit_place(e, 0, j);
        put_entry(d, format_text("%s", joint_name(s, j)),
                  format_text("%.6g, %.6g", creal(p), cimag(p)));
        if (lockstep_system_slides(s->system, j))
            put_entry(d, format_text("%s slides along", joint_name(s, j)),
                      format_text("%.6g°", e->motion->directions[j] + 0.0));
    }
    put_heading(d, s->unit ? format_text("Lengths (%s)", s->unit) : format_text("Lengths"));
    for (int link = 0; link < s->link_count; link++)
        put_lengths(d, &s->links[link]);
}

void export_svg(buffer *to, const exhibit *e) {
    const box b = e->near;
    buffer body = {0};
    drawing d = {.to = &body,
                 .exhibit = e,
                 .centre = CMPLX(b.left + b.right, b.bottom + b.top) / 2.0,
                 .scale = 1 / fmax((b.right - b.left) / (PICTURE_WIDTH - 2 * MARGIN),
                                   (b.top - b.bottom) / (HEIGHT - 2 * MARGIN))};
    buffer_print(&body, "<svg width=\"%d\" height=\"%d\">\n", PICTURE_WIDTH, HEIGHT);
    put_picture(&d);
    buffer_print(&body, "</svg>\n");
    put_dimensions(&d);

    const int height = (int)fmax(HEIGHT, (d.line + 2) * LINE_HEIGHT);
    buffer_print(to,
                 "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                 "viewBox=\"0 0 %d %d\" font-family=\"Helvetica, Arial, sans-serif\" "
                 "font-size=\"13\" fill=\"" INK "\" stroke-linejoin=\"round\" "
                 "stroke-linecap=\"round\">\n<title>",
                 PAGE_WIDTH, height, PAGE_WIDTH, height);
    append_xml_text(to, e->setting->problem);
    buffer_print(to, " for ");
    append_xml_text(to, e->setting->task_path);
    buffer_print(to,
                 "</title>\n<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                 "<rect x=\"%d\" width=\"%d\" height=\"100%%\" fill=\"#f3f5f8\"/>\n%s</svg>\n",
                 PICTURE_WIDTH, PAGE_WIDTH - PICTURE_WIDTH, body.data);
    release(body.data);
}
