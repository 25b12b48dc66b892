/* Each unknown has a panel. A branch is one path, in the same colour in every panel. */
#include "runtime/export/branch_plot.h"

#include "runtime/export/escape.h"

#include <math.h>
#include <stdlib.h>

/* In pixels: a panel, and the margins round its frame. */
enum { PANEL_WIDTH = 560, PANEL_HEIGHT = 340, LEFT = 84, RIGHT = 24, TOP = 16, BOTTOM = 48 };
enum { FRAME_WIDTH = PANEL_WIDTH - LEFT - RIGHT, FRAME_HEIGHT = PANEL_HEIGHT - TOP - BOTTOM };
enum { WANTED_TICKS = 6 };
/* A point that is nearer than this to the last one drawn is left out, in pixels. */
static const double LEAST_MOVE = 0.5;
/* A root that escapes would flatten all the rest. So a panel reaches no further than this many
 * times the range of the middle nine tenths of its points, beyond that range. */
static const double MOST_REACH = 3;

/* Okabe and Ito's palette, which survives colour blindness, less its yellow. */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};

typedef struct plot_axis {
    double least, most;
} plot_axis;

typedef struct plot_panel {
    const branch_set *set;
    const branch_point **points; /* by branch, and then in the sweep's order */
    int parameter, unknown;
    double turn; /* of an angle, and otherwise 0 */
    plot_axis across, up;
} plot_panel;

static double parameter_at(const plot_panel *p, double place) {
    const size_t k = (size_t)place, next = k + 1 < p->set->row_count ? k + 1 : k;
    const double here = p->set->rows[k][p->parameter], share = place - (double)k;
    return share > 0 ? here + share * (p->set->rows[next][p->parameter] - here) : here;
}

static double share_of(plot_axis axis, double value) {
    return fmax(-1e3, fmin((value - axis.least) / (axis.most - axis.least), 1e3));
}

static double pixel_x(const plot_panel *p, double value) {
    return FRAME_WIDTH * share_of(p->across, value);
}

static double pixel_y(const plot_panel *p, double value) {
    return FRAME_HEIGHT * (1 - share_of(p->up, value));
}

/* ---- Axes ---- */

static plot_axis padded(plot_axis axis, double share) {
    if (!(axis.least <= axis.most))
        return (plot_axis){-1, 1};
    const double size = fmax(fabs(axis.least), fabs(axis.most)), range = axis.most - axis.least;
    const double pad = range > 1e-12 * size ? share * range : size > 0 ? size / 10 : 1;
    return (plot_axis){axis.least - pad, axis.most + pad};
}

static plot_axis range_of_parameter(const branch_set *b, int parameter) {
    plot_axis axis = {INFINITY, -INFINITY};
    for (size_t k = 0; k < b->row_count; k++) {
        const double value = b->rows[k][parameter];
        if (isfinite(value))
            axis = (plot_axis){fmin(axis.least, value), fmax(axis.most, value)};
    }
    return axis;
}

