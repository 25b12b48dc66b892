/* Homogenises equations, and compiles them with their Jacobian into a program and a tape. */
#include "compiler/homotopy/host_system.h"

#include "compiler/algebra/derive.h"

#include <string.h>

static node raise_degree(graph *g, node value, const host_system *h, const int *from,
                         const int *to) {
    for (int k = 0; k < h->groups; k++) {
        node unit = graph_input(g, BANK_UNKNOWN, h->unknowns + k);
        if (to[k] > from[k])
            value = graph_mul(g, value, graph_power(g, unit, to[k] - from[k]));
    }
    return value;
}

void host_system_homogenise(graph *g, node *results, const node *values, const host_system *shape,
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

host_system *host_system_shape(arena *a, const family *f, int group_count, const int *groups) {
    host_system *h = NEW(a, host_system, 1);
    *h = (host_system){.rows = f->unknowns,
                       .unknowns = f->unknowns,
                       .groups = group_count,
                       .coordinates = f->unknowns + group_count,
                       .parameters = f->parameters,
                       .group = NEW(a, int, f->unknowns + group_count)};
    for (int j = 0; groups && j < h->coordinates; j++)
        h->group[j] = j < h->unknowns ? groups[j] : j - h->unknowns;
    return h;
}

static void finish(arena *a, host_system *h, const graph *g, const node *outputs, int count) {
    h->program = program_build(a, g, outputs, count);
    h->tape = tape_create(a, h->program, h->coordinates, h->parameters + 1 + h->extras, h->rows);
}

void host_system_build_sized(arena *a, host_system *h, graph *g, const node *values,
                             const node *sizes, const node *rates) {
    arena *scratch = arena_child(a);
    int rows = h->rows, count = 3 * rows;
    node *outputs = NEW(scratch, node, rows * (3 + h->coordinates));
    node *jacobian = NEW(scratch, node, rows * h->coordinates);
    derive_jacobian(g, jacobian, values, rows, BANK_UNKNOWN, h->coordinates);
    for (int i = 0; i < rows; i++) {
        outputs[i] = values[i];
        outputs[rows + i] = sizes[i];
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

void host_system_build(arena *a, host_system *h, graph *g, const node *values, const node *rates) {
    node *sizes = NEW(a, node, h->rows);
    derive_sizes(g, sizes, values, h->rows);
    host_system_build_sized(a, h, g, values, sizes, rates);
}

void host_system_build_values(arena *a, host_system *h, graph *g, const node *values,
                              const node *sizes) {
    node *outputs = NEW(a, node, 2 * h->rows);
    memcpy(outputs, values, (size_t)h->rows * sizeof *values);
    if (sizes)
        memcpy(outputs + h->rows, sizes, (size_t)h->rows * sizeof *sizes);
    else
        derive_sizes(g, outputs + h->rows, values, h->rows);
    finish(a, h, g, outputs, 2 * h->rows);
}
