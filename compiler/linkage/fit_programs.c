#include "compiler/linkage/fit_programs.h"

#include "compiler/algebra/gradient.h"

enum { MOST = LINKAGE_MAX_COORDINATES, MOST_LOOPS = MOST / 2 };

/* The Jacobian is block triangular, with a block for each group. A group whose first loop is l has
 * the coordinates from 2 l + 1. */
typedef struct fit_builder {
    arena *arena;
    graph *graph;
    const linkage_structure *structure;
    int loops, coordinates, terms;
    node values[MOST_LOOPS + 1], jacobian[MOST_LOOPS + 1][MOST]; /* of the loops, then the point */
} fit_builder;

static node part_of(graph *g, node z, int imaginary) {
    return graph_unary(g, imaginary ? OP_IMAG : OP_REAL, z);
}

static node plus_product(graph *g, node sum, node a, node b) {
    return graph_add(g, sum, graph_mul(g, a, b));
}

static node times_i(graph *g, node z) {
    return graph_mul(g, graph_double(g, I), z);
}

static node dot(graph *g, node a, node b) {
    return plus_product(g, graph_mul(g, part_of(g, a, 0), part_of(g, b, 0)), part_of(g, a, 1),
                        part_of(g, b, 1));
}

static node cross(graph *g, node a, node b) {
    return graph_sub(g, graph_mul(g, part_of(g, a, 0), part_of(g, b, 1)),
                     graph_mul(g, part_of(g, a, 1), part_of(g, b, 0)));
}

/* ---- The inputs ---- */

static node rotation(const fit_builder *b, int term) {
    return term == b->coordinates ? NODE_ONE : graph_input(b->graph, BANK_UNKNOWN, term);
}

static node rate_or_effort(const fit_builder *b, int coordinate, int effort) {
    return part_of(b->graph, graph_input(b->graph, BANK_UNKNOWN, b->terms + coordinate), effort);
}

static node is_guide(const fit_builder *b, int slider, int term) {
    return graph_input(b->graph, BANK_REAL, slider * (2 * b->coordinates + 1) + term);
}

static node is_travel(const fit_builder *b, int slider, int coordinate) {
    return is_guide(b, slider, b->coordinates + 1 + coordinate);
}

/* A loop, or the point, and its slopes by the first `reached` coordinates, which are all it has. */
static void express_row(fit_builder *b, int row, int reached) {
    graph *g = b->graph;
    const int n = b->coordinates, first = row * b->terms;
    node sum = graph_input(g, BANK_PARAMETER, first + n);
    for (int c = 0; c < reached; c++) {
        const node arm = graph_mul(g, rotation(b, c), graph_input(g, BANK_PARAMETER, first + c));
        sum = graph_add(g, sum, arm);
        b->jacobian[row][c] = times_i(g, arm);
    }
    for (int s = 0; s < b->structure->sliders; s++) {
        node guide = is_guide(b, s, n);
        for (int c = 0; c < n; c++)
            guide = plus_product(g, guide, is_guide(b, s, c), rotation(b, c));
        const node way = graph_mul(g, guide, graph_input(g, BANK_PARAMETER, first + n + 1 + s));
        const node shift =
            graph_mul(g, part_of(g, graph_input(g, BANK_UNKNOWN, n + 1 + s), 0), way);
        sum = graph_add(g, sum, shift);
        for (int c = 0; c < reached; c++)
            b->jacobian[row][c] =
                plus_product(g, plus_product(g, b->jacobian[row][c], is_travel(b, s, c), way),
                             is_guide(b, s, c), times_i(g, shift));
    }
    b->values[row] = sum;
}

/* ---- Solving with one group's block ---- */

/* Replaces x by the solution y of J'J y = x, for the block J as a real matrix. Its L D L' factors
 * need no pivoting, and so no branches. The graph keeps them once, however often they are asked. */
