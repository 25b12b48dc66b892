/* The short list of a run that is shared or resumed. Each range of tasks leaves its candidates and
 * misses in a stream of the run, and rank 0 has the library rank them all at the end. */
#ifndef CLI_COMMANDS_SHORTLIST_H
#define CLI_COMMANDS_SHORTLIST_H

#include "cli/commands/session.h"

/* The stream holds the first `columns` values of each row. They are all of them, unless release
 * 0.1.0 began it. */
void shortlist_keep(const session *s, const lockstep_designs *candidates, bool with_rows,
                    int columns);

/* Delivers the best of all the candidates, from `tasks` tasks, through the job. */
void shortlist_rank(const session *s, const lockstep_synthesis *job, uint64_t tasks, int columns);

#endif
