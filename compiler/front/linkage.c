/* The linkage block: joints, links and drivers, and where the joints are at each position. */
#include "compiler/front/lowering.h"
#include "support/text.h"

#include <string.h>

enum { MAX_JOINTS = 64, MAX_LINKS = 64 };

typedef struct linkage_draft {
    const syntax *frame, *ground, *move;
    text measures; /* the statements `measure` and `require` */
} linkage_draft;

/* ---- Joints ---- */

static int find_joint(const model_linkage *k, const char *name) {
    for (int i = 0; i < k->joint_count; i++)
        if (strcmp(k->joints[i].name, name) == 0)
            return i;
    return -1;
}

static int add_joint(lowering *l, const syntax *name, const syntax *place) {
    model_linkage *k = &l->model->linkage;
    const char *spelt = lower_spell_one(l, name);
    if (find_joint(k, spelt) >= 0)
        lower_fail(l, name, "the joint '%s' is already placed", spelt);
    if (k->joint_count == MAX_JOINTS)
        lower_fail(l, name, "a linkage has at most %d joints", MAX_JOINTS);
    node *places = NEW(lower_kept(l), node, l->model->task.positions + 1);
    const symbol *known = lower_find(l, name, spelt); /* a column of the task is no place */
    const bool unplaced = k->bare && place == name && (!known || known->index_count);
    if (unplaced && !l->model->task.positions)
        lower_fail(
            l, name,
            "'%s' has no place; give it one, as in 'joints %s = 3 + 4*I;', or declare a task "
            "to have it found",
            spelt, spelt);
    places[0] = unplaced || !place ? NODE_NONE : lower_scalar(l, place);
    for (int j = 1; j < l->model->task.positions; j++)
        places[j] = NODE_NONE;
    *APPEND(lower_kept(l), k->joints, k->joint_count) = (model_joint){
        .name = arena_format(lower_kept(l), "%s", spelt), .places = places, .direction = NODE_NONE};
    /* In a linkage with no task, a joint's name stands for its place. */
    if (!l->model->task.positions && places[0] != NODE_NONE && name->kind == SYNTAX_NAME &&
        !lower_find(l, name, spelt))
        lower_define(l, name, (indexed_name){.name = name->text}, quantity_of(places[0]));
    return k->joint_count - 1;
}

/* A joint that no statement has placed is at the point that its name stands for. */
static int joint_named(lowering *l, const syntax *name) {
    int joint = find_joint(&l->model->linkage, lower_spell_one(l, name));
    return joint >= 0 ? joint : add_joint(l, name, name);
}

static void slider(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    const syntax *place = s->first->last;
    const int at = k->bare && place->kind == SYNTAX_NAME ? find_joint(k, place->text) : -1;
    if (at >= 0 && at == find_joint(k, lower_spell_one(l, s->first->first)) &&
        !k->joints[at].prismatic)
        lower_fail(l, place, "'%s' is a pin already; put 'slider %s' before the links that list it",
                   place->text, place->text);
    if (at >= 0 && k->joints[at].places[0] == NODE_NONE)
        lower_fail(l, place, "a slider whose line is to be found has no point; write 'slider %s;'",
                   lower_spell_one(l, s->first->first));
    const int index = add_joint(l, s->first->first, at >= 0 ? NULL : place);
    model_joint *joint = &k->joints[index];
    joint->prismatic = true;
    if (at >= 0)
        joint->places[0] = k->joints[at].places[0];
    if (s->count > 1)
        joint->direction = lower_scalar(l, s->last);
    else if (joint->places[0] != NODE_NONE)
        lower_fail(l, s, "a slider needs its direction, as in 'slider S = B along 1;'");
}

static void move(lowering *l, const syntax *s) {
    if (l->model->linkage.bare)
        lower_fail(l, s, "'move' goes with equations; without any, the moves are worked out");
    int index = joint_named(l, s->first);
    const model_joint *joint = &l->model->linkage.joints[index];
    long position = lower_integer(l, s->first->next, "the position", 1, l->model->task.positions);
    node place = lower_scalar(l, s->last), *slot = &joint->places[position - 1];
    if (*slot != NODE_NONE && !graph_equal(l->graph, *slot, place))
        lower_fail(l, s, "'%s' already has another place at position %ld", joint->name, position);
    *slot = place;
}

/* ---- Links and drivers ---- */

