/* Divides each part of a layout into stages, and finds their start roots. No result rests on these
 * being all there: see staged.h. */
#include "runtime/job/stages.h"

#include "compiler/homotopy/blocks.h"
#include "compiler/homotopy/triangular.h"
#include "runtime/kernels/track/constants.h"
#include "runtime/numeric/root_set.h"
#include "runtime/track/paths.h"
#include "support/random.h"

#include <string.h>

typedef struct stage_search {
    arena *arena, *scratch;
    engine *engine;
    const family *family;
    triangular_form form;
    start_set whole; /* with its unknowns in the order of the form */
    const double *sizes;
} stage_search;

/* The start roots as far as the first so many unknowns, which end a block. */
typedef struct stage_cut {
    int unknowns, roots;
    int *root_of; /* [whole roots] */
} stage_cut;

/* ---- Where the stages end ---- */

/* It has no roots unless each is part of equally many whole ones. */
static stage_cut cut_after(const stage_search *s, int unknowns) {
    const int count = s->whole.count;
    root_set *seen = root_set_create(s->scratch, unknowns, s->sizes);
    stage_cut cut = {unknowns, 0, NEW(s->scratch, int, count)};
    int *shares = NEW(s->scratch, int, count);
    for (int k = 0; k < count; k++) {
        cut.root_of[k] = root_set_insert(seen, s->whole.roots + (size_t)k * s->family->unknowns);
        shares[cut.root_of[k]]++;
    }
    bool even = true;
    for (int k = 0; k < seen->count; k++)
        even &= shares[k] == shares[0];
    cut.roots = even ? seen->count : 0;
    return cut;
}

/* A block that adds no roots joins the stage before it. The first cut is before any unknown, and
 * the last after all. Returns the number of stages. */
static int choose_cuts(const stage_search *s, stage_cut cuts[MOST_STAGES + 1]) {
    int count = 0;
    cuts[0] = (stage_cut){0, 1, NEW(s->scratch, int, s->whole.count)};
    for (int b = 0; b < s->form.block_count; b++) {
        const stage_cut cut = cut_after(s, s->form.ends[b]);
        if (!cut.roots)
            continue;
        count += !count || (cut.roots > cuts[count].roots && count < MOST_STAGES);
        cuts[count] = cut;
    }
    return count;
}

/* ---- The start roots of a stage ---- */

/* The stage's roots that go with one root of the earlier stages. */
static start_set roots_over(arena *a, const stage_search *s, const stage_cut *cuts, int earlier) {
    const int known = cuts[0].unknowns, n = cuts[1].unknowns - known, own = s->family->parameters;
    start_set set = {0, NEW(a, double complex, own + known),
                     NEW(a, double complex, (size_t)(cuts[1].roots / cuts[0].roots) * n)};
    memcpy(set.parameters, s->whole.parameters, (size_t)own * sizeof *set.parameters);
    for (int k = 0, next = 0; k < s->whole.count; k++) {
        const double complex *root = s->whole.roots + (size_t)k * s->family->unknowns;
        /* The roots of a cut are numbered in the order in which they first appear. */
        if (cuts[1].root_of[k] != next)
            continue;
        next++;
        if (cuts[0].root_of[k] != earlier || set.count == cuts[1].roots / cuts[0].roots)
            continue;
        memcpy(set.parameters + own, root, (size_t)known * sizeof *root);
        memcpy(set.roots + (size_t)set.count++ * n, root + known, (size_t)n * sizeof *root);
    }
    return set;
}

static double complex *turned(arena *a, const double complex *values, int count, random_state *r) {
    double complex *result = COPY(a, values, count);
    for (int k = 0; k < count; k++)
        result[k] *= random_phase(r);
    return result;
}

/* Those of the roots that get to the other parameters. */
static start_set moved_to(arena *a, paths *p, const start_set *from, double complex *to, size_t n) {
    start_set moved = {0, to, NEW(a, double complex, from->count *n)};
    uint8_t *statuses = NEW(a, uint8_t, from->count);
    paths_track(p, moved.roots, statuses, from, to, 1);
    for (int k = 0; k < from->count; k++)
        if (statuses[k] == PATH_REGULAR)
            memmove(moved.roots + moved.count++ * n, moved.roots + k * n, n * sizeof *moved.roots);
    return moved;
}

/* Brings the known roots to generic parameters, by way of one random point after another, until
 * that finds no more. The set is empty if they are too many for the stage to pay. */
static start_set generic_roots_of(const stage_search *s, const family_stage *stage,
                                  const stage_cut *cuts) {
    arena *a = arena_child(s->scratch);
    const family *f = stage->family;
    const size_t n = (size_t)f->unknowns;
    const double *sizes = s->sizes + cuts[0].unknowns;
    const int most = STAGE_EXTRA_ROOTS + STAGE_GROWTH * stage->kept;
    const start_set first = roots_over(a, s, cuts, 0);
    paths *p = paths_open(a, s->engine,
                          &(paths_plan){f, .scales = sizes, .one_off = true,
                                        .paths = STAGE_IDLE_PATHS + STAGE_IDLE_TRIPS * 2.0 * most});
    random_state r = random_stream(engine_options(s->engine)->seed, "stage");
    double complex *base = turned(s->arena, first.parameters, f->parameters, &r);
    root_set *found = root_set_create(a, f->unknowns, sizes);
    for (int trip = 0, idle = 0;
         (idle < STAGE_IDLE_TRIPS || idle * stage->kept < STAGE_IDLE_PATHS) && found->count <= most;
         trip++) {
        start_set set = roots_over(a, s, cuts, trip % stage->earlier_roots);
        set = moved_to(a, p, &set, turned(a, first.parameters, f->parameters, &r), n);
        set = moved_to(a, p, &set, base, n);
        const int before = found->count;
        for (int k = 0; k < set.count; k++)
            root_set_insert(found, set.roots + k * n);
        idle = found->count > before ? 0 : idle + 1;
    }
    const int count = found->count >= stage->kept && found->count <= most ? found->count : 0;
    const start_set result = {count, base, COPY(s->arena, found->points, count * n)};
    arena_free(a);
    return result;
}

