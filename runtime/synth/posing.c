#include "runtime/synth/posing.h"

#include "compiler/topology/topology.h"
#include "support/random.h"

#include <math.h>
#include <string.h>

/* Where no region says otherwise, a spare joint is drawn from a square about the task and its given
 * joints, which reaches this many of their widths from their middle. */
static const double SPARE_REACH = 1.5;

/* The task as written has its spare joints at the middles of their zones. Each middle is moved by
 * up to this share of the half-width, so that two joints with one zone do not coincide there. */
static const double MIDDLE_JITTER = 0.02;

typedef struct value_range {
    double least, most;
} value_range;

static const value_range EMPTY_RANGE = {INFINITY, -INFINITY};

static void widen(value_range *r, double value) {
    *r = (value_range){fmin(r->least, value), fmax(r->most, value)};
}

/* ---- The regions of the constraints ---- */

/* The numbers are checked when the job begins. */
static value_range extent_of(const lockstep_constraint *c, int axis) {
    value_range extent = EMPTY_RANGE;
    for (const lockstep_region *r = c->regions; r && r < c->regions + c->region_count; r++) {
        const bool circle = r->shape == LOCKSTEP_CIRCLE;
        for (int side = -1; circle && r->numbers && r->count == 3 && side <= 1; side += 2)
            widen(&extent, r->numbers[axis] + side * r->numbers[2]);
        for (int i = axis; !circle && r->numbers && i < r->count; i += 2)
            widen(&extent, r->numbers[i]);
    }
    return extent;
}

static bool confines(const lockstep_constraint *c, const mechanism *k, int joint) {
    const bool ground = linkage_ground_joints(k) >> joint & 1;
    return c->rule == LOCKSTEP_INSIDE && k->slider_of[joint] < 0 &&
           (!c->joints || strcmp(c->joints, k->model->linkage.joints[joint].name) == 0 ||
            strcmp(c->joints, ground ? "ground" : "moving") == 0);
}

/* What all the constraints allow; unbounded if none confines the joint. Constraints that leave it
 * nowhere are reported by their losses, so one that would empty the range is passed over. */
static value_range allowed_range(const mechanism *k, int joint, int axis,
                                 const lockstep_constraint *constraints, int count) {
    value_range allowed = {-INFINITY, INFINITY};
    for (int i = 0; axis != AXIS_DIRECTION && i < count; i++) {
        const value_range own = extent_of(&constraints[i], axis);
        const value_range both = {fmax(allowed.least, own.least), fmin(allowed.most, own.most)};
        if (confines(&constraints[i], k, joint) && both.least < both.most)
            allowed = both;
    }
    return allowed;
}

/* ---- Deriving ---- */

static int column_of(const task_file *tasks, const char *name) {
    for (int i = 0; i < tasks->given_count; i++)
        if (strcmp(tasks->givens[i], name) == 0)
            return i;
    return -1;
}

/* The givens of a problem that are no joint's dimension, and that no joint's place depends on. */
static int count_other_givens(topology *t, const task_file *supplied_in, const char **name) {
    const model_task *task = &t->model->task;
    int count = 0;
    for (int i = 0; i < task->given_count; i++) {
        const bool used = t->links->task->read[task->positions * task->column_count + i];
        bool placing = !used || topology_find(t, task->givens[i]);
        for (int d = 0; d < AXES * t->model->linkage.joint_count; d++) {
            const joint_dimension *own = &t->dimensions[d / AXES][d % AXES];
            placing |= own->source == SOURCE_FIXED && strstr(own->value, task->givens[i]);
        }
        count += !placing;
        if (!placing && supplied_in->supplied[i])
            *name = task->givens[i];
    }
    return count;
}

/* NULL if a problem's own equations ask no more than its links, joints and tasks do. */
static const char *obstacle_to_deriving(arena *a, topology *t, const task_file *tasks) {
    const char *supplied = NULL;
    const int others = count_other_givens(t, tasks, &supplied);
    if (supplied)
        return arena_format(a, "%s is no joint's place, so give joints in its stead", supplied);
    return topology_count(a, t).spare > others
               ? "its equations ask more of a linkage than its links and joints do"
               : NULL;
}

/* Marks what the tasks give. A joint that they do not, and that has no default, is to be found. */
static void take_givens(arena *a, topology *t, const task_file *tasks, int declared) {
    for (int i = 0; i < tasks->given_count; i++) {
        joint_dimension *d = topology_find(t, tasks->givens[i]);
        if (!d && i >= declared)
            arena_fail(a, LOCKSTEP_BAD_INPUT, "%s cannot be given: that joint is the task's point",
                       tasks->givens[i]);
        if (d && tasks->supplied[i])
            *d = (joint_dimension){SOURCE_GIVEN, d->name, d->name, NAN};
        else if (d && d->source != SOURCE_FIXED && isnan(d->fallback))
            d->source = SOURCE_UNKNOWN;
    }
}

