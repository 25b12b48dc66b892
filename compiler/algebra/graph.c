/* Builds the expression graph. A hash table finds each node that exists already. */
#include "compiler/algebra/graph.h"

#include "support/random.h"

#include <string.h>

static void release(void *object) {
    graph *g = object;
    for (int i = 0; i < g->constant_count; i++)
        mpq_clears(g->constants[i]->re, g->constants[i]->im, NULL);
    mpq_clears(g->work[0].re, g->work[0].im, g->work[1].re, g->work[1].im, NULL);
}

graph *graph_create(arena *a) {
    graph *g = NEW(a, graph, 1);
    g->arena = a;
    mpq_inits(g->work[0].re, g->work[0].im, g->work[1].re, g->work[1].im, NULL);
    arena_defer(a, release, g);
    graph_integer(g, 0);
    graph_integer(g, 1);
    return g;
}

const rational *graph_rational(const graph *g, node n) {
    return g->nodes[n].op == OP_CONSTANT ? g->constants[g->nodes[n].index] : NULL;
}

int rational_height(const rational *q) {
    mpz_srcptr parts[] = {mpq_numref(q->re), mpq_denref(q->re), mpq_numref(q->im),
                          mpq_denref(q->im)};
    size_t height = 0;
    for (int k = 0; k < 4; k++)
        height = mpz_sizeinbase(parts[k], 2) > height ? mpz_sizeinbase(parts[k], 2) : height;
    return (int)height;
}

bool graph_is_zero(const graph *g, node n) {
    return graph_equal(g, n, NODE_ZERO);
}

bool graph_equal(const graph *g, node a, node b) {
    return fingerprint_equal(g->nodes[a].fingerprint, g->nodes[b].fingerprint);
}

/* ---- Finding or adding a node ---- */

static size_t first_slot(const graph *g, const vertex *v) {
    uint64_t key = v->op == OP_CONSTANT || v->op == OP_INPUT
                       ? v->fingerprint.re ^ random_mix(v->fingerprint.im)
                       : random_mix((uint64_t)v->a << 32 | (uint32_t)v->b) + v->op;
    return random_mix(key) & (g->table_size - 1);
}

static void grow_table(graph *g) {
    g->table_size = g->table_size ? 4 * g->table_size : 256;
    g->table = NEW(g->arena, node, g->table_size);
    memset(g->table, 0xff, g->table_size * sizeof(node));
    for (node n = 0; n < g->count; n++) {
        size_t slot = first_slot(g, &g->nodes[n]);
        while (g->table[slot] != NODE_NONE)
            slot = (slot + 1) & (g->table_size - 1);
        g->table[slot] = n;
    }
}

/* A constant is sought by its value, which lies in work[0]. */
static bool matches(const graph *g, const vertex *v, node n) {
    const vertex *other = &g->nodes[n];
    if (v->op != other->op)
        return false;
    if (v->op != OP_CONSTANT)
        return v->a == other->a && v->b == other->b && v->bank == other->bank &&
               v->index == other->index;
    const rational *value = graph_rational(g, n);
    return mpq_equal(value->re, g->work[0].re) && mpq_equal(value->im, g->work[0].im);
}

static node intern(graph *g, vertex v) {
    if (2 * (size_t)g->count >= g->table_size)
        grow_table(g);
    size_t slot = first_slot(g, &v);
    for (; g->table[slot] != NODE_NONE; slot = (slot + 1) & (g->table_size - 1))
        if (matches(g, &v, g->table[slot]))
            return g->table[slot];
    if (g->count == GRAPH_MAX_NODES)
        arena_fail(g->arena, LOCKSTEP_BAD_INPUT, "the system needs more than %d operations",
                   GRAPH_MAX_NODES);
    if (v.op == OP_CONSTANT) {
        rational *value = NEW(g->arena, rational, 1);
        v.index = g->constant_count;
        *APPEND(g->arena, g->constants, g->constant_count) = value;
        mpq_inits(value->re, value->im, NULL);
        mpq_set(value->re, g->work[0].re);
        mpq_set(value->im, g->work[0].im);
    }
    *APPEND(g->arena, g->nodes, g->count) = v;
    return g->table[slot] = g->count - 1;
}

fingerprint graph_fingerprint(operation op, fingerprint a, fingerprint b) {
    switch (op) {
    case OP_ADD: return fingerprint_add(a, b);
    case OP_SUB: return fingerprint_add(a, fingerprint_neg(b));
    case OP_MUL: return fingerprint_mul(a, b);
    case OP_NEG: return fingerprint_neg(a);
    case OP_INV: return fingerprint_inv(a);
    case OP_CHOP: return a;
    default: return fingerprint_opaque(op, a, b);
    }
}

