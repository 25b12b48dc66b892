#include "runtime/adaptive/programs.h"

#include "compiler/algebra/denominators.h"
#include "runtime/adaptive/member.h"

static homotopy *build_tests(arena *a, graph *g, const family *f) {
    node *values = NULL;
    homotopy *h = homotopy_shape(a, f, 0, NULL);
    h->rows = 0;
    for (int i = 0; i < f->check_count; i++)
        *APPEND(a, values, h->rows) = f->checks[i];
    for (int i = 0; i < f->pole_count; i++)
        *APPEND(a, values, h->rows) = f->poles[i];
    for (int k = 0; k < f->exclusion_count; k++)
        for (int i = 0; i < f->exclusions[k].count; i++)
            *APPEND(a, values, h->rows) = f->exclusions[k].terms[i];
    graph_import(g, values, f->graph, values, h->rows, NULL);
    node *numerators = NEW(a, node, f->check_count);
    int factor_count;
    denominators_clear(g, numerators, &factor_count, values, f->check_count);
    for (int i = 0; i < f->check_count; i++)
        *APPEND(a, values, h->rows) = numerators[i];
    homotopy_build_values(a, h, g, values);
    return h;
}

static homotopy *build_whole(arena *a, graph *g, const family *f) {
    homotopy *h = homotopy_shape(a, f, 0, NULL);
    h->rows = f->check_count;
    node *checks = NEW(a, node, h->rows), *numerators = NEW(a, node, h->rows);
    graph_import(g, checks, f->graph, f->checks, h->rows, NULL);
    int factor_count;
    denominators_clear(g, numerators, &factor_count, checks, h->rows);
    homotopy_build(a, h, g, numerators, NULL);
    return h;
}

careful *careful_create(arena *a, const family *f) {
    careful *c = NEW(a, careful, 1);
    graph *g = graph_create(a);
    node *equations = NEW(a, node, f->unknowns);
    graph_import(g, equations, f->graph, f->equations, f->unknowns, NULL);
    const degrees *d = degrees_create(a, g, equations, f->unknowns, f->unknowns);
    *c = (careful){f, g, homotopy_forms(a, g, d), d->expanded, .tests = build_tests(a, g, f)};
    homotopy *square = homotopy_shape(a, f, 0, NULL);
    homotopy_build(a, square, g, c->equations, NULL);
    c->square = square;
    c->whole = f->squared ? build_whole(a, g, f) : square;
    c->moving = f->parameters ? homotopy_of_parameters(a, g, f, c->equations) : NULL;
    c->height = constants_height(c->tests->program);
    c->rounded = constants_look_rounded(c->tests->program);
    return c;
}
