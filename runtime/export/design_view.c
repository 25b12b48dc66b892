/* The geometry of a design, from a simulation of its row. */
#include "runtime/export/design_view.h"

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
/* The hull starts from the extreme point in a direction that is square to no usual edge. */
#define OBLIQUE CMPLX(0.8, 0.6)

void box_include(bounding_box *b, plane_point p) {
    if (isfinite(creal(p)) && isfinite(cimag(p)))
        *b = (bounding_box){fmin(b->left, creal(p)), fmin(b->bottom, cimag(p)),
                            fmax(b->right, creal(p)), fmax(b->top, cimag(p))};
}

double box_size(bounding_box b) {
    return fmax(b.right - b.left, b.top - b.bottom);
}

/* ---- The linkage and its task ---- */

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

/* A slider's point rides on its block, so it is no point of its guide. */
static bool is_fixed_in(const linkage_view *s, int link, int joint) {
    return !joint_is_slider(s, joint) || joint_link(s, joint, 0) != link;
}

int view_neighbour(const design_view *v, int link, int joint) {
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (is_fixed_in(v->linkage, link, l->joints[i]) &&
            cabs(view_place(v, 0, l->joints[i]) - view_place(v, 0, joint)) >
                COINCIDENT * box_size(v->near))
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

plane_point view_carry_back(const design_view *v, int link, int sample, plane_point p) {
    const model_link *l = &v->linkage->links[link];
    for (int i = 0; link > 0 && i < l->joint_count; i++)
        if (is_fixed_in(v->linkage, link, l->joints[i]))
            return view_place(v, 0, l->joints[i]) +
                   (p - view_place(v, sample, l->joints[i])) / link_turn(v, link, sample);
    return p;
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

void view_travel(const design_view *v, int joint, plane_point ends[2]) {
    const int guide = joint_link(v->linkage, joint, 0);
    const int last = view_turns_fully(v) ? v->motion->samples - 1 : v->stroke_end;
    const plane_point start = view_place(v, 0, joint), along = view_direction(v, 0, joint);
    double least = 0, most = 0;
    for (int i = 1; i <= last; i++) {
        const plane_point p = view_carry_back(v, guide, i, view_place(v, i, joint));
        least = fmin(least, creal((p - start) / along));
        most = fmax(most, creal((p - start) / along));
    }
    ends[0] = start + least * along;
    ends[1] = start + most * along;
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
    int apart = 0;
    for (int j = 0; j < s->joint_count; j++)
        apart += (work[apart] = cabs(view_place(v, 0, j) - centre)) > 0;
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
                       .task = design->task};
    simulate(v, driver, CIRCUIT_SAMPLES); /* which refuses a driver that the linkage lacks */
    v->driver = s->model->linkage.drivers[driver];
    /* The stroke may be a sliver of the circuit, and it is what people watch. */
    const int own = v->stroke_end - (s->positions - 1);
    if (own < STROKE_SAMPLES)
        simulate(v, driver,
                 (int)fmin(MOST_SAMPLES, CIRCUIT_SAMPLES * STROKE_SAMPLES / fmax(own, 1)));
    choose_frame(v);
    return v;
}

/* Gift wrapping, which passes over points that repeat or lie along an edge. */
int convex_hull(plane_point *points, int count) {
    bounding_box all = EMPTY_BOX;
    int next = 0;
    for (int i = 0; i < count; i++) {
        box_include(&all, points[i]);
        if (creal(points[i] * OBLIQUE) < creal(points[next] * OBLIQUE))
            next = i;
    }
    const double slack = COINCIDENT * box_size(all);
    int corners = 0;
    do {
        const plane_point here = points[next];
        points[next] = points[corners];
        points[corners++] = here;
        next = 0;
        for (int i = corners; i < count; i++) {
            const plane_point best = points[next] - here, other = points[i] - here;
            const double side = cimag(conj(best) * other);
            const bool in_line = fabs(side) <= slack * fmax(cabs(best), cabs(other));
            if (in_line ? cabs(other) > cabs(best) + slack : side < 0)
                next = i;
        }
    } while (next != 0);
    return corners;
}
