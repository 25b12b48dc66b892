/* A linkage's loop equations, and what follows from their Jacobian. */
#include "compiler/algebra/derive.h"
#include "compiler/linkage/linkage.h"

#include <string.h>

/* Links are placed one by one, as a spanning tree. Each is attached at the first joint that it
 * shares with those before it, and every further such joint closes a loop. */
typedef struct loop_builder {
    const mechanism *mechanism;
    graph *graph;
    link_set placed;
    node base[LINKAGE_MAX_LINKS],
        anchor[LINKAGE_MAX_LINKS]; /* a point of each: at first, and now */
    int loop_count;
    node loops[LINKAGE_MAX_COORDINATES];
} loop_builder;

static node coordinate(graph *g, int index) {
    return graph_input(g, BANK_UNKNOWN, index);
}

static node dimension(graph *g, int index) {
    return graph_input(g, BANK_PARAMETER, index);
}

static node rotation(const loop_builder *s, int link) {
    const int turn = s->mechanism->turn_of[link];
    return turn < 0 ? NODE_ONE : coordinate(s->graph, turn);
}

static node moved(const loop_builder *s, int link, node point) {
    graph *g = s->graph;
    const node arm = graph_mul(g, rotation(s, link), graph_sub(g, point, s->base[link]));
    return graph_add(g, s->anchor[link], arm);
}

static node slider_direction(const loop_builder *s, int joint) {
    const mechanism *k = s->mechanism;
    const node first = dimension(s->graph, k->model->linkage.joint_count + k->slider_of[joint]);
    return graph_mul(s->graph, rotation(s, k->ends[joint][0]), first);
}

/* Where the link `from`, which is in place, holds the joint for its other links. */
static node joint_place(const loop_builder *s, int from, int joint) {
    const mechanism *k = s->mechanism;
    graph *g = s->graph;
    const node place = moved(s, from, dimension(g, joint));
    if (k->slider_of[joint] < 0)
        return place;
    const node travel = coordinate(g, k->turn_count + k->slider_of[joint]);
    const node shift = graph_mul(g, travel, slider_direction(s, joint));
    return from == k->ends[joint][0] ? graph_add(g, place, shift) : graph_sub(g, place, shift);
}

static void place_link(loop_builder *s, int link) {
    const model_linkage *block = &s->mechanism->model->linkage;
    graph *g = s->graph;
    bool attached = false;
    for (int i = 0; i < block->links[link].joint_count; i++) {
        const int joint = block->links[link].joints[i];
        const link_set holders = s->mechanism->holders[joint] & s->placed;
        if (!holders)
            continue;
        const node place = joint_place(s, __builtin_ctz(holders), joint);
        if (attached) {
            s->loops[s->loop_count++] = graph_sub(g, moved(s, link, dimension(g, joint)), place);
        } else {
            s->base[link] = dimension(g, joint);
            s->anchor[link] = place;
        }
        attached = true;
    }
    s->placed |= (link_set)attached << link;
}

static void place_links(loop_builder *s, link_set links) {
    while (links & ~s->placed)
        for (int l = 1; l < LINKAGE_MAX_LINKS; l++)
            if ((links & ~s->placed) >> l & 1)
                place_link(s, l);
}

static loop_builder ground_only(const mechanism *k, graph *g) {
    return (loop_builder){.mechanism = k, .graph = g, .placed = 1};
}

/* The Jacobian, [loops][coordinates], by each rotation's angle and by each travel. */
static node *loop_jacobian(const loop_builder *s) {
    const mechanism *k = s->mechanism;
    graph *g = s->graph;
    const int n = k->coordinate_count;
    node *rates = NEW(g->arena, node, s->loop_count * n);
    derive_jacobian(g, rates, s->loops, s->loop_count, BANK_UNKNOWN, n);
    for (int i = 0; i < s->loop_count * n; i++)
        if (i % n < k->turn_count)
            rates[i] =
                graph_mul(g, graph_double(g, I), graph_mul(g, coordinate(g, i % n), rates[i]));
    return rates;
}

/* ---- Determinants ---- */

typedef struct minor_table {
    graph *graph;
    const node *matrix;
    int width;
    node *known; /* by set of columns */
} minor_table;

static minor_table minors_of(graph *g, const node *matrix, int width) {
    node *known = NEW(g->arena, node, 1 << width);
    memset(known, 0xff, sizeof(node) << width);
    known[0] = NODE_ONE;
    return (minor_table){g, matrix, width, known};
}

