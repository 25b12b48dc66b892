/* Near its end a path is a series in a root of rho, so the rates at which its coordinates shrink
 * settle to rational numbers, the valuations. They say which end to expect. */
#include "runtime/adaptive/endgame.h"

enum { MOST_GROUPS = MODEL_MAX_UNKNOWNS };

static const double LAST_TIME = 690; /* rho must be a double */
static const double READING_INTERVAL = 1.5;

typedef struct reading {
    double time, interval, speed;
    double decay;                                      /* the valuation of the speed */
    double logs[MOST_GROUPS], valuations[MOST_GROUPS]; /* of the homogenising coordinates */
    double steepest;                                   /* the largest of those */
    bool diverging, settled;
} reading;

/* The logarithm of a group's homogenising coordinate over the group's norm, whatever the chart. */
static double log_of_unit(const adaptive_tracker *t, int group) {
    const host_system *h = t->levels.system;
    double squares = 0;
    for (int j = 0; j < h->coordinates; j++) {
        double complex z = h->group[j] == group ? t->past.histories[j].value[0] : 0;
        squares += creal(z) * creal(z) + cimag(z) * cimag(z);
    }
    return log(cabs(t->past.histories[h->unknowns + group].value[0])) - log(squares) / 2;
}

/* If h = h0 + a rho^q has the valuation v, then -v' / v^2 is h0 / (a rho^q). So a valuation that
 * hardly drifts means that h is still far above its limit. Valuations are taken between readings,
 * because tangents lose their digits long before points do. */
static void take_reading(reading *r, const adaptive_tracker *t) {
    double time = creal(adaptive_time(t)), interval = time - r->time;
    r->diverging = false;
    r->steepest = 0;
    for (int k = 0; k < t->levels.system->groups; k++) {
        double now = log_of_unit(t, k), v = (r->logs[k] - now) / interval;
        double drift = 2 * fabs(v - r->valuations[k]) / (interval + r->interval);
        r->diverging |= v > 0.002 && drift < 0.05 * v * fmin(v, 1) && now < -1.5;
        r->logs[k] = now;
        r->valuations[k] = v;
        r->steepest = fmax(r->steepest, fabs(v));
    }
    r->interval = interval;
    double decay = log(r->speed / t->speed) / interval;
    bool still = t->speed <= 100 * t->newton->roundoff * t->condition;
    r->settled = still || (decay > 0.0005 && fabs(decay - r->decay) < 0.1 * decay &&
                           r->steepest < 0.5 * decay);
    r->time = time;
    r->speed = t->speed;
    r->decay = decay;
}

void path_limit_set(path_limit *end, const host_system *h, mpc_srcptr coordinates) {
    for (int j = 0; j < h->unknowns; j++) {
        mpc_set_prec(end->point + j, mpc_get_prec(coordinates));
        mpc_div(end->point + j, coordinates + j, coordinates + h->unknowns + h->group[j],
                MPC_RNDNN);
    }
}

/* At a regular end the path is nearly straight in rho, and the Jacobian nearly constant. */
static bool lands(adaptive_tracker *t) {
    newton *w = t->newton;
    int all = t->past.coordinates;
    for (int j = 0; j < all; j++)
        t->shifts[j] = t->past.histories[j].tangent[0];
    w->ops->move(w, NULL, NULL);
    w->ops->set_rho(w, cexp(-adaptive_time(t)));
    if (!isfinite(adaptive_iterate(t, w, PROBE_WEIGHTED)))
        return false;
    for (int j = 0; j < all; j++)
        t->spare[j] = w->probe[j];
    double condition = weighted_norm(w->probe, t->weights, all);
    double noise = 4 * w->roundoff * condition, bound = 0.2 * t->speed;
    w->ops->move(w, NULL, t->shifts);
    w->ops->set_rho(w, 0);
    for (int k = 0; k < 6; k++) {
        double size = adaptive_iterate(t, w, PROBE_SAME);
        if (!(size <= bound + noise) ||
            weighted_distance(w->probe, t->spare, t->weights, all) > 0.25 * condition)
            return false;
        if (size <= noise || (k > 0 && size < 1e-8 * t->speed))
            return true;
        bound = 0.05 * size;
    }
    return false;
}

static bool ends_regularly(adaptive_tracker *t, path_limit *end) {
    if (!lands(t))
        return false;
    arena *scratch = arena_child(t->levels.arena);
    mpc_ptr point = precise_vector(scratch, (size_t)t->past.coordinates, t->newton->bits);
    t->newton->ops->get_precise(t->newton, point);
    path_limit_set(end, t->levels.system, point);
    end->error = log2(t->condition) - t->newton->bits;
    end->cycle = 0;
    arena_free(scratch);
    return true;
}

/* Whether a coordinate is about to leave the range of doubles. */
static bool out_of_range(const adaptive_tracker *t) {
    for (int j = 0; j < t->past.coordinates; j++)
        if (t->weights[j] < 1e-250)
            return true;
    return false;
}

typedef struct schedule {
    double landing, circling; /* the times of the next tries */
    double pause;
    int turns;
    double paid; /* the work done when the path had first diverged for long enough */
} schedule;

static bool diverged(const adaptive_tracker *t, const endgame_options *e, const reading *r,
                     schedule *next) {
    double time = creal(adaptive_time(t));
    if (!r->diverging || time < e->least_time)
        return r->diverging && out_of_range(t);
    next->paid = fmin(next->paid, t->work);
    const host_system *h = t->levels.system;
    bool beyond = false;
    for (int j = h->unknowns; j < h->coordinates; j++)
        beyond |= t->weights[j] * e->likely_size < 1;
    double allowance = e->allowance * (beyond ? 1 : 16);
    return (beyond && time >= e->full_time) || t->work >= next->paid + allowance || out_of_range(t);
}

static path_status try_circle(adaptive_tracker *t, const endgame_options *e, const reading *r,
                              schedule *next, path_limit *end) {
    double time = creal(adaptive_time(t));
    double wait = r->settled ? 0 : 4 * next->pause + (r->steepest > 0.002 ? 60 : 0);
    if (r->diverging || time < next->circling + wait)
        return PATH_FAILED;
    double turns = fmax(next->turns, r->settled && r->decay > 0.0005 ? 2 / r->decay : 0);
    path_status found = cauchy_integrate(t, e, (int)fmin(turns, e->most_turns), end);
    next->circling = time + next->pause;
    next->pause *= 1.4;
    next->turns += next->turns < e->most_turns ? next->turns : 0;
    return found;
}

path_status endgame_follow(adaptive_tracker *t, const endgame_options *e, path_limit *end) {
    reading r = {0};
    schedule next = {2, cauchy_earliest(e), 3, 8, INFINITY};
    end->grew = false;
    double complex goal = CMPLX(LAST_TIME, cimag(adaptive_time(t)));
    while (!adaptive_exhausted(t) && adaptive_time(t) != goal && adaptive_step(t, goal, false)) {
        double time = creal(adaptive_time(t));
        if (time >= next.landing && t->speed < 0.05) {
            if (ends_regularly(t, end))
                return PATH_REGULAR;
            next.landing = time + 1 + time / 16;
        }
        if (time >= r.time + READING_INTERVAL)
            take_reading(&r, t);
        end->grew |= r.diverging && time > 15;
        if (diverged(t, e, &r, &next))
            return PATH_DIVERGED;
        if (out_of_range(t))
            break;
        path_status found = try_circle(t, e, &r, &next, end);
        if (found != PATH_FAILED)
            return found;
    }
    return r.diverging && r.time >= e->least_time ? PATH_DIVERGED : PATH_FAILED;
}
