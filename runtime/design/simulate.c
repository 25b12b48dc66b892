/* Checks a fitted linkage with the tracer of `analyze`, which shares nothing with the fit but the
 * loop equations. It works on the numbers that will be printed, and gives every listed measure. */
#include "runtime/analyze/branch.h"
#include "runtime/design/constants.h"
#include "runtime/design/search.h"
#include "runtime/kernels/design/trials.h"

typedef struct place_query {
    const contender *contender;
    double complex place, turn; /* the second is 0 if no angle is asked */
    double size;
} place_query;

bool trials_are_near_copies(const fit_trial *one, const fit_trial *other) {
    bool near = one->contender == other->contender;
    for (int j = 0; near && j < one->contender->dimensions; j++) {
        const double complex z = trial_dimension(one, j), w = trial_dimension(other, j);
        near = one->contender->mechanism->slider_of[j] >= 0
                   ? fabs(sin(carg(z) - carg(w))) < NEAR_COPY
                   : cabs(z / (1 + cabs(z)) - w / (1 + cabs(w))) < NEAR_COPY;
    }
    return near;
}

/* A slider's point is put at a pin of its block, or failing that at the traced point or the output
 * pivot. */
static joint_places places_of(const design_target *target, const fit_trial *t) {
    const mechanism *k = t->contender->mechanism;
    joint_places at = {0};
    for (int j = 0; j < t->contender->dimensions; j++) {
        int pin = j;
        if (k->slider_of[j] >= 0) {
            at.directions[j] = trial_dimension(t, j) / cabs(trial_dimension(t, j));
            pin = t->contender->point >= 0 ? t->contender->point : t->contender->pivot;
            for (int i = t->contender->dimensions - 1; i >= 0; i--)
                pin = k->slider_of[i] < 0 && k->holders[i] >> k->ends[j][1] & 1 ? i : pin;
        }
        at.places[j] = target->centre + target->size * trial_dimension(t, pin);
    }
    return at;
}

static double link_ratio_of(const contender *c, const joint_places *at) {
    double shortest = INFINITY, longest = 0;
    for (int i = 0; i < c->dimensions; i++)
        for (int j = 0; j < i; j++)
            if (linkage_adjacent_pins(c->mechanism, i, j)) {
                shortest = fmin(shortest, cabs(at->places[i] - at->places[j]));
                longest = fmax(longest, cabs(at->places[i] - at->places[j]));
            }
    return isinf(shortest) ? 1 : longest / shortest;
}

static double distance_of(const place_query *q, const linkage_state *state) {
    return q->contender->point < 0 ? 0 : cabs(state->at.places[q->contender->point] - q->place);
}

static double radians_off(const place_query *q, const linkage_state *state) {
    return q->turn == 0 ? 0 : fabs(carg(state->turn[q->contender->output] * conj(q->turn)));
}

static double whole_error(const void *context, const linkage_state *state) {
    const place_query *q = context;
    return hypot(distance_of(q, state) / q->size, radians_off(q, state));
}

static double negated_reach(const void *context, const linkage_state *state) {
    const place_query *q = context;
    double farthest = 0;
    for (int j = 0; j < q->contender->dimensions; j++)
        farthest = fmax(farthest, cabs(state->at.places[j] - q->place));
    return -farthest;
}

/* An untimed position is sought along the curve from where the fit left it, between its neighbours.
 */
static void measure_errors(arena *a, const design_request *r, const fit_trial *t,
                           const driven_branch *b, found_design *found) {
    const design_target *target = &r->target;
    const int n = target->positions;
    double *stations = NEW(a, double, n + 1), squares = 0, weighted = 0;
    for (int j = 0; j <= n; j++) {
        const double share = j < n ? t->rows[TRIAL_SHARES(t->contender->dimensions) + j] : 1;
        stations[j] = branch_seek(b, found->stroke * share);
    }
    for (int j = 0; j < n; j++) {
        const place_query q = {t->contender, target->centre + target->size * target_at(target, j),
                               target_turn(target, j), target->size};
        const double before = stations[target->inputs || !j ? j : j - 1],
                     after = stations[target->inputs ? j : j + 1];
        const branch_minimum nearest =
            branch_refine(b, (branch_measure){whole_error, &q}, stations[j], fmin(before, after),
                          fmax(before, after));
        const linkage_state state = branch_state(b, stations[j] = nearest.station);
        const double degrees = radians_off(&q, &state) / M_PI * 180;
        const double error = t->contender->point < 0 ? degrees : distance_of(&q, &state);
        squares += pow(error / target->size, 2) / n;
        weighted += pow(nearest.value, 2) * target->values[TARGET_VALUES * j + TARGET_WEIGHT];
        found->max_error = fmax(found->max_error, error);
        found->max_angle_error = fmax(found->max_angle_error, degrees);
    }
    found->rms_error = target->size * sqrt(squares);
    found->score = fmax(sqrt(weighted), NEGLIGIBLE_ERROR);
}

bool trial_simulate(arena *a, const design_request *r, const fit_trial *t, found_design *found) {
    const contender *c = t->contender;
    *found = (found_design){c, places_of(&r->target, t), t->rows[TRIAL_VARIABLES] / M_PI * 180,
                            .number = t->number};
    found->link_ratio = link_ratio_of(c, &found->at);
    if (!(found->link_ratio <= r->link_ratio))
        return false;
    const driven_branch *b = branch_trace(a, c->mechanism, &found->at);
    if (!b || (r->closed && !(b->turns_fully && lround(b->nodes[b->count - 1].input / 360) == 1)))
        return false;
    const double from = branch_seek(b, fmin(found->stroke, 0)),
                 to = branch_seek(b, fmax(found->stroke, 0));
    if (isnan(from) || isnan(to))
        return false;
    /* A whole turn is searched where its nodes are, since those mark its change points. */
    found->transmission = branch_worst_transmission(b, from, to).value;
    if (b->turns_fully && from < 0)
        found->transmission =
            fmin(found->transmission,
                 branch_worst_transmission(b, from + b->count - 1, b->count - 1).value);
    const place_query centre = {.contender = c, .place = r->target.centre};
    if (!(found->transmission > 0 && found->transmission >= r->transmission) ||
        (c->point >= 0 &&
         -branch_least(b, (branch_measure){negated_reach, &centre}, from, to).value >
             r->reach * r->target.size))
        return false;
    measure_errors(a, r, t, b, found);
    return isfinite(found->rms_error);
}
