/* The geometry of a design, from a simulation of its row. */
#include "runtime/export/design_view.h"

#include "runtime/kernels/linkage/tracer_constants.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/problem.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { CIRCUIT_SAMPLES = 240, STROKE_SAMPLES = 72, MOST_SAMPLES = 6000 };

/* A joint is far if it is this many times farther off than the middling one. */
#define FAR_RATIO 4.0
/* The largest miss of a position that is reached, in radians and sizes of the task. */
#define REACHED 1e-4
/* Points this close, in sizes of the drawing, differ by rounding alone. */
#define COINCIDENT 1e-9

void box_include(bounding_box *b, plane_point p) {
    if (isfinite(creal(p)) && isfinite(cimag(p)))
        *b = (bounding_box){fmin(b->left, creal(p)), fmin(b->bottom, cimag(p)),
                            fmax(b->right, creal(p)), fmax(b->top, cimag(p))};
}

double box_size(bounding_box b) {
    return fmax(b.right - b.left, b.top - b.bottom);
}

/* ---- The linkage and its task ---- */

const lockstep_constraint *settings_rule(const export_settings *settings, lockstep_rule rule) {
    for (int i = settings->constraint_count - 1; i >= 0; i--)
        if (settings->constraints[i].rule == rule)
            return &settings->constraints[i];
    return NULL;
}

const char *joint_name(const linkage_view *s, int joint) {
    return s->model->linkage.joints[joint].name;
}

bool joint_is_slider(const linkage_view *s, int joint) {
    return joint_slides(&s->model->linkage, joint);
}

static int find_column(const model *m, const char *name) {
    for (int i = 0; i < m->task.column_count; i++)
        if (strcmp(m->task.columns[i], name) == 0)
            return i;
    return -1;
}

static const char *name_link(const linkage_view *s, int link) {
    if (link == 0)
        return "ground";
    text name = {.arena = s->arena};
    for (int i = 0; i < s->links[link].joint_count; i++)
        text_print(&name, "%s%s", i ? "-" : "", joint_name(s, s->links[link].joints[i]));
    return name.data;
}

const linkage_view *linkage_view_create(arena *a, const export_settings *settings, int positions) {
    const model *m = settings->model;
    task_check_positions(a, m, positions);
    if (settings->width > 0 && settings->width <= settings->hole)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the link width must be more than the hole diameter");
    linkage_view *s = NEW(a, linkage_view, 1);
    *s = (linkage_view){.arena = a,
                        .settings = settings,
                        .model = m,
                        .mechanism = linkage_compile(a, m),
                        .positions = positions,
                        .task_values = positions * m->task.column_count + m->task.given_count,
                        .joint_count = m->linkage.joint_count,
                        .link_count = m->linkage.link_count,
                        .links = m->linkage.links,
                        .link_names = NEW(a, const char *, m->linkage.link_count),
                        .columns = design_column_names(a, m),
                        .column_count = design_column_count(m),
                        .first_measure = 2 * m->linkage.joint_count,
                        .x = find_column(m, "x"),
                        .y = find_column(m, "y"),
                        .angle = find_column(m, "angle")};
    for (int j = 0; j < s->joint_count; j++)
        s->first_measure += joint_is_slider(s, j);
    for (int i = 0; i < s->link_count; i++)
        s->link_names[i] = name_link(s, i);
    return s;
}

int joint_link(const linkage_view *s, int joint, int nth) {
    for (int link = 0; link < s->link_count; link++)
        for (int i = 0; i < s->links[link].joint_count; i++)
            if (s->links[link].joints[i] == joint && nth-- == 0)
                return link;
    return -1;
}

bool joint_is_pin(const linkage_view *s, int joint) {
    return !joint_is_slider(s, joint) && joint_link(s, joint, 1) >= 0;
}

int ground_pin(const model_linkage *linkage, int nth) {
    const linkage_view s = {.link_count = linkage->link_count, .links = linkage->links};
    for (int i = 0; i < linkage->links[0].joint_count; i++) {
        const int joint = linkage->links[0].joints[i];
        if (!joint_slides(linkage, joint) && joint_link(&s, joint, 1) >= 0 && nth-- == 0)
            return joint;
    }
    return -1;
}

