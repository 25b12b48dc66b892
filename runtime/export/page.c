/* The page's script reads one JSON value, which is made here. Nothing of the user's reaches the
 * page in any other way. */
#include "runtime/export/page.h"

#include "runtime/export/json_values.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/constraints.h"
#include "runtime/synth/losses.h"
#include "support/embedded.h"

#include <inttypes.h>

extern const embedded_file embedded_page[];

/* About how many samples a design has outside its stroke. */
enum { IDLE_SAMPLES = 240 };
/* More points than this would not show in a chart. */
enum { CHARTED_SAMPLES = 2000 };
/* Enough for the rounded samples, and too few to show their binary fractions. */
enum { DATA_DIGITS = 13 };

/* To a millionth of `size`, which no screen tells from the truth. */
static json_t *json_rounded(arena *a, double value, double size) {
    const double scale = pow(10, 6 - floor(log10(size)));
    return json_number(a, round(value * scale) / scale);
}

static void add_point(arena *a, json_t *array, plane_point p, double size) {
    json_push(a, array, json_rounded(a, creal(p), size));
    json_push(a, array, json_rounded(a, cimag(p), size));
}

/* ---- A design ---- */

/* The input, the transmission angle, x, y and angle of the task's frame, then x, y and direction of
 * each joint. */
static json_t *describe_sample(const design_view *v, int i) {
    arena *a = v->arena;
    const lockstep_motion *m = v->motion;
    const double size = box_size(v->near);
    const bool slides = joint_is_slider(v->linkage, v->driver);
    json_t *row = json_make(a, "[]");
    json_push(a, row, json_rounded(a, m->input[i], slides ? size : 100));
    json_push(a, row, json_rounded(a, m->transmission[i], 1000));
    add_point(a, row, m->pose ? view_tracer(v, i) : 0, size);
    json_push(a, row, json_rounded(a, m->pose ? m->pose[3 * i + 2] : 0, 1000));
    for (int j = 0; j < v->linkage->joint_count; j++) {
        add_point(a, row, view_place(v, i, j), size);
        json_push(a, row, json_rounded(a, m->directions[i * v->linkage->joint_count + j], 1000));
    }
    return row;
}

static void add_motion(json_t *design, const design_view *v) {
    arena *a = v->arena;
    const lockstep_motion *m = v->motion;
    const int positions = v->linkage->positions;
    const int stride = (m->samples - v->stroke_end) / IDLE_SAMPLES + 1;
    json_t *samples = json_make(a, "[]"), *dead = json_make(a, "[]"), *marks = json_make(a, "[]");
    json_t **reached = NEW(a, json_t *, positions);
    for (int i = 0; i < m->samples; i++) {
        const size_t index = json_array_size(samples);
        bool needed = i <= v->stroke_end || i % stride == 0 || i == m->samples - 1 || m->dead[i];
        for (int p = 0; p < positions; p++)
            if (m->positions[p] == i && view_reaches(v, p))
                reached[p] = json_whole(a, index);
        if (m->dead[i])
            json_push(a, dead, json_whole(a, index));
        if (needed)
            json_push(a, samples, describe_sample(v, i));
    }
    for (int p = 0; p < positions; p++)
        json_push(a, marks, reached[p] ? reached[p] : json_null());
    json_put(a, design, "samples", samples);
    json_put(a, design, "dead", dead);
    json_put(a, design, "marks", marks);
    json_put(a, design, "strokeEnd", json_whole(a, v->stroke_end));
    json_put(a, design, "closed", json_boolean(m->closed));
    json_put(a, design, "posed", json_boolean(m->pose));
}

static json_t *exported(void (*write)(text *, const design_view *), const design_view *v) {
    arena *a = v->arena;
    text file = {.arena = arena_child(a)};
    write(&file, v);
    json_t *string = json_text(a, file.data);
    arena_free(file.arena);
    return string;
}

static json_t *describe_design(const design_view *v) {
    arena *a = v->arena;
    const linkage_view *s = v->linkage;
    json_t *far = json_make(a, "[]"), *travels = json_make(a, "[]");
    for (int j = 0; j < s->joint_count; j++) {
        json_t *travel = json_make(a, "[]");
        if (joint_is_slider(s, j)) {
            plane_point ends[2];
            view_travel(v, j, ends);
            for (int end = 0; end < 2; end++)
                add_point(a, travel, ends[end], box_size(v->near));
        }
        json_push(a, travels, travel);
        json_push(a, far, json_boolean(v->far[j]));
    }
    json_t *design =
        json_make(a, "{sO sO sO s{sO sO sO}}", "task", json_numbers(a, v->task, s->task_values),
                  "far", far, "travels", travels, "files", "json", exported(export_json, v), "svg",
                  exported(export_svg, v), "dxf", exported(export_dxf, v));
    add_motion(design, v);
    return design;
}

