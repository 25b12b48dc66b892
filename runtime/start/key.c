/* The key under which start roots are cached. */
#include "runtime/start/search.h"
#include "support/text.h"

/* Raise it when the format of an entry changes, or anything that decides the roots' bits or order.
 */
enum { START_VERSION = 22 };

static void add_number(text *key, uint64_t number) {
    text_append(key, (const char *)&number, sizeof number);
}

/* Adds every subexpression of the values, because the way that they are written decides how they
 * are rounded. */
static void add_values(text *key, const graph *g, const node *values, int count) {
    arena *scratch = arena_child(key->arena);
    int reached;
    const node *list = graph_reach(scratch, g, values, count, &reached);
    add_number(key, (uint64_t)reached);
    for (int k = 0; k < reached; k++)
        add_number(key, g->nodes[list[k]].fingerprint.re);
    add_number(key, (uint64_t)count);
    for (int k = 0; k < count; k++) {
        add_number(key, g->nodes[values[k]].fingerprint.re);
        add_number(key, g->nodes[values[k]].fingerprint.im);
    }
    arena_free(scratch);
}

static void add_family(text *key, const model *m, const family *f) {
    add_values(key, f->graph, f->checks, f->check_count);
    add_values(key, f->graph, f->equations, f->unknowns);
    for (int k = 0; k < f->exclusion_count; k++)
        add_values(key, f->graph, f->exclusions[k].terms, f->exclusions[k].count);
    for (int k = 0; k < m->symmetry_count; k++)
        add_values(key, m->graph, m->symmetries[k].images, f->unknowns);
}

void start_family_digest(arena *a, uint8_t digest[DIGEST_BYTES], const model *m, const family *f) {
    arena *scratch = arena_child(a);
    text key = {.arena = scratch};
    text_print(&key, "%d exclusions, %d symmetries\n", f->exclusion_count, m->symmetry_count);
    add_family(&key, m, f);
    digest_of(digest, key.data, key.length);
    arena_free(scratch);
}

bytes start_key(arena *a, const engine *e, const model *m, const family *f, int device) {
    const lockstep_options *o = engine_options(e);
    text key = {.arena = a};
    text_print(&key, "start roots %d of %s: %d unknowns, %d parameters, %d exclusions, task %d\n",
               START_VERSION, LOCKSTEP_VERSION, f->unknowns, f->parameters, f->exclusion_count,
               m->task.positions > 0);
    text_print(&key, "method %d, switches %u, device %d asked as %d\n", (int)o->method,
               o->disabled & ~(unsigned)(LOCKSTEP_NO_NEAR_START | LOCKSTEP_NO_CLOSED_FORM |
                                         LOCKSTEP_NO_SPECIALISING),
               device, device < 0 ? 0 : (int)o->device);
    add_number(&key, o->seed);
    add_number(&key, expected_roots(e, m));
    for (int i = 0; i < f->unknowns; i++)
        add_number(&key, f->groups ? (uint64_t)f->groups[i] + 1 : 0);
    add_family(&key, m, f);
    return (bytes){key.data, key.length};
}

bytes start_key_with(arena *a, const engine *e, const model *m, const family *f,
                     const start_set *roots, const family *of) {
    const bytes own = start_key(a, e, m, f, -1);
    text key = {.arena = a};
    text_append(&key, own.data, own.length);
    add_values(&key, of->graph, of->equations, of->unknowns);
    add_number(&key, digest_word(roots->parameters, of->parameters * sizeof(double complex)));
    add_number(&key, digest_word(roots->roots,
                                 (size_t)roots->count * of->unknowns * sizeof(double complex)));
    return (bytes){key.data, key.length};
}
