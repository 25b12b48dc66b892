/* Jansson's values, owned by an arena. A failed allocation fails the arena, and nothing leaks. */
#ifndef RUNTIME_EXPORT_JSON_VALUES_H
#define RUNTIME_EXPORT_JSON_VALUES_H

#include "support/text.h"

#include <jansson.h>

/* As json_pack. Pass values with `O`, since the arena keeps its own reference to each. */
json_t *json_make(arena *a, const char *format, ...);
/* NULL gives null, and a byte that is not UTF-8 becomes U+FFFD. */
json_t *json_text(arena *a, const char *string);
/* Null unless the number is finite. */
json_t *json_number(arena *a, double value);
json_t *json_numbers(arena *a, const double *values, size_t count);
json_t *json_whole(arena *a, json_int_t value);

void json_push(arena *a, json_t *array, json_t *value);
void json_put(arena *a, json_t *object, const char *key, json_t *value);

/* With Jansson's `flags`. */
void append_json(text *to, const json_t *value, size_t flags);

#endif
