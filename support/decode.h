/* Turning the bytes of a text file, as editors and papers leave them, into plain UTF-8. */
#ifndef SUPPORT_DECODE_H
#define SUPPORT_DECODE_H

#include "support/text.h"

/* Reads UTF-8 or UTF-16, with or without a byte order mark; a byte that is no UTF-8 counts as
 * Windows-1252. Lines come out ended by LF, and a zero byte as U+FFFD. Outside double quotes,
 * typographic minus, product and prime signs and odd spaces become their ASCII twins, one for one,
 * so columns stay put. */
text decode_text(arena *a, const char *bytes, size_t length);

#endif
