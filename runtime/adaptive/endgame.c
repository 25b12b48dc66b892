/* Follows a path towards rho = 0, and chooses when to try each kind of end.
 *
 * Near its end a path is a Puiseux series, which is a power series in some root of rho. The leading
 * exponent of a coordinate is its valuation, and is the limit of -d log |x| / d tau. The path
 * diverges if a homogenising coordinate has a positive valuation. Where the leading terms dominate,
 * the path is in the endgame's operating zone, and Cauchy's integral is worth trying. Valuations
 * only steer: a path on its way to a large root has the same ones for a long time. */
#include "runtime/adaptive/endgame.h"

#include "runtime/adaptive/tracker.h"

/* ---- Valuations ---- */

typedef struct valuation_estimate {
    double time, interval; /* when it was made, and how long after the one before */
    double speed, speed_valuation;
    /* Of each group's homogenising coordinate. */
    double logs[MODEL_MAX_UNKNOWNS], valuations[MODEL_MAX_UNKNOWNS];
    double largest; /* of those valuations, in magnitude */
    bool diverging, in_operating_zone;
} valuation_estimate;

/* The logarithm of a group's homogenising coordinate over the group's norm, whatever the chart. */
static double log_homogenising(const adaptive_tracker *t, int group) {
    const host_system *h = t->levels.system;
    double squares = 0;
    for (int j = 0; j < h->coordinates; j++) {
        double complex z = h->group[j] == group ? t->hermite.histories[j].value[0] : 0;
        squares += creal(z) * creal(z) + cimag(z) * cimag(z);
    }
    return log(cabs(t->hermite.histories[h->unknowns + group].value[0])) - log(squares) / 2;
}

/* For h = h0 + a rho^q, the estimate v and its derivative by tau have -v' / v^2 = h0 / (a rho^q).
 * So an estimate that hardly drifts means that h is still far above its limit h0. The estimates are
 * differences between points, because tangents lose their digits long before points do. */
static void estimate_valuations(valuation_estimate *r, const adaptive_tracker *t) {
    double time = creal(adaptive_time(t)), interval = time - r->time;
    r->diverging = false;
    r->largest = 0;
    for (int k = 0; k < t->levels.system->groups; k++) {
        double now = log_homogenising(t, k), v = (r->logs[k] - now) / interval;
        double drift = 2 * fabs(v - r->valuations[k]) / (interval + r->interval);
        r->diverging |= v > DIVERGING_VALUATION && drift < DIVERGING_DRIFT * v * fmin(v, 1) &&
                        now < DIVERGING_LOG_SIZE;
        r->logs[k] = now;
        r->valuations[k] = v;
        r->largest = fmax(r->largest, fabs(v));
    }
    double decay = log(r->speed / t->speed) / interval;
    bool at_rest = t->speed <= ZONE_NOISE * t->newton->roundoff * t->condition;
    r->in_operating_zone = at_rest || (decay > ZONE_LEAST_VALUATION &&
                                       fabs(decay - r->speed_valuation) < ZONE_DRIFT * decay &&
                                       r->largest < ZONE_HOMOGENISING_SHARE * decay);
    r->time = time;
    r->interval = interval;
    r->speed = t->speed;
    r->speed_valuation = decay;
}

/* ---- Regular ends ---- */

void path_limit_set(path_limit *end, const host_system *h, mpc_srcptr coordinates) {
    for (int j = 0; j < h->unknowns; j++) {
        mpc_set_prec(end->point + j, mpc_get_prec(coordinates));
        mpc_div(end->point + j, coordinates + j, coordinates + h->unknowns + h->group[j],
                MPC_RNDNN);
    }
}

/* Near a regular end the path is almost straight in rho, so the tangent by tau is the step that
 * leads to rho = 0. Newton's method must converge quickly from there, with a Jacobian that is
 * almost the one on the path. */
static bool converges_at_target(adaptive_tracker *t) {
    newton *w = t->newton;
    int all = t->hermite.coordinates;
    w->ops->move(w, NULL, NULL);
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    if (!isfinite(adaptive_iterate(t, w, PROBE_WEIGHTED)))
        return false;
    for (int j = 0; j < all; j++) {
        t->shifts[j] = t->hermite.histories[j].tangent[0];
        t->spare[j] = w->probe[j];
    }
    double condition = adaptive_norm(t, w->probe);
    double noise = CORRECTOR_NOISE * w->roundoff * condition, bound = REGULAR_END_FIRST * t->speed;
    w->ops->move(w, NULL, t->shifts);
    w->ops->set_rho(w, 0);
    for (int k = 0; k < REGULAR_END_ITERATIONS; k++) {
        double size = adaptive_iterate(t, w, PROBE_SAME);
        double change = weighted_distance(w->probe, t->spare, t->weights, all);
        if (!(size <= bound + noise) || change > REGULAR_END_PROBE_CHANGE * condition)
            return false;
        if (size <= noise || (k > 0 && size < REGULAR_END_LAST * t->speed))
            return true;
        bound = REGULAR_END_CONTRACTION * size;
    }
    return false;
}

