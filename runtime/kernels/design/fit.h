/* Levenberg and Marquardt's method, with a trial in each lane.
 *
 * A step that does not lower the cost is shortened, and the next is damped more. So the equations
 * of a point are never needed again, and a lane keeps only one set. */
#pragma once

#include "runtime/kernels/design/normal_equations.h"

/* The damping's factors after a whole step and after a shortened one, and its range. */
#define DAMPING_EASED 0.3
#define DAMPING_STIFFENED 3.0
#define LEAST_DAMPING 1e-14
#define MOST_DAMPING 10.0
/* A trial is done once its step has been shortened to this, or it gains less than this share. */
#define SHORTENING 0.3
#define SHORTEST_STEP 1e-5
#define LEAST_GAIN 1e-7

/* Moves the shares by part of their steps, as far as their order allows. */
DEVICE void shares_try(const kernel_model *m, const fit_arguments *a, uint64_t item, lane length) {
    (void)m;
    lane before = broadcast(0);
    LOOP (j, a->positions) {
        const int work = j * WORK_ROWS(SHAPE(DIMENSIONS));
        const lane share = row_load(a, a->trials, TRIAL_SHARES(SHAPE(DIMENSIONS)) + j, item) +
                           length * row_load(a, a->work, work + WORK_STEP, item);
        before = smaller(larger(share, before), broadcast(1));
        row_store(a, a->work, work + WORK_SHARE, item, before);
    }
}

/* In the lanes that are `better`, keeps the shares that were tried and finds their next steps. */
DEVICE void shares_keep(const kernel_model *m, const fit_arguments *a, uint64_t item,
                        const lane *step, mask better) {
    (void)m;
    LOOP (j, a->positions) {
        const int work = j * WORK_ROWS(SHAPE(DIMENSIONS)),
                  own = TRIAL_SHARES(SHAPE(DIMENSIONS)) + j;
        lane next = row_load(a, a->work, work + WORK_OFFSET, item);
        LOOP (v, VARIABLES)
            next += row_load(a, a->work, work + WORK_COUPLING + v, item) * step[v];
        row_store(a, a->work, work + WORK_STEP, item,
                  choose(better, next, row_load(a, a->work, work + WORK_STEP, item)));
        row_store(a, a->trials, own, item,
                  choose(better, row_load(a, a->work, work + WORK_SHARE, item),
                         row_load(a, a->trials, own, item)));
    }
}

DEVICE void fit(const kernel_model *m, const fit_arguments *a, uint64_t item) {
    const lane zero = broadcast(0), one = broadcast(1);
    lane best[MOST_VARIABLES], step[MOST_VARIABLES], tried[MOST_VARIABLES];
    lane cost = broadcast(NO_FIT), damping = row_load(a, a->trials, TRIAL_DAMPING, item);
    lane length = one;
    LOOP (v, VARIABLES) {
        best[v] = row_load(a, a->trials, TRIAL_VARIABLES + v, item);
        step[v] = zero;
    }
    LOOP (j, a->positions)
        row_store(a, a->work, j * WORK_ROWS(SHAPE(DIMENSIONS)) + WORK_STEP, item, zero);
    mask live = row_load(a, a->trials, TRIAL_COST, item) < NO_FIT;
    for (int i = 0; i < a->evaluations && any(live); i++) {
        LOOP (v, VARIABLES)
            tried[v] = best[v] + length * step[v];
        shares_try(m, a, item, length);
        const lane next = choose(
            length < 1, smaller(damping * DAMPING_STIFFENED / length, broadcast(MOST_DAMPING)),
            larger(damping * DAMPING_EASED, broadcast(LEAST_DAMPING)));
        normal_equations e;
        const mask moves = equations_build(m, a, item, &e, tried, next, live);
        const mask better = moves & (e.cost < cost);
        if (any(better)) {
            equations_solve(m, &e, next);
            LOOP (v, VARIABLES) {
                best[v] = choose(better, tried[v], best[v]);
                step[v] = choose(better, e.gradient[v], step[v]);
            }
            shares_keep(m, a, item, step, better);
        }
        live &= unless(better & (length == 1) & (e.cost > cost * (1 - LEAST_GAIN)));
        cost = choose(better, e.cost, cost);
        damping = choose(better, next, damping);
        length = choose(better, one, length * SHORTENING);
        live &= (length > SHORTEST_STEP) & (cost < NO_FIT);
    }
    LOOP (v, VARIABLES)
        row_store(a, a->trials, TRIAL_VARIABLES + v, item, best[v]);
    row_store(a, a->trials, TRIAL_COST, item, cost);
    row_store(a, a->trials, TRIAL_DAMPING, item, damping);
}
KERNEL(fit)
