/* A design as JSON, with all that it takes to rebuild it. docs/report.md lists the fields. */
#include "runtime/export/export.h"
#include "runtime/export/json_values.h"
#include "runtime/export/layers.h"
#include "runtime/synth/columns.h"

enum { FORMAT_VERSION = 1 };

static json_t *json_point(arena *a, plane_point p) {
    return json_numbers(a, (const double[]){creal(p), cimag(p)}, 2);
}

static json_t *json_joint(const design_view *v, int joint) {
    arena *a = v->arena;
    return json_text(a, joint < 0 ? NULL : joint_name(v->linkage, joint));
}

static json_t *describe_joints(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    json_t *joints = json_make(a, "[]");
    const double *direction = v->values + 2 * (size_t)s->joint_count;
    for (int j = 0; j < s->joint_count; j++) {
        const bool slides = joint_is_slider(s, j);
        const char *kind = joint_is_pin(s, j) ? "revolute" : "point";
        json_t *joint =
            json_make(a, "{sO ss sb sO sO}", "name", json_joint(v, j), "kind",
                      slides ? "prismatic" : kind, "ground", joint_link(s, j, 0) == 0, "x",
                      json_number(a, v->values[2 * j]), "y", json_number(a, v->values[2 * j + 1]));
        if (slides) {
            json_put(a, joint, "direction", json_number(a, *direction++));
            json_put(a, joint, "guide", json_text(a, s->link_names[joint_link(s, j, 0)]));
        }
        json_push(a, joints, joint);
    }
    return joints;
}

/* From a joint to another, or to the line of a slider, whose left is positive. */
static json_t *describe_length(const design_view *v, int from, int to) {
    arena *a = v->arena;
    if (joint_is_slider(v->linkage, from))
        return joint_is_slider(v->linkage, to) ? NULL : describe_length(v, to, from);
    const plane_point span = view_place(v, 0, from) - view_place(v, 0, to);
    const bool slides = joint_is_slider(v->linkage, to);
    return json_make(a, "{sO sO sO}", "from", json_joint(v, from), "to", json_joint(v, to),
                     slides ? "offset" : "length",
                     json_number(a, slides ? cimag(span / view_direction(v, 0, to)) : cabs(span)));
}

static json_t *describe_links(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    const layered_design *d = layered_design_of(v);
    json_t *links = json_make(a, "[]");
    for (int k = 0; k < s->link_count; k++) {
        const model_link *l = &s->links[k];
        json_t *joints = json_make(a, "[]"), *lengths = json_make(a, "[]"),
               *carries = json_make(a, "[]");
        for (int i = 0; i < l->joint_count; i++) {
            json_push(a, joints, json_joint(v, l->joints[i]));
            for (int before = 0; before < i; before++) {
                json_t *length = describe_length(v, l->joints[before], l->joints[i]);
                if (length)
                    json_push(a, lengths, length);
            }
        }
        if (l->carries_task)
            json_push(a, carries, json_text(a, "task"));
        if (l->column >= 0)
            json_push(a, carries, json_text(a, s->model->task.columns[l->column]));
        json_push(
            a, links,
            json_make(a, "{sO sO sO sO sO}", "name", json_text(a, s->link_names[k]), "joints",
                      joints, "lengths", lengths, "carries", carries, "layer",
                      d->found == LOCKSTEP_ANSWER_YES ? json_whole(a, d->layers[k]) : json_null()));
    }
    return links;
}

static int link_slider(const linkage_view *s, int link) {
    for (int i = 0; i < s->links[link].joint_count; i++)
        if (joint_is_slider(s, s->links[link].joints[i]))
            return s->links[link].joints[i];
    return -1;
}

