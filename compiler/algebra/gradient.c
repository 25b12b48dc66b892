#include "compiler/algebra/gradient.h"

static node unary(graph *g, operation op, node a) {
    return graph_apply(g, op, a, NODE_NONE);
}

/* What an operand gets of the gradient by the node `n`. A function that is analytic passes it on
 * times the conjugate of its derivative. */
static node share_of(graph *g, node n, node gradient, bool second) {
    const vertex v = g->nodes[n];
    switch (v.op) {
    case OP_ADD: return gradient;
    case OP_SUB: return second ? graph_neg(g, gradient) : gradient;
    case OP_NEG: return graph_neg(g, gradient);
    case OP_MUL: return graph_mul(g, gradient, unary(g, OP_CONJ, second ? v.a : v.b));
    case OP_INV: return graph_neg(g, graph_mul(g, gradient, unary(g, OP_CONJ, graph_mul(g, n, n))));
    case OP_CONJ: return unary(g, OP_CONJ, gradient);
    case OP_REAL: return unary(g, OP_REAL, gradient);
    case OP_IMAG: return graph_mul(g, graph_double(g, I), unary(g, OP_REAL, gradient));
    case OP_ABS: return graph_mul(g, graph_div(g, unary(g, OP_REAL, gradient), n), v.a);
    default: arena_fail(g->arena, LOCKSTEP_FAILED, "the operation %d has no gradient", v.op);
    }
}

void gradient_add(graph *g, node *const gradients[BANK_COUNT], const node *values,
                  const node *seeds, int count) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    node *by = NEW(scratch, node, g->count);
    unsigned wanted = 0;
    for (int k = 0; k < BANK_COUNT; k++)
        wanted |= gradients[k] ? USES(k) : 0;
    for (int i = 0; i < count; i++)
        by[values[i]] = graph_add(g, by[values[i]], seeds[i]);
    for (int k = reached - 1; k >= 0; k--) {
        const node n = list[k];
        const vertex v = g->nodes[n];
        if (by[n] == NODE_ZERO || !(v.uses & wanted))
            continue;
        if (v.op == OP_INPUT && gradients[v.bank])
            gradients[v.bank][v.index] = graph_add(g, gradients[v.bank][v.index], by[n]);
        for (int second = 0; v.op != OP_INPUT && second < 2; second++) {
            const node operand = second ? v.b : v.a;
            if (operand != NODE_NONE && g->nodes[operand].uses & wanted)
                by[operand] = graph_add(g, by[operand], share_of(g, n, by[n], second));
        }
    }
    arena_free(scratch);
}
