#include "runtime/adaptive/tracker.h"

#include <string.h>

enum { MOST_ITERATIONS = 6, MOST_ERROR_RATIO = 8, MOST_TROUBLES = 3, MOST_REJECTIONS = 40 };

static const double TOLERANCE = 1.5e-3;
static const double CONTRACTION = 0.03; /* of Newton's corrections, that steps aim at */
static const double NOISE_LIMIT = 1e-5; /* of rounding errors, relative to the reach */
static const double MOST_WORK = 2e6;    /* on one path, in iterations at double precision */
static const double VOLUME_MISS = 0.25, DETAIL_MISS = 0.01, SHORT_STEP = 0.4;
static const double LONGEST_STEP = 12, EARLIEST_TIME = -650;

adaptive_tracker *adaptive_create(arena *a, const host_system *h, const exact_parameters *m,
                                  const double complex *extras) {
    int all = h->coordinates;
    adaptive_tracker *t = NEW(a, adaptive_tracker, 1);
    *t = (adaptive_tracker){
        .levels = {.arena = a, .system = h, .target = m, .extras = extras},
        .past = {.coordinates = all, .histories = NEW(a, coordinate_history, all)},
        .chart = NEW(a, int, h->groups),
        .weights = NEW(a, double, all),
        .factors = NEW(a, double complex, all),
        .shifts = NEW(a, double complex, all),
        .spare = NEW(a, double complex, 2 * all)};
    return t;
}

static void weigh(adaptive_tracker *t) {
    const host_system *h = t->levels.system;
    const double complex *x = t->newton->point;
    for (int j = 0; j < h->coordinates; j++)
        t->weights[j] = abs1(x[h->unknowns + h->group[j]]) + (j < h->unknowns) * abs1(x[j]);
}

static double norm(const adaptive_tracker *t, const double complex *vector) {
    return weighted_norm(vector, t->weights, t->past.coordinates);
}

double adaptive_remaining(const adaptive_tracker *t) {
    return fmin(1, fmax(10 * t->speed, exp(-creal(adaptive_time(t)))));
}

static double iteration_cost(const host_system *h) {
    return 200 + 1.5 * h->tape->count + h->unknowns * h->unknowns * (5 + h->unknowns / 3.0);
}

bool adaptive_exhausted(const adaptive_tracker *t) {
    return t->work > MOST_WORK * iteration_cost(t->levels.system);
}

double adaptive_iterate(adaptive_tracker *t, newton *w, probe_kind kind) {
    t->work += iteration_cost(w->system) * (w->bits == DBL_MANT_DIG         ? 1
                                            : w->bits == DOUBLE_DOUBLE_BITS ? 6
                                                                            : 50 + w->bits / 6.0);
    return w->ops->iterate(w, t->chart, t->weights, kind) ? norm(t, w->correction) : INFINITY;
}

/* Carries the kept point to another precision. */
static void change_level(adaptive_tracker *t, int level) {
    t->newton->ops->move(t->newton, NULL, NULL);
    t->newton = newton_change_level(&t->levels, t->level, level);
    t->newton->ops->keep(t->newton, NULL);
    t->held_until = level > t->level ? t->steps + 8 + t->steps / 8 : t->steps + 2;
    t->level = level;
}

/* Holds a larger coordinate of any group whose held one has become small. */
static void choose_chart(adaptive_tracker *t, double slack) {
    const host_system *h = t->levels.system;
    newton *w = t->newton;
    for (int j = 0; j < h->coordinates; j++)
        if (abs1(w->point[j]) > slack && t->chart[h->group[j]] != j) {
            t->chart[h->group[j]] = j;
            w->ops->normalise(w, j);
            w->ops->keep(w, NULL);
            hermite_normalise(&t->past, h, j);
            t->measured = 0;
            if (t->narrow)
                high_order_normalise(t->high_order, h, j);
        }
}

typedef struct correction {
    bool converged;
    bool noisy;         /* rounding errors may be what stood in the way */
    double error_ratio; /* the prediction's error over what steps aim at */
} correction;

/* How much the inverse of the Jacobian has changed since the probe was noted, in any coordinate. */
static double probe_change(adaptive_tracker *t) {
    double largest = 0;
    for (int j = 0; j < t->past.coordinates; j++) {
        double complex now = t->newton->probe[j];
        largest = fmax(largest, abs1(now - t->spare[j]) / (abs1(now) + t->weights[j]));
    }
    return largest;
}

/* The prediction must lie where the equations are nearly linear, or Newton's method may be heading
 * for another path. Either a quick contraction or a steady Jacobian shows that. In a narrow valley
 * only the second does, as a small correction across it is followed by a larger one along it. */
