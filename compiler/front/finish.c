/* Checks a model as a whole, and fills in what its file left unsaid. */
#include "compiler/front/lowering.h"

static node unknown_node(const lowering *l, int index) {
    return graph_input(l->graph, BANK_UNKNOWN, index);
}

static const syntax *declaration(const lowering *l, node input) {
    return l->node_info[input].origin;
}

static void check_derivations(lowering *l) {
    const model *m = l->model;
    for (int i = 0; m->task.positions && i < m->parameter_count; i++)
        if (m->parameters[i].derivation == NODE_NONE)
            lower_fail(
                l, declaration(l, graph_input(l->graph, BANK_PARAMETER, i)),
                "the task does not fix '%s'; give it a value, from the task's columns or from "
                "a 'given' dimension",
                m->parameters[i].name);
}

static void complete_symmetries(lowering *l) {
    const model *m = l->model;
    for (int k = 0; k < m->symmetry_count; k++)
        for (int i = 0; i < m->unknown_count; i++)
            if (m->symmetries[k].images[i] == NODE_NONE)
                m->symmetries[k].images[i] = unknown_node(l, i);
}

/* Pairs are conjugate. Another unknown is real if it is declared so, or no condition names it. */
static void add_default_conditions(lowering *l, const syntax *file) {
    model *m = l->model;
    bool *named = NEW(l->arena, bool, m->unknown_count);
    int reached;
    const node *list = graph_reach(l->arena, l->graph, m->conditions, m->condition_count, &reached);
    for (int i = 0; i < reached; i++) {
        const vertex *v = &l->graph->nodes[list[i]];
        if (v->op == OP_INPUT && v->bank == BANK_UNKNOWN)
            named[v->index] = true;
    }
    for (int i = 0; i < m->unknown_count; i++) {
        node z = unknown_node(l, i), twin = l->node_info[z].conjugate;
        if (twin == NODE_NONE ? named[i] : twin < z)
            continue;
        node mirrored = lower_apply(l, file, OP_CONJ, z, NODE_NONE);
        node gap = lower_apply(l, file, OP_SUB, twin == NODE_NONE ? z : twin, mirrored);
        *APPEND(lower_kept(l), m->conditions, m->condition_count) = gap;
    }
}

void lower_finish(lowering *l, const syntax *file) {
    const model *m = l->model;
    if (m->linkage.bare)
        return;
    if (m->unknown_count == 0)
        lower_fail(l, file, "there are no unknowns; declare them, as in '%s x, y;'",
                   l->imported ? "variable_group" : "variables");
    if (m->equation_count == 0)
        lower_fail(l, file, "there are no equations; write some, as in '%s'",
                   l->imported ? "function f; f = x^2 - 2;" : "equation x^2 = 2;");

    check_derivations(l);
    complete_symmetries(l);
    add_default_conditions(l, file);
}
