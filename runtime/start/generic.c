/* Start roots by a total-degree or multihomogeneous homotopy, which reaches every component. Each
 * independent block is solved on its own. */
#include "runtime/start/search.h"

#include "compiler/homotopy/blocks.h"
#include "runtime/start/constants.h"
#include "runtime/start/delicate.h"

/* An independent block of the family, or the whole of it. */
typedef struct subsystem {
    const family *family;
    const int *unknowns; /* NULL if it is the whole */
    int original;        /* the first subsystem with the same roots, which may be this one */
    start_plan plan;
} subsystem;

typedef struct subsystem_list {
    int count;
    subsystem *items;
    double work;
} subsystem_list;

static bool keeps_every_root(const subsystem *p) {
    return !p->family->exclusion_count && !p->family->pole_count;
}

static void check_plan(const start_search *s, const start_plan *plan) {
    const char *name = s->programs->model->name;
    if (engine_options(s->engine)->method != LOCKSTEP_METHOD_AUTO)
        start_plan_require(s->arena, plan, name);
    else if (!s->expected && !(plan->paths <= MOST_BEZOUT_FOR_AUTO))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "%s may have %s roots, and the limit is 10^24. If it has far fewer, give their "
                   "number with `expect N roots;`, or ask for the method monodromy",
                   name, start_plan_paths_text(s->arena, plan));
}

static subsystem_list plan_subsystems(const start_search *s, double limit) {
    arena *a = s->arena;
    const family *f = s->programs->family;
    const lockstep_options *o = engine_options(s->engine);
    subsystem_list all = {.count = 1};
    const family_block *blocks =
        f->squared || o->disabled & LOCKSTEP_NO_BLOCKS ? NULL : blocks_find(a, f, &all.count);
    all.items = NEW(a, subsystem, all.count);
    for (int k = 0; k < all.count; k++) {
        subsystem *p = &all.items[k];
        p->family = blocks && all.count > 1 ? blocks_family(a, f, &blocks[k]) : f;
        p->unknowns = blocks && all.count > 1 ? blocks[k].unknowns : NULL;
        int first = blocks ? blocks[k].original : k;
        p->original = keeps_every_root(p) && keeps_every_root(&all.items[first]) ? first : k;
        if (p->original != k)
            continue;
        const int each = ab_initio_path_work(p->family);
        p->plan = start_plan_within(a, s->engine, p->family, o->method, limit / each);
        check_plan(s, &p->plan);
        all.work += p->plan.paths * each;
    }
    return all;
}

static instance_result solve_family(const start_search *s, const family *f, const start_plan *plan,
                                    const double complex *parameters) {
    return s->solve(s->arena, s->engine, host_programs_create(s->arena, f), plan,
                    &(instance){.parameters = parameters, .is_drawn = true});
}

/* Every choice of one regular root from each set. */
static start_set cartesian_product(const start_search *s, const subsystem_list *all,
                                   const instance_result *sets, const double complex *parameters) {
    const family *f = s->programs->family;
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
            const subsystem *p = &all->items[k];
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
    report->degeneracy = kept < set->count ? GENERIC_SINGULAR : report->degeneracy;
    set->count = kept;
}

static start_set solve_subsystems(const start_search *s, const subsystem_list *all,
                                  const double complex *parameters, bool exclude,
                                  start_report *report) {
    *report = (start_report){.method = LOCKSTEP_METHOD_TOTAL_DEGREE, .blocks = all->count};
    instance_result *sets = NEW(s->arena, instance_result, all->count);
    for (int k = 0; k < all->count; k++) {
        const subsystem *p = &all->items[k];
        sets[k] = sets[p->original];
        if (p->original != k)
            continue;
        family *f = COPY(s->arena, p->family, 1);
        f->exclusion_count = exclude ? f->exclusion_count : 0;
        sets[k] = solve_family(s, f, &p->plan, parameters);
        keep_regular(&sets[k], f->unknowns, report);
        report->paths += sets[k].paths;
        report->failed += sets[k].failed;
        /* The bases are listed from the strongest. */
        report->basis = (int)sets[k].basis > report->basis ? (int)sets[k].basis : report->basis;
        if ((int32_t)p->plan.method > report->method)
            report->method = p->plan.method;
    }
    return cartesian_product(s, all, sets, parameters);
}

