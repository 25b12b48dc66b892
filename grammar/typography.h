/* The signs that editors and papers put in place of the language's own. */
#ifndef GRAMMAR_TYPOGRAPHY_H
#define GRAMMAR_TYPOGRAPHY_H

#include "support/text.h"

/* A copy of UTF-8 text as the scanners want it. Lines end with LF, byte order marks go, and a zero
 * byte becomes U+FFFD. Curly double quotes become straight. Outside quotes, typographic minus,
 * product and prime signs and odd spaces become ASCII, one for one, so that columns stay put. */
text typography_normalise(arena *a, const char *utf8, size_t length);

#endif
