/* Reading in blocks from a file, a stream or memory, and cutting lines. */
#include "support/table/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { BLOCK = 256 << 10, LONGEST_UTF16_CHARACTER = 4 };

/* Returns less than a block only at the end. */
static size_t fetch(line_reader *s, char *block) {
    lockstep_input *in = &s->input;
    size_t length = 0;
    if (s->file) {
        length = fread(block, 1, BLOCK, s->file);
        if (ferror(s->file))
            arena_fail(s->arena, errno == EISDIR ? LOCKSTEP_BAD_INPUT : LOCKSTEP_FAILED,
                       "cannot read %s: %s", s->name, strerror(errno));
    } else if (in->bytes) {
        length = in->length < BLOCK ? in->length : BLOCK;
        memcpy(block, in->bytes, length);
        in->bytes = (const char *)in->bytes + length;
        in->length -= length;
    } else {
        for (size_t more = 1; more && length < BLOCK; length += more) {
            more = BLOCK - length;
            if (!in->read(in->context, block + length, &more))
                arena_fail(s->arena, LOCKSTEP_CANCELLED, "%s could not be read", s->name);
        }
    }
    return length;
}

/* A character that the end of a block cuts in two waits for the next block. */
static void decode_block(line_reader *s) {
    text *raw = &s->undecoded;
    const size_t taken = decoder_append(s->utf16, &s->text, raw->data, raw->length);
    raw->length -= taken;
    if (raw->length >= (s->ended ? 1 : LONGEST_UTF16_CHARACTER))
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "%s starts as UTF-16 text, but is damaged or cut short", s->name);
    memmove(raw->data, raw->data + taken, raw->length);
}

static void read_block(line_reader *s) {
    if (!s->holding && s->at.offset) {
        s->text.length -= s->at.offset;
        memmove(s->text.data, s->text.data + s->at.offset, s->text.length);
        s->at.offset = 0;
    }
    text *to = s->utf16 ? &s->undecoded : &s->text;
    const size_t length = fetch(s, text_reserve(to, BLOCK));
    to->length += length;
    s->ended = length < BLOCK;
    if (s->utf16)
        decode_block(s);
    s->text.data[s->text.length] = '\0';
}

bool lines_start_with(const line_reader *s, const char *bytes, size_t length) {
    return s->text.length >= length && memcmp(s->text.data, bytes, length) == 0;
}

static void close_file(void *file) {
    fclose(file);
}

static void open_file(line_reader *s) {
    if (!s->input.path)
        arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                   "the input is missing: give it path, bytes or read");
    s->file = fopen(s->input.path, "rbe");
    if (!s->file)
        arena_fail(s->arena, errno == ENOMEM ? LOCKSTEP_NO_MEMORY : LOCKSTEP_BAD_INPUT,
                   "cannot open %s: %s", s->name, strerror(errno));
    arena_defer(s->arena, close_file, s->file);
}

line_reader *lines_open(arena *a, const lockstep_input *input) {
    line_reader *s = NEW(a, line_reader, 1);
    *s = (line_reader){.arena = a, .input = input ? *input : (lockstep_input){0}, .text.arena = a};
    s->name = s->input.path ? s->input.path : "input";
    if (!s->input.bytes && !s->input.read)
        open_file(s);
    read_block(s);
    const char *utf16 = marked_utf16(s->text.data, s->text.length);
    if (utf16) {
        s->utf16 = decoder_open(a, utf16);
        s->undecoded = s->text;
        s->text = (text){.arena = a};
        decode_block(s);
    }
    if (lines_start_with(s, "\ufeff", strlen("\ufeff")))
        s->at.offset = strlen("\ufeff");
    return s;
}

size_t lines_bytes(line_reader *s, void *bytes, size_t length) {
    while (s->text.length - s->at.offset < length && !s->ended)
        read_block(s);
    if (length > s->text.length - s->at.offset)
        length = s->text.length - s->at.offset;
    memcpy(bytes, s->text.data + s->at.offset, length);
    s->at.offset += length;
    return length;
}

const char *lines_next(line_reader *s, size_t *length) {
    for (size_t searched = 0;; read_block(s)) {
        const char *line = s->text.data + s->at.offset;
        size_t left = s->text.length - s->at.offset;
        searched += strcspn(line + searched, "\r\n");
        if (searched < left && line[searched] == '\0')
            arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                       "%s:%" PRIu64 ": this is not text in UTF-8, or in UTF-16 with a byte order "
                       "mark. Save the table as CSV in UTF-8",
                       s->name, s->at.line + 1);
        if (searched > MOST_LINE_BYTES)
            arena_fail(s->arena, LOCKSTEP_BAD_INPUT,
                       "%s:%" PRIu64 ": the line is longer than the limit of %d MiB", s->name,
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
