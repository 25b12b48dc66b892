/* A root as a linkage: its dimensions, and its coordinates at each position of the task. */
#include "compiler/linkage/linkage.h"

#include "compiler/linkage/conditions.h"

typedef struct pose_builder {
    arena *arena;
    mechanism *mechanism;
    const model_linkage *block;
    graph *graph;
    node first[LINKAGE_MAX_JOINTS], direction[LINKAGE_MAX_JOINTS], origin, unit;
    node size; /* the farthest that a joint is from the first */
    int error_count, text_count;
    node *errors;
} pose_builder;

/* What is known of one position so far; NODE_NONE where nothing is. */
typedef struct configuration {
    int position;
    node place[LINKAGE_MAX_JOINTS]; /* a slider's is that of its block */
    node turn[LINKAGE_MAX_LINKS];
    node base[LINKAGE_MAX_LINKS], anchor[LINKAGE_MAX_LINKS]; /* a point, at first and now */
} configuration;

static node imported(const pose_builder *b, node n) {
    node result = NODE_NONE;
    if (n != NODE_NONE)
        graph_import(b->graph, &result, b->mechanism->model->graph, &n, 1, NULL);
    return result;
}

static node rotation(const pose_builder *b, const configuration *p, int link) {
    const int turn = b->mechanism->turn_of[link];
    return turn < 0 ? NODE_ONE : p->turn[turn];
}

static node moved(const pose_builder *b, const configuration *p, int link, node point) {
    const node arm = graph_sub(b->graph, point, p->base[link]);
    return graph_add(b->graph, p->anchor[link], graph_mul(b->graph, rotation(b, p, link), arm));
}

/* Whether a joint's point is fixed in a link. A slider's is in its block, and not in its guide. */
static bool fixed_in(const pose_builder *b, int joint, int link) {
    return b->mechanism->slider_of[joint] < 0 || b->mechanism->ends[joint][1] == link;
}

/* Two points of a link give its rotation, and with that one point gives all the others. Returns
 * whether anything was learnt. */
static bool infer_link(const pose_builder *b, configuration *p, int link) {
    const model_link *body = &b->block->links[link];
    graph *g = b->graph;
    bool learnt = false;
    for (int i = 0; i < body->joint_count; i++) {
        const int j = body->joints[i];
        if (!fixed_in(b, j, link))
            continue;
        const bool known = p->place[j] != NODE_NONE, anchored = p->anchor[link] != NODE_NONE;
        const bool turned = rotation(b, p, link) != NODE_NONE;
        if (known && !anchored) {
            p->base[link] = b->first[j];
            p->anchor[link] = p->place[j];
        } else if (known && !turned && !graph_equal(g, b->first[j], p->base[link])) {
            p->turn[b->mechanism->turn_of[link]] =
                graph_div(g, graph_sub(g, p->place[j], p->anchor[link]),
                          graph_sub(g, b->first[j], p->base[link]));
        } else if (!known && anchored && turned) {
            p->place[j] = moved(b, p, link, b->first[j]);
        } else {
            continue;
        }
        learnt = true;
    }
    return learnt;
}

static configuration infer(const pose_builder *b, int position) {
    configuration p = {.position = position};
    for (int j = 0; j < b->block->joint_count; j++)
        p.place[j] = imported(b, b->block->joints[j].places[position]);
    for (int l = 0; l < b->block->link_count; l++)
        p.turn[l] = p.anchor[l] = NODE_NONE;
    p.anchor[0] = NODE_ZERO;
    for (bool learnt = true; learnt;) {
        learnt = false;
        for (int l = 0; l < b->block->link_count; l++)
            learnt |= infer_link(b, &p, l);
    }
    for (int l = 1; l < b->block->link_count; l++) {
        if (p.anchor[l] != NODE_NONE && rotation(b, &p, l) != NODE_NONE)
            continue;
        const model_link *body = &b->block->links[l];
        int i = 0;
        while (i + 1 < body->joint_count && p.place[body->joints[i]] != NODE_NONE)
            i++;
        const char *name = b->block->joints[body->joints[i]].name;
        arena_fail(b->arena, LOCKSTEP_BAD_INPUT,
                   "%s: error: nothing says where the link with '%s' is at position %d; every link "
                   "needs two points that are placed, as in 'move %s at %d to ...;'",
                   b->block->place, name, position + 1, name, position + 1);
    }
    return p;
}