/* Solves at random parameters. A root that doubles cannot tell from another, from a pole or from an
 * exclusion is lost to the set, since the device could not start a path from it. */
static fibre *solve_generic(start_search *s, const subsystem_list *all) {
    const start_set found = solve_subsystems(s, all, search_parameters(s, 1), true, &s->report);
    fibre *p = fibre_create_for(s->arena, s->programs, &found, engine_options(s->engine)->threads);
    point_report *report = NEW(s->arena, point_report, found.count);
    fibre_add(p, found.roots, found.count, PATH_END_MOST_MOVED, report);
    fibre_add_delicate(p, found.roots, found.count, PATH_END_MOST_MOVED, report);
    for (int k = 0; k < found.count; k++) {
        /* An exclusion or a pole that spans several blocks is tested here for the first time. */
        const bool rejected = report[k].kind == POINT_EXCLUDED || report[k].kind == POINT_UNWANTED;
        if (rejected && all->count > 1) {
            s->report.basis = LOCKSTEP_BASIS_PATHS;
        } else if (report[k].repeated || report[k].kind != POINT_REGULAR) {
            s->report.degeneracy = GENERIC_SINGULAR;
            s->report.failed++;
        }
    }
    return p;
}

/* Whether the squared-up system has roots that fail the equations as written. Special members can
 * satisfy those, as x (x - 1) = x (x - k) = 0 does at k = 1, and no start root leads there. */
static bool has_extraneous_roots(const start_search *s, const subsystem *whole, const fibre *p) {
    family *f = COPY(s->arena, whole->family, 1);
    f->squared = false;
    f->checks = f->equations;
    f->check_count = f->unknowns;
    const instance_result all = solve_family(s, f, &whole->plan, p->parameters);
    return all.failed || all.count > p->roots->count;
}

/* Monodromy makes good the paths that failed, and ill-conditioned roots move to a better base
 * point. Both run on the CPU, so that their result is the same whatever the device. Both work in
 * double precision, and would lose delicate roots. */
static fibre *improve(start_search *s, fibre *p) {
    bool short_of_roots = s->report.failed || (uint64_t)p->roots->count < s->expected;
    if (!p->roots->count || p->delicate ||
        (!short_of_roots && p->condition <= FIBRE_GOOD_CONDITION))
        return p;
    engine *own = s->engine;
    s->engine = engine_quiet(s->arena, own, p->threads);
    const int before = p->roots->count;
    p = short_of_roots ? monodromy_roots(s, p) : monodromy_choose_base(s, p);
    s->report.failed -= (uint64_t)fmin((double)s->report.failed, p->roots->count - before);
    s->engine = own;
    return p;
}

fibre *ab_initio_roots(start_search *s, double limit) {
    const family *f = s->programs->family;
    const lockstep_options *o = engine_options(s->engine);
    const subsystem_list all = plan_subsystems(s, limit);
    if (o->method == LOCKSTEP_METHOD_AUTO && all.work > limit)
        return NULL;
    fibre *p = solve_generic(s, &all);
    /* A degeneracy makes every later instance slow, so rule out bad luck with the parameters. */
    if (s->report.degeneracy)
        p = solve_generic(s, &all);
    if (!s->report.degeneracy && f->squared && has_extraneous_roots(s, all.items, p))
        s->report.degeneracy = GENERIC_OVERDETERMINED;
    if (!s->report.degeneracy || s->programs->model->task.positions)
        p = improve(s, p);
    if (o->disabled & LOCKSTEP_NO_EXCLUSIONS && f->exclusion_count) {
        const start_set every = solve_subsystems(s, &all, p->parameters, false, &(start_report){0});
        p->keeps_excluded = true;
        fibre_add(p, every.roots, every.count, PATH_END_MOST_MOVED, NULL);
    }
    return p;
}
