/* Reading and printing numbers alike, whatever locale the host program has chosen. Public calls and
 * the library's own threads work in the C locale, and go back to the program's for its callbacks.
 */
#ifndef SUPPORT_PLAIN_LOCALE_H
#define SUPPORT_PLAIN_LOCALE_H

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

/* Puts this thread in the C locale, and returns the one to give back to uselocale. The C locale is
 * built in, so it cannot fail and need not be freed. */
static inline locale_t use_plain_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

/* vsnprintf in the C locale, which holds also in the work that is done between two callbacks. */
__attribute__((format(printf, 3, 0))) static inline int
plain_vsnprintf(char *to, size_t room, const char *format, va_list values) {
    const locale_t earlier = use_plain_locale();
    const int length = vsnprintf(to, room, format, values);
    uselocale(earlier);
    return length;
}

#endif
