/* Does the work of `#include "..."` and `#pragma once` on the embedded files. No other line of them
 * is ever read. */
#include "runtime/device/source.h"

#include "compiler/codegen/emit.h"
#include "support/embedded.h"

static const char INCLUDE[] = "#include \"", ONCE[] = "#pragma once";

bool string_set_has(const string_set *set, const char *item) {
    for (int i = 0; i < set->count; i++)
        if (strcmp(set->items[i], item) == 0)
            return true;
    return false;
}

bool string_set_add(string_set *set, const char *item) {
    if (string_set_has(set, item))
        return false;
    *APPEND(set->arena, set->items, set->count) = item;
    return true;
}

static const char *first_line(arena *a, const char *path) {
    const embedded_file *file = embedded_find(embedded_sources, path);
    if (!file)
        arena_fail(a, LOCKSTEP_FAILED, "the library has no copy of its source file %s", path);
    return file->text;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* The path that a line includes, or NULL. */
static const char *included_by(arena *a, const char *line) {
    if (strncmp(line, INCLUDE, strlen(INCLUDE)) != 0)
        return NULL;
    const char *path = line + strlen(INCLUDE);
    return arena_format(a, "%.*s", (int)strcspn(path, "\""), path);
}

void source_gather(string_set *list, const char *path) {
    if (string_set_has(list, path))
        return;
    for (const char *line = first_line(list->arena, path); *line; line = next_line(line)) {
        const char *inner = included_by(list->arena, line);
        if (inner)
            source_gather(list, inner);
    }
    string_set_add(list, path);
}

void source_paste(text *t, const char *path, string_set *done) {
    if (!string_set_add(done, path))
        return;
    for (const char *line = first_line(t->arena, path); *line; line = next_line(line)) {
        const char *inner = included_by(t->arena, line);
        const bool second_blank =
            *line == '\n' && t->length >= 2 && memcmp(t->data + t->length - 2, "\n\n", 2) == 0;
        if (inner)
            source_paste(t, inner, done);
        else if (!second_blank && strncmp(line, ONCE, strlen(ONCE)) != 0)
            text_append(t, line, (size_t)(next_line(line) - line));
    }
}

void source_define(text *t, const char *name, const char *value) {
    if (value)
        text_print(t, "#define %s %s\n", name, value);
    else
        text_print(t, "#undef %s\n", name);
}

static void define_number(text *t, const char *name, int value, bool define) {
    source_define(t, name, define ? arena_format(t->arena, "%d", value) : NULL);
}

void kernel_settings(text *t, const kernel_spec *spec, const char *lanes, bool define) {
    source_define(t, "LANES", define ? lanes : NULL);
    if (arithmetic_of(spec->arithmetic)->macro)
        source_define(t, arithmetic_of(spec->arithmetic)->macro, define ? "1" : NULL);
    for (int i = 0; i < MOST_SHAPES; i++)
        if (spec->shape_names[i])
            define_number(t, spec->shape_names[i], spec->model.shapes[i], define);
    if (spec->geometry.members == 1)
        return;
    define_number(t, "MEMBERS", spec->geometry.members, define);
    define_number(t, "BOARD_SLOTS", spec->geometry.board_slots, define);
    define_number(t, "RESIDENT_TEAMS", spec->geometry.resident_teams, define);
}

char *kernel_source(arena *a, const kernel_spec *spec, int lanes) {
    text t = {.arena = a};
    string_set done = {.arena = a};
    kernel_settings(&t, spec, arena_format(a, "%d", lanes), true);
    source_paste(&t, spec->prelude, &done);
    for (int i = 0; i < MOST_PROGRAMS; i++)
        if (spec->program_names[i])
            emit_program(&t, spec->program_names[i], spec->model.programs[i],
                         arithmetic_of(spec->arithmetic));
    source_paste(&t, spec->file, &done);
    return t.data;
}

char *kernel_label(arena *a, const kernel_spec *spec, const char *before, const char *after) {
    text label = {.arena = a};
    text_print(&label, "%s", spec->name);
    if (spec->arithmetic != ARITHMETIC_DOUBLE)
        text_print(&label, "%s%s%s", before, arithmetic_of(spec->arithmetic)->name, after);
    if (spec->variant)
        text_print(&label, "%s%s%s", before, spec->variant, after);
    return label.data;
}
