/* Explores one tier, in generations of *batches*. A batch has seeds of one topology from one
 * source. They are fitted briefly, the best squad of them for longer, and the best few of those
 * compete for their topology's *elite*. Each generation goes to fewer topologies: those whose
 * elites lead. */
#include "runtime/design/constants.h"
#include "runtime/design/search.h"
#include "runtime/design/seeds.h"
#include "runtime/start/work.h"

#include <stdlib.h>
#include <string.h>

typedef struct topology_record {
    const contender *contender;
    trial_pool elite; /* with room for ELITE + 1 */
    trial_pool roots; /* exact on a few positions */
} topology_record;

typedef struct tier_search {
    search_tier *tier;
    const search_tier *smaller;
    topology_record *records; /* the leading first */
    int active, generation;
    int batches, rows; /* of each generation, and of each trial that a batch gives back */
    int entered;       /* trials that have competed */
    uint64_t key;
} tier_search;

/* A range of batches on its way through the two stages. */
typedef struct batch_range {
    const tier_search *search;
    uint64_t first;
    trial_pool *pools; /* [batches] */
    double *numbers;   /* the rows and draws of all the trials */
    int keep;
} batch_range;

static int draw_room(const tier_search *s) {
    return s->rows + DRAW_SPREADS + FIT_MOST_PLACES;
}

/* ---- Seeds ---- */

/* The better ones are drawn more often. */
static int draw_rank(random_state *random, int count) {
    const double uniform = random_uniform(random);
    return (int)(count * uniform * uniform);
}

static bool seed_by_growth(const tier_search *s, seed_source *source, const trial_pool *pool) {
    const trial_pool *all = &s->smaller->best;
    const fit_trial *parents[GROWTH_PARENTS];
    dyad_growth ways[GROWTH_PARENTS];
    int count = 0;
    for (int i = 0; i < all->count && i < GROWTH_CANDIDATES && count < GROWTH_PARENTS; i++)
        if (growth_find(&ways[count], pool->trials->contender, all->trials[i].contender))
            parents[count++] = &all->trials[i];
    for (int i = 0; count && i < pool->count; i++) {
        const int which = draw_rank(&source->random, count);
        seed_grown(source, &pool->trials[i], parents[which], &s->smaller->target, &ways[which]);
    }
    return count > 0;
}

static void seed_from_elite(arena *a, seed_source *source, const trial_pool *pool,
                            const trial_pool *elite, bool first_round) {
    const unsigned seeding = source->request->seeding;
    for (int i = 0; i < pool->count; i++) {
        const fit_trial *t = &pool->trials[i],
                        *parent = &elite->trials[draw_rank(&source->random, elite->count)];
        if (first_round && i < elite->count)
            seed_as(source, t, &elite->trials[i]);
        else if (seeding & SEEDS_COGNATES && i >= pool->count - COGNATE_SEEDS &&
                 seed_cognate(a, source, t, parent))
            continue;
        else if (seeding & SEEDS_VARIATION)
            seed_varied(source, t, parent);
        else
            seed_at_random(source, t);
    }
}

/* A topology's batches take the sources in turn. One that has nothing to give is passed over. */
static void seed_batch(arena *a, void *context, size_t index) {
    const batch_range *range = context;
    const tier_search *s = range->search;
    const design_request *r = s->tier->request;
    const int batch = (int)(range->first + index), round = batch / s->active;
    const topology_record *record = &s->records[batch % s->active];
    const trial_pool *pool = &range->pools[index];
    seed_source source = {r, &s->tier->target,
                          random_stream(engine_options(s->tier->engine)->seed,
                                        arena_format(a, "%d %d %d", record->contender->number,
                                                     s->generation, round))};
    for (int i = 0; i < pool->count; i++) {
        double *rows = range->numbers + (index * BATCH_SEEDS + (size_t)i) * draw_room(s);
        pool->trials[i] = (fit_trial){record->contender, rows, rows + s->rows, i};
    }
    const int turn = round % SOURCE_TURNS;
    /* Four links have so few dimensions that random seeds find more than variations do. */
    const bool inherits = r->seeding & (SEEDS_VARIATION | SEEDS_COGNATES) &&
                          (turn == 0 || (turn == 2 && record->contender->described.links > 4));
    if (record->elite.count && (round == 0 || inherits)) {
        seed_from_elite(a, &source, pool, &record->elite, round == 0);
        return;
    }
    const bool grows = s->smaller && r->seeding & SEEDS_GROWTH && turn == !!s->generation;
    if (grows && seed_by_growth(s, &source, pool))
        return;
    for (int i = 0; i < pool->count; i++) {
        const int root = round / 2 * BATCH_SEEDS + i;
        if (!s->generation && round % 2 && root < record->roots.count)
            seed_as(&source, &pool->trials[i], &record->roots.trials[root]);
        else
            seed_at_random(&source, &pool->trials[i]);
    }
}

