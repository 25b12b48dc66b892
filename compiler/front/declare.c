/* The statements that make names: variables, parameters, let, task and given. */
#include "compiler/front/lowering.h"

#include <math.h>

enum { MAX_COLUMNS = 32 };

static const char *kept_name(const lowering *l, const char *name) {
    return arena_format(lower_kept(l), "%s", name);
}

static const char *primed(const lowering *l, const char *name) {
    return arena_format(l->arena, "%s'", name);
}

static void pair(lowering *l, node a, node b) {
    l->node_info[a].conjugate = b;
    l->node_info[b].conjugate = a;
}

/* ---- Unknowns ---- */

node lower_add_unknown(lowering *l, const syntax *at, const char *name) {
    model *m = l->model;
    if (m->unknown_count == MODEL_MAX_UNKNOWNS)
        lower_fail(l, at, "there are more than the limit of %d unknowns", MODEL_MAX_UNKNOWNS);
    *APPEND(lower_kept(l), m->unknowns, m->unknown_count) =
        (model_unknown){.name = kept_name(l, name), .conjugate = -1, .group = -1};
    return lower_checked(l, at, graph_input(l->graph, BANK_UNKNOWN, m->unknown_count - 1));
}

static void declare_unknown(lowering *l, const syntax *at, indexed_name name, qualifier kind) {
    model *m = l->model;
    int index = m->unknown_count;
    node z = kind == QUALIFIER_ANGLE ? lower_add_angle(l, at, name.name)
                                     : lower_add_unknown(l, at, name.name);
    lower_define(l, at, name, quantity_of(z));
    if (kind == QUALIFIER_REAL)
        pair(l, z, z);
    if (kind != QUALIFIER_PLANAR && kind != QUALIFIER_ROTATION)
        return;
    node twin = lower_add_unknown(l, at, primed(l, name.name));
    pair(l, z, twin);
    m->unknowns[index].conjugate = index + 1;
    m->unknowns[index + 1].conjugate = index;
    if (kind == QUALIFIER_ROTATION)
        lower_add_equation(
            l, at, lower_apply(l, at, OP_SUB, lower_apply(l, at, OP_MUL, z, twin), NODE_ONE));
}

void lower_variables(lowering *l, const syntax *s) {
    SYNTAX_CHILDREN (target, s) {
        int count;
        const indexed_name *names = lower_spell(l, target, &count);
        for (int i = 0; i < count; i++)
            declare_unknown(l, target, names[i], s->qualifier);
    }
}

/* ---- Parameters ---- */

node lower_add_parameter(lowering *l, const syntax *at, const char *name) {
    model *m = l->model;
    if (m->parameter_count == MODEL_MAX_PARAMETERS)
        lower_fail(l, at, "there are more than the limit of %d parameters", MODEL_MAX_PARAMETERS);
    *APPEND(lower_kept(l), m->parameters, m->parameter_count) =
        (model_parameter){.name = kept_name(l, name), .conjugate = -1, .derivation = NODE_NONE};
    return lower_checked(l, at, graph_input(l->graph, BANK_PARAMETER, m->parameter_count - 1));
}

/* A parameter is derived from the task's values alone, so any earlier parameter in its expression
 * is replaced by its own derivation. */
static node in_task_values(lowering *l, const syntax *at, node n) {
    const model *m = l->model;
    if (lower_uses(l, n, BANK_UNKNOWN))
        lower_fail(l, at, "a parameter cannot depend on the unknowns; use 'let'");
    if (!lower_uses(l, n, BANK_PARAMETER))
        return n;
    lower_spend(l, at, n / 64);
    arena *scratch = arena_child(l->arena);
    int reached;
    const node *list = graph_reach(scratch, l->graph, &n, 1, &reached);
    lower_spend(l, at, reached);
    node *images = NEW(scratch, node, n + 2) + 1;
    images[NODE_NONE] = NODE_NONE;
    for (int i = 0; i < reached; i++) {
        vertex v = l->graph->nodes[list[i]];
        node image = list[i];
        if (lower_uses(l, image, BANK_PARAMETER))
            image = v.op == OP_INPUT ? m->parameters[v.index].derivation
                                     : lower_apply(l, at, v.op, images[v.a], images[v.b]);
        if (image == NODE_NONE)
            lower_fail(l, at, "this depends on '%s', which has no value in the task; use 'let'",
                       m->parameters[v.index].name);
        images[list[i]] = image;
    }
    n = images[n];
    arena_free(scratch);
    return n;
}

static void declare_parameter(lowering *l, const syntax *at, indexed_name name, qualifier kind,
                              node derivation) {
    model *m = l->model;
    int index = m->parameter_count;
    node p = lower_add_parameter(l, at, name.name);
    lower_define(l, at, name, quantity_of(p));
    m->parameters[index].derivation = derivation;
    if (kind == QUALIFIER_REAL)
        pair(l, p, p);
    if (kind == QUALIFIER_ROTATION)
        pair(l, p, lower_apply(l, at, OP_INV, p, NODE_NONE));
    if (kind != QUALIFIER_PLANAR)
        return;
    pair(l, p, lower_add_parameter(l, at, primed(l, name.name)));
    m->parameters[index].conjugate = index + 1;
    m->parameters[index + 1].conjugate = index;
    if (derivation != NODE_NONE)
        m->parameters[index + 1].derivation = lower_apply(l, at, OP_CONJ, derivation, NODE_NONE);
}

/* The right side of a binding that makes `count` names: NODE_NONE where there is none. */
static quantity values_for(lowering *l, const syntax *binding, int count) {
    if (binding->count == 1)
        return quantity_of(NODE_NONE);
    quantity values = lower_expression(l, binding->last);
    if (values.items && values.length != count)
        lower_fail(l, binding->last, "this is a vector of %d, for %d name%s", values.length, count,
                   count == 1 ? "" : "s");
    return values;
}

