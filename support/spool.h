/* Bytes that are appended once and then read back in any order. Beyond a few megabytes they go to
 * a nameless file in $TMPDIR, so that memory does not grow with an input. */
#ifndef SUPPORT_SPOOL_H
#define SUPPORT_SPOOL_H

#include "support/arena.h"

typedef struct spool spool;

/* It lasts as long as the arena. With `in_memory`, it never takes a file. */
spool *spool_create(arena *a, bool in_memory);
void spool_append(spool *s, const void *bytes, size_t length);
uint64_t spool_length(const spool *s);

/* Ends the appending. From then on, any number of threads may read at once. */
void spool_finish(spool *s);
bool spool_read(const spool *s, uint64_t offset, void *bytes, size_t length, lockstep_error *error);

/* All the bytes of a finished spool. A file is mapped, so the system may drop its pages again. */
const void *spool_view(spool *s);

#endif
