#include "runtime/export/json_values.h"

#include "support/decode.h"

#include <math.h>

static void check(arena *a, bool done) {
    if (!done)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
}

static void drop(void *value) {
    json_decref(value);
}

static json_t *own(arena *a, json_t *value) {
    check(a, value != NULL);
    arena_defer(a, drop, value);
    return value;
}

json_t *json_make(arena *a, const char *format, ...) {
    va_list values;
    va_start(values, format);
    json_t *value = json_vpack_ex(NULL, 0, format, values);
    va_end(values);
    return own(a, value);
}

json_t *json_text(arena *a, const char *string) {
    if (!string)
        return json_null();
    arena *scratch = arena_child(a);
    json_t *value = own(a, json_string(utf8_repair(scratch, string)));
    arena_free(scratch);
    return value;
}

/* Adding zero turns -0 into 0. */
json_t *json_number(arena *a, double value) {
    return isfinite(value) ? own(a, json_real(value + 0.0)) : json_null();
}

json_t *json_numbers(arena *a, const double *values, size_t count) {
    json_t *array = json_make(a, "[]");
    for (size_t i = 0; i < count; i++)
        json_push(a, array, json_number(a, values[i]));
    return array;
}

json_t *json_whole(arena *a, json_int_t value) {
    return own(a, json_integer(value));
}

void json_push(arena *a, json_t *array, json_t *value) {
    check(a, json_array_append(array, value) == 0);
}

void json_put(arena *a, json_t *object, const char *key, json_t *value) {
    check(a, json_object_set(object, key, value) == 0);
}

typedef struct json_sink {
    text *to;
    bool failed;
} json_sink;

/* A failure must not jump past Jansson, which has memory of its own to free. */
static int append_piece(const char *bytes, size_t length, void *context) {
    json_sink *sink = context;
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(sink->to->arena, &guard, &error)) {
        sink->failed = true;
        return -1;
    }
    if (!sink->failed)
        text_append(sink->to, bytes, length);
    arena_done(sink->to->arena);
    return 0;
}

void append_json(text *to, const json_t *value, size_t flags) {
    json_sink sink = {to, false};
    check(to->arena, json_dump_callback(value, append_piece, &sink, flags) == 0 && !sink.failed);
}
