/* Forward-mode differentiation and error bounds, each in one pass over the graph. */
#include "compiler/algebra/derive.h"

static node chain_rule(graph *g, node n, node da, node db) {
    vertex v = g->nodes[n];
    if (da == NODE_ZERO && db == NODE_ZERO)
        return NODE_ZERO;
    switch (v.op) {
    case OP_ADD:
    case OP_SUB: return graph_apply(g, v.op, da, db);
    case OP_NEG: return graph_neg(g, da);
    case OP_CHOP: return da;
    case OP_MUL: {
        node left = graph_mul(g, da, v.b);
        return graph_add(g, left, graph_mul(g, v.a, db));
    }
    case OP_INV: return graph_neg(g, graph_mul(g, graph_mul(g, n, n), da));
    case OP_EXP: return graph_mul(g, n, da);
    case OP_LOG: return graph_div(g, da, v.a);
    case OP_SIN: return graph_mul(g, graph_apply(g, OP_COS, v.a, NODE_NONE), da);
    case OP_COS: return graph_neg(g, graph_mul(g, graph_apply(g, OP_SIN, v.a, NODE_NONE), da));
    case OP_SQRT: return graph_div(g, da, graph_add(g, n, n));
    default: arena_fail(g->arena, LOCKSTEP_BAD_INPUT, "conj, abs, re and im have no derivative");
    }
}

static void sweep(graph *g, node *rate, const node *list, int reached,
                  const node *const rates[BANK_COUNT]) {
    for (int k = 0; k < reached; k++) {
        vertex v = g->nodes[list[k]];
        if (v.op == OP_INPUT)
            rate[list[k]] = rates[v.bank] ? rates[v.bank][v.index] : NODE_ZERO;
        else
            rate[list[k]] = chain_rule(g, list[k], rate[v.a], rate[v.b]);
    }
}

void derive_along(graph *g, node *results, const node *values, int count,
                  const node *const rates[BANK_COUNT]) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    node *rate = NEW(scratch, node, g->count + 1) + 1;
    sweep(g, rate, list, reached, rates);
    for (int i = 0; i < count; i++)
        results[i] = rate[values[i]];
    arena_free(scratch);
}

void derive_jacobian(graph *g, node *results, const node *values, int count, bank by, int inputs) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    node *rate = NEW(scratch, node, g->count + 1) + 1, *unit = NEW(scratch, node, inputs);
    const node *rates[BANK_COUNT] = {0};
    rates[by] = unit;
    for (int j = 0; j < inputs; j++) {
        unit[j] = NODE_ONE;
        sweep(g, rate, list, reached, rates);
        unit[j] = NODE_ZERO;
        for (int i = 0; i < count; i++)
            results[i * inputs + j] =
                graph_is_zero(g, rate[values[i]]) ? NODE_ZERO : rate[values[i]];
    }
    arena_free(scratch);
}

/* A function passes on the error of its argument: sin(pi) is not zero to every digit. The square
 * that is the slope of a reciprocal could overflow by itself. That of a sine or cosine is bounded
 * without evaluating the other. */
static node size_of_function(graph *g, node n, node argument_size) {
    const operation op = g->nodes[n].op;
    const node own = graph_apply(g, OP_SIZE, n, NODE_NONE);
    if (op == OP_INV)
        return graph_mul(g, own, graph_mul(g, own, argument_size));
    const node slope =
        op == OP_SIN || op == OP_COS
            ? graph_add(g, own, NODE_ONE)
            : graph_apply(g, OP_SIZE, chain_rule(g, n, NODE_ONE, NODE_ZERO), NODE_NONE);
    return graph_add(g, own, graph_mul(g, slope, argument_size));
}

void derive_sizes(graph *g, node *results, const node *values, int count) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    node *size = NEW(scratch, node, g->count);
    bool *cancels = NEW(scratch, bool, g->count + 1) + 1; /* its size may far exceed its value */
    for (int k = 0; k < reached; k++) {
        node n = list[k];
        vertex v = g->nodes[n];
        const bool is_number = !(v.uses & USES(BANK_UNKNOWN));
        cancels[n] =
            cancels[v.a] || cancels[v.b] || v.op == OP_ADD || v.op == OP_SUB || v.op > OP_INV;
        if (v.op == OP_ADD || v.op == OP_SUB || v.op == OP_MUL)
            size[n] = graph_apply(g, v.op == OP_MUL ? OP_MUL : OP_ADD, size[v.a], size[v.b]);
        else if (v.op == OP_NEG || (is_number && v.op >= OP_CONJ))
            size[n] = size[v.a];
        else if (is_number && v.op >= OP_INV && cancels[n])
            size[n] = size_of_function(g, n, size[v.a]);
        else
            size[n] = graph_apply(g, OP_SIZE, n, NODE_NONE);
    }
    for (int i = 0; i < count; i++)
        results[i] = size[values[i]];
    arena_free(scratch);
}

/* A product's error bound includes the product of its factors' bounds, over this. Without it, x^2
 * would seem exact at x = 0. It is large, so that elsewhere the first-order terms decide. */
enum { SECOND_ORDER_DIVISOR = 4096 };

void derive_rounding(graph *g, node *results, const node *values, int count) {
    derive_errors(g, results, values, count, graph_fraction(g, 1, SECOND_ORDER_DIVISOR));
}

void derive_errors(graph *g, node *results, const node *values, int count, node unit) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    node *size = NEW(scratch, node, g->count), *bound = NEW(scratch, node, g->count);
    for (int k = 0; k < reached; k++) {
        node n = list[k];
        const vertex v = g->nodes[n];
        bound[n] = size[n] = graph_apply(g, OP_SIZE, n, NODE_NONE);
        if (v.op == OP_INPUT && v.bank == BANK_UNKNOWN) {
            bound[n] = graph_add(g, size[n], graph_input(g, BANK_REAL, v.index));
        } else if (v.op == OP_ADD || v.op == OP_SUB) {
            bound[n] = graph_add(g, bound[v.a], bound[v.b]);
        } else if (v.op == OP_MUL && (!g->nodes[v.a].uses || !g->nodes[v.b].uses)) {
            bound[n] = graph_mul(g, bound[v.a], bound[v.b]);
        } else if (v.op == OP_MUL) {
            node widened = graph_add(g, size[v.a], graph_mul(g, unit, bound[v.a]));
            node left = graph_mul(g, widened, bound[v.b]);
            bound[n] = graph_add(g, left, graph_mul(g, bound[v.a], size[v.b]));
        } else if (v.op == OP_INV) {
            bound[n] = graph_mul(g, graph_mul(g, size[n], size[n]), bound[v.a]);
        } else if (v.op == OP_SQRT && v.uses & USES(BANK_UNKNOWN)) {
            bound[n] = graph_div(g, bound[v.a], size[n]);
        } else if (v.op == OP_NEG || (v.op >= OP_CONJ && v.uses & USES(BANK_UNKNOWN))) {
            bound[n] = bound[v.a];
        } else if (v.op >= OP_EXP && v.op <= OP_COS) {
            /* As in size_of_function, but with the true slope. */
            node slope = graph_apply(g, OP_SIZE, chain_rule(g, n, NODE_ONE, NODE_ZERO), NODE_NONE);
            bound[n] = graph_add(g, size[n], graph_mul(g, slope, bound[v.a]));
        }
    }
    for (int i = 0; i < count; i++)
        results[i] = bound[values[i]];
    arena_free(scratch);
}
