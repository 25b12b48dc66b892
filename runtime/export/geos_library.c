#include "runtime/export/geos_library.h"

#include "runtime/device/library.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SYMBOL(name) {#name, offsetof(geos_library, name)},
static const library_symbol symbols[] = {GEOS_FUNCTIONS(SYMBOL)};

static bool open_as(geos_library *geos, const char *name) {
    return library_bind(name, RTLD_LAZY, geos, symbols, LENGTH(symbols)) == LIBRARY_BOUND;
}

/* A wheel carries a copy on its run path, under this name. */
static const char CARRIED[] = "liblockstep-geos-c.so";

const geos_library *geos_open(arena *a) {
    geos_library *geos = NEW(a, geos_library, 1);
    const char *chosen = getenv("LOCKSTEP_GEOS");
    if (chosen && *chosen) {
        if (!open_as(geos, chosen))
            arena_fail(a, LOCKSTEP_FAILED,
                       "the report and the exports need GEOS 3.10 or later, and LOCKSTEP_GEOS "
                       "names %s, which is missing or is not its C library",
                       chosen);
    } else if (!open_as(geos, CARRIED) && !open_as(geos, "libgeos_c.so.1")) {
        arena_fail(a, LOCKSTEP_FAILED,
                   "the report and the exports need GEOS 3.10 or later, which is not installed. "
                   "On Debian and Ubuntu, libgeos-dev brings it. LOCKSTEP_GEOS may name its file");
    }
    return geos;
}
