#include "compiler/homotopy/group_images.h"

static node *identity_first(arena *a, graph *g, int order, int unknowns) {
    node *nodes = NEW(a, node, order * unknowns);
    for (int i = 0; i < unknowns; i++)
        nodes[i] = graph_input(g, BANK_UNKNOWN, i);
    return nodes;
}

group_images group_images_identity(arena *a, int unknowns) {
    graph *g = graph_create(a);
    return (group_images){1, g, identity_first(a, g, 1, unknowns)};
}

/* Composition hides identities, such as a cognate's pivot being one of the original's. The earliest
 * node with the same value is the cheapest, and has the least rounding error. */
static node simplest(const graph *g, node value) {
    node n = 0;
    while (!graph_equal(g, n, value))
        n++;
    return n;
}

group_images group_images_compose(arena *a, const model *m, const group_words *words) {
    int n = m->unknown_count;
    graph *g = graph_create(a);
    node *nodes = identity_first(a, g, words->order, n);
    for (int k = 1; k < words->order; k++) {
        node *image = nodes + k * n;
        const node *const inputs[BANK_COUNT] = {[BANK_UNKNOWN] = nodes + words->parents[k] * n};
        graph_import(g, image, m->graph, m->symmetries[words->generators[k]].images, n, inputs);
        for (int i = 0; i < n; i++)
            image[i] = simplest(g, image[i]);
    }
    return (group_images){words->order, g, nodes};
}

const program **symmetry_programs(arena *a, const model *m) {
    const program **programs = NEW(a, const program *, m->symmetry_count);
    for (int k = 0; k < m->symmetry_count; k++)
        programs[k] = program_build(a, m->graph, m->symmetries[k].images, m->unknown_count);
    return programs;
}

bool group_images_shuffle(const group_images *images, int unknowns) {
    bool shuffles = images->order > 1;
    for (int k = 0; shuffles && k < images->order * unknowns; k++) {
        const vertex *v = &images->graph->nodes[images->nodes[k]];
        v = v->op == OP_NEG ? &images->graph->nodes[v->a] : v;
        shuffles = v->op == OP_INPUT && v->bank == BANK_UNKNOWN;
    }
    return shuffles;
}

const program *group_images_program(arena *a, const group_images *images, int unknowns) {
    return program_build(a, images->graph, images->nodes,
                         images->order > 1 ? images->order * unknowns : 0);
}