static correction correct(adaptive_tracker *t, double complex time, double aim) {
    newton *w = t->newton;
    if (t->narrow)
        high_order_set_time(t->high_order, time, w);
    else
        w->ops->set_rho(w, cexp(-time));
    weigh(t);
    correction c = {0};
    double first = 0, previous = 0, contraction = CONTRACTION * sqrt(t->tolerance / TOLERANCE);
    for (int k = 0; k < MOST_ITERATIONS * (1 + t->narrow); k++) {
        double size = adaptive_iterate(t, w, k ? PROBE_SAME : PROBE_WEIGHTED);
        double condition = isfinite(size) ? norm(t, w->probe) : INFINITY;
        double noise = 4 * w->roundoff * condition;
        c.noisy = !(size > 250 * noise);
        c.error_ratio = fmax(c.error_ratio, size / aim);
        if (k == 0) {
            first = size;
            memcpy(t->spare, w->probe, (size_t)t->past.coordinates * sizeof *t->spare);
        } else if (k == 1 && size > noise) {
            c.error_ratio = fmax(c.error_ratio, fmin(size / first, probe_change(t)) / contraction);
        }
        if (!(c.error_ratio <= MOST_ERROR_RATIO))
            return c;
        c.converged = size <= noise ||
                      (k > 0 && size <= contraction * fmin(first, previous) &&
                       (t->narrow ? size * condition < 0x1p-50 : size * size * condition < 0.01));
        if (c.converged || (k > 2 && size > 0.3 * previous))
            return c;
        previous = size;
    }
    return c;
}

static void accept(adaptive_tracker *t, double complex time, bool circling) {
    newton *w = t->newton;
    w->ops->keep(w, t->spare);
    hermite_add(&t->past, time, w, t->spare);
    if (t->narrow)
        high_order_add(t->high_order, time, w);
    t->speed = norm(t, w->tangent);
    t->condition = norm(t, w->probe);
    t->steps++;
    if (!circling)
        choose_chart(t, 3);
    weigh(t);
}

/* Rounding errors over what can be borne. In a valley that is far less than its width. */
static double noise_on(const adaptive_tracker *t, int level, double condition) {
    if (t->narrow)
        return exp2(2 * log2(condition) + 64 - level_bits(level));
    return ldexp(condition, -level_bits(level)) / (NOISE_LIMIT * t->tolerance / TOLERANCE);
}

bool adaptive_begin(adaptive_tracker *t, const double complex *root, double angle, int strictness) {
    const host_system *h = t->levels.system;
    t->narrow = false;
    t->measured = 0;
    t->tolerance = TOLERANCE * pow(0.03, strictness);
    t->work = t->ideal = t->troubles = t->steps = t->past.count = t->level = 0;
    for (int j = 0; j < h->coordinates; j++)
        t->spare[j] = j < h->unknowns ? root[j] : 1;
    for (int k = 0; k < h->groups; k++)
        t->chart[k] = h->unknowns + k;
    newton *w = t->newton = newton_at_level(&t->levels, 0);
    w->ops->set(w, t->spare);
    w->ops->keep(w, NULL);
    choose_chart(t, 1.5);
    /* Goes back in time until the path has hardly left its root. */
    double time = -4 - 2 * strictness;
    while (time > EARLIEST_TIME) {
        t->newton->ops->move(t->newton, NULL, NULL);
        correction c = correct(t, CMPLX(time, angle), 0.005);
        if (c.converged && noise_on(t, t->level, norm(t, t->newton->probe)) <= 1) {
            accept(t, CMPLX(time, angle), false);
            t->step = fmin(1, sqrt(t->tolerance / t->speed));
            return true;
        }
        if (c.noisy && t->level < LEVEL_MPC + 2)
            change_level(t, t->level + 1);
        time -= 1.5 - time / 8;
    }
    return false;
}

/* The step that would have been right, moved on a little the way that it has been going. */
static void plan_step(adaptive_tracker *t, double length, double growth, double most_growth) {
    /* With many points, a step's error owes more to the steps before it than to its own length. */
    if (t->narrow) {
        t->step = fmin(LONGEST_STEP, length * fmin(most_growth, sqrt(0.8 * growth)));
        return;
    }
    double ideal = length * fmin(growth, 4);
    double trend = t->ideal > 0 ? fmax(0.7, fmin(1.3, sqrt(ideal / t->ideal))) : 1;
    t->step = fmin(LONGEST_STEP, fmin(0.95 * ideal * trend, most_growth * length));
    t->ideal = ideal;
}