double task_cell(const linkage_view *s, const double *task, int position, int column) {
    if (!task_reads(s->model, s->mechanism->task, position, column))
        return NAN;
    return task[position * s->model->task.column_count + column];
}

plane_point task_point(const linkage_view *s, const double *task, int position) {
    return CMPLX(task_cell(s, task, position, s->x), task_cell(s, task, position, s->y));
}

/* ---- The motion ---- */

plane_point view_place(const design_view *v, int sample, int joint) {
    const double *place =
        v->motion->places + 2 * ((size_t)sample * v->linkage->joint_count + joint);
    return CMPLX(place[0], place[1]);
}

plane_point view_direction(const design_view *v, int sample, int joint) {
    return cexp(I * v->motion->directions[sample * v->linkage->joint_count + joint] /
                DEGREES_PER_RADIAN);
}

plane_point view_tracer(const design_view *v, int sample) {
    const double *pose = v->motion->pose + 3 * (size_t)sample;
    return CMPLX(pose[0], pose[1]);
}

bool view_holds_tracer(const design_view *v, int link) {
    return v->linkage->links[link].carries_task && v->motion->pose;
}

bool view_coincide(const design_view *v, plane_point a, plane_point b) {
    return cabs(a - b) <= COINCIDENT * box_size(v->near);
}

/* A slider's point rides on its block, so it is no point of its guide. */
static bool is_fixed_in(const linkage_view *s, int link, int joint) {
    return !joint_is_slider(s, joint) || joint_link(s, joint, 0) != link;
}

int view_neighbour(const design_view *v, int link, int joint) {
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (is_fixed_in(v->linkage, link, l->joints[i]) &&
            !view_coincide(v, view_place(v, 0, l->joints[i]), view_place(v, 0, joint)))
            return l->joints[i];
    return -1;
}

/* The rotation of a link since the first position. */
static plane_point link_turn(const design_view *v, int link, int sample) {
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (joint_is_slider(v->linkage, l->joints[i]))
            return view_direction(v, sample, l->joints[i]) / view_direction(v, 0, l->joints[i]);
    const int from = l->joints[0], to = view_neighbour(v, link, from);
    if (to < 0)
        return 1;
    return (view_place(v, sample, to) - view_place(v, sample, from)) /
           (view_place(v, 0, to) - view_place(v, 0, from));
}

/* A point that is fixed in a link. One that only guides has it where two of its lines cross. */
static plane_point link_anchor(const design_view *v, int link, int sample) {
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (is_fixed_in(v->linkage, link, l->joints[i]))
            return view_place(v, sample, l->joints[i]);
    const plane_point start = view_place(v, sample, l->joints[0]);
    const plane_point along = view_direction(v, sample, l->joints[0]);
    for (int i = 1; i < l->joint_count; i++) {
        const plane_point other = view_direction(v, sample, l->joints[i]);
        const double sine = cimag(along * conj(other));
        if (fabs(sine) > COINCIDENT)
            return start + along *
                               cimag((view_place(v, sample, l->joints[i]) - start) * conj(other)) /
                               sine;
    }
    return start;
}

link_pose view_link_pose(const design_view *v, int link, int sample) {
    if (link == 0)
        return (link_pose){0, 0, 1};
    return (link_pose){link_anchor(v, link, 0), link_anchor(v, link, sample),
                       link_turn(v, link, sample)};
}

double view_slide(const design_view *v, int sample, int joint) {
    const link_pose guide = view_link_pose(v, joint_link(v->linkage, joint, 0), sample);
    return creal((view_place(v, sample, joint) - pose_carry(guide, view_place(v, 0, joint))) *
                 conj(view_direction(v, sample, joint)));
}

bool view_reaches(const design_view *v, int position) {
    return v->motion->misses[position] <= REACHED;
}

bool view_turns_fully(const design_view *v) {
    const lockstep_motion *m = v->motion;
    for (int i = 0; i < m->samples; i++)
        if (m->dead[i])
            return false;
    return m->closed && !joint_is_slider(v->linkage, v->driver) &&
           fabs(m->input[m->samples - 1]) > 180;
}

