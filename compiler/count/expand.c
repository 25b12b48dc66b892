/* Multiplies expressions out. A node that only one sum uses is never stored: its terms go straight
 * into that sum, so a long sum costs no more than its terms. */
#include "compiler/count/expand.h"

/* A polynomial being added up. A monomial's mark is its place here plus 1. */
typedef struct term_collector {
    modular_ring *ring;
    int count, room;
    struct collected_term {
        monomial_id monomial;
        residue coefficient;
    } * terms;
} term_collector;

static term_collector collector_of(modular_ring *r) {
    term_collector t = {.ring = r};
    APPEND(r->meter->arena, t.terms, t.room);
    return t;
}

static void collect(term_collector *t, monomial_id x, residue coefficient) {
    monomial_record *record = &t->ring->records[x];
    if (!record->mark) {
        if (t->count == t->room)
            APPEND(t->ring->meter->arena, t->terms, t->room);
        t->terms[t->count++] = (struct collected_term){x, 0};
        record->mark = t->count;
    }
    residue *sum = &t->terms[record->mark - 1].coefficient;
    *sum = field_add(&t->ring->field, *sum, coefficient);
}

static void collect_multiple(term_collector *t, residue scale, monomial_id factor,
                             const modular_polynomial *f) {
    modular_ring *r = t->ring;
    meter_charge(r->meter, (r->lookup_work + 2 * WORK_PRODUCT) * f->count);
    for (int i = 0; i < f->count; i++)
        collect(t, monomial_product(r, factor, f->monomials[i]),
                field_mul(&r->field, scale, f->coefficients[i]));
}

static modular_polynomial take_collected(term_collector *t) {
    modular_polynomial f = ring_polynomial(t->ring, t->count);
    f.count = 0;
    for (int i = 0; i < t->count; i++) {
        t->ring->records[t->terms[i].monomial].mark = 0;
        if (t->terms[i].coefficient) {
            f.monomials[f.count] = t->terms[i].monomial;
            f.coefficients[f.count++] = t->terms[i].coefficient;
        }
    }
    t->count = 0;
    return f;
}

modular_polynomial expand_combination(modular_ring *r, const modular_polynomial *polynomials,
                                      int count, monomial_id factor, residue constant) {
    term_collector t = collector_of(r);
    collect(&t, MONOMIAL_ONE, constant);
    for (int i = 0; i < count; i++)
        collect_multiple(&t, field_random(&r->field, &r->random), factor, &polynomials[i]);
    return take_collected(&t);
}

typedef struct expansion_pass {
    term_collector collector;
    const coefficient_images *images;
    const int *places;
    modular_polynomial *stored; /* by node; `monomials` is NULL until it is */
    struct scaled_node {
        node node;
        residue scale;
    } * stack;
} expansion_pass;

static bool has_unknown(const graph *g, node n) {
    return n != NODE_NONE && g->nodes[n].uses & USES(BANK_UNKNOWN);
}

static modular_polynomial expand_node(expansion_pass *e, node top) {
    term_collector *t = &e->collector;
    const prime_field *k = &t->ring->field;
    const graph *g = e->images->graph;
    const residue *values = e->images->values;
    int depth = 0;
    e->stack[depth++] = (struct scaled_node){top, k->one};
    while (depth) {
        node n = e->stack[--depth].node;
        residue scale = e->stack[depth].scale;
        const vertex *v = &g->nodes[n];
        meter_charge(t->ring->meter, WORK_NODE);
        if (!has_unknown(g, n)) {
            collect(t, MONOMIAL_ONE, field_mul(k, scale, values[n]));
        } else if (e->stored[n].monomials) {
            collect_multiple(t, scale, MONOMIAL_ONE, &e->stored[n]);
        } else if (v->op == OP_INPUT) {
            collect(t, 1 + e->places[v->index], scale);
        } else if (v->op == OP_NEG) {
            e->stack[depth++] = (struct scaled_node){v->a, field_neg(k, scale)};
        } else if (v->op != OP_MUL) {
            meter_require(t->ring->meter, v->op == OP_ADD || v->op == OP_SUB);
            e->stack[depth++] = (struct scaled_node){v->a, scale};
            e->stack[depth++] =
                (struct scaled_node){v->b, v->op == OP_ADD ? scale : field_neg(k, scale)};
        } else if (has_unknown(g, v->a) && has_unknown(g, v->b)) {
            const modular_polynomial *f = &e->stored[v->a];
            for (int i = 0; i < f->count; i++)
                collect_multiple(t, field_mul(k, scale, f->coefficients[i]), f->monomials[i],
                                 &e->stored[v->b]);
        } else {
            node part = has_unknown(g, v->a) ? v->a : v->b, factor = v->a + v->b - part;
            e->stack[depth++] = (struct scaled_node){part, field_mul(k, scale, values[factor])};
        }
    }
    return take_collected(t);
}

modular_polynomial *expand_roots(modular_ring *r, const coefficient_images *c, const int *places) {
    arena *a = r->meter->arena;
    const graph *g = c->graph;
    expansion_pass e = {collector_of(r), c, places, NEW(a, modular_polynomial, g->count),
                        NEW(a, struct scaled_node, c->reached + 1)};
    int *uses =
        NEW(a, int, g->count + 1) + 1; /* a factor of a product of polynomials counts twice */
    for (int i = 0; i < c->reached; i++) {
        const vertex *v = &g->nodes[c->list[i]];
        int weight = v->op == OP_MUL && has_unknown(g, v->a) && has_unknown(g, v->b) ? 2 : 1;
        uses[v->a] += weight;
        uses[v->b] += weight;
    }
    for (int i = 0; i < c->reached; i++)
        if (uses[c->list[i]] > 1 && has_unknown(g, c->list[i]))
            e.stored[c->list[i]] = expand_node(&e, c->list[i]);
    modular_polynomial *results = NEW(a, modular_polynomial, c->root_count);
    for (int i = 0; i < c->root_count; i++)
        results[i] = expand_node(&e, c->roots[i]);
    return results;
}
