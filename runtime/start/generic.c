/* Start roots by a total-degree or multihomogeneous homotopy, which reaches every component. Each
 * independent block is solved on its own. */
#include "runtime/start/search.h"

#include "compiler/homotopy/blocks.h"

/* Paths past which monodromy, which cannot tell if it will ever end, must be asked for. */
static const double ASTRONOMICAL = 1e24;

typedef struct piece {
    const family *family;
    const int *unknowns; /* NULL if it is the whole */
    int original;        /* the first piece with the same roots, which may be this one */
    start_plan plan;
} piece;

typedef struct pieces {
    int count;
    piece *items;
    double work;
} pieces;

static bool keeps_every_root(const piece *p) {
    return !p->family->exclusion_count && !p->family->pole_count;
}

static void check_plan(const start_search *s, const start_plan *plan) {
    const char *name = s->examiner->model->name;
    if (engine_options(s->engine)->method != LOCKSTEP_METHOD_AUTO)
        start_plan_require(s->arena, plan, name);
    else if (!s->expected && !(plan->paths <= ASTRONOMICAL))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "%s may have %s roots, and the limit is 10^24. If it has far fewer, give their "
                   "number with `expect N roots;`, or ask for the method monodromy",
                   name, start_plan_paths_text(s->arena, plan));
}

static pieces plan_pieces(const start_search *s) {
    arena *a = s->arena;
    const family *f = s->examiner->family;
    const lockstep_options *o = engine_options(s->engine);
    pieces all = {.count = 1};
    const family_block *blocks =
        f->squared || o->disabled & LOCKSTEP_NO_BLOCKS ? NULL : blocks_find(a, f, &all.count);
    all.items = NEW(a, piece, all.count);
    for (int k = 0; k < all.count; k++) {
        piece *p = &all.items[k];
        p->family = blocks && all.count > 1 ? blocks_family(a, f, &blocks[k]) : f;
        p->unknowns = blocks && all.count > 1 ? blocks[k].unknowns : NULL;
        int first = blocks ? blocks[k].original : k;
        p->original = keeps_every_root(p) && keeps_every_root(&all.items[first]) ? first : k;
        if (p->original != k)
            continue;
        p->plan = start_plan_choose(a, p->family, o->method);
        check_plan(s, &p->plan);
        all.work += p->plan.paths * (p->family->unknowns * p->family->unknowns + 30);
    }
    return all;
}

static instance_result solve_family(const start_search *s, const family *f, const start_plan *plan,
                                    const double complex *parameters) {
    return s->solve(s->arena, s->engine, host_programs_create(s->arena, f), plan,
                    &(instance){.parameters = parameters});
}

/* Every choice of one regular root from each set. */
static start_set multiply_out(const start_search *s, const pieces *all, const instance_result *sets,
                              const double complex *parameters) {
    const family *f = s->examiner->family;
    double count = 1;
    for (int k = 0; k < all->count; k++)
        count *= sets[k].count;
    if (count * f->unknowns > MOST_SET_VALUES)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "the system's %d independent blocks make %.3g roots, which is too many; solve "
                   "the blocks as separate systems",
                   all->count, count);
    start_set product = {(int)count, COPY(s->arena, parameters, f->parameters),
                         NEW(s->arena, double complex, count * f->unknowns)};
    for (int r = 0; r < product.count; r++)
        for (int k = all->count - 1, rest = r; k >= 0 && sets[k].count; rest /= sets[k--].count) {
            const piece *p = &all->items[k];
            size_t size = (size_t)p->family->unknowns, chosen = (size_t)(rest % sets[k].count);
            for (size_t i = 0; i < size; i++)
                product
                    .roots[(size_t)r * f->unknowns + (p->unknowns ? (size_t)p->unknowns[i] : i)] =
                    sets[k].values[chosen * size + i];
        }
    return product;
}

static void keep_regular(instance_result *set, int size, start_report *report) {
    int kept = 0;
    for (int r = 0; r < set->count; r++) {
        for (int i = 0; i < size; i++)
            set->values[(size_t)kept * size + i] = set->values[(size_t)r * size + i];
        kept += set->roots[r].kind == LOCKSTEP_REGULAR;
    }
    report->flaw = kept < set->count ? FLAW_SINGULAR : report->flaw;
    set->count = kept;
}

