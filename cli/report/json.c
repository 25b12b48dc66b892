/* A design as JSON, with all that it takes to rebuild it. docs/report.md lists the fields. */
#include "cli/report/exhibit.h"
#include "cli/report/text.h"

enum { FORMAT_VERSION = 1 };

static json_t *json_point(point p) {
    return json_numbers((const double[]){creal(p), cimag(p)}, 2);
}

static json_t *json_joint(const exhibit *e, int joint) {
    return json_text(joint < 0 ? NULL : joint_name(e->setting, joint));
}

static json_t *describe_joints(const exhibit *e) {
    const setting *s = e->setting;
    json_t *joints = json_array();
    const double *direction = e->values + 2 * (size_t)s->joint_count;
    for (int j = 0; j < s->joint_count; j++) {
        const bool slides = lockstep_system_slides(s->system, j);
        const char *kind = joint_is_pin(s, j) ? "revolute" : "point";
        json_t *joint =
            json_pack("{so ss sb so so}", "name", json_joint(e, j), "kind",
                      slides ? "prismatic" : kind, "ground", joint_link(s, j, 0) == 0, "x",
                      json_number(e->values[2 * j]), "y", json_number(e->values[2 * j + 1]));
        if (slides) {
            json_object_set_new(joint, "direction", json_number(*direction++));
            json_object_set_new(joint, "guide", json_text(s->link_names[joint_link(s, j, 0)]));
        }
        json_array_append_new(joints, joint);
    }
    return joints;
}

/* From a joint to another, or to the line of a slider, whose left is positive. */
static json_t *describe_length(const exhibit *e, int from, int to) {
    const lockstep_system *system = e->setting->system;
    if (lockstep_system_slides(system, from))
        return lockstep_system_slides(system, to) ? NULL : describe_length(e, to, from);
    const point span = exhibit_place(e, 0, from) - exhibit_place(e, 0, to);
    const bool slides = lockstep_system_slides(system, to);
    return json_pack("{so so so}", "from", json_joint(e, from), "to", json_joint(e, to),
                     slides ? "offset" : "length",
                     json_number(slides ? cimag(span / exhibit_direction(e, 0, to)) : cabs(span)));
}

static json_t *describe_links(const exhibit *e) {
    const setting *s = e->setting;
    json_t *links = json_array();
    for (int k = 0; k < s->link_count; k++) {
        const lockstep_link *l = &s->links[k];
        json_t *joints = json_array(), *lengths = json_array(), *carries = json_array();
        for (int i = 0; i < l->joint_count; i++) {
            json_array_append_new(joints, json_joint(e, l->joints[i]));
            for (int before = 0; before < i; before++) {
                json_t *length = describe_length(e, l->joints[before], l->joints[i]);
                if (length)
                    json_array_append_new(lengths, length);
            }
        }
        if (l->carries_task)
            json_array_append_new(carries, json_text("task"));
        if (l->column >= 0)
            json_array_append_new(carries, json_text(s->tasks->layout.names[l->column]));
        json_array_append_new(links,
                              json_pack("{so so so so}", "name", json_text(s->link_names[k]),
                                        "joints", joints, "lengths", lengths, "carries", carries));
    }
    return links;
}

static int link_slider(const setting *s, int link) {
    for (int i = 0; i < s->links[link].joint_count; i++)
        if (lockstep_system_slides(s->system, s->links[link].joints[i]))
            return s->links[link].joints[i];
    return -1;
}

/* Which of its two places a moving pin takes, given the joints that hold it. */
static json_t *describe_elbow(const exhibit *e, int joint) {
    const setting *s = e->setting;
    const int links[2] = {joint_link(s, joint, 0), joint_link(s, joint, 1)};
    const int ends[2] = {exhibit_neighbour(e, links[0], joint),
                         exhibit_neighbour(e, links[1], joint)};
    const int held = ends[0] < 0, slider = link_slider(s, links[!held]);
    if (ends[held] < 0)
        return NULL;
    const point arm = exhibit_place(e, 0, joint) - exhibit_place(e, 0, ends[held]);
    if (ends[!held] >= 0) {
        const point chord = exhibit_place(e, 0, ends[1]) - exhibit_place(e, 0, ends[0]);
        return json_pack("{so so so ss}", "joint", json_joint(e, joint), "from",
                         json_joint(e, ends[0]), "to", json_joint(e, ends[1]), "side",
                         cimag(conj(chord) * arm) >= 0 ? "left" : "right");
    }
    if (slider < 0)
        return NULL;
    return json_pack("{so so so ss}", "joint", json_joint(e, joint), "from",
                     json_joint(e, ends[held]), "along", json_joint(e, slider), "side",
                     creal(arm / exhibit_direction(e, 0, slider)) >= 0 ? "ahead" : "behind");
}

