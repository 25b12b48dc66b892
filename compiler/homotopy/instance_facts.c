#include "compiler/homotopy/instance_facts.h"

#include "compiler/codegen/constant_table.h"

/* Raises `*height` to that of the expressions, and returns whether one is undefined. */
static bool examine(arena *a, constant_table *t, const node *values, int count, int *height) {
    const constant_facts *facts = constant_examine_all(a, t, values, count);
    bool undefined = false;
    for (int i = 0; i < count; i++) {
        undefined |= facts[i].undefined;
        *height = facts[i].height > *height ? facts[i].height : *height;
    }
    return undefined;
}

instance_facts instance_facts_of(arena *a, const family *f, const exact_parameters *m) {
    instance_facts facts = {.void_exclusions = NEW(a, bool, f->exclusion_count)};
    arena *scratch = arena_child(a);
    constant_table *t = constant_table_create(
        scratch, f->graph, &(constant_inputs){m->exact, m->guard_bits, m->height});
    facts.undefined = examine(scratch, t, f->checks, f->check_count, &facts.height);
    for (int k = 0; k < f->exclusion_count; k++)
        facts.void_exclusions[k] =
            examine(scratch, t, f->exclusions[k].terms, f->exclusions[k].count, &facts.height);
    arena_free(scratch);
    return facts;
}
