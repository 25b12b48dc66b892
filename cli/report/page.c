/* The page's script reads one JSON value, which is made here. Nothing of the user's reaches the
 * page in any other way. */
#include "cli/report/page.h"

#include "cli/report/text.h"
#include "support/embedded.h"

#include <inttypes.h>

extern const embedded_file embedded_page[];

/* About how many samples a design has outside its stroke. */
enum { IDLE_SAMPLES = 240 };

/* To a millionth of `size`, which no screen tells from the truth. */
static json_t *json_rounded(double value, double size) {
    const double scale = pow(10, 6 - floor(log10(size)));
    return json_number(round(value * scale) / scale);
}

static void add_point(json_t *array, point p, double size) {
    json_array_append_new(array, json_rounded(creal(p), size));
    json_array_append_new(array, json_rounded(cimag(p), size));
}

static json_t *json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

/* ---- A design ---- */

/* The input, the transmission angle, x, y and angle of the task's frame, then x, y and direction of
 * each joint. */
static json_t *describe_sample(const exhibit *e, int i) {
    const lockstep_motion *m = e->motion;
    const double size = box_size(e->near);
    const bool slides = lockstep_system_slides(e->setting->system, e->driver);
    json_t *row = json_array();
    json_array_append_new(row, json_rounded(m->input[i], slides ? size : 100));
    json_array_append_new(row, json_rounded(m->transmission[i], 1000));
    add_point(row, m->pose ? exhibit_tracer(e, i) : 0, size);
    json_array_append_new(row, json_rounded(m->pose ? m->pose[3 * i + 2] : 0, 1000));
    for (int j = 0; j < e->setting->joint_count; j++) {
        add_point(row, exhibit_place(e, i, j), size);
        json_array_append_new(row,
                              json_rounded(m->directions[i * e->setting->joint_count + j], 1000));
    }
    return row;
}

static void add_motion(json_t *design, const exhibit *e) {
    const lockstep_motion *m = e->motion;
    const int positions = e->setting->tasks->positions;
    const int stride = (m->samples - e->stroke_end) / IDLE_SAMPLES + 1;
    json_t *samples = json_array(), *dead = json_array(), *marks = json_array();
    for (int p = 0; p < positions; p++)
        json_array_append_new(marks, json_null());
    for (int i = 0; i < m->samples; i++) {
        const size_t index = json_array_size(samples);
        bool needed = i <= e->stroke_end || i % stride == 0 || i == m->samples - 1 || m->dead[i];
        for (int p = 0; p < positions; p++)
            if (m->positions[p] == i && exhibit_reaches(e, p))
                json_array_set_new(marks, p, json_count(index));
        if (m->dead[i])
            json_array_append_new(dead, json_count(index));
        if (needed)
            json_array_append_new(samples, describe_sample(e, i));
    }
    json_object_update_new(design, json_pack("{so so so si sb sb}", "samples", samples, "dead",
                                             dead, "marks", marks, "strokeEnd", e->stroke_end,
                                             "closed", m->closed, "posed", m->pose != NULL));
}

static json_t *exported(void (*write)(buffer *, const exhibit *), const exhibit *e) {
    buffer text = {0};
    write(&text, e);
    json_t *string = json_text(text.data);
    release(text.data);
    return string;
}

static json_t *describe_design(const exhibit *e) {
    const setting *s = e->setting;
    json_t *far = json_array(), *travels = json_array();
    for (int j = 0; j < s->joint_count; j++) {
        json_t *travel = json_array();
        if (lockstep_system_slides(s->system, j)) {
            point ends[2];
            exhibit_travel(e, j, ends);
            for (int end = 0; end < 2; end++)
                add_point(travel, ends[end], box_size(e->near));
        }
        json_array_append_new(travels, travel);
        json_array_append_new(far, json_boolean(e->far[j]));
    }
    json_t *design =
        json_pack("{so so so s{so so so}}", "task", json_numbers(e->task, s->tasks->values), "far",
                  far, "travels", travels, "files", "json", exported(export_json, e), "svg",
                  exported(export_svg, e), "dxf", exported(export_dxf, e));
    add_motion(design, e);
    return design;
}

