/* Whole files in and out, for the cache and the C compiler. Failure is left to the caller. */
#ifndef RUNTIME_DEVICE_FILES_H
#define RUNTIME_DEVICE_FILES_H

#include "support/arena.h"

typedef struct bytes {
    const char *data; /* NULL for none */
    size_t length;
} bytes;

/* A regular file of this user's, with a zero byte after its end. */
bytes file_read_own(arena *a, const char *path);

bool file_write_all(int descriptor, const void *data, size_t length);

#endif
