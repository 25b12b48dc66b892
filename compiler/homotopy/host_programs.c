/* Builds the systems that the host evaluates: the equations, their tests and two homotopies. */
#include "compiler/homotopy/host_programs.h"

#include "compiler/algebra/denominators.h"
#include "compiler/algebra/derive.h"

#include <math.h>
#include <string.h>

static int operations_of(arena *a, const graph *g, const node *values, int count) {
    int reached;
    graph_reach(a, g, values, count, &reached);
    return reached;
}

/* Whether some unknown, or all together, has a lower degree than it seems to have. */
static void find_cancelling(arena *a, const degrees *d, bool *cancels) {
    degrees written = *d;
    written.expanded = NULL;
    int *seeming = NEW(a, int, d->count), *actual = NEW(a, int, d->count);
    degrees_in(&written, seeming, NULL, 0);
    degrees_in(d, actual, NULL, 0);
    for (int i = 0; i < d->count; i++)
        cancels[i] = seeming[i] != actual[i];
}

/* The polynomials in the forms that cost least to evaluate, with no leading terms that cancel. */
static node *cheapest_forms(arena *a, graph *g, const degrees *d) {
    node *forms = COPY(a, d->values, d->count);
    if (!d->expanded)
        return forms;
    arena *scratch = arena_child(a);
    const node *variables = polynomial_variables(scratch, g, BANK_UNKNOWN, d->unknowns);
    node *nested = NEW(scratch, node, d->count);
    bool *cancels = NEW(scratch, bool, d->count);
    find_cancelling(scratch, d, cancels);
    for (int i = 0; i < d->count; i++) {
        nested[i] = polynomial_nest(g, &d->expanded[i], variables, d->unknowns, NULL);
        forms[i] = cancels[i] ? nested[i] : forms[i];
    }
    if (operations_of(scratch, g, nested, d->count) < operations_of(scratch, g, forms, d->count))
        memcpy(forms, nested, (size_t)d->count * sizeof *forms);
    arena_free(scratch);
    return forms;
}

static host_system *parameter_homotopy(arena *a, graph *g, const family *f, const node *forms) {
    int n = f->unknowns, count = f->parameters;
    host_system *h = host_system_shape(a, f, 1, NULL);
    h->extras = count;
    node *values = NEW(a, node, 2 * n);
    host_system_homogenise(g, values, forms, h, NULL, NULL);

    /* The derivative by tau is taken with a placeholder input for each dp/dtau. Then p(rho) and its
     * derivative are substituted for the parameters and the placeholders. */
    node *speeds = NEW(a, node, count), *inputs = NEW(a, node, 2 * count);
    node rho = graph_input(g, BANK_PARAMETER, count);
    node target_share = graph_inv(g, graph_add(g, NODE_ONE, rho)),
         start_share = graph_mul(g, rho, target_share);
    for (int k = 0; k < count; k++) {
        node target = graph_input(g, BANK_PARAMETER, k);
        node start = graph_input(g, BANK_PARAMETER, count + 1 + k);
        node part = graph_mul(g, target_share, target);
        inputs[k] = graph_add(g, part, graph_mul(g, start_share, start));
        part = graph_mul(g, target_share, start_share);
        inputs[count + k] = graph_mul(g, part, graph_sub(g, target, start));
        speeds[k] = graph_input(g, BANK_PARAMETER, count + k);
    }
    derive_along(g, values + n, values, n, (const node *[BANK_COUNT]){[BANK_PARAMETER] = speeds});
    graph_import(g, values, g, values, 2 * n,
                 (const node *[BANK_COUNT]){[BANK_PARAMETER] = inputs});
    host_system_build(a, h, g, values, values + n);
    return h;
}

static host_system *build_tests(arena *a, graph *g, const family *f) {
    node *values = NULL;
    host_system *h = host_system_shape(a, f, 0, NULL);
    h->rows = 0;
    for (int i = 0; i < f->check_count; i++)
        *APPEND(a, values, h->rows) = f->checks[i];
    for (int i = 0; i < f->pole_count; i++)
        *APPEND(a, values, h->rows) = f->poles[i];
    graph_import(g, values, f->graph, values, h->rows, NULL);
    for (int k = 0; k < f->exclusion_count; k++) {
        const node *tests = family_exclusion_tests(a, g, f, k);
        for (int i = 0; i <= f->exclusions[k].count; i++)
            *APPEND(a, values, h->rows) = tests[i];
    }
    node *numerators = NEW(a, node, f->check_count);
    int factor_count;
    denominators_clear(g, numerators, &factor_count, values, f->check_count);
    for (int i = 0; i < f->check_count; i++)
        *APPEND(a, values, h->rows) = numerators[i];
    host_system_build_values(a, h, g, values, NULL);
    return h;
}

