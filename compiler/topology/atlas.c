/* Enumerates the kinematic chains, and then each chain's sliders, ground, driver and output.
 *
 * Duplicates are found by a canonical form: of all the ways to number the links, the one whose
 * table of joints is greatest. So an entry does not depend on the order of the search. */
#include "compiler/topology/atlas.h"

#include <stdlib.h>
#include <string.h>

enum { JOINT_BITS = 2, OUTPUT_BITS = 3 };

typedef struct atlas_draft {
    arena *arena;
    lockstep_task_kind kind;
    atlas_entry *entries;
    int count;
} atlas_draft;

int atlas_sliders(const atlas_entry *e) {
    int count = 0;
    for (int i = 0; i < e->links; i++)
        for (int j = 0; j < i; j++)
            count += e->joints[i][j] == ATLAS_SLIDER;
    return count;
}

static void join(atlas_entry *e, int i, int j, atlas_joint joint) {
    e->joints[i][j] = e->joints[j][i] = (uint8_t)joint;
}

/* Gruebler's count for a set of links, with one of them held. */
static int mobility_of(const atlas_entry *e, unsigned set) {
    int mobility = 3 * (__builtin_popcount(set) - 1);
    for (int i = 0; i < e->links; i++)
        for (int j = 0; set >> i & 1 && j < i; j++)
            mobility -= set >> j & 1 && e->joints[i][j] ? 2 : 0;
    return mobility;
}

/* ---- The canonical form ---- */

/* The joints between a link and the first `count` of a numbering, as the digits of a number. */
static uint64_t row_code(const atlas_entry *e, const int *order, int count, int link) {
    uint64_t code = 0;
    for (int j = 0; j < count; j++)
        code = code << JOINT_BITS | e->joints[link][order[j]];
    return code;
}

/* The greatest code of the numberings that begin with `count` links of `order`, whose rows are
 * `code`. Only a link with the greatest row can come next. */
static uint64_t greatest_code(const atlas_entry *e, int *order, int count, uint64_t code) {
    unsigned used = 0, output = 0;
    for (int i = 0; i < count; i++) {
        used |= 1U << order[i];
        output = order[i] == e->output ? (unsigned)i : output;
    }
    if (count == e->links)
        return code << OUTPUT_BITS | output;
    uint64_t row = 0, best = 0;
    for (int l = 0; l < e->links; l++)
        if (!(used >> l & 1) && row_code(e, order, count, l) > row)
            row = row_code(e, order, count, l);
    for (int l = 0; l < e->links; l++) {
        if (used >> l & 1 || row_code(e, order, count, l) != row)
            continue;
        order[count] = l;
        const uint64_t found = greatest_code(e, order, count + 1, code << JOINT_BITS * count | row);
        best = found > best ? found : best;
    }
    return best;
}

static uint64_t code_of(const atlas_entry *e, int ground, int driven) {
    int order[ATLAS_MOST_LINKS] = {ground, driven};
    return greatest_code(e, order, 2, e->joints[ground][driven]);
}

static atlas_entry entry_of(uint64_t code, int links) {
    atlas_entry e = {.links = links, .output = (int)(code % (1U << OUTPUT_BITS))};
    code >>= OUTPUT_BITS;
    for (int i = links - 1; i > 0; i--)
        for (int j = i - 1; j >= 0; j--, code >>= JOINT_BITS)
            join(&e, i, j, code % (1U << JOINT_BITS));
    return e;
}

static int compare_entries(const void *first, const void *second) {
    const atlas_entry *a = first, *b = second;
    if (a->links != b->links)
        return a->links - b->links;
    if (atlas_sliders(a) != atlas_sliders(b))
        return atlas_sliders(a) - atlas_sliders(b);
    const int order = memcmp(b->joints, a->joints, sizeof a->joints);
    return order ? order : a->output - b->output;
}

static void remove_duplicates(atlas_draft *d) {
    if (!d->count)
        return;
    qsort(d->entries, (size_t)d->count, sizeof *d->entries, compare_entries);
    int kept = 1;
    for (int i = 1; i < d->count; i++)
        if (compare_entries(&d->entries[kept - 1], &d->entries[i]))
            d->entries[kept++] = d->entries[i];
    d->count = kept;
}

/* ---- Chains ---- */

static int degree_of(const atlas_entry *e, int link) {
    int degree = 0;
    for (int j = 0; j < e->links; j++)
        degree += e->joints[link][j] != ATLAS_APART;
    return degree;
}

/* Keeps a chain in its canonical form, unless it is known already or some part of it is rigid. */
static void add_chain(atlas_draft *chains, const atlas_entry *e) {
    uint64_t best = 0;
    for (int i = 0; i < e->links * e->links; i++) {
        const int ground = i / e->links, driven = i % e->links;
        const uint64_t code = e->joints[ground][driven] ? code_of(e, ground, driven) : 0;
        best = code > best ? code : best;
    }
    const atlas_entry chain = entry_of(best, e->links);
    for (int i = 0; i < chains->count; i++)
        if (memcmp(&chains->entries[i], &chain, sizeof chain) == 0)
            return;
    for (unsigned set = 1; set < 1U << e->links; set++)
        if (set & (set - 1) && mobility_of(e, set) < 1)
            return;
    *APPEND(chains->arena, chains->entries, chains->count) = chain;
}

