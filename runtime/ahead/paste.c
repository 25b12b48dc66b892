/* Pastes the runtime's own source files together, and finds the names that they declare. */
#include "runtime/ahead/ahead.h"

#include <ctype.h>

static bool has_word(const word_set *set, const char *word, size_t length) {
    for (int i = 0; i < set->count; i++)
        if (strncmp(set->items[i], word, length) == 0 && !set->items[i][length])
            return true;
    return false;
}

bool words_add(word_set *set, const char *word, size_t length) {
    if (has_word(set, word, length))
        return false;
    const char *copy = arena_format(set->arena, "%.*s", (int)length, word);
    *APPEND(set->arena, set->items, set->count) = copy;
    return true;
}

static bool begins(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* The path of the file that a line includes; or NULL. */
static const char *included_by(arena *a, const char *line) {
    if (!begins(line, "#include \""))
        return NULL;
    const char *path = strchr(line, '"') + 1;
    const char *name = arena_format(a, "%.*s", (int)strcspn(path, "\""), path);
    return name;
}

const char *paste_text_of(arena *a, const char *name) {
    const embedded_file *file = embedded_find(embedded_sources, name);
    if (!file)
        arena_fail(a, LOCKSTEP_FAILED, "there is no source %s to compile ahead of time", name);
    return file->text;
}

void paste_gather(word_set *files, const char *name) {
    if (has_word(files, name, strlen(name)))
        return;
    for (const char *line = paste_text_of(files->arena, name); *line; line = next_line(line))
        if (included_by(files->arena, line))
            paste_gather(files, included_by(files->arena, line));
    words_add(files, name, strlen(name));
}

static bool opens_public_function(const char *line) {
    return islower((unsigned char)*line) && line[strcspn(line, "(={\n")] == '(' &&
           !begins(line, "static") && !begins(line, "typedef");
}

static void append_line(text *t, const char *line) {
    const bool after_blank = t->length >= 2 && !strcmp(t->data + t->length - 2, "\n\n");
    if (*line != '\n' || !after_blank)
        text_append(t, line, (size_t)(next_line(line) - line));
}

void paste_file(text *t, const char *name, bool local) {
    for (const char *line = paste_text_of(t->arena, name); *line; line = next_line(line)) {
        if (local && opens_public_function(line))
            text_print(t, "LOCAL ");
        if (!included_by(t->arena, line))
            append_line(t, line);
    }
}

void paste_nested(text *t, const char *name, word_set *done) {
    if (!words_add(done, name, strlen(name)))
        return;
    for (const char *line = paste_text_of(t->arena, name); *line; line = next_line(line))
        if (included_by(t->arena, line))
            paste_nested(t, included_by(t->arena, line), done);
        else
            append_line(t, line);
}

static size_t word_length(const char *word) {
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    return length;
}

void scan_macros(word_set *macros, const char *source) {
    for (const char *line = source; *line; line = next_line(line))
        if (begins(line, "#define "))
            words_add(macros, line + strlen("#define "), word_length(line + strlen("#define ")));
}

/* Skips space, comments and the preprocessor's lines. */
static const char *next_token(const char *c) {
    for (;;) {
        if (isspace((unsigned char)*c)) {
            c++;
        } else if (begins(c, "/*") && strstr(c, "*/")) {
            c = strstr(c, "*/") + 2;
        } else if (*c == '#') {
            do
                c = next_line(c);
            while (*c && c[-2] == '\\');
        } else {
            return c;
        }
    }
}

/* Outside all brackets, a word is being declared if what follows it cannot be part of a type. */
static bool is_declared(const char *word, const char *next) {
    const size_t length = word_length(word);
    const bool standard = *word == '_' || (length > 2 && begins(word + length - 2, "_t"));
    if (standard || (isupper((unsigned char)*word) && *next == '('))
        return false;
    return (*next && strchr("(;=[{,", *next)) || begins(next, "__attribute__");
}

void scan_names(word_set *names, const char *source) {
    int depth = 0;
    bool in_enumeration = false;
    char before = ';';
    for (const char *c = next_token(source); *c;) {
        const size_t length = word_length(c);
        const char *next = next_token(c + (length ? length : 1));
        if (!length) {
            depth += (strchr("({[", *c) != NULL) - (strchr(")}]", *c) != NULL);
            in_enumeration &= *c != '}' && *c != ';';
        } else if (depth == 0 && length == 4 && begins(c, "enum")) {
            in_enumeration = true;
        } else if (depth == 0 ? before != '=' && !isdigit((unsigned char)*c) && is_declared(c, next)
                              : depth == 1 && in_enumeration && strchr("{,", before)) {
            words_add(names, c, length);
        }
        before = *c;
        c = next;
    }
}