/* ---- Fitting ---- */

/* Whether it is on its way to a linkage that the elite has already. */
static bool is_known(const fit_trial *t, const trial_pool *elite) {
    for (int i = 0; i < elite->count && trial_merit(&elite->trials[i]) < trial_merit(t); i++)
        if (trials_are_near_copies(&elite->trials[i], t))
            return true;
    return false;
}

/* A topology's first batch has the elite itself. */
static void cull_batch(arena *a, void *context, size_t index) {
    (void)a;
    const batch_range *range = context;
    trial_pool *pool = &range->pools[index];
    const tier_search *s = range->search;
    const int batch = (int)(range->first + index);
    for (int i = 0; batch >= s->active && i < pool->count; i++)
        if (is_known(&pool->trials[i], &s->records[batch % s->active].elite))
            pool->trials[i].rows[TRIAL_ERROR] = NO_FIT;
    pool_keep_best(pool, range->keep);
    for (int i = 0; i < pool->count; i++)
        trial_stiffen(&pool->trials[i], EXPLORING_STIFFNESS);
}

static void fit_range(arena *a, batch_range *range, int batches, const fit_stage *stage, int keep) {
    const search_tier *t = range->search->tier;
    trial_pool all = {NEW(a, fit_trial, batches * BATCH_SEEDS), 0};
    for (int b = 0; b < batches; b++)
        for (int i = 0; i < range->pools[b].count; i++)
            all.trials[all.count++] = range->pools[b].trials[i];
    fitter_run(a, t->fitter, stage, all.trials, all.count);
    range->keep = keep;
    parallel_for(a, engine_options(t->engine)->threads, (size_t)batches, cull_batch, range);
}

/* Places must be a few hundred times as exact as the best fit so far. */
static double tolerance_for(const tier_search *s) {
    const trial_pool *leading = &s->records[0].elite;
    const double error = leading->count ? sqrt(leading->trials[0].rows[TRIAL_ERROR]) : 1;
    return fmin(fmax(sqrt(error / 300), FINISHING_TOLERANCE), EXPLORING_TOLERANCE);
}

static void run_range(const tier_search *s, double *results, uint64_t first, int batches) {
    const search_tier *t = s->tier;
    arena *a = arena_child(t->arena);
    batch_range range = {s, first, NEW(a, trial_pool, batches),
                         .numbers = NEW(a, double, (size_t)batches *BATCH_SEEDS *draw_room(s))};
    for (int b = 0; b < batches; b++)
        range.pools[b] = (trial_pool){NEW(a, fit_trial, BATCH_SEEDS), BATCH_SEEDS};
    parallel_for(a, engine_options(t->engine)->threads, (size_t)batches, seed_batch, &range);
    const double each = EXPLORING_SHARE / GENERATIONS / s->batches;
    fit_stage stage = {&t->target,
                       fmax(t->request->transmission, DELICATE_TRANSMISSION),
                       SEED_DRAWS,
                       FIRST_EVALUATIONS,
                       FIRST_SAMPLES,
                       EXPLORING_STRIDE,
                       EXPLORING_TOLERANCE,
                       .name = t->name,
                       each * ((double)s->generation * s->batches + (double)first),
                       each * batches / 2};
    fit_range(a, &range, batches, &stage, SQUAD);
    stage.draws = 0;
    stage.transmission = t->request->transmission;
    stage.evaluations = SECOND_EVALUATIONS;
    stage.samples = SECOND_SAMPLES;
    stage.tolerance = tolerance_for(s);
    stage.done += stage.share;
    fit_range(a, &range, batches, &stage, BATCH_RESULTS);
    for (int i = 0; i < batches * BATCH_RESULTS; i++) {
        const trial_pool *pool = &range.pools[i / BATCH_RESULTS];
        if (i % BATCH_RESULTS < pool->count)
            memcpy(results + (size_t)i * s->rows, pool->trials[i % BATCH_RESULTS].rows,
                   (size_t)s->rows * sizeof *results);
    }
    arena_free(a);
}

static void fill_results(void *context, char *results, uint64_t first, uint64_t count) {
    const tier_search *s = context;
    for (uint64_t done = 0; done < count; done += MOST_BATCHES_AT_ONCE)
        run_range(s, (double *)results + done * BATCH_RESULTS * s->rows, first + done,
                  (int)(count - done < MOST_BATCHES_AT_ONCE ? count - done : MOST_BATCHES_AT_ONCE));
}

/* ---- Generations ---- */

