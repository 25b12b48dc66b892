#include "support/text.h"

#include "support/plain_locale.h"

#include <stdlib.h>
#include <string.h>

char *text_reserve(text *t, size_t length) {
    if (t->length + length >= t->capacity) {
        t->capacity = 2 * (t->length + length) + 64;
        char *larger = arena_alloc(t->arena, t->capacity, 1);
        t->data = t->length ? memcpy(larger, t->data, t->length) : larger;
    }
    return t->data + t->length;
}

static char *extend(text *t, size_t length) {
    text_reserve(t, length);
    t->length += length;
    t->data[t->length] = '\0';
    return t->data + t->length - length;
}

void text_append(text *t, const char *bytes, size_t length) {
    memcpy(extend(t, length), bytes, length);
}

void text_print(text *t, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t length = (size_t)plain_vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *place = extend(t, length);
    va_start(values, format);
    plain_vsnprintf(place, length + 1, format, values);
    va_end(values);
}

char *text_export(const text *t) {
    char *copy = strdup(t->data ? t->data : "");
    if (!copy)
        arena_fail(t->arena, LOCKSTEP_NO_MEMORY, "out of memory");
    return copy;
}
