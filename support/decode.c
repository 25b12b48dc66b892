#include "support/decode.h"

enum { REPLACEMENT = 0xfffd, ORDER_MARK = 0xfeff };
typedef enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG } encoding;

typedef struct reader {
    const unsigned char *at, *end;
    encoding encoding;
} reader;

/* Without a mark, UTF-16 shows by the zero half of its first character. */
static encoding encoding_of(const unsigned char *bytes, size_t length) {
    if (length < 2)
        return UTF8;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return UTF16_LITTLE;
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))
        return UTF16_BIG;
    return UTF8;
}

static bool surrogate(uint32_t c) {
    return c >= 0xd800 && c < 0xe000;
}

static uint32_t next_unit(reader *r) {
    if (r->end - r->at < 2) {
        r->at = r->end;
        return REPLACEMENT;
    }
    uint32_t first = *r->at++, second = *r->at++;
    return r->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static uint32_t next_utf16(reader *r) {
    uint32_t high = next_unit(r);
    if (!surrogate(high))
        return high;
    reader ahead = *r;
    uint32_t low = next_unit(&ahead);
    if (high >= 0xdc00 || !surrogate(low) || low < 0xdc00)
        return REPLACEMENT;
    *r = ahead;
    return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static uint32_t windows_1252(uint32_t byte) {
    if (byte == 0x92)
        return 0x2019;
    if (byte == 0x96 || byte == 0x97)
        return 0x2013 + (byte - 0x96);
    return byte < 0xa0 ? REPLACEMENT : byte;
}

static uint32_t next_utf8(reader *r) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = *r->at++;
    if (lead < 0x80)
        return lead;
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || r->end - r->at < more)
        return windows_1252(lead);
    uint32_t c = lead & (0x3fU >> more);
    for (int i = 0; i < more; i++) {
        if ((r->at[i] & 0xc0) != 0x80)
            return windows_1252(lead);
        c = c << 6 | (r->at[i] & 0x3f);
    }
    if (c < least[more] || c > 0x10ffff || surrogate(c))
        return windows_1252(lead);
    r->at += more;
    return c;
}

static uint32_t plain_twin(uint32_t c) {
    if (c == 0x2212 || (c >= 0x2010 && c <= 0x2014))
        return '-';
    if (c == 0xd7 || c == 0xb7 || c == 0x22c5 || c == 0x2217)
        return '*';
    if (c == 0x2032 || c == 0x2019)
        return '\'';
    if (c == 0xa0 || (c >= 0x2000 && c <= 0x200b) || c == 0x202f || c == 0x3000)
        return ' ';
    return c;
}

static char *put_utf8(char *out, uint32_t c) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    *out++ = (char)(leads[more] | c >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (c >> 6 * more & 0x3f));
    return out;
}

/* Most of a file needs no change. */
static char *copy_plain(reader *r, char *out) {
    const unsigned char *at = r->at, *end = r->end;
    while (at < end && *at >= ' ' && *at < 0x80 && *at != '"')
        *out++ = (char)*at++;
    r->at = at;
    return out;
}

text decode_text(arena *a, const char *bytes, size_t length) {
    const unsigned char *first = (const unsigned char *)(length ? bytes : "");
    reader r = {first, first + length, encoding_of(first, length)};
    /* One byte makes at most three. Pages that stay untouched cost nothing. */
    text result = {.arena = a, .data = arena_alloc(a, length + 1, 3), .capacity = 3 * length + 3};
    char *out = result.data;
    bool quoted = false, after_return = false;
    while (r.at < r.end) {
        if (r.encoding == UTF8 && !after_return) {
            out = copy_plain(&r, out);
            if (r.at == r.end)
                break;
        }
        uint32_t c = r.encoding == UTF8 ? next_utf8(&r) : next_utf16(&r);
        bool skipped = c == ORDER_MARK || (c == '\n' && after_return);
        after_return = c == '\r';
        if (skipped)
            continue;
        if (c == '\r' || c == '\n') {
            c = '\n';
            quoted = false;
        } else if (c == '"' || c == 0x201c || c == 0x201d) {
            c = '"';
            quoted = !quoted;
        }
        if (c == 0)
            c = REPLACEMENT;
        if (c < 0x80)
            *out++ = (char)c;
        else
            out = put_utf8(out, quoted ? c : plain_twin(c));
    }
    result.length = (size_t)(out - result.data);
    return result;
}