static int ascending(const void *left, const void *right) {
    const double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

static plot_axis range_of_unknown(arena *a, const branch_set *b, int unknown) {
    const size_t count = b->point_count;
    if (!count)
        return (plot_axis){INFINITY, -INFINITY};
    double *values = NEW(a, double, count);
    for (size_t k = 0; k < count; k++)
        values[k] = b->points[k].values[unknown];
    qsort(values, count, sizeof *values, ascending);
    const double low = values[count / 20], high = values[count - 1 - count / 20];
    const double reach = high > low ? MOST_REACH * (high - low) : INFINITY;
    return (plot_axis){fmax(values[0], low - reach), fmin(values[count - 1], high + reach)};
}

/* Ticks are at multiples of 1, 2 or 5 times a power of ten. */
static void print_ticks(text *t, const plot_panel *p, bool upright) {
    const plot_axis axis = upright ? p->up : p->across;
    const double rough = (axis.most - axis.least) / WANTED_TICKS;
    const double power = pow(10, floor(log10(rough)));
    const double gap = power * (rough < 1.5 * power   ? 1
                                : rough < 3.5 * power ? 2
                                : rough < 7.5 * power ? 5
                                                      : 10);
    for (int k = 0; k <= 2 * WANTED_TICKS; k++) {
        const double value = (ceil(axis.least / gap - 1e-9) + k) * gap + 0.0;
        if (!(value <= axis.most + 1e-9 * gap))
            break;
        if (upright)
            text_print(t,
                       "<path class=\"grid\" d=\"M0 %.1fh%d\"/><text x=\"-6\" y=\"%.1f\" "
                       "text-anchor=\"end\">%.13g</text>\n",
                       pixel_y(p, value), FRAME_WIDTH, pixel_y(p, value) + 4, value);
        else
            text_print(t,
                       "<path class=\"grid\" d=\"M%.1f 0v%d\"/><text x=\"%.1f\" y=\"%d\">%.13g"
                       "</text>\n",
                       pixel_x(p, value), FRAME_HEIGHT, pixel_x(p, value), FRAME_HEIGHT + 16,
                       value);
    }
}

static void print_axes(text *t, const plot_panel *p, const model *m) {
    print_ticks(t, p, false);
    print_ticks(t, p, true);
    text_print(t, "<rect class=\"frame\" width=\"%d\" height=\"%d\"/>\n", FRAME_WIDTH,
               FRAME_HEIGHT);
    text_print(t, "<text class=\"name\" x=\"%d\" y=\"%d\">", FRAME_WIDTH / 2, FRAME_HEIGHT + 36);
    append_xml_text(t, m->parameters[p->parameter].name);
    text_print(t, "</text>\n<text class=\"name\" transform=\"translate(%d %d) rotate(-90)\">",
               18 - LEFT, FRAME_HEIGHT / 2);
    append_xml_text(t, model_answer_name(m, p->unknown));
    text_print(t, "</text>\n");
}

/* ---- Branches ---- */

static double value_of(const plot_panel *p, const branch_point *point) {
    return point->values[p->unknown];
}

/* A line is broken where an angle passes from one end of its range to the other. */
static bool begins_line(const plot_panel *p, size_t k) {
    const branch_point *point = p->points[k], *before = k ? p->points[k - 1] : NULL;
    return !before || !point->branch || point->begins || before->branch != point->branch ||
           (p->turn > 0 && fabs(value_of(p, point) - value_of(p, before)) > p->turn / 2);
}

/* Returns the index after the branch's last point. */
static size_t print_branch(text *t, const plot_panel *p, size_t k, size_t ordinal) {
    const uint32_t branch = p->points[k]->branch;
    const size_t count = p->set->point_count;
    text_print(t, "<path class=\"%s\" data-branch=\"%u\" stroke=\"%s\" d=\"",
               branch ? "branch" : "singular", branch,
               branch ? COLOURS[ordinal % LENGTH(COLOURS)] : "#444");
    for (double last_x = 0, last_y = 0; k < count && p->points[k]->branch == branch; k++) {
        const double x = pixel_x(p, parameter_at(p, p->points[k]->place));
        const double y = pixel_y(p, value_of(p, p->points[k]));
        const bool begins = begins_line(p, k), ends = k + 1 == count || begins_line(p, k + 1);
        if (!begins && !ends && hypot(x - last_x, y - last_y) < LEAST_MOVE)
            continue;
        /* A line of no length shows as a dot. */
        text_print(t, "%c%.2f %.2f%s", begins ? 'M' : 'L', x, y, begins && ends ? "h0" : "");
        last_x = x, last_y = y;
    }
    text_print(t, branch ? "\"><title>branch %u</title></path>\n" : "\"/>\n", branch);
    return k;
}

static void print_panel(text *t, const plot_panel *p, const model *m) {
    const branch_set *b = p->set;
    print_axes(t, p, m);
    text_print(t, "<g clip-path=\"url(#lockstep-frame)\">\n");
    for (size_t k = 0, ordinal = 0; k < b->point_count;) {
        const bool regular = p->points[k]->branch;
        k = print_branch(t, p, k, ordinal);
        ordinal += regular;
    }
    for (const lockstep_fold *f = b->folds; f != b->folds + b->fold_count; f++) {
        const double across = f->parameters[p->parameter].re, up = f->values[p->unknown].re;
        if (f->real)
            text_print(t,
                       "<circle class=\"fold\" cx=\"%.2f\" cy=\"%.2f\" r=\"3.5\"><title>fold at "
                       "%.9g, %.9g</title></circle>\n",
                       pixel_x(p, across), pixel_y(p, up), across, up);
    }
    text_print(t, "</g>\n");
}

static int by_branch(const void *left, const void *right) {
    const branch_point *x = *(const branch_point *const *)left;
    const branch_point *y = *(const branch_point *const *)right;
    return x->branch != y->branch ? (x->branch > y->branch) - (x->branch < y->branch)
                                  : (x > y) - (x < y);
}

static int first_varying(const branch_set *b) {
    for (int k = 0; k < (int)b->parameters; k++) {
        const plot_axis axis = range_of_parameter(b, k);
        if (axis.least < axis.most)
            return k;
    }
    return 0;
}

static void check_choices(arena *a, const branch_set *b, int parameter, const int *unknowns,
                          int count) {
    bool known =
        parameter >= -1 && parameter < (int)b->parameters && count >= 0 && (unknowns || !count);
    for (int k = 0; known && k < count; k++)
        known = unknowns[k] >= 0 && unknowns[k] < (int)b->width;
    if (!known)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no such parameter or unknown to plot");
    if (!b->for_plot)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "these branches were not made for a plot");
}