/* The stage between two cuts. */
static family_stage stage_between(const stage_search *s, const stage_cut *cuts) {
    const int known = cuts[0].unknowns;
    const family_block block = {cuts[1].unknowns - known, s->form.equations + known,
                                s->form.unknowns + known, 0};
    family_stage stage = {blocks_family_after(s->arena, s->family, &block, s->form.unknowns, known),
                          cuts[0].roots, .kept = cuts[1].roots / cuts[0].roots};
    stage.start = known ? generic_roots_of(s, &stage, cuts) : roots_over(s->arena, s, cuts, 0);
    return stage;
}

/* ---- The chain ---- */

/* Returns false if an unknown is zero in a start root, which the kernels take to hold for the end
 * of the same number. The stages give the ends in another order. */
static bool reorder_roots(stage_search *s, const start_set *start) {
    const size_t n = (size_t)s->family->unknowns, values = (size_t)start->count * n;
    s->whole =
        (start_set){start->count, start->parameters, NEW(s->scratch, double complex, values)};
    for (size_t k = 0; k < values; k++)
        s->whole.roots[k] = start->roots[k - k % n + (size_t)s->form.unknowns[k % n]];
    s->sizes = tracker_scales(s->scratch, &s->whole, (int)n);
    bool zero = false;
    for (size_t k = 0; k < values; k++)
        zero |= cabs(s->whole.roots[k]) < LEAST_SCALE_SHARE * s->sizes[k % n];
    return !zero;
}

static stage_chain chain_of(stage_search *s, const start_set *start) {
    s->form = triangular_find(s->arena, s->family);
    if (s->form.block_count < 2 || !reorder_roots(s, start))
        return (stage_chain){0};
    stage_cut cuts[MOST_STAGES + 1];
    stage_chain c = {choose_cuts(s, cuts), .order = s->form.unknowns};
    if (cuts[c.count].unknowns < s->family->unknowns || cuts[c.count].roots < start->count)
        return (stage_chain){0};
    /* A stage without start roots joins the one before it. */
    for (int k = 0; k < c.count && c.count > 1;) {
        c.stages[k] = stage_between(s, cuts + k);
        if (c.stages[k].start.count) {
            k++;
            continue;
        }
        memmove(cuts + k, cuts + k + 1, (size_t)(c.count-- - k) * sizeof *cuts);
        k--;
    }
    return c.count > 1 ? c : (stage_chain){0};
}

static void compile_chain(solver_core *solver, stage_chain *c, int part) {
    double work = 0;
    for (family_stage *stage = c->stages; stage < c->stages + c->count; stage++) {
        const int paths = stage->earlier_roots * stage->start.count;
        stage->programs =
            tracker_compile(solver->arena, solver->engine, stage->family, &stage->start,
                            engine_options(solver->engine)->disabled, NULL);
        c->paths += paths;
        work += tracker_work(&stage->programs, paths, 0);
    }
    c->promising =
        c->count && work < STAGED_SHARE * tracker_work(&solver_programs(solver)->programs[part],
                                                       solver->layout->parts[part].start.count, 0);
}

/* Whether the roots of a part may stand in any order. They may not if a root's place says which of
 * its images it is, or with which roots of other blocks it goes. */
static bool takes_any_order(const layout *l) {
    double combinations = 1;
    for (int b = 0; b < l->block_count; b++)
        combinations *= l->parts[l->blocks[b].part].start.count;
    return combinations == l->candidate_count && l->distinct_count == l->candidate_count &&
           l->screened && !l->zeros && !l->missing && !l->family->squared;
}

const stage_chain *solver_stages(solver_core *solver) {
    if (solver->stages)
        return solver->stages;
    const layout *l = solver_programs(solver)->layout;
    stage_chain *chains = NEW(solver->arena, stage_chain, l->part_count);
    if (engine_options(solver->engine)->disabled & LOCKSTEP_NO_BLOCKS || !takes_any_order(l))
        return solver->stages = chains;
    const double began = engine_clock(), compiled = engine_compiling(solver->engine, 0);
    for (int part = 0; part < l->part_count; part++) {
        stage_search s = {solver->arena, arena_child(solver->call), solver->engine,
                          .family = l->parts[part].family};
        chains[part] = chain_of(&s, &l->parts[part].start);
        compile_chain(solver, &chains[part], part);
        arena_free(s.scratch);
    }
    solver->start_seconds +=
        engine_clock() - began - (engine_compiling(solver->engine, 0) - compiled);
    return solver->stages = chains;
}
