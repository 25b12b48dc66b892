/* Builds the equations of a sparse system, and of the polyhedral homotopy to it. */
#include "compiler/homotopy/polyhedral_homotopy.h"

void sparse_system_nodes(graph *g, node *equations, const sparse_system *system,
                         const node *unknowns, const node *factors) {
    arena *scratch = arena_child(g->arena);
    const supports *s = &system->supports;
    term *terms = NEW(scratch, term, supports_size(s));
    for (int p = 0; p < supports_size(s); p++) {
        const node c = graph_double(g, system->coefficients[p]);
        terms[p] = (term){factors ? graph_mul(g, c, factors[p]) : c,
                          s->exponents + (size_t)p * (size_t)s->unknowns};
    }
    for (int i = 0; i < s->unknowns; i++) {
        const polynomial p = {s->first[i + 1] - s->first[i], terms + s->first[i]};
        equations[i] = polynomial_nest(g, &p, unknowns, s->unknowns, NULL);
    }
    arena_free(scratch);
}

static node log_of_t(graph *g) {
    const node q = graph_input(g, BANK_PARAMETER, POLYHEDRAL_Q);
    const node stretch = graph_input(g, BANK_PARAMETER, POLYHEDRAL_STRETCH);
    const node below = graph_add(g, graph_mul(g, stretch, graph_sub(g, NODE_ONE, q)),
                                 graph_input(g, BANK_PARAMETER, POLYHEDRAL_FLOOR));
    const node inverse = graph_add(g, NODE_ONE, graph_div(g, q, below));
    return graph_neg(g, graph_apply(g, OP_LOG, inverse, NODE_NONE));
}

family *polyhedral_family(arena *a, const sparse_system *system) {
    const int n = system->supports.unknowns, size = supports_size(&system->supports);
    const int first_power = POLYHEDRAL_START_ROOT + n, parameters = first_power + (size + 1) / 2;
    graph *g = graph_create(a);
    node *y = polynomial_variables(a, g, BANK_UNKNOWN, n), *factors = NEW(a, node, size);
    for (int v = 0; v < n; v++)
        y[v] = graph_mul(g, graph_input(g, BANK_PARAMETER, POLYHEDRAL_START_ROOT + v), y[v]);
    const node log_t = log_of_t(g);
    for (int p = 0; p < size; p++) {
        const node two_powers = graph_input(g, BANK_PARAMETER, first_power + p / 2);
        const node power = graph_apply(g, p % 2 ? OP_IMAG : OP_REAL, two_powers, NODE_NONE);
        factors[p] = graph_apply(g, OP_EXP, graph_mul(g, power, log_t), NODE_NONE);
    }
    node *equations = NEW(a, node, n);
    sparse_system_nodes(g, equations, system, y, factors);
    family *f = NEW(a, family, 1);
    *f = (family){
        g, n, parameters, equations, .check_count = n, .checks = equations, .held = parameters - 1};
    return f;
}