static bool assumes_powers(const adaptive_tracker *t, bool circling) {
    return !circling && !t->narrow && fabs(creal(adaptive_time(t))) > 2;
}

/* Where two paths all but cross, a prediction can land well on the wrong one, which then runs in
 * another direction than predicted. On the right one, the tangent's error over the step is about
 * four times the point's. Ill-conditioned tangents are too noisy to judge. */
static double turn_strain(adaptive_tracker *t, double complex time, bool circling, double aim) {
    if (t->narrow || t->condition > 1e6)
        return 0;
    int all = t->past.coordinates;
    double complex step = time - adaptive_time(t), *factors = t->spare, *shifts = t->spare + all;
    hermite_predict(&t->past, time + 1e-4 * step, assumes_powers(t, circling), factors, shifts);
    for (int j = 0; j < all; j++) {
        double complex moved = t->past.histories[j].value[0] * (factors[j] - t->factors[j]);
        shifts[j] = 1e4 * (moved + shifts[j] - t->shifts[j]) - step * t->newton->tangent[j];
    }
    return norm(t, shifts) / (5 * aim);
}

/* Returns the power of the step that the prediction's error goes with. */
static int predict(adaptive_tracker *t, double complex time, bool circling) {
    if (t->narrow && t->high_order->count >= 2 * HERMITE_POINTS) {
        t->work += 8e4;
        high_order_predict(t->high_order, time, t->newton);
        return t->high_order->count;
    }
    hermite_predict(&t->past, time, assumes_powers(t, circling), t->factors, t->shifts);
    t->newton->ops->move(t->newton, t->factors, t->shifts);
    return 2 * t->past.count;
}

/* Steps fail however short they are if the point that they leave is not quite on the path. */
static void settle_again(adaptive_tracker *t) {
    newton *w = t->newton;
    w->ops->move(w, NULL, NULL);
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    double travelled = 0, size = INFINITY;
    for (int k = 0; k < MOST_ITERATIONS; k++)
        travelled += size = adaptive_iterate(t, w, PROBE_WEIGHTED);
    if (!(travelled < t->tolerance * adaptive_remaining(t) && size <= 1e-3 * travelled))
        return;
    t->past.count = 0;
    w->ops->keep(w, t->spare);
    hermite_add(&t->past, adaptive_time(t), w, t->spare);
}

/* Short steps that keep failing on an ill-conditioned path are the sign of a valley. */
static void note_rejection(adaptive_tracker *t, int rejections) {
    t->troubles += t->condition > 1e7 && t->step < 0.1;
    if (!t->narrow && t->troubles >= MOST_TROUBLES) {
        if (!t->high_order)
            t->high_order = high_order_create(t->levels.arena, t->past.coordinates);
        t->high_order->count = 0;
        t->narrow = true;
    }
    if (rejections == 8)
        settle_again(t);
    /* Old points far behind, or spoilt by rounding, would now do more harm than good. */
    if (rejections % 6 == 5 && t->past.count > 1)
        t->past.count--;
    if (rejections % 3 == 2 && t->narrow && t->high_order->count > 2 * HERMITE_POINTS)
        t->high_order->count -= 2;
}

/* Paths that differ only in coordinates far below their weights can trade places within one long
 * step, and the prediction then lands squarely on the wrong one. The determinant shows it: it
 * follows one power of rho before such a meeting, and another after it. */
static double volume_strain(const adaptive_tracker *t, double volume, double length) {
    double miss = fabs(volume - t->volume - t->volume_rate * length) / VOLUME_MISS;
    return t->measured == 2 && length > SHORT_STEP ? miss * miss * miss : 0;
}

/* So does a small coordinate that was mispredicted relative to itself. */
static double detail_strain(const adaptive_tracker *t, double length) {
    const newton *w = t->newton;
    double largest = 0;
    for (int j = 0; length > SHORT_STEP && !t->narrow && j < t->past.coordinates; j++) {
        double complex before = t->past.histories[j].value[0];
        double size = fmax(abs1(w->point[j]), abs1(before * t->factors[j]));
        double blur = 100 * abs1(w->correction[j]) + 1e4 * w->roundoff * abs1(w->probe[j]);
        double miss = abs1(w->point[j] - before * t->factors[j] - t->shifts[j]);
        if (miss > blur)
            largest = fmax(largest, miss / size);
    }
    return largest / (DETAIL_MISS * t->tolerance / TOLERANCE);
}

static void note_volume(adaptive_tracker *t, double volume, double length) {
    t->volume_rate = (volume - t->volume) / length;
    t->volume = volume;
    t->measured = isfinite(volume) ? t->measured + (t->measured < 2) : 0;
}