static bool would_make_triangle(const atlas_entry *e, int i, int j) {
    for (int k = 0; k < e->links; k++)
        if (e->joints[i][k] && e->joints[j][k])
            return true;
    return false;
}

/* Decides the pairs from (i, j) on, with `left` pins to place. Links are numbered as a
 * breadth-first search would meet them, so `reached` of them have a joint so far. */
static void extend_chain(atlas_draft *chains, atlas_entry *e, int i, int j, int left, int reached) {
    if (i == e->links) {
        if (!left)
            add_chain(chains, e);
    } else if (j >= e->links || j > reached) {
        if (degree_of(e, i) >= 2 && (i + 1 < reached || reached == e->links))
            extend_chain(chains, e, i + 1, i + 2, left, reached);
    } else {
        extend_chain(chains, e, i, j + 1, left, reached);
        if (!left || would_make_triangle(e, i, j))
            return;
        join(e, i, j, ATLAS_PIN);
        extend_chain(chains, e, i, j + 1, left - 1, reached + (j == reached));
        join(e, i, j, ATLAS_APART);
    }
}

/* ---- Linkages ---- */

/* Whether one slider, or two in a row, make these links turn together. */
static bool turn_together(const atlas_entry *e, int i, int j) {
    bool together = e->joints[i][j] == ATLAS_SLIDER;
    for (int k = 0; k < e->links; k++)
        together |= e->joints[i][k] == ATLAS_SLIDER && e->joints[k][j] == ATLAS_SLIDER;
    return together;
}

/* A link that is joined to the ground only turns or slides, so it suits a function and nothing
 * else. The output must need every link: a smaller linkage would do the same without the rest. */
static bool suits(const atlas_entry *e, lockstep_task_kind kind, int ground, int driven) {
    const int output = e->output;
    const bool function = kind == LOCKSTEP_TASK_FUNCTION;
    if (output == ground || output == driven || !e->joints[ground][output] == function)
        return false;
    if (kind == LOCKSTEP_TASK_POSES && turn_together(e, ground, output))
        return false;
    if (function && e->joints[ground][driven] == ATLAS_PIN && turn_together(e, driven, output))
        return false;
    const unsigned needed = 1U << ground | 1U << driven | 1U << output;
    for (unsigned set = needed; set + 1 < 1U << e->links; set = (set + 1) | needed)
        if (mobility_of(e, set) == 1)
            return false;
    return true;
}

static void add_inversions(atlas_draft *d, atlas_entry e) {
    const bool any_output = d->kind != LOCKSTEP_TASK_NONE;
    for (int i = 0; i < e.links * e.links; i++) {
        const int ground = i / e.links, driven = i % e.links;
        for (e.output = 0; e.joints[ground][driven] && e.output < e.links; e.output++)
            if (any_output ? suits(&e, d->kind, ground, driven) : e.output == ground)
                *APPEND(d->arena, d->entries, d->count) =
                    entry_of(code_of(&e, ground, driven), e.links);
    }
}

/* Adds the chain, and each in which up to `left` more pins, from the pair `first` on, slide. */
static void add_sliders(atlas_draft *d, atlas_entry *e, int first, int left) {
    add_inversions(d, *e);
    for (int pair = first; left && pair < e->links * e->links; pair++) {
        const int i = pair / e->links, j = pair % e->links;
        if (j >= i || !e->joints[i][j])
            continue;
        join(e, i, j, ATLAS_SLIDER);
        add_sliders(d, e, pair + 1, left - 1);
        join(e, i, j, ATLAS_PIN);
    }
}

const atlas_entry *atlas_list(arena *a, lockstep_task_kind kind, int links, int sliders,
                              int *count) {
    if ((unsigned)kind > LOCKSTEP_TASK_FUNCTION)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "there is no kind of task %d", kind);
    if (links < 4 || links > ATLAS_MOST_LINKS || links % 2)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the most links must be 4, 6 or 8, not %d", links);
    if (sliders < 0 || sliders > ATLAS_MOST_SLIDERS)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the most sliders must be 0, 1 or 2, not %d", sliders);
    arena *scratch = arena_child(a);
    atlas_draft chains = {.arena = scratch}, all = {.arena = scratch, .kind = kind};
    for (int n = 4; n <= links; n += 2)
        extend_chain(&chains, &(atlas_entry){.links = n, .output = -1}, 0, 1, 3 * n / 2 - 2, 1);
    for (int i = 0; i < chains.count; i++)
        add_sliders(&all, &chains.entries[i], 0, sliders);
    remove_duplicates(&all);
    const atlas_entry *entries = COPY(a, all.entries, all.count);
    arena_free(scratch);
    *count = all.count;
    return entries;
}
