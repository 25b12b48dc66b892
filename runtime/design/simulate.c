#include "runtime/design/simulate.h"

#include "runtime/design/constants.h"

#include <math.h>

typedef struct position_query {
    const design_target *target;
    const contender *contender;
    int position;
} position_query;

static joint_places places_of(const design_target *target, const fit_trial *t) {
    const contender *c = t->contender;
    joint_places at = {0};
    for (int j = 0; j < c->dimensions; j++) {
        if (contender_slides(c, j))
            at.directions[j] = trial_dimension(t, j) / cabs(trial_dimension(t, j));
        at.places[j] = target->centre + target->size * trial_dimension(t, c->layout.places[j]);
    }
    return at;
}

const driven_branch *design_trace(arena *a, const found_design *d) {
    return branch_trace(a, linkage_compile(a, d->contender->mechanism->model), &d->at);
}

/* ---- Errors ---- */

static void position_errors_at(const design_target *t, const contender *c, int position,
                               const linkage_state *state, double errors[ERRORS]) {
    const double complex miss =
        c->point < 0 ? 0
                     : state->at.places[c->point] - t->centre - t->size * target_at(t, position);
    const double complex asked = target_output(t, position);
    errors[ERROR_X] = creal(miss);
    errors[ERROR_Y] = cimag(miss);
    errors[ERROR_OUTPUT] =
        t->output_slides ? state->coordinates[c->mechanism->turn_count + c->layout.output_slider] -
                               t->size * creal(asked)
        : asked == 0 ? 0
                     : carg(state->turn[c->output] * conj(asked)) * 180 / M_PI;
}

/* A size of the task, or a radian. */
static double unit_of_error(const design_target *t, int error) {
    return error != ERROR_OUTPUT || t->output_slides ? t->size : 180 / M_PI;
}

static double zone_shortfall(const design_target *t, int position, int error, double value) {
    const double zone = t->has_zones ? target_zone(t, position, error) : -1;
    const double allowed = fmax(zone, EXACT_TOLERANCE * unit_of_error(t, error));
    return zone >= 0 && fabs(value) > allowed ? fabs(value) - zone : 0;
}

/* Keeping within the zone comes before all else. */
static double position_cost(const void *context, const linkage_state *state) {
    const position_query *q = context;
    double errors[ERRORS], squares = 0, outside = 0;
    position_errors_at(q->target, q->contender, q->position, state, errors);
    for (int i = 0; i < ERRORS; i++) {
        const double unit = unit_of_error(q->target, i);
        squares += pow(errors[i] / unit, 2);
        outside += pow(zone_shortfall(q->target, q->position, i, errors[i]) / unit, 2);
    }
    return sqrt(squares) + sqrt(outside) / EXACT_TOLERANCE;
}

/* An untimed position is sought along the curve from where the fit left it, between its neighbours.
 * The ends of the stroke stay where they are. Returns the station of each, and of the end. */
static const double *measure_errors(arena *a, const design_request *r, const fit_trial *t,
                                    const driven_branch *b, found_design *found) {
    const design_target *target = &r->target;
    const int n = target->positions;
    double *stations = NEW(a, double, n + 1), squares = 0, weighted = 0;
    for (int j = 0; j <= n; j++)
        stations[j] = branch_seek(b, found->stroke * (j < n ? trial_shares(t)[j] : 1));
    for (int j = 0; j < n; j++) {
        const position_query q = {target, t->contender, j};
        if (!target->inputs && j > 0 && (j < n - 1 || r->closed))
            stations[j] = branch_refine(b, (branch_measure){position_cost, &q}, stations[j],
                                        fmin(stations[j - 1], stations[j + 1]),
                                        fmax(stations[j - 1], stations[j + 1]))
                              .station;
        const linkage_state state = branch_state(b, stations[j]);
        double *errors = found->met[j].errors;
        position_errors_at(target, t->contender, j, &state, errors);
        found->met[j].input = driver_input(b->chain.mechanism, state.coordinates);
        for (int i = 0; i < ERRORS; i++) {
            weighted += pow(errors[i] / unit_of_error(target, i), 2) *
                        target_values(target, j)[TARGET_WEIGHTS + i];
            if (zone_shortfall(target, j, i, errors[i]) > found->zone_shortfalls[i]) {
                found->zone_shortfalls[i] = zone_shortfall(target, j, i, errors[i]);
                found->worst_positions[i] = j;
            }
        }
        const double error = t->contender->point < 0 ? fabs(errors[ERROR_OUTPUT])
                                                     : hypot(errors[ERROR_X], errors[ERROR_Y]);
        squares += pow(error / target->size, 2) / n;
        found->max_error = fmax(found->max_error, error);
        found->max_angle_error = fmax(found->max_angle_error, fabs(errors[ERROR_OUTPUT]));
    }
    found->rms_error = target->size * sqrt(squares);
    found->score = fmax(sqrt(weighted), NEGLIGIBLE_ERROR);
    for (int i = 0; i < ERRORS; i++)
        found->shortfall +=
            found->zone_shortfalls[i] > 0
                ? 1 + LENGTH_STRICTNESS * found->zone_shortfalls[i] / unit_of_error(target, i)
                : 0;
    return stations;
}