/* The farthest that a slider goes in one sense. Where it turns back between samples, a parabola
 * overshoots the farthest of them by at most an eighth of the larger drop to its neighbours; twice
 * that is allowed. */
static double farthest_slide(const design_view *v, int joint, double sense) {
    const bool round = view_turns_fully(v);
    const int last = round ? v->motion->samples - 1 : v->stroke_end;
    int at = 0;
    double most = 0;
    for (int i = 1; i <= last; i++) {
        const double slide = sense * view_slide(v, i, joint);
        at = slide > most ? i : at;
        most = fmax(most, slide);
    }
    if (!round && (at == 0 || at == last))
        return sense * most;
    const double before = sense * view_slide(v, at > 0 ? at - 1 : last - 1, joint);
    const double after = sense * view_slide(v, at < last ? at + 1 : 1, joint);
    return sense * (most + (most - fmin(before, after)) / 4);
}

void view_travel(const design_view *v, int joint, plane_point ends[2]) {
    for (int end = 0; end < 2; end++)
        ends[end] = view_place(v, 0, joint) +
                    farthest_slide(v, joint, end ? 1 : -1) * view_direction(v, 0, joint);
}

tracer_dimensions view_tracer_dimensions(const design_view *v) {
    const linkage_view *s = v->linkage;
    const model_link *l = &s->links[s->mechanism->task_link];
    tracer_dimensions d = {.link = s->mechanism->task_link, .from = l->joints[0]};
    int slider = -1;
    for (int i = l->joint_count - 1; i >= 0; i--)
        *(joint_is_slider(s, l->joints[i]) ? &slider : &d.from) = l->joints[i];
    d.to = view_neighbour(v, d.link, d.from);
    plane_point axis = 1;
    if (d.to >= 0 && !joint_is_slider(s, d.to))
        axis = view_place(v, 0, d.to) - view_place(v, 0, d.from);
    else if ((d.to = slider) >= 0)
        axis = view_direction(v, 0, slider);
    const plane_point own =
        (view_tracer(v, 0) - view_place(v, 0, d.from)) * conj(axis) / cabs(axis);
    d.along = creal(own);
    d.offset = cimag(own);
    d.angle = remainder(task_cell(s, v->task, 0, s->angle) - DEGREES_PER_RADIAN * carg(axis), 360);
    return d;
}

/* ---- What a drawing holds ---- */

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double lower_median(double *values, int count) {
    qsort(values, count, sizeof *values, ascending);
    return values[(count - 1) / 2];
}

static plane_point middle_joint(const design_view *v, double *work) {
    const int joints = v->linkage->joint_count;
    double middle[2];
    for (int axis = 0; axis < 2; axis++) {
        for (int j = 0; j < joints; j++)
            work[j] = v->values[2 * j + axis];
        middle[axis] = lower_median(work, joints);
    }
    return CMPLX(middle[0], middle[1]);
}

static void choose_frame(design_view *v) {
    const linkage_view *s = v->linkage;
    v->near = EMPTY_BOX;
    for (int p = 0; p < s->positions; p++)
        box_include(&v->near, task_point(s, v->task, p));
    const bounding_box task = v->near;
    const bool has_points = task.left <= task.right;
    double *work = NEW(v->arena, double, s->joint_count);
    const plane_point centre = has_points
                                   ? CMPLX(task.left + task.right, task.bottom + task.top) / 2.0
                                   : middle_joint(v, work);
    double farthest = 0;
    for (int j = 0; j < s->joint_count; j++)
        farthest = fmax(farthest, cabs(view_place(v, 0, j) - centre));
    int apart = 0;
    for (int j = 0; j < s->joint_count; j++)
        apart += (work[apart] = cabs(view_place(v, 0, j) - centre)) > COINCIDENT * farthest;
    const double reach = fmax(apart ? lower_median(work, apart) : 0, box_size(task));

    v->far = NEW(v->arena, bool, s->joint_count);
    for (int j = 0; j < s->joint_count; j++) {
        v->far[j] = cabs(view_place(v, 0, j) - centre) > FAR_RATIO * reach;
        for (int i = 0; !v->far[j] && i <= v->stroke_end; i++)
            box_include(&v->near, view_place(v, i, j));
    }
    for (int i = 0; v->motion->pose && i <= v->stroke_end; i++)
        box_include(&v->near, view_tracer(v, i));
    if (!(box_size(v->near) > 0))
        box_include(&v->near, centre + 1);
}