/* ---- The run ---- */

static json_t *describe_constraint(arena *a, const lockstep_constraint *c, uint64_t lost) {
    static const char *const rules[] = {
        "inside",    "outside",          "min-link",   "max-link", "max-link-ratio",
        "full-turn", "min-transmission", "link-width", "outline",  "driver"};
    static const char *const shapes[] = {"box", "circle", "polygon"};
    json_t *regions = json_make(a, "[]");
    for (int i = 0; i < c->region_count; i++)
        json_push(a, regions,
                  json_make(a, "{ss sO}", "shape", shapes[c->regions[i].shape], "numbers",
                            json_numbers(a, c->regions[i].numbers, c->regions[i].count)));
    return json_make(a, "{ss sO sO sO sO sO}", "rule",
                     c->rule < LENGTH(rules) ? rules[c->rule] : "require", "label",
                     json_text(a, c->label), "limit", json_number(a, c->limit), "joints",
                     json_text(a, c->joints), "regions", regions, "lost", json_whole(a, lost));
}

static json_t *describe_constraints(const report_page *p) {
    arena *a = p->linkage->arena;
    int count;
    const lockstep_constraint *list = constraints_of(a, p->linkage->model, p->job, &count);
    json_t *all = json_make(a, "[]");
    for (int i = 0; i < count; i++)
        json_push(a, all, describe_constraint(a, &list[i], p->counts->losses.constraints[i]));
    return all;
}

static json_t *describe_counts(arena *a, const lockstep_counts *c) {
    json_t *counts = json_make(a, "{}");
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
        json_put(a, counts, all[i].name, json_whole(a, all[i].count));
    for (int i = 0; i < (int)LENGTH(c->losses.defects); i++)
        json_put(a, counts, defect_name(i), json_whole(a, c->losses.defects[i]));
    return counts;
}

static json_t *describe_problem(const report_page *p, const linkage_view *s) {
    arena *a = p->linkage->arena;
    const lockstep_synthesis *job = p->job;
    const int column_count = s->model->task.column_count;
    json_t *joints = json_make(a, "[]"), *links = json_make(a, "[]"), *columns = json_make(a, "[]");
    for (int j = 0; j < s->joint_count; j++)
        json_push(a, joints,
                  json_make(a, "{sO sb sb}", "name", json_text(a, joint_name(s, j)), "slides",
                            joint_is_slider(s, j), "pin", joint_is_pin(s, j)));
    for (int k = 0; k < s->link_count; k++) {
        json_t *own = json_make(a, "[]");
        for (int i = 0; i < s->links[k].joint_count; i++)
            json_push(a, own, json_whole(a, s->links[k].joints[i]));
        json_push(
            a, links,
            json_make(a, "{sO sO sb si sb}", "name", json_text(a, s->link_names[k]), "joints", own,
                      "carriesTask", s->links[k].carries_task, "column", s->links[k].column,
                      "angular",
                      s->links[k].column >= 0 && s->mechanism->task->angular[s->links[k].column]));
    }
    for (int c = 0; c < column_count; c++)
        json_push(a, columns, json_text(a, s->model->task.columns[c]));
    double *nominal = NEW(a, double, s->task_values);
    for (int i = 0; job->nominal && i < job->positions * column_count; i++)
        nominal[i] = task_cell(s, job->nominal, i / column_count, i % column_count);
    return json_make(
        a, "{sO sO sO sO sO sO si sO sO}", "name", json_text(a, s->settings->problem), "taskFile",
        json_text(a, s->settings->task_path), "unit", json_text(a, s->settings->unit), "joints",
        joints, "links", links, "columns", columns, "positions", job->positions, "nominal",
        job->nominal ? json_numbers(a, nominal, s->task_values) : json_null(), "tolerances",
        job->tolerances ? json_numbers(a, job->tolerances, s->task_values) : json_null());
}

/* For each of the further designs, x and y of each of the ground's joints. */
static json_t *describe_map(const report_page *p) {
    arena *a = p->linkage->arena;
    const model_link *ground = &p->linkage->links[0];
    const size_t columns = p->linkage->column_count;
    json_t *rows = json_make(a, "[]");
    for (size_t row = 0; row < p->mapped_rows; row++) {
        json_t *pivots = json_make(a, "[]");
        for (int i = 0; i < ground->joint_count; i++) {
            const double *place = p->mapped + row * columns + 2 * (size_t)ground->joints[i];
            add_point(a, pivots, CMPLX(place[0], place[1]), 10 * box_size(p->views[0]->near));
        }
        json_push(a, rows, pivots);
    }
    return rows;
}

