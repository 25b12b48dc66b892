/* The system is read again from its own text, since a graph has folded its numbers together. */
#include "compiler/front/coefficients.h"

#include "compiler/front/lowering.h"
#include "support/text.h"

node lower_freed(lowering *l, const syntax *s, node value) {
    freed_numbers *freed = l->freed;
    if (mpz_cmp_ui(mpq_denref(graph_rational(l->graph, value)->re), 1) == 0)
        return value;
    for (int k = 0; k < freed->count; k++)
        if (freed->values[k] == value)
            return graph_input(l->graph, BANK_PARAMETER, k);
    const char *name = arena_format(l->arena, "coefficient[%d]", freed->count + 1);
    const node parameter = lower_add_parameter(l, s, name);
    l->node_info[parameter].conjugate = parameter;
    text_print(freed->assignments, "%s%s = %s", freed->count ? ", " : "", name, s->text);
    *APPEND(l->arena, freed->values, freed->count) = value;
    return parameter;
}

node lower_unfreed(lowering *l, const syntax *at, node n) {
    if (!l->freed || !lower_uses(l, n, BANK_PARAMETER))
        return n;
    graph_import(l->graph, &n, l->graph, &n, 1,
                 (const node *const[BANK_COUNT]){[BANK_PARAMETER] = l->freed->values});
    return lower_checked(l, at, n);
}

/* The origin is no root where an equation has a pole. */
static bool has_root_at_origin(arena *a, const model *m) {
    const graph *from = m->graph;
    for (node n = 0; n < from->count; n++)
        if (from->nodes[n].op == OP_INV && from->nodes[n].uses & USES(BANK_UNKNOWN))
            return false;
    graph *g = graph_create(a);
    const node *zeros = NEW(a, node, m->unknown_count);
    for (int k = 0; k < m->equation_count; k++) {
        node value;
        graph_import(g, &value, from, &m->equations[k].value, 1,
                     (const node *const[BANK_COUNT]){[BANK_UNKNOWN] = zeros});
        if (!graph_is_zero(g, value))
            return false;
    }
    return true;
}

coefficient_family coefficient_family_of(arena *a, const model *m) {
    arena *scratch = arena_child(a);
    text source = {.arena = scratch}, assignments = {.arena = a};
    model_print(&source, m);
    model *freed = model_parse_freeing(a, source.data, source.length,
                                       arena_format(scratch, "%s.poly", m->name),
                                       &(freed_numbers){.assignments = &assignments});
    freed->expected = 0; /* a generic member may have more roots */
    const coefficient_family result = {freed, assignments.data, has_root_at_origin(scratch, freed)};
    arena_free(scratch);
    return result;
}
