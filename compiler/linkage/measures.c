#include "compiler/linkage/measures.h"

static node greater(graph *g, node a, node known) {
    return known == NODE_NONE ? a : graph_apply(g, OP_MAX, a, known);
}

const program *linkage_link_lengths(arena *a, const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    graph *g = graph_create(a);
    node negated_least = NODE_NONE, most = NODE_NONE;
    for (int j = 0; j < block->joint_count; j++)
        for (int i = 0; i < j; i++) {
            if (!linkage_adjacent_pins(k, i, j))
                continue;
            const node span =
                graph_sub(g, graph_input(g, BANK_PARAMETER, i), graph_input(g, BANK_PARAMETER, j));
            const node x = graph_unary(g, OP_REAL, span), y = graph_unary(g, OP_IMAG, span);
            const node square = graph_add(g, graph_mul(g, x, x), graph_mul(g, y, y));
            negated_least = greater(g, graph_neg(g, square), negated_least);
            most = greater(g, square, most);
        }
    if (most == NODE_NONE)
        negated_least = most = NODE_ZERO;
    return program_build(a, g, (node[]){graph_neg(g, negated_least), most}, 2);
}

const program *linkage_own_measures(arena *a, const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    const int joints = block->joint_count, count = block->measure_count + block->requirement_count;
    graph *g = graph_create(a);
    arena *scratch = arena_child(a);
    node *reals = NEW(scratch, node, block->place_input + PLACE_INPUTS * joints);
    for (int i = 0; i < k->task->value_count; i++)
        reals[i] = graph_input(g, BANK_REAL, i);
    for (int j = 0; j < joints; j++) {
        const int columns[PLACE_INPUTS] = {2 * j, 2 * j + 1, 2 * joints + k->slider_of[j]};
        for (int i = 0; i < 2 + joint_slides(block, j); i++)
            reals[block->place_input + PLACE_INPUTS * j + i] =
                graph_unary(g, OP_REAL, graph_input(g, BANK_UNKNOWN, columns[i]));
    }
    node *written = NEW(scratch, node, count), *values = NEW(scratch, node, count);
    for (int i = 0; i < count; i++)
        written[i] = i < block->measure_count ? block->measures[i].value
                                              : block->requirements[i - block->measure_count].value;
    graph_import(g, values, k->model->graph, written, count,
                 (const node *const[BANK_COUNT]){[BANK_REAL] = reals});
    const program *made = program_build(a, g, values, count);
    arena_free(scratch);
    return made;
}

/* ---- Small motions ---- */

/* A point's virtual displacement, as a linear form in the coordinates' and the holes' errors. */
typedef struct displacement {
    node rates[LINKAGE_MAX_COORDINATES];
    int holes[LINKAGE_MAX_LINKS][LINKAGE_MAX_JOINTS];
} displacement;

/* The spanning tree of loops.c, linearised, with an error in the place of each hole. */
typedef struct perturbed_chain {
    const mechanism *mechanism;
    graph *graph;
    link_set placed;
    int base[LINKAGE_MAX_LINKS];            /* the joint that a link is attached at */
    displacement anchor[LINKAGE_MAX_LINKS]; /* and that point's displacement */
    int loop_count;
    displacement loops[LINKAGE_MAX_COORDINATES / 2];
} perturbed_chain;

static node place(const perturbed_chain *c, int index) {
    return graph_input(c->graph, BANK_UNKNOWN, index);
}

static node quarter_turn(graph *g, node z) {
    return graph_mul(g, graph_double(g, I), z);
}

static displacement displacement_on(const perturbed_chain *c, int link, int point) {
    graph *g = c->graph;
    displacement s = c->anchor[link];
    const int turn = c->mechanism->turn_of[link];
    if (turn >= 0 && point != c->base[link])
        s.rates[turn] =
            graph_add(g, s.rates[turn],
                      quarter_turn(g, graph_sub(g, place(c, point), place(c, c->base[link]))));
    return s;
}

