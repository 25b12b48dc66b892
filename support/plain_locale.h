/* Reading and printing numbers alike, whatever locale the host program has chosen. */
#ifndef SUPPORT_PLAIN_LOCALE_H
#define SUPPORT_PLAIN_LOCALE_H

#include "support/arena.h"

#include <locale.h>

static inline void restore_locale(void *earlier) {
    freelocale(uselocale(earlier));
}

/* Puts this thread in the C locale until it frees the arena. */
static inline void use_plain_locale(arena *a) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        arena_fail(a, LOCKSTEP_NO_MEMORY, "out of memory");
    arena_defer(a, restore_locale, uselocale(plain));
}

#endif
