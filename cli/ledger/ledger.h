/* The books of a run: who works on which instances, what they added to the output, and how much of
 * that would survive an interruption. A command calls these in order, the same on every rank. */
#ifndef CLI_LEDGER_LEDGER_H
#define CLI_LEDGER_LEDGER_H

#include "cli/ledger/checkpoint.h"
#include "cli/options.h"
#include "cli/output/columns.h"
#include "cli/output/summary.h"

extern const option_group ledger_options;

/* Before any input is read: joins the other ranks, and starts the clock. */
void ledger_join(void);

/* Both say whether the work may be split, among ranks or by an interruption. */
bool ledger_plan(const char *output_path);
bool ledger_is_divided(void);

/* Once the job's fingerprint is complete. The heading, if any, must last until ledger_publish. */
void ledger_open(const heading *h);

/* The library's means to pick this process's instances from `total`. */
lockstep_share ledger_share(uint64_t total);

/* Adds to a stream for the instances in hand, and then commits them. */
void ledger_write(stream to, const void *bytes, size_t length);
void ledger_write_output(const void *bytes, size_t length);
void ledger_commit(uint64_t first, uint64_t count, uint64_t rows, const lockstep_counts *counts);

/* Waits for every rank, and adds their work and that of earlier sittings to `summary->work`.
 * Returns false on all ranks but 0, which have then finished. */
bool ledger_gather(run_summary *summary);
/* Adds the counts of work that was done since. */
void ledger_count_more(run_summary *summary, const lockstep_counts *counts);
const store *ledger_stream(stream which);
double ledger_seconds(void);

/* Puts the output in place, with `more_rows` written since ledger_gather. */
void ledger_publish(uint64_t more_rows);

#endif
