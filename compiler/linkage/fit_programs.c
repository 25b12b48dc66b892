#include "compiler/linkage/fit_programs.h"

#include "compiler/algebra/gradient.h"

enum { MOST = LINKAGE_MAX_COORDINATES };

/* J is the real Jacobian of the loops by the coordinates after the first. Systems in it are solved
 * through the L D L' factors of J'J, which need no pivoting, and so no branches. */
typedef struct fit_builder {
    arena *arena;
    graph *graph;
    const mechanism *mechanism;
    linkage_expressions of;
    int size, dimensions;
    node jacobian[MOST][MOST], lower[MOST][MOST], inverse_pivots[MOST];
} fit_builder;

static node part_of(graph *g, node z, int imaginary) {
    return graph_unary(g, imaginary ? OP_IMAG : OP_REAL, z);
}

static node squared_length(graph *g, node z) {
    return part_of(g, graph_mul(g, z, graph_unary(g, OP_CONJ, z)), 0);
}

static node plus_product(graph *g, node sum, node a, node b) {
    return graph_add(g, sum, graph_mul(g, a, b));
}

/* ---- Keeping the loops closed ---- */

static void factorise(fit_builder *b) {
    graph *g = b->graph;
    const int n = b->size;
    for (int i = 0; i < n * n; i++)
        b->jacobian[i / n][i % n] =
            part_of(g, b->of.rates[i / n / 2 * (n + 1) + i % n + 1], i / n % 2);
    for (int i = 0; i < n; i++) {
        node row[MOST]; /* of L D */
        for (int j = 0; j <= i; j++) {
            row[j] = NODE_ZERO;
            for (int r = 0; r < n; r++)
                row[j] = plus_product(g, row[j], b->jacobian[r][i], b->jacobian[r][j]);
            for (int c = 0; c < j; c++)
                row[j] = graph_sub(g, row[j], graph_mul(g, row[c], b->lower[j][c]));
            if (j < i)
                b->lower[i][j] = graph_mul(g, row[j], b->inverse_pivots[j]);
            else
                b->inverse_pivots[i] = graph_inv(g, row[i]);
        }
    }
}

/* Replaces x by the solution y of J'J y = -x. */
static void solve_negated(const fit_builder *b, node *x) {
    graph *g = b->graph;
    for (int i = 0; i < b->size; i++)
        for (int j = 0; j < i; j++)
            x[i] = graph_sub(g, x[i], graph_mul(g, b->lower[i][j], x[j]));
    for (int i = b->size - 1; i >= 0; i--) {
        x[i] = graph_neg(g, graph_mul(g, x[i], b->inverse_pivots[i]));
        for (int j = i + 1; j < b->size; j++)
            x[i] = graph_sub(g, x[i], graph_mul(g, b->lower[j][i], x[j]));
    }
}

static const program *newton_program(const fit_builder *b) {
    graph *g = b->graph;
    node step[MOST] = {0};
    for (int c = 0; c < b->size; c++)
        for (int r = 0; r < b->size; r++)
            step[c] =
                plus_product(g, step[c], b->jacobian[r][c], part_of(g, b->of.loops[r / 2], r % 2));
    solve_negated(b, step);
    return program_build(b->arena, g, step, b->size);
}

/* By the angle of a rotation, or by a travel. */
static node slope_by(const fit_builder *b, const node *gradient, int coordinate) {
    graph *g = b->graph;
    if (coordinate >= b->mechanism->turn_count)
        return part_of(g, gradient[coordinate], 0);
    const node back = graph_unary(g, OP_CONJ, graph_input(g, BANK_UNKNOWN, coordinate));
    return part_of(g, graph_mul(g, back, gradient[coordinate]), 1);
}

/* The gradient of a seeded sum, by the adjoint method: the loops are added to it with the
 * multipliers that cancel its slopes by all the coordinates but the driver's. Returns its rate. */
static node assembled_gradient(const fit_builder *b, node *gradient, const node *values,
                               const node *seeds, int count) {
    graph *g = b->graph;
    node by_coordinates[MOST] = {0}, slopes[MOST], multipliers[MOST] = {0};
    node *const gradients[BANK_COUNT] = {
        [BANK_UNKNOWN] = by_coordinates, [BANK_PARAMETER] = gradient};
    gradient_add(g, gradients, values, seeds, count);
    for (int c = 0; c < b->size; c++)
        slopes[c] = slope_by(b, by_coordinates, c + 1);
    solve_negated(b, slopes);
    for (int r = 0; r < b->size; r++) {
        node sum = NODE_ZERO;
        for (int c = 0; c < b->size; c++)
            sum = plus_product(g, sum, b->jacobian[r][c], slopes[c]);
        multipliers[r / 2] =
            plus_product(g, multipliers[r / 2], sum, graph_double(g, r % 2 ? I : 1));
    }
    gradient_add(g, gradients, b->of.loops, multipliers, b->size / 2);
    return slope_by(b, by_coordinates, 0);
}

static const program *point_program(const fit_builder *b, node point) {
    graph *g = b->graph;
    node *outputs = NEW(b->arena, node, 2 + 2 * b->dimensions);
    outputs[0] = point;
    for (int axis = 0; axis < 2; axis++) {
        const node unit = graph_double(g, axis ? I : 1);
        const node rate =
            assembled_gradient(b, outputs + 2 + axis * b->dimensions, outputs, &unit, 1);
        outputs[1] = plus_product(g, outputs[1], unit, rate);
    }
    return program_build(b->arena, g, outputs, 2 + 2 * b->dimensions);
}

