/* Bytes that are appended and read back, held in a file so that memory stays small. */
#ifndef CLI_BASE_STORE_H
#define CLI_BASE_STORE_H

#include "cli/base/memory.h"

/* `= {0}` is a scratch store, which takes a nameless file in $TMPDIR once it outgrows memory. */
typedef struct store {
    const char *name; /* for messages; NULL while there is no file */
    int descriptor;
    uint64_t written; /* bytes in the file; `pending` follows them */
    buffer pending;
} store;

static inline uint64_t store_length(const store *s) {
    return s->written + s->pending.length;
}

void store_append(store *s, const void *bytes, size_t length);
/* Hands what is pending to the file, if there is one. */
void store_flush(store *s);
void store_read(const store *s, uint64_t offset, void *bytes, size_t length);
/* Replaces the first bytes. */
void store_patch(store *s, const void *bytes, size_t length);
/* Gives back the disk space of a range that will not be read again. */
void store_discard(store *s, uint64_t offset, uint64_t length);
void store_copy(store *to, const store *from);
/* Drops what is pending. */
void store_close(store *s);

#endif
