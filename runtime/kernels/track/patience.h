/* The corrector of the rounds that take hard paths.
 *
 * Most such paths run beside a curve of near-solutions, and there Newton's method alternates. It
 * first closes in on the curve, where alone the Jacobian and the tangent are true. It then makes
 * one correction along the curve, which leaves it again by the square of that. So two corrections
 * may be as large as the prediction's error, and the third largest shows the contraction. A small
 * correction shows nothing by itself, and a point is taken only once its tangent has settled. */
#pragma once

#include "runtime/kernels/lane/lane.h"
#include "runtime/kernels/track/arguments.h"

#ifdef SCOPED
#define patience SCOPED(patience)
#define trial_verdict SCOPED(trial_verdict)
#define judge_patiently SCOPED(judge_patiently)
#endif

/* Single precision cannot follow such paths, so its kernel leaves this out. */
#undef IS_PATIENT
#define IS_PATIENT(settings) (sizeof(real) > sizeof(float) && (settings)->settled > 0)

/* What is remembered of the corrections to one trial point. */
typedef struct patience {
    lane largest, second, third;
    lane pace; /* the squared norm of the last tangent */
} patience;

typedef struct trial_verdict {
    mask taken, again; /* a point that is neither taken nor corrected again is given up */
} trial_verdict;

/* After a correction of this size, which followed so many others. Once the trial is over, `*factor`
 * on the tolerance is scaled to keep predictions well inside Newton's basin. */
DEVICE trial_verdict judge_patiently(patience *p, const track_settings *t, lane *factor,
                                     lane corrections, lane size, lane pace) {
    const mask fresh = corrections == 0;
    const lane zero = broadcast(0);
    const lane beyond_noise = size - t->noise;
    p->third = choose(fresh, zero, larger(p->third, smaller(p->second, beyond_noise)));
    p->second = choose(fresh, zero, larger(p->second, smaller(p->largest, size)));
    p->largest = choose(fresh, size, larger(p->largest, size));
    const mask sound = (p->largest < OVERSHOOT * *factor * t->aim) &
                       (p->third <= (real)PATIENT_CONTRACTION * p->largest);
    const mask settled = absolute(pace - p->pace) < t->settled * pace + (real)PATIENT_LEAST_PACE;
    p->pace = pace;
    trial_verdict v;
    v.taken = sound & settled & unless(fresh) & (size < t->accept);
    v.again = sound & unless(v.taken) & (corrections < PATIENT_CORRECTIONS - 1);
    const lane basin = (p->largest * p->largest + (real)TINY) *
                       rough_reciprocal(p->third * t->aim + (real)TINY_SQUARE);
    const lane wanted = larger(smaller(t->basin_share * basin, *factor * FACTOR_MOST_RISE),
                               *factor * (real)FACTOR_MOST_FALL);
    *factor =
        choose(v.again, *factor, larger(smaller(wanted, broadcast(1)), broadcast(t->least_factor)));
    return v;
}