static void set_regular_limit(const adaptive_tracker *t, path_limit *end) {
    arena *scratch = arena_child(t->levels.arena);
    mpc_ptr point = precise_vector(scratch, (size_t)t->hermite.coordinates, t->newton->bits);
    t->newton->ops->get_precise(t->newton, point);
    path_limit_set(end, t->levels.system, point);
    end->error = log2(t->condition) - t->newton->bits;
    end->winding_number = 0;
    arena_free(scratch);
}

/* ---- Ends at infinity, and singular ends ---- */

typedef struct endgame_state {
    valuation_estimate estimate;
    double next_newton, next_cauchy; /* the times of the next tries at a regular or singular end */
    double cauchy_pause;
    int cauchy_loops;
} endgame_state;

/* Whether a coordinate is about to leave the range of doubles. */
static bool out_of_range(const adaptive_tracker *t) {
    for (int j = 0; j < t->hermite.coordinates; j++)
        if (t->weights[j] < LEAST_WEIGHT)
            return true;
    return false;
}

/* Takes Cauchy's integral if it is due. PATH_FAILED means that the path must go on. */
static path_status try_cauchy(adaptive_tracker *t, const endgame_options *e, endgame_state *s,
                              path_limit *end) {
    const valuation_estimate *r = &s->estimate;
    double time = creal(adaptive_time(t)), wait = 0, loops = s->cauchy_loops;
    if (r->diverging)
        loops = fmax(loops, CAUCHY_WINDING_MULTIPLE / r->largest);
    else if (!r->in_operating_zone)
        wait = CAUCHY_PAUSES_OUTSIDE_ZONE * s->cauchy_pause +
               (r->largest > DIVERGING_VALUATION ? CAUCHY_WAIT_WHILE_MOVING : 0);
    else if (r->speed_valuation > ZONE_LEAST_VALUATION)
        loops = fmax(loops, CAUCHY_WINDING_MULTIPLE / r->speed_valuation);
    if (e->all_simple || (r->diverging && isfinite(e->growing_time)) ||
        time < s->next_cauchy + wait)
        return PATH_FAILED;
    s->next_cauchy = time + s->cauchy_pause;
    s->cauchy_pause *= CAUCHY_PAUSE_GROWTH;
    if (s->cauchy_loops < e->max_winding_number)
        s->cauchy_loops *= 2;
    return cauchy_integrate(t, e, (int)fmin(loops, e->max_winding_number), end);
}

path_status endgame_follow(adaptive_tracker *t, const endgame_options *e, path_limit *end) {
    endgame_state s = {.next_newton = REGULAR_END_TIME,
                       .next_cauchy = cauchy_earliest(e),
                       .cauchy_pause = CAUCHY_PAUSE,
                       .cauchy_loops = CAUCHY_FIRST_LOOPS};
    valuation_estimate *r = &s.estimate;
    const double most_work =
        t->work + e->growing_iterations * adaptive_iteration_cost(t->levels.system);
    double complex goal = CMPLX(LATEST_TAU, cimag(adaptive_time(t)));
    while (!adaptive_exhausted(t) && adaptive_time(t) != goal && adaptive_step(t, goal, false)) {
        double time = creal(adaptive_time(t));
        if (time >= s.next_newton && t->speed < REGULAR_END_SPEED) {
            if (converges_at_target(t)) {
                set_regular_limit(t, end);
                return PATH_REGULAR;
            }
            s.next_newton = time + REGULAR_END_PAUSE + REGULAR_END_PAUSE_SHARE * time;
        }
        if (time >= r->time + VALUATION_INTERVAL)
            estimate_valuations(r, t);
        if (r->diverging && isfinite(e->growing_time) &&
            (time >= e->growing_time || t->work > most_work))
            return PATH_GROWING;
        if (out_of_range(t))
            return r->diverging ? PATH_GROWING : PATH_FAILED;
        path_status found = try_cauchy(t, e, &s, end);
        if (found != PATH_FAILED)
            return found;
    }
    return PATH_FAILED;
}