static node make(graph *g, operation op, node a, node b) {
    const vertex *x = &g->nodes[a == NODE_NONE ? NODE_ZERO : a];
    const vertex *y = &g->nodes[b == NODE_NONE ? NODE_ZERO : b];
    bool real = op == OP_REAL || op == OP_IMAG || op == OP_ABS || op == OP_SIZE || op == OP_MAX ||
                (x->real && y->real && op != OP_LOG && op != OP_SQRT);
    return intern(g,
                  (vertex){.op = op,
                           .uses = x->uses | y->uses,
                           .real = real,
                           .a = a,
                           .b = b,
                           .fingerprint = graph_fingerprint(op, x->fingerprint, y->fingerprint)});
}

/* ---- Leaves ---- */

static node constant_in_work(graph *g) {
    return intern(g, (vertex){.op = OP_CONSTANT,
                              .real = mpq_sgn(g->work[0].im) == 0,
                              .a = NODE_NONE,
                              .b = NODE_NONE,
                              .fingerprint = fingerprint_rational(g->work[0].re, g->work[0].im)});
}

node graph_constant(graph *g, const mpq_t re, const mpq_t im) {
    mpq_set(g->work[0].re, re);
    if (im)
        mpq_set(g->work[0].im, im);
    else
        mpq_set_ui(g->work[0].im, 0, 1);
    return constant_in_work(g);
}

node graph_fraction(graph *g, long numerator, unsigned long denominator) {
    mpq_set_si(g->work[1].re, numerator, denominator);
    mpq_canonicalize(g->work[1].re);
    return graph_constant(g, g->work[1].re, NULL);
}

node graph_integer(graph *g, long value) {
    return graph_fraction(g, value, 1);
}

node graph_double(graph *g, double complex value) {
    mpq_set_d(g->work[0].re, creal(value));
    mpq_set_d(g->work[0].im, cimag(value));
    return constant_in_work(g);
}

node graph_input(graph *g, bank from, int index) {
    fingerprint place = {from, (uint64_t)index};
    return intern(g, (vertex){.op = OP_INPUT,
                              .uses = USES(from),
                              .real = from == BANK_REAL,
                              .bank = from,
                              .a = NODE_NONE,
                              .b = NODE_NONE,
                              .index = index,
                              .fingerprint = fingerprint_opaque(OP_INPUT, place, place)});
}

/* ---- Arithmetic ---- */

/* Whether n is minus something simpler: a negation, or a constant that starts with a minus. */
static bool negated(const graph *g, node n) {
    const rational *value = graph_rational(g, n);
    if (!value)
        return g->nodes[n].op == OP_NEG;
    return mpq_sgn(value->re) ? mpq_sgn(value->re) < 0 : mpq_sgn(value->im) < 0;
}

node graph_neg(graph *g, node a) {
    const rational *x = graph_rational(g, a);
    if (x) {
        mpq_neg(g->work[0].re, x->re);
        mpq_neg(g->work[0].im, x->im);
        return constant_in_work(g);
    }
    return g->nodes[a].op == OP_NEG ? g->nodes[a].a : make(g, OP_NEG, a, NODE_NONE);
}

node graph_add(graph *g, node a, node b) {
    const rational *x = graph_rational(g, a), *y = graph_rational(g, b);
    if (a == NODE_ZERO || b == NODE_ZERO)
        return a == NODE_ZERO ? b : a;
    if (x && y) {
        mpq_add(g->work[0].re, x->re, y->re);
        mpq_add(g->work[0].im, x->im, y->im);
        return constant_in_work(g);
    }
    bool minus_a = negated(g, a), minus_b = negated(g, b);
    a = minus_a ? graph_neg(g, a) : a;
    b = minus_b ? graph_neg(g, b) : b;
    if (a == b && minus_a != minus_b)
        return NODE_ZERO;
    node sum = make(g, minus_a == minus_b ? OP_ADD : OP_SUB, a < b ? a : b, a < b ? b : a);
    return (a < b ? minus_a : minus_b) ? graph_neg(g, sum) : sum;
}

node graph_sub(graph *g, node a, node b) {
    return graph_add(g, a, graph_neg(g, b));
}

static node constant_product(graph *g, const rational *x, const rational *y) {
    rational *result = &g->work[0], *part = &g->work[1];
    mpq_mul(result->re, x->re, y->re);
    mpq_mul(part->re, x->im, y->im);
    mpq_sub(result->re, result->re, part->re);
    mpq_mul(result->im, x->re, y->im);
    mpq_mul(part->im, x->im, y->re);
    mpq_add(result->im, result->im, part->im);
    return constant_in_work(g);
}

node graph_mul(graph *g, node a, node b) {
    const rational *x = graph_rational(g, a), *y = graph_rational(g, b);
    if (a == NODE_ZERO || b == NODE_ZERO)
        return NODE_ZERO;
    if (a == NODE_ONE || b == NODE_ONE)
        return a == NODE_ONE ? b : a;
    if (x && y)
        return constant_product(g, x, y);
    if (negated(g, a))
        return graph_neg(g, graph_mul(g, graph_neg(g, a), b));
    if (negated(g, b))
        return graph_neg(g, graph_mul(g, a, graph_neg(g, b)));
    return make(g, OP_MUL, a < b ? a : b, a < b ? b : a);
}

