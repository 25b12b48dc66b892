#include "grammar/typography.h"

#include "support/decode.h"

#include <string.h>

static const struct {
    const char *plain, *signs;
    bool in_quotes; /* replaced there too */
} substitutes[] = {
    {"", "\ufeff", true},
    {"\"", "\u201c\u201d", true},
    {"-", "\u2212\u2010\u2011\u2012\u2013\u2014", false},
    {"*", "\u00d7\u00b7\u22c5\u2217", false},
    {"'", "\u2032\u2019", false},
    {" ", "\u00a0\u202f\u3000\u2000\u2001\u2002\u2003\u2004", false},
    {" ", "\u2005\u2006\u2007\u2008\u2009\u200a\u200b", false},
};

/* What stands for the character of `length` bytes, or NULL if it stays. */
static const char *substitute(const char *character, size_t length, bool quoted) {
    if (*character == '\0')
        return REPLACEMENT_CHARACTER;
    for (size_t i = 0; length > 1 && i < LENGTH(substitutes); i++) {
        const char *signs = substitutes[i].signs;
        if ((!quoted || substitutes[i].in_quotes) &&
            memmem(signs, strlen(signs), character, length))
            return substitutes[i].plain;
    }
    return NULL;
}

text typography_normalise(arena *a, const char *utf8, size_t length) {
    text result = {.arena = a};
    /* Pages that stay untouched cost nothing. */
    char *to = text_reserve(&result, strlen(REPLACEMENT_CHARACTER) * length);
    bool quoted = false;
    for (size_t at = 0, bytes; at < length; at += bytes) {
        const char *character = utf8 + at;
        bytes = 1;
        if (*character == '\r' || *character == '\n') {
            bytes += *character == '\r' && at + 1 < length && character[1] == '\n';
            *to++ = '\n';
            quoted = false;
        } else if (*character && (unsigned char)*character < 0x80) {
            quoted ^= (*to++ = *character) == '"';
        } else {
            while (at + bytes < length && (character[bytes] & 0xc0) == 0x80)
                bytes++;
            const char *plain = substitute(character, bytes, quoted);
            quoted ^= plain && *plain == '"';
            to = mempcpy(to, plain ? plain : character, plain ? strlen(plain) : bytes);
        }
    }
    result.length = (size_t)(to - result.data);
    return result;
}
