/* Reads a problem's topology, and what its file says about the joints' places. */
#include "compiler/topology/topology.h"

#include "compiler/codegen/evaluate.h"
#include "compiler/linkage/placed.h"
#include "support/decimal.h"
#include "support/random.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

#define REFUSE(a, m, ...)                                                  \
    arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: %s", (m)->linkage.place, \
               arena_format(a, __VA_ARGS__))

/* Far above the rounding of a place that is taken into the problem's frame and out again. */
static const double FORMULA_TOLERANCE = 1e-9;

bool topology_is_wanted(const model *m) {
    const model_linkage *k = &m->linkage;
    bool unplaced = false;
    for (int j = 0; k->bare && j < k->joint_count; j++)
        unplaced |= k->joints[j].places[0] == NODE_NONE;
    return unplaced;
}

const char *topology_number(arena *a, double value) {
    char *digits = NEW(a, char, LOCKSTEP_NUMBER_BYTES + 1);
    *decimal_double(digits, value) = 0;
    return digits;
}

const char *topology_dimension_name(arena *a, const model *m, int joint, int axis) {
    static const char *const suffixes[AXES] = {"x", "y", "direction"};
    return arena_format(a, "%s_%s", m->linkage.joints[joint].name, suffixes[axis]);
}

const char *const *topology_givable(arena *a, const model *m, int *count) {
    const char **names = NEW(a, const char *, m->task.given_count + AXES * m->linkage.joint_count);
    for (*count = 0; *count < m->task.given_count; ++*count)
        names[*count] = m->task.givens[*count];
    for (int d = 0; m->task.positions && d < AXES * m->linkage.joint_count; d++) {
        names[*count] = topology_dimension_name(a, m, d / AXES, d % AXES);
        int first = 0;
        while (strcmp(names[first], names[*count]) != 0)
            first++;
        *count +=
            first == *count && joint_slides(&m->linkage, d / AXES) == (d % AXES == AXIS_DIRECTION);
    }
    return names;
}

joint_dimension *topology_find(topology *t, const char *name) {
    for (int i = 0; i < AXES * t->model->linkage.joint_count; i++) {
        joint_dimension *d = &t->dimensions[i / AXES][i % AXES];
        if (d->source != SOURCE_NONE && strcmp(d->name, name) == 0)
            return d;
    }
    return NULL;
}

/* ---- What the task's columns mean ---- */

static int carried_coordinate(const mechanism *k, int link) {
    const bool turns = k->model->linkage.bare && !bare_carries_travel(k->model, link);
    return turns ? k->turn_of[link] : k->carried_by[k->model->linkage.links[link].column];
}

static bool names_travel(const char *column) {
    return strstr(column, "travel");
}

static const char *const TRAVEL_HINT = "a travel is carried by a link that lists a slider, as in "
                                       "'slider S; link B, S carries travel;'";

static void read_columns(arena *a, topology *t) {
    const model *m = t->model;
    const mechanism *k = t->links;
    bool *carried = NEW(a, bool, m->task.column_count);
    for (int c = 0; c < k->coordinate_count; c++)
        t->column_of[c] = -1;
    for (int l = 1; l < m->linkage.link_count; l++) {
        const model_link *link = &m->linkage.links[l];
        if (link->column < 0)
            continue;
        const int coordinate = carried_coordinate(k, l);
        if (m->linkage.bare && coordinate < k->turn_count && names_travel(link->carried))
            REFUSE(a, m, "the link that carries '%s' has no slider, so that would be its angle; %s",
                   link->carried, TRAVEL_HINT);
        if (carried[link->column] || t->column_of[coordinate] >= 0)
            REFUSE(a, m, "'%s' is carried twice, or moves with another column", link->carried);
        carried[link->column] = true;
        t->column_of[coordinate] = link->column;
    }
    t->has_point = k->task_link >= 0;
    const int angle =
        t->has_point && k->task->angle >= 0 && !carried[k->task->angle] ? k->task->angle : -1;
    for (int c = 0; c < m->task.column_count; c++) {
        const bool of_point = c == k->task->x || c == k->task->y;
        if (!carried[c] && names_travel(m->task.columns[c]))
            REFUSE(a, m, "no link carries the column '%s'; %s", m->task.columns[c], TRAVEL_HINT);
        if (!carried[c] && c != angle && !(of_point && t->has_point))
            REFUSE(
                a, m, "no link carries the column '%s'; say which, as in 'link A, B carries %s;'",
                m->task.columns[c], of_point || c == k->task->angle ? "task" : m->task.columns[c]);
    }
    for (int j = 0; angle >= 0 && j < LINKAGE_MAX_POSITIONS; j++)
        t->posed[j] =
            m->linkage.bare || task_reads(m, k->task, j < m->task.positions ? j : 0, angle);
}

