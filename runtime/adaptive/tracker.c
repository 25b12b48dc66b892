/* Controls the step size, the precision, the chart and the choice of predictor along one path. */
#include "runtime/adaptive/corrector.h"

#include <string.h>

adaptive_tracker *adaptive_create(arena *a, const host_system *h, const exact_parameters *m,
                                  const double complex *extras) {
    int all = h->coordinates;
    adaptive_tracker *t = NEW(a, adaptive_tracker, 1);
    *t = (adaptive_tracker){
        .levels = {.arena = a, .system = h, .target = m, .extras = extras},
        .hermite = {.coordinates = all, .histories = NEW(a, coordinate_history, all)},
        .chart = NEW(a, int, h->groups),
        .weights = NEW(a, double, all),
        .factors = NEW(a, double complex, all),
        .shifts = NEW(a, double complex, all),
        .spare = NEW(a, double complex, 2 * all)};
    return t;
}

/* ---- Precision ---- */

/* The rounding error at a level, over the most that the predictor in use can bear. */
static double rounding_ratio(const adaptive_tracker *t, int level, double condition) {
    if (t->uses_high_order)
        return exp2(2 * log2(condition) + HIGH_ORDER_GUARD_BITS - level_bits(level));
    return ldexp(condition, -level_bits(level)) /
           (ROUNDING_LIMIT * t->tolerance / PREDICTION_TOLERANCE);
}

/* The same for the point that has just been corrected. */
static double trial_rounding_ratio(const adaptive_tracker *t) {
    return rounding_ratio(t, t->level, adaptive_norm(t, t->newton->probe));
}

/* Carries the kept point to another precision. */
static void change_level(adaptive_tracker *t, int level) {
    t->newton->ops->move(t->newton, NULL, NULL);
    t->newton = newton_change_level(&t->levels, t->level, level);
    t->newton->ops->keep(t->newton, NULL);
    int hold =
        level > t->level ? HOLD_AFTER_RAISE + t->steps / HOLD_STEPS_DIVISOR : HOLD_AFTER_LOWERING;
    t->level_held_until = t->steps + hold;
    t->level = level;
}

/* Goes back to the cheaper methods and a lower precision when the condition number allows. */
static void economise(adaptive_tracker *t) {
    if (t->patient && t->condition < PATIENT_OFF_CONDITION) {
        t->patient = t->uses_high_order = false;
        t->ill_conditioned_rejections = 0;
    }
    if (t->level && t->steps >= t->level_held_until &&
        rounding_ratio(t, t->level - 1, t->condition) < LOWERING_MARGIN * adaptive_remaining(t))
        change_level(t, t->level - 1);
}

/* ---- Accepted steps ---- */

/* Makes a coordinate that has grown past `limit` the one that its group holds at 1. */
static void choose_chart(adaptive_tracker *t, double limit) {
    const host_system *h = t->levels.system;
    newton *w = t->newton;
    for (int j = 0; j < h->coordinates; j++)
        if (abs1(w->point[j]) > limit && t->chart[h->group[j]] != j) {
            t->chart[h->group[j]] = j;
            w->ops->normalise(w, j);
            w->ops->keep(w, NULL);
            hermite_normalise(&t->hermite, h, j);
            t->log_det_count = 0;
            if (t->uses_high_order)
                high_order_normalise(t->high_order, h, j);
        }
}

static void accept_point(adaptive_tracker *t, double complex time, bool on_circle) {
    newton *w = t->newton;
    w->ops->keep(w, t->spare);
    hermite_add(&t->hermite, time, w, t->spare);
    if (t->uses_high_order)
        high_order_add(t->high_order, time, w);
    t->speed = adaptive_norm(t, w->tangent);
    t->condition = adaptive_norm(t, w->probe);
    t->steps++;
    if (!on_circle)
        choose_chart(t, CHART_LIMIT);
    corrector_weigh(t);
}

static void record_log_det(adaptive_tracker *t, double log_det, double length) {
    t->log_det_rate = (log_det - t->log_det) / length;
    t->log_det = log_det;
    t->log_det_count = isfinite(log_det) ? t->log_det_count + (t->log_det_count < 2) : 0;
}

/* The step that would just have met the tolerance is `growth` times the last. The next is that one,
 * moved on a little in the direction in which it has been changing. */
