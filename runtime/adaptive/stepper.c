#include "runtime/adaptive/stepper.h"

#include <string.h>

enum { MOST_ITERATIONS = 6, MOST_STRAIN = 8, MOST_TROUBLES = 3, MOST_REJECTIONS = 40 };

static const double TOLERANCE = 1.5e-3;
static const double CONTRACTION = 0.03; /* of Newton's corrections, that steps aim at */
static const double NOISE_LIMIT = 1e-5; /* of rounding errors, relative to the reach */
static const double MOST_WORK = 2e6;    /* on one path, in iterations at double precision */
static const double VOLUME_MISS = 0.25, DETAIL_MISS = 0.01, SHORT_STEP = 0.4;
static const double LONGEST_STEP = 12, EARLIEST_TIME = -650;

stepper *stepper_create(arena *a, const homotopy *h, const member *m,
                        const double complex *extras) {
    int all = h->coordinates;
    stepper *t = NEW(a, stepper, 1);
    *t = (stepper){.ladder = {.arena = a, .system = h, .target = m, .extras = extras},
                   .past = {.coordinates = all, .trails = NEW(a, trail, all)},
                   .chart = NEW(a, int, h->groups),
                   .weights = NEW(a, double, all),
                   .factors = NEW(a, double complex, all),
                   .shifts = NEW(a, double complex, all),
                   .spare = NEW(a, double complex, 2 * all)};
    return t;
}

static void weigh(stepper *t) {
    const homotopy *h = t->ladder.system;
    const double complex *x = t->newton->point;
    for (int j = 0; j < h->coordinates; j++)
        t->weights[j] = modulus(x[h->unknowns + h->group[j]]) + (j < h->unknowns) * modulus(x[j]);
}

static double norm(const stepper *t, const double complex *vector) {
    return weighted_norm(vector, t->weights, t->past.coordinates);
}

double stepper_reach(const stepper *t) {
    return fmin(1, fmax(10 * t->speed, exp(-creal(stepper_time(t)))));
}

static double iteration_cost(const homotopy *h) {
    return 200 + 1.5 * h->tape->count + h->unknowns * h->unknowns * (5 + h->unknowns / 3.0);
}

bool stepper_exhausted(const stepper *t) {
    return t->work > MOST_WORK * iteration_cost(t->ladder.system);
}

double stepper_iterate(stepper *t, newton *w, probe_kind kind) {
    t->work += iteration_cost(w->system) * (w->bits == DBL_MANT_DIG   ? 1
                                            : w->bits == TWOFOLD_BITS ? 6
                                                                      : 50 + w->bits / 6.0);
    return w->does->iterate(w, t->chart, t->weights, kind) ? norm(t, w->correction) : INFINITY;
}

/* Carries the kept point to another precision. */
static void change_rung(stepper *t, int rung) {
    t->newton->does->move(t->newton, NULL, NULL);
    t->newton = ladder_carry(&t->ladder, t->rung, rung);
    t->newton->does->keep(t->newton, NULL);
    t->held_until = rung > t->rung ? t->steps + 8 + t->steps / 8 : t->steps + 2;
    t->rung = rung;
}

/* Holds a larger coordinate of any group whose held one has become small. */
static void choose_chart(stepper *t, double slack) {
    const homotopy *h = t->ladder.system;
    newton *w = t->newton;
    for (int j = 0; j < h->coordinates; j++)
        if (modulus(w->point[j]) > slack && t->chart[h->group[j]] != j) {
            t->chart[h->group[j]] = j;
            w->does->normalise(w, j);
            w->does->keep(w, NULL);
            history_normalise(&t->past, h, j);
            t->measured = 0;
            if (t->narrow)
                valley_normalise(t->valley, h, j);
        }
}

typedef struct correction {
    bool converged;
    bool noisy;    /* rounding errors may be what stood in the way */
    double strain; /* the prediction's error over what steps aim at */
} correction;