/* ---- The run ---- */

static json_t *describe_constraint(const lockstep_constraint *c, uint64_t lost) {
    static const char *const rules[] = {"inside",          "outside",        "min-link",
                                        "max-link",        "max-link-ratio", "full-turn",
                                        "min-transmission"};
    static const char *const shapes[] = {"box", "circle", "polygon"};
    json_t *regions = json_array();
    for (int i = 0; i < c->region_count; i++)
        json_array_append_new(regions,
                              json_pack("{ss so}", "shape", shapes[c->regions[i].shape], "numbers",
                                        json_numbers(c->regions[i].numbers, c->regions[i].count)));
    return json_pack("{ss so so so so so}", "rule", rules[c->rule], "label",
                     json_text(c->label ? c->label : rules[c->rule]), "limit",
                     json_number(c->limit), "joints", json_text(c->joints), "regions", regions,
                     "lost", json_count(lost));
}

static json_t *describe_constraints(const page *p) {
    const lockstep_synthesis *job = p->job;
    const uint64_t *lost = p->summary->work.counts.losses.constraints;
    const lockstep_constraint last = {.rule = LOCKSTEP_MIN_TRANSMISSION,
                                      .limit = job->min_transmission};
    json_t *all = json_array();
    for (int i = 0; i < job->constraint_count + (job->min_transmission > 0); i++)
        json_array_append_new(
            all,
            describe_constraint(i < job->constraint_count ? &job->constraints[i] : &last, lost[i]));
    return all;
}

static json_t *describe_counts(const lockstep_counts *c) {
    json_t *counts = json_object();
    const struct {
        const char *name;
        uint64_t count;
    } all[] = {{"tasks", c->instances},
               {"complete", c->complete_instances},
               {"degenerate", c->losses.degenerate_tasks},
               {"paths", c->paths},
               {"diverged", c->diverged},
               {"failed", c->failed},
               {"roots", c->roots},
               {"notPhysical", c->losses.not_physical},
               {"collapsed", c->losses.collapsed},
               {"physical", c->physical},
               {"effective", c->effective},
               {"kept", c->losses.kept}};
    for (size_t i = 0; i < LENGTH(all); i++)
        json_object_set_new(counts, all[i].name, json_count(all[i].count));
    for (int i = 0; i < (int)LENGTH(c->losses.defects); i++)
        json_object_set_new(counts, lockstep_defect_name(i), json_count(c->losses.defects[i]));
    return counts;
}

static json_t *describe_problem(const setting *s) {
    const task_file *tasks = s->tasks;
    json_t *joints = json_array(), *links = json_array(), *columns = json_array();
    for (int j = 0; j < s->joint_count; j++)
        json_array_append_new(joints, json_pack("{so sb sb}", "name", json_text(joint_name(s, j)),
                                                "slides", lockstep_system_slides(s->system, j),
                                                "pin", joint_is_pin(s, j)));
    for (int k = 0; k < s->link_count; k++) {
        json_t *own = json_array();
        for (int i = 0; i < s->links[k].joint_count; i++)
            json_array_append_new(own, json_integer(s->links[k].joints[i]));
        json_array_append_new(
            links, json_pack("{so so sb si sb}", "name", json_text(s->link_names[k]), "joints", own,
                             "carriesTask", s->links[k].carries_task, "column", s->links[k].column,
                             "angular", lockstep_system_angular(s->system, s->links[k].column)));
    }
    for (int c = 0; c < tasks->layout.columns; c++)
        json_array_append_new(columns, json_text(tasks->layout.names[c]));
    double *nominal = allocate(tasks->values, sizeof *nominal);
    for (int i = 0; tasks->nominal && i < tasks->positions * tasks->layout.columns; i++)
        nominal[i] =
            task_cell(s, tasks->nominal, i / tasks->layout.columns, i % tasks->layout.columns);
    json_t *problem =
        json_pack("{so so so so so so si so so}", "name", json_text(s->problem), "taskFile",
                  json_text(s->task_path), "unit", json_text(s->unit), "joints", joints, "links",
                  links, "columns", columns, "positions", tasks->positions, "nominal",
                  tasks->nominal ? json_numbers(nominal, tasks->values) : json_null(), "tolerances",
                  tasks->tolerances ? json_numbers(tasks->tolerances, tasks->values) : json_null());
    release(nominal);
    return problem;
}

