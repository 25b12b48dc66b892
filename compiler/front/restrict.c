#include "compiler/front/restrict.h"

#include "compiler/codegen/constant_table.h"
#include "support/text.h"

#include <string.h>

/* The image of each node of the whole model, or NODE_NONE where it is undefined. */
typedef struct substitution {
    arena *arena;
    const graph *from;
    graph *to;
    const node *values;
    constant_table *constants;
    node *images;
    bool *done;
} substitution;

/* As the front end does, it makes a fraction of a constant such as cos(pi/2). */
static node image_of_operation(const substitution *s, const vertex *v) {
    const node x = s->images[v->a], y = s->images[v->b];
    if ((v->a != NODE_NONE && x == NODE_NONE) || (v->b != NODE_NONE && y == NODE_NONE) ||
        ((v->op == OP_INV || v->op == OP_LOG) && graph_is_zero(s->to, x)))
        return NODE_NONE;
    const node n = graph_apply(s->to, v->op, x, y);
    if (s->to->nodes[n].uses || graph_rational(s->to, n))
        return n;
    const constant_facts *facts = constant_examine_all(s->arena, s->constants, &n, 1);
    return facts->undefined ? NODE_NONE : facts->is_fraction ? constant_fraction(s->to, facts) : n;
}

/* Returns false if one of the roots is undefined. */
static bool substitute(const substitution *s, node *results, const node *roots, int count) {
    int reached;
    const node *list = graph_reach(s->arena, s->from, roots, count, &reached);
    for (int k = 0; k < reached; k++) {
        const node n = list[k];
        const vertex *v = &s->from->nodes[n];
        const rational *value = graph_rational(s->from, n);
        if (s->done[n])
            continue;
        s->done[n] = true;
        s->images[n] = value                       ? graph_constant(s->to, value->re, value->im)
                       : v->op != OP_INPUT         ? image_of_operation(s, v)
                       : v->bank == BANK_PARAMETER ? s->values[v->index]
                                                   : graph_input(s->to, v->bank, v->index);
    }
    bool defined = true;
    for (int i = 0; i < count; i++) {
        results[i] = s->images[roots[i]];
        defined &= results[i] != NODE_NONE;
    }
    return defined;
}

/* A term that vanishes still has its poles, as it does in an instance of the whole family. */
static node with_poles(const substitution *s, node image, node equation) {
    int reached;
    const node *list = graph_reach(s->arena, s->from, &equation, 1, &reached);
    for (int k = 0; k < reached; k++) {
        const node inverse = s->images[list[k]];
        if (s->from->nodes[list[k]].op == OP_INV && s->to->nodes[inverse].uses & USES(BANK_UNKNOWN))
            image = graph_add(s->to, image, graph_zero_times(s->to, inverse));
    }
    return image;
}

static void restrict_equations(arena *a, const substitution *s, model *m) {
    m->equations = COPY(a, m->equations, m->equation_count);
    for (model_equation *e = m->equations; e < m->equations + m->equation_count; e++) {
        node image;
        if (!substitute(s, &image, &e->value, 1))
            arena_fail(a, LOCKSTEP_BAD_INPUT,
                       "%s%sthe fixed values make this equation divide by zero",
                       e->place ? e->place : "", e->place ? ": " : "");
        e->value = with_poles(s, image, e->value);
    }
    m->exclusions = COPY(a, m->exclusions, m->exclusion_count);
    for (model_exclusion *e = m->exclusions; e < m->exclusions + m->exclusion_count; e++) {
        e->terms = COPY(a, e->terms, e->count);
        if (!substitute(s, e->terms, e->terms, e->count))
            arena_fail(a, LOCKSTEP_BAD_INPUT, "the fixed values make an exclusion divide by zero");
    }
}

/* A symmetry only saves paths, so one that is undefined is left out. */
static void restrict_symmetries(arena *a, const substitution *s, model *m) {
    const model_symmetry *given = m->symmetries, *end = given + m->symmetry_count;
    m->symmetries = NULL;
    m->symmetry_count = 0;
    for (; given != end; given++) {
        node *images = NEW(a, node, m->unknown_count);
        if (substitute(s, images, given->images, m->unknown_count))
            *APPEND(a, m->symmetries, m->symmetry_count) =
                (model_symmetry){images, given->cognate, given->place};
    }
}

static void keep_parameters(arena *a, model *m, const bool *dropped) {
    const int count = m->parameter_count;
    int *places = NEW(a, int, count + 1) + 1;
    places[-1] = -1;
    m->parameters = COPY(a, m->parameters, count);
    m->parameter_count = 0;
    for (int k = 0; k < count; k++)
        places[k] = dropped && dropped[k] ? -1 : m->parameter_count++;
    for (int k = 0; k < count; k++)
        if (places[k] >= 0)
            m->parameters[places[k]] = (model_parameter){
                m->parameters[k].name, places[m->parameters[k].conjugate], NODE_NONE};
}

model *model_restrict(arena *a, const model *whole, graph *g, node *values, const bool *dropped) {
    model *m = COPY(a, whole, 1);
    m->graph = g;
    m->whole = COPY(a, whole, 1);
    m->embedding = values;
    m->task = (model_task){0};
    m->linkage = (model_linkage){0};
    m->start = (start_set){0};
    m->expected = m->condition_count = 0;
    m->conditions = NULL;
    m->instance = NULL;
    m->derived_from = NULL;
    keep_parameters(a, m, dropped);

    arena *scratch = arena_child(a);
    const int nodes = whole->graph->count;
    const substitution s = {scratch,
                            whole->graph,
                            g,
                            values,
                            constant_table_create(scratch, g, NULL),
                            NEW(scratch, node, nodes + 1) + 1,
                            NEW(scratch, bool, nodes)};
    s.images[NODE_NONE] = NODE_NONE;
    restrict_equations(a, &s, m);
    restrict_symmetries(a, &s, m);
    arena_free(scratch);
    return m;
}

/* The result is read from its own text, so that it is what a bundle or a pickle of it gives. */
model *model_fix(arena *a, const model *m, const char *assignments) {
    arena *scratch = arena_child(a);
    model_check_assignments(scratch, m, assignments);
    model printed = *m;
    if (m->whole)
        printed.start = (start_set){0};
    text source = {.arena = scratch};
    model_print(&source, &printed);
    size_t length = strlen(assignments);
    while (length && strchr(",; \t\r\n", assignments[length - 1]))
        length--;
    text_print(&source, "\nfix %.*s%s;\n", (int)length, assignments,
               strchr(assignments, '#') ? "\n" : "");
    model *fixed = model_parse(a, source.data, source.length,
                               arena_format(scratch, "%s.poly", m->name), false);
    arena_free(scratch);
    return fixed;
}
