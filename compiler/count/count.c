/* Sets up the ideal whose roots are to be counted.
 *
 * A new variable t and the equation t h = 1 leave just the roots where h is not zero, with their
 * multiplicities (Rabinowitsch's trick). There is one for each pole, and one for each exclusion,
 * whose h is a random combination of the numerators of its terms. */
#include "compiler/count/count.h"

#include "compiler/algebra/denominators.h"
#include "compiler/count/expand.h"
#include "compiler/count/groebner.h"
#include "compiler/count/quotient.h"

#include <stdlib.h>
#include <string.h>

/* A pole or an exclusion: the points where some polynomials all vanish. If its terms have
 * denominators, their product follows those polynomials. */
typedef struct removed_set {
    int first, count;
    bool has_denominator;
} removed_set;

typedef struct counted_system {
    const graph *graph;
    int count, equation_count, removed_count;
    node *polynomials; /* the equations, and then those of the removed sets */
    removed_set *removed;
} counted_system;

static bool divides_by_unknowns(work_meter *w, const graph *g, const node *values, int count) {
    int reached;
    const node *list = graph_reach(w->arena, g, values, count, &reached);
    meter_charge(w, WORK_MATRIX + WORK_SCAN * g->count);
    for (int i = 0; i < reached; i++)
        if (g->nodes[list[i]].op == OP_INV && g->nodes[list[i]].uses & USES(BANK_UNKNOWN))
            return true;
    return false;
}

static void append(arena *a, counted_system *s, const node *values, int count) {
    for (int i = 0; i < count; i++)
        *APPEND(a, s->polynomials, s->count) = values[i];
}

/* The family's graph is shared, so numerators are formed in a copy. */
static void clear_denominators(work_meter *w, counted_system *s) {
    graph *g = graph_create(w->arena);
    node *values = s->polynomials;
    graph_import(g, values, s->graph, values, s->count, NULL);
    s->graph = g;
    s->polynomials = NULL;
    s->count = 0;
    int factor_count;
    denominators_clear(g, values, &factor_count, values, s->equation_count);
    append(w->arena, s, values, s->equation_count);
    for (int i = 0; i < s->removed_count; i++) {
        removed_set *set = &s->removed[i];
        node *terms = values + set->first, product = NODE_ONE;
        const node *factors = denominators_clear(g, terms, &factor_count, terms, set->count);
        for (int j = 0; j < factor_count; j++)
            product = graph_mul(g, product, factors[j]);
        *set = (removed_set){s->count, set->count, factor_count > 0};
        append(w->arena, s, terms, set->count);
        append(w->arena, s, &product, set->has_denominator);
    }
    meter_charge(w, WORK_EXACT_NODE * g->count);
}

static counted_system gather(work_meter *w, const family *f, count_scope scope) {
    arena *a = w->arena;
    bool all_checks = scope == COUNT_AS_WRITTEN && f->squared;
    counted_system s = {.graph = f->graph,
                        .equation_count = all_checks ? f->check_count : f->unknowns};
    append(a, &s, all_checks ? f->checks : f->equations, s.equation_count);
    if (scope == COUNT_SQUARE)
        return s;
    for (int i = 0; i < f->pole_count; i++) {
        *APPEND(a, s.removed, s.removed_count) = (removed_set){s.count, 1, false};
        append(a, &s, &f->poles[i], 1);
    }
    for (int i = 0; i < f->exclusion_count; i++) {
        const model_exclusion *e = &f->exclusions[i];
        *APPEND(a, s.removed, s.removed_count) = (removed_set){s.count, e->count, false};
        append(a, &s, e->terms, e->count);
    }
    if ((all_checks || f->exclusion_count) &&
        divides_by_unknowns(w, s.graph, s.polynomials, s.count))
        clear_denominators(w, &s);
    return s;
}

/* ---- The order of the variables ---- */

typedef struct unknown_weight {
    int unknown;
    double weight;
} unknown_weight;

static int compare_weights(const void *left, const void *right) {
    const unknown_weight *x = left, *y = right;
    return x->weight != y->weight ? (x->weight < y->weight ? -1 : 1) : x->unknown - y->unknown;
}

