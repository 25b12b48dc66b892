/* A growing string in an arena. Start from `text t = {.arena = a}`. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include "support/arena.h"

typedef struct text {
    arena *arena;
    char *data; /* terminated, once anything has been added */
    size_t length, capacity;
} text;

/* Returns the end of the text, with room for `length` more bytes and a terminator. */
char *text_reserve(text *t, size_t length);
void text_append(text *t, const char *bytes, size_t length);
void text_print(text *t, const char *format, ...) PRINTF_LIKE(2, 3);

/* A copy for the library's caller, who frees it with lockstep_free. */
char *text_export(const text *t);

#endif