static void choose_next_step(adaptive_tracker *t, double length, double growth, bool may_grow) {
    /* With many points, a step's error owes more to the steps before it than to its own length. */
    if (t->uses_high_order) {
        double factor =
            fmin(may_grow ? HIGH_ORDER_GROWTH_MOST : 1, sqrt(HIGH_ORDER_SAFETY * growth));
        t->step = fmin(TAU_STEP_MOST, length * factor);
        return;
    }
    double ideal = length * fmin(growth, IDEAL_GROWTH_MOST), trend = 1;
    if (t->ideal_step > 0)
        trend = fmax(TREND_LEAST, fmin(TREND_MOST, sqrt(ideal / t->ideal_step)));
    double most = fmin(TAU_STEP_MOST, (may_grow ? GROWTH_MOST : 1) * length);
    t->step = fmin(GROWTH_SAFETY * ideal * trend, most);
    t->ideal_step = ideal;
}

/* ---- Rejected steps. `rejections` counts those before this one, from the same point. ---- */

static bool is_due(int rejections, int period) {
    return (rejections + 1) % period == 0;
}

/* Steps fail, however short they are, if the point that they leave is not quite on the path. So it
 * is corrected again, and if that works the predictor starts afresh from it. */
static void recorrect(adaptive_tracker *t) {
    newton *w = t->newton;
    w->ops->move(w, NULL, NULL);
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    double total = 0, size = INFINITY;
    for (int k = 0; k < CORRECTOR_ITERATIONS; k++)
        total += size = adaptive_iterate(t, w, PROBE_WEIGHTED);
    if (!(total < t->tolerance * adaptive_remaining(t) && size <= RECORRECTED_SHARE * total))
        return;
    t->hermite.count = 0;
    w->ops->keep(w, t->spare);
    hermite_add(&t->hermite, adaptive_time(t), w, t->spare);
}

/* A failure at a large condition number calls for the patient corrector, and a long run of them at
 * short steps for the high-order predictor. Old points are dropped too, since those far behind or
 * spoilt by rounding do more harm than good. */
static void adapt_predictor(adaptive_tracker *t, int rejections) {
    t->ill_conditioned_rejections +=
        t->condition > HIGH_ORDER_ON_CONDITION && t->step < HIGH_ORDER_ON_STEP;
    if (t->condition > PATIENT_ON_CONDITION && !t->patient) {
        t->patient = true;
        recorrect(t);
    }
    if (!t->uses_high_order && t->ill_conditioned_rejections >= HIGH_ORDER_ON_REJECTIONS) {
        if (!t->high_order)
            t->high_order = high_order_create(t->levels.arena, t->hermite.coordinates);
        t->high_order->count = 0;
        t->uses_high_order = true;
    }
    if (rejections == RECORRECT_AT_REJECTION)
        recorrect(t);
    if (is_due(rejections, DROP_POINT_PERIOD) && t->hermite.count > 1)
        t->hermite.count--;
    if (is_due(rejections, HIGH_ORDER_DROP_PERIOD) && t->uses_high_order &&
        t->high_order->count > 2 * HERMITE_POINTS)
        t->high_order->count -= HIGH_ORDER_DROPPED;
}

/* An error that shorter steps do not cure means that the points behind lie on two paths. Only a
 * first attempt gives up for that, so that the path is tracked again at a tighter tolerance. */
static bool has_jumped(const adaptive_tracker *t, int rejections, double error_ratio,
                       double previous_ratio) {
    return t->tolerance == PREDICTION_TOLERANCE && t->condition < JUMP_TEST_CONDITION &&
           rejections >= JUMP_REJECTIONS && isfinite(error_ratio) &&
           error_ratio > fmax(REJECTED_ERROR_RATIO, JUMP_ERROR_DECREASE * previous_ratio);
}

/* ---- Tracking ---- */

bool adaptive_begin(adaptive_tracker *t, const double complex *root, double angle, int tightness) {
    const host_system *h = t->levels.system;
    t->patient = t->uses_high_order = false;
    t->tolerance = PREDICTION_TOLERANCE * pow(TIGHTENING_FACTOR, tightness);
    t->work = t->ideal_step = 0;
    t->ill_conditioned_rejections = t->log_det_count = t->steps = t->hermite.count = t->level = 0;
    for (int j = 0; j < h->coordinates; j++)
        t->spare[j] = j < h->unknowns ? root[j] : 1;
    for (int k = 0; k < h->groups; k++)
        t->chart[k] = h->unknowns + k;
    newton *w = t->newton = newton_at_level(&t->levels, LEVEL_DOUBLE);
    w->ops->set(w, t->spare);
    w->ops->keep(w, NULL);
    choose_chart(t, CHART_LIMIT_FIRST);
    /* The start root lies at tau = -infinity. Go back until the path has hardly left it. */
    double time = DEPARTURE_TIME - DEPARTURE_PER_TIGHTNESS * tightness;
    while (time > EARLIEST_TAU) {
        t->newton->ops->move(t->newton, NULL, NULL);
        trial_step c = corrector_run(t, CMPLX(time, angle), DEPARTURE_TOLERANCE);
        if (c.converged && trial_rounding_ratio(t) <= 1) {
            accept_point(t, CMPLX(time, angle), false);
            t->step = fmin(TAU_STEP_FIRST, sqrt(t->tolerance / t->speed));
            return true;
        }
        if (c.noisy && t->level < LEVEL_MPC + DEPARTURE_MPC_LEVELS)
            change_level(t, t->level + 1);
        time -= DEPARTURE_RETREAT - DEPARTURE_RETREAT_SHARE * time;
    }
    return false;
}

