/* The rows that come nearest to meeting the constraints, in whatever order they are offered. */
#ifndef RUNTIME_SYNTH_MISSES_H
#define RUNTIME_SYNTH_MISSES_H

#include "runtime/kernels/linkage/scoring_arguments.h"
#include "support/arena.h"

/* The nearest miss of each kind. */
typedef struct miss_list {
    const constraint_table *table;
    double totals[MISS_KINDS]; /* of the shortfalls; infinite where there is no miss */
    lockstep_miss misses[MISS_KINDS];
    uint64_t changed; /* the set of kinds that have changed since this was cleared */
} miss_list;

miss_list *misses_create(arena *a, const constraint_table *table);

void misses_offer(miss_list *list, const lockstep_miss *miss);

/* Fills in the misses of `designs` with those of the set `kinds`, nearest first. */
void misses_export(arena *a, lockstep_designs *designs, const miss_list *list, uint64_t kinds);

#endif
