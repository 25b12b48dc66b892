#include "compiler/linkage/conditions.h"

#include "compiler/algebra/derive.h"

const program *linkage_conditions(arena *a, const model *m, bool sizes) {
    graph *g = graph_create(a);
    node *values = NEW(a, node, m->condition_count), *terms = NEW(a, node, m->condition_count);
    graph_import(g, values, m->graph, m->conditions, m->condition_count, NULL);
    derive_sizes(g, terms, values, m->condition_count);
    return program_build(a, g, sizes ? terms : values, m->condition_count);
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