/* The block's shift from its guide, as along + i across. */
static node slide(const pose_builder *b, const configuration *p, int joint) {
    const int *ends = b->mechanism->ends[joint];
    graph *g = b->graph;
    const node shift =
        graph_sub(g, moved(b, p, ends[1], b->first[joint]), moved(b, p, ends[0], b->first[joint]));
    const node along = graph_mul(g, rotation(b, p, ends[0]), b->direction[joint]);
    return graph_mul(g, graph_div(g, shift, along), graph_unary(g, OP_ABS, b->direction[joint]));
}

/* ---- Closure errors, which are zero if the block matches the equations ---- */

static void add_error(pose_builder *b, const configuration *p, node error, const char *format,
                      const char *name) {
    *APPEND(b->arena, b->errors, b->error_count) = error;
    *APPEND(b->arena, b->mechanism->closure_texts, b->text_count) =
        arena_format(b->arena, "at position %d, '%s' %s", p->position + 1, name, format);
}

static void add_length_error(pose_builder *b, const configuration *p, node error, const char *what,
                             const char *name) {
    add_error(b, p, graph_div(b->graph, error, b->size), what, name);
}

static void add_link_errors(pose_builder *b, const configuration *p, int link) {
    const model_link *body = &b->block->links[link];
    graph *g = b->graph;
    const char *last = b->block->joints[body->joints[body->joint_count - 1]].name;
    add_error(b, p, graph_sub(g, graph_unary(g, OP_ABS, rotation(b, p, link)), NODE_ONE),
              "is on a link that does not keep its length", last);
    for (int i = 0; i < body->joint_count; i++) {
        const int j = body->joints[i];
        const char *name = b->block->joints[j].name;
        if (fixed_in(b, j, link))
            add_length_error(b, p, graph_sub(g, moved(b, p, link, b->first[j]), p->place[j]),
                             "is not where its link has moved it", name);
        else
            add_length_error(b, p, graph_unary(g, OP_IMAG, slide(b, p, j)), "leaves its guide",
                             name);
    }
}

static node task_value(const pose_builder *b, int position, int column) {
    const int columns = b->mechanism->model->task.column_count;
    return graph_input(b->graph, BANK_REAL, position * columns + column);
}

static node task_point(const pose_builder *b, int position) {
    const task_traits *t = b->mechanism->task;
    graph *g = b->graph;
    const node rise = graph_mul(g, graph_double(g, I), task_value(b, position, t->y));
    const node point = graph_add(g, task_value(b, position, t->x), rise);
    return graph_div(g, graph_sub(g, point, b->origin), b->unit);
}

static void add_task_errors(pose_builder *b, const configuration *p, const node *coordinates) {
    const mechanism *k = b->mechanism;
    const model *m = k->model;
    graph *g = b->graph;
    const node radian = graph_mul(g, graph_apply(g, OP_PI, NODE_NONE, NODE_NONE),
                                  graph_div(g, graph_double(g, I), graph_integer(g, 180)));
    for (int c = 0; c < m->task.column_count; c++) {
        if (!task_reads(m, k->task, 0, c) || !task_reads(m, k->task, p->position, c))
            continue;
        const node change = graph_sub(g, task_value(b, p->position, c), task_value(b, 0, c));
        const node turn = graph_unary(g, OP_EXP, graph_mul(g, radian, change));
        const char *what = "is not met by the link that carries it", *name = m->task.columns[c];
        const int carried = k->carried_by[c];
        if (carried >= k->turn_count) {
            const node travel = graph_div(g, change, graph_unary(g, OP_ABS, b->unit));
            add_length_error(b, p, graph_sub(g, coordinates[carried], travel), what, name);
        } else if (carried >= 0) {
            add_error(b, p, graph_sub(g, coordinates[carried], turn), what, name);
        } else if (k->task_link >= 0 && c == k->task->angle) {
            add_error(b, p, graph_sub(g, rotation(b, p, k->task_link), turn), what, name);
        } else if (k->task_link >= 0 && c == k->task->x) {
            const node reached = moved(b, p, k->task_link, task_point(b, 0));
            add_length_error(b, p, graph_sub(g, reached, task_point(b, p->position)), what, "x, y");
        }
    }
}

