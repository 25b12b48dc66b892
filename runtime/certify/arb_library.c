#include "runtime/certify/arb_library.h"

#include "runtime/device/library.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SYMBOL(name) {#name, offsetof(arb_library, name)},
static const library_symbol symbols[] = {ARB_FUNCTIONS(SYMBOL)};

/* FLINT 3, and then Arb 2 as Debian and as its authors name it. All lay out a ball alike, so a
 * program that was built with one runs with any. */
static const char *const names[] = {"libflint.so.22", "libflint.so.21", "libflint.so.20",
                                    "libflint.so.19", "libflint.so.18", "libflint-arb.so.2",
                                    "libarb.so.2",    "libflint.so"};

const arb_library *arb_open(arena *a) {
    arb_library *arb = NEW(a, arb_library, 1);
    const char *chosen = getenv("LOCKSTEP_ARB");
    if (chosen && *chosen) {
        if (library_bind(chosen, RTLD_LAZY, arb, symbols, LENGTH(symbols)) != LIBRARY_BOUND)
            arena_fail(a, LOCKSTEP_FAILED,
                       "certifying needs Arb, and LOCKSTEP_ARB names %s, which is missing or is "
                       "not that library",
                       chosen);
        return arb;
    }
    for (size_t i = 0; i < LENGTH(names); i++)
        if (library_bind(names[i], RTLD_LAZY, arb, symbols, LENGTH(symbols)) == LIBRARY_BOUND)
            return arb;
    arena_fail(a, LOCKSTEP_FAILED,
               "certifying needs the Arb library, which is not installed. It is libflint-arb2 on "
               "Debian 12 and Ubuntu 22.04, and part of libflint-dev on later ones. LOCKSTEP_ARB "
               "may name its file");
}

static void free_caches(void *arb) {
    ((const arb_library *)arb)->flint_cleanup();
}

void arb_use_on_thread(arena *a, const arb_library *arb) {
    arena_defer(a, free_caches, (void *)arb);
}

typedef struct ball_owner {
    const arb_library *arb;
    acb_ptr items;
    int count;
} ball_owner;

static void clear_vector(void *object) {
    const ball_owner *owner = object;
    owner->arb->_acb_vec_clear(owner->items, owner->count);
}

acb_ptr arb_vector(arena *a, const arb_library *arb, int count) {
    ball_owner *owner = NEW(a, ball_owner, 1);
    *owner = (ball_owner){arb, arb->_acb_vec_init(count + 1), count + 1}; /* it refuses 0 */
    arena_defer(a, clear_vector, owner);
    return owner->items;
}
