#include "runtime/device/library.h"

#include <dlfcn.h>
#include <string.h>

library_outcome library_bind(const char *name, int binding, void *table,
                             const library_symbol *symbols, size_t count) {
    void *library = dlopen(name, binding | RTLD_NODELETE);
    if (!library)
        return LIBRARY_MISSING;
    size_t bound = 0;
    for (void *address; bound < count && (address = dlsym(library, symbols[bound].name)); bound++)
        memcpy((char *)table + symbols[bound].offset, &address, sizeof address);
    dlclose(library);
    return bound == count ? LIBRARY_BOUND : LIBRARY_LACKS_SYMBOL;
}
