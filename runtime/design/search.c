/* Gives out the work. Linkages with the same number of links form a *tier*, which has a budget of
 * its own. In each generation, random draws are screened and then fitted in stages, and the next
 * generation's draws go to the topologies that did best. */
#include "runtime/design/search.h"

#include "runtime/design/constants.h"
#include "runtime/kernels/design/trials.h"

#include <stdlib.h>
#include <string.h>

typedef struct trial_pool {
    fit_trial *trials;
    int count;
} trial_pool;

typedef struct search_tier {
    arena *arena;
    engine *engine;
    const design_request *request;
    int links, contender_count, draws; /* in each generation */
    const contender **contenders;      /* those that are still drawn */
    int generation;
    trial_pool kept;
} search_tier;

/* What the threads of one stage share. */
typedef struct stage_work {
    const search_tier *tier;
    trial_pool pool;
    int *firsts, batches; /* [batches + 1]: where each begins in the pool */
    int evaluations;
    double penalty;
    found_design *found; /* [trials]; its contender is NULL if the trial fails its simulation */
} stage_work;

static int by_cost(const void *first, const void *second) {
    const fit_trial *a = first, *b = second;
    const double one = a->rows[TRIAL_COST], other = b->rows[TRIAL_COST];
    return one < other ? -1 : one > other ? 1 : a->number - b->number;
}

static int by_contender(const void *first, const void *second) {
    const fit_trial *a = first, *b = second;
    return a->contender == b->contender ? by_cost(a, b) : a->contender < b->contender ? -1 : 1;
}

static void pool_sort(trial_pool *p, int (*compare)(const void *, const void *)) {
    if (p->count)
        qsort(p->trials, (size_t)p->count, sizeof *p->trials, compare);
}

static void pool_keep_best(trial_pool *p, int most) {
    pool_sort(p, by_cost);
    int kept = 0;
    while (kept < p->count && kept < most && p->trials[kept].rows[TRIAL_COST] < NO_FIT)
        kept++;
    p->count = kept;
}

static void run_batches(arena *a, stage_work *w, void (*body)(arena *, void *, size_t)) {
    parallel_for(a, engine_options(w->tier->engine)->threads, (size_t)w->batches, body, w);
}

static void report_progress(arena *a, const search_tier *t) {
    engine_progress(a, t->engine, t->links == 4 ? "fitting four-bars" : "fitting six-bars",
                    (uint64_t)t->generation, GENERATIONS + 1);
}

/* ---- Seeds ---- */

static void screen_batch(arena *a, void *context, size_t batch) {
    const stage_work *w = context;
    const design_request *r = w->tier->request;
    const fit_trial *seeds = w->pool.trials + batch * TRIAL_LANES;
    const int rows = trial_rows(r, seeds->contender);
    report_progress(a, w->tier);
    random_state random =
        random_stream(engine_options(w->tier->engine)->seed,
                      arena_format(a, "%s %d", seeds->contender->described.name, seeds->number));
    trial_pool draws = {NEW(a, fit_trial, BATCH_DRAWS), BATCH_DRAWS};
    for (int i = 0; i < BATCH_DRAWS; i++) {
        draws.trials[i] = (fit_trial){seeds->contender, NEW(a, double, rows), i};
        trial_draw(r, &draws.trials[i], &random);
    }
    trials_run(a, r, draws.trials, BATCH_DRAWS, 0, SCREEN_PENALTY);
    pool_sort(&draws, by_cost);
    for (int i = 0; i < TRIAL_LANES; i++)
        memcpy(seeds[i].rows, draws.trials[i].rows, (size_t)rows * sizeof(double));
}

static trial_pool draw_seeds(arena *a, const search_tier *t) {
    stage_work w = {t, .batches = t->draws / BATCH_DRAWS};
    w.pool.count = w.batches * TRIAL_LANES;
    w.pool.trials = NEW(a, fit_trial, w.pool.count);
    for (int i = 0; i < w.pool.count; i++) {
        const contender *c = t->contenders[i / TRIAL_LANES % t->contender_count];
        w.pool.trials[i] = (fit_trial){c, NEW(a, double, trial_rows(t->request, c)),
                                       t->generation * w.pool.count + i};
    }
    run_batches(a, &w, screen_batch);
    return w.pool;
}

/* ---- Fitting ---- */

static void fit_batch(arena *a, void *context, size_t batch) {
    const stage_work *w = context;
    report_progress(a, w->tier);
    trials_run(a, w->tier->request, w->pool.trials + w->firsts[batch],
               w->firsts[batch + 1] - w->firsts[batch], w->evaluations, w->penalty);
}

/* Fits the best `most` further, and leaves them in order. */
static void fit_stage(arena *a, const search_tier *t, trial_pool *pool, int most, int evaluations,
                      double penalty) {
    pool_keep_best(pool, most);
    pool_sort(pool, by_contender);
    stage_work w = {t, *pool, NEW(a, int, pool->count + 1), .evaluations = evaluations,
                    .penalty = penalty};
    for (int i = 0; i < pool->count; i++) {
        double *damping = &pool->trials[i].rows[TRIAL_DAMPING];
        *damping = fmax(*damping, LEAST_RESUMED_DAMPING);
        if (!i || pool->trials[i].contender != pool->trials[i - 1].contender ||
            i - w.firsts[w.batches - 1] == BATCH_TRIALS)
            w.firsts[w.batches++] = i;
    }
    w.firsts[w.batches] = pool->count;
    run_batches(a, &w, fit_batch);
    pool_keep_best(pool, most);
}

