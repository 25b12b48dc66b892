/* Turning bytes into UTF-8. All conversion in the library is iconv's, and goes through here. */
#ifndef SUPPORT_DECODE_H
#define SUPPORT_DECODE_H

#include "support/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"
enum { REPLACEMENT_CODE = 0xFFFD };

typedef struct decoder decoder;

/* `encoding` is a name that iconv knows. The decoder lasts as long as the arena. */
decoder *decoder_open(arena *a, const char *encoding);

/* Appends the bytes as UTF-8, up to the first that is invalid or is part of a character that was
 * cut short. Returns how many it took. */
size_t decoder_append(decoder *d, text *to, const char *bytes, size_t length);

/* The UTF-16 that a byte order mark announces, or NULL. */
const char *marked_utf16(const char *bytes, size_t length);

/* A whole source file. What cannot be decoded becomes U+FFFD, and a byte order mark stays. */
text decode_source(arena *a, const char *bytes, size_t length);

/* A copy of a string in which each byte that is not UTF-8 has become U+FFFD. */
const char *utf8_repair(arena *a, const char *string);

/* The characters of that copy, ending with 0. */
const wchar_t *utf8_characters(arena *a, const char *string);

#endif