/* How much the inverse of the Jacobian has changed since the probe was noted, in any coordinate. */
static double probe_change(stepper *t) {
    double largest = 0;
    for (int j = 0; j < t->past.coordinates; j++) {
        double complex now = t->newton->probe[j];
        largest = fmax(largest, modulus(now - t->spare[j]) / (modulus(now) + t->weights[j]));
    }
    return largest;
}

/* The prediction must lie where the equations are nearly linear, or Newton's method may be heading
 * for another path. Either a quick contraction or a steady Jacobian shows that. In a narrow valley
 * only the second does, as a small correction across it is followed by a larger one along it. */
static correction correct(stepper *t, double complex time, double aim) {
    newton *w = t->newton;
    if (t->narrow)
        valley_set_time(t->valley, time, w);
    else
        w->does->set_rho(w, cexp(-time));
    weigh(t);
    correction c = {0};
    double first = 0, previous = 0, contraction = CONTRACTION * sqrt(t->tolerance / TOLERANCE);
    for (int k = 0; k < MOST_ITERATIONS * (1 + t->narrow); k++) {
        double size = stepper_iterate(t, w, k ? PROBE_SAME : PROBE_WEIGHTED);
        double condition = isfinite(size) ? norm(t, w->probe) : INFINITY;
        double noise = 4 * w->roundoff * condition;
        c.noisy = !(size > 250 * noise);
        c.strain = fmax(c.strain, size / aim);
        if (k == 0) {
            first = size;
            memcpy(t->spare, w->probe, (size_t)t->past.coordinates * sizeof *t->spare);
        } else if (k == 1 && size > noise) {
            c.strain = fmax(c.strain, fmin(size / first, probe_change(t)) / contraction);
        }
        if (!(c.strain <= MOST_STRAIN))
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

static void accept(stepper *t, double complex time, bool circling) {
    newton *w = t->newton;
    w->does->keep(w, t->spare);
    history_add(&t->past, time, w, t->spare);
    if (t->narrow)
        valley_add(t->valley, time, w);
    t->speed = norm(t, w->tangent);
    t->condition = norm(t, w->probe);
    t->steps++;
    if (!circling)
        choose_chart(t, 3);
    weigh(t);
}

/* Rounding errors over what can be borne. In a valley that is far less than its width. */
static double noise_on(const stepper *t, int rung, double condition) {
    if (t->narrow)
        return exp2(2 * log2(condition) + 64 - ladder_bits(rung));
    return ldexp(condition, -ladder_bits(rung)) / (NOISE_LIMIT * t->tolerance / TOLERANCE);
}

bool stepper_begin(stepper *t, const double complex *root, double angle, int strictness) {
    const homotopy *h = t->ladder.system;
    t->narrow = false;
    t->measured = 0;
    t->tolerance = TOLERANCE * pow(0.03, strictness);
    t->work = t->ideal = t->troubles = t->steps = t->past.count = t->rung = 0;
    for (int j = 0; j < h->coordinates; j++)
        t->spare[j] = j < h->unknowns ? root[j] : 1;
    for (int k = 0; k < h->groups; k++)
        t->chart[k] = h->unknowns + k;
    newton *w = t->newton = ladder_rung(&t->ladder, 0);
    w->does->set(w, t->spare);
    w->does->keep(w, NULL);
    choose_chart(t, 1.5);
    /* Goes back in time until the path has hardly left its root. */
    double time = -4 - 2 * strictness;
    while (time > EARLIEST_TIME) {
        t->newton->does->move(t->newton, NULL, NULL);
        correction c = correct(t, CMPLX(time, angle), 0.005);
        if (c.converged && noise_on(t, t->rung, norm(t, t->newton->probe)) <= 1) {
            accept(t, CMPLX(time, angle), false);
            t->step = fmin(1, sqrt(t->tolerance / t->speed));
            return true;
        }
        if (c.noisy && t->rung < RUNG_MPC + 2)
            change_rung(t, t->rung + 1);
        time -= 1.5 - time / 8;
    }
    return false;
}

/* The step that would have been right, moved on a little the way that it has been going. */
static void plan_step(stepper *t, double length, double growth, double most_growth) {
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

static bool assumes_powers(const stepper *t, bool circling) {
    return !circling && !t->narrow && fabs(creal(stepper_time(t))) > 2;
}

/* Where two paths all but cross, a prediction can land well on the wrong one, which then runs in
 * another direction than predicted. On the right one, the tangent's error over the step is about
 * four times the point's. Ill-conditioned tangents are too noisy to judge. */
static double turn_strain(stepper *t, double complex time, bool circling, double aim) {
    if (t->narrow || t->condition > 1e6)
        return 0;
    int all = t->past.coordinates;
    double complex step = time - stepper_time(t), *factors = t->spare, *shifts = t->spare + all;
    history_predict(&t->past, time + 1e-4 * step, assumes_powers(t, circling), factors, shifts);
    for (int j = 0; j < all; j++) {
        double complex moved = t->past.trails[j].value[0] * (factors[j] - t->factors[j]);
        shifts[j] = 1e4 * (moved + shifts[j] - t->shifts[j]) - step * t->newton->tangent[j];
    }
    return norm(t, shifts) / (5 * aim);
}

/* Returns the power of the step that the prediction's error goes with. */
static int predict(stepper *t, double complex time, bool circling) {
    if (t->narrow && t->valley->count >= 2 * HISTORY_POINTS) {
        t->work += 8e4;
        valley_predict(t->valley, time, t->newton);
        return t->valley->count;
    }
    history_predict(&t->past, time, assumes_powers(t, circling), t->factors, t->shifts);
    t->newton->does->move(t->newton, t->factors, t->shifts);
    return 2 * t->past.count;
}

/* Steps fail however short they are if the point that they leave is not quite on the path. */
static void settle_again(stepper *t) {
    newton *w = t->newton;
    w->does->move(w, NULL, NULL);
    w->does->set_rho(w, cexp(-stepper_time(t)));
    double travelled = 0, size = INFINITY;
    for (int k = 0; k < MOST_ITERATIONS; k++)
        travelled += size = stepper_iterate(t, w, PROBE_WEIGHTED);
    if (!(travelled < t->tolerance * stepper_reach(t) && size <= 1e-3 * travelled))
        return;
    t->past.count = 0;
    w->does->keep(w, t->spare);
    history_add(&t->past, stepper_time(t), w, t->spare);
}

/* Short steps that keep failing on an ill-conditioned path are the sign of a valley. */
static void note_rejection(stepper *t, int rejections) {
    t->troubles += t->condition > 1e7 && t->step < 0.1;
    if (!t->narrow && t->troubles >= MOST_TROUBLES) {
        if (!t->valley)
            t->valley = valley_create(t->ladder.arena, t->past.coordinates);
        t->valley->count = 0;
        t->narrow = true;
    }
    if (rejections == 8)
        settle_again(t);
    /* Old points far behind, or spoilt by rounding, would now do more harm than good. */
    if (rejections % 6 == 5 && t->past.count > 1)
        t->past.count--;
    if (rejections % 3 == 2 && t->narrow && t->valley->count > 2 * HISTORY_POINTS)
        t->valley->count -= 2;
}

/* Paths that differ only in coordinates far below their weights can trade places within one long
 * step, and the prediction then lands squarely on the wrong one. The determinant shows it: it
 * follows one power of rho before such a meeting, and another after it. */
static double volume_strain(const stepper *t, double volume, double length) {
    double miss = fabs(volume - t->volume - t->volume_rate * length) / VOLUME_MISS;
    return t->measured == 2 && length > SHORT_STEP ? miss * miss * miss : 0;
}

/* So does a small coordinate that was mispredicted relative to itself. */
static double detail_strain(const stepper *t, double length) {
    const newton *w = t->newton;
    double largest = 0;
    for (int j = 0; length > SHORT_STEP && !t->narrow && j < t->past.coordinates; j++) {
        double complex before = t->past.trails[j].value[0];
        double size = fmax(modulus(w->point[j]), modulus(before * t->factors[j]));
        double blur = 100 * modulus(w->correction[j]) + 1e4 * w->roundoff * modulus(w->probe[j]);
        double miss = modulus(w->point[j] - before * t->factors[j] - t->shifts[j]);
        if (miss > blur)
            largest = fmax(largest, miss / size);
    }
    return largest / (DETAIL_MISS * t->tolerance / TOLERANCE);
}

static void note_volume(stepper *t, double volume, double length) {
    t->volume_rate = (volume - t->volume) / length;
    t->volume = volume;
    t->measured = isfinite(volume) ? t->measured + (t->measured < 2) : 0;
}

static void relax(stepper *t) {
    if (t->narrow && t->condition < 1e5) {
        t->narrow = false;
        t->troubles = 0;
    }
    if (t->rung && t->steps >= t->held_until &&
        noise_on(t, t->rung - 1, t->condition) < 0.01 * stepper_reach(t))
        change_rung(t, t->rung - 1);
}

/* An error that shorter steps do not cure means that the points behind lie on two paths. */
static bool has_jumped(const stepper *t, int rejections, double strain, double previous) {
    return t->tolerance == TOLERANCE && t->condition < 1e6 && rejections >= 2 && isfinite(strain) &&
           strain > fmax(MOST_STRAIN, 0.5 * previous);
}

bool stepper_step(stepper *t, double complex goal, bool circling) {
    relax(t);
    double complex now = stepper_time(t);
    double reach = stepper_reach(t), distance = cabs(goal - now), previous = INFINITY;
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
            c.strain = fmax(c.strain, turn_strain(t, time, circling, t->tolerance * reach));
        bool measures = c.converged && !circling && length > SHORT_STEP / 4;
        double volume = measures ? t->newton->does->log_determinant(t->newton) : NAN;
        c.strain = fmax(c.strain, volume_strain(t, volume, length));
        c.strain = fmax(c.strain, measures ? detail_strain(t, length) : 0);
        c.converged &= c.strain <= MOST_STRAIN;
        double growth = pow(c.strain, -1.0 / order);
        bool blurred = c.converged && noise_on(t, t->rung, norm(t, t->newton->probe)) > reach;
        blurred |= isinf(c.strain) && t->rung < RUNG_MPC; /* perhaps out of range */
        if (c.converged && !blurred) {
            note_volume(t, volume, length);
            accept(t, time, circling);
            plan_step(t, length, growth, rejections ? 1 : t->narrow ? 1.25 : 2);
            if (t->measured < 2 && !circling)
                t->step = fmin(t->step, 2 * SHORT_STEP);
            return true;
        }
        if (!circling && has_jumped(t, rejections, c.strain, previous))
            return false;
        previous = c.strain;
        if (blurred || (c.noisy && rejections % 4 == 3)) {
            if (t->rung == RUNG_TOP)
                return false;
            change_rung(t, t->rung + 1);
        }
        if (!blurred) {
            t->step = length * fmax(0.25, fmin(0.8 * growth, 0.6));
            note_rejection(t, rejections);
        }
    }
    return false;
}

bookmark stepper_mark(arena *a, const stepper *t) {
    bookmark b = {*t, precise_vector(a, (size_t)t->past.coordinates, t->newton->bits)};
    b.state.past.trails = COPY(a, t->past.trails, t->past.coordinates);
    if (t->narrow) {
        b.state.valley = valley_create(a, t->past.coordinates);
        valley_copy(b.state.valley, t->valley);
    }
    t->newton->does->move(t->newton, NULL, NULL);
    t->newton->does->get_precise(t->newton, b.point);
    return b;
}

void stepper_return(stepper *t, const bookmark *b) {
    stepper now = *t;
    *t = b->state;
    t->ladder = now.ladder;
    t->work = now.work;
    t->valley = now.valley;
    if (t->narrow)
        valley_copy(t->valley, b->state.valley);
    t->past.trails = now.past.trails;
    memcpy(t->past.trails, b->state.past.trails, (size_t)t->past.coordinates * sizeof(trail));
    t->newton->does->set_precise(t->newton, b->point);
    t->newton->does->keep(t->newton, NULL);
    weigh(t);
}
