#include "compiler/homotopy/local_programs.h"

#include "compiler/algebra/derive.h"
#include "compiler/codegen/schedule.h"

#include <float.h>
#include <math.h>

static node *inputs_from(graph *g, bank from, int first, int count) {
    node *inputs = NEW(g->arena, node, count);
    for (int i = 0; i < count; i++)
        inputs[i] = graph_input(g, from, first + i);
    return inputs;
}

/* Returns the equations in `g`, and puts their Jacobian at the start of `outputs`. */
static node *import_with_jacobian(graph *g, node *outputs, const family *f) {
    node *equations = NEW(g->arena, node, f->unknowns);
    graph_import(g, equations, f->graph, f->equations, f->unknowns, NULL);
    derive_jacobian(g, outputs, equations, f->unknowns, BANK_UNKNOWN, f->unknowns);
    return equations;
}

/* In units of roundoff, with each unknown as accurate as its own size allows. */
static void bound_errors(graph *g, node *errors, const node *values, int count, int unknowns) {
    derive_errors(g, errors, values, count, graph_double(g, DBL_EPSILON));
    const node *no_scales = NEW(g->arena, node, unknowns);
    graph_import(g, errors, g, errors, count, (const node *[BANK_COUNT]){[BANK_REAL] = no_scales});
}

const program *partials_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const int n = f->unknowns, count = n * (2 * n + f->parameters);
    node *outputs = NEW(a, node, count);
    const node *equations = import_with_jacobian(g, outputs, f);
    derive_jacobian(g, outputs + n * n, equations, n, BANK_PARAMETER, f->parameters);
    bound_errors(g, outputs + count - n * n, outputs, n * n, n);
    return schedule(a, g, outputs, count, NULL, 0);
}

const program *linearised_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const int n = f->unknowns;
    node *outputs = NEW(a, node, n * (n + 3));
    node *values = outputs + n * n, *rates = values + n, *errors = rates + n;
    const node *equations = import_with_jacobian(g, outputs, f);
    for (int i = 0; i < n; i++)
        values[i] = equations[i];
    const node *velocity = inputs_from(g, BANK_PARAMETER, f->parameters, f->parameters);
    derive_along(g, rates, values, n, (const node *[BANK_COUNT]){[BANK_PARAMETER] = velocity});
    bound_errors(g, errors, values, n, n);
    return schedule(a, g, outputs, n * (n + 3), NULL, 0);
}

static node unary(graph *g, operation op, node value) {
    return graph_apply(g, op, value, NODE_NONE);
}

/* The highest degree in the parameters, as written. A divisor or a function of them counts as a
 * constant, since it has a pace of its own. */
static int degree_in_parameters(const graph *g, const node *list, int reached) {
    int *degree = NEW(g->arena, int, g->count), most = 0;
    for (int k = 0; k < reached; k++) {
        const vertex v = g->nodes[list[k]];
        int own = v.op == OP_INPUT && v.bank == BANK_PARAMETER;
        if (v.op == OP_MUL)
            own = degree[v.a] + degree[v.b];
        else if (v.op == OP_ADD || v.op == OP_SUB)
            own = degree[v.a] > degree[v.b] ? degree[v.a] : degree[v.b];
        else if (v.op == OP_NEG)
            own = degree[v.a];
        degree[list[k]] = own < GRAPH_MAX_DEGREE ? own : GRAPH_MAX_DEGREE;
        most = degree[list[k]] > most ? degree[list[k]] : most;
    }
    return most;
}

/* A step sees the Jacobian and its rate at its start, and the Jacobian at its end, which fix a
 * quadratic. A higher degree can hide a bump between them, which takes some factor of the
 * parameters that changes by a good part of its size. Steps then shorten with the degree: a quartic
 * gets at least three along a leg. */
static node pace_of_factors(graph *g, const node *list, int reached,
                            const node *const rates[BANK_COUNT]) {
    enum { SEEN_DEGREE = 2, DEGREES_A_PACE = 6 };
    const int degree = degree_in_parameters(g, list, reached);
    node *factors = NEW(g->arena, node, 2 * reached), pace = NODE_ZERO;
    int count = 0;
    for (int k = 0; degree > SEEN_DEGREE && k < reached; k++) {
        const vertex v = g->nodes[list[k]];
        for (int side = 0; v.op == OP_MUL && side < 2; side++) {
            const vertex factor = g->nodes[side ? v.b : v.a];
            if (factor.uses == USES(BANK_PARAMETER) && factor.op != OP_MUL && factor.op <= OP_NEG &&
                g->nodes[side ? v.a : v.b].uses & USES(BANK_PARAMETER))
                factors[count++] = side ? v.b : v.a;
        }
    }
    node *moves = NEW(g->arena, node, count);
    derive_along(g, moves, factors, count, rates);
    for (int k = 0; k < count; k++) {
        /* The floor keeps a factor that rests at zero from giving 0 / 0. */
        const node move = unary(g, OP_SIZE, moves[k]), floor = graph_double(g, sqrt(DBL_MIN));
        const node span = graph_add(g, graph_add(g, unary(g, OP_SIZE, factors[k]), move), floor);
        pace = graph_apply(g, OP_MAX, graph_div(g, move, span), pace);
    }
    return graph_mul(g, graph_fraction(g, degree, DEGREES_A_PACE), pace);
}

