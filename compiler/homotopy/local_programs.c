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

const program *partials_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const int n = f->unknowns, count = n * (n + f->parameters);
    node *outputs = NEW(a, node, count);
    const node *equations = import_with_jacobian(g, outputs, f);
    derive_jacobian(g, outputs + n * n, equations, n, BANK_PARAMETER, f->parameters);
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
    derive_errors(g, errors, values, n, graph_double(g, DBL_EPSILON));
    const node *no_scales = NEW(a, node, n);
    graph_import(g, errors, g, errors, n, (const node *[BANK_COUNT]){[BANK_REAL] = no_scales});
    return schedule(a, g, outputs, n * (n + 3), NULL, 0);
}

static node pace_of(graph *g, const node *equations, int n, const node *const rates[BANK_COUNT]) {
    int reached;
    const node *list = graph_reach(g->arena, g, equations, n, &reached);
    node pace = NODE_ZERO;
    for (int k = 0; k < reached; k++) {
        const vertex v = g->nodes[list[k]];
        if (v.op < OP_INV || v.op > OP_SQRT || v.uses != USES(BANK_PARAMETER))
            continue;
        node rate;
        derive_along(g, &rate, &v.a, 1, rates);
        if (v.op == OP_INV || v.op == OP_LOG || v.op == OP_SQRT)
            rate = graph_div(g, rate, v.a);
        pace = graph_apply(g, OP_MAX, graph_apply(g, OP_SIZE, rate, NODE_NONE), pace);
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

/* An angle has turned by -i log((cosine + i sine) exp(-i before)). */
const program *answers_program(arena *a, const family *f) {
    graph *g = graph_create(a);
    const node *x = inputs_from(g, BANK_UNKNOWN, 0, f->unknowns), minus_i = graph_double(g, -I);
    node *outputs = NEW(a, node, f->unknowns);
    int count = 0;
    for (int i = 0; i < f->unknowns; i++, count++) {
        outputs[count] = x[i];
        if (!is_cosine(f, i))
            continue;
        const node before = graph_input(g, BANK_PARAMETER, count);
        const node factor = graph_mul(g, minus_i, radians_a_unit(g, f, i));
        const node back = graph_apply(g, OP_EXP, graph_mul(g, factor, before), NODE_NONE);
        const node now = graph_sub(g, x[i], graph_mul(g, minus_i, x[i + 1]));
        const node turned = graph_apply(g, OP_LOG, graph_mul(g, now, back), NODE_NONE);
        outputs[count] = graph_sub(g, before, graph_div(g, turned, factor));
        i++;
    }
    return program_build(a, g, outputs, count);
}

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
        const node forward = graph_mul(g, x[i], v[i + 1]);
        const node radians = graph_sub(g, forward, graph_mul(g, x[i + 1], v[i]));
        outputs[count] = graph_div(g, radians, radians_a_unit(g, f, i));
        i++;
    }
    return program_build(a, g, outputs, count);
}
