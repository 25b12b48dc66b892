#include "runtime/adaptive/start_system.h"

#include "support/linear.h"

/* A degree in one group can be lower than it seems even where the total degree is not. */
static void find_degrees(arena *a, start_system *s, const careful *c, const direct_plan *plan) {
    int n = c->family->unknowns, groups = plan->group_count;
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
        degrees_in(&actual, column, plan->groups, k);
        degrees_in(&seeming, bounds, plan->groups, k);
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

static node start_equation(start_system *s, int i, random_state *r) {
    const homotopy *h = s->homotopy;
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

start_system *start_system_create(arena *a, const careful *c, const direct_plan *plan,
                                  const scaling *units, random_state *r) {
    int n = c->family->unknowns, groups = plan->group_count;
    graph *g = graph_create(a);
    start_system *s = NEW(a, start_system, 1);
    *s = (start_system){.homotopy = homotopy_shape(a, c->family, groups, plan->groups),
                        .graph = g,
                        .target = NEW(a, node, n),
                        .start = NEW(a, node, n),
                        .degrees = NEW(a, int, n *groups),
                        .forms = NEW(a, double complex, n *n),
                        .constants = NEW(a, double complex, n *groups)};
    find_degrees(a, s, c, plan);
    double budget = INFINITY;
    s->choices = bezout_create(a, n, groups, plan->groups, s->degrees, &budget);
    homotopy_homogenise(g, s->target, s->target, s->homotopy, units->unknowns, s->degrees);
    node rho = graph_input(g, BANK_PARAMETER, c->family->parameters);
    node *values = NEW(a, node, 2 * n);
    for (int i = 0; i < n; i++) {
        node factor = graph_power(g, graph_integer(g, 2), units->equations[i]);
        s->target[i] = graph_mul(g, factor, s->target[i]);
        s->start[i] = start_equation(s, i, r);
        node pull = graph_mul(g, rho, s->start[i]);
        values[i] = graph_add(g, s->target[i], pull);
        values[n + i] = graph_neg(g, pull);
    }
    homotopy_build(a, s->homotopy, g, values, values + n);
    return s;
}

void start_system_root(arena *a, const void *source, uint64_t path, double complex *root) {
    const start_system *s = source;
    const homotopy *h = s->homotopy;
    int n = h->unknowns;
    arena *scratch = arena_child(a);
    int *group = NEW(scratch, int, 2 * n), *turn = group + n;
    double complex *matrix = NEW(scratch, double complex, n *(n + 1));
    bezout_choice(s->choices, path, group, turn);
    for (int i = 0; i < n; i++) {
        int at = i * h->groups + group[i];
        for (int j = 0; j < n; j++)
            matrix[i * (n + 1) + j] = h->group[j] == group[i] ? s->forms[i * n + j] : 0;
        root[i] = matrix[i * (n + 1) + n] =
            cexp((clog(s->constants[at]) + 2 * M_PI * I * turn[i]) / s->degrees[at]);
    }
    if (h->groups > 1) {
        linear_solve(matrix, n);
        for (int j = 0; j < n; j++)
            root[j] = matrix[j * (n + 1) + n];
    }
    arena_free(scratch);
}
