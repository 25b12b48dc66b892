/* What a rank asks of rank 0. A message is this structure, then any bytes that go with it. It is
 * never stored, and ranks of different releases refuse each other, so its layout may change. */
#ifndef CLI_RUN_MESSAGE_H
#define CLI_RUN_MESSAGE_H

#include "cli/base/memory.h"
#include "cli/run/fingerprint.h"
#include "cli/run/state.h"

typedef enum message_kind {
    AGREE_ON_COUNT,   /* the reply is the range of all the job's tasks */
    AGREE_ON_HEADING, /* the reply has a count of 1 if the output has the earlier heading */
    CLAIM_INSTANCES,  /* the reply is a range */
    PUT_INSTANCES,    /* with what they add to each stream */
    PUT_SUMMARY,      /* with a lockstep_summary */
    CLAIM_ITEMS,      /* of a batch of the start search; the reply is a range */
    PUT_ITEMS,        /* with their results, whose length is that of STREAM_BATCHES */
    GET_ITEMS         /* the reply is every result, or empty while some are missing */
} message_kind;

typedef struct index_range {
    uint64_t first, count;
} index_range;

typedef struct rank_message {
    char release[RELEASE_BYTES];
    uint8_t job[FINGERPRINT_BYTES];
    uint64_t kind;
    uint64_t key, size; /* of a batch and its items */
    uint64_t total;     /* instances or items */
    index_range range;
    uint64_t rows, lengths[STREAMS];
    lockstep_counts counts;
    run_counters counters;
} rank_message;

/* Sends a message with the release and the job filled in. `reply` may be NULL. */
void message_send(rank_message m, const void *bytes, size_t length, buffer *reply);
/* The same for one whose reply is a range. A claim asks for at most `m.range.count`. */
index_range message_ask_range(rank_message m);

/* On rank 0: the structure at the head of a message. Refuses that of another release or job. */
rank_message message_read(const buffer *received);

#endif
