/* Source text for a compiler, put together from the files that are embedded in the library. */
#ifndef RUNTIME_DEVICE_SOURCE_H
#define RUNTIME_DEVICE_SOURCE_H

#include "runtime/device/spec.h"
#include "support/text.h"

/* Distinct strings, in the order that they were added. Start from `{.arena = a}`. */
typedef struct string_set {
    arena *arena;
    int count;
    const char **items;
} string_set;

bool string_set_has(const string_set *set, const char *item);
/* Returns whether the item is new to the set. */
bool string_set_add(string_set *set, const char *item);

/* Adds a file's path, which is from the project's root, after those of all that it includes. A file
 * that is on the list is not looked into. */
void source_gather(string_set *list, const char *path);

/* Writes a file with those that it includes in their places. It leaves out the files in `done`,
 * and adds the others to it. */
void source_paste(text *t, const char *path, string_set *done);

/* Writes a `#define`, or an `#undef` if `value` is NULL. */
void source_define(text *t, const char *name, const char *value);

/* Writes a `#define` for each setting of a kernel, or else an `#undef`: its arithmetic, its shapes
 * and LANES, which is the C expression `lanes`. */
void kernel_settings(text *t, const kernel_spec *spec, const char *lanes, bool define);

/* The whole source of a kernel. It is C for so many lanes, and with one lane it is CUDA too. */
char *kernel_source(arena *a, const kernel_spec *spec, int lanes);

#endif
