/* Fits a tier's best trials to the whole task, brings them within their limits, and simulates them.
 */
#include "runtime/design/constants.h"
#include "runtime/design/search.h"
#include "runtime/design/seeds.h"

#include <string.h>

typedef struct tier_finishing {
    const search_tier *tier;
    fit_stage stage;
    search_outcome *outcome;
    tier_counts *counts;
    trial_pool passed; /* their simulation */
} tier_finishing;

static fit_trial copy_of(arena *a, const fit_trial *t, const design_target *from,
                         const design_target *to) {
    const fit_trial copy = {t->contender, NEW(a, double, trial_rows(t->contender, to)),
                            .number = t->number};
    memcpy(copy.rows, t->rows, TRIAL_SHARES(t->contender->dimensions) * sizeof *t->rows);
    shares_transfer(&copy, to, t, from);
    return copy;
}

static void run_stage(tier_finishing *f, trial_pool pool, int evaluations, int samples) {
    f->stage.evaluations = evaluations;
    f->stage.samples = samples;
    f->stage.done += f->stage.share;
    f->stage.share = (1 - f->stage.done) / 8;
    pool_sort_by_contender(&pool);
    fitter_run(f->tier->arena, f->tier->fitter, &f->stage, pool.trials, pool.count);
}

/* A penalty lets a limit be passed a little, so it is raised for the trials that pass one by more
 * than is kept in hand. Those that can do no better are left. */
static void tighten(tier_finishing *f, const trial_pool *pool) {
    const search_tier *t = f->tier;
    const double allowed =
        t->request->target.has_zones ? LENGTH_STRICTNESS * EXACT_TOLERANCE / 4 : LIMIT_MARGIN / 4;
    trial_pool left = {COPY(t->arena, pool->trials, pool->count), pool->count};
    run_stage(f, left, TIGHTENING_EVALUATIONS, TIGHTENING_SAMPLES);
    for (int pass = 0; pass < TIGHTENINGS && left.count; pass++) {
        const int count = left.count;
        left.count = 0;
        for (int i = 0; i < count; i++) {
            double *rows = left.trials[i].rows;
            const double cost = rows[TRIAL_ERROR] + rows[TRIAL_PENALTY] * rows[TRIAL_EXCESS];
            if (!(rows[TRIAL_ERROR] < NO_FIT) || rows[TRIAL_WORST] <= allowed ||
                (cost > HOPELESS_COST * rows[TRIAL_ERROR] &&
                 rows[TRIAL_PENALTY] > MOST_EXPLORING_PENALTY))
                continue;
            rows[TRIAL_PENALTY] *= fmin(fmax(2 * rows[TRIAL_WORST] / allowed, 4), MOST_TIGHTENING);
            rows[TRIAL_DAMPING] = FIRST_DAMPING;
            left.trials[left.count++] = left.trials[i];
        }
        run_stage(f, left, TIGHTENING_EVALUATIONS, TIGHTENING_SAMPLES);
    }
}

static void fit_further(tier_finishing *f, const trial_pool *pool, int evaluations) {
    for (int i = 0; i < pool->count; i++)
        trial_stiffen(&pool->trials[i], FINISHING_STIFFNESS);
    run_stage(f, *pool, evaluations, FINISHING_SAMPLES);
}

/* ---- Simulating ---- */

typedef struct simulation_work {
    const design_request *request;
    const fit_trial *trials;
    found_design *found;
} simulation_work;

static void simulate_one(arena *a, void *context, size_t i) {
    const simulation_work *w = context;
    trial_simulate(a, w->request, &w->trials[i], &w->found[i]);
}

static void take_design(tier_finishing *f, const fit_trial *t, const found_design *d) {
    arena *a = f->tier->arena;
    search_outcome *outcome = f->outcome;
    f->counts->simulated++;
    if (!d->moves)
        return;
    if (d->shortfall > 0) {
        if (!outcome->nearest || d->shortfall < outcome->nearest->shortfall)
            outcome->nearest = COPY(a, d, 1);
        return;
    }
    for (int i = 0; i < f->passed.count; i++)
        if (trials_are_near_copies(&f->passed.trials[i], t))
            return;
    f->counts->passed++;
    *APPEND(a, f->passed.trials, f->passed.count) = *t;
    *APPEND(a, outcome->designs, outcome->count) = *d;
}

