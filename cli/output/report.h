/* The report and the exports of `lockstep synth`: their options, and their part in a run. */
#ifndef CLI_OUTPUT_REPORT_H
#define CLI_OUTPUT_REPORT_H

#include "cli/commands/session.h"
#include "cli/input/tasks.h"

extern const option_group report_options;

/* Before the work, so as to refuse what cannot be done. */
void report_begin(const session *s, const lockstep_synthesis *job, const lockstep_tasks *tasks,
                  const char *const *arguments);

/* Once there is a solver. The job and the tasks must last until the end. */
void report_open(const session *s, const lockstep_synthesis *job, const lockstep_tasks *tasks);

/* Takes each delivery whose rows go to the output, and the last delivery. */
void report_keep(const lockstep_designs *designs);

/* Writes the files on rank 0. Returns false, with a warning, if there is no design to export. */
bool report_write(const session *s);

/* On every rank. */
void report_end(void);

/* Each export has the same warnings, and one hearing is enough. This passes on a note unless it is
 * in the buffer `notes`, and then adds it there. */
void note_if_new(void *notes, bool is_warning, const char *text);

#endif