static node pace_of(graph *g, const node *equations, int n, const node *const rates[BANK_COUNT]) {
    int reached;
    const node *list = graph_reach(g->arena, g, equations, n, &reached);
    node pace = pace_of_factors(g, list, reached, rates);
    for (int k = 0; k < reached; k++) {
        const vertex v = g->nodes[list[k]];
        if (v.op < OP_INV || v.op > OP_SQRT || v.uses != USES(BANK_PARAMETER))
            continue;
        node rate;
        derive_along(g, &rate, &v.a, 1, rates);
        if (v.op == OP_INV || v.op == OP_LOG || v.op == OP_SQRT)
            rate = graph_div(g, rate, v.a);
        pace = graph_apply(g, OP_MAX, unary(g, OP_SIZE, rate), pace);
    }
    return pace;
}

const program *bending_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const int n = f->unknowns;
    node *jacobian = NEW(a, node, n * n), *outputs = NEW(a, node, n * n + 1);
    const node *equations = import_with_jacobian(g, jacobian, f);
    const node *rates[BANK_COUNT] = {inputs_from(g, BANK_UNKNOWN, n, n),
                                     inputs_from(g, BANK_PARAMETER, f->parameters, f->parameters)};
    derive_along(g, outputs, jacobian, n * n, rates);
    outputs[n * n] = pace_of(g, equations, n, rates);
    return schedule(a, g, outputs, n * n + 1, NULL, 0);
}

/* ---- Angles ---- */

/* Whether unknown i is the cosine of an angle, whose sine comes next. */
static bool is_cosine(const family *f, int i) {
    return f->turns && f->turns[i] != 0;
}

int family_answer_count(const family *f) {
    int count = f->unknowns;
    for (int i = 0; i < f->unknowns; i++)
        count -= is_cosine(f, i);
    return count;
}

static node radians_a_unit(graph *g, const family *f, int i) {
    return graph_double(g, 2 * M_PI / f->turns[i]);
}

const program *lift_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    node *outputs = NEW(a, node, f->unknowns);
    for (int i = 0, k = 0; i < f->unknowns; i++, k++) {
        outputs[i] = graph_input(g, BANK_UNKNOWN, k);
        if (!is_cosine(f, i))
            continue;
        const node radians = graph_mul(g, radians_a_unit(g, f, i), outputs[i]);
        outputs[i] = graph_apply(g, OP_COS, radians, NODE_NONE);
        outputs[++i] = graph_apply(g, OP_SIN, radians, NODE_NONE);
    }
    return program_build(a, g, outputs, f->unknowns);
}

/* It reads both parts, so that generated source has no unused variable. */
static node real_part(graph *g, node value) {
    return graph_mul(g, graph_fraction(g, 1, 2), graph_add(g, value, unary(g, OP_CONJ, value)));
}

/* For the angle a + i b, cosine + i sine is exp(-b + i a) and cosine - i sine is exp(b - i a). One
 * of them cancels if b is large, so this uses only sums in which the other drowns it. `before` is
 * real, and in radians like the result. */
static node angle_near(graph *g, node cosine, node sine, node before) {
    const node i = graph_double(g, I), i_sine = graph_mul(g, i, sine);
    const node heading = graph_add(g, real_part(g, cosine), graph_mul(g, i, real_part(g, sine)));
    const node back = unary(g, OP_EXP, graph_neg(g, graph_mul(g, i, before)));
    const node turned = unary(g, OP_LOG, graph_mul(g, heading, back));
    const node shrunk = unary(g, OP_ABS, graph_add(g, cosine, i_sine));
    const node grown = unary(g, OP_ABS, graph_sub(g, cosine, i_sine));
    const node rise = unary(g, OP_LOG, graph_apply(g, OP_MAX, grown, NODE_ONE));
    const node fall = unary(g, OP_LOG, graph_apply(g, OP_MAX, shrunk, NODE_ONE));
    return graph_add(g, graph_sub(g, before, real_part(g, graph_mul(g, i, turned))),
                     graph_mul(g, i, graph_sub(g, rise, fall)));
}

const program *answers_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const node *x = inputs_from(g, BANK_UNKNOWN, 0, f->unknowns);
    node *outputs = NEW(a, node, f->unknowns);
    int count = 0;
    for (int i = 0; i < f->unknowns; i++, count++) {
        outputs[count] = x[i];
        if (!is_cosine(f, i))
            continue;
        const node unit = radians_a_unit(g, f, i);
        const node before = real_part(g, graph_input(g, BANK_PARAMETER, count));
        outputs[count] =
            graph_div(g, angle_near(g, x[i], x[i + 1], graph_mul(g, unit, before)), unit);
        i++;
    }
    return program_build(a, g, outputs, count);
}

/* An angle's rate is both sine' / cosine and -cosine' / sine. Their mean, weighted by the divisors'
 * squared moduli, does not cancel for a complex angle. */
const program *answer_rates_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const node *x = inputs_from(g, BANK_UNKNOWN, 0, f->unknowns);
    const node *v = inputs_from(g, BANK_PARAMETER, 0, f->unknowns);
    node *outputs = NEW(a, node, f->unknowns);
    int count = 0;
    for (int i = 0; i < f->unknowns; i++, count++) {
        outputs[count] = v[i];
        if (!is_cosine(f, i))
            continue;
        const node cosine = unary(g, OP_CONJ, x[i]), sine = unary(g, OP_CONJ, x[i + 1]);
        const node weight = graph_add(g, graph_mul(g, cosine, x[i]), graph_mul(g, sine, x[i + 1]));
        const node sum = graph_sub(g, graph_mul(g, cosine, v[i + 1]), graph_mul(g, sine, v[i]));
        outputs[count] = graph_div(g, sum, graph_mul(g, weight, radians_a_unit(g, f, i)));
        i++;
    }
    return program_build(a, g, outputs, count);
}
