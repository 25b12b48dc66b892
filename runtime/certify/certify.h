/* Certifies the roots of many instances, on several threads. docs/certifying.md says what a
 * certificate means. */
#ifndef RUNTIME_CERTIFY_CERTIFY_H
#define RUNTIME_CERTIFY_CERTIFY_H

#include "runtime/certify/batch.h"
#include "runtime/job/solver.h"

/* It lasts for the solver's call, and threads may share it. */
typedef struct certifier certifier;

/* With `for_tasks`, an instance is given by its task, and the question is whether a root is
 * physical and not whether it is real. Fails without Arb, and warns if nothing can be proved. */
certifier *certifier_create(solver_core *solver, bool for_tasks);

/* Says how many points are to come, so that a GPU takes them if that pays. */
void certifier_expect(arena *a, certifier *c, size_t points);

/* The memory that certifying takes for each slot. */
size_t certifier_slot_bytes(const certifier *c);

/* The certificates are in memory of `a`. */
lockstep_proofs certify_points(arena *a, const certifier *c, point_batch *batch, int threads);

/* Gives roots the label `real` that was proved, and corrects the outcomes' counts to match. */
void certify_labels(lockstep_proofs *proofs, const point_batch *batch, lockstep_root *roots,
                    lockstep_outcome *outcomes);

#endif
