/* Where fits begin. Each function fills in a trial's rows, and the draws that the kernel is to make
 * about them. The trial's contender is set, and its rows and draws are zero. */
#ifndef RUNTIME_DESIGN_SEEDS_H
#define RUNTIME_DESIGN_SEEDS_H

#include "runtime/design/pool.h"
#include "support/random.h"

typedef struct seed_source {
    const design_request *request;
    const design_target *target; /* that the trials are for */
    random_state random;
} seed_source;

void seed_at_random(seed_source *s, const fit_trial *t);

/* The same linkage as a trial of its own topology, or a variation on it. */
void seed_as(seed_source *s, const fit_trial *t, const fit_trial *parent);
void seed_varied(seed_source *s, const fit_trial *t, const fit_trial *parent);

/* Another linkage of its topology that makes the same motion. Returns false, and leaves the trial
 * as its parent, if it comes upon none. It is in cognates.c. */
bool seed_cognate(arena *a, seed_source *s, const fit_trial *t, const fit_trial *parent);

/* How a smaller topology lies within one that has a dyad more. */
typedef struct dyad_growth {
    int joints[FIT_MOST_PLACES]; /* the parent's joint for each of the child's, or -1 */
    int carrier; /* the joint by which the parent's output moves the child's, or -1 */
} dyad_growth;

/* Returns false if it does not lie within it. It is in growth.c. */
bool growth_find(dyad_growth *g, const contender *child, const contender *parent);

/* The parent's shares are those of `parent_target`. */
void seed_grown(seed_source *s, const fit_trial *t, const fit_trial *parent,
                const design_target *parent_target, const dyad_growth *g);

/* Gives a trial the shares that another has for another thinning of the task. */
void shares_transfer(const fit_trial *to, const design_target *to_target, const fit_trial *from,
                     const design_target *from_target);

static inline double random_between(random_state *random, double least, double most) {
    return least + (most - least) * random_uniform(random);
}

static inline int random_below(random_state *random, int count) {
    return (int)(random_uniform(random) * count);
}

#endif
