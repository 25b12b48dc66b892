#include "compiler/homotopy/start_programs.h"

#include "compiler/algebra/derive.h"
#include "compiler/homotopy/group_images.h"

static const program *with_slots(verify_programs *v, const program *p) {
    v->slots = p->slot_count > v->slots ? p->slot_count : v->slots;
    return p;
}

static const program *build_tests(arena *a, verify_programs *v, graph *g) {
    const family *f = v->family;
    node *tests = NULL;
    int count = 0;
    for (int k = 0; k < f->exclusion_count; k++) {
        const node *own = family_exclusion_tests(a, g, f, k);
        for (int i = 0; i <= f->exclusions[k].count; i++)
            *APPEND(a, tests, count) = own[i];
    }
    for (int k = 0; k < f->pole_count; k++)
        graph_import(g, APPEND(a, tests, count), f->graph, &f->poles[k], 1, NULL);
    for (int k = 0; f->squared && k < f->check_count; k++)
        graph_import(g, APPEND(a, tests, count), f->graph, &f->checks[k], 1, NULL);
    node *outputs = NEW(a, node, 2 * count);
    for (int k = 0; k < count; k++)
        outputs[k] = tests[k];
    derive_rounding(g, outputs + count, outputs, count);
    v->test_count = count;
    return program_build(a, g, outputs, 2 * count);
}

static const host_system *build_system(arena *a, graph *g, const family *f, const node *values) {
    int n = f->unknowns;
    host_system *h = host_system_shape(a, f, 0, NULL);
    h->extras = n;
    node *bounds = NEW(a, node, n), *extras = NEW(a, node, n);
    for (int i = 0; i < n; i++)
        extras[i] = graph_input(g, BANK_PARAMETER, f->parameters + 1 + i);
    derive_rounding(g, bounds, values, n);
    graph_import(g, bounds, g, bounds, n, (const node *[BANK_COUNT]){[BANK_REAL] = extras});
    host_system_build_sized(a, h, g, values, bounds, NULL);
    return h;
}

static const program *build_arguments(arena *a, verify_programs *v) {
    const family *f = v->family;
    node *arguments = NULL;
    int reached;
    const node *list = graph_reach(a, f->graph, f->equations, f->unknowns, &reached);
    for (int k = 0; k < reached; k++) {
        const vertex *n = &f->graph->nodes[list[k]];
        if (n->uses && (n->op == OP_EXP || n->op == OP_SIN || n->op == OP_COS))
            *APPEND(a, arguments, v->argument_count) = n->a;
    }
    v->in_argument = NEW(a, bool, f->parameters);
    list = graph_reach(a, f->graph, arguments, v->argument_count, &reached);
    for (int k = 0; k < reached; k++)
        if (f->graph->nodes[list[k]].op == OP_INPUT)
            v->in_argument[f->graph->nodes[list[k]].index] = true;
    return program_build(a, f->graph, arguments, v->argument_count);
}

verify_programs *verify_programs_create(arena *a, const model *m, const family *f) {
    verify_programs *v = NEW(a, verify_programs, 1);
    *v = (verify_programs){.model = m, .family = f};
    int n = f->unknowns;
    graph *g = graph_create(a);
    node *values = NEW(a, node, n);
    graph_import(g, values, f->graph, f->equations, n, NULL);
    v->system = build_system(a, g, f, values);
    v->values = with_slots(v, program_build(a, g, values, n));
    v->tests = with_slots(v, build_tests(a, v, g));
    v->arguments = with_slots(v, build_arguments(a, v));
    v->symmetries = symmetry_programs(a, m);
    for (int k = 0; k < m->symmetry_count; k++)
        with_slots(v, v->symmetries[k]);
    return v;
}

incidence_system incidence_system_create(arena *a, const family *f, int most_rows,
                                         int most_moving) {
    bool checks = f->squared && f->check_count <= most_rows;
    int n = f->unknowns, rows = checks ? f->check_count : n;
    int moving = f->parameters < most_moving ? f->parameters : most_moving;
    graph *g = graph_create(a);
    int count = rows * (1 + n + moving);
    node *outputs = NEW(a, node, count);
    graph_import(g, outputs, f->graph, checks ? f->checks : f->equations, rows, NULL);
    derive_jacobian(g, outputs + rows, outputs, rows, BANK_UNKNOWN, n);
    node *rates = NEW(a, node, f->parameters), *by_parameter = outputs + rows * (1 + n);
    for (int j = 0; j < moving; j++) {
        rates[j] = NODE_ONE;
        derive_along(g, by_parameter + j * rows, outputs, rows,
                     (const node *const[BANK_COUNT]){[BANK_PARAMETER] = rates});
        rates[j] = NODE_ZERO;
    }
    return (incidence_system){rows, moving, program_build(a, g, outputs, count)};
}
