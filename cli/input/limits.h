/* The options of `solve` for measured data. */
#ifndef CLI_INPUT_LIMITS_H
#define CLI_INPUT_LIMITS_H

#include "cli/options.h"

#include <lockstep.h>

extern const option_group limit_options;

bool limits_given(void);
bool limits_leave_out_roots(void);
bool limits_skip_rows(void);

void limits_apply(lockstep_solver *solver, const lockstep_system *system);
/* Tallies what the solver has left out since the last call. */
void limits_tally(const lockstep_solver *solver);

#endif
