/* Expands each node that depends on parameters alone in powers of s, and tabulates the
 * coefficients. */
#include "compiler/homotopy/hoist.h"

#include "compiler/algebra/derive.h"

/* A polynomial in s. */
typedef struct series {
    int count; /* the degree plus one; 0 for what is not hoisted */
    node terms[HOIST_MOST_DEGREE + 1];
} series;

typedef struct hoisting {
    arena *arena;
    graph *graph;
    int degree, moving;
    series *series; /* by node */
    hoisted result;
} hoisting;

static series coefficients_in_s(const hoisting *h, node n) {
    graph *g = h->graph;
    vertex v = g->nodes[n];
    if (!v.uses)
        return (series){1, {n}};
    if (v.uses != USES(BANK_PARAMETER))
        return (series){0};
    if (v.op == OP_INPUT && v.index >= h->moving)
        return (series){1, {n}};
    if (v.op == OP_INPUT)
        return (series){2, {n, graph_sub(g, graph_input(g, BANK_UNKNOWN, v.index), n)}};
    const series *a = &h->series[v.a], *b = v.op == OP_NEG ? a : &h->series[v.b];
    series result = {0};
    if (!a->count || !b->count)
        return result;
    if (v.op == OP_ADD || v.op == OP_SUB || v.op == OP_NEG) {
        result.count = a->count > b->count ? a->count : b->count;
        for (int k = 0; k < result.count; k++)
            result.terms[k] = graph_apply(g, v.op, a->terms[k], b->terms[k]);
    } else if (v.op == OP_MUL && a->count + b->count - 2 <= h->degree) {
        result.count = a->count + b->count - 1;
        for (int i = 0; i < a->count; i++)
            for (int j = 0; j < b->count; j++)
                result.terms[i + j] =
                    graph_add(g, result.terms[i + j], graph_mul(g, a->terms[i], b->terms[j]));
    }
    return result;
}

static node table_entry(hoisting *h, node value) {
    graph *g = h->graph;
    if (graph_is_zero(g, value) || graph_rational(g, value))
        return graph_is_zero(g, value) ? NODE_ZERO : value;
    hoisted *r = &h->result;
    int k = 0;
    while (k < r->coefficient_count && r->coefficients[k] != value)
        k++;
    if (k == r->coefficient_count)
        *APPEND(h->arena, r->coefficients, r->coefficient_count) = value;
    return graph_input(g, BANK_PARAMETER, k);
}

/* A coefficient that vanishes at the target should do so exactly: its rounding error would give a
 * path that diverges a false end far away. */
static node chopped(graph *g, node value) {
    operation op = g->nodes[value].op;
    if (op != OP_ADD && op != OP_SUB)
        return value;
    node size;
    derive_sizes(g, &size, &value, 1);
    return graph_apply(g, OP_CHOP, value, size);
}

static node polynomial_in_s(hoisting *h, const series *p) {
    graph *g = h->graph;
    node entries[HOIST_MOST_DEGREE + 1], sum = NODE_ZERO;
    for (int k = 0; k < p->count; k++)
        entries[k] = table_entry(h, k ? p->terms[k] : chopped(g, p->terms[0]));
    for (int k = p->count; k > 0; k--)
        sum = graph_add(g, entries[k - 1], graph_mul(g, graph_input(g, BANK_REAL, 0), sum));
    return sum;
}

/* Whether a node gets coefficients of its own in the table. A constant multiple of a polynomial
 * that is needed anyway does not, since one product is cheaper than evaluating another. */
static bool is_tabulated(const hoisting *h, node n, const int *readers) {
    const vertex *v = &h->graph->nodes[n];
    if (!h->series[n].count || v->op == OP_NEG || graph_rational(h->graph, n))
        return false;
    if (v->op != OP_MUL || !v->uses)
        return true;
    const vertex *a = &h->graph->nodes[v->a], *b = &h->graph->nodes[v->b];
    return (a->uses && b->uses) || readers[a->uses ? v->a : v->b] == 1;
}

hoisted hoist(arena *a, graph *g, const node *equations, int count, int degree, int moving) {
    arena *scratch = arena_child(a);
    int reached, nodes = g->count + 1;
    const node *list = graph_reach(scratch, g, equations, count, &reached);
    hoisting h = {
        a, g, degree, moving, NEW(scratch, series, nodes) + 1, {NEW(a, node, count), 0, NULL}};
    int *readers = NEW(scratch, int, nodes) + 1;
    for (int k = 0; k < reached; k++) {
        h.series[list[k]] = coefficients_in_s(&h, list[k]);
        readers[g->nodes[list[k]].a]++;
        readers[g->nodes[list[k]].b]++;
    }
    bool *needed = NEW(scratch, bool, nodes) + 1;
    for (int i = 0; i < count; i++)
        needed[equations[i]] = true;
    for (int k = reached - 1; k >= 0; k--)
        if (needed[list[k]] && !is_tabulated(&h, list[k], readers))
            needed[g->nodes[list[k]].a] = needed[g->nodes[list[k]].b] = true;
    node *image = NEW(scratch, node, nodes) + 1;
    image[NODE_NONE] = NODE_NONE;
    for (int k = 0; k < reached; k++) {
        node n = list[k];
        vertex v = g->nodes[n];
        if (needed[n])
            image[n] = is_tabulated(&h, n, readers) ? polynomial_in_s(&h, &h.series[n])
                       : v.a == NODE_NONE           ? n
                                                    : graph_apply(g, v.op, image[v.a], image[v.b]);
    }
    for (int i = 0; i < count; i++)
        h.result.equations[i] = image[equations[i]];
    arena_free(scratch);
    return h.result;
}

/* The place in the table of what coefficient k is for this block. */
static int coefficient_for(arena *a, graph *g, hoisted *table, const like_block *b, int parameters,
                           int k) {
    node *inputs[BANK_COUNT] = {NEW(a, node, parameters), NEW(a, node, parameters)}, own;
    for (int from = 0; from < BANK_REAL; from++)
        for (int p = 0; p < parameters; p++)
            if (b->renamed[BANK_PARAMETER][p] >= 0)
                inputs[from][p] = graph_input(g, from, b->renamed[BANK_PARAMETER][p]);
    graph_import(g, &own, g, table->coefficients + k, 1, (const node *const *)inputs);
    for (int place = 0; place < table->coefficient_count; place++)
        if (graph_equal(g, table->coefficients[place], own))
            return place;
    *APPEND(a, table->coefficients, table->coefficient_count) = own;
    return table->coefficient_count - 1;
}

void hoist_alike(arena *a, graph *g, hoisted *table, like_blocks *found, int parameters) {
    const int count = table->coefficient_count;
    for (block_class *c = found->classes; c < found->classes + found->class_count; c++) {
        node *first = NEW(a, node, c->row_count);
        for (int i = 0; i < c->row_count; i++)
            first[i] = table->equations[c->blocks->rows[i]];
        int reached;
        const node *list = graph_reach(a, g, first, c->row_count, &reached);
        for (like_block *b = c->blocks; b < c->blocks + c->count; b++) {
            int *places = NEW(a, int, count);
            for (int k = 0; k < count; k++)
                places[k] = -1;
            for (int k = 0; k < reached; k++) {
                const vertex v = g->nodes[list[k]];
                if (v.op == OP_INPUT && v.bank == BANK_PARAMETER)
                    places[v.index] = coefficient_for(a, g, table, b, parameters, v.index);
            }
            b->renamed[BANK_PARAMETER] = places;
        }
    }
}
