/* The text of one input file, and messages that point into it. */
#ifndef GRAMMAR_SOURCE_H
#define GRAMMAR_SOURCE_H

#include "support/arena.h"

enum { SOURCE_MAX_BYTES = 256 << 20 };

typedef struct source {
    arena *arena;
    const char *path;
    const char *text; /* decoded, with a final zero byte */
    int length;
    bool shipped;                  /* the files beside it are the shipped ones */
    struct source_position *marks; /* at equal intervals, once a place has been asked for */
} source;

source *source_create(arena *a, const char *bytes, size_t length, const char *path);

/* NULL, with errno set, if the file cannot be read. */
source *source_read(arena *a, const char *path);

/* The same, as the bytes that it holds. */
const char *source_read_bytes(arena *a, const char *path, size_t *length);

/* As source_read, for the file `name` in the folder of `s`. */
source *source_beside(const source *s, const char *name);

/* "file:line:column", in `a`. Columns count characters. */
const char *source_place(arena *a, source *s, int offset);

/* Fails with the place and the message, then the line with a caret under `offset`. */
_Noreturn void source_fail(source *s, int offset, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void source_vfail(source *s, int offset, const char *format, va_list values)
    PRINTF_LIKE(3, 0);

/* The likeliest of several words that a misspelt one was meant to be. */
typedef struct suggestion {
    const char *written;
    const char *best; /* NULL while none is near */
    int distance;
} suggestion;

void suggestion_offer(suggestion *s, const char *word);

#endif
