/* A run that may be shared among ranks, or interrupted and resumed: who works on which instances,
 * what they add to the output, and how much of that is saved. A command makes these calls in order,
 * the same on every rank. */
#ifndef CLI_RUN_RUN_H
#define CLI_RUN_RUN_H

#include "cli/options.h"
#include "cli/output/columns.h"
#include "cli/output/summary.h"
#include "cli/run/checkpoint.h"

extern const option_group long_run_options;

/* Before any input is read: joins the other ranks, and starts the clock. */
void run_begin(const char *output_path);

/* After that, for a job whose instances depend on those before them. It keeps no checkpoint, and
 * refuses to be shared or resumed. `what` is for the message. */
void run_keep_whole(const char *what);

/* Whether the work may be split, among ranks or by an interruption. */
bool run_is_divided(void);

/* Once the job's fingerprint is complete. The heading, if any, must last until run_publish. */
void run_open(const heading *h);

/* Before run_open: the heading that an earlier release gave this output. A resumed run whose output
 * begins with that one keeps it, and after run_open the second call says so. */
void run_allow_heading(const heading *earlier);
bool run_has_earlier_heading(void);

/* The number of tasks of a job that names none. A resumed run keeps the number that it began with,
 * whatever this release's default is. */
uint64_t run_agree_on_count(uint64_t proposed);

/* The library's means to pick this process's instances from `total`. */
lockstep_share run_share(uint64_t total);

/* Adds to a stream or a counter for the instances in hand, and then commits them. */
void run_write(checkpoint_stream to, const void *bytes, size_t length);
void run_write_output(const void *bytes, size_t length);
void run_tally(run_counter which, uint64_t more);
void run_commit(uint64_t first, uint64_t count, uint64_t rows, const lockstep_counts *counts);

/* Waits for every rank, and adds their work and what was done before an interruption to
 * `summary`. Returns false on all ranks but 0, which have then finished. */
bool run_gather(run_summary *summary);
/* Adds the counts of work that was done since, and what was tallied for it. */
void run_count_more(run_summary *summary, const lockstep_counts *counts);
const store *run_stream(checkpoint_stream which);
double run_seconds(void);

/* Puts the output in place, with `more_rows` written since run_gather. */
void run_publish(uint64_t more_rows);

#endif
