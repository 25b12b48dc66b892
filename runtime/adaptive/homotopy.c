#include "runtime/adaptive/homotopy.h"

#include "compiler/algebra/derive.h"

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

node *homotopy_forms(arena *a, graph *g, const degrees *d) {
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

static node raise_degree(graph *g, node value, const homotopy *h, const int *from, const int *to) {
    for (int k = 0; k < h->groups; k++) {
        node unit = graph_input(g, BANK_UNKNOWN, h->unknowns + k);
        if (to[k] > from[k])
            value = graph_mul(g, value, graph_power(g, unit, to[k] - from[k]));
    }
    return value;
}

void homotopy_homogenise(graph *g, node *results, const node *values, const homotopy *shape,
                         const double *scales, const int *least) {
    arena *scratch = arena_child(g->arena);
    int reached, groups = shape->groups;
    const node *list = graph_reach(scratch, g, values, shape->rows, &reached);
    node *image = NEW(scratch, node, g->count);
    int *degree = NEW(scratch, int, (size_t)g->count *groups);
    for (int k = 0; k < reached; k++) {
        node n = image[list[k]] = list[k];
        vertex v = g->nodes[n];
        int *own = degree + n * groups;
        if (!(v.uses & USES(BANK_UNKNOWN)))
            continue;
        if (v.op == OP_INPUT) {
            own[shape->group[v.index]] = 1;
            image[n] = scales ? graph_mul(g, graph_double(g, scales[v.index]), n) : n;
            continue;
        }
        node other = v.op == OP_NEG ? v.a : v.b, left = image[v.a], right = image[other];
        const int *x = degree + v.a * groups, *y = degree + other * groups;
        for (int j = 0; j < groups; j++)
            own[j] = v.op == OP_MUL ? x[j] + y[j] : x[j] > y[j] ? x[j] : y[j];
        if (v.op != OP_MUL) {
            left = raise_degree(g, left, shape, x, own);
            right = raise_degree(g, right, shape, y, own);
        }
        image[n] = graph_apply(g, v.op, left, v.op == OP_NEG ? NODE_NONE : right);
    }
    for (int i = 0; i < shape->rows; i++) {
        const int *own = degree + values[i] * groups;
        results[i] =
            raise_degree(g, image[values[i]], shape, own, least ? least + i * groups : own);
    }
    arena_free(scratch);
}

homotopy *homotopy_shape(arena *a, const family *f, int group_count, const int *groups) {
    homotopy *h = NEW(a, homotopy, 1);
    *h = (homotopy){.rows = f->unknowns,
                    .unknowns = f->unknowns,
                    .groups = group_count,
                    .coordinates = f->unknowns + group_count,
                    .parameters = f->parameters,
                    .group = NEW(a, int, f->unknowns + group_count)};
    for (int j = 0; groups && j < h->coordinates; j++)
        h->group[j] = j < h->unknowns ? groups[j] : j - h->unknowns;
    return h;
}

static void finish(arena *a, homotopy *h, const graph *g, const node *outputs, int count) {
    h->program = program_build(a, g, outputs, count);
    h->tape = tape_create(a, h->program, h->coordinates, h->parameters + 1 + h->extras, h->rows);
}

void homotopy_build(arena *a, homotopy *h, graph *g, const node *values, const node *rates) {
    arena *scratch = arena_child(a);
    int rows = h->rows, count = 3 * rows;
    node *outputs = NEW(scratch, node, rows * (3 + h->coordinates));
    node *jacobian = NEW(scratch, node, rows * h->coordinates);
    derive_sizes(g, outputs + rows, values, rows);
    derive_jacobian(g, jacobian, values, rows, BANK_UNKNOWN, h->coordinates);
    for (int i = 0; i < rows; i++) {
        outputs[i] = values[i];
        outputs[2 * rows + i] = rates ? rates[i] : NODE_ZERO;
        for (int j = 0; j < h->coordinates; j++)
            if (jacobian[i * h->coordinates + j] != NODE_ZERO) {
                *APPEND(a, h->entries, h->entry_count) = (jacobian_entry){i, j};
                outputs[count++] = jacobian[i * h->coordinates + j];
            }
    }
    finish(a, h, g, outputs, count);
    arena_free(scratch);
}

void homotopy_build_values(arena *a, homotopy *h, graph *g, const node *values) {
    node *outputs = NEW(a, node, 2 * h->rows);
    memcpy(outputs, values, (size_t)h->rows * sizeof *values);
    derive_sizes(g, outputs + h->rows, values, h->rows);
    finish(a, h, g, outputs, 2 * h->rows);
}

homotopy *homotopy_of_parameters(arena *a, graph *g, const family *f, const node *forms) {
    int n = f->unknowns, count = f->parameters;
    homotopy *h = homotopy_shape(a, f, 1, NULL);
    h->extras = count;
    node *values = NEW(a, node, 2 * n);
    homotopy_homogenise(g, values, forms, h, NULL, NULL);

    /* The rates are taken along stand-ins, which then become the derivatives of the parameters. */
    node *speeds = NEW(a, node, count), *inputs = NEW(a, node, 2 * count);
    node rho = graph_input(g, BANK_PARAMETER, count);
    node near = graph_inv(g, graph_add(g, NODE_ONE, rho)), far = graph_mul(g, rho, near);
    for (int k = 0; k < count; k++) {
        node target = graph_input(g, BANK_PARAMETER, k);
        node start = graph_input(g, BANK_PARAMETER, count + 1 + k);
        node part = graph_mul(g, near, target);
        inputs[k] = graph_add(g, part, graph_mul(g, far, start));
        part = graph_mul(g, near, far);
        inputs[count + k] = graph_mul(g, part, graph_sub(g, target, start));
        speeds[k] = graph_input(g, BANK_PARAMETER, count + k);
    }
    derive_along(g, values + n, values, n, (const node *[BANK_COUNT]){[BANK_PARAMETER] = speeds});
    graph_import(g, values, g, values, 2 * n,
                 (const node *[BANK_COUNT]){[BANK_PARAMETER] = inputs});
    homotopy_build(a, h, g, values, values + n);
    return h;
}