/* A linear equation eliminates its first variable, and putting a sum into a high power makes many
 * terms. So the unknowns go in the order of their highest powers, after the `extra` variables. */
static int *place_unknowns(work_meter *w, const coefficient_images *c, int unknowns, int extra) {
    arena *a = w->arena;
    int *places = NEW(a, int, unknowns);
    unknown_weight *weights = NEW(a, unknown_weight, unknowns);
    double *degree = NEW(a, double, c->graph->count + 1) + 1;
    meter_charge(w, WORK_EXPONENT * unknowns * c->reached);
    for (int u = 0; u < unknowns; u++) {
        weights[u].unknown = u;
        for (int i = 0; i < c->reached; i++) {
            const vertex *v = &c->graph->nodes[c->list[i]];
            double x = degree[v->a], y = degree[v->b];
            double d = v->op == OP_INPUT ? v->bank == BANK_UNKNOWN && v->index == u
                       : v->op == OP_MUL ? x + y
                                         : (x > y ? x : y);
            degree[c->list[i]] = d;
            weights[u].weight = d > weights[u].weight ? d : weights[u].weight;
        }
    }
    qsort(weights, (size_t)unknowns, sizeof *weights, compare_weights);
    for (int i = 0; i < unknowns; i++)
        places[weights[i].unknown] = extra + i;
    return places;
}

/* ---- Counting ---- */

/* A term that is 0/0 at a root is not zero there, so taking numerators would exclude too much. The
 * count is given up if that happens at any root but a pole. */
static void require_defined_terms(modular_ring *r, const modular_polynomial *generators, int count,
                                  const modular_polynomial *terms, int term_count) {
    modular_polynomial *all = NEW(r->meter->arena, modular_polynomial, count + term_count + 1);
    memcpy(all, generators, (size_t)count * sizeof *all);
    memcpy(all + count, terms, (size_t)(term_count + 1) * sizeof *all);
    divisor_set basis = groebner_basis(r, all, count + term_count + 1);
    meter_require(r->meter, divisor_of(r, &basis, MONOMIAL_ONE));
}

static root_count count_or_give_up(work_meter *w, const family *f, const exact_parameters *m,
                                   count_scope scope) {
    meter_charge(w, WORK_START);
    counted_system s = gather(w, f, scope);
    coefficient_images c = coefficients_map(w, s.graph, s.polynomials, s.count, f->parameters, m);
    modular_ring *r = ring_create(w, c.field, s.removed_count + f->unknowns);
    const modular_polynomial *expanded =
        expand_roots(r, &c, place_unknowns(w, &c, f->unknowns, s.removed_count));

    int count = s.equation_count + s.removed_count;
    modular_polynomial *generators = NEW(w->arena, modular_polynomial, count);
    memcpy(generators, expanded, (size_t)s.equation_count * sizeof *generators);
    for (int i = 0; i < s.removed_count; i++) {
        const modular_polynomial *terms = expanded + s.removed[i].first;
        if (s.removed[i].has_denominator)
            require_defined_terms(r, generators, s.equation_count + i, terms, s.removed[i].count);
        generators[s.equation_count + i] =
            expand_combination(r, terms, s.removed[i].count, 1 + i, c.field.one);
    }
    divisor_set basis = groebner_basis(r, generators, count);
    return quotient_count(r, &basis);
}

static void count_guarded(root_count *result, work_meter *w, const family *f,
                          const exact_parameters *m, count_scope scope) {
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(w->arena, &guard, &error))
        return;
    *result = count_or_give_up(w, f, m, scope);
    arena_done(w->arena);
}

root_count count_roots(arena *a, const host_programs *c, const exact_parameters *m,
                       count_scope scope, double budget) {
    root_count result = {.kind = COUNT_UNKNOWN};
    work_meter w = {.arena = arena_child(a), .budget = budget};
    count_guarded(&result, &w, c->family, m, scope);
    arena_free(w.arena);
    result.work = w.spent;
    return result;
}