static json_t *describe_assembly(const exhibit *e) {
    json_t *elbows = json_array();
    for (int j = 0; j < e->setting->joint_count; j++) {
        const bool moves = joint_is_pin(e->setting, j) && joint_link(e->setting, j, 0) > 0;
        json_t *elbow = moves ? describe_elbow(e, j) : NULL;
        if (elbow)
            json_array_append_new(elbows, elbow);
    }
    return elbows;
}

/* The inputs at the dead points on either side of the first position, if it has both. */
static json_t *describe_limits(const lockstep_motion *m) {
    int first = -1, last = -1;
    for (int i = 0; i < m->samples; i++)
        if (m->dead[i]) {
            first = first < 0 ? i : first;
            last = i;
        }
    if (first < 0 || !m->closed)
        return json_null();
    const double ahead = m->input[first], behind = m->input[last] - m->input[m->samples - 1];
    return json_numbers((const double[]){fmin(ahead, behind), fmax(ahead, behind)}, 2);
}

static json_t *describe_driver(const exhibit *e) {
    const setting *s = e->setting;
    const int link = joint_link(s, e->driver, 1);
    const bool slides = lockstep_system_slides(s->system, e->driver);
    const int towards = slides ? -1 : exhibit_neighbour(e, link, e->driver);
    const double start =
        towards < 0 ? NAN
                    : DEGREES * carg(exhibit_place(e, 0, towards) - exhibit_place(e, 0, e->driver));
    return json_pack("{so so so so so so sb}", "joint", json_joint(e, e->driver), "link",
                     json_text(s->link_names[link]), "towards", json_joint(e, towards), "start",
                     json_number(start), "range",
                     json_numbers((const double[]){0, e->motion->input[e->stroke_end]}, 2),
                     "limits", describe_limits(e->motion), "turns_fully", exhibit_turns_fully(e));
}

static json_t *describe_positions(const exhibit *e) {
    const setting *s = e->setting;
    json_t *positions = json_array();
    for (int p = 0; p < s->tasks->positions; p++) {
        const int sample = e->motion->positions[p];
        if (!exhibit_reaches(e, p)) {
            json_array_append_new(positions, json_null());
            continue;
        }
        json_t *joints = json_object();
        for (int j = 0; j < s->joint_count; j++)
            json_object_set_new(joints, joint_name(s, j), json_point(exhibit_place(e, sample, j)));
        json_array_append_new(
            positions,
            json_pack("{so so so}", "input", json_number(e->motion->input[sample]), "transmission",
                      json_number(e->motion->transmission[sample]), "joints", joints));
    }
    return positions;
}

static json_t *describe_task(const exhibit *e) {
    const setting *s = e->setting;
    const task_layout *layout = &s->tasks->layout;
    json_t *positions = json_array(), *givens = json_object();
    for (int p = 0; p < s->tasks->positions; p++) {
        json_t *row = json_object();
        for (int c = 0; c < layout->columns; c++)
            json_object_set_new(row, layout->names[c], json_number(task_cell(s, e->task, p, c)));
        json_array_append_new(positions, row);
    }
    for (int g = 0; g < layout->givens; g++)
        json_object_set_new(givens, layout->names[layout->columns + g],
                            json_number(e->task[s->tasks->positions * layout->columns + g]));
    return json_pack("{so sI so so}", "file", json_text(s->task_path), "number",
                     (json_int_t)e->task_number, "positions", positions, "givens", givens);
}

void export_json(buffer *to, const exhibit *e) {
    const setting *s = e->setting;
    json_begin();
    json_t *measures = json_object();
    for (int c = s->first_measure; c < lockstep_design_columns(s->system); c++)
        json_object_set_new(measures, lockstep_design_column(s->system, c),
                            json_number(e->values[c]));
    json_t *all = json_pack("{ss si so sI so ss so}", "format", "lockstep-design", "version",
                            FORMAT_VERSION, "problem", json_text(s->problem), "design",
                            (json_int_t)e->rank, "unit", json_text(s->unit), "defect",
                            lockstep_defect_name(e->defect), "measures", measures);
    json_object_set_new(all, "joints", describe_joints(e));
    json_object_set_new(all, "links", describe_links(e));
    json_object_set_new(all, "assembly", describe_assembly(e));
    json_object_set_new(all, "driver", describe_driver(e));
    json_object_set_new(all, "positions", describe_positions(e));
    json_object_set_new(all, "task", describe_task(e));
    append_json(to, all, JSON_INDENT(2));
    buffer_print(to, "\n");
}