/* Whether the dimensions that were chosen for a derived problem, as spare or to fix its frame, may
 * be the wrong ones for these tasks. */
static bool choice_is_open(const model *m, const task_file *tasks, bool confined) {
    bool open = tasks->positions != m->task.positions;
    for (int i = m->derived_from->task.given_count; i < m->task.given_count; i++)
        open |= confined || tasks->supplied[i];
    return open;
}

static bool has_spares(const model_task *task) {
    return task->given_count && memchr(task->spare, true, (size_t)task->given_count);
}

model *posing_derive(arena *a, const model *m, const task_file *tasks,
                     const lockstep_constraint *constraints, int count) {
    const bool gives_more = tasks->given_count > m->task.given_count;
    const bool fewer = tasks->positions < m->task.positions;
    bool confined = false;
    for (int i = 0; i < count; i++)
        confined |= constraints[i].rule == LOCKSTEP_INSIDE && !constraints[i].swept;
    const bool wanted = m->derived_from ? choice_is_open(m, tasks, confined) : fewer && confined;
    if (!m->linkage.place || tasks->positions < 2 || tasks->positions > LINKAGE_MAX_POSITIONS ||
        !(gives_more || wanted) || (!gives_more && !m->derived_from && !topology_is_plain(a, m)))
        return NULL;
    topology *t = topology_of(a, m->derived_from ? m->derived_from : m);
    const char *obstacle = m->derived_from ? NULL : obstacle_to_deriving(a, t, tasks);
    if (obstacle && gives_more)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s cannot be given for %s: %s",
                   tasks->givens[m->task.given_count], m->name, obstacle);
    if (obstacle)
        return NULL;
    take_givens(a, t, tasks, m->task.given_count);
    t->positions = tasks->positions;
    double room[LINKAGE_MAX_JOINTS * AXES];
    for (int d = 0; d < AXES * m->linkage.joint_count; d++) {
        const value_range r = allowed_range(t->links, d / AXES, d % AXES, constraints, count);
        room[d] = r.most - r.least;
    }
    topology_settle(a, t, room);
    return topology_model(a, t);
}

/* ---- Laying out ---- */

typedef struct given_source {
    int column; /* among the tasks' givens, or -1 */
    int axis;   /* of a joint's dimension, or -1 */
    value_range allowed;
} given_source;

static given_source *find_sources(arena *a, const task_file *tasks, const model *m,
                                  const lockstep_constraint *constraints, int count) {
    const mechanism *k = has_spares(&m->task) && m->linkage.place ? linkage_topology(a, m) : NULL;
    given_source *sources = NEW(a, given_source, m->task.given_count);
    for (int i = 0; i < m->task.given_count; i++) {
        const char *name = m->task.givens[i];
        const int column = column_of(tasks, name);
        sources[i] = (given_source){
            column >= 0 && tasks->supplied[column] ? column : -1, -1, {-INFINITY, INFINITY}};
        for (int d = 0; k && d < AXES * m->linkage.joint_count; d++)
            if (strcmp(name, topology_dimension_name(a, m, d / AXES, d % AXES)) == 0)
                sources[i] =
                    (given_source){sources[i].column, d % AXES,
                                   allowed_range(k, d / AXES, d % AXES, constraints, count)};
        if (sources[i].column < 0 && !m->task.spare[i] && isnan(m->task.defaults[i]))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the task lacks %s. Add it, or give --given %s=VALUE",
                       name, name);
    }
    return sources;
}