node graph_zero_times(graph *g, node a) {
    return make(g, OP_MUL, NODE_ZERO, a);
}

node graph_inv(graph *g, node a) {
    const rational *x = graph_rational(g, a);
    if (a == NODE_ZERO)
        arena_fail(g->arena, LOCKSTEP_BAD_INPUT, "division by zero");
    if (x) {
        rational *part = &g->work[1];
        mpq_mul(part->re, x->re, x->re);
        mpq_mul(part->im, x->im, x->im);
        mpq_add(part->re, part->re, part->im);
        mpq_div(g->work[0].re, x->re, part->re);
        mpq_div(g->work[0].im, x->im, part->re);
        mpq_neg(g->work[0].im, g->work[0].im);
        return constant_in_work(g);
    }
    if (negated(g, a))
        return graph_neg(g, graph_inv(g, graph_neg(g, a)));
    return make(g, OP_INV, a, NODE_NONE);
}

node graph_div(graph *g, node a, node b) {
    return graph_mul(g, a, graph_inv(g, b));
}

node graph_power(graph *g, node a, long exponent) {
    if (exponent < 0)
        return graph_power(g, graph_inv(g, a), -exponent);
    if (exponent == 0)
        return NODE_ONE;
    node half = graph_power(g, a, exponent / 2);
    node square = graph_mul(g, half, half);
    return exponent % 2 ? graph_mul(g, square, a) : square;
}

/* The parts, conjugate and size of a constant are constants. */
static node constant_part(graph *g, operation op, const rational *x) {
    rational *part = &g->work[1];
    if (op == OP_REAL || op == OP_IMAG)
        return graph_constant(g, op == OP_REAL ? x->re : x->im, NULL);
    if (op == OP_CONJ) {
        mpq_neg(part->im, x->im);
        return graph_constant(g, x->re, part->im);
    }
    mpq_abs(part->re, x->re);
    mpq_abs(part->im, x->im);
    mpq_add(part->re, part->re, part->im);
    return graph_constant(g, part->re, NULL);
}

node graph_apply(graph *g, operation op, node a, node b) {
    switch (op) {
    case OP_ADD: return graph_add(g, a, b);
    case OP_SUB: return graph_sub(g, a, b);
    case OP_MUL: return graph_mul(g, a, b);
    case OP_NEG: return graph_neg(g, a);
    case OP_INV: return graph_inv(g, a);
    case OP_EXP:
    case OP_COS: return a == NODE_ZERO ? NODE_ONE : make(g, op, a, b);
    case OP_SIN:
    case OP_SQRT:
    case OP_ABS:
    case OP_CHOP: return a == NODE_ZERO ? NODE_ZERO : make(g, op, a, b);
    case OP_CONJ:
    case OP_REAL:
    case OP_IMAG:
    case OP_SIZE:
        if (graph_rational(g, a))
            return constant_part(g, op, graph_rational(g, a));
        if (g->nodes[a].real && op != OP_SIZE)
            return op == OP_IMAG ? NODE_ZERO : a;
        return make(g, op, a, b);
    default: return make(g, op, a, b);
    }
}

/* ---- Whole expressions ---- */

node *graph_reach(arena *a, const graph *g, const node *roots, int count, int *reached) {
    node last = NODE_NONE;
    for (int i = 0; i < count; i++)
        last = roots[i] > last ? roots[i] : last;
    arena *scratch = arena_child(a);
    bool *needed = NEW(scratch, bool, last + 2) + 1; /* so that NODE_NONE is a valid index */
    for (int i = 0; i < count; i++)
        needed[roots[i]] = true;
    *reached = 0;
    for (node n = last; n >= 0; n--)
        if (needed[n]) {
            needed[g->nodes[n].a] = needed[g->nodes[n].b] = true;
            ++*reached;
        }
    node *list = NEW(a, node, *reached);
    for (node n = 0, i = 0; n <= last; n++)
        if (needed[n])
            list[i++] = n;
    arena_free(scratch);
    return list;
}

void graph_import(graph *to, node *results, const graph *from, const node *roots, int count,
                  const node *const inputs[BANK_COUNT]) {
    arena *scratch = arena_child(to->arena);
    int reached;
    const node *list = graph_reach(scratch, from, roots, count, &reached);
    node *image = NEW(scratch, node, (reached ? list[reached - 1] : 0) + 2) + 1;
    image[NODE_NONE] = NODE_NONE;
    for (int i = 0; i < reached; i++) {
        node n = list[i];
        vertex v = from->nodes[n];
        const rational *value = graph_rational(from, n);
        if (value)
            image[n] = graph_constant(to, value->re, value->im);
        else if (v.op != OP_INPUT)
            image[n] = graph_apply(to, v.op, image[v.a], image[v.b]);
        else if (inputs && inputs[v.bank])
            image[n] = inputs[v.bank][v.index];
        else
            image[n] = graph_input(to, v.bank, v.index);
    }
    for (int i = 0; i < count; i++)
        results[i] = image[roots[i]];
    arena_free(scratch);
}
