#include "support/decode.h"

#include <iconv.h>
#include <string.h>
#include <wchar.h>

enum { MOST_GROWTH = 3 }; /* bytes of UTF-8 for one byte of any encoding */
enum { LAST_CODE = 0x10FFFF };

struct decoder {
    iconv_t converter;
};

static void close_converter(void *converter) {
    iconv_close(converter);
}

static decoder *open_converter(arena *a, const char *target, const char *encoding) {
    decoder *d = NEW(a, decoder, 1);
    d->converter = iconv_open(target, encoding);
    if (d->converter == (iconv_t)-1)
        arena_fail(a, LOCKSTEP_FAILED,
                   "cannot decode %s: memory has run out, or iconv lacks that encoding", encoding);
    arena_defer(a, close_converter, d->converter);
    return d;
}

decoder *decoder_open(arena *a, const char *encoding) {
    return open_converter(a, "UTF-8", encoding);
}

size_t decoder_append(decoder *d, text *to, const char *bytes, size_t length) {
    size_t left = length, room = MOST_GROWTH * length;
    char *from = (char *)bytes, *end = text_reserve(to, room);
    iconv(d->converter, &from, &left, &end, &room);
    *end = '\0';
    to->length = (size_t)(end - to->data);
    return length - left;
}

const wchar_t *utf8_characters(arena *a, const char *string) {
    arena *scratch = arena_child(a);
    iconv_t converter = open_converter(scratch, "WCHAR_T", "UTF-8")->converter;
    size_t left = strlen(string), room = left * sizeof(wchar_t);
    wchar_t *characters = NEW(a, wchar_t, left + 1);
    char *from = (char *)string, *end = (char *)characters;
    for (; iconv(converter, &from, &left, &end, &room) == (size_t)-1; from++, left--) {
        end = mempcpy(end, &(wchar_t){REPLACEMENT_CODE}, sizeof(wchar_t));
        room -= sizeof(wchar_t);
    }
    /* glibc lets through codes that Unicode does not have. */
    for (wchar_t *c = characters; *c; c++)
        *c = *c > LAST_CODE ? REPLACEMENT_CODE : *c;
    arena_free(scratch);
    return characters;
}

const char *utf8_repair(arena *a, const char *string) {
    arena *scratch = arena_child(a);
    const wchar_t *characters = utf8_characters(scratch, string);
    text repaired = {.arena = scratch};
    decoder_append(decoder_open(scratch, "WCHAR_T"), &repaired, (const char *)characters,
                   wcslen(characters) * sizeof *characters);
    const char *copy = COPY(a, repaired.data, repaired.length + 1);
    arena_free(scratch);
    return copy;
}

/* Text is UTF-8. The rest of this file names other encodings only because release 0.1.0 read them,
 * and what users stored with it must keep opening: UTF-16 with a byte order mark, and in source
 * files also UTF-16 without one, and Windows-1252 for each byte that is not UTF-8. */

const char *marked_utf16(const char *bytes, size_t length) {
    if (length >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)
        return "UTF-16LE";
    return length >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0 ? "UTF-16BE" : NULL;
}

text decode_source(arena *a, const char *bytes, size_t length) {
    const char *utf16 = marked_utf16(bytes, length);
    if (length >= 2 && !bytes[0] != !bytes[1])
        utf16 = bytes[0] ? "UTF-16LE" : "UTF-16BE";
    decoder *own = decoder_open(a, utf16 ? utf16 : "UTF-8"), *windows = NULL;
    text decoded = {.arena = a};
    for (size_t at = 0; at < length; at += utf16 ? 2 : 1) {
        at += decoder_append(own, &decoded, bytes + at, length - at);
        if (at < length && !utf16 && !windows)
            windows = decoder_open(a, "WINDOWS-1252");
        if (at < length && (utf16 || !decoder_append(windows, &decoded, bytes + at, 1)))
            text_append(&decoded, REPLACEMENT_CHARACTER, strlen(REPLACEMENT_CHARACTER));
    }
    return decoded;
}