/* The square about a task's points and given joints, as a range for each axis. */
static void surroundings(value_range box[AXES], const model *m, const task_traits *traits,
                         const given_source *sources, const double *task, int positions) {
    const int columns = m->task.column_count;
    double width = 0;
    box[AXIS_X] = box[AXIS_Y] = EMPTY_RANGE;
    for (int c = 0; c < columns; c++) {
        value_range own = EMPTY_RANGE, *r = c == traits->x ? box : c == traits->y ? box + 1 : &own;
        for (int j = 0; j < positions && !traits->angular[c]; j++)
            widen(r, task[j * columns + c]);
        width = fmax(width, r->most - r->least);
    }
    for (int i = 0; i < m->task.given_count; i++)
        if (sources[i].axis == AXIS_X || sources[i].axis == AXIS_Y)
            widen(&box[sources[i].axis], task[positions * columns + i]);
    width = fmax(width,
                 fmax(box[AXIS_X].most - box[AXIS_X].least, box[AXIS_Y].most - box[AXIS_Y].least));
    /* One given joint and a task of angles have no width. That joint's distance from the origin is
     * then the only hint of the unit. */
    if (!(width > 0) && box[AXIS_X].least <= box[AXIS_X].most)
        width = hypot(box[AXIS_X].most, box[AXIS_Y].most);
    const double reach = SPARE_REACH * (width > 0 && isfinite(width) ? width : 1);
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const double middle =
            box[axis].least <= box[axis].most ? (box[axis].least + box[axis].most) / 2 : 0;
        box[axis] = (value_range){middle - reach, middle + reach};
    }
    box[AXIS_DIRECTION] = (value_range){-180, 180};
}

typedef struct task_layout {
    const model *model;
    const task_traits *traits;
    const given_source *sources;
    int positions;
    random_state random;
} task_layout;

/* Without `tolerances`, the spare dimensions are drawn here. */
static void lay_out_task(task_layout *l, double *task, double *tolerances, const double *from) {
    const model_task *wanted = &l->model->task;
    const int cells = l->positions * wanted->column_count;
    memcpy(task, from, (size_t)cells * sizeof *task);
    for (int i = 0; i < wanted->given_count; i++)
        task[cells + i] =
            l->sources[i].column >= 0 ? from[cells + l->sources[i].column] : wanted->defaults[i];
    value_range box[AXES];
    surroundings(box, l->model, l->traits, l->sources, task, l->positions);
    for (int i = 0; i < wanted->given_count; i++) {
        const given_source *s = &l->sources[i];
        if (s->column >= 0 || !wanted->spare[i])
            continue;
        const value_range r =
            isfinite(s->allowed.most) ? s->allowed : box[s->axis < 0 ? AXIS_X : s->axis];
        const double half = (r.most - r.least) / 2, offset = 2 * random_uniform(&l->random) - 1;
        task[cells + i] = r.least + half * (1 + offset * (tolerances ? MIDDLE_JITTER : 1));
        if (tolerances)
            tolerances[cells + i] = half * (1 + fabs(offset) * MIDDLE_JITTER);
    }
}

static void lay_out_zones(arena *a, task_layout *l, task_file *tasks, size_t values) {
    const size_t cells = values - (size_t)l->model->task.given_count;
    double *nominal = NEW(a, double, values), *tolerances = NEW(a, double, values);
    for (size_t i = 0; tasks->tolerances && i < values; i++)
        if (i < cells || l->sources[i - cells].column >= 0)
            tolerances[i] =
                tasks->tolerances[i < cells ? i : cells + (size_t)l->sources[i - cells].column];
    lay_out_task(l, nominal, tolerances, tasks->nominal);
    tasks->nominal = nominal;
    tasks->tolerances = NULL;
    for (size_t i = 0; i < values; i++)
        tasks->tolerances = tolerances[i] > 0 ? tolerances : tasks->tolerances;
}

static void lay_out_list(arena *a, task_layout *l, task_file *tasks, size_t values) {
    spool *list = spool_create(a, tasks->in_memory);
    double *from = NEW(a, double, tasks->values), *task = NEW(a, double, values);
    for (uint64_t k = 0; k < tasks->count; k++) {
        lockstep_error error;
        if (!task_file_values(tasks, k, 1, from, &error))
            arena_fail(a, error.status, "%s", error.message);
        lay_out_task(l, task, NULL, from);
        spool_append(list, task, values * sizeof *task);
    }
    spool_finish(list);
    tasks->list = list;
}

task_file *posing_lay_out(arena *a, const task_file *read, const model *m,
                          const lockstep_constraint *constraints, int count) {
    task_file *tasks = COPY(a, read, 1);
    arena *scratch = arena_child(a);
    task_layout l = {m, task_traits_of(scratch, m),
                     find_sources(scratch, tasks, m, constraints, count), tasks->positions,
                     random_stream(0, "spare dimensions")};
    const size_t values = (size_t)task_value_count(&m->task, tasks->positions);
    bool same = values == tasks->values;
    for (int i = 0; same && i < m->task.given_count; i++)
        same =
            column_of(tasks, m->task.givens[i]) == i && (tasks->supplied[i] || !m->task.spare[i]);
    if (!same)
        (tasks->nominal ? lay_out_zones : lay_out_list)(a, &l, tasks, values);
    tasks->values = values;
    arena_free(scratch);
    return tasks;
}