/* The elite's spare trial takes the newcomer. One that is not there has no penalty. */
static void enter_trial(tier_search *s, topology_record *record, const double *rows) {
    trial_pool *elite = &record->elite;
    if (!(rows[TRIAL_PENALTY] > 0))
        return;
    fit_trial *spare = &elite->trials[elite->count++];
    if (!spare->rows)
        *spare = (fit_trial){record->contender, .rows = NEW(s->tier->arena, double, s->rows)};
    memcpy(spare->rows, rows, (size_t)s->rows * sizeof *rows);
    spare->number = s->entered++;
    pool_keep_best(elite, ELITE);
}

static int by_leader(const void *first, const void *second) {
    const topology_record *a = first, *b = second;
    const double one = a->elite.count ? trial_merit(a->elite.trials) : NO_FIT,
                 other = b->elite.count ? trial_merit(b->elite.trials) : NO_FIT;
    return one < other ? -1 : one > other ? 1 : a->contender->number - b->contender->number;
}

static void run_generation(tier_search *s) {
    search_tier *t = s->tier;
    arena *scratch = arena_child(t->arena);
    const size_t size = BATCH_RESULTS * (size_t)s->rows * sizeof(double);
    const double *results = (const double *)work_run(
        scratch,
        &(search_work){t->arena, t->engine, s->key, (uint64_t)s->batches, size, s, fill_results});
    s->key = work_key_with(s->key, results, size * (size_t)s->batches);
    for (int i = 0; i < s->batches * BATCH_RESULTS; i++)
        enter_trial(s, &s->records[i / BATCH_RESULTS % s->active], results + (size_t)i * s->rows);
    t->seeds += (uint64_t)s->batches * BATCH_SEEDS;
    arena_free(scratch);
    qsort(s->records, (size_t)t->contender_count, sizeof *s->records, by_leader);
}

/* Every topology gets at least one batch, however little the effort. */
static void plan_generation(tier_search *s) {
    const search_tier *t = s->tier;
    static const int budgets[] = {FOUR_BAR_BATCHES, SIX_BAR_BATCHES, EIGHT_BAR_BATCHES};
    const int loops = t->contenders->mechanism->loop_count, all = t->contender_count;
    const int budget = budgets[loops < (int)LENGTH(budgets) ? loops - 1 : (int)LENGTH(budgets) - 1];
    s->batches = (int)ceil(t->request->effort * fmin(budget, (double)all * TOPOLOGY_BATCHES));
    const double last = fmin(ceil(all / LEAST_FOCUS), LAST_TOPOLOGIES);
    const bool focused = t->request->seeding & SEEDS_FOCUS && s->records->elite.count;
    s->active =
        focused ? (int)lround(all * pow(last / all, s->generation / (GENERATIONS - 1.0))) : all;
    if (!s->generation && s->batches < all)
        s->batches = all;
}

void tier_explore(search_tier *t, const search_tier *smaller, root_seeder *roots) {
    arena *a = t->arena;
    const design_request *r = t->request;
    tier_search s = {t, smaller, .records = NEW(a, topology_record, t->contender_count)};
    s.key = work_key_with(engine_options(t->engine)->seed, t->contenders->described.name,
                          strlen(t->contenders->described.name));
    for (int i = 0; i < t->contender_count; i++) {
        const contender *c = &t->contenders[i];
        s.records[i] = (topology_record){c, .elite = {NEW(a, fit_trial, ELITE + 1), 0}};
        s.rows = trial_rows(c, &t->target) > s.rows ? trial_rows(c, &t->target) : s.rows;
        s.key = work_key_with(s.key, &c->layout, sizeof c->layout);
        s.key = work_key_with(s.key, c->held, sizeof c->held);
    }
    plan_generation(&s);
    for (int i = 0; r->seeding & SEEDS_ROOTS && i < t->contender_count; i++)
        s.records[i].roots =
            roots(a, t, &t->contenders[i], s.batches / t->contender_count / 2 * BATCH_SEEDS);
    for (; s.generation < GENERATIONS; s.generation++) {
        plan_generation(&s);
        run_generation(&s);
    }
    t->best.trials = NEW(a, fit_trial, t->contender_count * ELITE);
    /* A topology's elite may all lie along one valley, so each gives only its share. */
    const int share =
        (int)fmax(TOPOLOGY_FINALISTS, 2.0 * (FINALISTS + r->top) / t->contender_count);
    for (int i = 0; i < t->contender_count; i++)
        for (int k = 0; k < s.records[i].elite.count && k < share; k++)
            t->best.trials[t->best.count++] = s.records[i].elite.trials[k];
    pool_keep_best(&t->best, GROWTH_CANDIDATES + FINALISTS + 2 * r->top);
}