static void fill_link(lowering *l, model_link *link, const syntax *names) {
    SYNTAX_CHILDREN (name, names) {
        int joint = joint_named(l, name);
        for (int i = 0; i < link->joint_count; i++)
            if (link->joints[i] == joint)
                lower_fail(l, name, "this joint is in the link twice");
        *APPEND(lower_kept(l), link->joints, link->joint_count) = joint;
    }
}

static int find_column(const model_task *task, const char *name) {
    for (int i = 0; i < task->column_count; i++)
        if (strcmp(task->columns[i], name) == 0)
            return i;
    return -1;
}

static void moving_link(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    if (k->link_count == MAX_LINKS)
        lower_fail(l, s, "a linkage has at most %d links", MAX_LINKS);
    model_link *link = APPEND(lower_kept(l), k->links, k->link_count);
    link->column = -1;
    fill_link(l, link, s->first);
    if (s->count == 1)
        return;
    link->carries_task = strcmp(s->last->text, "task") == 0;
    if (link->carries_task)
        return;
    link->carried = arena_format(lower_kept(l), "%s", s->last->text);
    link->column = find_column(&l->model->task, link->carried);
    const model_task *task = &l->model->task;
    if (link->column >= 0 || !task->positions)
        return;
    const char *columns = task->columns[0];
    for (int i = 1; i < task->column_count; i++)
        columns = arena_format(lower_kept(l), "%s, %s", columns, task->columns[i]);
    lower_fail(
        l, s->last,
        "a link carries 'task', or one of the task's columns (%s); to carry '%s', list it in "
        "the 'task' statement",
        columns, link->carried);
}

static void length(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    if (!k->bare || l->model->task.positions)
        lower_fail(
            l, s,
            "'length' belongs to a linkage that is to be analysed, with no task or equations; "
            "to limit a design's, write 'require abs(A - B) <= 50;'");
    const int from = joint_named(l, s->first), to = joint_named(l, s->first->next);
    const double complex value = lower_constant(l, s->last);
    if (from == to)
        lower_fail(l, s->first->next, "a length is between two different joints");
    if (cimag(value) != 0 || !(creal(value) > 0))
        lower_fail(l, s->last, "a length is a positive number");
    *APPEND(lower_kept(l), k->lengths, k->length_count) =
        (model_length){from, to, creal(value), lower_place(l, s)};
}

static void drivers(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    SYNTAX_CHILDREN (name, s) {
        int joint = joint_named(l, name);
        for (int i = 0; i < k->driver_count; i++)
            if (k->drivers[i] == joint)
                lower_fail(l, name, "this joint is a driver already");
        *APPEND(lower_kept(l), k->drivers, k->driver_count) = joint;
    }
}

/* ---- The block ---- */

static void frame(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    if (k->bare)
        lower_fail(l, s,
                   "'frame' goes with equations; without any, places are in the task's frame");
    if (l->linkage->frame)
        lower_fail(l, s, "the frame is already declared");
    l->linkage->frame = s;
    k->origin = lower_scalar(l, s->first);
    k->unit = s->count > 1 ? lower_scalar(l, s->last) : NODE_ONE;
    if (graph_is_zero(l->graph, k->unit))
        lower_fail(l, s->last, "the unit of length cannot be zero");
}

void lower_linkage_statement(lowering *l, const syntax *s) {
    switch (s->kind) {
    case SYNTAX_FRAME: frame(l, s); break;
    case SYNTAX_JOINTS:
        SYNTAX_CHILDREN (binding, s)
            add_joint(l, binding->first, binding->last);
        break;
    case SYNTAX_SLIDER: slider(l, s); break;
    case SYNTAX_GROUND:
        l->linkage->ground = s;
        fill_link(l, &l->model->linkage.links[0], s->first);
        break;
    case SYNTAX_LINK: moving_link(l, s); break;
    case SYNTAX_MOVE:
        l->linkage->move = s;
        move(l, s);
        break;
    case SYNTAX_LENGTH: length(l, s); break;
    case SYNTAX_MEASURE:
    case SYNTAX_REQUIRE:
        (s->kind == SYNTAX_MEASURE ? lower_measure : lower_requirement)(l, s);
        text_print(&l->linkage->measures, "  %s;\n", lower_statement_text(l, s));
        break;
    default: drivers(l, s); break;
    }
}

/* ---- What the task implies ---- */

