/* Tries the ways of saving paths, and keeps the one with the least work. Until the last step, the
 * candidates are in the order of the start roots. */
#include "runtime/start/layout.h"

#include "compiler/homotopy/blocks.h"
#include "runtime/numeric/root_set.h"
#include "runtime/start/arrangement.h"
#include "runtime/start/constants.h"
#include "runtime/start/orbits.h"
#include "runtime/start/verify.h"

#include <string.h>

/* In proportion to the cost of tracking one instance. */
static double work_of(const layout *l) {
    double work = 0;
    for (int k = 0; k < l->part_count; k++) {
        double n = l->parts[k].family->unknowns;
        work += l->parts[k].start.count * (n * n + LAYOUT_COST_LINEAR * n + LAYOUT_COST_FIXED);
    }
    return work;
}

static layout *blank_layout(arena *a, const family *f, const start_set *start, int blocks) {
    layout *l = NEW(a, layout, 1);
    *l = (layout){.family = f,
                  .block_count = blocks,
                  .parts = NEW(a, layout_part, blocks),
                  .blocks = NEW(a, layout_block, blocks),
                  .images = group_images_identity(a, f->unknowns),
                  .candidate_count = start->count,
                  .candidates = NEW(a, int32_t, (size_t)start->count * (blocks + 1))};
    return l;
}

/* A path for every root. */
static layout *plain_layout(arena *a, const family *f, const start_set *start) {
    layout *l = blank_layout(a, f, start, 1);
    l->part_count = 1;
    l->parts[0] = (layout_part){f, *start};
    l->blocks[0].unknowns = NEW(a, int, f->unknowns);
    for (int i = 0; i < f->unknowns; i++)
        l->blocks[0].unknowns[i] = i;
    for (int k = 0; k < start->count; k++)
        l->candidates[2 * k] = k;
    return l;
}

/* ---- Blocks ---- */

/* The start roots of a part are the distinct projections of the whole roots onto its blocks. */
static void gather_part(arena *a, layout *l, int part, const start_set *start) {
    arena *scratch = arena_child(a);
    int n = l->family->unknowns, size = l->parts[part].family->unknowns;
    const double *sizes = usual_sizes(scratch, start->roots, start->count, n);
    double *scales = NEW(scratch, double, size);
    for (const layout_block *b = l->blocks; b < l->blocks + l->block_count; b++)
        for (int i = 0; i < size && b->part == part; i++)
            scales[i] = fmax(scales[i], sizes[b->unknowns[i]]);
    root_set *t = root_set_create(scratch, size, scales);
    double complex *point = NEW(scratch, double complex, size);
    for (int b = 0; b < l->block_count; b++)
        for (size_t k = 0; k < (size_t)start->count && l->blocks[b].part == part; k++) {
            for (int i = 0; i < size; i++)
                point[i] = start->roots[k * n + l->blocks[b].unknowns[i]];
            l->candidates[k * (l->block_count + 1) + b] = root_set_insert(t, point);
        }
    l->parts[part].start =
        (start_set){t->count, start->parameters, COPY(a, t->points, (size_t)t->count * size)};
    arena_free(scratch);
}

static layout *block_layout(arena *a, const family *f, const start_set *start) {
    int count, parts = 0;
    const family_block *blocks = blocks_find(a, f, &count);
    for (int b = 0; b < count; b++)
        parts += blocks[b].original == b;
    if (count == 1 || parts > LAYOUT_MOST_PARTS)
        return NULL;
    layout *l = blank_layout(a, f, start, count);
    for (int b = 0; b < count; b++) {
        bool first = blocks[b].original == b;
        int part = first ? l->part_count++ : l->blocks[blocks[b].original].part;
        l->blocks[b] = (layout_block){part, blocks[b].unknowns};
        if (first)
            l->parts[part].family = blocks_family(a, f, &blocks[b]);
    }
    for (int part = 0; part < parts; part++)
        gather_part(a, l, part, start);
    return l;
}

/* ---- Orbits ---- */

/* The smallest member of each orbit, relative to the unknowns' usual sizes, is the one to track.
 * The result is indexed by the orbit's first root. */
static int *smallest_members(arena *a, const start_set *start, const int *classes, int n) {
    const double *scales = usual_sizes(a, start->roots, start->count, n);
    int *smallest = NEW(a, int, start->count);
    double *least = NEW(a, double, start->count);
    for (int k = 0; k < start->count; k++) {
        double size = 0;
        for (int i = 0; i < n; i++)
            size += abs1(start->roots[(size_t)k * n + i]) / scales[i];
        if (classes[k] == k || size < least[classes[k]]) {
            least[classes[k]] = size;
            smallest[classes[k]] = k;
        }
    }
    return smallest;
}

/* Returns false unless the group's elements take the tracked roots to each root exactly once. */
static bool cover_by_orbits(arena *scratch, layout *l, const start_set *start,
                            const symmetry_action *moves, const group_words *g) {
    size_t n = (size_t)l->family->unknowns;
    const int *classes = orbits_classes(scratch, moves, true);
    const int *smallest = smallest_members(scratch, start, classes, (int)n);
    int *members = NEW(scratch, int, g->order);
    bool *covered = NEW(scratch, bool, start->count);
    start_set *tracked = &l->parts[0].start;
    for (int k = 0; k < start->count; k++) {
        if (classes[k] != k)
            continue;
        if (!orbits_members(members, moves, g, smallest[k]))
            return false;
        for (int image = 0; image < g->order; image++) {
            if (covered[members[image]])
                return false;
            covered[members[image]] = true;
            l->candidates[2 * members[image]] = tracked->count;
            l->candidates[2 * members[image] + 1] = image;
        }
        memcpy(tracked->roots + tracked->count++ * n, start->roots + smallest[k] * n,
               n * sizeof *start->roots);
    }
    return tracked->count * g->order == start->count;
}