/* The minor of these columns and as many first rows. Laplace's expansion needs no pivot. */
static node minor(const minor_table *t, uint32_t columns) {
    if (t->known[columns] != NODE_NONE)
        return t->known[columns];
    const int row = __builtin_popcount(columns) - 1;
    node sum = NODE_ZERO;
    for (int c = 0; c < t->width; c++) {
        const node entry = t->matrix[row * t->width + c];
        if (!(columns >> c & 1) || entry == NODE_ZERO)
            continue;
        const node term = graph_mul(t->graph, entry, minor(t, columns & ~(1U << c)));
        sum = graph_apply(t->graph, __builtin_parity(columns >> c) ? OP_ADD : OP_SUB, sum, term);
    }
    return t->known[columns] = sum;
}

/* A group's real determinant is a signed sum of products of two complex minors. Over the sum of
 * their moduli, it does not depend on the loops chosen, and for a dyad it is the sine of the
 * transmission angle. */
node linkage_group_sine(graph *g, const node *matrix, int loops, bool smooth) {
    const minor_table t = minors_of(g, matrix, 2 * loops);
    const uint32_t all = (1U << 2 * loops) - 1;
    const node nudge = smooth ? graph_double(g, 0x1p-300) : NODE_ZERO;
    node sum = NODE_ZERO, bound = NODE_ZERO;
    for (uint32_t half = 1; half < all; half += 2) {
        if (__builtin_popcount(half) != loops)
            continue;
        const node term =
            graph_mul(g, minor(&t, half), graph_unary(g, OP_CONJ, minor(&t, all & ~half)));
        sum = graph_apply(g, __builtin_parity(half & 0xaaaaaaaaU) ? OP_SUB : OP_ADD, sum, term);
        bound = graph_add(g, bound, graph_unary(g, OP_ABS, graph_add(g, term, nudge)));
    }
    /* The other halves add the conjugate of the sum, with the sign (-1)^loops. */
    const node whole = graph_unary(g, loops % 2 ? OP_IMAG : OP_REAL, sum);
    const node part = smooth ? whole : graph_unary(g, OP_SIZE, whole);
    return bound == NODE_ZERO ? NODE_ZERO : graph_div(g, part, bound);
}

/* The sine for the loops from `first` on, in the coordinates that are not yet `settled`. */
static node newest_sine(const loop_builder *s, int first, const int *locked, uint32_t *settled) {
    graph *g = s->graph;
    const int n = s->mechanism->coordinate_count, loops = s->loop_count - first;
    const node *rates = loop_jacobian(s) + first * n;
    node *matrix = NEW(g->arena, node, 2 * loops * loops);
    for (int free = 0, width = 0; free < n && width < 2 * loops; free++) {
        bool occurs = false;
        for (int i = 0; i < loops * n && !(*settled >> free & 1); i++) {
            if (locked[i % n] != free || rates[i] == NODE_ZERO)
                continue;
            node *entry = &matrix[i / n * 2 * loops + width];
            *entry = graph_add(g, *entry, rates[i]);
            occurs = true;
        }
        width += occurs;
        *settled |= (uint32_t)occurs << free;
    }
    return linkage_group_sine(g, matrix, loops, false);
}

/* The least sine among the driver's Assur groups. */
static node transmission_sine(arena *a, const mechanism *k, graph *g, int driver) {
    link_set groups[LINKAGE_MAX_LINKS];
    int locked[LINKAGE_MAX_COORDINATES];
    const int count = linkage_groups(a, k, driver, groups, locked);
    loop_builder s = ground_only(k, g);
    uint32_t settled = 0;
    node worst = NODE_NONE;
    for (int i = 0; i < count; i++) {
        const int first = s.loop_count;
        place_links(&s, groups[i]);
        if (s.loop_count == first)
            continue;
        const node negated = graph_neg(g, newest_sine(&s, first, locked, &settled));
        worst = worst == NODE_NONE ? negated : graph_apply(g, OP_MAX, negated, worst);
    }
    return graph_neg(g, worst);
}

/* ---- Programs ---- */

/* Returns the cofactors, which are a tangent of the curve that never changes its sense. */
static const node *build_loops(arena *a, mechanism *k, const loop_builder *s) {
    graph *g = s->graph;
    const int n = k->coordinate_count, rows = n - 1, count = rows + rows * n + n;
    const node *rates = loop_jacobian(s);
    node *outputs = NEW(a, node, count), *jacobian = outputs + rows, *tangent = jacobian + rows * n;
    for (int r = 0; r < rows; r++) {
        const operation part = r % 2 ? OP_IMAG : OP_REAL;
        outputs[r] = graph_unary(g, part, s->loops[r / 2]);
        for (int c = 0; c < n; c++)
            jacobian[r * n + c] = graph_unary(g, part, rates[r / 2 * n + c]);
    }
    const minor_table t = minors_of(g, jacobian, n);
    for (int c = 0; c < n; c++) {
        const node cofactor = minor(&t, ((1U << n) - 1) & ~(1U << c));
        tangent[c] = c % 2 ? graph_neg(g, cofactor) : cofactor;
    }
    k->loops = program_build(a, g, outputs, count);
    return tangent;
}

