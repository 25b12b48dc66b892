/* The geometry of a listed design, from the library's simulation of its row. */
#include "cli/report/exhibit.h"

#include <stdlib.h>

enum { CIRCUIT_SAMPLES = 240, STROKE_SAMPLES = 72, MOST_SAMPLES = 6000 };

/* A joint is far if it is this many times farther off than the middling one. */
#define FAR_RATIO 4.0
/* The largest miss of a position that is reached, in radians and sizes of the task. */
#define REACHED 1e-4

void box_include(box *b, point p) {
    if (isfinite(creal(p)) && isfinite(cimag(p)))
        *b = (box){fmin(b->left, creal(p)), fmin(b->bottom, cimag(p)), fmax(b->right, creal(p)),
                   fmax(b->top, cimag(p))};
}

double box_size(box b) {
    return fmax(b.right - b.left, b.top - b.bottom);
}

/* ---- The linkage and its task ---- */

const char *joint_name(const setting *s, int joint) {
    return lockstep_system_name(s->system, LOCKSTEP_JOINTS, joint);
}

static int find_name(const lockstep_system *system, lockstep_names list, const char *name) {
    for (int i = 0; i < lockstep_system_count(system, list); i++)
        if (strcmp(lockstep_system_name(system, list, i), name) == 0)
            return i;
    return -1;
}

static char *name_link(const setting *s, int link) {
    if (link == 0)
        return format_text("ground");
    buffer name = {0};
    for (int i = 0; i < s->links[link].joint_count; i++)
        buffer_print(&name, "%s%s", i ? "-" : "", joint_name(s, s->links[link].joints[i]));
    return name.data;
}

void setting_open(setting *s) {
    s->joint_count = lockstep_system_count(s->system, LOCKSTEP_JOINTS);
    s->first_measure = 2 * s->joint_count;
    for (int j = 0; j < s->joint_count; j++)
        s->first_measure += lockstep_system_slides(s->system, j);
    for (lockstep_link link; lockstep_system_link(s->system, s->link_count, &link);)
        s->link_count++;
    s->links = allocate(s->link_count, sizeof *s->links);
    s->link_names = allocate(s->link_count, sizeof *s->link_names);
    for (int i = 0; i < s->link_count; i++) {
        lockstep_system_link(s->system, i, &s->links[i]);
        s->link_names[i] = name_link(s, i);
    }
    s->x = find_name(s->system, LOCKSTEP_TASK_COLUMNS, "x");
    s->y = find_name(s->system, LOCKSTEP_TASK_COLUMNS, "y");
    s->angle = find_name(s->system, LOCKSTEP_TASK_COLUMNS, "angle");
}

void setting_close(setting *s) {
    for (int i = 0; i < s->link_count; i++)
        release(s->link_names[i]);
    release(s->link_names);
    release(s->links);
}

int joint_link(const setting *s, int joint, int nth) {
    for (int link = 0; link < s->link_count; link++)
        for (int i = 0; i < s->links[link].joint_count; i++)
            if (s->links[link].joints[i] == joint && nth-- == 0)
                return link;
    return -1;
}

bool joint_is_pin(const setting *s, int joint) {
    return !lockstep_system_slides(s->system, joint) && joint_link(s, joint, 1) >= 0;
}

double task_cell(const setting *s, const double *task, int position, int column) {
    if (column < 0 || !lockstep_system_reads(s->system, position, column))
        return NAN;
    return task[position * s->tasks->layout.columns + column];
}

point task_point(const setting *s, const double *task, int position) {
    return CMPLX(task_cell(s, task, position, s->x), task_cell(s, task, position, s->y));
}

/* ---- The motion ---- */

point exhibit_place(const exhibit *e, int sample, int joint) {
    const double *place =
        e->motion->places + 2 * ((size_t)sample * e->setting->joint_count + joint);
    return CMPLX(place[0], place[1]);
}

point exhibit_direction(const exhibit *e, int sample, int joint) {
    return cexp(I * e->motion->directions[sample * e->setting->joint_count + joint] / DEGREES);
}

point exhibit_tracer(const exhibit *e, int sample) {
    const double *pose = e->motion->pose + 3 * (size_t)sample;
    return CMPLX(pose[0], pose[1]);
}

/* A slider's point rides on its block, so it is no point of its guide. */
static bool is_fixed_in(const setting *s, int link, int joint) {
    return !lockstep_system_slides(s->system, joint) || joint_link(s, joint, 0) != link;
}

int exhibit_neighbour(const exhibit *e, int link, int joint) {
    const lockstep_link *l = &e->setting->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (is_fixed_in(e->setting, link, l->joints[i]) &&
            cabs(exhibit_place(e, 0, l->joints[i]) - exhibit_place(e, 0, joint)) >
                1e-9 * box_size(e->near))
            return l->joints[i];
    return -1;
}

/* The rotation of a link since the first position. */
static point link_turn(const exhibit *e, int link, int sample) {
    const lockstep_link *l = &e->setting->links[link];
    for (int i = 0; i < l->joint_count; i++)
        if (lockstep_system_slides(e->setting->system, l->joints[i]))
            return exhibit_direction(e, sample, l->joints[i]) /
                   exhibit_direction(e, 0, l->joints[i]);
    const int from = l->joints[0], to = exhibit_neighbour(e, link, from);
    if (to < 0)
        return 1;
    return (exhibit_place(e, sample, to) - exhibit_place(e, sample, from)) /
           (exhibit_place(e, 0, to) - exhibit_place(e, 0, from));
}