/* Which of its two places a moving pin takes, given the joints that hold it. */
static json_t *describe_elbow(const design_view *v, int joint) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    const int links[2] = {joint_link(s, joint, 0), joint_link(s, joint, 1)};
    const int ends[2] = {view_neighbour(v, links[0], joint), view_neighbour(v, links[1], joint)};
    const int held = ends[0] < 0, slider = link_slider(s, links[!held]);
    if (ends[held] < 0)
        return NULL;
    const plane_point arm = view_place(v, 0, joint) - view_place(v, 0, ends[held]);
    if (ends[!held] >= 0) {
        const plane_point chord = view_place(v, 0, ends[1]) - view_place(v, 0, ends[0]);
        return json_make(a, "{sO sO sO ss}", "joint", json_joint(v, joint), "from",
                         json_joint(v, ends[0]), "to", json_joint(v, ends[1]), "side",
                         cimag(conj(chord) * arm) >= 0 ? "left" : "right");
    }
    if (slider < 0)
        return NULL;
    return json_make(a, "{sO sO sO ss}", "joint", json_joint(v, joint), "from",
                     json_joint(v, ends[held]), "along", json_joint(v, slider), "side",
                     creal(arm / view_direction(v, 0, slider)) >= 0 ? "ahead" : "behind");
}

static json_t *describe_assembly(const design_view *v) {
    arena *a = v->arena;
    json_t *elbows = json_make(a, "[]");
    for (int j = 0; j < v->linkage->joint_count; j++) {
        const bool moves = joint_is_pin(v->linkage, j) && joint_link(v->linkage, j, 0) > 0;
        json_t *elbow = moves ? describe_elbow(v, j) : NULL;
        if (elbow)
            json_push(a, elbows, elbow);
    }
    return elbows;
}

/* The inputs at the dead points on either side of the first position, if it has both. */
static json_t *describe_limits(arena *a, const lockstep_motion *m) {
    int first = -1, last = -1;
    for (int i = 0; i < m->samples; i++)
        if (m->dead[i]) {
            first = first < 0 ? i : first;
            last = i;
        }
    if (first < 0 || !m->closed)
        return json_null();
    const double ahead = m->input[first], behind = m->input[last] - m->input[m->samples - 1];
    return json_numbers(a, (const double[]){fmin(ahead, behind), fmax(ahead, behind)}, 2);
}

static json_t *describe_driver(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    const int link = joint_link(s, v->driver, 1);
    const bool slides = joint_is_slider(s, v->driver);
    const int towards = slides ? -1 : view_neighbour(v, link, v->driver);
    const double start =
        towards < 0
            ? NAN
            : DEGREES_PER_RADIAN * carg(view_place(v, 0, towards) - view_place(v, 0, v->driver));
    return json_make(a, "{sO sO sO sO sO sO sb}", "joint", json_joint(v, v->driver), "link",
                     json_text(a, s->link_names[link]), "towards", json_joint(v, towards), "start",
                     json_number(a, start), "range",
                     json_numbers(a, (const double[]){0, v->motion->input[v->stroke_end]}, 2),
                     "limits", describe_limits(a, v->motion), "turns_fully", view_turns_fully(v));
}

static json_t *describe_positions(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    json_t *positions = json_make(a, "[]");
    for (int p = 0; p < s->positions; p++) {
        const int sample = v->motion->positions[p];
        if (!view_reaches(v, p)) {
            json_push(a, positions, json_null());
            continue;
        }
        json_t *joints = json_make(a, "{}");
        for (int j = 0; j < s->joint_count; j++)
            json_put(a, joints, joint_name(s, j), json_point(a, view_place(v, sample, j)));
        json_push(a, positions,
                  json_make(a, "{sO sO sO}", "input", json_number(a, v->motion->input[sample]),
                            "transmission", json_number(a, v->motion->transmission[sample]),
                            "joints", joints));
    }
    return positions;
}

static json_t *describe_task(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    const model_task *task = &s->model->task;
    json_t *positions = json_make(a, "[]"), *givens = json_make(a, "{}");
    for (int p = 0; p < s->positions; p++) {
        json_t *row = json_make(a, "{}");
        for (int c = 0; c < task->column_count; c++)
            json_put(a, row, task->columns[c], json_number(a, task_cell(s, v->task, p, c)));
        json_push(a, positions, row);
    }
    for (int g = 0; g < task->given_count; g++)
        json_put(a, givens, task->givens[g],
                 json_number(a, v->task[s->positions * task->column_count + g]));
    return json_make(a, "{sO sI sO sO}", "file", json_text(a, s->settings->task_path), "number",
                     (json_int_t)v->task_number, "positions", positions, "givens", givens);
}