static json_t *explain(const report_page *p) {
    arena *a = p->linkage->arena;
    lockstep_miss *misses = NEW(a, lockstep_miss, p->miss_count);
    for (size_t i = 0; i < p->miss_count; i++) {
        misses[i] = p->misses[i];
        misses[i].task = p->views[i]->task_number - 1; /* a list has numbers of its own */
    }
    text words = {.arena = a};
    losses_explain(&words, p->linkage->model, p->job, p->counts, misses, p->miss_count);
    return json_text(a, words.data);
}

static json_t *describe_analysis(arena *a, const page_analysis *analysis) {
    if (!analysis)
        return json_null();
    json_t *efforts = json_make(a, "[]");
    for (int i = 0; i < analysis->samples; i += analysis->samples / CHARTED_SAMPLES + 1)
        if (isfinite(analysis->efforts[i]))
            json_push(a, efforts,
                      json_numbers(a, (double[]){analysis->inputs[i], analysis->efforts[i]}, 2));
    return json_make(a, "{sO sb sO}", "findings", json_text(a, analysis->findings), "hasTask",
                     analysis->has_task, "efforts", efforts);
}

static json_t *describe_run(const report_page *p) {
    arena *a = p->linkage->arena;
    static const char *const listings[] = {"best", "effective", "physical"};
    static const char *const rankings[] = {"transmission", "error",       "footprint",
                                           "link_ratio",   "sensitivity", "clearance"};
    const char *ranking =
        p->job->ranking < LENGTH(rankings)
            ? rankings[p->job->ranking]
            : design_column_names(a, p->linkage->model)[p->job->ranking % LOCKSTEP_RANK_LEAST];
    json_t *constraints = describe_constraints(p), *designs = json_make(a, "[]");
    for (size_t i = 0; i < p->view_count; i++) {
        json_t *design = describe_design(p->views[i]);
        if (!p->listed && i < p->miss_count)
            json_put(a, design, "shortfalls",
                     json_numbers(a, p->misses[i].shortfalls, json_array_size(constraints)));
        if (p->search)
            json_put(a, design, "problem", describe_problem(p, p->views[i]->linkage));
        json_push(a, designs, design);
    }
    char *seed = arena_format(a, "%" PRIu64, p->seed); /* a script's numbers hold 53 bits */
    return json_make(a, "{ss sO ss ss ss sb sO sO sO sO sO sO sO sO sO}", "version",
                     LOCKSTEP_VERSION, "command", json_text(a, p->linkage->settings->command),
                     "seed", seed, "listing", listings[p->job->listing], "ranking", ranking,
                     "listed", p->listed, "chosen", json_whole(a, p->chosen), "problem",
                     describe_problem(p, p->linkage), "counts", describe_counts(a, p->counts),
                     "constraints", constraints, "explanation",
                     p->listed || p->search ? json_null() : explain(p), "map", describe_map(p),
                     "designs", designs, "analysis", describe_analysis(a, p->analysis), "search",
                     p->search ? p->search : json_null());
}

/* A `<` can only be inside a string, where its escape cannot end the element or open a comment. */
static void append_data(text *to, const report_page *p) {
    text data = {.arena = to->arena};
    append_json(&data, describe_run(p), JSON_COMPACT | JSON_REAL_PRECISION(DATA_DIGITS));
    for (const char *rest = data.data; *rest;) {
        const size_t plain = strcspn(rest, "<");
        text_append(to, rest, plain);
        rest += plain;
        if (*rest)
            text_print(to, "\\u%04x", *rest++);
    }
}

/* In index.html, {{NAME}} stands for the file of that name, and {{data}} for the run. */
void page_write(text *to, const report_page *p) {
    const char *rest = embedded_find(embedded_page, "index.html")->text;
    for (const char *mark; (mark = strstr(rest, "{{")); rest = strstr(mark, "}}") + 2) {
        text_append(to, rest, mark - rest);
        char *name = arena_format(to->arena, "%.*s", (int)strcspn(mark + 2, "}"), mark + 2);
        const embedded_file *file = embedded_find(embedded_page, name);
        if (file)
            text_append(to, file->text, file->length);
        else
            append_data(to, p);
    }
    text_print(to, "%s", rest);
}