/* For each of the further designs, x and y of each of the ground's joints. */
static json_t *describe_map(const page *p) {
    const lockstep_link *ground = &p->setting->links[0];
    const size_t columns = lockstep_design_columns(p->setting->system);
    json_t *rows = json_array();
    for (size_t row = 0; row < p->mapped.rows; row++) {
        json_t *pivots = json_array();
        for (int i = 0; i < ground->joint_count; i++) {
            const double *place = p->mapped.values + row * columns + 2 * (size_t)ground->joints[i];
            add_point(pivots, CMPLX(place[0], place[1]), 10 * box_size(p->exhibits[0].near));
        }
        json_array_append_new(rows, pivots);
    }
    return rows;
}

static json_t *explain(const page *p) {
    lockstep_miss *misses = allocate(p->miss_count, sizeof *misses);
    for (size_t i = 0; i < p->miss_count; i++) {
        misses[i] = p->misses[i];
        misses[i].task = p->exhibits[i].task_number - 1; /* a list has numbers of its own */
    }
    char *text;
    lockstep_error error;
    require(lockstep_synth_explain(p->setting->system, p->job, &p->summary->work.counts, misses,
                                   p->miss_count, &text, &error),
            &error);
    json_t *string = json_text(text);
    lockstep_free(text);
    release(misses);
    return string;
}

static json_t *describe_run(const page *p) {
    static const char *const listings[] = {"best", "effective", "physical"};
    static const char *const rankings[] = {"transmission", "error", "footprint", "link_ratio",
                                           "sensitivity"};
    json_t *constraints = describe_constraints(p), *designs = json_array();
    for (size_t i = 0; i < p->exhibit_count; i++) {
        json_t *design = describe_design(&p->exhibits[i]);
        if (!p->listed && i < p->miss_count)
            json_object_set_new(
                design, "shortfalls",
                json_numbers(p->misses[i].shortfalls, json_array_size(constraints)));
        json_array_append_new(designs, design);
    }
    char *command = command_to_reproduce(p->summary);
    char *seed = format_text("%" PRIu64, p->summary->seed); /* a script's numbers hold 53 bits */
    json_t *all = json_pack(
        "{ss so ss ss ss sb so so so so so so so}", "version", lockstep_version(), "command",
        json_text(command), "seed", seed, "listing", listings[p->job->listing], "ranking",
        rankings[p->job->ranking], "listed", p->listed, "chosen", json_count(p->chosen), "problem",
        describe_problem(p->setting), "counts", describe_counts(&p->summary->work.counts),
        "constraints", constraints, "explanation", p->listed ? json_null() : explain(p), "map",
        describe_map(p), "designs", designs);
    release(command);
    release(seed);
    return all;
}

/* A `<` can only be inside a string, where its escape cannot end the element or open a comment. */
static void append_data(buffer *to, const page *p) {
    buffer text = {0};
    json_begin();
    append_json(&text, describe_run(p), JSON_COMPACT | JSON_REAL_PRECISION(13));
    for (const char *rest = text.data; *rest;) {
        const size_t plain = strcspn(rest, "<");
        buffer_append(to, rest, plain);
        rest += plain;
        if (*rest)
            buffer_print(to, "\\u%04x", *rest++);
    }
    release(text.data);
}

/* In index.html, {{NAME}} stands for the file of that name, and {{data}} for the run. */
void page_write(buffer *to, const page *p) {
    const char *rest = embedded_find(embedded_page, "index.html")->text;
    for (const char *mark; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
        buffer_append(to, rest, mark - rest);
        char *name = format_text("%.*s", (int)strcspn(mark + 2, "}"), mark + 2);
        const embedded_file *file = embedded_find(embedded_page, name);
        if (file)
            buffer_append(to, file->text, file->length);
        else
            append_data(to, p);
        release(name);
    }
    buffer_print(to, "%s", rest);
}
