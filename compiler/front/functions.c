/* The built-in functions, and calls of those that a file defines. A file's own names come first. */
#include "compiler/front/lowering.h"

#include <string.h>

typedef struct builtin builtin;
struct builtin {
    const char *name;
    quantity (*lower)(lowering *l, const syntax *call, const syntax *argument, operation op);
    int arguments; /* 0 for any number */
    operation op;
};

static quantity elementary(lowering *l, const syntax *call, const syntax *argument, operation op) {
    return quantity_of(lower_function(l, call, op, lower_scalar(l, argument)));
}

static quantity tangent(lowering *l, const syntax *call, const syntax *argument, operation op) {
    node angle = lower_scalar(l, argument);
    node sine = lower_function(l, call, OP_SIN, angle);
    node secant = lower_apply(l, call, OP_INV, lower_function(l, call, OP_COS, angle), NODE_NONE);
    return quantity_of(lower_apply(l, call, op, sine, secant));
}

static quantity radians(lowering *l, const syntax *call, const syntax *argument, operation op) {
    (void)op;
    const node degrees = lower_scalar(l, argument);
    return quantity_of(lower_apply(l, call, OP_MUL, degrees, lower_degree(l, call)));
}

static quantity of_degrees(lowering *l, const syntax *call, const syntax *argument, operation op) {
    return quantity_of(lower_function(l, call, op, radians(l, call, argument, op).scalar));
}

static quantity ratio(lowering *l, const syntax *call, const syntax *argument, operation op) {
    const node above = lower_scalar(l, argument), below = lower_scalar(l, argument->next);
    return quantity_of(
        lower_apply(l, call, op, above, lower_apply(l, call, OP_INV, below, NODE_NONE)));
}

static quantity norm(lowering *l, const syntax *call, const syntax *argument, operation op) {
    quantity z = lower_expression(l, argument);
    node total = NODE_ZERO;
    for (int i = 0; i < z.length; i++) {
        node part = quantity_at(z, i);
        node square = lower_apply(l, call, op, part, lower_conjugate(l, call, part));
        total = lower_apply(l, call, OP_ADD, total, square);
    }
    /* A norm of task values alone is marked as real, which later passes can use. */
    bool real = l->graph->nodes[total].uses == USES(BANK_REAL);
    return quantity_of(real ? lower_apply(l, call, OP_REAL, total, NODE_NONE) : total);
}

static quantity fold(lowering *l, const syntax *call, const syntax *argument, operation op) {
    quantity all = lower_items(l, argument);
    node total = op == OP_ADD ? NODE_ZERO : NODE_ONE;
    for (int i = 0; i < all.length; i++)
        total = lower_apply(l, call, op, total, all.items[i]);
    return quantity_of(total);
}

static quantity modulo(lowering *l, const syntax *call, const syntax *argument, operation op) {
    (void)op;
    long value = lower_integer(l, argument, "the first argument of mod", -INT32_MAX, INT32_MAX);
    long modulus = lower_integer(l, argument->next, "the modulus", 1, INT32_MAX);
    long rest = (value % modulus + modulus) % modulus;
    return quantity_of(lower_checked(l, call, graph_integer(l->graph, rest)));
}

static quantity vector_argument(lowering *l, const syntax *s, int length) {
    quantity v = lower_expression(l, s);
    if (!v.items)
        lower_fail(l, s, "expected a vector here, such as (a, b, c)");
    if (length >= 0 && v.length != length)
        lower_fail(l, s, "expected a vector of %d components here, not %d", length, v.length);
    return v;
}

static quantity dot(lowering *l, const syntax *call, const syntax *argument, operation op) {
    quantity u = vector_argument(l, argument, -1), v = vector_argument(l, argument->next, u.length);
    node total = NODE_ZERO;
    for (int i = 0; i < u.length; i++)
        total =
            lower_apply(l, call, OP_ADD, total, lower_apply(l, call, op, u.items[i], v.items[i]));
    return quantity_of(total);
}