/* NODE_NONE if the task has no such column. */
static node cell(lowering *l, int position, const char *column) {
    const model_task *task = &l->model->task;
    int index = find_column(task, column);
    return index < 0 ? NODE_NONE
                     : graph_input(l->graph, BANK_REAL, position * task->column_count + index);
}

static node task_point(lowering *l, const syntax *at, int position) {
    node x = cell(l, position, "x"), y = cell(l, position, "y");
    if (x == NODE_NONE || y == NODE_NONE)
        return NODE_ZERO;
    graph *g = l->graph;
    return lower_checked(l, at, graph_add(g, x, graph_mul(g, graph_double(g, I), y)));
}

static node task_turn(lowering *l, const syntax *at, int position) {
    graph *g = l->graph;
    node degree =
        graph_mul(g, graph_apply(g, OP_PI, NODE_NONE, NODE_NONE), graph_fraction(g, 1, 180));
    node angle =
        graph_mul(g, graph_sub(g, cell(l, position, "angle"), cell(l, 0, "angle")), degree);
    return lower_checked(
        l, at, graph_apply(g, OP_EXP, graph_mul(g, graph_double(g, I), angle), NODE_NONE));
}

static node framed_task_point(lowering *l, const syntax *at, int position) {
    const model_linkage *k = &l->model->linkage;
    node offset = lower_apply(l, at, OP_SUB, task_point(l, at, position), k->origin);
    return lower_apply(l, at, OP_MUL, offset, lower_apply(l, at, OP_INV, k->unit, NODE_NONE));
}

/* A task of poses fixes the motion of the guided link, and so the positions of its joints. */
static void follow_poses(lowering *l, const syntax *at, const model_link *link) {
    if (cell(l, 0, "angle") == NODE_NONE || cell(l, 0, "x") == NODE_NONE ||
        cell(l, 0, "y") == NODE_NONE)
        return;
    for (int i = 0; i < link->joint_count; i++) {
        const model_joint *joint = &l->model->linkage.joints[link->joints[i]];
        node arm = lower_apply(l, at, OP_SUB, joint->places[0], framed_task_point(l, at, 0));
        for (int j = 1; joint->direction == NODE_NONE && j < l->model->task.positions; j++) {
            node turned = lower_apply(l, at, OP_MUL, task_turn(l, at, j), arm);
            joint->places[j] = lower_apply(l, at, OP_ADD, framed_task_point(l, at, j), turned);
        }
    }
}

static const char *measure_source(lowering *l, const linkage_draft *draft) {
    text all = {.arena = lower_kept(l)};
    for (int i = 0; i < l->plain_let_count; i++)
        text_print(&all, "  %s;\n", lower_statement_text(l, &l->plain_lets[i]));
    text_print(&all, "%s", draft->measures.data);
    return all.data;
}

void lower_linkage(lowering *l, const syntax *s) {
    model_linkage *k = &l->model->linkage;
    if (k->place)
        lower_fail(l, s, "there is a linkage already, at %s", k->place);
    const model_task *task = &l->model->task;
    if (l->has_equations && task->positions == 0)
        lower_fail(
            l, s,
            "a linkage needs a task; declare one first, as in 'task 5 positions (angle, x, y);'");
    *k = (model_linkage){.place = lower_place(l, s),
                         .origin = l->has_equations ? task_point(l, s, 0) : NODE_ZERO,
                         .unit = NODE_ONE,
                         .bare = !l->has_equations,
                         .place_input = task->positions * task->column_count + MODEL_MAX_GIVENS};
    APPEND(lower_kept(l), k->links, k->link_count)->column = -1;

    linkage_draft *draft = l->linkage = NEW(l->arena, linkage_draft, 1);
    draft->measures.arena = l->arena;
    lower_statement(l, s->first, NULL);
    k->measure_source = draft->measures.length ? measure_source(l, draft) : NULL;
    l->linkage = NULL;
    l->locals = NULL;
    for (int i = 0; !draft->move && !k->bare && i < k->link_count; i++)
        if (k->links[i].carries_task)
            follow_poses(l, s, &k->links[i]);
    if (!draft->ground)
        lower_fail(l, s, "the linkage has no ground; name its fixed joints, as in 'ground O, C;'");
    if (k->driver_count == 0)
        lower_fail(
            l, s,
            "the linkage has no driver; name the joints that a motor may turn, as in 'drivers O;'");
}
