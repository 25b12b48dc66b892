#include "runtime/careful/tracker.h"

#include <string.h>

enum { MOST_ITERATIONS = 4, MOST_REJECTIONS = 40 };

static const double TOLERANCE = 1.5e-3;
static const double CONTRACTION = 0.03; /* of Newton's corrections, that steps aim at */
static const double NOISE_LIMIT = 1e-5; /* of rounding errors, relative to the reach */
static const double LONGEST_STEP = 12, EARLIEST_TIME = -650;

tracker *tracker_create(arena *a, const homotopy *h, const member *m,
                        const double complex *extras) {
    int all = h->coordinates;
    tracker *t = NEW(a, tracker, 1);
    *t = (tracker){.ladder = {.arena = a, .system = h, .target = m, .extras = extras},
                   .past = {.coordinates = all, .trails = NEW(a, trail, all)},
                   .chart = NEW(a, int, h->groups),
                   .weights = NEW(a, double, all),
                   .factors = NEW(a, double complex, all),
                   .shifts = NEW(a, double complex, all),
                   .spare = NEW(a, double complex, all)};
    return t;
}

static void weigh(tracker *t) {
    const homotopy *h = t->ladder.system;
    const double complex *x = t->newton->point;
    for (int j = 0; j < h->coordinates; j++)
        t->weights[j] = modulus(x[h->unknowns + h->group[j]]) + (j < h->unknowns) * modulus(x[j]);
}

static double norm(const tracker *t, const double complex *vector) {
    return weighted_norm(vector, t->weights, t->past.coordinates);
}

double tracker_reach(const tracker *t) {
    return fmin(1, fmax(10 * t->speed, exp(-creal(tracker_time(t)))));
}

double tracker_iterate(tracker *t, newton *w, probe_kind kind) {
    const homotopy *h = w->system;
    double cost = 200 + 1.5 * h->tape->count + h->unknowns * h->unknowns * (5 + h->unknowns / 3.0);
    t->work += cost * (w->bits == DBL_MANT_DIG   ? 1
                       : w->bits == TWOFOLD_BITS ? 6
                                                 : 50 + w->bits / 6.0);
    return w->does->iterate(w, t->chart, t->weights, kind) ? norm(t, w->correction) : INFINITY;
}

/* Carries the kept point to another precision. */
static void change_rung(tracker *t, int rung) {
    t->newton->does->move(t->newton, NULL, NULL);
    t->newton = ladder_carry(&t->ladder, t->rung, rung);
    t->newton->does->keep(t->newton, NULL);
    t->held_until = rung > t->rung ? t->steps + 8 + t->steps / 8 : t->steps + 2;
    t->rung = rung;
}

/* Holds a larger coordinate of any group whose held one has become small. */
static void choose_chart(tracker *t, double slack) {
    const homotopy *h = t->ladder.system;
    newton *w = t->newton;
    for (int j = 0; j < h->coordinates; j++)
        if (modulus(w->point[j]) > slack && t->chart[h->group[j]] != j) {
            t->chart[h->group[j]] = j;
            w->does->normalise(w, j);
            w->does->keep(w, NULL);
            history_normalise(&t->past, h, j);
        }
}

typedef struct correction {
    bool converged;
    bool noisy;    /* rounding errors may be what stood in the way */
    double strain; /* the prediction's error over what steps aim at */
} correction;

/* Newton's method must contract at once, or it may be heading for another path. */
static correction correct(tracker *t, double complex time, double aim) {
    newton *w = t->newton;
    w->does->set_rho(w, cexp(-time));
    weigh(t);
    correction c = {0};
    double previous = 0, contraction = CONTRACTION * sqrt(t->tolerance / TOLERANCE);
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        double size = tracker_iterate(t, w, k ? PROBE_SAME : PROBE_WEIGHTED);
        double noise = isfinite(size) ? w->roundoff * norm(t, w->probe) : INFINITY;
        c.noisy = !(size > 1e3 * noise);
        if (k == 0)
            c.strain = size / aim;
        if (!isfinite(size) || c.strain > 8)
            return c;
        c.converged = size <= 4 * noise || (k > 0 && size <= contraction * previous);
        if (k == 1 && size > 4 * noise)
            c.strain = fmax(c.strain, size / previous / contraction);
        if (c.converged || (k > 0 && size > 0.3 * previous))
            return c;
        previous = size;
    }
    return c;
}

static void accept(tracker *t, double complex time, bool circling) {
    newton *w = t->newton;
    w->does->keep(w, t->spare);
    history_add(&t->past, time, w, t->spare);
    t->speed = norm(t, w->tangent);
    t->condition = norm(t, w->probe);
    t->steps++;
    if (!circling)
        choose_chart(t, 3);
    weigh(t);
}

