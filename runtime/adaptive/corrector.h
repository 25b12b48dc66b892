/* One trial step of the adaptive-precision tracker: the prediction, Newton's corrector, and the
 * tests against path jumping. The tracker decides what to do with the result. */
#ifndef RUNTIME_ADAPTIVE_CORRECTOR_H
#define RUNTIME_ADAPTIVE_CORRECTOR_H

#include "runtime/adaptive/tracker.h"

typedef struct trial_step {
    bool converged;     /* and passed every test */
    bool noisy;         /* rounding errors may be what stood in the way */
    double error_ratio; /* the largest of the step's errors, each over what steps aim at */
    int order;          /* the power of the step's length that the prediction's error goes with */
    double log_det;     /* log |det J| at the new point, or NaN if it was not taken */
} trial_step;

/* Sets the weights from the point that the tracker's Newton method holds. */
void corrector_weigh(adaptive_tracker *t);

/* Corrects that point at `time`. It was meant to lie within `aim` of the path. Sets only the first
 * three fields of the result. */
trial_step corrector_run(adaptive_tracker *t, double complex time, double aim);

/* Predicts the point at `time`, corrects it and tests it. The kept point stays as it is. */
trial_step corrector_try_step(adaptive_tracker *t, double complex time, bool on_circle);

#endif