/* The displacement that the link `from` gives the joint's nominal place on the link `to`. */
static displacement displacement_across(const perturbed_chain *c, int from, int to, int joint) {
    const mechanism *k = c->mechanism;
    displacement s = displacement_on(c, from, joint);
    s.holes[from][joint]++;
    s.holes[to][joint]--;
    if (k->slider_of[joint] >= 0) {
        node *rate = &s.rates[k->turn_count + k->slider_of[joint]];
        const node direction = place(c, k->model->linkage.joint_count + k->slider_of[joint]);
        *rate =
            graph_apply(c->graph, from == k->ends[joint][0] ? OP_ADD : OP_SUB, *rate, direction);
    }
    return s;
}

static void close_loop(perturbed_chain *c, displacement own, const displacement *given) {
    for (int i = 0; i < LINKAGE_MAX_COORDINATES; i++)
        own.rates[i] = graph_sub(c->graph, own.rates[i], given->rates[i]);
    for (int l = 0; l < LINKAGE_MAX_LINKS; l++)
        for (int j = 0; j < LINKAGE_MAX_JOINTS; j++)
            own.holes[l][j] -= given->holes[l][j];
    c->loops[c->loop_count++] = own;
}

static void attach_link(perturbed_chain *c, int link) {
    const model_linkage *block = &c->mechanism->model->linkage;
    bool attached = false;
    for (int i = 0; i < block->links[link].joint_count; i++) {
        const int joint = block->links[link].joints[i];
        const link_set holders = c->mechanism->holders[joint] & c->placed;
        if (!holders)
            continue;
        const displacement given = displacement_across(c, __builtin_ctz(holders), link, joint);
        if (attached) {
            close_loop(c, displacement_on(c, link, joint), &given);
        } else {
            c->base[link] = joint;
            c->anchor[link] = given;
        }
        attached = true;
    }
    c->placed |= (link_set)attached << link;
}

/* ---- Virtual work ---- */

/* The loops' real and imaginary rates and then the driver's, made orthogonal by Gram-Schmidt,
 * which needs no pivot. */
typedef struct orthogonal_basis {
    int size;
    node rows[LINKAGE_MAX_COORDINATES][LINKAGE_MAX_COORDINATES], weights[LINKAGE_MAX_COORDINATES];
    node coefficients[LINKAGE_MAX_COORDINATES]
                     [LINKAGE_MAX_COORDINATES]; /* of each earlier row, taken from a row */
} orthogonal_basis;

static node dot(graph *g, const node *a, const node *b, int size) {
    node sum = NODE_ZERO;
    for (int i = 0; i < size; i++)
        sum = graph_add(g, sum, graph_mul(g, a[i], b[i]));
    return sum;
}

/* Takes `row`'s part along each of the first `count` rows out of it. */
static void project(graph *g, node *coefficients, node *row, const orthogonal_basis *b, int count) {
    for (int r = 0; r < count; r++) {
        coefficients[r] = graph_mul(g, dot(g, row, b->rows[r], b->size), b->weights[r]);
        for (int i = 0; i < b->size; i++)
            row[i] = graph_sub(g, row[i], graph_mul(g, coefficients[r], b->rows[r][i]));
    }
}

static orthogonal_basis basis_for(const perturbed_chain *c, int joint) {
    const mechanism *k = c->mechanism;
    graph *g = c->graph;
    orthogonal_basis b = {.size = k->coordinate_count};
    for (int r = 0; r < b.size - 1; r++)
        for (int i = 0; i < b.size; i++)
            b.rows[r][i] = graph_unary(g, r % 2 ? OP_IMAG : OP_REAL, c->loops[r / 2].rates[i]);
    node *drive = b.rows[b.size - 1];
    if (k->slider_of[joint] >= 0)
        drive[k->turn_count + k->slider_of[joint]] = NODE_ONE;
    for (int end = 0; end < 2 && k->slider_of[joint] < 0; end++)
        if (k->turn_of[k->ends[joint][end]] >= 0)
            drive[k->turn_of[k->ends[joint][end]]] = graph_integer(g, 2 * end - 1);
    for (int r = 0; r < b.size; r++) {
        project(g, b.coefficients[r], b.rows[r], &b, r);
        b.weights[r] = graph_inv(g, dot(g, b.rows[r], b.rows[r], b.size));
    }
    return b;
}

