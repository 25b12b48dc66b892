/* A job's constraints, checked and laid out for the kernels. */
#ifndef RUNTIME_SYNTH_CONSTRAINTS_H
#define RUNTIME_SYNTH_CONSTRAINTS_H

#include "runtime/kernels/linkage/scoring_arguments.h"
#include "runtime/synth/problem.h"

/* The job's constraints, with its `min_transmission` as the last, and each with a label. */
const lockstep_constraint *constraints_of(arena *a, const lockstep_synthesis *request, int *count);

/* The table, in host memory. Fails, naming the constraint, if one makes no sense. */
constraint_table constraint_table_create(arena *a, const mechanism *k,
                                         const lockstep_synthesis *request);

/* A copy whose arrays are on the stream's device. */
constraint_table constraint_table_upload(stream *s, constraint_table table);

#endif