static void simulate_all(tier_finishing *f, const fit_trial *trials, int count) {
    const search_tier *t = f->tier;
    simulation_work w = {t->request, trials, NEW(t->arena, found_design, count)};
    for (int i = 0; i < count; i++)
        w.found[i].met = NEW(t->arena, met_position, t->request->target.positions);
    engine_progress(t->arena, t->engine, t->name, (uint64_t)(100 * f->stage.done), 100);
    parallel_for(t->arena, engine_options(t->engine)->threads, (size_t)count, simulate_one, &w);
    for (int i = 0; i < count; i++)
        take_design(f, &trials[i], &w.found[i]);
}

/* Simulates the best, and as many more as fail. */
static void simulate_best(tier_finishing *f, const trial_pool *pool, int wanted) {
    for (int done = 0; done < pool->count && f->passed.count < wanted;) {
        const int count = (int)fmin(pool->count - done, fmax(wanted - f->passed.count, SQUAD));
        simulate_all(f, pool->trials + done, count);
        done += count;
    }
}

/* The best designs all press against the limit on the transmission angle. To give the user a
 * choice, they are fitted again under stricter ones. */
static void trade_error_for_transmission(tier_finishing *f) {
    const search_tier *t = f->tier;
    const design_target *whole = &t->request->target;
    trial_pool pool = {COPY(t->arena, f->passed.trials, f->passed.count),
                       (int)fmin(f->passed.count, LEADERS)};
    for (int step = 1; step <= TRADES && pool.count; step++) {
        f->stage.transmission =
            TRADE_DEGREES * (floor(t->request->transmission / TRADE_DEGREES) + step);
        if (f->stage.transmission > STRICTEST_TRADE)
            break;
        for (int i = 0; i < pool.count; i++)
            pool.trials[i] = copy_of(t->arena, &pool.trials[i], whole, whole);
        fit_further(f, &pool, TRADING_EVALUATIONS);
        fit_further(f, &pool, TRADING_EVALUATIONS);
        pool_keep_best(&pool, LEADERS);
        const trial_pool best = {pool.trials, pool.count > 0};
        tighten(f, &best);
        simulate_all(f, best.trials, best.count);
    }
}

/* A miss passes every limit that it presses against by a little, the zones among them. Those are
 * what the user wants done, so they are restored at the others' cost. */
static void favour_zones(tier_finishing *f, trial_pool misses) {
    for (int i = 0; i < misses.count; i++)
        misses.trials[i].rows[TRIAL_PENALTY] = MOST_EXPLORING_PENALTY;
    for (int pass = 1; pass <= ZONE_FAVOURS; pass++) {
        f->stage.zone_favour = pow(MOST_TIGHTENING, pass);
        for (int i = 0; i < misses.count; i++)
            misses.trials[i].rows[TRIAL_DAMPING] = FIRST_DAMPING;
        run_stage(f, misses, TIGHTENING_EVALUATIONS, TIGHTENING_SAMPLES);
    }
    f->stage.zone_favour = 0;
    simulate_all(f, misses.trials, misses.count);
}

void tier_finish(const search_tier *t, search_outcome *outcome, tier_counts *counts) {
    const design_request *r = t->request;
    const design_target nearly = design_target_thin(t->arena, &r->target, FINISHING_POSITIONS);
    tier_finishing f = {t,
                        {&nearly, r->transmission, .stride = FINISHING_STRIDE,
                         .tolerance = FINISHING_TOLERANCE, .name = t->name,
                         .done = EXPLORING_SHARE},
                        outcome,
                        .counts = counts};
    const double effort = fmin(r->effort, 1);
    trial_pool pool = {NEW(t->arena, fit_trial, t->best.count),
                       (int)fmin(t->best.count, ceil(effort * FINALISTS) + r->top)};
    for (int i = 0; i < pool.count; i++)
        pool.trials[i] = copy_of(t->arena, &t->best.trials[i], &t->target, &nearly);
    counts->finished = pool.count;
    fit_further(&f, &pool, FINISHING_EVALUATIONS);
    pool_keep_best(&pool, pool.count);
    const trial_pool leaders = {pool.trials, (int)fmin(pool.count, LEADERS)};
    fit_further(&f, &leaders, (int)ceil(effort * LEADER_EVALUATIONS));
    f.stage.target = &r->target;
    for (int i = 0; nearly.sources && i < pool.count; i++)
        pool.trials[i] = copy_of(t->arena, &pool.trials[i], &nearly, &r->target);
    tighten(&f, &pool);
    pool_keep_best(&pool, pool.count);
    simulate_best(&f, &pool, r->top);
    if (!outcome->count && r->target.has_zones)
        favour_zones(&f, (trial_pool){pool.trials, (int)fmin(pool.count, LEADERS)});
    if (r->top >= ROWS_FOR_EACH_TRADE)
        trade_error_for_transmission(&f);
}