static layout *orbit_layout(arena *a, const family *f, const start_set *start,
                            const symmetry_action *moves) {
    arena *scratch = arena_child(a);
    group_words g = orbits_group(scratch, moves);
    layout *l = NULL;
    if (g.order > 1 && g.order <= LAYOUT_MOST_IMAGE_VALUES / f->unknowns) {
        l = plain_layout(a, f, start);
        l->parts[0].start.count = 0;
        l->parts[0].start.roots =
            NEW(a, double complex, (size_t)start->count / g.order * f->unknowns);
        l = cover_by_orbits(scratch, l, start, moves, &g) ? l : NULL;
    }
    if (l)
        l->images = group_images_compose(a, moves->model, &g);
    arena_free(scratch);
    return l;
}

/* ---- The choice ---- */

/* Puts one labelling of each linkage first: the one whose group element is the shortest word. */
static void order_candidates(arena *a, layout *l, const start_set *start,
                             const symmetry_action *moves) {
    arena *scratch = arena_child(a);
    size_t n = (size_t)l->family->unknowns, width = (size_t)l->block_count + 1, next = 0;
    const int32_t *given = COPY(scratch, l->candidates, start->count * width);
    const int *classes = orbits_classes(scratch, moves, false);
    int *chosen = NEW(scratch, int, start->count), *sizes = NEW(scratch, int, start->count);
    for (int k = 0; k < start->count; k++) {
        int *best = &chosen[classes[k]];
        if (classes[k] == k || given[(k + 1) * width - 1] < given[(*best + 1) * width - 1])
            *best = k;
        l->distinct_count += classes[k] == k;
        if (++sizes[classes[k]] > l->most_labellings)
            l->most_labellings = sizes[classes[k]];
    }
    l->start =
        (start_set){start->count, start->parameters, NEW(a, double complex, start->count *n)};
    for (int relabelled = 0; relabelled < 2; relabelled++)
        for (int k = 0; k < start->count; k++) {
            if ((chosen[classes[k]] != k) != relabelled)
                continue;
            memcpy(l->candidates + next * width, given + k * width, width * sizeof *given);
            memcpy(l->start.roots + next++ * n, start->roots + k * n, n * sizeof *start->roots);
        }
    arena_free(scratch);
}

/* By the test that leaves such roots out, where exclusions are not switched off. */
static void mark_excluded(arena *a, layout *l, const model *m) {
    l->excluded = NEW(a, uint8_t, l->candidate_count);
    if (l->screened || !l->family->exclusion_count)
        return;
    arena *scratch = arena_child(a);
    const size_t n = (size_t)l->family->unknowns;
    const verify_programs *programs = verify_programs_create(scratch, m, l->family);
    root_verifier *verifier = verifier_create(scratch, programs, l->start.parameters,
                                              verify_scales(scratch, programs, &l->start));
    double complex *roots = COPY(scratch, l->start.roots, l->candidate_count * n);
    for (int k = 0; k < l->candidate_count; k++) {
        double error;
        l->excluded[k] = verify_root(verifier, roots + k * n, &error) == POINT_EXCLUDED;
    }
    arena_free(scratch);
}

static layout *cheaper(layout *kept, layout *other) {
    return other && work_of(other) < work_of(kept) ? other : kept;
}

layout *layout_create(arena *a, const model *m, const family *f, const start_set *start,
                      unsigned disabled) {
    arena *scratch = arena_child(a);
    symmetry_action moves = orbits_action(scratch, m, start);
    layout *l = plain_layout(a, f, start);
    if (start->count && !(disabled & LOCKSTEP_NO_BLOCKS))
        l = cheaper(l, block_layout(a, f, start));
    if (start->count && !(disabled & LOCKSTEP_NO_SYMMETRY))
        l = cheaper(l, orbit_layout(a, f, start, &moves));
    for (int k = 0; k < l->part_count; k++)
        l->paths += l->parts[k].start.count;
    order_candidates(a, l, start, &moves);
    arena_free(scratch);
    l->screened = !(disabled & LOCKSTEP_NO_EXCLUSIONS);
    mark_excluded(a, l, m);
    return l;
}

layout *layout_of_arranged(arena *a, const model *m, const family *f, const start_set *start,
                           int orbits, unsigned disabled) {
    arena *scratch = arena_child(a);
    const arrangement runs = arrangement_of(scratch, m, start, orbits);
    int blocks;
    blocks_find(scratch, f, &blocks);
    layout *l = NULL;
    if (runs.group.order && blocks == 1 &&
        !(disabled & (LOCKSTEP_NO_SYMMETRY | LOCKSTEP_NO_EXCLUSIONS))) {
        l = plain_layout(a, f, start);
        l->start = *start;
        l->paths = l->parts[0].start.count = orbits;
        l->images = group_images_compose(a, m, &runs.group);
        for (int32_t run = 0, *next = l->candidates; run < runs.group.order; run++)
            for (int k = 0; k < orbits; k++) {
                *next++ = k;
                *next++ = runs.elements[run];
            }
        l->distinct_count = runs.linkages * orbits;
        l->most_labellings = runs.group.order / runs.linkages;
        l->screened = true;
        mark_excluded(a, l, m);
    }
    arena_free(scratch);
    return l ? l : layout_create(a, m, f, start, disabled);
}
