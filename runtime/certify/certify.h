/* Certifies the roots of many instances, on several threads. docs/certifying.md says what a
 * certificate means. */
#ifndef RUNTIME_CERTIFY_CERTIFY_H
#define RUNTIME_CERTIFY_CERTIFY_H

#include "compiler/homotopy/instance.h"
#include "runtime/certify/disc.h"
#include "runtime/job/solver.h"

/* It lasts for the solver's call, and threads may share it. */
typedef struct certifier certifier;

/* With `for_tasks`, an instance is given by its task, and the question is whether a root is
 * physical and not whether it is real. Fails without Arb, and warns if nothing can be proved. */
const certifier *certifier_create(solver_core *solver, bool for_tasks);

/* The memory that certifying takes for each slot. */
size_t certifier_slot_bytes(const certifier *c);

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

/* The certificates are in memory of `a`. */
lockstep_proofs certify_points(arena *a, const certifier *c, point_batch *batch, int threads);

/* Gives roots the label `real` that was proved, and corrects the outcomes' counts to match. */
void certify_labels(lockstep_proofs *proofs, const point_batch *batch, lockstep_root *roots,
                    lockstep_outcome *outcomes);

#endif