/* Keeps the topologies whose best trials lead. If there is no trial yet, it keeps them all. */
static void cull_contenders(search_tier *t) {
    const int wanted = (t->contender_count + TOPOLOGY_CULL - 1) / TOPOLOGY_CULL;
    int placed = 0;
    pool_sort(&t->kept, by_cost);
    for (int i = 0; i < t->kept.count && placed < wanted; i++)
        for (int c = placed; c < t->contender_count; c++)
            if (t->contenders[c] == t->kept.trials[i].contender) {
                t->contenders[c] = t->contenders[placed];
                t->contenders[placed++] = t->kept.trials[i].contender;
                break;
            }
    t->contender_count = placed ? wanted : t->contender_count;
}

static void run_generation(search_tier *t) {
    arena *scratch = arena_child(t->arena);
    trial_pool pool = draw_seeds(scratch, t);
    const int seeds = pool.count;
    fit_stage(scratch, t, &pool, seeds, FIRST_EVALUATIONS, FIRST_PENALTY);
    fit_stage(scratch, t, &pool, seeds / STAGE_CULL, SECOND_EVALUATIONS, SECOND_PENALTY);
    for (int i = 0; i < pool.count; i++) {
        fit_trial own = pool.trials[i];
        own.rows = COPY(t->arena, own.rows, trial_rows(t->request, own.contender));
        *APPEND(t->arena, t->kept.trials, t->kept.count) = own;
    }
    arena_free(scratch);
    cull_contenders(t);
}

/* ---- The answer ---- */

/* Many trials end at one linkage, and only the best of those is worth finishing. */
static void choose_finalists(search_tier *t, int most) {
    int count = 0;
    pool_sort(&t->kept, by_cost);
    for (int i = 0; i < t->kept.count && count < most; i++) {
        int same = 0;
        while (same < count && !trials_are_near_copies(&t->kept.trials[same], &t->kept.trials[i]))
            same++;
        if (same == count)
            t->kept.trials[count++] = t->kept.trials[i];
    }
    t->kept.count = count;
}

static void simulate_one(arena *a, void *context, size_t i) {
    const stage_work *w = context;
    if (!trial_simulate(a, w->tier->request, &w->pool.trials[i], &w->found[i]))
        w->found[i].contender = NULL;
}

/* Appends the tier's designs. */
static void finish_tier(search_tier *t, found_design **designs, int *count) {
    arena *a = t->arena;
    const int most = FINALISTS * t->request->effort + t->request->top;
    choose_finalists(t, most);
    fit_stage(a, t, &t->kept, most, LAST_EVALUATIONS, THIRD_PENALTY);
    fit_stage(a, t, &t->kept, most, LAST_EVALUATIONS, LAST_PENALTY);
    trial_pool leaders = t->kept;
    fit_stage(a, t, &leaders, TRIAL_LANES, LEADER_EVALUATIONS, LAST_PENALTY);
    pool_sort(&t->kept, by_cost);
    stage_work w = {t, t->kept, .batches = t->kept.count,
                    .found = NEW(a, found_design, t->kept.count)};
    run_batches(a, &w, simulate_one);
    const int before = *count;
    for (int i = 0; i < t->kept.count; i++) {
        bool fresh = w.found[i].contender != NULL;
        for (int j = 0; fresh && j < i; j++)
            fresh = !w.found[j].contender ||
                    !trials_are_near_copies(&t->kept.trials[j], &t->kept.trials[i]);
        if (fresh)
            *APPEND(a, *designs, *count) = w.found[i];
    }
    engine_note(
        t->engine, false,
        "%d links: %d linkages drawn, and %d fitted to the end, of which %d differ and pass "
        "their simulation",
        t->links, t->draws * GENERATIONS, t->kept.count, *count - before);
}

static int by_score(const void *first, const void *second) {
    const found_design *a = first, *b = second;
    const lockstep_topology *one = &a->contender->described, *other = &b->contender->described;
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    if (one->links != other->links)
        return one->links - other->links;
    return one->sliders != other->sliders ? one->sliders - other->sliders : a->number - b->number;
}

/* Inputs and outputs are angles, so topologies in which either slides are left out. */
static search_tier tier_create(arena *a, engine *e, const design_request *r, int links) {
    int count;
    const atlas_entry *entries = atlas_list(a, r->target.kind, links, r->sliders, &count);
    search_tier t = {a,
                     e,
                     r,
                     links,
                     .contenders = NEW(a, const contender *, count),
                     .draws = r->effort * (links == 4 ? FOUR_BAR_DRAWS : SIX_BAR_DRAWS)};
    contender *all = NEW(a, contender, count);
    for (int i = 0; i < count; i++)
        if (entries[i].links == links && entries[i].joints[0][1] == ATLAS_PIN &&
            entries[i].joints[0][entries[i].output] != ATLAS_SLIDER) {
            report_progress(a, &t);
            all[i] = contender_create(a, &entries[i], r->target.kind);
            t.contenders[t.contender_count++] = &all[i];
        }
    t.draws = (int)fmax(t.draws, t.contender_count * BATCH_DRAWS);
    for (int i = 0; i < count; i++)
        if (all[i].mechanism)
            contender_load(a, e, &all[i], (double)t.draws / t.contender_count);
    return t;
}

const found_design *design_search(arena *a, engine *e, const design_request *r, int *count) {
    found_design *designs = NULL;
    *count = 0;
    for (int links = 4; links <= r->links; links += 2) {
        search_tier t = tier_create(a, e, r, links);
        for (; t.contender_count && t.generation < GENERATIONS; t.generation++)
            run_generation(&t);
        finish_tier(&t, &designs, count);
    }
    if (designs)
        qsort(designs, (size_t)*count, sizeof *designs, by_score);
    *count = *count < r->top ? *count : r->top;
    return designs;
}
