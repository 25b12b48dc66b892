/* Makes the candidate forms: as written, Horner forms in several orders, and sums of monomials. */
#include "compiler/homotopy/forms.h"

#include "compiler/algebra/polynomial.h"

/* The products of terms that an expansion may take, and the exponents that it may store. Equations
 * that expand past this are cheaper as they are written. */
enum { EXPANSION_BUDGET = 40000, MOST_EXPONENTS = 1 << 24 };

/* An unknown is rare if it appears in no more than one in so many of the equations. */
enum { RARE_ONE_IN = 4 };

typedef struct form_list {
    arena *arena;
    graph *graph;
    int unknowns, count;
    equation_form *forms;
} form_list;

static node *add_form(form_list *s, const char *name) {
    equation_form *f = APPEND(s->arena, s->forms, s->count);
    *f = (equation_form){name, NEW(s->arena, node, s->unknowns)};
    return f->equations;
}

static void add_nested(form_list *s, const char *name, const polynomial *expanded,
                       const node *variables, int count, const int *ranks) {
    node *equations = add_form(s, name);
    for (int i = 0; i < s->unknowns; i++)
        equations[i] = polynomial_nest(s->graph, &expanded[i], variables, count, ranks);
}

/* Each term is its coefficient times a monomial, which all the equations share. */
static void add_terms(form_list *s, const polynomial *expanded, const node *variables) {
    graph *g = s->graph;
    node *equations = add_form(s, "sums of shared monomials");
    for (int i = 0; i < s->unknowns; i++)
        for (const term *t = expanded[i].terms; t < expanded[i].terms + expanded[i].count; t++) {
            node monomial = NODE_ONE;
            for (int v = 0; v < s->unknowns; v++)
                monomial = graph_mul(g, monomial, graph_power(g, variables[v], t->exponents[v]));
            equations[i] = graph_add(g, equations[i], graph_mul(g, t->coefficient, monomial));
        }
}

/* How many equations each variable is in. Taking out the rare ones first leaves, inside,
 * polynomials in the common ones alone, which are often the same in many equations: a rotation
 * matrix, say. */
static int *rarest_first(form_list *s, const polynomial *expanded, int count) {
    int *ranks = NEW(s->arena, int, count);
    for (int v = 0; v < count; v++)
        for (int i = 0; i < s->unknowns; i++) {
            bool present = false;
            for (int k = 0; k < expanded[i].count; k++)
                present |= expanded[i].terms[k].exponents[v] > 0;
            ranks[v] += present;
        }
    return ranks;
}

static void add_mixed_forms(form_list *s, const node *equations, const node *unknowns,
                            int parameters) {
    int count = s->unknowns + parameters;
    node *variables = NEW(s->arena, node, count);
    for (int v = 0; v < count; v++)
        variables[v] =
            v < s->unknowns ? unknowns[v] : graph_input(s->graph, BANK_PARAMETER, v - s->unknowns);
    size_t budget =
        MOST_EXPONENTS / count < EXPANSION_BUDGET ? MOST_EXPONENTS / count : EXPANSION_BUDGET;
    const polynomial *expanded =
        polynomial_expand(s->arena, s->graph, equations, s->unknowns, variables, count, budget);
    if (!expanded)
        return;
    int *ranks = rarest_first(s, expanded, count);
    add_nested(s, "nested, rare names first", expanded, variables, count, ranks);
    for (int v = s->unknowns; v < count; v++)
        ranks[v] = 0;
    add_nested(s, "nested, parameters first", expanded, variables, count, ranks);
    for (int v = 0; v < s->unknowns; v++)
        ranks[v] = ranks[v] <= s->unknowns / RARE_ONE_IN ? -1 : 1;
    add_nested(s, "nested, parameters between the unknowns", expanded, variables, count, ranks);
}

equation_form *forms_of(arena *a, graph *g, int *count, const node *equations, int unknowns,
                        int parameters) {
    form_list s = {a, g, unknowns, 0, NULL};
    node *written = add_form(&s, "as written");
    for (int i = 0; i < unknowns; i++)
        written[i] = equations[i];
    const node *variables = polynomial_variables(a, g, BANK_UNKNOWN, unknowns);
    const polynomial *expanded =
        polynomial_expand(a, g, equations, unknowns, variables, unknowns, EXPANSION_BUDGET);
    if (expanded) {
        add_nested(&s, "nested", expanded, variables, unknowns, NULL);
        add_nested(&s, "nested, rare unknowns first", expanded, variables, unknowns,
                   rarest_first(&s, expanded, unknowns));
        add_terms(&s, expanded, variables);
        add_mixed_forms(&s, equations, variables, parameters);
    }
    *count = s.count;
    return s.forms;
}