static void solve_normal(const fit_builder *b, int first, int loops, node *x) {
    graph *g = b->graph;
    const int n = 2 * loops, column = 2 * first + 1;
    node lower[MOST][MOST] = {0}, inverse_pivots[MOST] = {0};
    for (int i = 0; i < n; i++) {
        node row[MOST] = {0}; /* of L D */
        for (int j = 0; j <= i; j++) {
            for (int r = 0; r < n; r++) {
                const node *of = b->jacobian[first + r / 2] + column;
                row[j] =
                    plus_product(g, row[j], part_of(g, of[i], r % 2), part_of(g, of[j], r % 2));
            }
            for (int c = 0; c < j; c++)
                row[j] = graph_sub(g, row[j], graph_mul(g, row[c], lower[j][c]));
            if (j == i)
                break;
            lower[i][j] = graph_mul(g, row[j], inverse_pivots[j]);
            x[i] = graph_sub(g, x[i], graph_mul(g, lower[i][j], x[j]));
        }
        inverse_pivots[i] = graph_inv(g, row[i]);
    }
    for (int i = n - 1; i >= 0; i--) {
        x[i] = graph_mul(g, x[i], inverse_pivots[i]);
        for (int j = i + 1; j < n; j++)
            x[i] = graph_sub(g, x[i], graph_mul(g, lower[j][i], x[j]));
    }
}

/* The moves of a group's coordinates that cancel these gaps in its loops. */
static void solve_group(const fit_builder *b, int first, int loops, const node *gaps, node *moves) {
    graph *g = b->graph;
    const node *own = b->jacobian[first] + 2 * first + 1;
    if (loops == 1) {
        const node over = graph_inv(g, cross(g, own[0], own[1]));
        moves[0] = graph_mul(g, cross(g, own[1], gaps[0]), over);
        moves[1] = graph_mul(g, cross(g, gaps[0], own[0]), over);
        return;
    }
    for (int c = 0; c < 2 * loops; c++) {
        moves[c] = NODE_ZERO;
        for (int l = 0; l < loops; l++)
            moves[c] =
                graph_sub(g, moves[c], dot(g, b->jacobian[first + l][2 * first + 1 + c], gaps[l]));
    }
    solve_normal(b, first, loops, moves);
}

/* The forces in a group's loops that cancel these efforts on its coordinates, which it uses up. */
static void hold_group(const fit_builder *b, int first, int loops, node *efforts, node *forces) {
    graph *g = b->graph;
    const node *own = b->jacobian[first] + 2 * first + 1;
    if (loops == 1) {
        const node mixed =
            graph_sub(g, graph_mul(g, efforts[0], own[1]), graph_mul(g, efforts[1], own[0]));
        forces[0] = times_i(g, graph_mul(g, mixed, graph_inv(g, cross(g, own[0], own[1]))));
        return;
    }
    solve_normal(b, first, loops, efforts);
    for (int l = 0; l < loops; l++) {
        forces[l] = NODE_ZERO;
        for (int c = 0; c < 2 * loops; c++)
            forces[l] = graph_sub(
                g, forces[l], graph_mul(g, efforts[c], b->jacobian[first + l][2 * first + 1 + c]));
    }
}

/* ---- Solving with all of them ---- */

/* Fills in moves[c] for every coordinate after the first. */
static void solve_forwards(const fit_builder *b, node *gaps, node *moves) {
    for (int i = 0, first = 0; i < b->structure->groups; first += b->structure->loops[i++]) {
        const int loops = b->structure->loops[i];
        for (int l = first; l < first + loops; l++)
            for (int c = 1; c <= 2 * first; c++)
                gaps[l] = plus_product(b->graph, gaps[l], moves[c], b->jacobian[l][c]);
        solve_group(b, first, loops, gaps + first, moves + 2 * first + 1);
    }
}

/* Fills in the loops' forces, and returns the effort that is left on the driver. */
static node hold_backwards(const fit_builder *b, node *efforts, node *forces) {
    graph *g = b->graph;
    for (int i = b->structure->groups - 1, first = b->loops; i >= 0; i--) {
        const int loops = b->structure->loops[i];
        first -= loops;
        hold_group(b, first, loops, efforts + 2 * first + 1, forces + first);
        for (int l = first; l < first + loops; l++)
            for (int c = 0; c <= 2 * first; c++)
                efforts[c] = graph_add(g, efforts[c], dot(g, forces[l], b->jacobian[l][c]));
    }
    return efforts[0];
}

/* ---- The programs ---- */

