/* An input, read once from start to end, as bytes or as lines of UTF-8. */
#ifndef SUPPORT_TABLE_LINES_H
#define SUPPORT_TABLE_LINES_H

#include "support/decode.h"

#include <stdio.h>

enum { MOST_LINE_BYTES = 16 << 20 };

typedef struct line_place {
    size_t offset;
    uint64_t line; /* the last one read */
} line_place;

typedef struct line_reader {
    arena *arena;
    const char *name;
    lockstep_input input; /* its bytes in memory shrink as they are taken */
    FILE *file;
    text text; /* read, and not yet dropped */
    line_place at;
    bool holding; /* drops nothing, so that `at` can be set back to an earlier value */
    bool ended;
    decoder *utf16; /* or NULL */
    text undecoded;
} line_reader;

/* The input is closed with the arena. */
line_reader *lines_open(arena *a, const lockstep_input *input);

bool lines_start_with(const line_reader *s, const char *bytes, size_t length);
/* Returns fewer than `length` only at the end. */
size_t lines_bytes(line_reader *s, void *bytes, size_t length);
/* The next line without its LF, CRLF or CR, valid until the next call. NULL at the end. */
const char *lines_next(line_reader *s, size_t *length);

#endif
