/* The statements that are conditions on a root: equation, exclude and physical. */
#include "compiler/front/lowering.h"

enum { MAX_EXCLUSIONS = 10000, MAX_CONDITIONS = 10000 };

static const char *function_name(const lowering *l, node n) {
    const syntax *origin = l->node_info[n].origin;
    return (origin->kind == SYNTAX_CALL || origin->kind == SYNTAX_INDEX) ? origin->first->text
                                                                         : NULL;
}

/* An input of one bank that `n` depends on. */
static node some_input(const lowering *l, node n, bank from) {
    for (const vertex *v; (v = &l->graph->nodes[n])->op != OP_INPUT;)
        n = lower_uses(l, v->a, from) ? v->a : v->b;
    return n;
}

static const char *cure_for(const lowering *l, operation op) {
    if ((op == OP_SIN || op == OP_COS) && !l->imported)
        return "declare it with 'angle variables'";
    return op >= OP_CONJ ? "declare it planar and use ' or norm"
                         : "make the whole of it a new unknown, with an equation that ties the two";
}

void lower_require_rational(lowering *l, const syntax *at, node n, const char *what) {
    node forbidden = l->node_info[n].forbidden;
    if (forbidden == NODE_NONE)
        return;
    if (lower_angle(l, forbidden))
        lower_fail(l, at,
                   "the angle '%s' is outside sin, cos and tan, but %s must be polynomial in "
                   "its sine and cosine",
                   lower_angle_name(l, forbidden), what);
    const syntax *origin = l->node_info[forbidden].origin;
    if (l->graph->nodes[forbidden].uses == 0)
        lower_fail(l, origin, "this number is too large for double precision; rescale the system");
    if (l->graph->nodes[forbidden].op == OP_INPUT)
        lower_fail(l, at, "%s cannot use the task value '%s'; declare a parameter with that value",
                   what, lower_input_name(l, forbidden));
    bool unknown = lower_uses(l, forbidden, BANK_UNKNOWN);
    const char *name =
        lower_input_name(l, some_input(l, forbidden, unknown ? BANK_UNKNOWN : BANK_PARAMETER));
    const char *function = function_name(l, forbidden);
    const char *where = function ? arena_format(l->arena, "inside %s", function)
                                 : "in a power whose exponent is not a fixed integer";
    if (!unknown)
        lower_fail(l, origin,
                   "the parameter '%s' is %s, which is not analytic for all complex values; make "
                   "the whole of it a parameter",
                   name, where);
    lower_fail(l, origin, "the unknown '%s' is %s, but %s must be polynomial; %s", name, where,
               what, cure_for(l, l->graph->nodes[forbidden].op));
}

/* ---- Equations ---- */

void lower_add_equation(lowering *l, const syntax *at, node value) {
    model *m = l->model;
    lower_require_rational(l, at, value, "an equation");
    if (m->equation_count == MODEL_MAX_EQUATIONS)
        lower_fail(l, at, "there are more than the limit of %d equations", MODEL_MAX_EQUATIONS);
    *APPEND(lower_kept(l), m->equations, m->equation_count) =
        (model_equation){.value = value, .place = lower_place(l, at)};
}

static void add_equations(lowering *l, const syntax *s, void *planar) {
    quantity values = lower_difference(l, s);
    for (int i = 0; i < values.length; i++) {
        lower_add_equation(l, s, quantity_at(values, i));
        if (*(bool *)planar)
            lower_add_equation(l, s, lower_conjugate(l, s, quantity_at(values, i)));
    }
}

void lower_equations(lowering *l, const syntax *s) {
    bool planar = s->qualifier == QUALIFIER_PLANAR;
    SYNTAX_CHILDREN (relation, s)
        lower_each(l, relation, add_equations, &planar);
}

/* ---- Exclusions ---- */

static void add_term(lowering *l, const syntax *s, model_exclusion *e, node term) {
    lower_require_rational(l, s, term, "an exclusion");
    if (!graph_is_zero(l->graph, term))
        *APPEND(lower_kept(l), e->terms, e->count) = term;
}

/* Two angles are equal if they differ by whole turns. */
static void add_terms(lowering *l, const syntax *s, void *e) {
    quantity values = lower_difference(l, s);
    lower_spend(l, s, values.length);
    for (int i = 0; i < values.length; i++) {
        const node term = quantity_at(values, i), angle = l->node_info[term].angle;
        if (angle == NODE_NONE) {
            add_term(l, s, e, term);
            continue;
        }
        const cosine_sine gap = lower_as_angle(l, s, term, lower_angle(l, angle));
        add_term(l, s, e, gap.sine);
        add_term(l, s, e, lower_apply(l, s, OP_SUB, gap.cosine, NODE_ONE));
    }
}

/* Whether every term of `a` is, up to its sign, a term of `b`. */
static bool within(lowering *l, const syntax *at, model_exclusion a, model_exclusion b) {
    lower_spend(l, at, (long)a.count * b.count / 16);
    for (int i = 0; i < a.count; i++) {
        node minus = lower_apply(l, at, OP_NEG, a.terms[i], NODE_NONE);
        bool found = false;
        for (int k = 0; k < b.count && !found; k++)
            found = graph_equal(l->graph, a.terms[i], b.terms[k]) ||
                    graph_equal(l->graph, minus, b.terms[k]);
        if (!found)
            return false;
    }
    return true;
}

static void add_exclusion(lowering *l, const syntax *at, model_exclusion e) {
    model *m = l->model;
    if (m->exclusion_count == MAX_EXCLUSIONS)
        lower_fail(l, at, "there are more than the limit of %d exclusions", MAX_EXCLUSIONS);
    *APPEND(lower_kept(l), m->exclusions, m->exclusion_count) = e;
}

static void add_twin(lowering *l, const syntax *at, model_exclusion e) {
    model_exclusion twin = {e.count, NEW(lower_kept(l), node, e.count)};
    for (int i = 0; i < e.count; i++) {
        node lacking;
        twin.terms[i] = lower_try_conjugate(l, at, e.terms[i], &lacking);
        if (twin.terms[i] == NODE_NONE)
            return;
    }
    if (!within(l, at, twin, e))
        add_exclusion(l, at, twin);
}

void lower_exclude(lowering *l, const syntax *s) {
    SYNTAX_CHILDREN (alternative, s) {
        model_exclusion e = {0};
        SYNTAX_CHILDREN (relation, alternative)
            lower_each(l, relation, add_terms, &e);
        if (e.count == 0)
            lower_fail(l, alternative, "this always holds, so it would exclude every root");
        add_exclusion(l, alternative, e);
        add_twin(l, alternative, e);
    }
}

/* ---- Physical roots ---- */

static void add_conditions(lowering *l, const syntax *s, void *unused) {
    (void)unused;
    model *m = l->model;
    quantity values = lower_difference(l, s);
    if (m->condition_count + values.length > MAX_CONDITIONS)
        lower_fail(l, s, "there are more than the limit of %d conditions", MAX_CONDITIONS);
    for (int i = 0; i < values.length; i++)
        *APPEND(lower_kept(l), m->conditions, m->condition_count) = quantity_at(values, i);
}

void lower_physical(lowering *l, const syntax *s) {
    SYNTAX_CHILDREN (relation, s)
        lower_each(l, relation, add_conditions, NULL);
}