/* Where the next step ends, if the way to the goal is cut into equal steps of about t->step. */
static double complex next_time(const adaptive_tracker *t, double complex goal) {
    double complex now = adaptive_time(t);
    double distance = cabs(goal - now);
    double length = distance / ceil(distance / t->step - TAU_STEP_STRETCH);
    return length > 0 && length < distance ? now + (goal - now) * (length / distance) : goal;
}

bool adaptive_step(adaptive_tracker *t, double complex goal, bool on_circle) {
    economise(t);
    double complex now = adaptive_time(t);
    double previous_ratio = INFINITY;
    if (t->speed > SWEEP_SPEED && fabs(creal(now)) < SWEEP_TIME)
        t->step = fmin(t->step, SWEEP_DISTANCE / t->speed);
    for (int rejections = 0; rejections < STUCK_AT_REJECTION; rejections++) {
        if (t->step < TAU_STEP_LEAST * (1 + cabs(now)))
            return false;
        double complex time = next_time(t, goal);
        trial_step c = corrector_try_step(t, time, on_circle);
        double length = cabs(time - now), growth = pow(c.error_ratio, -1.0 / c.order);
        /* An infinite error may only mean that a number has left the range of doubles. */
        bool lacks_precision = (c.converged && trial_rounding_ratio(t) > adaptive_remaining(t)) ||
                               (isinf(c.error_ratio) && t->level < LEVEL_MPC);
        if (c.converged && !lacks_precision) {
            record_log_det(t, c.log_det, length);
            if (length > HIGH_ORDER_ON_STEP)
                t->ill_conditioned_rejections = 0;
            accept_point(t, time, on_circle);
            choose_next_step(t, length, growth, rejections == 0);
            if (t->log_det_count < 2 && !on_circle)
                t->step = fmin(t->step, UNTESTED_STEP);
            return true;
        }
        if (!on_circle && has_jumped(t, rejections, c.error_ratio, previous_ratio))
            return false;
        previous_ratio = c.error_ratio;
        if (lacks_precision || (c.noisy && is_due(rejections, RAISE_PRECISION_PERIOD))) {
            if (t->level == LEVEL_MOST_TRACKED)
                return false;
            change_level(t, t->level + 1);
        }
        if (!lacks_precision) {
            t->step = length * fmax(SHRINK_LEAST, fmin(SHRINK_SAFETY * growth, SHRINK_MOST));
            adapt_predictor(t, rejections);
        }
    }
    return false;
}

adaptive_snapshot adaptive_save(arena *a, const adaptive_tracker *t) {
    int all = t->hermite.coordinates;
    adaptive_snapshot saved = {*t, precise_vector(a, (size_t)all, t->newton->bits)};
    saved.state.hermite.histories = COPY(a, t->hermite.histories, all);
    saved.state.chart = COPY(a, t->chart, t->levels.system->groups);
    if (t->uses_high_order) {
        saved.state.high_order = high_order_create(a, all);
        high_order_copy(saved.state.high_order, t->high_order);
    }
    t->newton->ops->move(t->newton, NULL, NULL);
    t->newton->ops->get_precise(t->newton, saved.point);
    return saved;
}

void adaptive_restore(adaptive_tracker *t, const adaptive_snapshot *saved) {
    const adaptive_tracker own = *t;
    const int all = t->hermite.coordinates;
    *t = saved->state;
    t->levels = own.levels;
    t->work = own.work;
    t->weights = own.weights;
    t->factors = own.factors;
    t->shifts = own.shifts;
    t->spare = own.spare;
    t->chart = memcpy(own.chart, t->chart, (size_t)t->levels.system->groups * sizeof *t->chart);
    t->hermite.histories = memcpy(own.hermite.histories, t->hermite.histories,
                                  (size_t)all * sizeof(coordinate_history));
    t->high_order = own.high_order;
    if (t->uses_high_order) {
        t->high_order = own.high_order ? own.high_order : high_order_create(t->levels.arena, all);
        high_order_copy(t->high_order, saved->state.high_order);
    }
    t->newton = newton_at_level(&t->levels, t->level);
    t->newton->ops->set_precise(t->newton, saved->point);
    t->newton->ops->keep(t->newton, NULL);
    corrector_weigh(t);
}
