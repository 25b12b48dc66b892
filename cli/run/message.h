/* What a rank asks of rank 0. A message is this structure, then any bytes that go with it. */
#ifndef CLI_RUN_MESSAGE_H
#define CLI_RUN_MESSAGE_H

#include "cli/run/checkpoint.h"

enum request_kind {
    CLAIM_INSTANCES, /* the reply is a range */
    PUT_INSTANCES,   /* with what they add to each stream */
    PUT_SUMMARY,     /* with a lockstep_summary */
    CLAIM_ITEMS,     /* of a batch of the start search; the reply is a range */
    PUT_ITEMS,       /* with their results */
    GET_ITEMS        /* the reply is every result, or empty while some are missing */
};

typedef struct range {
    uint64_t first, count;
} range;

typedef struct request {
    uint64_t kind, job;
    uint64_t key, size; /* of a batch and its items */
    uint64_t total;     /* instances or items */
    range range;
    uint64_t rows, lengths[STREAMS];
    lockstep_counts counts;
} request;

/* Sends a request with the job's fingerprint filled in. `reply` may be NULL. */
void request_send(request r, const void *bytes, size_t length, buffer *reply);
/* Sends a claim for at most `r.range.count`. */
range request_range(request r);

#endif