static void build_drive(arena *a, mechanism *k, const loop_builder *s, const node *tangent) {
    const model_linkage *block = &k->model->linkage;
    graph *g = s->graph;
    node *outputs = NEW(a, node, 4 * block->driver_count);
    for (int d = 0; d < block->driver_count; d++) {
        const int joint = block->drivers[d], slider = k->slider_of[joint], *ends = k->ends[joint];
        node *out = outputs + 4 * d;
        out[0] = transmission_sine(a, k, g, d);
        if (slider >= 0) {
            out[1] = tangent[k->turn_count + slider];
            out[2] = coordinate(g, k->turn_count + slider);
            out[3] = NODE_ONE;
            continue;
        }
        const int first = k->turn_of[ends[0]], second = k->turn_of[ends[1]];
        out[1] = graph_sub(g, second < 0 ? NODE_ZERO : tangent[second],
                           first < 0 ? NODE_ZERO : tangent[first]);
        out[2] = graph_mul(g, rotation(s, ends[1]), graph_unary(g, OP_CONJ, rotation(s, ends[0])));
    }
    k->drive = program_build(a, g, outputs, 4 * block->driver_count);
}

static void build_places(arena *a, mechanism *k, const loop_builder *s) {
    const int joints = k->model->linkage.joint_count, count = joints + k->slider_count + 2;
    node *outputs = NEW(a, node, count);
    for (int j = 0; j < joints; j++) {
        const bool slides = k->slider_of[j] >= 0;
        outputs[j] = moved(s, k->ends[j][slides], dimension(s->graph, j));
        if (slides)
            outputs[joints + k->slider_of[j]] = slider_direction(s, j);
    }
    const int link = k->task_link < 0 ? 0 : k->task_link;
    outputs[count - 2] = rotation(s, link);
    outputs[count - 1] = moved(s, link, NODE_ZERO);
    k->places = program_build(a, s->graph, outputs, count);
}

/* A four-bar's next pin along a link. */
static int other_pin(const mechanism *k, int link, int pin) {
    const model_link *along = &k->model->linkage.links[link];
    int i = 0;
    while (along->joints[i] == pin || k->ends[along->joints[i]][1] < 0)
        i++;
    return along->joints[i];
}

static void build_fourbar(arena *a, mechanism *k, const loop_builder *s) {
    const model_linkage *block = &k->model->linkage;
    const int drivers = k->fourbar ? block->driver_count : 0;
    graph *g = s->graph;
    node *corners = NEW(a, node, 2 * drivers), *sides = NEW(a, node, 4 * drivers);
    for (int d = 0; d < drivers; d++) {
        /* Round the loop: the crank, the coupler, the follower and the ground. */
        node side[4];
        for (int i = 0, pin = block->drivers[d], link = k->ends[pin][1]; i < 4; i++) {
            const int next = other_pin(k, link, pin);
            const node first = graph_sub(g, dimension(g, next), dimension(g, pin));
            const node plain = g->nodes[first].op == OP_NEG ? graph_neg(g, first) : first;
            sides[4 * d + i] = graph_unary(g, OP_ABS, plain);
            side[i] = graph_mul(g, rotation(s, link), i < 2 ? first : graph_neg(g, first));
            link = k->ends[next][k->ends[next][0] == link];
            pin = next;
        }
        corners[2 * d] = graph_mul(g, side[0], graph_unary(g, OP_CONJ, side[3]));
        corners[2 * d + 1] = graph_mul(g, side[2], graph_unary(g, OP_CONJ, side[1]));
    }
    k->corners = program_build(a, g, corners, 2 * drivers);
    k->sides = program_build(a, g, sides, 4 * drivers);
}

void linkage_build_loops(arena *a, mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    if (k->coordinate_count > LINKAGE_MAX_COORDINATES)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: a linkage has at most %d loops", block->place,
                   LINKAGE_MAX_COORDINATES / 2);
    loop_builder s = ground_only(k, graph_create(a));
    place_links(&s, (1U << block->link_count) - 1);
    build_drive(a, k, &s, build_loops(a, k, &s));
    build_places(a, k, &s);
    build_fourbar(a, k, &s);
}
