/* The search for start roots, shared among ranks and recalled from a checkpoint. */
#ifndef CLI_RUN_BATCHES_H
#define CLI_RUN_BATCHES_H

#include "cli/run/message.h"

/* For lockstep_options.divide, on any rank. */
bool batches_divide(void *context, const lockstep_work *work);

/* On rank 0: takes the journal of results, with whatever an earlier run left in it. */
void batches_open(store *journal);
void batches_handle(const request *r, const char *bytes, buffer *reply);
void batches_close(void);

#endif