/* ---- Programs ---- */

/* The vector between each two pins of one link, unless the block itself puts them together. */
static node *link_vectors(const pose_builder *b, int *count) {
    node *vectors = NULL;
    for (int j = 0; j < b->block->joint_count; j++)
        for (int i = 0; i < j; i++)
            if (linkage_adjacent_pins(b->mechanism, i, j) &&
                !graph_equal(b->graph, b->first[i], b->first[j]))
                *APPEND(b->arena, vectors, *count) = graph_sub(b->graph, b->first[j], b->first[i]);
    return vectors;
}

static node shortest_link(const pose_builder *b, const node *vectors, int count) {
    graph *g = b->graph;
    node negated = graph_neg(g, b->size);
    for (int k = 0; k < count; k++)
        negated =
            graph_apply(g, OP_MAX, graph_neg(g, graph_unary(g, OP_SIZE, vectors[k])), negated);
    return graph_neg(g, negated);
}

static void build_dimensions(pose_builder *b) {
    mechanism *k = b->mechanism;
    graph *g = b->graph;
    const int joints = b->block->joint_count, count = joints + k->slider_count;
    node *outputs = NEW(b->arena, node, count + 3);
    b->origin = outputs[count + 1] = imported(b, b->block->origin);
    b->unit = outputs[count + 2] = imported(b, b->block->unit);
    for (int j = 0; j < joints; j++) {
        outputs[j] = b->first[j] = imported(b, b->block->joints[j].places[0]);
        b->direction[j] = imported(b, b->block->joints[j].direction);
        if (k->slider_of[j] >= 0)
            outputs[joints + k->slider_of[j]] = b->direction[j];
        const node reach = graph_unary(g, OP_SIZE, graph_sub(g, b->first[j], b->first[0]));
        b->size = j == 0 ? reach : graph_apply(g, OP_MAX, reach, b->size);
    }
    if (graph_is_zero(g, b->size))
        b->size = NODE_ONE;
    int vector_count = 0;
    node *vectors = link_vectors(b, &vector_count);
    outputs[count] = shortest_link(b, vectors, vector_count);
    k->dimensions = program_build(b->arena, g, outputs, count + 3);
    for (int s = 0; s < k->slider_count; s++)
        *APPEND(b->arena, vectors, vector_count) = outputs[joints + s];
    k->lengths = linkage_gaps(b->arena, g, vectors, vector_count, k->model);
}

void linkage_build_poses(arena *a, mechanism *k) {
    pose_builder b = {
        .arena = a, .mechanism = k, .block = &k->model->linkage, .graph = graph_create(a)};
    build_dimensions(&b);
    const int n = k->coordinate_count, positions = k->model->task.positions;
    node *poses = NEW(a, node, positions * n);
    for (int c = 0; c < k->turn_count; c++)
        poses[c] = NODE_ONE;
    for (int position = 1; position < positions; position++) {
        const configuration p = infer(&b, position);
        node *coordinates = poses + position * n;
        for (int c = 0; c < k->turn_count; c++)
            coordinates[c] = p.turn[c];
        for (int j = 0; j < b.block->joint_count; j++)
            if (k->slider_of[j] >= 0)
                coordinates[k->turn_count + k->slider_of[j]] =
                    graph_unary(b.graph, OP_REAL, slide(&b, &p, j));
        for (int l = 0; l < b.block->link_count; l++)
            add_link_errors(&b, &p, l);
        add_task_errors(&b, &p, coordinates);
    }
    k->poses = program_build(a, b.graph, poses, positions * n);
    k->closure_errors = program_build(a, b.graph, b.errors, b.error_count);
}
