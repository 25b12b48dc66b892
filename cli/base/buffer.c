/* Growing runs of bytes, and formatted text. */
#include "cli/base/memory.h"

#include <stdarg.h>
#include <stdio.h>

char *buffer_reserve(buffer *b, size_t bytes) {
    if (bytes > SIZE_MAX / 4 - b->length)
        fail("out of memory");
    size_t needed = b->length + bytes + 1;
    if (needed > b->capacity) {
        b->capacity = needed + needed / 2 + 64;
        b->data = reallocate(b->data, b->capacity);
    }
    return b->data + b->length;
}

void buffer_append(buffer *b, const void *bytes, size_t length) {
    char *end = buffer_reserve(b, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    b->length += length;
}

static FORMAT(2, 0) void print_values(buffer *b, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, values);
    if (length < 0 || vsnprintf(buffer_reserve(b, length), length + 1, format, again) != length)
        fail("out of memory");
    b->length += length;
    va_end(again);
}

void buffer_print(buffer *b, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_values(b, format, values);
    va_end(values);
}

char *format_text(const char *format, ...) {
    buffer text = {0};
    va_list values;
    va_start(values, format);
    print_values(&text, format, values);
    va_end(values);
    return text.data;
}