static void relax(adaptive_tracker *t) {
    if (t->narrow && t->condition < 1e5) {
        t->narrow = false;
        t->troubles = 0;
    }
    if (t->level && t->steps >= t->held_until &&
        noise_on(t, t->level - 1, t->condition) < 0.01 * adaptive_remaining(t))
        change_level(t, t->level - 1);
}

/* An error that shorter steps do not cure means that the points behind lie on two paths. */
static bool has_jumped(const adaptive_tracker *t, int rejections, double error_ratio,
                       double previous) {
    return t->tolerance == TOLERANCE && t->condition < 1e6 && rejections >= 2 &&
           isfinite(error_ratio) && error_ratio > fmax(MOST_ERROR_RATIO, 0.5 * previous);
}

bool adaptive_step(adaptive_tracker *t, double complex goal, bool circling) {
    relax(t);
    double complex now = adaptive_time(t);
    double reach = adaptive_remaining(t), distance = cabs(goal - now), previous = INFINITY;
    /* Paths crowd together where they sweep past infinity. */
    if (t->speed > 2 && fabs(creal(now)) < 8)
        t->step = fmin(t->step, 0.35 / t->speed);
    for (int rejections = 0; rejections < MOST_REJECTIONS; rejections++) {
        double length = distance / ceil(distance / t->step - 0.1);
        bool arrives = !(length > 0 && length < distance);
        double complex time = arrives ? goal : now + (goal - now) * (length / distance);
        if (t->step < 1e-13 * (1 + cabs(now)))
            return false;
        length = cabs(time - now);
        int order = predict(t, time, circling);
        correction c = correct(t, time, t->tolerance * reach);
        if (c.converged)
            c.error_ratio =
                fmax(c.error_ratio, turn_strain(t, time, circling, t->tolerance * reach));
        bool measures = c.converged && !circling && length > SHORT_STEP / 4;
        double volume = measures ? t->newton->ops->log_determinant(t->newton) : NAN;
        c.error_ratio = fmax(c.error_ratio, volume_strain(t, volume, length));
        c.error_ratio = fmax(c.error_ratio, measures ? detail_strain(t, length) : 0);
        c.converged &= c.error_ratio <= MOST_ERROR_RATIO;
        double growth = pow(c.error_ratio, -1.0 / order);
        bool blurred = c.converged && noise_on(t, t->level, norm(t, t->newton->probe)) > reach;
        blurred |= isinf(c.error_ratio) && t->level < LEVEL_MPC; /* perhaps out of range */
        if (c.converged && !blurred) {
            note_volume(t, volume, length);
            accept(t, time, circling);
            plan_step(t, length, growth, rejections ? 1 : t->narrow ? 1.25 : 2);
            if (t->measured < 2 && !circling)
                t->step = fmin(t->step, 2 * SHORT_STEP);
            return true;
        }
        if (!circling && has_jumped(t, rejections, c.error_ratio, previous))
            return false;
        previous = c.error_ratio;
        if (blurred || (c.noisy && rejections % 4 == 3)) {
            if (t->level == LEVEL_MOST_TRACKED)
                return false;
            change_level(t, t->level + 1);
        }
        if (!blurred) {
            t->step = length * fmax(0.25, fmin(0.8 * growth, 0.6));
            note_rejection(t, rejections);
        }
    }
    return false;
}

adaptive_snapshot adaptive_save(arena *a, const adaptive_tracker *t) {
    adaptive_snapshot b = {*t, precise_vector(a, (size_t)t->past.coordinates, t->newton->bits)};
    b.state.past.histories = COPY(a, t->past.histories, t->past.coordinates);
    if (t->narrow) {
        b.state.high_order = high_order_create(a, t->past.coordinates);
        high_order_copy(b.state.high_order, t->high_order);
    }
    t->newton->ops->move(t->newton, NULL, NULL);
    t->newton->ops->get_precise(t->newton, b.point);
    return b;
}

void adaptive_restore(adaptive_tracker *t, const adaptive_snapshot *b) {
    adaptive_tracker now = *t;
    *t = b->state;
    t->levels = now.levels;
    t->work = now.work;
    t->high_order = now.high_order;
    if (t->narrow)
        high_order_copy(t->high_order, b->state.high_order);
    t->past.histories = now.past.histories;
    memcpy(t->past.histories, b->state.past.histories,
           (size_t)t->past.coordinates * sizeof(coordinate_history));
    t->newton->ops->set_precise(t->newton, b->point);
    t->newton->ops->keep(t->newton, NULL);
    weigh(t);
}
