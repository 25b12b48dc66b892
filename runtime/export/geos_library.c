#include "runtime/export/geos_library.h"

#include "runtime/device/library.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SYMBOL(name) {#name, offsetof(geos_library, name)},
static const library_symbol symbols[] = {GEOS_FUNCTIONS(SYMBOL)};

/* A wheel carries GEOS's two files on its run path, under these names. The C interface asks for
 * the core by its soname, and finds it because it is already open. */
static bool bind_carried(geos_library *geos) {
    void *core = dlopen("liblockstep-geos.so", RTLD_LAZY);
    if (!core)
        return false;
    const bool bound = library_bind("liblockstep-geos-c.so", RTLD_LAZY, geos, symbols,
                                    LENGTH(symbols)) == LIBRARY_BOUND;
    dlclose(core);
    return bound;
}

const geos_library *geos_open(arena *a) {
    geos_library *geos = NEW(a, geos_library, 1);
    const char *chosen = getenv("LOCKSTEP_GEOS");
    if (chosen && *chosen) {
        if (library_bind(chosen, RTLD_LAZY, geos, symbols, LENGTH(symbols)) != LIBRARY_BOUND)
            arena_fail(a, LOCKSTEP_FAILED,
                       "the report and the exports need GEOS 3.10 or later, and LOCKSTEP_GEOS "
                       "names %s, which is missing or is not its C library",
                       chosen);
    } else if (!bind_carried(geos) && library_bind("libgeos_c.so.1", RTLD_LAZY, geos, symbols,
                                                   LENGTH(symbols)) != LIBRARY_BOUND) {
        arena_fail(a, LOCKSTEP_FAILED,
                   "the report and the exports need GEOS 3.10 or later, which is not installed. "
                   "On Debian and Ubuntu, libgeos-dev brings it. LOCKSTEP_GEOS may name its file");
    }
    return geos;
}
