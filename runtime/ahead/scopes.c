/* Puts all of a solver's kernels in one file. At run time each is compiled alone, with its own
 * sizes and its own meaning of `real` and `lane`. Here the file includes itself once for each, in a
 * namespace in CUDA and with every name given a suffix in C, so that no source is repeated. */
#include "compiler/codegen/emit.h"
#include "runtime/ahead/ahead.h"

/* Text that some of the kernels see. */
typedef struct section {
    const char *body;
    bool *seen_by; /* [scopes] */
} section;

typedef struct sections {
    const blueprint *blueprint;
    int count;
    section *items;
} sections;

/* The macros that a kernel's source opens with, but for LANES, which the user's compiler sets. */
static void print_settings(text *t, const scope *s) {
    for (const char *line = s->source; strncmp(line, "#define ", 8) == 0;) {
        const size_t length = strcspn(line, "\n") + 1;
        if (strncmp(line, "#define LANES ", 14) != 0)
            text_append(t, line, length);
        line += length;
    }
}

static void print_reading(text *t, const blueprint *b, const scope *s, bool cuda) {
    if (cuda)
        text_print(t, "namespace %s_%s {\n#define ENTRY(name) %s_%s_entry\n", b->name, s->name,
                   b->name, s->name);
    else
        text_print(t, "#define SCOPED(name) name##_in_%s\n", s->name);
    text_print(t, "#define IN_%s\n", s->name);
    if (!cuda && s->spec.geometry.form != LAUNCH_SCALAR)
        text_print(t, "#define LANES (VECTOR_BYTES / %d)\n",
                   arithmetic_of(s->spec.arithmetic)->bytes);
    print_settings(t, s);
    text_print(t, "#include \"%s.%s\"\n%s\n", b->name, cuda ? "cu" : "c", cuda ? "}\n" : "");
}

void scopes_print_readings(text *t, const blueprint *b, bool cuda) {
    for (int k = 0; k < b->scope_count; k++)
        print_reading(t, b, &b->scopes[k], cuda);
}

static void add_section(arena *a, sections *all, const char *body, int seer) {
    int i = 0;
    while (i < all->count && strcmp(all->items[i].body, body) != 0)
        i++;
    if (i == all->count) {
        bool *seen_by = NEW(a, bool, all->blueprint->scope_count);
        *APPEND(a, all->items, all->count) = (section){body, seen_by};
    }
    all->items[i].seen_by[seer] = true;
}

static void add_programs(arena *a, sections *all, int k) {
    const kernel_spec *spec = &all->blueprint->scopes[k].spec;
    for (int i = 0; i < MOST_PROGRAMS; i++) {
        if (!spec->program_names[i])
            continue;
        text code = {.arena = a};
        emit_program(&code, spec->program_names[i], spec->machine.programs[i],
                     arithmetic_of(spec->arithmetic));
        code.data[code.length - 1] = 0;
        add_section(a, all, code.data + 1, k);
    }
}

/* Every kernel lists a file after those that it includes, and so does the order of first mention.
 */
static void add_files(arena *a, sections *all, int k) {
    word_set files = {.arena = a};
    paste_gather(&files, "runtime/kernels/lane/lane.h");
    const int shared = files.count;
    paste_gather(&files, all->blueprint->scopes[k].spec.file);
    for (int i = shared; i < files.count; i++) {
        text body = {.arena = a};
        paste_file(&body, files.items[i], false);
        add_section(a, all, body.data, k);
    }
}

/* Appends to a line that the preprocessor continues with a backslash. */
static void print_wrapped(text *t, const char *piece) {
    const char *line = strrchr(t->data, '\n');
    const bool full = strlen(line ? line : t->data) + strlen(piece) > 97;
    text_print(t, "%s%s", full ? " \\\n   " : "", piece);
}

static void print_section(text *t, const blueprint *b, const section *s) {
    int seers = 0, printed = 0;
    for (int k = 0; k < b->scope_count; k++)
        seers += s->seen_by[k];
    if (seers == b->scope_count) {
        text_print(t, "\n%s", s->body);
        return;
    }
    text_print(t, "\n#if");
    for (int k = 0; k < b->scope_count; k++)
        if (s->seen_by[k])
            print_wrapped(t, arena_format(t->arena, " defined IN_%s%s", b->scopes[k].name,
                                          ++printed < seers ? " ||" : ""));
    text_print(t, "\n%s#endif\n", s->body);
}

static void print_body(text *t, const blueprint *b, bool cuda) {
    arena *a = t->arena;
    word_set done = {.arena = a};
    const char *other =
        cuda ? "runtime/kernels/lane/lane_cpu.h" : "runtime/kernels/lane/lane_cuda.h";
    words_add(&done, other, strlen(other));
    paste_nested(t, "runtime/kernels/lane/lane.h", &done);
    sections all = {.blueprint = b};
    for (int k = 0; k < b->scope_count; k++)
        add_programs(a, &all, k);
    const int programs = all.count;
    for (int k = 0; k < b->scope_count; k++)
        add_files(a, &all, k);
    for (int i = 0; i < all.count; i++) {
        if (i == 0)
            text_print(t,
                       "\n/* ==== 7. The generated arithmetic ====\n *\n * Value k is rk + I ik. x "
                       "holds the unknowns, p the parameters or their table, s real inputs. */\n");
        if (i == programs)
            text_print(t, "\n/* ==== 8. The kernels' source ==== */\n");
        print_section(t, b, &all.items[i]);
    }
}

void scopes_print_sources(text *t, const blueprint *b, bool cuda) {
    arena *a = t->arena;
    text body = {.arena = a}, readings = {.arena = a};
    print_body(&body, b, cuda);
    scopes_print_readings(&readings, b, cuda);
    word_set macros = {.arena = a};
    scan_macros(&macros, readings.data);
    scan_macros(&macros, body.data);
    /* One incomplete type serves all the kernels, so that their entries have one type too. */
    words_add(&macros, "machine", strlen("machine"));
    const int kept = macros.count;
    if (!cuda) {
        scan_names(&macros, body.data);
        text_print(t, "/* C has no namespaces. */\n#define LINKAGE static\n"
                      "#define ENTRY(name) SCOPED(entry)\n");
        for (int i = kept; i < macros.count; i++)
            text_print(t, "#define %s SCOPED(%s)\n", macros.items[i], macros.items[i]);
        text_print(t, "\n");
    }
    text_print(t, "%s\n/* The next reading starts afresh. */\n", body.data);
    for (int i = 0; i < macros.count; i++)
        if (i != kept - 1)
            text_print(t, "#undef %s\n", macros.items[i]);
}