/* ---- Limits ---- */

static double negated_reach(const void *context, const linkage_state *state) {
    const position_query *q = context;
    double farthest = 0;
    for (int j = 0; j < q->contender->dimensions; j++)
        farthest = fmax(farthest, cabs(state->at.places[j] - q->target->centre));
    return -farthest / q->target->size;
}

static double negated_detour(const void *context, const linkage_state *state) {
    const position_query *q = context;
    const design_target *t = q->target;
    return -target_chord_distance(t, q->position, (q->position + 1) % t->positions,
                                  (state->at.places[q->contender->point] - t->centre) / t->size);
}

static void measure_detour(const design_request *r, const driven_branch *b, const double *stations,
                           found_design *found) {
    for (int j = 0; !isinf(r->detour) && j < r->target.positions - !r->closed; j++) {
        const position_query q = {&r->target, found->contender, j};
        const double distance =
            -branch_least(b, (branch_measure){negated_detour, &q},
                          fmin(stations[j], stations[j + 1]), fmax(stations[j], stations[j + 1]))
                 .value;
        if (distance > LEEWAY_BY_ERROR * found->max_error / r->target.size)
            found->detour = fmax(found->detour, distance / target_step(&r->target, j, r->closed));
    }
    found->shortfall += fmax(1 - r->detour / found->detour, 0);
}

static void measure_limits(const design_request *r, const driven_branch *b, double from, double to,
                           found_design *found) {
    const contender *c = found->contender;
    double shortest = INFINITY, longest = 0;
    for (int i = 0; i < c->layout.bar_count; i++) {
        const uint8_t *ends = c->layout.bars[i];
        shortest = fmin(shortest, cabs(found->at.places[ends[0]] - found->at.places[ends[1]]));
        longest = fmax(longest, cabs(found->at.places[ends[0]] - found->at.places[ends[1]]));
    }
    found->link_ratio = isinf(shortest) ? 1 : longest / shortest;
    const position_query whole = {&r->target, c, 0};
    found->reach = -branch_least(b, (branch_measure){negated_reach, &whole}, from, to).value;
    found->shortfall += fmax(1 - found->transmission / r->transmission, 0) +
                        fmax(1 - r->link_ratio / found->link_ratio, 0) +
                        fmax(found->reach / r->reach - 1, 0);
    for (int i = 0; i < r->constraints.count; i++) {
        const lockstep_constraint *own = &r->constraints.items[i];
        const bool regional = own->rule == LOCKSTEP_INSIDE || own->rule == LOCKSTEP_OUTSIDE;
        found->shortfalls[i] = fmax(regional ? -design_clearance(r, c, b, i, from, to)
                                    : own->rule == LOCKSTEP_MIN_LINK ? own->limit - shortest
                                    : own->rule == LOCKSTEP_MAX_LINK ? longest - own->limit
                                                                     : 0,
                                    0);
        if (found->shortfalls[i] > 0)
            found->shortfall +=
                found->shortfalls[i] / (regional ? r->target.size / LENGTH_STRICTNESS : own->limit);
    }
}

void trial_simulate(arena *a, const design_request *r, const fit_trial *t, found_design *found) {
    const contender *c = t->contender;
    const double stroke = t->rows[TRIAL_VARIABLES];
    *found =
        (found_design){c, t->number, .at = places_of(&r->target, t),
                       .stroke = c->driver_slides ? stroke * r->target.size : stroke / M_PI * 180,
                       .met = found->met};
    const driven_branch *b = t->rows[TRIAL_ERROR] < NO_FIT ? design_trace(a, found) : NULL;
    if (!b ||
        (r->whole_turn && !(b->turns_fully && lround(b->nodes[b->count - 1].input / 360) == 1)))
        return;
    const double from = r->whole_turn ? 0 : branch_seek(b, fmin(found->stroke, 0)),
                 to = r->whole_turn ? b->count - 1 : branch_seek(b, fmax(found->stroke, 0));
    if (isnan(from) || isnan(to))
        return;
    /* A whole turn is searched where its nodes are, since those mark its change points. */
    found->transmission = branch_worst_transmission(b, from, to).value;
    if (b->turns_fully && from < 0)
        found->transmission =
            fmin(found->transmission,
                 branch_worst_transmission(b, from + b->count - 1, b->count - 1).value);
    if (!(found->transmission > 0))
        return;
    measure_limits(r, b, from, to, found);
    measure_detour(r, b, measure_errors(a, r, t, b, found), found);
    found->moves = isfinite(found->rms_error + found->shortfall + found->link_ratio);
}
