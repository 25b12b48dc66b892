#include "cli/report/text.h"

#include <math.h>

enum { REPLACEMENT = 0xFFFD };

/* Reads one character and moves past it. */
static unsigned next_character(const char **text) {
    static const unsigned least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return REPLACEMENT;
    const int more = bytes[0] < 0xE0 ? 1 : bytes[0] < 0xF0 ? 2 : 3;
    unsigned code = bytes[0] & (0x3Fu >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3Fu);
    }
    if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return REPLACEMENT;
    *text += more;
    return code;
}

static void append_character(buffer *to, unsigned code, const char *start, const char *end) {
    if (code == REPLACEMENT)
        buffer_print(to, "\xEF\xBF\xBD");
    else
        buffer_append(to, start, end - start);
}

void append_xml_text(buffer *to, const char *text) {
    for (const char *start = text; *text; start = text) {
        const unsigned code = next_character(&text);
        const bool forbidden = code < ' ' || code == 0xFFFE || code == 0xFFFF;
        if (!forbidden && code < 0x80 && strchr("<>&\"'", (int)code))
            buffer_print(to, "&#%u;", code);
        else
            append_character(to, forbidden ? REPLACEMENT : code, start, text);
    }
}

/* A backslash, a caret and a percent sign each begin a code of DXF's own. */
void append_dxf_text(buffer *to, const char *text) {
    while (*text) {
        const unsigned code = next_character(&text);
        if (code >= ' ' && code < 0x7F && !strchr("\\^%", (int)code))
            buffer_print(to, "%c", (char)code);
        else
            buffer_print(to, "\\U+%04X", code < ' ' || code > 0xFFFF ? REPLACEMENT : code);
    }
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    buffer clean = {0};
    buffer_append(&clean, "", 0);
    for (const char *start = text; *text; start = text) {
        const unsigned code = next_character(&text);
        append_character(&clean, code, start, text);
    }
    json_t *string = json_string(clean.data);
    release(clean.data);
    return string;
}

void append_shell_word(buffer *to, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_print(to, "%s", word);
        return;
    }
    buffer_print(to, "'");
    for (; *word; word++)
        buffer_append(to, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_print(to, "'");
}

static void *allocate_bytes(size_t bytes) {
    return reallocate(NULL, bytes);
}

void json_begin(void) {
    json_set_alloc_funcs(allocate_bytes, release);
}

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value + 0.0) : json_null();
}

json_t *json_numbers(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_number(values[i]));
    return array;
}

static int append_dumped(const char *bytes, size_t length, void *to) {
    buffer_append(to, bytes, length);
    return 0;
}

void append_json(buffer *to, json_t *value, size_t flags) {
    if (json_dump_callback(value, append_dumped, to, flags) != 0)
        fail("cannot write the design as JSON");
    json_decref(value);
}
