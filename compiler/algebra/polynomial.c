/* Multiplies expressions out into sparse polynomials, within a budget of work. */
#include "compiler/algebra/polynomial.h"

#include "support/random.h"

#include <stdlib.h>
#include <string.h>

typedef struct expansion {
    arena *arena;
    graph *graph;
    int variables;
    size_t budget;
    bool spent;
} expansion;

/* Terms being gathered, with a hash table from exponents to places. */
typedef struct term_table {
    polynomial sum;
    int *table; /* places count from 1 */
    size_t mask;
} term_table;

static term_table gather_open(expansion *e, arena *scratch, size_t most) {
    size_t size = 4;
    while (size < 2 * most)
        size *= 2;
    return (term_table){{0, NEW(e->arena, term, most)}, NEW(scratch, int, size), size - 1};
}

/* Returns whether the term was new, and so keeps `exponents`. */
static bool gather(expansion *e, term_table *into, node coefficient, uint16_t *exponents) {
    uint64_t hash = 0;
    for (int v = 0; v < e->variables; v++)
        if (exponents[v])
            hash += random_mix((uint64_t)v << 16 | exponents[v]);
    size_t slot = hash & into->mask;
    for (; into->table[slot]; slot = (slot + 1) & into->mask) {
        term *t = &into->sum.terms[into->table[slot] - 1];
        if (memcmp(t->exponents, exponents, (size_t)e->variables * sizeof *exponents) == 0) {
            t->coefficient = graph_add(e->graph, t->coefficient, coefficient);
            return false;
        }
    }
    into->sum.terms[into->sum.count++] = (term){coefficient, exponents};
    into->table[slot] = into->sum.count;
    return true;
}

static polynomial gather_close(const expansion *e, const term_table *from) {
    polynomial result = {0, from->sum.terms};
    for (int k = 0; k < from->sum.count; k++)
        if (!graph_is_zero(e->graph, from->sum.terms[k].coefficient))
            result.terms[result.count++] = from->sum.terms[k];
    return result;
}

static bool spend_budget(expansion *e, size_t cost) {
    e->spent = e->spent || cost > e->budget;
    e->budget -= e->spent ? 0 : cost;
    return !e->spent;
}

static polynomial multiply(expansion *e, polynomial p, polynomial q) {
    size_t pairs = (size_t)p.count * (size_t)q.count;
    if (!spend_budget(e, pairs))
        return (polynomial){0};
    arena *scratch = arena_child(e->arena);
    term_table product = gather_open(e, scratch, pairs);
    uint16_t *exponents = NEW(e->arena, uint16_t, e->variables);
    for (const term *s = p.terms; s < p.terms + p.count; s++)
        for (const term *t = q.terms; t < q.terms + q.count; t++) {
            for (int v = 0; v < e->variables; v++)
                exponents[v] = s->exponents[v] + t->exponents[v];
            if (gather(e, &product, graph_mul(e->graph, s->coefficient, t->coefficient), exponents))
                exponents = NEW(e->arena, uint16_t, e->variables);
        }
    arena_free(scratch);
    return gather_close(e, &product);
}

static bool is_sum(const vertex *v) {
    return v->op == OP_ADD || v->op == OP_SUB || v->op == OP_NEG;
}

typedef struct summand {
    node value;
    bool minus;
} summand;

/* Nested sums are expanded together, from the outermost. One at a time, a long sum would take
 * quadratic time. */
static polynomial add_chain(expansion *e, node top, const polynomial *known, const bool *inner) {
    arena *scratch = arena_child(e->arena);
    summand *list = NULL;
    int count = 0;
    size_t terms = 0;
    *APPEND(scratch, list, count) = (summand){top, false};
    for (int k = 0; k < count; k++) {
        summand s = list[k];
        vertex v = e->graph->nodes[s.value];
        if (k > 0 && !inner[s.value]) {
            terms += (size_t)known[s.value].count;
            continue;
        }
        *APPEND(scratch, list, count) = (summand){v.a, s.minus != (v.op == OP_NEG)};
        if (v.op != OP_NEG)
            *APPEND(scratch, list, count) = (summand){v.b, s.minus != (v.op == OP_SUB)};
    }
    term_table sum = gather_open(e, scratch, spend_budget(e, terms) ? terms : 0);
    for (int k = count - 1; k > 0 && !e->spent; k--) {
        const polynomial *p = &known[list[k].value];
        for (const term *t = p->terms; !inner[list[k].value] && t < p->terms + p->count; t++)
            gather(e, &sum, list[k].minus ? graph_neg(e->graph, t->coefficient) : t->coefficient,
                   t->exponents);
    }
    arena_free(scratch);
    return gather_close(e, &sum);
}