static host_system *build_whole(arena *a, graph *g, const family *f) {
    host_system *h = host_system_shape(a, f, 0, NULL);
    h->rows = f->check_count;
    node *checks = NEW(a, node, h->rows), *numerators = NEW(a, node, h->rows);
    graph_import(g, checks, f->graph, f->checks, h->rows, NULL);
    int factor_count;
    denominators_clear(g, numerators, &factor_count, checks, h->rows);
    host_system_build(a, h, g, numerators, NULL);
    return h;
}

/* Running error bounds of some of the family's nodes, with nothing added to the unknowns' sizes. */
static node *data_bounds(arena *a, graph *g, const family *f, const node *values, int count) {
    node *bounds = NEW(a, node, count), *zeros = NEW(a, node, f->unknowns);
    graph_import(g, bounds, f->graph, values, count, NULL);
    derive_errors(g, bounds, COPY(a, bounds, count), count,
                  graph_double(g, pow(10, -ROUNDED_LEAST_DIGITS)));
    graph_import(g, bounds, g, bounds, count, (const node *[BANK_COUNT]){[BANK_REAL] = zeros});
    return bounds;
}

static void build_by_data(arena *a, graph *g, host_programs *c) {
    const family *f = c->family;
    host_system *square = host_system_shape(a, f, 0, NULL), *checks = COPY(a, square, 1);
    host_system_build_sized(a, square, g, c->equations,
                            data_bounds(a, g, f, f->equations, f->unknowns), NULL);
    checks->rows = f->check_count;
    node *values = NEW(a, node, checks->rows);
    graph_import(g, values, f->graph, f->checks, checks->rows, NULL);
    host_system_build_values(a, checks, g, values, data_bounds(a, g, f, f->checks, checks->rows));
    c->square_by_data = square;
    c->checks_by_data = checks;
}

host_programs *host_programs_create(arena *a, const family *f) {
    host_programs *c = NEW(a, host_programs, 1);
    graph *g;
    const degrees *d = family_degrees(a, f, &g);
    *c = (host_programs){f, g, cheapest_forms(a, g, d), d->expanded, .tests = build_tests(a, g, f)};
    host_system *square = host_system_shape(a, f, 0, NULL);
    host_system_build(a, square, g, c->equations, NULL);
    c->square = square;
    c->whole = f->squared ? build_whole(a, g, f) : square;
    if (f->squared)
        build_by_data(a, g, c);
    c->moving = f->parameters ? parameter_homotopy(a, g, f, c->equations) : NULL;
    c->height = constants_height(c->tests->program);
    c->rounded = f->rounded;
    return c;
}

host_system *newton_homotopy(arena *a, const host_programs *c, const double complex *target_share,
                             const double *scales) {
    graph *g = graph_create(a);
    int n = c->family->unknowns;
    host_system *h = host_system_shape(a, c->family, 1, NULL);
    node *values = NEW(a, node, 2 * n), *offsets = values + n;
    node *point = NEW(a, node, n + 1);
    graph_import(g, values, c->graph, c->equations, n, NULL);
    for (int j = 0; j < n; j++)
        point[j] = graph_double(g, target_share[j]);
    graph_import(g, offsets, g, values, n, (const node *[BANK_COUNT]){[BANK_UNKNOWN] = point});
    node rho = graph_input(g, BANK_PARAMETER, c->family->parameters);
    node rest = graph_inv(g, graph_add(g, NODE_ONE, rho)), share = graph_mul(g, rho, rest);
    for (int i = 0; i < n; i++)
        values[i] = graph_sub(g, values[i], graph_mul(g, share, offsets[i]));
    host_system_homogenise(g, values, values, h, scales, NULL);
    node *rates = NEW(a, node, c->family->parameters + 1);
    rates[c->family->parameters] = graph_neg(g, rho);
    derive_along(g, offsets, values, n, (const node *[BANK_COUNT]){[BANK_PARAMETER] = rates});
    host_system_build(a, h, g, values, offsets);
    return h;
}
