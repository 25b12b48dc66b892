#include "compiler/linkage/conditions.h"

#include "compiler/algebra/derive.h"
#include "compiler/linkage/task.h"

const program *linkage_gaps(arena *a, const graph *from, const node *values, int count,
                            const model *m) {
    const int n = m->unknown_count, task = task_value_count(&m->task, m->task.positions);
    graph *g = graph_create(a);
    /* derive_rounding reads the scales as the first reals, so the task makes room for a while. */
    node *shifted = NEW(a, node, task), *restored = NEW(a, node, n + task);
    for (int i = 0; i < n; i++)
        restored[i] = graph_apply(g, OP_REAL, graph_input(g, BANK_UNKNOWN, n + i), NODE_NONE);
    for (int k = 0; k < task; k++) {
        shifted[k] = graph_input(g, BANK_REAL, n + k);
        restored[n + k] = graph_input(g, BANK_REAL, k);
    }
    node *gaps = NEW(a, node, count), *bounds = NEW(a, node, count);
    node *outputs = NEW(a, node, 2 * count);
    graph_import(g, gaps, from, values, count,
                 (const node *const[BANK_COUNT]){[BANK_REAL] = shifted});
    derive_rounding(g, bounds, gaps, count);
    for (int k = 0; k < count; k++) {
        outputs[2 * k] = graph_apply(g, OP_SIZE, gaps[k], NODE_NONE);
        outputs[2 * k + 1] = bounds[k];
    }
    graph_import(g, outputs, g, outputs, 2 * count,
                 (const node *const[BANK_COUNT]){[BANK_REAL] = restored});
    return program_build(a, g, outputs, 2 * count);
}

const int *linkage_twins(arena *a, const model *m) {
    const vertex *nodes = m->graph->nodes;
    int *twins = NEW(a, int, m->unknown_count), named = 0;
    for (int k = 0; k < m->condition_count; k++) {
        const vertex *gap = &nodes[m->conditions[k]];
        if (gap->op != OP_SUB || nodes[gap->b].op != OP_CONJ)
            return NULL;
        const vertex *left = &nodes[gap->a], *right = &nodes[nodes[gap->b].a];
        if (left->op != OP_INPUT || right->op != OP_INPUT ||
            (left->uses | right->uses) != USES(BANK_UNKNOWN))
            return NULL;
        twins[left->index] = right->index;
        twins[right->index] = left->index;
        named += left == right ? 1 : 2;
    }
    return named == m->unknown_count ? twins : NULL;
}

const program *linkage_residuals(arena *a, const model *m) {
    const int count = m->equation_count + m->condition_count;
    node *values = NEW(a, node, count);
    for (int i = 0; i < count; i++)
        values[i] =
            i < m->equation_count ? m->equations[i].value : m->conditions[i - m->equation_count];
    return program_build(a, m->graph, values, count);
}

const program *linkage_exclusion_distances(arena *a, const model *m) {
    graph *g = graph_create(a);
    node *distances = NEW(a, node, m->exclusion_count);
    for (int i = 0; i < m->exclusion_count; i++)
        for (int j = 0; j < m->exclusions[i].count; j++) {
            node term;
            graph_import(g, &term, m->graph, &m->exclusions[i].terms[j], 1, NULL);
            distances[i] = graph_add(g, distances[i], graph_apply(g, OP_SIZE, term, NODE_NONE));
        }
    return program_build(a, g, distances, m->exclusion_count);
}
