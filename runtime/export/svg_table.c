#include "runtime/export/svg_table.h"

#include "runtime/export/escape.h"
#include "runtime/synth/columns.h"

#include <inttypes.h>

enum { LINE_HEIGHT = 19 };

typedef struct svg_table {
    text *to;
    const design_view *view;
    const layered_design *built;
    int left, right;
    int line; /* the last one written */
} svg_table;

static void put_cell(const svg_table *d, int x, const char *style, const char *words) {
    text_print(d->to, "<text x=\"%d\" y=\"%d\"%s>", x, d->line * LINE_HEIGHT, style);
    append_xml_text(d->to, words);
    text_print(d->to, "</text>\n");
}

static void put_heading(svg_table *d, const char *words) {
    d->line += 2;
    put_cell(d, d->left, " font-weight=\"bold\"", words);
}

static void put_entry(svg_table *d, const char *name, const char *value) {
    d->line++;
    put_cell(d, d->left, "", name);
    put_cell(d, d->right, " text-anchor=\"end\"", value);
}

/* A length that is only rounding shows as 0. */
static double shown_length(const svg_table *d, double length) {
    return view_coincide(d->view, length, 0) ? 0 : length;
}

static void put_length(svg_table *d, const char *name, double length) {
    put_entry(d, name, arena_format(d->to->arena, "%.6g", shown_length(d, length)));
}

/* From a slider's point at the first position to a joint of the same link. */
static void put_slider_span(svg_table *d, int slider, int joint) {
    const design_view *v = d->view;
    const char *from = joint_name(v->linkage, slider), *to = joint_name(v->linkage, joint);
    const plane_point span =
        (view_place(v, 0, joint) - view_place(v, 0, slider)) * conj(view_direction(v, 0, slider));
    if (shown_length(d, creal(span)) != 0)
        put_length(d, arena_format(d->to->arena, "%s ahead of %s", to, from), creal(span));
    if (shown_length(d, cimag(span)) != 0)
        put_length(d, arena_format(d->to->arena, "%s left of %s", to, from), cimag(span));
}

static void put_lengths(svg_table *d, const model_link *l) {
    const linkage_view *s = d->view->linkage;
    for (int i = 0; i < l->joint_count; i++)
        for (int before = 0; before < i; before++) {
            const int a = l->joints[before], b = l->joints[i];
            const plane_point span = view_place(d->view, 0, a) - view_place(d->view, 0, b);
            if (joint_is_slider(s, a) != joint_is_slider(s, b))
                put_slider_span(d, joint_is_slider(s, a) ? a : b, joint_is_slider(s, a) ? b : a);
            else if (!joint_is_slider(s, a))
                put_length(d,
                           arena_format(d->to->arena, "%s-%s", joint_name(s, a), joint_name(s, b)),
                           cabs(span));
        }
}

static void put_tracer(svg_table *d) {
    const design_view *v = d->view;
    const linkage_view *s = v->linkage;
    arena *a = d->to->arena;
    const tracer_dimensions t = view_tracer_dimensions(v);
    put_heading(d, arena_format(a, "Task's point, on %s", s->link_names[t.link]));
    for (int i = 0; i < s->links[t.link].joint_count; i++) {
        const int joint = s->links[t.link].joints[i];
        if (!joint_is_slider(s, joint))
            put_length(d, arena_format(a, "From %s", joint_name(s, joint)),
                       cabs(view_tracer(v, 0) - view_place(v, 0, joint)));
    }
    if (t.to < 0)
        return;
    put_length(d,
               arena_format(a, joint_is_slider(s, t.to) ? "From %s along %s" : "Along %s to %s",
                            joint_name(s, t.from), joint_name(s, t.to)),
               t.along);
    put_length(d, "Left of that line", t.offset);
    if (!isnan(t.angle))
        put_entry(d, "Its angle to that line", arena_format(a, "%.6g°", t.angle + 0.0));
}

static void put_layers(svg_table *d) {
    const layered_design *b = d->built;
    arena *a = d->to->arena;
    put_heading(d, b->whole_turn ? "Layers, for a whole turn" : "Layers, for the stroke");
    put_length(d, "Link width", b->set->width);
    put_length(d, "Hole diameter", b->set->hole);
    for (int j = 0; j < d->view->linkage->joint_count; j++)
        if (b->set->shifts[j] != 0)
            put_length(d, arena_format(a, "Block ahead of %s", joint_name(d->view->linkage, j)),
                       b->set->shifts[j]);
    if (b->found != LOCKSTEP_ANSWER_YES)
        put_entry(d, "Order", b->found == LOCKSTEP_ANSWER_NO ? "none" : "undecided");
    for (int i = 0; i < b->causes.count; i++)
        put_entry(d, collision_text(a, b->set, &b->causes.items[i]), "");
    for (int layer = 0; b->found == LOCKSTEP_ANSWER_YES && layer < b->count; layer++)
        for (int link = 0; link < d->view->linkage->link_count; link++)
            if (b->layers[link] == layer)
                put_entry(d, b->set->parts[link].name, arena_format(a, "layer %d", layer));
}

int svg_put_table(text *to, const layered_design *built, int left, int right) {
    const design_view *v = built->set->view;
    svg_table *d = &(svg_table){to, v, built, left, right, 0};
    const linkage_view *s = v->linkage;
    put_heading(d, arena_format(d->to->arena, "Design %" PRId64, v->number));
    put_entry(d, "Task", arena_format(d->to->arena, "%" PRId64, v->task_number));
    put_entry(d, "Driver", joint_name(s, v->driver));
    put_entry(d, "Defect", defect_name(v->defect));
    if (v->scale != 1)
        put_entry(d, "Scale", arena_format(d->to->arena, "%.6g", v->scale));
    put_heading(d, "Joints at position 1");
    for (int j = 0; j < s->joint_count; j++) {
        const plane_point p = view_place(v, 0, j);
        put_entry(d, joint_name(s, j),
                  arena_format(d->to->arena, "%.6g, %.6g", shown_length(d, creal(p)),
                               shown_length(d, cimag(p))));
        if (joint_is_slider(s, j))
            put_entry(d, arena_format(d->to->arena, "%s slides along", joint_name(s, j)),
                      arena_format(d->to->arena, "%.6g°", v->motion->directions[j] + 0.0));
    }
    put_heading(d, s->settings->unit ? arena_format(d->to->arena, "Lengths (%s)", s->settings->unit)
                                     : "Lengths");
    for (int link = 0; link < s->link_count; link++)
        put_lengths(d, &s->links[link]);
    if (v->motion->pose)
        put_tracer(d);
    put_layers(d);
    return (d->line + 2) * LINE_HEIGHT;
}