static quantity cross(lowering *l, const syntax *call, const syntax *argument, operation op) {
    quantity u = vector_argument(l, argument, 3), v = vector_argument(l, argument->next, 3);
    quantity w = lower_vector(l, call, 3);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        node forward = lower_apply(l, call, op, u.items[j], v.items[k]);
        node backward = lower_apply(l, call, op, u.items[k], v.items[j]);
        w.items[i] = lower_apply(l, call, OP_SUB, forward, backward);
    }
    return w;
}

static const builtin builtins[] = {{"exp", elementary, 1, OP_EXP},
                                   {"log", elementary, 1, OP_LOG},
                                   {"sin", elementary, 1, OP_SIN},
                                   {"cos", elementary, 1, OP_COS},
                                   {"tan", tangent, 1, OP_MUL},
                                   {"sqrt", elementary, 1, OP_SQRT},
                                   {"abs", elementary, 1, OP_ABS},
                                   {"conj", elementary, 1, OP_CONJ},
                                   {"re", elementary, 1, OP_REAL},
                                   {"im", elementary, 1, OP_IMAG},
                                   {"radians", radians, 1, OP_MUL},
                                   {"norm", norm, 1, OP_MUL},
                                   {"sum", fold, 0, OP_ADD},
                                   {"product", fold, 0, OP_MUL},
                                   {"mod", modulo, 2, OP_SUB},
                                   {"dot", dot, 2, OP_MUL},
                                   {"cross", cross, 2, OP_MUL},
                                   {"sind", of_degrees, 1, OP_SIN},
                                   {"cosd", of_degrees, 1, OP_COS},
                                   {"Rational", ratio, 2, OP_MUL},
                                   {0}};

static void require_arguments(lowering *l, const syntax *call, int count) {
    if (call->count - 1 != count)
        lower_fail(l, call, "'%s' takes %d argument%s, not %d", call->first->text, count,
                   count == 1 ? "" : "s", call->count - 1);
}

static quantity call_defined(lowering *l, const syntax *call, symbol *function) {
    const syntax *head = function->definition->first;
    require_arguments(l, call, head->count - 1);
    if (function->running)
        lower_fail(l, call, "'%s' cannot call itself", function->name);
    quantity *values = NEW(l->arena, quantity, call->count), *value = values;
    for (const syntax *argument = call->first->next; argument; argument = argument->next)
        *value++ = lower_expression(l, argument);

    symbol *callers = l->locals;
    l->locals = function->outer;
    for (const syntax *name = head->first->next; name; name = name->next)
        lower_define_local(l, name, *values++);
    function->running = true;
    quantity result = lower_expression(l, function->definition->last);
    function->running = false;
    l->locals = callers;
    return result;
}

quantity lower_call(lowering *l, const syntax *s) {
    const char *name = s->first->text;
    symbol *own = lower_find(l, s, name);
    if (own && own->definition)
        return call_defined(l, s, own);
    const char *known_as = own ? name : pasted_function(name);
    for (const builtin *b = builtins; b->name; b++)
        if (strcmp(b->name, known_as) == 0) {
            if (b->arguments)
                require_arguments(l, s, b->arguments);
            return b->lower(l, s, s->first->next, b->op);
        }
    if (own)
        lower_fail(l, s, "'%s' is not a function; %s", name,
                   own->index_count ? "an index goes in square brackets" : "a product needs '*'");
    suggestion near = {.written = name};
    for (const builtin *b = builtins; b->name; b++)
        suggestion_offer(&near, b->name);
    if (near.best)
        lower_fail(l, s, "there is no function '%s'; did you mean '%s'?", name, near.best);
    lower_fail(l, s, "there is no function '%s'%s", name,
               l->imported || !l->model ? "" : "; define one with 'let f(a, b) = ...;'");
}
