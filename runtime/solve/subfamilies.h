/* The smaller families that a batch's instances lie in, where solving them as such repays. */
#ifndef RUNTIME_SOLVE_SUBFAMILIES_H
#define RUNTIME_SOLVE_SUBFAMILIES_H

#include "runtime/solve/strata.h"

/* Some of a batch's instances, chosen by their places in it alone. */
typedef struct batch_sample {
    int count;
    const double complex **rows;
} batch_sample;

typedef struct subfamily {
    const struct known_subfamily *known; /* NULL for the whole family */
    const solver_core *solver;
    stratum_list strata;
    batch_sample sample; /* those that it gets */
} subfamily;

/* An instance goes to the first that holds it. The last is the whole family. */
typedef struct subfamily_list {
    int count;
    subfamily *items;
} subfamily_list;

/* Whether a batch of so many instances is worth a sample. */
bool subfamilies_wanted(const root_finder *finder, uint64_t instances);

/* The choice follows from the sample and the options alone. `staged` says that a GPU would have to
 * wait while each subfamily's roots are put in order on the host. */
subfamily_list subfamilies_choose(root_finder *finder, const batch_sample *sample,
                                  uint64_t instances, bool staged);

int subfamily_of(const subfamily_list *list, const double complex *row);

#endif
