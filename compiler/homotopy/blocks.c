/* Blocks are the components of the graph that joins each equation to its unknowns. Copies are found
 * by matching unknowns one at a time, guided by fingerprints. */
#include "compiler/homotopy/blocks.h"

#include "support/partition.h"
#include "support/random.h"

#include <string.h>

/* Nodes evaluated in the search for copies. Past it, blocks just count as different. */
enum { MATCH_BUDGET = 20000000 };

int *blocks_unknowns_of(arena *a, const family *f, const node *values, int value_count,
                        int *count) {
    int reached;
    node *list = graph_reach(a, f->graph, values, value_count, &reached);
    *count = 0;
    for (int k = 0; k < reached; k++) {
        const vertex *v = &f->graph->nodes[list[k]];
        if (v->op == OP_INPUT && v->bank == BANK_UNKNOWN)
            list[(*count)++] = v->index;
    }
    return list;
}

/* Joins unknown v, which is member v, to each equation i that has it, which is member n + i. */
static int *incidence_classes(arena *a, const family *f) {
    int n = f->unknowns, *classes = partition_create(a, 2 * n);
    for (int i = 0; i < n; i++) {
        arena *scratch = arena_child(a);
        int count;
        const int *unknowns = blocks_unknowns_of(scratch, f, &f->equations[i], 1, &count);
        for (int k = 0; k < count; k++)
            partition_join(classes, n + i, unknowns[k]);
        arena_free(scratch);
    }
    return classes;
}

/* Returns false if a class has more equations than unknowns, or fewer. */
static bool collect_blocks(arena *a, family_block *blocks, int *count, int *classes, int n) {
    *count = 0;
    for (int first = 0; first < n; first++) {
        if (partition_least(classes, first) != first)
            continue;
        family_block *b = &blocks[*count];
        *b = (family_block){0, NEW(a, int, n), NEW(a, int, n), *count};
        ++*count;
        int equations = 0;
        for (int i = 0; i < n; i++) {
            if (partition_least(classes, i) == first)
                b->unknowns[b->size++] = i;
            if (partition_least(classes, n + i) == first)
                b->equations[equations++] = i;
        }
        if (equations != b->size)
            return false;
    }
    return true;
}

/* ---- Copies ---- */

/* A block's equations at points where each unknown has one of a few fixed random values. */
typedef struct block_sampler {
    const graph *graph;
    const family_block *block;
    node *equations;
    int reached;
    const node *list;
    fingerprint *values; /* [nodes], shared among samplers */
    int *colours;        /* [unknowns of the family]: which value each one has; shared too */
    fingerprint
        *factors; /* [equations]: the inverse of each one's value, to cancel a constant factor */
    long *budget;
} block_sampler;

static void sample(const block_sampler *s) {
    fingerprint *value = s->values;
    for (int k = 0; k < s->reached; k++) {
        node n = s->list[k];
        const vertex *v = &s->graph->nodes[n];
        if (!(v->uses & USES(BANK_UNKNOWN)))
            value[n] = v->fingerprint;
        else if (v->op == OP_INPUT)
            value[n] = fingerprint_opaque(OP_OUTPUT, (fingerprint){s->colours[v->index], 0},
                                          (fingerprint){0, 0});
        else if (v->op == OP_MUL)
            value[n] = fingerprint_mul(value[v->a], value[v->b]);
        else if (v->op == OP_NEG)
            value[n] = fingerprint_neg(value[v->a]);
        else
            value[n] = fingerprint_add(value[v->a], v->op == OP_ADD ? value[v->b]
                                                                    : fingerprint_neg(value[v->b]));
    }
    *s->budget -= s->reached;
}

/* A hash of the equations' values that does not depend on their order or their constant factors. */
static uint64_t signature(const block_sampler *s) {
    sample(s);
    uint64_t sum = 0;
    for (int i = 0; i < s->block->size; i++) {
        fingerprint value = fingerprint_mul(s->values[s->equations[i]], s->factors[i]);
        value = fingerprint_mul(value, value);
        sum += random_mix(random_mix(value.re) ^ value.im);
    }
    return sum;
}

static block_sampler sampler_of(arena *a, const family *f, const family_block *b,
                                block_sampler shared) {
    block_sampler s = shared;
    s.block = b;
    s.equations = NEW(a, node, b->size);
    s.factors = NEW(a, fingerprint, b->size);
    for (int i = 0; i < b->size; i++)
        s.equations[i] = f->equations[b->equations[i]];
    s.list = graph_reach(a, f->graph, s.equations, b->size, &s.reached);
    sample(&s);
    for (int i = 0; i < b->size; i++) {
        fingerprint value = s.values[s.equations[i]];
        s.factors[i] = value.re || value.im ? fingerprint_inv(value) : (fingerprint){1, 0};
    }
    return s;
}

/* Entry k is the signature when the first k unknowns have values of their own. */
static uint64_t *signatures_in_order(arena *a, const block_sampler *s) {
    uint64_t *signatures = NEW(a, uint64_t, s->block->size + 1);
    signatures[0] = signature(s);
    for (int k = 0; k < s->block->size; k++) {
        s->colours[s->block->unknowns[k]] = k + 1;
        signatures[k + 1] = signature(s);
    }
    for (int k = 0; k < s->block->size; k++)
        s->colours[s->block->unknowns[k]] = 0;
    return signatures;
}

/* Extends the first `done` entries of `order` to an order of the unknowns with the given
 * signatures. */
static bool match(const block_sampler *s, const uint64_t *signatures, int *order, int done) {
    if (*s->budget < 0 || signature(s) != signatures[done])
        return false;
    bool found = done == s->block->size;
    for (int k = 0; k < s->block->size && !found; k++) {
        int v = s->block->unknowns[k];
        if (s->colours[v])
            continue;
        s->colours[v] = done + 1;
        order[done] = v;
        found = match(s, signatures, order, done + 1);
        s->colours[v] = 0;
    }
    return found;
}