static start_set solve_pieces(const start_search *s, const pieces *all,
                              const double complex *parameters, bool exclude,
                              start_report *report) {
    *report = (start_report){.method = LOCKSTEP_METHOD_TOTAL_DEGREE, .blocks = all->count};
    instance_result *sets = NEW(s->arena, instance_result, all->count);
    for (int k = 0; k < all->count; k++) {
        const piece *p = &all->items[k];
        sets[k] = sets[p->original];
        if (p->original != k)
            continue;
        family *f = COPY(s->arena, p->family, 1);
        f->exclusion_count = exclude ? f->exclusion_count : 0;
        sets[k] = solve_family(s, f, &p->plan, parameters);
        keep_regular(&sets[k], f->unknowns, report);
        report->paths += sets[k].paths;
        report->failed += sets[k].failed;
        if (p->plan.method == LOCKSTEP_METHOD_MULTIHOMOGENEOUS)
            report->method = LOCKSTEP_METHOD_MULTIHOMOGENEOUS;
    }
    return multiply_out(s, all, sets, parameters);
}

/* A root that the last round can tell from its neighbours, but the pool cannot, is also too hard
 * for the first rounds. */
static pool *solve_generic(start_search *s, const pieces *all) {
    const start_set found = solve_pieces(s, all, search_parameters(s, 1, 1), true, &s->report);
    pool *p = pool_create(s->arena, s->examiner, found.parameters,
                          examiner_scales(s->arena, s->examiner, &found),
                          engine_options(s->engine)->threads);
    admission *report = NEW(s->arena, admission, found.count);
    pool_admit(p, found.roots, found.count, POOL_NEAR, report);
    for (int k = 0; k < found.count; k++)
        if (report[k].repeated || report[k].standing == STANDING_SINGULAR ||
            report[k].standing == STANDING_NO_ROOT)
            s->report.flaw = FLAW_SINGULAR;
    return p;
}

/* Whether the squared-up system has roots that fail the equations as written. Special members can
 * satisfy those, as x (x - 1) = x (x - k) = 0 does at k = 1, and no start root leads there. */
static bool has_spare_roots(const start_search *s, const piece *whole, const pool *p) {
    family *f = COPY(s->arena, whole->family, 1);
    f->squared = false;
    f->checks = f->equations;
    f->check_count = f->unknowns;
    return solve_family(s, f, &whole->plan, p->parameters).count > p->table->count;
}

/* Monodromy makes good the paths that failed. It runs on the host here, like the rest, so that the
 * result is the same whatever the device. */
static pool *improve(start_search *s, pool *p) {
    bool short_of_roots = s->report.failed || (uint64_t)p->table->count < s->expected;
    if (!p->table->count || (!short_of_roots && p->hardness <= POOL_EASY))
        return p;
    engine *loud = s->engine;
    s->engine = engine_quiet(s->arena, loud, p->threads);
    p = short_of_roots ? monodromy_roots(s, p) : monodromy_settle(s, p);
    s->engine = loud;
    return p;
}

pool *ab_initio_roots(start_search *s, double limit) {
    const family *f = s->examiner->family;
    const lockstep_options *o = engine_options(s->engine);
    const pieces all = plan_pieces(s);
    if (o->method == LOCKSTEP_METHOD_AUTO && all.work > limit)
        return NULL;
    pool *p = solve_generic(s, &all);
    /* A flaw makes every later instance slow, so rule out bad luck with the parameters. */
    if (s->report.flaw)
        p = solve_generic(s, &all);
    if (!s->report.flaw && f->squared && has_spare_roots(s, all.items, p))
        s->report.flaw = FLAW_SPARE;
    if (!s->report.flaw || s->examiner->model->task.positions)
        p = improve(s, p);
    if (o->disabled & LOCKSTEP_NO_EXCLUSIONS && f->exclusion_count) {
        const start_set every = solve_pieces(s, &all, p->parameters, false, &(start_report){0});
        p->keeps_excluded = true;
        pool_admit(p, every.roots, every.count, POOL_NEAR, NULL);
    }
    return p;
}
