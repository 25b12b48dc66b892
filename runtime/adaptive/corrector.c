/* Newton's corrector, and the tests that a step has stayed on its own path.
 *
 * Each test gives an error ratio: an error of the prediction, over the error that steps aim at. The
 * largest decides whether the step is taken, and how long the next one is. */
#include "runtime/adaptive/corrector.h"

#include <string.h>

/* ---- Newton's method ---- */

double adaptive_iteration_cost(const host_system *h) {
    return WORK_FIXED + WORK_PER_TAPE_ENTRY * h->tape->count +
           h->unknowns * h->unknowns * (WORK_PER_MATRIX_ENTRY + h->unknowns / 3.0);
}

bool adaptive_exhausted(const adaptive_tracker *t) {
    return t->work > PATH_WORK_LIMIT * adaptive_iteration_cost(t->levels.system);
}

double adaptive_iterate(adaptive_tracker *t, newton *w, probe_kind kind) {
    double factor = w->bits == DBL_MANT_DIG         ? 1
                    : w->bits == DOUBLE_DOUBLE_BITS ? WORK_DOUBLE_DOUBLE
                                                    : WORK_MPC + w->bits / WORK_MPC_BITS;
    t->work += adaptive_iteration_cost(w->system) * factor;
    bool solved = w->ops->iterate(w, t->chart, t->weights, kind);
    return solved ? adaptive_norm(t, w->correction) : INFINITY;
}

void corrector_weigh(adaptive_tracker *t) {
    const host_system *h = t->levels.system;
    const double complex *x = t->newton->point;
    for (int j = 0; j < h->coordinates; j++)
        t->weights[j] = abs1(x[h->unknowns + h->group[j]]) + (j < h->unknowns) * abs1(x[j]);
}

/* The largest relative change of the probe, and so of the Jacobian's inverse, since `before`. */
static double probe_change(const adaptive_tracker *t, const double complex *before) {
    double largest = 0;
    for (int j = 0; j < t->hermite.coordinates; j++) {
        double complex now = t->newton->probe[j];
        largest = fmax(largest, abs1(now - before[j]) / (abs1(now) + t->weights[j]));
    }
    return largest;
}

/* Beside a curve of near-solutions, Newton's method alternates. It first closes in on the curve,
 * where alone the Jacobian is true. It then makes one correction along the curve, which leaves it
 * again by the square of that. So two corrections may be as large as the prediction's error, and
 * the third largest shows the contraction. Only a Jacobian that has settled shows convergence. */
static trial_step correct_patiently(adaptive_tracker *t, double aim, double contraction) {
    newton *w = t->newton;
    trial_step c = {0};
    double largest = 0, second = 0, third = 0, previous = 0;
    for (int k = 0; k < PATIENT_ITERATIONS && !c.converged; k++) {
        const double size = adaptive_iterate(t, w, k ? PROBE_SAME : PROBE_WEIGHTED);
        const double condition = isfinite(size) ? adaptive_norm(t, w->probe) : INFINITY;
        const double noise = CORRECTOR_NOISE * w->roundoff * condition;
        c.noisy = !(size > CORRECTOR_NEAR_NOISE * noise);
        if (size > noise) {
            third = fmax(third, fmin(second, size));
            second = fmax(second, fmin(largest, size));
            largest = fmax(largest, size);
        }
        c.error_ratio = fmax(size / aim, c.error_ratio);
        if (third > 0)
            c.error_ratio =
                fmax(third / largest / (PATIENT_CONTRACTION_SHARE * contraction), c.error_ratio);
        if (!(c.error_ratio <= REJECTED_ERROR_RATIO))
            break;
        c.converged = k > 0 && probe_change(t, t->spare) < PATIENT_PROBE_CHANGE &&
                      size <= fmax(noise, contraction * previous);
        memcpy(t->spare, w->probe, (size_t)t->hermite.coordinates * sizeof *t->spare);
        previous = size;
    }
    return c;
}

/* The prediction must lie where the equations are nearly linear, or Newton's method may be heading
 * for another path. Either a quick contraction or a steady Jacobian shows that it does. Beside a
 * curve of near-solutions only the second can, because a small correction towards the curve is
 * followed by a larger one along it. */
trial_step corrector_run(adaptive_tracker *t, double complex time, double aim) {
    newton *w = t->newton;
    if (t->uses_high_order)
        high_order_set_time(t->high_order, time, w);
    else
        w->ops->set_rho(w, cexp(-time));
    corrector_weigh(t);
    trial_step c = {0};
    double first = 0, previous = 0;
    double contraction = CORRECTOR_CONTRACTION * sqrt(t->tolerance / PREDICTION_TOLERANCE);
    if (t->patient && !t->uses_high_order)
        return correct_patiently(t, aim, contraction);
    int iterations = t->uses_high_order ? HIGH_ORDER_ITERATIONS : CORRECTOR_ITERATIONS;
    for (int k = 0; k < iterations; k++) {
        double size = adaptive_iterate(t, w, k ? PROBE_SAME : PROBE_WEIGHTED);
        double condition = isfinite(size) ? adaptive_norm(t, w->probe) : INFINITY;
        double noise = CORRECTOR_NOISE * w->roundoff * condition;
        c.noisy = !(size > CORRECTOR_NEAR_NOISE * noise);
        c.error_ratio = fmax(c.error_ratio, size / aim);
        if (k == 0) {
            first = size;
            memcpy(t->spare, w->probe, (size_t)t->hermite.coordinates * sizeof *t->spare);
        } else if (k == 1 && size > noise) {
            double nonlinearity = fmin(size / first, probe_change(t, t->spare));
            c.error_ratio = fmax(c.error_ratio, nonlinearity / contraction);
        }
        if (!(c.error_ratio <= REJECTED_ERROR_RATIO))
            return c;
        bool accurate = t->uses_high_order ? size * condition < HIGH_ORDER_ERROR_BOUND
                                           : size * size * condition < CORRECTOR_ERROR_BOUND;
        c.converged =
            size <= noise || (k > 0 && size <= contraction * fmin(first, previous) && accurate);
        if (c.converged || (k >= CORRECTOR_FREE_ITERATIONS && size > CORRECTOR_STALL * previous))
            return c;
        previous = size;
    }
    return c;
}

