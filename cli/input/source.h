/* An input file, read once from start to end, as bytes or as lines of UTF-8. All that is read goes
 * into the job's fingerprint. */
#ifndef CLI_INPUT_SOURCE_H
#define CLI_INPUT_SOURCE_H

#include "cli/base/memory.h"

#include <iconv.h>
#include <stdio.h>

typedef struct source_place {
    size_t offset;
    uint64_t line; /* the last one read */
} source_place;

typedef struct source {
    const char *name;
    FILE *file;
    buffer text; /* read, and not yet dropped */
    source_place at;
    bool holding; /* drops nothing, so that `at` can be set back to an earlier value */
    bool ended, decoding;
    iconv_t decoder;
    buffer undecoded;
} source;

/* "-" is standard input. */
void source_open(source *s, const char *path);
/* Takes over an open file. */
void source_adopt(source *s, FILE *file, const char *name);
void source_close(source *s);

bool source_starts_with(const source *s, const char *bytes, size_t length);
/* Returns fewer than `length` only at the end. */
size_t source_bytes(source *s, void *bytes, size_t length);
/* The next line without its LF, CRLF or CR, valid until the next call. NULL at the end. */
const char *source_line(source *s, size_t *length);

enum { MOST_LINE_BYTES = 16 << 20 };

#endif