/* ---- Places that the file fixes ---- */

/* In the task's frame, as a function of the task alone; NULL if it is not that. */
static const program *fixed_place(arena *a, const model *m, int joint) {
    const model_linkage *k = &m->linkage;
    const bool slides = joint_slides(k, joint);
    node parts[] = {slides ? k->joints[joint].direction : k->joints[joint].places[0], k->unit,
                    slides ? NODE_ZERO : k->origin};
    if (parts[0] == NODE_NONE)
        return NULL;
    graph *g = graph_create(a);
    node *parameters = NEW(a, node, m->parameter_count);
    for (int i = 0; i < m->parameter_count; i++)
        graph_import(g, &parameters[i], m->graph, &m->parameters[i].derivation, 1, NULL);
    graph_import(g, parts, m->graph, parts, 3,
                 (const node *[BANK_COUNT]){[BANK_PARAMETER] = parameters});
    const node place = graph_add(g, parts[2], graph_mul(g, parts[1], parts[0]));
    return g->nodes[place].uses & USES(BANK_UNKNOWN) ? NULL : program_build(a, g, &place, 1);
}

static double coordinate_at(arena *a, const program *place, int axis, const double *task) {
    double complex z;
    evaluate_double(place, &z, NULL, NULL, task, NEW(a, double complex, place->slot_count + 1));
    return axis == AXIS_X ? creal(z) : axis == AXIS_Y ? cimag(z) : carg(z) * 180 / M_PI;
}

static const char *value_name(arena *a, const model_task *task, int index) {
    const int cells = task->positions * task->column_count;
    return index >= cells ? task->givens[index - cells]
                          : arena_format(a, "%s[%d]", task->columns[index % task->column_count],
                                         index / task->column_count + 1);
}

/* Recognises a number plus whole multiples of the task's values, by trying each in turn. */
static void read_formula(arena *a, const topology *t, joint_dimension *d, const program *place,
                         int axis) {
    const int count = t->links->task->value_count;
    random_state r = random_stream(0, "fixed places");
    double *task = NEW(a, double, count), *other = NEW(a, double, count);
    for (int i = 0; i < count; i++) {
        task[i] = 1 + random_uniform(&r);
        other[i] = 1 + random_uniform(&r);
    }
    const double here = coordinate_at(a, place, axis, task);
    double constant = here, rest = coordinate_at(a, place, axis, other);
    text terms = {.arena = a};
    for (int i = 0; i < count; i++) {
        task[i] += 1;
        const double multiple = rint(coordinate_at(a, place, axis, task) - here);
        task[i] -= 1;
        constant -= multiple * task[i];
        rest -= multiple * other[i];
        if (multiple)
            text_print(&terms, " + %.0f*%s", multiple, value_name(a, &t->model->task, i));
    }
    if (!(fabs(rest - constant) <= FORMULA_TOLERANCE * (1 + fabs(constant))))
        REFUSE(a, t->model, "%s must be a number, or a sum of the task's values and a number",
               d->name);
    if (terms.length && fabs(constant - rint(constant)) <= FORMULA_TOLERANCE)
        constant = rint(constant) + 0;
    if (!terms.length && axis == AXIS_DIRECTION) {
        *d = (joint_dimension){SOURCE_FIXED, d->name, topology_number(a, constant), constant};
    } else if (!terms.length) {
        *d = (joint_dimension){SOURCE_GIVEN, d->name, d->name, constant};
    } else if (constant != 0 || strcmp(terms.data, arena_format(a, " + 1*%s", d->name)) != 0) {
        d->source = SOURCE_FIXED;
        d->value = arena_format(a, "(%s%s)", topology_number(a, constant), terms.data);
    }
}

