/* Comparing trials, and keeping the best that differ. */
#ifndef RUNTIME_DESIGN_POOL_H
#define RUNTIME_DESIGN_POOL_H

#include "runtime/design/fitter.h"

typedef struct trial_pool {
    fit_trial *trials;
    int count;
} trial_pool;

/* About the mean square error that it will have once it keeps its limits. */
double trial_merit(const fit_trial *t);

/* Sets its penalty to `stiffness` times its cost, or more if it passes its limits by much. */
void trial_stiffen(const fit_trial *t, double stiffness);

bool trials_are_near_copies(const fit_trial *one, const fit_trial *other);

/* Leaves up to `most` of the best in order of merit, without near-copies and those that failed. */
void pool_keep_best(trial_pool *p, int most);

/* Brings the trials of each contender together. */
void pool_sort_by_contender(trial_pool *p);

#endif