/* The output's move is x Re(e) + y Im(e) when this hole is off by e, and that map's greater
 * singular value is (|x + i y| + |x - i y|) / 2. The two holes of a pin get one node, by a choice
 * of sign. */
static node hole_gain(const perturbed_chain *c, const displacement *output, const node *forces,
                      int link, int joint) {
    graph *g = c->graph;
    int sign = output->holes[link][joint];
    node x = graph_integer(g, sign * sign), y = quarter_turn(g, x);
    for (int l = 0; l < c->loop_count; l++) {
        const int share = c->loops[l].holes[link][joint];
        sign = sign ? sign : share;
        x = graph_sub(g, x, graph_mul(g, graph_integer(g, sign * share), forces[2 * l]));
        y = graph_sub(g, y, graph_mul(g, graph_integer(g, sign * share), forces[2 * l + 1]));
    }
    y = quarter_turn(g, y);
    const node sum = graph_add(g, graph_unary(g, OP_ABS, graph_add(g, x, y)),
                               graph_unary(g, OP_ABS, graph_sub(g, x, y)));
    return sign ? graph_mul(g, sum, graph_fraction(g, 1, 2)) : NODE_ZERO;
}

/* By virtual work: the output's rates are a combination of the rows, and its multipliers are the
 * forces in the loops under a unit load at the output. */
static node output_gain(const perturbed_chain *c, const orthogonal_basis *b, displacement output) {
    const model_linkage *block = &c->mechanism->model->linkage;
    graph *g = c->graph;
    node forces[LINKAGE_MAX_COORDINATES] = {0}, sum = NODE_ZERO;
    project(g, forces, output.rates, b, b->size);
    for (int r = b->size; r-- > 0;)
        for (int later = r + 1; later < b->size; later++)
            forces[r] =
                graph_sub(g, forces[r], graph_mul(g, b->coefficients[later][r], forces[later]));
    for (int l = 0; l < block->link_count; l++)
        for (int i = 0; i < block->links[l].joint_count; i++)
            sum = graph_add(g, sum, hole_gain(c, &output, forces, l, block->links[l].joints[i]));
    return sum;
}

static void driver_gains(const perturbed_chain *c, node gains[2], int joint) {
    const mechanism *k = c->mechanism;
    const int joints = k->model->linkage.joint_count;
    graph *g = c->graph;
    const orthogonal_basis b = basis_for(c, joint);
    if (k->task_link >= 0) {
        gains[0] = output_gain(c, &b, displacement_on(c, k->task_link, joints + k->slider_count));
        return;
    }
    for (int column = 0; column < k->model->task.column_count; column++) {
        const int carried = k->carried_by[column];
        if (carried < 0)
            continue;
        const bool turns = carried < k->turn_count;
        displacement output = {0};
        output.rates[carried] =
            turns ? NODE_ONE : graph_unary(g, OP_ABS, place(c, joints + carried - k->turn_count));
        gains[turns] = greater(g, output_gain(c, &b, output), gains[turns]);
    }
}

const program *linkage_sensitivity(arena *a, const mechanism *k) {
    const model_linkage *block = &k->model->linkage;
    perturbed_chain *c = NEW(a, perturbed_chain, 1);
    c->mechanism = k;
    c->graph = graph_create(a);
    for (c->placed = 1; c->placed != (1U << block->link_count) - 1;)
        for (int l = 1; l < block->link_count; l++)
            if (!(c->placed >> l & 1))
                attach_link(c, l);
    node *gains = NEW(a, node, 2 * block->driver_count);
    for (int d = 0; d < block->driver_count; d++)
        driver_gains(c, gains + 2 * d, block->drivers[d]);
    return program_build(a, c->graph, gains, 2 * block->driver_count);
}
