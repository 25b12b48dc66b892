/* A job's constraints, checked and laid out for the kernels. */
#ifndef RUNTIME_SYNTH_RULES_H
#define RUNTIME_SYNTH_RULES_H

#include "runtime/kernels/linkage/appraisal.h"
#include "runtime/synth/plan.h"

typedef struct rule_set {
    rule_book book; /* on the host */
    int region_count, number_count;
} rule_set;

/* The job's constraints, with its `min_transmission` as the last, and each with a label. */
const lockstep_constraint *constraints_of(arena *a, const lockstep_synthesis *request, int *count);

/* Fails, naming the constraint, if one makes no sense. */
rule_set rules_compile(arena *a, const mechanism *k, const lockstep_synthesis *request);

rule_book rules_upload(stream *s, const rule_set *rules);

#endif
