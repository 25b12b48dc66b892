/* A checkpoint: a folder with the streams that a run appends to, and a small file that says how
 * much of each is good. */
#ifndef CLI_RUN_CHECKPOINT_H
#define CLI_RUN_CHECKPOINT_H

#include "cli/base/store.h"

typedef enum stream {
    STREAM_OUTPUT,
    STREAM_INCOMPLETE,
    STREAM_CANDIDATES, /* for the short list of designs */
    STREAM_BATCHES,    /* of the search for start roots */
    STREAMS
} stream;

typedef struct run_state {
    uint64_t done; /* instances, from the first on */
    uint64_t rows; /* of the output */
    uint64_t lengths[STREAMS];
    double seconds;
    lockstep_counts counts;
} run_state;

/* Opens the streams, and with `resume` fills in the state that was saved. From here on a run that
 * ends early saves the last state marked. `name` stands for the output stream in messages. */
void checkpoint_open(const char *folder, bool resume, double interval, const char *name,
                     store streams[STREAMS], run_state *state);

/* Takes a state that the streams' files have reached, and saves it if the interval has passed. */
void checkpoint_mark(const run_state *state);

/* Moves the output stream to its place. False if it has to be copied instead. */
bool checkpoint_publish(const char *path);
void checkpoint_remove(void);

/* Reads the state file's bytes. Returns NULL, or what is wrong with them. */
const char *checkpoint_decode(const void *bytes, size_t length, run_state *state);

/* Streams that are read back hold records, each with its length and checksum. */
void record_append(buffer *to, const void *bytes, size_t length);
/* Reads the record at `*offset` and moves past it. False at the end. */
bool record_read(const store *from, uint64_t *offset, buffer *record);

#endif