static void read_joint(arena *a, topology *t, int joint) {
    const model *m = t->model;
    const char *name = m->linkage.joints[joint].name;
    if (strchr(name, '[') || strchr(name, '\''))
        REFUSE(a, m, "equations are derived only for joints with plain names, unlike '%s'", name);
    const program *place = fixed_place(a, m, joint);
    for (int axis = 0; axis < AXES; axis++) {
        joint_dimension *d = &t->dimensions[joint][axis];
        if (joint_slides(&m->linkage, joint) != (axis == AXIS_DIRECTION))
            continue;
        const char *own = topology_dimension_name(a, m, joint, axis);
        *d = (joint_dimension){SOURCE_UNKNOWN, own, own, NAN};
        for (int i = 0; i < m->task.given_count; i++)
            if (strcmp(m->task.givens[i], own) == 0)
                *d = (joint_dimension){m->task.spare[i] ? SOURCE_SPARE : SOURCE_GIVEN, own, own,
                                       m->task.defaults[i]};
        if (place)
            read_formula(a, t, d, place, axis);
    }
}

/* A mere point of the task's link that nothing places is the task's point. */
static void find_tracer(topology *t) {
    const mechanism *k = t->links;
    for (int j = t->model->linkage.joint_count - 1; j >= 0; j--)
        if (k->ends[j][1] < 0 && k->ends[j][0] == k->task_link &&
            t->dimensions[j][AXIS_X].source == SOURCE_UNKNOWN &&
            t->dimensions[j][AXIS_Y].source == SOURCE_UNKNOWN)
            t->tracer = j;
    if (t->tracer >= 0)
        t->dimensions[t->tracer][AXIS_X].source = t->dimensions[t->tracer][AXIS_Y].source =
            SOURCE_NONE;
}

/* A link's motion is told by its points, and a slider's point is on its block. */
static void require_point(arena *a, const mechanism *k, int link) {
    const model_link *body = &k->model->linkage.links[link];
    for (int i = 0; i < body->joint_count; i++)
        if (k->ends[body->joints[i]][1] >= 0 &&
            (k->slider_of[body->joints[i]] < 0 || k->ends[body->joints[i]][1] == link))
            return;
    REFUSE(a, k->model,
           "the link with '%s' is only a guide for its sliders; list it after the other link of "
           "one of them, which makes it that one's block",
           k->model->linkage.joints[body->joints[0]].name);
}

topology *topology_of(arena *a, const model *m) {
    topology *t = NEW(a, topology, 1);
    *t = (topology){m, linkage_topology(a, m), m->task.positions, .tracer = -1};
    if (t->links->mobility != 1 || t->links->loop_count < 1)
        REFUSE(a, m,
               "the linkage has mobility %d, and synthesis needs mobility 1 and a closed loop; "
               "look at which joints each link lists",
               t->links->mobility);
    for (int l = 1; l < m->linkage.link_count; l++)
        require_point(a, t->links, l);
    read_columns(a, t);
    for (int j = 0; j < m->linkage.joint_count; j++)
        read_joint(a, t, j);
    find_tracer(t);
    return t;
}

bool topology_is_plain(arena *a, const model *m) {
    arena *scratch = arena_child(a);
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(scratch, &guard, &error)) {
        arena_free(scratch);
        return false;
    }
    topology_count(scratch, topology_of(scratch, m));
    arena_done(scratch);
    arena_free(scratch);
    return true;
}
