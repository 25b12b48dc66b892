/* What a run did, for people and as JSON. */
#ifndef CLI_OUTPUT_SUMMARY_H
#define CLI_OUTPUT_SUMMARY_H

#include "cli/output/counters.h"

#include <lockstep.h>

typedef struct run_summary {
    lockstep_summary work;      /* over every rank, and the run before any interruption */
    run_counters counters;      /* likewise */
    lockstep_evidence evidence; /* of this process, as last tallied */
    lockstep_estimate estimate; /* of the start roots */
    bool synthesis, certifying;
    bool limited, followed;            /* by the options for measured data; one root, and not all */
    const struct loss_account *losses; /* in synthesis */
    const lockstep_tasks *tasks;       /* likewise */
    int ranks;
    uint64_t seed;
    uint64_t resumed; /* instances that came from a checkpoint */
    double total_seconds;
} run_summary;

/* The lines for people, to be released. */
char *summary_describe(const run_summary *summary);
/* Warns of incomplete instances. `listed_in` is the file of --incomplete, or NULL. */
void summary_warn(const run_summary *summary, const char *listed_in);
void summary_write(const run_summary *summary, const char *path);
/* The same for `start`, which counts only roots. */
void summary_write_start(const run_summary *summary, const char *path);

#endif
