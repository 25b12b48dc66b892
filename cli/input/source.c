/* Reading in blocks, decoding UTF-16, and cutting lines. */
#include "cli/input/source.h"

#include "cli/run/fingerprint.h"

#include <errno.h>
#include <inttypes.h>

enum { BLOCK = 256 << 10 };

static void decode(source *s) {
    char *from = s->undecoded.data;
    size_t left = s->undecoded.length, room = 2 * left;
    char *to = buffer_reserve(&s->text, room);
    size_t result = iconv(s->decoder, &from, &left, &to, &room);
    if (result == (size_t)-1 && (errno != EINVAL || s->ended))
        refuse("%s starts as UTF-16 text, but is damaged or cut short", s->name);
    s->text.length = to - s->text.data;
    memmove(s->undecoded.data, from, left);
    s->undecoded.length = left;
}

static void read_block(source *s) {
    if (!s->holding && s->at.offset) {
        s->text.length -= s->at.offset;
        memmove(s->text.data, s->text.data + s->at.offset, s->text.length);
        s->at.offset = 0;
    }
    buffer *to = s->decoding ? &s->undecoded : &s->text;
    char *block = buffer_reserve(to, BLOCK);
    size_t length = fread(block, 1, BLOCK, s->file);
    if (ferror(s->file))
        (errno == EISDIR ? refuse : fail)("cannot read %s: %s", s->name, strerror(errno));
    fingerprint_input(block, length);
    to->length += length;
    s->ended = length < BLOCK;
    if (s->decoding)
        decode(s);
    s->text.data[s->text.length] = '\0';
}

bool source_starts_with(const source *s, const char *bytes, size_t length) {
    return s->text.length >= length && memcmp(s->text.data, bytes, length) == 0;
}

void source_adopt(source *s, FILE *file, const char *name) {
    *s = (source){.name = name, .file = file};
    read_block(s);
    if (source_starts_with(s, "\xef\xbb\xbf", 3))
        s->at.offset = 3;
    if (!source_starts_with(s, "\xff\xfe", 2) && !source_starts_with(s, "\xfe\xff", 2))
        return;
    s->decoder = iconv_open("UTF-8", "UTF-16");
    if (s->decoder == (iconv_t)-1)
        fail("cannot decode %s from UTF-16: %s. Save it as UTF-8", name, strerror(errno));
    s->decoding = true;
    s->undecoded = s->text;
    s->text = (buffer){0};
    decode(s);
    s->text.data[s->text.length] = '\0';
}

void source_open(source *s, const char *path) {
    bool standard = strcmp(path, "-") == 0;
    FILE *file = standard ? stdin : fopen(path, "rbe");
    if (!file)
        (errno == ENOMEM ? fail : refuse)("cannot open %s: %s", path, strerror(errno));
    source_adopt(s, file, standard ? "<stdin>" : path);
}

void source_close(source *s) {
    fingerprint_end_input();
    if (s->file != stdin)
        fclose(s->file);
    if (s->decoding)
        iconv_close(s->decoder);
    release(s->text.data);
    release(s->undecoded.data);
    *s = (source){0};
}

size_t source_bytes(source *s, void *bytes, size_t length) {
    while (s->text.length - s->at.offset < length && !s->ended)
        read_block(s);
    if (length > s->text.length - s->at.offset)
        length = s->text.length - s->at.offset;
    memcpy(bytes, s->text.data + s->at.offset, length);
    s->at.offset += length;
    return length;
}

const char *source_line(source *s, size_t *length) {
    for (size_t searched = 0;; read_block(s)) {
        const char *line = s->text.data + s->at.offset;
        size_t left = s->text.length - s->at.offset;
        searched += strcspn(line + searched, "\r\n");
        if (searched < left && line[searched] == '\0')
            refuse("%s:%" PRIu64 ": this is not text in UTF-8, or in UTF-16 with a byte order "
                   "mark. Save the table as CSV in UTF-8",
                   s->name, s->at.line + 1);
        if (searched > MOST_LINE_BYTES)
            refuse("%s:%" PRIu64 ": the line is longer than the limit of %d MiB", s->name,
                   s->at.line + 1, MOST_LINE_BYTES >> 20);
        /* A CR needs the byte after it. */
        if (searched + 1 >= left && !s->ended)
            continue;
        if (!left)
            return NULL;
        *length = searched;
        s->at.offset += searched + (searched < left) + (strncmp(line + searched, "\r\n", 2) == 0);
        s->at.line++;
        return line;
    }
}
