/* Shared libraries that are opened at run time, as tables of their functions. */
#ifndef RUNTIME_DEVICE_LIBRARY_H
#define RUNTIME_DEVICE_LIBRARY_H

#include <stddef.h>

typedef struct library_symbol {
    const char *name;
    size_t offset; /* of its pointer in the table */
} library_symbol;

typedef enum library_outcome {
    LIBRARY_BOUND,
    LIBRARY_MISSING,
    LIBRARY_LACKS_SYMBOL
} library_outcome;

/* Opens a library and fills in the table. It is never unloaded, since it may have started threads,
 * or left caches in ours. `binding` is RTLD_LAZY or RTLD_NOW. */
library_outcome library_bind(const char *name, int binding, void *table,
                             const library_symbol *symbols, size_t count);

#endif
