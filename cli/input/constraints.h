/* Constraints on designs, from options and from a file whose lines are the same options. */
#ifndef CLI_INPUT_CONSTRAINTS_H
#define CLI_INPUT_CONSTRAINTS_H

#include "cli/options.h"

#include <lockstep.h>

extern const option_group constraint_options;

/* Gives the job its constraints, which last until constraints_close. */
void constraints_read(lockstep_synthesis *job);
void constraints_close(void);

#endif
