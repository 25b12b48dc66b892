/* Source text for a compiler, put together from the files that are embedded in the library. */
#ifndef RUNTIME_DEVICE_SOURCE_H
#define RUNTIME_DEVICE_SOURCE_H

#include "runtime/device/spec.h"
#include "support/text.h"

/* Embedded files, by their paths from the project's root. Start from `{.arena = a}`. */
typedef struct source_list {
    arena *arena;
    int count;
    const char **paths;
} source_list;

bool source_listed(const source_list *list, const char *path);
/* Returns whether the path is new to the list. */
bool source_add(source_list *list, const char *path);
/* Adds a file after all those that it includes. A file that is on the list is not looked into. */
void source_gather(source_list *list, const char *path);

/* Writes a file with those that it includes in their places. It leaves out the files in `done`,
 * and adds the others to it. */
void source_paste(text *t, const char *path, source_list *done);

/* Writes a `#define`, or an `#undef` if `value` is NULL. */
void source_define(text *t, const char *name, const char *value);

/* Writes a `#define` for each setting of a kernel, or else an `#undef`: its arithmetic, its shapes
 * and LANES, which is the C expression `lanes`. */
void kernel_settings(text *t, const kernel_spec *spec, const char *lanes, bool define);

/* The whole source of a kernel. It is C for so many lanes, and with one lane it is CUDA too. */
char *kernel_source(arena *a, const kernel_spec *spec, int lanes);

#endif