static const program *newton_program(const fit_builder *b) {
    node gaps[MOST_LOOPS] = {0}, driven[MOST_LOOPS] = {0}, steps[MOST] = {0}, rates[MOST] = {0};
    for (int l = 0; l < b->loops; l++) {
        gaps[l] = b->values[l];
        driven[l] = b->jacobian[l][0];
    }
    solve_forwards(b, gaps, steps);
    solve_forwards(b, driven, rates);
    for (int c = 1; c < b->coordinates; c++)
        steps[c] = graph_add(b->graph, steps[c], times_i(b->graph, rates[c]));
    return program_build(b->arena, b->graph, steps + 1, b->coordinates - 1);
}

static const program *point_program(const fit_builder *b) {
    const node *slopes = b->jacobian[b->loops];
    node outputs[2] = {b->values[b->loops], slopes[0]};
    for (int c = 1; c < b->coordinates; c++)
        outputs[1] = plus_product(b->graph, outputs[1], rate_or_effort(b, c, 0), slopes[c]);
    return program_build(b->arena, b->graph, outputs, 2);
}

static const program *reactions_program(const fit_builder *b) {
    graph *g = b->graph;
    const node force = graph_input(g, BANK_UNKNOWN, b->terms + b->coordinates);
    node efforts[MOST] = {0}, outputs[1 + MOST_LOOPS] = {0};
    for (int c = 0; c < b->coordinates; c++)
        efforts[c] = graph_add(g, rate_or_effort(b, c, 1), dot(g, force, b->jacobian[b->loops][c]));
    outputs[0] = hold_backwards(b, efforts, outputs + 1);
    return program_build(b->arena, g, outputs, 1 + b->loops);
}

static void express_sines(const fit_builder *b, node *sines) {
    for (int i = 0, first = 0; i < b->structure->groups; first += b->structure->loops[i++]) {
        const int loops = b->structure->loops[i];
        node block[MOST_LOOPS * MOST];
        for (int k = 0; k < 2 * loops * loops; k++)
            block[k] = b->jacobian[first + k / (2 * loops)][2 * first + 1 + k % (2 * loops)];
        sines[i] = linkage_group_sine(b->graph, block, loops, true);
    }
}

static const program *slopes_program(const fit_builder *b, const node *sines) {
    graph *g = b->graph;
    const int n = b->coordinates, count = 1 + b->loops * b->terms;
    node *outputs = NEW(b->arena, node, count), *by_terms = NEW(b->arena, node, b->terms);
    node seeds[MOST_LOOPS] = {0}, efforts[MOST] = {0}, forces[MOST_LOOPS] = {0};
    for (int i = 0; i < b->structure->groups; i++)
        seeds[i] = rate_or_effort(b, i, 1);
    gradient_add(g, (node *[BANK_COUNT]){by_terms, outputs + 1}, sines, seeds,
                 b->structure->groups);
    for (int c = 0; c < n; c++) {
        efforts[c] = cross(g, rotation(b, c), by_terms[c]);
        for (int s = 0; s < b->structure->sliders; s++)
            efforts[c] =
                plus_product(g, efforts[c], is_travel(b, s, c), part_of(g, by_terms[n + 1 + s], 0));
    }
    outputs[0] = hold_backwards(b, efforts, forces);
    gradient_add(g, (node *[BANK_COUNT]){[BANK_PARAMETER] = outputs + 1}, b->values, forces,
                 b->loops);
    return program_build(b->arena, g, outputs, count);
}

fit_programs fit_programs_build(arena *a, const linkage_structure *structure) {
    fit_builder b = {.arena = a, .graph = graph_create(a), .structure = structure};
    for (int i = 0; i < structure->groups; i++)
        b.loops += structure->loops[i];
    b.coordinates = 2 * b.loops + 1;
    b.terms = b.coordinates + 1 + structure->sliders;
    for (int i = 0, first = 0; i < structure->groups; first += structure->loops[i++])
        for (int l = first; l < first + structure->loops[i]; l++)
            express_row(&b, l, 2 * (first + structure->loops[i]) + 1);
    express_row(&b, b.loops, b.coordinates);
    node sines[MOST_LOOPS] = {0};
    express_sines(&b, sines);
    fit_programs made = {.newton = newton_program(&b)};
    made.point = point_program(&b);
    made.reactions = reactions_program(&b);
    made.sines = program_build(a, b.graph, sines, structure->groups);
    made.slopes = slopes_program(&b, sines);
    return made;
}
