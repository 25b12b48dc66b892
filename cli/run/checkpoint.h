/* A checkpoint: a folder with the streams that a run appends to, and a state file that says how
 * much of each is good. */
#ifndef CLI_RUN_CHECKPOINT_H
#define CLI_RUN_CHECKPOINT_H

#include "cli/base/store.h"
#include "cli/run/state.h"

/* Opens the streams, and with `resume` fills in the state that was saved. From here on a run that
 * ends early saves the last state marked. `name` stands for the output stream in messages. Returns
 * whether it threw away another release's batches of the search for start roots. */
bool checkpoint_open(const char *folder, bool resume, double interval, const char *name,
                     store streams[STREAMS], run_state *state);

/* Takes a state that the streams' files have reached, and saves it if the interval has passed. */
void checkpoint_mark(const run_state *state);

/* Moves the output stream to its place. False if it has to be copied instead. */
bool checkpoint_publish(const char *path);
void checkpoint_remove(void);

#endif
