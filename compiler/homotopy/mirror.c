/* Conjugates expressions operation by operation, and compares them by fingerprint. */
#include "compiler/homotopy/mirror.h"

/* An expression and its conjugate, both written without conj, re or im. The conjugate of an unknown
 * is written as its twin. */
typedef struct conjugate_pair {
    node plain, mirrored;
} conjugate_pair;

static node imaginary_unit(graph *g) {
    return graph_double(g, I);
}

static conjugate_pair real_part(graph *g, node sum, node factor) {
    const node part = graph_mul(g, graph_mul(g, graph_fraction(g, 1, 2), factor), sum);
    return (conjugate_pair){part, part};
}

static conjugate_pair pair_of(graph *g, node n, conjugate_pair a, conjugate_pair b,
                              const int *twins) {
    const vertex v = g->nodes[n];
    switch (v.op) {
    case OP_CONSTANT: return (conjugate_pair){n, graph_apply(g, OP_CONJ, n, NODE_NONE)};
    case OP_PI: return (conjugate_pair){n, n};
    case OP_INPUT:
        return (conjugate_pair){
            n, v.bank == BANK_UNKNOWN ? graph_input(g, BANK_UNKNOWN, twins[v.index]) : n};
    case OP_CHOP: return a;
    case OP_CONJ: return (conjugate_pair){a.mirrored, a.plain};
    case OP_REAL: return real_part(g, graph_add(g, a.plain, a.mirrored), NODE_ONE);
    case OP_IMAG: return real_part(g, graph_sub(g, a.mirrored, a.plain), imaginary_unit(g));
    default: break;
    }
    const node plain = graph_apply(g, v.op, a.plain, b.plain);
    if (v.op == OP_ABS || v.op == OP_SIZE || v.op == OP_MAX)
        return (conjugate_pair){plain, plain};
    /* The conjugate of a rotation is its reciprocal, which is how equations have it. */
    if (v.op == OP_EXP && graph_is_zero(g, graph_add(g, a.plain, a.mirrored)))
        return (conjugate_pair){plain, graph_inv(g, plain)};
    return (conjugate_pair){plain, graph_apply(g, v.op, a.mirrored, b.mirrored)};
}

/* Whether `image` is one of the equations, times a power of the imaginary unit. */
static bool is_an_equation(graph *g, node image, const conjugate_pair *pairs, const node *equations,
                           int count) {
    for (int turns = 0; turns < 4; turns++, image = graph_mul(g, imaginary_unit(g), image))
        for (int i = 0; i < count; i++)
            if (graph_equal(g, image, pairs[equations[i]].plain))
                return true;
    return false;
}

bool mirror_decides(graph *g, const node *values, int equations, int conditions, const int *twins) {
    arena *scratch = arena_child(g->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, equations + conditions, &reached);
    conjugate_pair *pairs = NEW(scratch, conjugate_pair, g->count + 1) + 1;
    pairs[NODE_NONE] = (conjugate_pair){NODE_NONE, NODE_NONE};
    bool decides = true;
    for (int k = 0; k < reached && decides; k++) {
        const vertex v = g->nodes[list[k]];
        decides = v.op != OP_INV || !graph_is_zero(g, pairs[v.a].plain);
        if (decides)
            pairs[list[k]] = pair_of(g, list[k], pairs[v.a], pairs[v.b], twins);
    }
    for (int i = 0; i < equations + conditions && decides; i++)
        decides = i < equations
                      ? is_an_equation(g, pairs[values[i]].mirrored, pairs, values, equations)
                      : graph_is_zero(g, pairs[values[i]].plain);
    arena_free(scratch);
    return decides;
}
