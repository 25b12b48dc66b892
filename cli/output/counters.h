/* The counts of a run that lockstep_counts, being a released structure, has no place for. They go
 * with each delivery through ranks and checkpoints. To add one, name it at the end of the list,
 * count it with run_tally, and print it in summary.c. */
#ifndef CLI_OUTPUT_COUNTERS_H
#define CLI_OUTPUT_COUNTERS_H

#include <stdint.h>

/* Checkpoints hold them by number, so none is ever moved or reused. */
typedef enum run_counter {
    COUNTER_CERTIFIED, /* distinct proved roots */
    /* As in lockstep_evidence. */
    COUNTER_AT_BOUND,
    COUNTER_COUNTED,
    COUNTER_BY_PATHS,
    COUNTER_EXCLUDED,
    /* As in lockstep_proofs. */
    COUNTER_PROVED_REAL,
    COUNTER_PROVED_NOT_REAL,
    COUNTER_RELABELLED,
    COUNTER_UNCERTIFIED_DESIGNS, /* rows of the output */
    /* As in lockstep_left_out. */
    COUNTER_NOT_REAL,
    COUNTER_OUT_OF_BOUNDS,
    COUNTER_SKIPPED,
    COUNTER_OVER_BUDGET,
    COUNTER_NEARLY_REAL,
    COUNTERS
} run_counter;

/* Checkpoints hold this many, so a new counter needs no new format, and starts from 0. */
enum { COUNTER_ROOM = 32 };
_Static_assert((int)COUNTERS <= COUNTER_ROOM, "more counters need a new format of checkpoint");

typedef struct run_counters {
    uint64_t of[COUNTER_ROOM];
} run_counters;

#endif
