/* Levenberg and Marquardt's method, with a trial in each lane.
 *
 * The cost has long, curved valleys, and a good step along one climbs its side. So a step that does
 * not lower the cost is first followed by one more from where it landed, as in the watchdog
 * technique. Only if that fails too is the first step shortened. The equations of a point are never
 * needed again, so a lane keeps only one set. */
#pragma once

#include "runtime/kernels/design/screen.h"

/* The damping's factors after a whole step, a corrected one and a shortened one, and its range. */
#define DAMPING_EASED 0.25
#define DAMPING_KEPT 0.7
#define DAMPING_STIFFENED 2.0
#define LEAST_DAMPING 1e-7
#define MOST_DAMPING 1e6
/* A step is not corrected if it multiplies the cost by more than this. */
#define STEEPEST_CLIMB 1e3
/* A trial is done once its step has been shortened to this, or it gains less than this share. */
#define SHORTENING 0.3
#define SHORTEST_STEP 1e-3
#define LEAST_GAIN 1e-6
/* Rounding leaves about this much of a cost that is zero. */
#define ROUNDING_COST 1e-28

/* Returns the cost, which is NO_FIT in the lanes whose linkages cannot make their strokes. */
ROUTINE lane equations_build(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                             normal_equations *e, const lane *variables, double *shares,
                             mask live) {
    LOOP (d, SHAPE(PLACES))
        k->dimensions[d] = complex_of(variables[1 + 2 * d], variables[2 + 2 * d]);
    sweep_sample here;
    LOOP (i, SHAPE(SLIDERS))
        here.travels[i] = complex_zero();
    live &= absolute(variables[0]) <= WHOLE_TURN;
    equations_clear(m, e, true, stance_begin(m, a, k, &here.stance, live));
    stance s = here.stance;
    equations_add_errors(m, a, k, e, &s, variables[0], shares, here.travels);
    if (any(e->live))
        equations_add_limits(m, a, k, e, &here, variables[0], shares);
    const lane cost = e->error + e->penalty * e->excess;
    return choose(e->live & (cost < NO_FIT), cost, broadcast(NO_FIT));
}

/* Gives the variables that a step leads to. */
DEVICE void variables_step(const kernel_model *m, const fit_layout *layout, lane *to,
                           const lane *from, const lane *step, lane length) {
    (void)m;
    to[0] = from[0] + length * step[0];
    LOOP (d, SHAPE(PLACES)) {
        const int v = 1 + 2 * d;
        const complex_lane z = complex_of(from[v], from[v + 1]),
                           by = scaled(complex_of(step[v], step[v + 1]), length);
        const complex_lane moved = layout->held >> d & 1 ? z
                                   : layout->places[d] == d
                                       ? plus(z, by)
                                       : unit_of(times(z, complex_of(broadcast(1), by.re)));
        to[v] = moved.re;
        to[v + 1] = moved.im;
    }
}

/* A lane's best point, and what it is trying. */
typedef struct descent {
    lane best[VARIABLE_ROOM], step[VARIABLE_ROOM], tried[VARIABLE_ROOM];
    lane cost, damping, length;
    mask correcting, live;
} descent;

/* Evaluates the point that is being tried, and chooses the next. */
DEVICE void descend(const kernel_model *m, const fit_arguments *a, lane_linkage *k,
                    normal_equations *e, descent *d, double *trial, double *shares) {
    const lane one = broadcast(1);
    const lane cost = equations_build(m, a, k, e, d->tried, shares, d->live);
    const mask better = cost < d->cost, whole = d->length == 1;
    const mask corrects = unless(better | d->correcting) & whole & (cost < NO_FIT) &
                          (cost < STEEPEST_CLIMB * d->cost);
    const lane factor =
        choose(whole, choose(d->correcting, broadcast(DAMPING_KEPT), broadcast(DAMPING_EASED)),
               DAMPING_STIFFENED * reciprocal(d->length));
    d->damping =
        choose(better & (d->cost < NO_FIT),
               clamped(d->damping * factor, broadcast(LEAST_DAMPING), broadcast(MOST_DAMPING)),
               d->damping);
    if (any(better | corrects))
        equations_solve(m, k, e, d->damping * (cost + ROUNDING_COST), stroke_is_free(a));
    row_store(trial, TRIAL_ERROR, choose(better, e->error, row_load(trial, TRIAL_ERROR)));
    row_store(trial, TRIAL_EXCESS, choose(better, e->excess, row_load(trial, TRIAL_EXCESS)));
    row_store(trial, TRIAL_WORST, choose(better, e->worst, row_load(trial, TRIAL_WORST)));
    LOOP (j, a->timed ? 0 : a->positions) {
        const int own = TRIAL_SHARES(SHAPE(PLACES)) + j;
        const lane found = row_load(shares, j), kept = choose(better, found, row_load(trial, own));
        row_store(trial, own, kept);
        row_store(shares, j, choose(corrects, found, kept));
    }
    const mask stalls = whole & (d->damping < 1) & (cost > d->cost * (1 - LEAST_GAIN));
    d->live &= unless(better & (stalls | (cost < ROUNDING_COST)));
    d->cost = choose(better, cost, d->cost);
    d->length = choose(better | corrects, one, d->length * SHORTENING);
    d->live &= (d->length > SHORTEST_STEP) & (d->cost < NO_FIT);
    d->correcting = corrects;
    LOOP (v, VARIABLES) {
        d->best[v] = choose(better, d->tried[v], d->best[v]);
        d->step[v] = choose(better, e->gradient[v], d->step[v]);
        d->tried[v] = choose(corrects, d->tried[v], d->best[v]);
        e->gradient[v] = choose(corrects, e->gradient[v], d->step[v]);
    }
    if (!stroke_is_free(a))
        e->gradient[0] = broadcast(0);
    variables_step(m, k->layout, d->tried, d->tried, e->gradient, d->length);
}

DEVICE void fit(const kernel_model *m, const fit_arguments *a, uint64_t item) {
    const int first_share = TRIAL_SHARES(SHAPE(PLACES));
    double *trial = a->trials + rows_offset(item, first_share + a->positions),
           *shares = a->shares + rows_offset(item, a->positions);
    lane_linkage k;
    normal_equations e;
    descent d;
    d.live = row_load(trial, TRIAL_ERROR) < NO_FIT;
    if (!any(d.live))
        return;
    linkage_choose(m, &k, a->layouts + a->topologies[item * LANES / SQUAD]);
    e.penalty = row_load(trial, TRIAL_PENALTY);
    LOOP (v, VARIABLES)
        d.best[v] = row_load(trial, TRIAL_VARIABLES + v);
    if (a->draw_count)
        d.live &= screen(m, a, &k, &e, trial,
                         a->draws + rows_offset(item, DRAW_SPREADS + SHAPE(PLACES)), d.best);
    LOOP (v, VARIABLES) {
        d.tried[v] = d.best[v];
        d.step[v] = broadcast(0);
    }
    LOOP (j, a->positions)
        row_store(shares, j, row_load(trial, first_share + j));
    row_store(trial, TRIAL_ERROR, d.cost = broadcast(NO_FIT));
    d.damping = row_load(trial, TRIAL_DAMPING);
    d.length = broadcast(1);
    d.correcting = d.length < 0;
    for (int i = 0; i < a->evaluations && any(d.live); i++)
        descend(m, a, &k, &e, &d, trial, shares);
    LOOP (v, VARIABLES)
        row_store(trial, TRIAL_VARIABLES + v, d.best[v]);
    row_store(trial, TRIAL_DAMPING, d.damping);
}
KERNEL(fit)