static json_t *describe_tracer(const design_view *v) {
    arena *a = v->arena;
    if (!v->motion->pose)
        return json_null();
    const linkage_view *s = v->linkage;
    const tracer_dimensions d = view_tracer_dimensions(v);
    const plane_point at = view_tracer(v, 0);
    json_t *lengths = json_make(a, "[]");
    for (int i = 0; i < s->links[d.link].joint_count; i++) {
        const int joint = s->links[d.link].joints[i];
        if (!joint_is_slider(s, joint))
            json_push(a, lengths,
                      json_make(a, "{sO sO}", "from", json_joint(v, joint), "length",
                                json_number(a, cabs(at - view_place(v, 0, joint)))));
    }
    return json_make(a, "{sO sO sO sO sO sO sO sO sO}", "link", json_text(a, s->link_names[d.link]),
                     "x", json_number(a, creal(at)), "y", json_number(a, cimag(at)), "lengths",
                     lengths, "from", json_joint(v, d.from), "to", json_joint(v, d.to), "along",
                     json_number(a, d.along), "offset", json_number(a, d.offset), "angle",
                     json_number(a, d.angle));
}

static json_t *describe_parts(const design_view *v) {
    arena *a = v->arena;
    const part_set *set = layered_design_of(v)->set;
    const double scale = v->scale / set->view->scale;
    json_t *shifts = json_make(a, "{}");
    for (int j = 0; j < v->linkage->joint_count; j++)
        if (joint_is_slider(v->linkage, j))
            json_put(a, shifts, joint_name(v->linkage, j), json_number(a, scale * set->shifts[j]));
    return json_make(a, "{sO sO sO sO}", "link_width", json_number(a, scale * set->width),
                     "hole_diameter", json_number(a, scale * set->hole), "thickness",
                     json_number(a, scale * set->thickness), "block_shifts", shifts);
}

static json_t *describe_layers(const design_view *v) {
    static const char *const orders[] = {[LOCKSTEP_ANSWER_UNDECIDED] = "undecided",
                                         [LOCKSTEP_ANSWER_YES] = "found",
                                         [LOCKSTEP_ANSWER_NO] = "none"};
    arena *a = v->arena;
    const layered_design *d = layered_design_of(v);
    const double input_scale =
        joint_is_slider(v->linkage, v->driver) ? v->scale / d->set->view->scale : 1;
    json_t *causes = json_make(a, "[]");
    for (const collision *c = d->causes.items; c < d->causes.items + d->causes.count; c++)
        json_push(a, causes,
                  json_make(a, "{sO ss sO sO sb}", "part",
                            json_text(a, d->set->parts[c->part].name), "hits",
                            obstacle_kind_name(c->kind), "name",
                            json_text(a, obstacle_name(d->set, c)), "input",
                            json_number(a, input_scale * c->input), "certain", c->certain));
    return json_make(a, "{ss ss sO sb sO}", "order", orders[d->found], "sweep",
                     d->whole_turn ? "turn" : "stroke", "count",
                     d->found == LOCKSTEP_ANSWER_YES ? json_whole(a, d->count) : json_null(),
                     "fewest", d->fewest, "collisions", causes);
}

void export_json(text *to, const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    json_t *measures = json_make(a, "{}");
    for (int c = s->first_measure; c < s->column_count; c++)
        json_put(a, measures, s->columns[c], json_number(a, v->values[c]));
    json_t *all = json_make(a, "{ss si sO sI sO ss sO}", "format", "lockstep-design", "version",
                            FORMAT_VERSION, "problem", json_text(a, s->settings->problem), "design",
                            (json_int_t)v->number, "unit", json_text(a, s->settings->unit),
                            "defect", defect_name(v->defect), "measures", measures);
    json_put(a, all, "joints", describe_joints(v));
    json_put(a, all, "links", describe_links(v));
    json_put(a, all, "assembly", describe_assembly(v));
    json_put(a, all, "driver", describe_driver(v));
    json_put(a, all, "positions", describe_positions(v));
    json_put(a, all, "task", describe_task(v));
    json_put(a, all, "task_point", describe_tracer(v));
    json_put(a, all, "scale", json_number(a, v->scale));
    json_put(a, all, "parts", describe_parts(v));
    json_put(a, all, "layers", describe_layers(v));
    append_json(to, all, JSON_INDENT(2));
    text_print(to, "\n");
}