static void find_copies(arena *a, const family *f, family_block *blocks, int count) {
    long budget = MATCH_BUDGET;
    const block_sampler shared = {.graph = f->graph,
                                  .values = NEW(a, fingerprint, f->graph->count),
                                  .colours = NEW(a, int, f->unknowns),
                                  .budget = &budget};
    const uint64_t **block_signatures = NEW(a, const uint64_t *, count);
    int *order = NEW(a, int, f->unknowns);
    for (int k = 0; k < count && budget > 0; k++) {
        family_block *b = &blocks[k];
        block_sampler s = sampler_of(a, f, b, shared);
        for (int j = 0; j < k && b->original == k; j++)
            if (block_signatures[j] && blocks[j].size == b->size &&
                match(&s, block_signatures[j], order, 0)) {
                b->original = j;
                memcpy(b->unknowns, order, (size_t)b->size * sizeof *order);
            }
        if (b->original == k)
            block_signatures[k] = signatures_in_order(a, &s);
    }
}

family_block *blocks_find(arena *a, const family *f, int *count) {
    arena *scratch = arena_child(a);
    int n = f->unknowns;
    family_block *blocks = NEW(a, family_block, n);
    if (!collect_blocks(a, blocks, count, incidence_classes(scratch, f), n))
        collect_blocks(a, blocks, count, NEW(scratch, int, 2 * n), n);
    if (*count > 1)
        find_copies(scratch, f, blocks, *count);
    arena_free(scratch);
    return blocks;
}

/* ---- A block as a family ---- */

/* Imports the values, unless they depend on an unknown that has no input. */
static bool import_inside(arena *a, family *part, node *results, const family *f,
                          const node *values, int count, const node *inputs) {
    arena *scratch = arena_child(a);
    int used;
    const int *unknowns = blocks_unknowns_of(scratch, f, values, count, &used);
    bool inside = true;
    for (int k = 0; k < used; k++)
        inside &= inputs[unknowns[k]] != NODE_ZERO;
    arena_free(scratch);
    if (inside)
        graph_import(part->graph, results, f->graph, values, count,
                     (const node *const[BANK_COUNT]){[BANK_UNKNOWN] = inputs});
    return inside;
}

/* The declared groups that meet the block, numbered from 0 again. */
static const int *groups_inside(arena *a, const family *f, const family_block *b) {
    int *groups = NEW(a, int, b->size), count = 0;
    for (int i = 0; i < b->size; i++) {
        int j = 0;
        while (f->groups[b->unknowns[j]] != f->groups[b->unknowns[i]])
            j++;
        groups[i] = j < i ? groups[j] : count++;
    }
    return groups;
}

/* Where an equation makes one input the reciprocal of another, as with a rotation and its
 * conjugate, it is written so. The block would have further roots if the two were free. */
static void tie_reciprocals(arena *a, graph *g, node *inputs, const family *f) {
    for (int i = 0; i < f->unknowns; i++) {
        arena *scratch = arena_child(a);
        int count;
        const int *pair = blocks_unknowns_of(scratch, f, &f->equations[i], 1, &count);
        if (count == 2 && inputs[pair[0]] != NODE_ZERO && inputs[pair[1]] != NODE_ZERO) {
            node *tied = COPY(scratch, inputs, f->unknowns), value;
            tied[pair[1]] = graph_div(g, NODE_ONE, inputs[pair[0]]);
            graph_import(g, &value, f->graph, &f->equations[i], 1,
                         (const node *const[BANK_COUNT]){[BANK_UNKNOWN] = tied});
            if (graph_is_zero(g, value))
                inputs[pair[1]] = tied[pair[1]];
        }
        arena_free(scratch);
    }
}

family *blocks_family_after(arena *a, const family *f, const family_block *b, const int *known,
                            int known_count) {
    family *part = NEW(a, family, 1);
    *part = (family){.graph = graph_create(a),
                     .unknowns = b->size,
                     .parameters = f->parameters + known_count,
                     .equations = NEW(a, node, b->size),
                     .check_count = b->size,
                     .rounded = f->rounded,
                     .exclusions = NEW(a, model_exclusion, f->exclusion_count),
                     .poles = NEW(a, node, f->pole_count),
                     .groups = f->groups ? groups_inside(a, f, b) : NULL};
    part->checks = part->equations;
    node *inputs = NEW(a, node, f->unknowns);
    for (int k = 0; k < known_count; k++)
        inputs[known[k]] = graph_input(part->graph, BANK_PARAMETER, f->parameters + k);
    if (known_count)
        tie_reciprocals(a, part->graph, inputs, f);
    for (int i = 0; i < b->size; i++) {
        inputs[b->unknowns[i]] = graph_input(part->graph, BANK_UNKNOWN, i);
        part->equations[i] = f->equations[b->equations[i]];
    }
    import_inside(a, part, part->equations, f, part->equations, b->size, inputs);
    for (int k = 0; k < f->pole_count; k++)
        if (import_inside(a, part, &part->poles[part->pole_count], f, &f->poles[k], 1, inputs))
            part->pole_count++;
    for (int k = 0; k < f->exclusion_count; k++) {
        const model_exclusion *from = &f->exclusions[k];
        node *terms = NEW(a, node, from->count);
        if (import_inside(a, part, terms, f, from->terms, from->count, inputs))
            part->exclusions[part->exclusion_count++] = (model_exclusion){from->count, terms};
    }
    return part;
}

family *blocks_family(arena *a, const family *f, const family_block *b) {
    return blocks_family_after(a, f, b, NULL, 0);
}
