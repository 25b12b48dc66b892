/* Formatting on every thread, with the result in order. */
#ifndef CLI_OUTPUT_BLOCKS_H
#define CLI_OUTPUT_BLOCKS_H

#include "cli/base/memory.h"

typedef struct block_job {
    size_t items, item_bytes; /* the second is a rough figure, from which blocks are sized */
    int threads;              /* 0 for every core */
    const void *context;
    /* Appends items `first` up to `end`, and returns the rows that they made. */
    uint64_t (*format)(const void *context, buffer *to, size_t first, size_t end);
    void (*write)(const void *bytes, size_t length);
} block_job;

/* Returns the rows written. */
uint64_t blocks_write(const block_job *job);

#endif
