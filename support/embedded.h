/* Files built into a binary by embed_files in cmake/Embed.cmake. */
#ifndef SUPPORT_EMBEDDED_H
#define SUPPORT_EMBEDDED_H

#include <stddef.h>
#include <string.h>

/* A table is sorted by name and ends with a NULL name. Each text has a final zero byte. */
typedef struct embedded_file {
    const char *name;
    const char *text;
    size_t length;
} embedded_file;

static inline const embedded_file *embedded_find(const embedded_file *table, const char *name) {
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

extern const embedded_file embedded_problems[]; /* problems/ */
/* What kernels and generated solvers are made from, by paths from the project's root. */
extern const embedded_file embedded_sources[];

#endif
