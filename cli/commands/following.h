/* What `solve` does with roots once it has them: derivatives, branches, folds and a plot; and
 * following one root in place of solving. */
#ifndef CLI_COMMANDS_FOLLOWING_H
#define CLI_COMMANDS_FOLLOWING_H

#include "cli/commands/session.h"
#include "cli/output/roots.h"

extern const option_group following_options;

typedef struct following_state {
    const lockstep_system *system;
    const lockstep_batch *batch; /* for its parameters */
    lockstep_solver *solver;     /* its own, since the run's is busy during a delivery */
    lockstep_branches *branches;
    int across, unknown_count, *unknowns; /* of the plot */
    buffer rows, numbers, jacobians;
} following_state;

/* What the options ask for. Instances that are joined into a path must come in order, and from one
 * process. */
bool following_one_root(void);
bool following_needs_path(void);
bool following_has_jacobian(void);

/* Checks the options, and gives the style its further columns. */
void following_choose_columns(roots_style *style, int digits);
/* Once the session is open. */
void following_begin(following_state *f, const session *s, const lockstep_batch *batch);
/* The further columns of a delivery, which are valid until the next. */
roots_extras following_take(following_state *f, const lockstep_roots *roots);
/* Stands in for the solve, and delivers to the batch's `deliver`. */
void following_run(following_state *f, session *s);
/* Writes the folds and the plot. */
void following_finish(following_state *f);
void following_close(following_state *f);

#endif