void branch_plot(text *t, const branch_set *b, int parameter, const int *unknowns, int count) {
    arena *a = t->arena;
    const model *m = b->local->solver->model;
    check_choices(a, b, parameter, unknowns, count);
    plot_panel p = {b, NEW(a, const branch_point *, b->point_count),
                    .parameter = parameter < 0 ? first_varying(b) : parameter};
    for (size_t k = 0; k < b->point_count; k++)
        p.points[k] = &b->points[k];
    qsort((void *)p.points, b->point_count, sizeof *p.points, by_branch);
    p.across = padded(range_of_parameter(b, p.parameter), 0);
    const int panels = count ? count : (int)b->width, columns = panels > 1 ? 2 : 1;
    const int width = columns * PANEL_WIDTH, height = (panels + 1) / 2 * PANEL_HEIGHT;
    text_print(t,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"lockstep-plot\" width=\"%d\" "
               "height=\"%d\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" "
               "text-anchor=\"middle\">\n<title>The real roots of ",
               width, height, width, height);
    append_xml_text(t, m->name);
    text_print(t,
               "</title>\n<style>\n.lockstep-plot path, .lockstep-plot .frame { fill: none }\n"
               ".lockstep-plot .grid { stroke: #e4e4e4 }\n.lockstep-plot .frame { stroke: #444 }\n"
               ".lockstep-plot .name { font-size: 14px }\n"
               ".lockstep-plot .fold { fill: #fff; stroke: #222; stroke-width: 1.5 }\n"
               ".lockstep-plot .branch { stroke-width: 2; stroke-linecap: round; "
               "stroke-linejoin: round }\n"
               ".lockstep-plot .singular { stroke-width: 5; stroke-linecap: round }\n</style>\n"
               "<clipPath id=\"lockstep-frame\"><rect x=\"-5\" width=\"%d\" height=\"%d\"/>"
               "</clipPath>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
               FRAME_WIDTH + 10, FRAME_HEIGHT);
    for (int k = 0; k < panels; k++) {
        arena *scratch = arena_child(a);
        p.unknown = count ? unknowns[k] : k;
        p.turn = model_answer(m, p.unknown)->turn;
        p.up = padded(range_of_unknown(scratch, b, p.unknown), 0.05);
        arena_free(scratch);
        text_print(t, "<g class=\"panel\" transform=\"translate(%d %d)\">\n",
                   k % 2 * PANEL_WIDTH + LEFT, k / 2 * PANEL_HEIGHT + TOP);
        print_panel(t, &p, m);
        text_print(t, "</g>\n");
    }
    text_print(t, "</svg>\n");
}
