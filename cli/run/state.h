/* How far a run has come, and the small file of a checkpoint that says so. */
#ifndef CLI_RUN_STATE_H
#define CLI_RUN_STATE_H

#include "cli/output/counters.h"

#include <lockstep.h>

/* What a run appends to. */
typedef enum checkpoint_stream {
    STREAM_OUTPUT,
    STREAM_INCOMPLETE,
    STREAM_CANDIDATES, /* for the short list of designs */
    STREAM_BATCHES,    /* of the search for start roots */
    STREAMS
} checkpoint_stream;

typedef struct run_state {
    uint64_t default_count; /* the tasks of a job that names no number, once known; else 0 */
    uint64_t done;          /* instances, from the first on */
    uint64_t rows;          /* of the output */
    uint64_t lengths[STREAMS];
    double seconds;
    lockstep_counts counts;
    run_counters counters;
} run_state;

/* Who wrote a state file. */
typedef enum state_author {
    AUTHOR_THIS_RELEASE,
    AUTHOR_OTHER_RELEASE,
    AUTHOR_FORMAT_2
} state_author;

enum { STATE_BYTES = 840, RELEASE_BYTES = 32 };

/* This release's version, filled out with zeros. */
void state_release(char release[RELEASE_BYTES]);

void state_encode(char bytes[STATE_BYTES], const run_state *state);

/* Returns NULL, or why this job cannot go on from the file. */
const char *state_decode(const char *bytes, size_t length, run_state *state, state_author *author);

#endif
