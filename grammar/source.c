/* Reads an input file, turns offsets into lines and columns, and suggests words for misspelt ones.
 */
#include "grammar/source.h"

#include "grammar/typography.h"
#include "support/decode.h"
#include "support/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MARK_INTERVAL = 1024, SHOWN_EACH_SIDE = 80, LONGEST_SUGGESTION = 32 };

typedef struct source_position {
    int line, column;
} source_position;

/* ---- Reading ---- */

static void check_size(arena *a, size_t length, const char *path) {
    if (length > SOURCE_MAX_BYTES)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s:1:1: the file is larger than the limit of %d MiB",
                   path, SOURCE_MAX_BYTES >> 20);
}

source *source_create(arena *a, const char *bytes, size_t length, const char *path) {
    check_size(a, length, path);
    arena *scratch = arena_child(a);
    text decoded = decode_source(scratch, bytes, length);
    decoded = typography_normalise(a, decoded.data, decoded.length);
    arena_free(scratch);
    source *s = NEW(a, source, 1);
    *s = (source){.arena = a, .path = path, .text = decoded.data, .length = (int)decoded.length};
    return s;
}

static void close_file(void *descriptor) {
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

/* Returns 0 or an error number. A pipe has no size, so the buffer may have to grow. */
static int read_all(text *bytes, int descriptor, const char *path) {
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return errno;
    check_size(bytes->arena, (size_t)status.st_size, path);
    bytes->capacity = (size_t)status.st_size + 4096;
    bytes->data = NEW(bytes->arena, char, bytes->capacity);
    for (;;) {
        ssize_t count =
            read(descriptor, bytes->data + bytes->length, bytes->capacity - bytes->length);
        if (count == 0 || (count < 0 && errno != EINTR))
            return count ? errno : 0;
        bytes->length += count > 0 ? (size_t)count : 0;
        check_size(bytes->arena, bytes->length, path);
        if (bytes->length == bytes->capacity) {
            bytes->capacity *= 4;
            bytes->data =
                memcpy(NEW(bytes->arena, char, bytes->capacity), bytes->data, bytes->length);
        }
    }
}

const char *source_read_bytes(arena *a, const char *path, size_t *length) {
    text bytes = {.arena = a};
    arena *opened = arena_child(a);
    int *descriptor = NEW(opened, int, 1);
    *descriptor = -1;
    arena_defer(opened, close_file, descriptor);
    *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int problem = read_all(&bytes, *descriptor, path);
    arena_free(opened);
    errno = problem;
    *length = bytes.length;
    return problem ? NULL : bytes.data;
}

source *source_read(arena *a, const char *path) {
    arena *scratch = arena_child(a);
    size_t length;
    const char *bytes = source_read_bytes(scratch, path, &length);
    int problem = errno;
    source *s = bytes ? source_create(a, bytes, length, path) : NULL;
    arena_free(scratch);
    errno = problem;
    return s;
}

source *source_beside(const source *s, const char *name) {
    if (s->shipped) {
        const embedded_file *file = embedded_find(embedded_problems, name);
        errno = ENOENT;
        return file ? source_create(s->arena, file->text, file->length, file->name) : NULL;
    }
    const char *slash = strrchr(s->path, '/');
    int folder = slash && name[0] != '/' ? (int)(slash + 1 - s->path) : 0;
    return source_read(s->arena, arena_format(s->arena, "%.*s%s", folder, s->path, name));
}

/* ---- Places ---- */

static bool continues(char byte) {
    return (byte & 0xc0) == 0x80;
}

static source_position advance(source_position p, const char *bytes, int count) {
    for (int i = 0; i < count; i++)
        if (bytes[i] == '\n')
            p = (source_position){p.line + 1, 1};
        else
            p.column += !continues(bytes[i]);
    return p;
}

const char *source_place(arena *a, source *s, int offset) {
    if (!s->marks) {
        s->marks = NEW(s->arena, source_position, s->length / MARK_INTERVAL + 1);
        s->marks[0] = (source_position){1, 1};
    }
    /* A mark holds the line and column at one offset. Marks are made only as far as they are
     * needed. */
    int mark = offset / MARK_INTERVAL, known = mark;
    while (s->marks[known].line == 0)
        known--;
    for (; known < mark; known++)
        s->marks[known + 1] =
            advance(s->marks[known], s->text + known * MARK_INTERVAL, MARK_INTERVAL);
    source_position p =
        advance(s->marks[mark], s->text + mark * MARK_INTERVAL, offset % MARK_INTERVAL);
    return arena_format(a, "%s:%d:%d", s->path, p.line, p.column);
}

/* The line, cut short if it is long, and a caret beneath it. */
static const char *excerpt(const source *s, int offset) {
    int first = offset, last = offset;
    while (first > 0 && s->text[first - 1] != '\n' &&
           (offset - first < SHOWN_EACH_SIDE || continues(s->text[first])))
        first--;
    while (last < s->length && s->text[last] != '\n' &&
           (last - offset < SHOWN_EACH_SIDE || continues(s->text[last])))
        last++;
    text shown = {.arena = s->arena};
    text_print(&shown, "%s", first > 0 && s->text[first - 1] != '\n' ? "  ..." : "  ");
    int indent = (int)shown.length;
    for (int i = first; i < last; i++) {
        bool control = (unsigned char)s->text[i] < ' ' || s->text[i] == 0x7f;
        text_append(&shown, control ? " " : s->text + i, 1);
        indent += i < offset && !continues(s->text[i]);
    }
    text_print(&shown, "%s\n%*s^", last < s->length && s->text[last] != '\n' ? "..." : "", indent,
               "");
    return shown.data;
}

void source_vfail(source *s, int offset, const char *format, va_list values) {
    char message[2048];
    (void)vsnprintf(message, sizeof message, format, values);
    arena_fail(s->arena, LOCKSTEP_BAD_INPUT, "%s: %s\n%s", source_place(s->arena, s, offset),
               message, excerpt(s, offset));
}

void source_fail(source *s, int offset, const char *format, ...) {
    va_list values;
    va_start(values, format);
    source_vfail(s, offset, format, values);
}

/* ---- Suggestions ---- */

static int least(int a, int b) {
    return a < b ? a : b;
}

/* The Damerau-Levenshtein distance: insertions, deletions, changes and swaps of neighbours. */
static int edit_distance(const char *a, int m, const char *b, int n) {
    int d[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (int i = 0; i <= m; i++)
        for (int j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            d[i][j] = least(least(d[i - 1][j], d[i][j - 1]) + 1,
                            d[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = least(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[m][n];
}

void suggestion_offer(suggestion *s, const char *word) {
    int m = (int)strnlen(s->written, LONGEST_SUGGESTION + 1);
    int n = (int)strnlen(word, LONGEST_SUGGESTION + 1);
    if (m > LONGEST_SUGGESTION || n > LONGEST_SUGGESTION || m > n + 2 || n > m + 2)
        return;
    int distance = strcasecmp(s->written, word) ? edit_distance(s->written, m, word, n) : 0;
    int allowed = m == 1 ? 0 : m < 6 ? 1 : 2;
    if (distance <= allowed && (!s->best || distance < s->distance)) {
        s->best = word;
        s->distance = distance;
    }
}
