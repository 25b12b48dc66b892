/* Reads degrees off the expanded polynomials, or else bounds them by a walk over the graph. */
#include "compiler/algebra/degrees.h"

/* The products of terms that exact degrees are worth, and the exponents of one term that can be
 * read in about one step of a walk over the graph. */
enum { EXPANSION_BUDGET = 200000, EXPONENTS_PER_STEP = 4 };

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void bound_on_graph(const degrees *d, int *results, const int *groups, int group) {
    int *degree = d->work;
    for (int k = 0; k < d->reached; k++) {
        const vertex *v = &d->graph->nodes[d->list[k]];
        int value =
            v->op == OP_MUL ? degree[v->a] + degree[v->b] : larger(degree[v->a], degree[v->b]);
        if (v->op == OP_INPUT && v->bank == BANK_UNKNOWN)
            value = !groups || groups[v->index] == group;
        degree[d->list[k]] = value > GRAPH_MAX_DEGREE ? GRAPH_MAX_DEGREE + 1 : value;
    }
    for (int i = 0; i < d->count; i++)
        results[i] = degree[d->values[i]];
}

degrees *degrees_create(arena *a, graph *g, const node *values, int count, int unknowns) {
    degrees *d = NEW(a, degrees, 1);
    *d = (degrees){.graph = g, .count = count, .unknowns = unknowns};
    d->values = COPY(a, values, count);
    d->list = graph_reach(a, g, values, count, &d->reached);
    d->work = NEW(a, int, larger(g->count, unknowns) + 1) + 1;
    d->cost = (size_t)d->reached;
    int *bounds = NEW(a, int, count);
    bound_on_graph(d, bounds, NULL, 0);
    for (int i = 0; i < count; i++)
        if (bounds[i] > GRAPH_MAX_DEGREE)
            return d;
    const node *variables = polynomial_variables(a, g, BANK_UNKNOWN, unknowns);
    d->expanded = polynomial_expand(a, g, values, count, variables, unknowns, EXPANSION_BUDGET);
    for (int i = 0; d->expanded && i < count; i++)
        d->cost = (i ? d->cost : 0) +
                  (size_t)d->expanded[i].count * (size_t)(1 + unknowns / EXPONENTS_PER_STEP);
    return d;
}

void degrees_in(const degrees *d, int *results, const int *groups, int group) {
    if (!d->expanded) {
        bound_on_graph(d, results, groups, group);
        return;
    }
    int *members = d->work, size = 0;
    for (int v = 0; v < d->unknowns; v++)
        if (!groups || groups[v] == group)
            members[size++] = v;
    for (int i = 0; i < d->count; i++) {
        const polynomial *p = &d->expanded[i];
        results[i] = 0;
        for (const term *t = p->terms; t < p->terms + p->count; t++) {
            int degree = 0;
            for (int k = 0; k < size; k++)
                degree += t->exponents[members[k]];
            results[i] = larger(results[i], degree);
        }
    }
}
