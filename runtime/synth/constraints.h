/* A job's constraints, checked and laid out for the kernels. */
#ifndef RUNTIME_SYNTH_CONSTRAINTS_H
#define RUNTIME_SYNTH_CONSTRAINTS_H

#include "runtime/kernels/linkage/scoring_arguments.h"
#include "runtime/synth/problem.h"

/* The job's constraints, each with a label. Its `min_transmission` follows those that it lists, and
 * the linkage block's requirements come last, as RULE_REQUIREMENT. */
const lockstep_constraint *constraints_of(arena *a, const model *m,
                                          const lockstep_synthesis *request, int *count);

/* Whether it only says what other constraints test, and so loses no rows. */
static inline bool constraint_describes(const lockstep_constraint *c) {
    return c->rule == LOCKSTEP_LINK_WIDTH || c->rule == LOCKSTEP_OUTLINE;
}

/* The table, in host memory. Fails, naming the constraint, if one makes no sense. */
constraint_table constraint_table_create(arena *a, const mechanism *k,
                                         const lockstep_synthesis *request);

/* As much of it as holds for any linkage: it has no labellings, and its bodies are the outline's.
 */
constraint_table constraint_table_of_regions(arena *a, const lockstep_constraint *constraints,
                                             int count);

/* A copy whose arrays are on the stream's device. */
constraint_table constraint_table_upload(stream *s, constraint_table table);

#endif