static double noise_on(const tracker *t, int rung, double condition) {
    return ldexp(condition, -ladder_bits(rung)) / (NOISE_LIMIT * t->tolerance / TOLERANCE);
}

bool tracker_begin(tracker *t, const double complex *root, double angle, int strictness) {
    const homotopy *h = t->ladder.system;
    t->tolerance = TOLERANCE * pow(0.03, strictness);
    t->work = t->ideal = t->steps = t->past.count = t->rung = 0;
    for (int j = 0; j < h->coordinates; j++)
        t->spare[j] = j < h->unknowns ? root[j] : 1;
    for (int k = 0; k < h->groups; k++)
        t->chart[k] = h->unknowns + k;
    newton *w = t->newton = ladder_rung(&t->ladder, 0);
    w->does->set(w, t->spare);
    w->does->keep(w, NULL);
    choose_chart(t, 1.5);
    /* Goes back in time until the path has hardly left its root. */
    for (double time = -4 - 2 * strictness; time > EARLIEST_TIME; time -= 1.5 - time / 8) {
        t->newton->does->move(t->newton, NULL, NULL);
        correction c = correct(t, CMPLX(time, angle), 0.005);
        if (c.converged && noise_on(t, t->rung, norm(t, t->newton->probe)) <= 1) {
            accept(t, CMPLX(time, angle), false);
            t->step = fmin(1, sqrt(t->tolerance / t->speed));
            return true;
        }
        if (c.noisy && t->rung < RUNG_MPC + 2)
            change_rung(t, t->rung + 1);
    }
    return false;
}

/* The step that would have been right, moved on a little the way that it has been going. */
static void plan_step(tracker *t, double length, double growth, double most_growth) {
    double ideal = length * fmin(growth, 4);
    double trend = t->ideal > 0 ? fmax(0.7, fmin(1.3, sqrt(ideal / t->ideal))) : 1;
    t->step = fmin(LONGEST_STEP, fmin(0.95 * ideal * trend, most_growth * length));
    t->ideal = ideal;
}

bool tracker_step(tracker *t, double complex goal, bool circling) {
    double reach = tracker_reach(t);
    if (t->rung && noise_on(t, t->rung - 1, t->condition) < 0.01 * reach &&
        t->steps >= t->held_until)
        change_rung(t, t->rung - 1);
    double complex now = tracker_time(t);
    double distance = cabs(goal - now);
    for (int rejections = 0; rejections < MOST_REJECTIONS; rejections++) {
        double length = distance / ceil(distance / t->step - 0.1);
        bool arrives = !(length > 0 && length < distance);
        double complex time = arrives ? goal : now + (goal - now) * (length / distance);
        if (t->step < 1e-13 * (1 + cabs(now)))
            return false;
        history_predict(&t->past, time, !circling && fabs(creal(now)) > 2, t->factors, t->shifts);
        t->newton->does->move(t->newton, t->factors, t->shifts);
        correction c = correct(t, time, t->tolerance * reach);
        double order = 2 * t->past.count, growth = pow(c.strain, -1 / order);
        bool blurred = c.converged && noise_on(t, t->rung, norm(t, t->newton->probe)) > reach;
        blurred |= isinf(c.strain) && t->rung < RUNG_MPC; /* perhaps out of range */
        if (c.converged && !blurred) {
            accept(t, time, circling);
            plan_step(t, cabs(time - now), growth, rejections ? 1 : 2);
            return true;
        }
        if (blurred || (c.noisy && rejections % 4 == 3)) {
            if (t->rung == RUNG_TOP)
                return false;
            change_rung(t, t->rung + 1);
        }
        if (!blurred)
            t->step = cabs(time - now) * fmax(0.25, fmin(0.8 * growth, 0.6));
        /* Old points far behind, or spoilt by rounding, would now do more harm than good. */
        if (rejections % 6 == 5 && t->past.count > 1)
            t->past.count--;
    }
    return false;
}

bookmark tracker_mark(arena *a, const tracker *t) {
    bookmark b = {*t, precise_vector(a, (size_t)t->past.coordinates, t->newton->bits)};
    b.state.past.trails = COPY(a, t->past.trails, t->past.coordinates);
    t->newton->does->move(t->newton, NULL, NULL);
    t->newton->does->get_precise(t->newton, b.point);
    return b;
}

void tracker_return(tracker *t, const bookmark *b) {
    tracker now = *t;
    *t = b->state;
    t->ladder = now.ladder;
    t->work = now.work;
    t->past.trails = now.past.trails;
    memcpy(t->past.trails, b->state.past.trails, (size_t)t->past.coordinates * sizeof(trail));
    t->newton->does->set_precise(t->newton, b->point);
    t->newton->does->keep(t->newton, NULL);
    weigh(t);
}