/* ---- Predicting ---- */

/* Near either end of a path, its coordinates go like powers of rho. */
static bool expects_powers(const adaptive_tracker *t, bool on_circle) {
    return !on_circle && !t->uses_high_order && fabs(creal(adaptive_time(t))) > POWER_LAW_TIME;
}

/* Returns the order of the prediction. The high-order predictor waits until it has Hermite's. */
static int predict(adaptive_tracker *t, double complex time, bool on_circle) {
    if (t->uses_high_order && t->high_order->count >= 2 * HERMITE_POINTS) {
        t->work += WORK_HIGH_ORDER_PREDICTION;
        high_order_predict(t->high_order, time, t->newton);
        return t->high_order->count;
    }
    hermite_predict(&t->hermite, time, expects_powers(t, on_circle), t->factors, t->shifts);
    t->newton->ops->move(t->newton, t->factors, t->shifts);
    return 2 * t->hermite.count;
}

/* ---- Tests against path jumping ---- */

/* Where two paths almost cross, a prediction can fall close to the wrong one. That path then runs
 * in another direction than was predicted, so the tangent is compared with the predictor's. */
static double tangent_error_ratio(adaptive_tracker *t, double complex time, bool on_circle,
                                  double aim) {
    if (t->uses_high_order || (t->condition > JUMP_TEST_CONDITION && !t->patient))
        return 0;
    int all = t->hermite.coordinates;
    double complex step = time - adaptive_time(t), *factors = t->spare, *shifts = t->spare + all;
    hermite_predict(&t->hermite, time + TANGENT_DIFFERENCE * step, expects_powers(t, on_circle),
                    factors, shifts);
    for (int j = 0; j < all; j++) {
        double complex moved = t->hermite.histories[j].value[0] * (factors[j] - t->factors[j]);
        shifts[j] = 1 / TANGENT_DIFFERENCE * (moved + shifts[j] - t->shifts[j]) -
                    step * t->newton->tangent[j];
    }
    return adaptive_norm(t, shifts) / (TANGENT_ERROR_MULTIPLE * aim);
}

/* Paths that differ only in coordinates far below their weights can trade places within one long
 * step, and the weighted norm does not see it. The Jacobian's determinant does: it follows one
 * power of rho before such a meeting, and another after it. Its logarithm is extrapolated linearly,
 * with an error of order 2, so the cube has the order 6 of Hermite's predictor. */
static double log_det_error_ratio(const adaptive_tracker *t, double log_det, double length) {
    double ratio = fabs(log_det - t->log_det - t->log_det_rate * length) / LOG_DET_TOLERANCE;
    return t->log_det_count == 2 && length > LONG_STEP ? ratio * ratio * ratio : 0;
}

/* The same exchange shows as a small coordinate that was mispredicted relative to its own size. */
static double componentwise_error_ratio(const adaptive_tracker *t, double length) {
    const newton *w = t->newton;
    double largest = 0;
    for (int j = 0; length > LONG_STEP && !t->uses_high_order && j < t->hermite.coordinates; j++) {
        double complex before = t->hermite.histories[j].value[0];
        double size = fmax(abs1(w->point[j]), abs1(before * t->factors[j]));
        double uncertainty = COMPONENT_CORRECTIONS * abs1(w->correction[j]) +
                             COMPONENT_NOISE * w->roundoff * abs1(w->probe[j]);
        double error = abs1(w->point[j] - before * t->factors[j] - t->shifts[j]);
        if (error > uncertainty)
            largest = fmax(largest, error / size);
    }
    return largest / (COMPONENT_TOLERANCE * t->tolerance / PREDICTION_TOLERANCE);
}

trial_step corrector_try_step(adaptive_tracker *t, double complex time, bool on_circle) {
    double length = cabs(time - adaptive_time(t)), aim = t->tolerance * adaptive_remaining(t);
    int order = predict(t, time, on_circle);
    trial_step c = corrector_run(t, time, aim);
    c.order = order;
    c.log_det = NAN;
    if (!c.converged)
        return c;
    c.error_ratio = fmax(c.error_ratio, tangent_error_ratio(t, time, on_circle, aim));
    if (!on_circle && length > LOG_DET_STEP) {
        c.log_det = t->newton->ops->log_determinant(t->newton);
        c.error_ratio = fmax(c.error_ratio, log_det_error_ratio(t, c.log_det, length));
        c.error_ratio = fmax(c.error_ratio, componentwise_error_ratio(t, length));
    }
    c.converged = c.error_ratio <= REJECTED_ERROR_RATIO;
    return c;
}
