/* Constraints on designs, from options and from a file whose lines are the same options. */
#ifndef CLI_INPUT_CONSTRAINTS_H
#define CLI_INPUT_CONSTRAINTS_H

#include "cli/options.h"

#include <lockstep.h>

extern const option_group constraint_options;

/* Gives the job its constraints, which last until constraints_close. */
void constraints_read(lockstep_synthesis *job);
void constraints_close(void);

/* Has the library finish a job by the rules of release 0.1.0, which began it. They travel as a last
 * constraint, which the second call takes off again before the job is described to the user. */
void constraints_keep_first_release(lockstep_synthesis *job);
void constraints_hide_first_release(lockstep_synthesis *job);

#endif