static const program *turn_program(const fit_builder *b, node rotation) {
    graph *g = b->graph;
    node *outputs = NEW(b->arena, node, 2 + b->dimensions);
    const node onward = graph_mul(g, graph_double(g, I), rotation);
    outputs[0] = rotation;
    outputs[1] = assembled_gradient(b, outputs + 2, &rotation, &onward, 1);
    return program_build(b->arena, g, outputs, 2 + b->dimensions);
}

/* ---- Limits ---- */

typedef struct limit_sum {
    node *limits, *positive_parts, excess;
    int count;
} limit_sum;

static void add_limit(const fit_builder *b, limit_sum *sum, node limit) {
    const node part = graph_apply(b->graph, OP_MAX, limit, NODE_ZERO);
    int count = sum->count;
    *APPEND(b->arena, sum->limits, count) = limit;
    *APPEND(b->arena, sum->positive_parts, sum->count) = part;
    sum->excess = plus_product(b->graph, sum->excess, part, part);
}

static node bound(graph *g, int which) {
    return graph_input(g, BANK_REAL, which);
}

static limit_sum moving_limits(const fit_builder *b) {
    graph *g = b->graph;
    limit_sum sum = {0};
    for (int i = 0; i < b->of.groups; i++)
        add_limit(b, &sum,
                  graph_sub(g, bound(g, BOUND_SINE), graph_unary(g, OP_ABS, b->of.sines[i])));
    for (int j = 0; j < b->dimensions; j++) {
        if (b->mechanism->slider_of[j] >= 0)
            continue;
        const node share = graph_mul(g, bound(g, BOUND_REACH), squared_length(g, b->of.places[j]));
        add_limit(b, &sum, graph_sub(g, share, NODE_ONE));
    }
    return sum;
}

static const program *shape_program(const fit_builder *b) {
    graph *g = b->graph;
    node *lengths = NULL, *outputs = NEW(b->arena, node, 1 + b->dimensions);
    int count = 0;
    for (int i = 0; i < b->dimensions; i++)
        for (int j = 0; j < i; j++)
            if (linkage_adjacent_pins(b->mechanism, i, j))
                *APPEND(b->arena, lengths, count) =
                    squared_length(g, graph_sub(g, graph_input(g, BANK_PARAMETER, i),
                                                graph_input(g, BANK_PARAMETER, j)));
    limit_sum sum = {0};
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++) {
            const node allowed = graph_mul(g, bound(g, BOUND_RATIO), lengths[j]);
            if (i != j)
                add_limit(b, &sum, graph_sub(g, NODE_ONE, graph_div(g, allowed, lengths[i])));
        }
    outputs[0] = sum.excess;
    gradient_add(g, (node *[BANK_COUNT]){[BANK_PARAMETER] = outputs + 1}, sum.limits,
                 sum.positive_parts, sum.count);
    return program_build(b->arena, g, outputs, 1 + b->dimensions);
}

/* The motion does not depend on a slider's point, so its direction takes that place. */
static void take_dimensions(fit_builder *b) {
    const mechanism *k = b->mechanism;
    graph *g = b->graph;
    node *own = NEW(b->arena, node, b->dimensions + k->slider_count);
    for (int j = 0; j < b->dimensions; j++)
        own[k->slider_of[j] < 0 ? j : b->dimensions + k->slider_of[j]] =
            graph_input(g, BANK_PARAMETER, j);
    const node *const inputs[BANK_COUNT] = {[BANK_PARAMETER] = own};
    graph_import(g, b->of.loops, g, b->of.loops, k->loop_count, inputs);
    graph_import(g, b->of.rates, g, b->of.rates, k->loop_count * k->coordinate_count, inputs);
    graph_import(g, b->of.sines, g, b->of.sines, b->of.groups, inputs);
    graph_import(g, b->of.places, g, b->of.places, b->dimensions, inputs);
}

fit_programs fit_programs_build(arena *a, const mechanism *k, int output, int point) {
    graph *g = graph_create(a);
    fit_builder b = {a,
                     g,
                     k,
                     linkage_express(a, k, g),
                     .size = k->coordinate_count - 1,
                     .dimensions = k->model->linkage.joint_count};
    take_dimensions(&b);
    factorise(&b);
    const limit_sum moving = moving_limits(&b);
    const int turn = k->turn_of[output];
    node gauges[3 + MOST] = {moving.excess, point < 0 ? NODE_ZERO : b.of.places[point],
                             turn < 0 ? NODE_ONE : graph_input(g, BANK_UNKNOWN, turn)};
    for (int i = 0; i < b.of.groups; i++)
        gauges[3 + i] = b.of.sines[i];
    node *slopes = NEW(a, node, 1 + b.dimensions);
    slopes[0] =
        assembled_gradient(&b, slopes + 1, moving.limits, moving.positive_parts, moving.count);
    fit_programs made = {.groups = b.of.groups, .newton = newton_program(&b)};
    made.point = point_program(&b, gauges[1]);
    made.turn = turn_program(&b, gauges[2]);
    made.gauges = program_build(a, g, gauges, 3 + b.of.groups);
    made.slopes = program_build(a, g, slopes, 1 + b.dimensions);
    made.shape = shape_program(&b);
    return made;
}
