/* Greedy Horner forms. A polynomial and its multiples nest alike, so equations share parts. */
#include "compiler/algebra/polynomial.h"

#include <stdlib.h>

typedef struct horner_builder {
    graph *graph;
    const node *variables;
    int variable_count;
    const int *ranks;
    arena *scratch;
} horner_builder;

static int compare_terms(const void *left, const void *right, void *context) {
    const term *s = left, *t = right;
    for (int v = 0; v < ((const horner_builder *)context)->variable_count; v++)
        if (s->exponents[v] != t->exponents[v])
            return t->exponents[v] - s->exponents[v];
    return 0;
}

/* Adds `change` to a variable's count for each of the terms that it is in. */
static void tally_terms(const horner_builder *n, int *tally, const term *terms, int count,
                        int change) {
    for (int k = 0; k < count; k++)
        for (int v = 0; v < n->variable_count; v++)
            tally[v] += change * (terms[k].exponents[v] > 0);
}

static int choose_variable(const horner_builder *n, const int *tally) {
    int best = -1;
    for (int v = 0; v < n->variable_count; v++) {
        int lead = best >= 0 && n->ranks ? n->ranks[best] - n->ranks[v] : 0;
        if (tally[v] && (best < 0 || lead > 0 || (lead == 0 && tally[v] > tally[best])))
            best = v;
    }
    return best;
}

static bool is_constant(const horner_builder *n, const term *t) {
    for (int v = 0; v < n->variable_count; v++)
        if (t->exponents[v])
            return false;
    return true;
}

/* Takes out the coefficient that all terms have up to sign, if there is one. */
static node common_coefficient(graph *g, term *terms, int count) {
    node common = terms[0].coefficient, opposite = graph_neg(g, common);
    for (int k = 1; k < count; k++)
        if (terms[k].coefficient != common && terms[k].coefficient != opposite)
            return NODE_ONE;
    for (int k = 0; k < count; k++)
        terms[k].coefficient = graph_integer(g, terms[k].coefficient == common ? 1 : -1);
    return common;
}

/* Moves the terms with variable v to the front and divides them by its least power there. */
static int divide_out(term *terms, int count, int v, int *power) {
    int taken = 0;
    *power = UINT16_MAX;
    for (int k = 0; k < count; k++)
        if (terms[k].exponents[v]) {
            term moved = terms[k];
            terms[k] = terms[taken];
            terms[taken++] = moved;
            *power = moved.exponents[v] < *power ? moved.exponents[v] : *power;
        }
    for (int k = 0; k < taken; k++)
        terms[k].exponents[v] -= *power;
    return taken;
}

/* The recursion is as deep as the degree, which the model bounds. */
static node nest(horner_builder *n, term *terms, int count) {
    graph *g = n->graph;
    qsort_r(terms, (size_t)count, sizeof *terms, compare_terms, n);
    node common = common_coefficient(g, terms, count);
    node sum = NODE_ZERO;
    const term *last = &terms[count - 1];
    if (is_constant(n, last)) {
        sum = last->coefficient;
        count--;
    }
    int *tally = count ? NEW(n->scratch, int, n->variable_count) : NULL;
    tally_terms(n, tally, terms, count, 1);
    while (count) {
        int power, v = choose_variable(n, tally);
        int taken = divide_out(terms, count, v, &power);
        tally_terms(n, tally, terms, taken, -1);
        tally[v] = 0;
        node inner = nest(n, terms, taken);
        sum = graph_add(g, sum, graph_mul(g, graph_power(g, n->variables[v], power), inner));
        terms += taken;
        count -= taken;
    }
    return graph_mul(g, common, sum);
}

node polynomial_nest(graph *g, const polynomial *p, const node *variables, int variable_count,
                     const int *ranks) {
    if (p->count == 0)
        return NODE_ZERO;
    arena *scratch = arena_child(g->arena);
    horner_builder n = {g, variables, variable_count, ranks, scratch};
    term *terms = COPY(scratch, p->terms, p->count);
    for (int k = 0; k < p->count; k++)
        terms[k].exponents = COPY(scratch, terms[k].exponents, variable_count);
    node result = nest(&n, terms, p->count);
    arena_free(scratch);
    return result;
}
