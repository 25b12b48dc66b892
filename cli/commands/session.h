/* What the commands that solve have in common: their options, the solver, and the end of a run. */
#ifndef CLI_COMMANDS_SESSION_H
#define CLI_COMMANDS_SESSION_H

#include "cli/input/stream.h"
#include "cli/run/run.h"

extern const option_group device_options, /* where to work */
    start_options,                        /* how start roots are found */
    compiler_options,                     /* which start roots and optimisations are used */
    switch_options,                       /* the same without --start */
    tracking_options, result_options, table_options, proof_options;

typedef struct session {
    lockstep_system *system;
    lockstep_system *loaded; /* the one that was named, if `system` was made from it */
    const char *system_path;
    bool has_start_file;
    lockstep_solver *solver;
    int threads; /* 0 for every core */
    run_summary summary;
    lockstep_proofs *proofs; /* of the delivery in hand, with --certify; otherwise NULL */
} session;

/* Loads a system, with the start roots of --start, and passes on its warnings. */
lockstep_system *session_load(const char *source);
/* Replaces the system by one in which the parameters of "a=1/3,b=2" are constants. */
void session_fix(session *s, const char *assignments);
/* What the shared options say, for a command that makes no solver. Call it once. */
const lockstep_options *session_options(void);
/* Makes the solver that the options describe. */
void session_solver(session *s);
void session_close(session *s);
/* Drops the library's notes and warnings, for work that repeats part of the run. */
void session_mute(bool mute);

/* For a run that may be shared or resumed. Begin, read the other inputs, open, work, gather, and
 * end. */
void session_begin(session *s, const char *source, const char *output_path);
void session_open(session *s, const heading *h);
/* Returns the exit status. */
int session_end(session *s, uint64_t more_rows);

/* Tallies what the instances that were solved since the last call rest on. */
void session_weigh(session *s);

/* Counts the proofs of the delivery in hand, and returns its certificates; or NULL. */
const lockstep_certificate *session_take_proofs(const session *s);

/* Records an incomplete instance or task under the number that the output gives it. */
void session_incomplete(uint64_t number);

/* Opens a table that every rank will read, with the choice of --decimal. */
lockstep_input session_table(const char *path);

#endif
