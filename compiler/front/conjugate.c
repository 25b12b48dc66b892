/* The formal conjugate: what an expression's conjugate would be if the root were physical.
 *
 * Declarations give the conjugates of their names. The rest follows operation by operation. */
#include "compiler/front/lowering.h"

static bool has_inputs(const lowering *l, node n) {
    return lower_uses(l, n, BANK_UNKNOWN) || lower_uses(l, n, BANK_PARAMETER);
}

/* The conjugate where it does not follow from those of the operands, or NODE_NONE. */
static node directly(lowering *l, const syntax *at, node n) {
    vertex v = l->graph->nodes[n];
    if (v.real)
        return n;
    if (v.op == OP_CONSTANT)
        return lower_apply(l, at, OP_CONJ, n, NODE_NONE);
    if (has_inputs(l, n) || (v.op != OP_SQRT && v.op != OP_LOG))
        return NODE_NONE;
    /* These two do not commute with conjugation on the negative axis. */
    bool positive =
        v.uses == 0 && l->node_info[v.a].conjugate == v.a && creal(l->node_info[v.a].value) > 0;
    return positive ? n : lower_apply(l, at, OP_CONJ, n, NODE_NONE);
}

static bool known(const lowering *l, node n) {
    return n == NODE_NONE || l->node_info[n].conjugate != NODE_NONE;
}

node lower_try_conjugate(lowering *l, const syntax *at, node n, node *lacking) {
    node *stack = NULL;
    int height = 0, room = 0;
    for (node top = n; !known(l, n);) {
        vertex v = l->graph->nodes[top];
        lower_spend(l, at, 1);
        if (!v.real && v.op == OP_INPUT) {
            *lacking = top;
            return NODE_NONE;
        }
        if (!v.real && !(known(l, v.a) && known(l, v.b))) {
            if (height == room)
                (void)APPEND(l->arena, stack, room);
            stack[height++] = top;
            top = known(l, v.a) ? v.b : v.a;
            continue;
        }
        node image = directly(l, at, top);
        if (image == NODE_NONE)
            image = lower_apply(l, at, v.op, l->node_info[v.a].conjugate,
                                v.b == NODE_NONE ? NODE_NONE : l->node_info[v.b].conjugate);
        l->node_info[top].conjugate = image;
        top = height ? stack[--height] : n;
    }
    return l->node_info[n].conjugate;
}

node lower_conjugate(lowering *l, const syntax *at, node n) {
    node lacking = n, image = lower_try_conjugate(l, at, n, &lacking);
    if (image == NODE_NONE)
        lower_fail(l, at, "'%s' has no conjugate; declare it as planar, rotation or real",
                   lower_input_name(l, lacking));
    return image;
}
