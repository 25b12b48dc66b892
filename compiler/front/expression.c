/* Lowers expressions to nodes, or to vectors of nodes, and unrolls loops. */
#include "compiler/front/lowering.h"

enum { MAX_DEPTH = 2 * SYNTAX_MAX_DEPTH }; /* with the bodies of functions */

static void descend(lowering *l, const syntax *s) {
    lower_spend(l, s, 1);
    if (++l->depth > MAX_DEPTH)
        lower_fail(l, s, "with its functions and loops, this is nested more than %d levels deep",
                   MAX_DEPTH);
}

/* ---- Loops ---- */

static void run_clauses(lowering *l, const syntax *body, const syntax *clause, lower_visit *visit,
                        void *context) {
    if (!clause) {
        visit(l, body, context);
        return;
    }
    descend(l, clause);
    const syntax *range = clause->last;
    long first = lower_integer(l, range->first, "a loop's end", -LOWER_MAX_INDEX, LOWER_MAX_INDEX);
    long last = lower_integer(l, range->last, "a loop's end", -LOWER_MAX_INDEX, LOWER_MAX_INDEX);
    lower_spend(l, clause, last < first ? 0 : 2 * (last - first + 1));
    symbol *counter = lower_define_local(l, clause->first, quantity_of(NODE_ZERO));
    l->loops++;
    for (long i = first; i <= last; i++) {
        counter->value.scalar = lower_checked(l, clause, graph_integer(l->graph, i));
        run_clauses(l, body, clause->next, visit, context);
        l->locals = counter;
    }
    l->loops--;
    l->locals = counter->outer;
    l->depth--;
}

void lower_each(lowering *l, const syntax *s, lower_visit *visit, void *context) {
    if (s->kind == SYNTAX_EACH)
        run_clauses(l, s->first, s->first->next, visit, context);
    else
        visit(l, s, context);
}

/* ---- Vectors ---- */

quantity lower_vector(lowering *l, const syntax *at, int length) {
    lower_spend(l, at, length);
    return (quantity){.length = length, .items = NEW(l->arena, node, length)};
}

static void extend(lowering *l, const syntax *at, quantity *all, quantity more) {
    lower_spend(l, at, more.length);
    for (int i = 0; i < more.length; i++)
        *APPEND(l->arena, all->items, all->length) = quantity_at(more, i);
}

static void collect(lowering *l, const syntax *s, void *all) {
    extend(l, s, all, lower_expression(l, s));
}

quantity lower_items(lowering *l, const syntax *first) {
    quantity all = lower_vector(l, first, 0);
    for (const syntax *item = first; item; item = item->next)
        lower_each(l, item, collect, &all);
    return all;
}

static quantity combine(lowering *l, const syntax *at, operation op, quantity a, quantity b) {
    if (!a.items && !b.items)
        return quantity_of(lower_apply(l, at, op, a.scalar, b.scalar));
    if (a.items && b.items && a.length != b.length)
        lower_fail(l, at, "these vectors have %d and %d components", a.length, b.length);
    quantity result = lower_vector(l, at, a.items ? a.length : b.length);
    for (int i = 0; i < result.length; i++)
        result.items[i] = lower_apply(l, at, op, quantity_at(a, i), quantity_at(b, i));
    return result;
}

quantity lower_difference(lowering *l, const syntax *s) {
    if (s->count == 1 && pasted_is_equation(l, s->first)) {
        const quantity left = lower_expression(l, s->first->first->next);
        return combine(l, s, OP_SUB, left, lower_expression(l, s->first->last));
    }
    quantity left = lower_expression(l, s->first);
    return s->count == 1 ? left : combine(l, s, OP_SUB, left, lower_expression(l, s->last));
}

/* ---- The kinds of expression ---- */

static quantity sum(lowering *l, const syntax *s) {
    quantity total = lower_expression(l, s->first);
    for (const syntax *term = s->first->next; term; term = term->next) {
        quantity next = lower_expression(l, term);
        if (!total.items != !next.items)
            lower_fail(l, term, "a number and a vector cannot be added; is an index missing?");
        total = combine(l, term, term->inverted ? OP_SUB : OP_ADD, total, next);
    }
    return total;
}

static quantity product(lowering *l, const syntax *s) {
    quantity total = lower_expression(l, s->first);
    for (const syntax *factor = s->first->next; factor; factor = factor->next) {
        quantity next =
            factor->inverted
                ? quantity_of(lower_apply(l, factor, OP_INV, lower_scalar(l, factor), NODE_NONE))
                : lower_expression(l, factor);
        if (total.items && next.items)
            lower_fail(l, factor, "two vectors cannot be multiplied; use dot, cross or an index");
        total = combine(l, factor, OP_MUL, total, next);
    }
    return total;
}

