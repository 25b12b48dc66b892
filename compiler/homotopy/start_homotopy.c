/* Draws a total-degree or multihomogeneous start system, or takes a sparse one, and joins it to the
 * target. */
#include "compiler/homotopy/start_homotopy.h"

/* A degree in one group can be lower than it seems even where the total degree is not. */
static void find_degrees(arena *a, start_homotopy *s, const host_programs *c, const int *group_of) {
    int n = c->family->unknowns, groups = s->system->groups;
    arena *scratch = arena_child(a);
    node *originals = COPY(scratch, c->equations, n);
    graph_import(s->graph, s->target, c->graph, originals, n, NULL);
    degrees seeming = {.graph = s->graph, .count = n, .unknowns = n, .values = s->target};
    seeming.list = graph_reach(scratch, s->graph, s->target, n, &seeming.reached);
    seeming.work = NEW(scratch, int, s->graph->count + n + 1) + 1;
    degrees actual = seeming;
    actual.expanded = c->expanded;
    int *column = NEW(scratch, int, 2 * n), *bounds = column + n;
    bool *cancels = NEW(scratch, bool, n);
    for (int k = 0; k < groups; k++) {
        degrees_in(&actual, column, group_of, k);
        degrees_in(&seeming, bounds, group_of, k);
        for (int i = 0; i < n; i++) {
            s->degrees[i * groups + k] = column[i];
            cancels[i] |= column[i] != bounds[i];
        }
    }
    const node *variables = polynomial_variables(scratch, s->graph, BANK_UNKNOWN, n);
    for (int i = 0; i < n; i++) {
        if (!cancels[i] || !c->expanded)
            continue;
        polynomial p = {c->expanded[i].count,
                        COPY(scratch, c->expanded[i].terms, c->expanded[i].count)};
        node *coefficients = NEW(scratch, node, p.count);
        for (int k = 0; k < p.count; k++)
            coefficients[k] = p.terms[k].coefficient;
        graph_import(s->graph, coefficients, c->graph, coefficients, p.count, NULL);
        for (int k = 0; k < p.count; k++)
            p.terms[k].coefficient = coefficients[k];
        s->target[i] = polynomial_nest(s->graph, &p, variables, n, NULL);
    }
    arena_free(scratch);
}

static node start_equation(start_homotopy *s, int i, random_state *r) {
    const host_system *h = s->system;
    graph *g = s->graph;
    int n = h->unknowns;
    node product = graph_double(g, random_phase(r));
    for (int k = 0; k < h->groups; k++) {
        int degree = s->degrees[i * h->groups + k], size = 0;
        if (!degree)
            continue;
        for (int j = 0; j < n; j++)
            size += h->group[j] == k;
        node form = NODE_ZERO;
        for (int j = 0; j < n; j++) {
            if (h->group[j] != k || (h->groups == 1 && j != i))
                continue;
            double complex *weight = &s->forms[i * n + j];
            *weight = h->groups == 1 || size == 1 ? 1 : random_complex(r) / sqrt(size);
            form = graph_add(
                g, form, graph_mul(g, graph_double(g, *weight), graph_input(g, BANK_UNKNOWN, j)));
        }
        double complex constant = s->constants[i * h->groups + k] = random_complex(r);
        node unit = graph_power(g, graph_input(g, BANK_UNKNOWN, n + k), degree);
        unit = graph_mul(g, graph_double(g, constant), unit);
        product = graph_mul(g, product, graph_sub(g, graph_power(g, form, degree), unit));
    }
    return product;
}

start_homotopy *start_homotopy_create(arena *a, const host_programs *c, int groups,
                                      const int *group_of, const double *unknown_scales,
                                      const long *equation_shifts, const sparse_system *sparse,
                                      random_state *r) {
    int n = c->family->unknowns;
    graph *g = graph_create(a);
    start_homotopy *s = NEW(a, start_homotopy, 1);
    *s = (start_homotopy){.system = host_system_shape(a, c->family, groups, group_of),
                          .graph = g,
                          .target = NEW(a, node, n),
                          .start = NEW(a, node, n),
                          .degrees = NEW(a, int, n *groups),
                          .forms = NEW(a, double complex, n *n),
                          .constants = NEW(a, double complex, n *groups)};
    find_degrees(a, s, c, group_of);
    host_system_homogenise(g, s->target, s->target, s->system, unknown_scales, s->degrees);
    if (sparse) {
        sparse_system_nodes(g, s->start, sparse, polynomial_variables(a, g, BANK_UNKNOWN, n), NULL);
        host_system_homogenise(g, s->start, s->start, s->system, NULL, s->degrees);
    }
    node rho = graph_input(g, BANK_PARAMETER, c->family->parameters);
    node *values = NEW(a, node, 2 * n);
    for (int i = 0; i < n; i++) {
        node factor = graph_power(g, graph_integer(g, 2), equation_shifts[i]);
        s->target[i] = graph_mul(g, factor, s->target[i]);
        s->start[i] = sparse ? graph_mul(g, graph_double(g, random_phase(r)), s->start[i])
                             : start_equation(s, i, r);
        node pull = graph_mul(g, rho, s->start[i]);
        values[i] = graph_add(g, s->target[i], pull);
        values[n + i] = graph_neg(g, pull);
    }
    host_system_build(a, s->system, g, values, values + n);
    return s;
}

family *start_homotopy_affine(arena *a, const start_homotopy *start, const double complex *values) {
    const host_system *h = start->system;
    int n = h->unknowns;
    graph *g = graph_create(a);
    node *unknowns = polynomial_variables(a, g, BANK_UNKNOWN, h->coordinates);
    for (int j = n; j < h->coordinates; j++)
        unknowns[j] = NODE_ONE;
    node *parameters = NEW(a, node, h->parameters), *target = NEW(a, node, n);
    for (int k = 0; k < h->parameters; k++)
        parameters[k] = graph_double(g, values[k]);
    const node *inputs[BANK_COUNT] = {[BANK_UNKNOWN] = unknowns, [BANK_PARAMETER] = parameters};
    node *equations = NEW(a, node, n), q = graph_input(g, BANK_PARAMETER, 0);
    graph_import(g, target, start->graph, start->target, n, inputs);
    graph_import(g, equations, start->graph, start->start, n, inputs);
    for (int i = 0; i < n; i++) {
        node pull = graph_mul(g, q, equations[i]);
        equations[i] = graph_add(g, graph_mul(g, graph_sub(g, NODE_ONE, q), target[i]), pull);
    }
    family *f = NEW(a, family, 1);
    *f = (family){g, n, 1, equations, .check_count = n, .checks = equations};
    return f;
}
