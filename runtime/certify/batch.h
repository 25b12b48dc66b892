/* The points that are to be certified. */
#ifndef RUNTIME_CERTIFY_BATCH_H
#define RUNTIME_CERTIFY_BATCH_H

#include "runtime/certify/prover.h"

typedef struct point_batch {
    size_t count, slots;
    /* The instances come from one of these three. */
    const double complex *parameters; /* [count][parameters] */
    const instance *exact;            /* a single one */
    const double *tasks;              /* [count][values of a full task] */

    const lockstep_root *roots;   /* [count][slots]: only the regular are tried; NULL tries all */
    const double complex *values; /* [count][slots][unknowns] */

    /* Of tasks, this is filled in. It is [count][slots][joints, then sliders' directions]. */
    disc *places;
} point_batch;

static inline bool batch_tries(const point_batch *b, size_t slot) {
    return !b->roots || b->roots[slot].kind == LOCKSTEP_REGULAR;
}

/* Gives the prover one of the instances, which have `inputs` parameters or values each. */
void batch_set_instance(arena *a, const point_batch *b, size_t index, int inputs, prover *p);

#endif