static polynomial single(expansion *e, node coefficient, int variable) {
    polynomial p = {!graph_is_zero(e->graph, coefficient), NEW(e->arena, term, 1)};
    p.terms[0] = (term){coefficient, NEW(e->arena, uint16_t, e->variables)};
    if (variable >= 0)
        p.terms[0].exponents[variable] = 1;
    return p;
}

/* Replaces each coefficient by the first node of the graph with its value, or minus its value. */
static void merge_coefficients(graph *g, polynomial *results, int count) {
    enum { MOST_SMALL_INTEGER = 4 };
    /* The commonest small integers get nodes, so that a coefficient equal to one becomes it. */
    for (long small = 2; small <= MOST_SMALL_INTEGER; small++)
        graph_integer(g, small);
    arena *scratch = arena_child(g->arena);
    size_t size = 4;
    while (size < 2 * (size_t)g->count)
        size *= 2;
    node *table = NEW(scratch, node, size); /* NODE_ZERO marks an empty slot */
    for (int constants = 1; constants >= 0; constants--)
        for (node n = 1; n < g->count; n++) {
            size_t slot = g->nodes[n].fingerprint.re & (size - 1);
            while (table[slot] && !graph_equal(g, table[slot], n))
                slot = (slot + 1) & (size - 1);
            if (!table[slot] && (g->nodes[n].op == OP_CONSTANT) == constants)
                table[slot] = n;
        }
    for (const polynomial *p = results; p < results + count; p++)
        for (term *t = p->terms; t < p->terms + p->count; t++) {
            node signs[2] = {t->coefficient, graph_neg(g, t->coefficient)}, best = signs[0];
            for (int minus = 0; minus < 2 && !graph_rational(g, t->coefficient); minus++) {
                size_t slot = g->nodes[signs[minus]].fingerprint.re & (size - 1);
                while (table[slot] && !graph_equal(g, table[slot], signs[minus]))
                    slot = (slot + 1) & (size - 1);
                node found = table[slot];
                bool simpler = found && (found < best || graph_rational(g, found));
                if (simpler && !(g->nodes[found].uses & ~g->nodes[signs[0]].uses)) {
                    best = found;
                    t->coefficient = minus ? graph_neg(g, found) : found;
                }
            }
        }
    arena_free(scratch);
}

polynomial *polynomial_expand(arena *a, graph *g, const node *values, int count,
                              const node *variables, int variable_count, size_t budget) {
    expansion e = {arena_child(a), g, variable_count, budget, false};
    int reached, nodes = g->count;
    const node *list = graph_reach(e.arena, g, values, count, &reached);
    int *variable = NEW(e.arena, int, nodes), *sums = NEW(e.arena, int, nodes + 1) + 1;
    bool *varies = NEW(e.arena, bool, nodes + 1) + 1, *inner = NEW(e.arena, bool, nodes);
    for (int v = 0; v < variable_count; v++)
        variable[variables[v]] = v + 1;
    /* A sum is inside a chain if one other sum, and nothing else, reads it. */
    for (int i = 0; i < count; i++)
        sums[values[i]] = 2;
    for (int k = 0; k < reached; k++) {
        const vertex *v = &g->nodes[list[k]];
        varies[list[k]] = variable[list[k]] || varies[v->a] || varies[v->b];
        sums[v->a] += is_sum(v) ? 1 : 2;
        sums[v->b] += is_sum(v) ? 1 : 2;
    }
    polynomial *known = NEW(e.arena, polynomial, nodes);
    for (int k = 0; k < reached && !e.spent; k++) {
        node n = list[k];
        vertex v = g->nodes[n];
        if (variable[n] || !varies[n])
            known[n] = single(&e, variable[n] ? NODE_ONE : n, variable[n] - 1);
        else if (is_sum(&v) && sums[n] == 1)
            inner[n] = true;
        else if (is_sum(&v))
            known[n] = add_chain(&e, n, known, inner);
        else if (v.op == OP_MUL)
            known[n] = multiply(&e, known[v.a], known[v.b]);
        else
            e.spent = true;
    }
    polynomial *results = e.spent ? NULL : NEW(a, polynomial, count);
    for (int i = 0; results && i < count; i++) {
        const polynomial *p = &known[values[i]];
        results[i] = (polynomial){p->count, COPY(a, p->terms, p->count)};
        for (int k = 0; k < p->count; k++)
            results[i].terms[k].exponents = COPY(a, p->terms[k].exponents, variable_count);
    }
    arena_free(e.arena);
    if (results)
        merge_coefficients(g, results, count);
    return results;
}

node *polynomial_variables(arena *a, graph *g, bank from, int count) {
    node *inputs = NEW(a, node, count);
    for (int i = 0; i < count; i++)
        inputs[i] = graph_input(g, from, i);
    return inputs;
}
