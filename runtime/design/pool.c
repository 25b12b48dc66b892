#include "runtime/design/pool.h"

#include "runtime/design/constants.h"

#include <math.h>
#include <stdlib.h>

/* To first order, the error grows with the distance back to the limits. The last term keeps a
 * linkage that is far beyond them from leading, however well it fits. */
double trial_merit(const fit_trial *t) {
    const double error = t->rows[TRIAL_ERROR], excess = t->rows[TRIAL_EXCESS];
    return error < NO_FIT
               ? error * (1 + ERROR_BY_EXCESS * sqrt(excess)) + excess * excess * EXCESS_SQUARED
               : NO_FIT;
}

void trial_stiffen(const fit_trial *t, double stiffness) {
    double *rows = t->rows;
    if (!(rows[TRIAL_ERROR] < NO_FIT))
        return;
    const double cost = rows[TRIAL_ERROR] + rows[TRIAL_PENALTY] * rows[TRIAL_EXCESS];
    const bool strays = trial_merit(t) > 2 * rows[TRIAL_ERROR] && rows[TRIAL_WORST] > LIMIT_MARGIN;
    rows[TRIAL_PENALTY] = fmin(
        fmax(stiffness * cost + LEAST_PENALTY, strays ? STRAY_FACTOR * rows[TRIAL_PENALTY] : 0),
        MOST_EXPLORING_PENALTY);
    rows[TRIAL_DAMPING] = fmin(rows[TRIAL_DAMPING], FIRST_DAMPING);
}

static double complex in_disc(double complex z) {
    return z / (1 + sqrt(creal(z) * creal(z) + cimag(z) * cimag(z)));
}

/* Each joint of the first is compared with its image in the second, or with no images its namesake.
 */
static bool are_near(const fit_trial *one, const fit_trial *other, const int *images) {
    bool near = true;
    for (int j = 0; near && j < one->contender->dimensions; j++) {
        const double complex z = trial_dimension(one, j),
                             w = trial_dimension(other, images ? images[j] : j);
        const double complex apart = contender_slides(one->contender, j)
                                         ? creal(z) * cimag(w) - cimag(z) * creal(w)
                                         : in_disc(z) - in_disc(w);
        near = creal(apart) * creal(apart) + cimag(apart) * cimag(apart) < NEAR_COPY * NEAR_COPY;
    }
    return near;
}

bool trials_are_near_copies(const fit_trial *one, const fit_trial *other) {
    const contender *c = one->contender;
    if (c != other->contender)
        return false;
    bool near = are_near(one, other, NULL);
    for (int i = 0; !near && i < c->relabelling_count; i++)
        near = are_near(one, other, c->relabellings[i].joints);
    return near;
}

static int by_merit(const void *first, const void *second) {
    const fit_trial *a = first, *b = second;
    const double one = trial_merit(a), other = trial_merit(b);
    return one < other ? -1 : one > other ? 1 : a->number - b->number;
}

static int by_contender(const void *first, const void *second) {
    const fit_trial *a = first, *b = second;
    return a->contender == b->contender ? by_merit(a, b) : a->contender < b->contender ? -1 : 1;
}

void pool_keep_best(trial_pool *p, int most) {
    if (p->count)
        qsort(p->trials, (size_t)p->count, sizeof *p->trials, by_merit);
    int count = 0;
    for (int i = 0; i < p->count && count < most && p->trials[i].rows[TRIAL_ERROR] < NO_FIT; i++) {
        int same = 0;
        while (same < count && !trials_are_near_copies(&p->trials[same], &p->trials[i]))
            same++;
        if (same < count)
            continue;
        const fit_trial kept = p->trials[i];
        p->trials[i] = p->trials[count];
        p->trials[count++] = kept;
    }
    p->count = count;
}

void pool_sort_by_contender(trial_pool *p) {
    if (p->count)
        qsort(p->trials, (size_t)p->count, sizeof *p->trials, by_contender);
}