static void simulate(design_view *v, int driver, int samples) {
    const linkage_view *s = v->linkage;
    arena *scratch = arena_child(v->arena);
    v->motion =
        motion_simulate(scratch, s->mechanism, s->positions, v->task, v->values, driver, samples);
    arena_free(scratch);
    arena_defer(v->arena, free, v->motion);
    v->stroke_end = 0;
    for (int p = 0; p < s->positions; p++)
        if (view_reaches(v, p) && v->motion->positions[p] > v->stroke_end)
            v->stroke_end = v->motion->positions[p];
    if (!v->stroke_end)
        v->stroke_end = v->motion->samples - 1;
}

static void simulate_evenly(design_view *v, int driver) {
    simulate(v, driver, CIRCUIT_SAMPLES);
    /* The stroke may be a sliver of the circuit, and it is what people watch. */
    const int own = v->stroke_end - (v->linkage->positions - 1);
    if (own < STROKE_SAMPLES)
        simulate(v, driver,
                 (int)fmin(MOST_SAMPLES, CIRCUIT_SAMPLES * STROKE_SAMPLES / fmax(own, 1)));
    choose_frame(v);
}

static int driver_index(const design_view *v) {
    int index = 0;
    while (v->linkage->model->linkage.drivers[index] != v->driver)
        index++;
    return index;
}

const design_view *design_view_create(const linkage_view *s, const lockstep_design *design) {
    if (!design->task || !design->values)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "the design lacks its task or its values");
    if (!defect_name(design->defect))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "there is no defect %d", design->defect);
    const int driver = design->driver;
    design_view *v = NEW(s->arena, design_view, 1);
    *v = (design_view){.arena = s->arena,
                       .linkage = s,
                       .number = design->number,
                       .task_number = design->task_number,
                       .defect = design->defect,
                       .values = design->values,
                       .task = design->task,
                       .scale = 1,
                       .layered = NEW(s->arena, const struct layered_design *, 1)};
    simulate_evenly(v, driver); /* which refuses a driver that the linkage lacks */
    v->driver = s->model->linkage.drivers[driver];
    return v;
}

static double wanted_scale(const design_view *v) {
    const export_settings *settings = v->linkage->settings;
    if (!(settings->ground_length > 0))
        return settings->scale > 0 ? settings->scale : 1;
    const model_linkage *linkage = &v->linkage->model->linkage;
    const int from = ground_pin(linkage, 0), to = ground_pin(linkage, 1);
    if (view_coincide(v, view_place(v, 0, from), view_place(v, 0, to)))
        arena_fail(v->arena, LOCKSTEP_BAD_INPUT,
                   "the ground's pins %s and %s coincide, so no scale gives it a length",
                   joint_name(v->linkage, from), joint_name(v->linkage, to));
    return settings->ground_length / cabs(view_place(v, 0, to) - view_place(v, 0, from));
}

const design_view *view_to_scale(const design_view *v) {
    const double scale = v->scale == 1 ? wanted_scale(v) : 1;
    if (scale == 1)
        return v;
    double *values = COPY(v->arena, v->values, v->linkage->column_count);
    for (int i = 0; i < 2 * v->linkage->joint_count; i++)
        values[i] *= scale;
    design_view *scaled = COPY(v->arena, v, 1);
    scaled->values = values;
    scaled->scale = scale;
    scaled->layered = NEW(v->arena, const struct layered_design *, 1);
    simulate_evenly(scaled, driver_index(v));
    return scaled;
}

const design_view *view_resample(arena *a, const design_view *v, int times) {
    design_view *finer = COPY(a, v, 1);
    finer->arena = a;
    simulate(finer, driver_index(v),
             (int)fmin(MOTION_MOST_SAMPLES, (double)times * v->motion->samples));
    return finer;
}