void lower_parameters(lowering *l, const syntax *s) {
    SYNTAX_CHILDREN (binding, s) {
        int count;
        const indexed_name *names = lower_spell(l, binding->first, &count);
        if (binding->count > 1 && l->model->task.positions == 0)
            lower_fail(l, binding,
                       "a parameter takes its value from a task, and none is declared yet; use "
                       "'let' for a constant");
        quantity values = values_for(l, binding, count);
        for (int i = 0; i < count; i++) {
            node value = quantity_at(values, i);
            declare_parameter(l, binding, names[i], s->qualifier,
                              value == NODE_NONE ? value : in_task_values(l, binding->last, value));
        }
    }
}

/* ---- Let ---- */

/* A name without an index lasts as long as the loop or block that it is in. */
static symbol *define_plain(lowering *l, const syntax *name, quantity value) {
    if ((l->loops || l->linkage) && !lower_find(l, name, name->text))
        return lower_define_local(l, name, value);
    return lower_define(l, name, (indexed_name){.name = name->text}, value);
}

static void define_function(lowering *l, const syntax *binding) {
    SYNTAX_CHILDREN (name, binding->first)
        if (name->kind != SYNTAX_NAME)
            lower_fail(l, name, "expected the name of an argument here");
    define_plain(l, binding->first->first, quantity_of(NODE_NONE))->definition = binding;
}

/* Returns whether they hold an unknown or a parameter. */
static bool define_values(lowering *l, const syntax *binding) {
    const syntax *target = binding->first;
    int count;
    const indexed_name *names = lower_spell(l, target, &count);
    bool ranged = false;
    SYNTAX_CHILDREN (index, target)
        ranged |= index->kind == SYNTAX_RANGE;
    quantity values = ranged ? values_for(l, binding, count) : lower_expression(l, binding->last);
    if (target->kind == SYNTAX_NAME)
        define_plain(l, target, values);
    else
        for (int i = 0; i < count; i++)
            lower_define(l, target, names[i],
                         ranged ? quantity_of(quantity_at(values, i)) : values);
    bool varies = false;
    for (int i = 0; i < values.length; i++)
        varies |= l->graph->nodes[quantity_at(values, i)].uses & ~USES(BANK_REAL);
    return varies;
}

void lower_let(lowering *l, const syntax *s) {
    bool varies = false;
    SYNTAX_CHILDREN (binding, s) {
        if (binding->count == 1)
            lower_fail(l, binding, "'let' needs a value, as in 'let q = x^2;'");
        if (binding->first->kind == SYNTAX_CALL)
            define_function(l, binding);
        else
            varies |= define_values(l, binding);
    }
    if (!varies && !l->loops)
        *APPEND(l->arena, l->plain_lets, l->plain_let_count) = *s;
}

/* ---- The task ---- */

void lower_task(lowering *l, const syntax *s) {
    model_task *task = &l->model->task;
    if (task->positions)
        lower_fail(l, s, "the task is already declared");
    if (s->last->count > MAX_COLUMNS)
        lower_fail(l, s, "a task has at most %d columns", MAX_COLUMNS);
    task->positions =
        (int)lower_integer(l, s->first, "the number of positions", 1, LOWER_MAX_POSITIONS);
    task->column_count = s->last->count;
    task->columns = NEW(lower_kept(l), const char *, task->column_count);
    int column = 0;
    SYNTAX_CHILDREN (name, s->last) {
        if (name->kind != SYNTAX_NAME)
            lower_fail(l, name, "expected the name of a column here, such as angle");
        task->columns[column] = kept_name(l, name->text);
        for (int j = 1; j <= task->positions; j++) {
            node cell = graph_input(l->graph, BANK_REAL, (j - 1) * task->column_count + column);
            indexed_name entry = {arena_format(l->arena, "%s[%d]", name->text, j), name->text, 1,
                                  j};
            lower_define(l, name, entry, quantity_of(lower_checked(l, name, cell)));
        }
        column++;
    }
}

static void declare_given(lowering *l, const syntax *at, indexed_name name, double value,
                          bool spare) {
    model_task *task = &l->model->task;
    if (task->given_count == MODEL_MAX_GIVENS)
        lower_fail(l, at, "a task has at most %d given dimensions", MODEL_MAX_GIVENS);
    int index = task->given_count;
    node input = graph_input(l->graph, BANK_REAL, task->positions * task->column_count + index);
    lower_define(l, at, name, quantity_of(lower_checked(l, at, input)));
    *APPEND(lower_kept(l), task->defaults, index) = value;
    index = task->given_count;
    *APPEND(lower_kept(l), task->spare, index) = spare;
    *APPEND(lower_kept(l), task->givens, task->given_count) = kept_name(l, name.name);
}

void lower_given(lowering *l, const syntax *s) {
    if (l->model->task.positions == 0)
        lower_fail(l, s, "'given' adds to a task; declare the task first");
    SYNTAX_CHILDREN (binding, s) {
        int count;
        const indexed_name *names = lower_spell(l, binding->first, &count);
        if (s->kind == SYNTAX_SPARE && binding->count > 1)
            lower_fail(l, binding->last, "a spare dimension is drawn, and has no default");
        double complex value = binding->count > 1 ? lower_constant(l, binding->last) : NAN;
        if (cimag(value) != 0)
            lower_fail(l, binding->last, "a given dimension is real; give x and y apart");
        for (int i = 0; i < count; i++)
            declare_given(l, binding, names[i], creal(value), s->kind == SYNTAX_SPARE);
    }
}
