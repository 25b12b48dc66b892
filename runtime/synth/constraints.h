/* A job's constraints, checked and laid out for the kernels. */
#ifndef RUNTIME_SYNTH_CONSTRAINTS_H
#define RUNTIME_SYNTH_CONSTRAINTS_H

#include "runtime/kernels/linkage/scoring_arguments.h"
#include "runtime/synth/problem.h"

typedef struct rule_set {
    constraint_table table; /* on the host */
    int region_count, number_count;
} rule_set;

/* The job's constraints, with its `min_transmission` as the last, and each with a label. */
const lockstep_constraint *constraints_of(arena *a, const lockstep_synthesis *request, int *count);

/* Fails, naming the constraint, if one makes no sense. */
rule_set constraint_table_create(arena *a, const mechanism *k, const lockstep_synthesis *request);

constraint_table constraint_table_upload(stream *s, const rule_set *rules);

#endif