static quantity prime(lowering *l, const syntax *s) {
    quantity operand = lower_expression(l, s->first);
    if (!operand.items)
        return quantity_of(lower_conjugate(l, s, operand.scalar));
    quantity result = lower_vector(l, s, operand.length);
    for (int i = 0; i < result.length; i++)
        result.items[i] = lower_conjugate(l, s, operand.items[i]);
    return result;
}

static quantity components(lowering *l, const syntax *s) {
    quantity whole = lower_expression(l, s->first);
    if (!whole.items)
        lower_fail(l, s, "this is a number, and takes no index");
    if (s->count != 2)
        lower_fail(l, s, "a vector takes one index");
    const syntax *index = s->last;
    if (index->kind != SYNTAX_RANGE)
        return quantity_of(whole.items[lower_integer(l, index, "this index", 1, whole.length) - 1]);
    long first = lower_integer(l, index->first, "this index", 1, whole.length);
    long last = lower_integer(l, index->last, "this index", first - 1, whole.length);
    return (quantity){.length = (int)(last - first + 1), .items = whole.items + first - 1};
}

static quantity indexed(lowering *l, const syntax *s) {
    if (s->first->kind != SYNTAX_NAME)
        return components(l, s);
    const symbol *stem = lower_find(l, s, s->first->text);
    if (!stem && pasted_is_call(l, s))
        return lower_call(l, s);
    if (stem && stem->index_count == 0)
        return components(l, s);
    int count;
    const indexed_name *names = lower_spell(l, s, &count);
    bool ranged = false;
    SYNTAX_CHILDREN (index, s)
        ranged |= index->kind == SYNTAX_RANGE;
    if (!ranged)
        return lower_lookup(l, s, names[0]);
    quantity all = lower_vector(l, s, 0);
    for (int i = 0; i < count; i++)
        extend(l, s, &all, lower_lookup(l, s, names[i]));
    return all;
}

static quantity power(lowering *l, const syntax *s) {
    node base = lower_scalar(l, s->first);
    return quantity_of(lower_power(l, s, base, lower_scalar(l, s->last)));
}

static quantity imaginary_unit(lowering *l, const syntax *s) {
    return quantity_of(lower_checked(l, s, graph_double(l->graph, I)));
}

static quantity by_kind(lowering *l, const syntax *s) {
    const node constant = pasted_constant(l, s);
    if (constant != NODE_NONE)
        return quantity_of(constant);
    quantity all;
    switch (s->kind) {
    case SYNTAX_NUMBER: return quantity_of(lower_literal(l, s));
    case SYNTAX_I: return imaginary_unit(l, s);
    case SYNTAX_PI: return quantity_of(lower_apply(l, s, OP_PI, NODE_NONE, NODE_NONE));
    case SYNTAX_NAME: return lower_lookup(l, s, (indexed_name){.name = s->text, .stem = s->text});
    case SYNTAX_SUM: return sum(l, s);
    case SYNTAX_PRODUCT: return product(l, s);
    case SYNTAX_NEGATE:
        return combine(l, s, OP_NEG, lower_expression(l, s->first), quantity_of(NODE_NONE));
    case SYNTAX_POWER: return power(l, s);
    case SYNTAX_PRIME: return prime(l, s);
    case SYNTAX_INDEX: return indexed(l, s);
    case SYNTAX_CALL: return lower_call(l, s);
    case SYNTAX_LIST: return lower_items(l, s->first);
    case SYNTAX_EACH:
        all = lower_vector(l, s, 0);
        lower_each(l, s, collect, &all);
        return all;
    default: lower_fail(l, s, "expected an expression here");
    }
}

quantity lower_expression(lowering *l, const syntax *s) {
    descend(l, s);
    quantity result = by_kind(l, s);
    l->depth--;
    return result;
}

node lower_scalar(lowering *l, const syntax *s) {
    quantity q = lower_expression(l, s);
    if (q.items)
        lower_fail(l, s, "expected a number here, not a vector of %d; is an index missing?",
                   q.length);
    return q.scalar;
}

long lower_integer(lowering *l, const syntax *s, const char *what, long least, long greatest) {
    const rational *x = graph_rational(l->graph, lower_unfreed(l, s, lower_scalar(l, s)));
    if (!x || mpq_sgn(x->im) || mpz_cmp_ui(mpq_denref(x->re), 1) != 0)
        lower_fail(l, s, "%s must be an integer", what);
    if (mpq_cmp_si(x->re, least, 1) < 0 || mpq_cmp_si(x->re, greatest, 1) > 0)
        lower_fail(l, s, "%s must be from %ld to %ld", what, least, greatest);
    return mpz_get_si(mpq_numref(x->re));
}
