/* Allocation that ends the program when it fails, and a growing run of bytes. */
#ifndef CLI_BASE_MEMORY_H
#define CLI_BASE_MEMORY_H

#include "cli/base/fail.h"

#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

void *reallocate(void *block, size_t bytes);
void release(void *block);

/* Zeroed. */
static inline void *allocate(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        fail("out of memory");
    return memset(reallocate(NULL, bytes), 0, bytes);
}

/* Start from `= {0}`, and release `data` at the end. */
typedef struct buffer {
    char *data;
    size_t length, capacity;
} buffer;

/* Returns the end of the buffer, with room for `bytes` more and a terminator. */
char *buffer_reserve(buffer *b, size_t bytes);
/* These leave a zero byte after the end. */
void buffer_append(buffer *b, const void *bytes, size_t length);
void buffer_print(buffer *b, const char *format, ...) FORMAT(2, 3);

/* A new string, to be released. */
char *format_text(const char *format, ...) FORMAT(1, 2);

#endif
