/* The search for start roots, shared among ranks and recalled from a checkpoint. */
#ifndef CLI_RUN_BATCHES_H
#define CLI_RUN_BATCHES_H

#include "cli/base/store.h"
#include "cli/run/message.h"

/* For lockstep_options.divide, on any rank. */
bool batches_divide(void *context, const lockstep_work *work);

/* On rank 0: takes the journal of results, with whatever an earlier run left in it. `emptied` says
 * that it had results, which were of no use to this release. */
void batches_open(store *journal, bool emptied);
void batches_handle(const rank_message *m, const char *bytes, buffer *reply);
void batches_close(void);

#endif
