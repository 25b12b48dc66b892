/* Carries every subexpression as a numerator over a product of powers of known factors. */
#include "compiler/algebra/denominators.h"

typedef struct power {
    node base;
    long exponent;
} power;

typedef struct fraction {
    node numerator;
    int count;
    power *below; /* each base once */
} fraction;

typedef struct denominator_pass {
    arena *arena;
    graph *graph;
    node *factors;
    int factor_count;
} denominator_pass;

static bool varies(const graph *g, node n) {
    return g->nodes[n].uses & USES(BANK_UNKNOWN);
}

static long exponent_of(const fraction *f, node base) {
    for (int k = 0; k < f->count; k++)
        if (f->below[k].base == base)
            return f->below[k].exponent;
    return 0;
}

static void divide(denominator_pass *c, fraction *f, node base, long exponent) {
    int k = 0;
    while (k < f->count && f->below[k].base != base)
        k++;
    if (k == f->count)
        *APPEND(c->arena, f->below, f->count) = (power){base, 0};
    f->below[k].exponent += exponent;
    if (f->below[k].exponent > GRAPH_MAX_DEGREE)
        arena_fail(c->arena, LOCKSTEP_BAD_INPUT, "a denominator has a degree above %d",
                   GRAPH_MAX_DEGREE);
}

/* Divides by a polynomial that is no product, reusing a factor that equals it up to sign. */
static void divide_by_factor(denominator_pass *c, fraction *f, power p) {
    graph *g = c->graph;
    node opposite = graph_neg(g, p.base);
    for (int k = 0; k < c->factor_count; k++) {
        bool flipped = graph_equal(g, c->factors[k], opposite);
        if (!flipped && !graph_equal(g, c->factors[k], p.base))
            continue;
        if (flipped && p.exponent % 2)
            f->numerator = graph_neg(g, f->numerator);
        divide(c, f, c->factors[k], p.exponent);
        return;
    }
    *APPEND(g->arena, c->factors, c->factor_count) = p.base;
    divide(c, f, p.base, p.exponent);
}

/* Products are split from the highest node down, so a shared factor is visited only once, with its
 * whole exponent. */
static power take_latest(fraction *f) {
    int latest = 0;
    for (int k = 1; k < f->count; k++)
        latest = f->below[k].base > f->below[latest].base ? k : latest;
    power taken = f->below[latest];
    f->below[latest] = f->below[--f->count];
    return taken;
}

static fraction invert(denominator_pass *c, const fraction *f) {
    graph *g = c->graph;
    if (graph_is_zero(g, f->numerator))
        arena_fail(c->arena, LOCKSTEP_BAD_INPUT, "a denominator is identically zero");
    fraction result = {.numerator = NODE_ONE}, pending = {0};
    for (const power *p = f->below; p < f->below + f->count; p++)
        result.numerator = graph_mul(g, result.numerator, graph_power(g, p->base, p->exponent));
    divide(c, &pending, f->numerator, 1);
    while (pending.count) {
        power p = take_latest(&pending);
        vertex v = g->nodes[p.base];
        if (!varies(g, p.base)) {
            result.numerator = graph_mul(g, result.numerator, graph_power(g, p.base, -p.exponent));
        } else if (v.op == OP_MUL || v.op == OP_NEG) {
            divide(c, &pending, v.a, p.exponent);
            divide(c, &pending, v.op == OP_MUL ? v.b : graph_integer(g, -1), p.exponent);
        } else {
            divide_by_factor(c, &result, p);
        }
    }
    return result;
}

/* The numerator of `f` over the denominator of `common`, which its own divides. */
static node numerator_over(graph *g, const fraction *f, const fraction *common) {
    node result = f->numerator;
    for (const power *p = common->below; p < common->below + common->count; p++)
        result =
            graph_mul(g, result, graph_power(g, p->base, p->exponent - exponent_of(f, p->base)));
    return result;
}

static fraction combine(denominator_pass *c, operation op, const fraction *x, const fraction *y) {
    fraction result = {0};
    for (const power *p = x->below; p < x->below + x->count; p++)
        divide(c, &result, p->base, p->exponent);
    for (const power *p = y->below; p < y->below + y->count; p++) {
        long lacking = p->exponent - (op == OP_MUL ? 0 : exponent_of(x, p->base));
        if (lacking > 0)
            divide(c, &result, p->base, lacking);
    }
    node left = op == OP_MUL ? x->numerator : numerator_over(c->graph, x, &result);
    node right = op == OP_MUL ? y->numerator : numerator_over(c->graph, y, &result);
    result.numerator = graph_apply(c->graph, op, left, right);
    return result;
}

static fraction fraction_of(denominator_pass *c, node n, const fraction *known) {
    vertex v = c->graph->nodes[n];
    if (!varies(c->graph, n) || v.op == OP_INPUT)
        return (fraction){.numerator = n};
    const fraction *x = &known[v.a];
    switch (v.op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return combine(c, v.op, x, &known[v.b]);
    case OP_NEG: return (fraction){graph_neg(c->graph, x->numerator), x->count, x->below};
    case OP_INV: return invert(c, x);
    default:
        arena_fail(c->arena, LOCKSTEP_BAD_INPUT,
                   "an equation is not a rational function of the unknowns");
    }
}

node *denominators_clear(graph *g, node *numerators, int *factor_count, const node *values,
                         int count) {
    denominator_pass c = {.arena = arena_child(g->arena), .graph = g};
    int reached;
    const node *list = graph_reach(c.arena, g, values, count, &reached);
    fraction *known = NEW(c.arena, fraction, g->count);
    for (int k = 0; k < reached; k++)
        known[list[k]] = fraction_of(&c, list[k], known);
    for (int i = 0; i < count; i++)
        numerators[i] = known[values[i]].numerator;
    arena_free(c.arena);
    *factor_count = c.factor_count;
    return c.factors;
}

node denominators_product(graph *g, const node *values, int count) {
    int factor_count;
    const node *factors =
        denominators_clear(g, NEW(g->arena, node, count), &factor_count, values, count);
    node product = NODE_ONE;
    for (int k = 0; k < factor_count; k++)
        product = graph_mul(g, product, factors[k]);
    return product;
}