point exhibit_carry_back(const exhibit *e, int link, int sample, point p) {
    const lockstep_link *l = &e->setting->links[link];
    for (int i = 0; link > 0 && i < l->joint_count; i++)
        if (is_fixed_in(e->setting, link, l->joints[i]))
            return exhibit_place(e, 0, l->joints[i]) +
                   (p - exhibit_place(e, sample, l->joints[i])) / link_turn(e, link, sample);
    return p;
}

bool exhibit_reaches(const exhibit *e, int position) {
    return e->motion->misses[position] <= REACHED;
}

bool exhibit_turns_fully(const exhibit *e) {
    const lockstep_motion *m = e->motion;
    for (int i = 0; i < m->samples; i++)
        if (m->dead[i])
            return false;
    return m->closed && !lockstep_system_slides(e->setting->system, e->driver) &&
           fabs(m->input[m->samples - 1]) > 180;
}

void exhibit_travel(const exhibit *e, int joint, point ends[2]) {
    const int guide = joint_link(e->setting, joint, 0);
    const int last = exhibit_turns_fully(e) ? e->motion->samples - 1 : e->stroke_end;
    const point start = exhibit_place(e, 0, joint), along = exhibit_direction(e, 0, joint);
    double least = 0, most = 0;
    for (int i = 1; i <= last; i++) {
        const point p = exhibit_carry_back(e, guide, i, exhibit_place(e, i, joint));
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

static point middle_joint(const exhibit *e, double *work) {
    const int joints = e->setting->joint_count;
    double middle[2];
    for (int axis = 0; axis < 2; axis++) {
        for (int j = 0; j < joints; j++)
            work[j] = e->values[2 * j + axis];
        middle[axis] = lower_median(work, joints);
    }
    return CMPLX(middle[0], middle[1]);
}

static void choose_frame(exhibit *e) {
    const setting *s = e->setting;
    e->near = EMPTY_BOX;
    for (int p = 0; p < s->tasks->positions; p++)
        box_include(&e->near, task_point(s, e->task, p));
    const box task = e->near;
    const bool has_points = task.left <= task.right;
    double *work = allocate(s->joint_count, sizeof *work);
    const point centre = has_points ? CMPLX(task.left + task.right, task.bottom + task.top) / 2.0
                                    : middle_joint(e, work);
    int apart = 0;
    for (int j = 0; j < s->joint_count; j++)
        apart += (work[apart] = cabs(exhibit_place(e, 0, j) - centre)) > 0;
    const double reach = fmax(apart ? lower_median(work, apart) : 0, box_size(task));
    release(work);

    e->far = allocate(s->joint_count, sizeof *e->far);
    for (int j = 0; j < s->joint_count; j++) {
        e->far[j] = cabs(exhibit_place(e, 0, j) - centre) > FAR_RATIO * reach;
        for (int i = 0; !e->far[j] && i <= e->stroke_end; i++)
            box_include(&e->near, exhibit_place(e, i, j));
    }
    for (int i = 0; e->motion->pose && i <= e->stroke_end; i++)
        box_include(&e->near, exhibit_tracer(e, i));
    if (!(box_size(e->near) > 0))
        box_include(&e->near, centre + 1);
}

static void simulate(exhibit *e, int driver, int samples) {
    const setting *s = e->setting;
    lockstep_error error;
    lockstep_free(e->motion);
    require(lockstep_design_motion(s->system, s->tasks->positions, e->task, e->values, driver,
                                   samples, &e->motion, &error),
            &error);
    e->stroke_end = 0;
    for (int p = 0; p < s->tasks->positions; p++)
        if (exhibit_reaches(e, p) && e->motion->positions[p] > e->stroke_end)
            e->stroke_end = e->motion->positions[p];
    if (!e->stroke_end)
        e->stroke_end = e->motion->samples - 1;
}

void exhibit_open(exhibit *e, const setting *s, const lockstep_designs *designs, size_t row,
                  double *task) {
    const int driver = designs->driver[row];
    *e = (exhibit){.setting = s,
                   .rank = row + 1,
                   .task_number = tasks_number(s->tasks, designs->task[row]),
                   .driver = find_name(s->system, LOCKSTEP_JOINTS,
                                       lockstep_system_name(s->system, LOCKSTEP_DRIVERS, driver)),
                   .defect = designs->defect[row],
                   .values = designs->values + row * lockstep_design_columns(s->system),
                   .task = task};
    simulate(e, driver, CIRCUIT_SAMPLES);
    /* The stroke may be a sliver of the circuit, and it is what people watch. */
    const int own = e->stroke_end - (s->tasks->positions - 1);
    if (own < STROKE_SAMPLES)
        simulate(e, driver,
                 (int)fmin(MOST_SAMPLES, CIRCUIT_SAMPLES * STROKE_SAMPLES / fmax(own, 1)));
    choose_frame(e);
}

void exhibit_close(exhibit *e) {
    lockstep_free(e->motion);
    release(e->far);
    release(e->task);
}

/* Gift wrapping, which passes over points that repeat or lie along an edge. */
int convex_hull(point *points, int count) {
    box all = EMPTY_BOX;
    int next = 0;
    for (int i = 0; i < count; i++) {
        box_include(&all, points[i]);
        if (creal(points[i] * CMPLX(0.8, 0.6)) < creal(points[next] * CMPLX(0.8, 0.6)))
            next = i;
    }
    const double slack = 1e-9 * box_size(all);
    int corners = 0;
    do {
        const point here = points[next];
        points[next] = points[corners];
        points[corners++] = here;
        next = 0;
        for (int i = corners; i < count; i++) {
            const point best = points[next] - here, other = points[i] - here;
            const double side = cimag(conj(best) * other);
            const bool in_line = fabs(side) <= slack * fmax(cabs(best), cabs(other));
            if (in_line ? cabs(other) > cabs(best) + slack : side < 0)
                next = i;
        }
    } while (next != 0);
    return corners;
}
