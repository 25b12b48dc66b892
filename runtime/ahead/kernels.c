/* Puts all of a solver's kernels in one file.
 *
 * At run time each kernel is compiled alone, with its own shapes and its own meaning of `real` and
 * `lane`. A generated solver instead includes itself once for each kernel, so that no source is
 * repeated. In CUDA each such reading has a namespace. In C it defines SCOPED, with which the
 * kernels' files give their own names a suffix, as runtime/kernels/lane/lane.h explains. */
#include "compiler/codegen/emit.h"
#include "runtime/ahead/generate.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

/* Text that some of the kernels see. */
typedef struct source_section {
    const char *body;
    bool *seen_by; /* [kernels] */
} source_section;

typedef struct section_list {
    arena *arena;
    const generated_solver *solver;
    int count;
    source_section *items;
} section_list;

static string_set files_of(arena *a, const char *path) {
    string_set files = {.arena = a};
    source_gather(&files, path);
    return files;
}

void kernels_print_shared(text *t, const generated_solver *g, string_set *done) {
    for (int k = 0; k < g->kernel_count; k++) {
        const kernel_spec *spec = &g->kernels[k].spec;
        const string_set lanes = files_of(t->arena, spec->prelude);
        const string_set files = files_of(t->arena, spec->file);
        for (int i = 0; i < files.count; i++) {
            const string_set needed = files_of(t->arena, files.items[i]);
            if (!string_set_has(&lanes, files.items[i]) && !string_set_has(&needed, spec->prelude))
                source_paste(t, files.items[i], done);
        }
    }
}

/* ---- One reading for each kernel ---- */

/* The user's compiler options decide how wide a vector is. */
static const char *lanes_of(arena *a, const kernel_spec *spec, bool cuda) {
    return cuda || spec->geometry.form == LAUNCH_SCALAR
               ? "1"
               : arena_format(a, "(VECTOR_BYTES / %d)", arithmetic_of(spec->arithmetic)->bytes);
}

/* The names that a spec brings into being, and that no file can therefore scope for itself. */
static void print_scoped_names(text *t, const kernel_spec *spec, bool define) {
    for (int i = -1; i < MOST_PROGRAMS; i++) {
        if (i >= 0 && !spec->program_names[i])
            continue;
        const char *name =
            i < 0 ? spec->name : arena_format(t->arena, "generated_%s", spec->program_names[i]);
        source_define(t, name, define ? arena_format(t->arena, "SCOPED(%s)", name) : NULL);
    }
}

/* Defines the macros of one reading, or else undefines them. */
static void print_macros(text *t, const generated_kernel *k, const char *entry, bool cuda,
                         bool define) {
    arena *a = t->arena;
    source_define(t, arena_format(a, "IN_%s", k->name), define ? "1" : NULL);
    source_define(t, define ? "ENTRY(name)" : "ENTRY", define ? entry : NULL);
    if (!cuda) {
        source_define(t, define ? "SCOPED(name)" : "SCOPED",
                      define ? arena_format(a, "name##_in_%s", k->name) : NULL);
        print_scoped_names(t, &k->spec, define);
    }
    kernel_settings(t, &k->spec, lanes_of(a, &k->spec, cuda), define);
}

static void print_reading(text *t, const generated_solver *g, const generated_kernel *k,
                          bool cuda) {
    static const char *const forms[] = {[LAUNCH_SCALAR] = "LAUNCH_SCALAR",
                                        [LAUNCH_LANES] = "LAUNCH_LANES",
                                        [LAUNCH_QUEUE] = "LAUNCH_QUEUE"};
    arena *a = t->arena;
    const launch_geometry *l = &k->spec.geometry;
    const char *space = arena_format(a, "%s_kernel_%s", g->name, k->name);
    const char *entry = arena_format(a, "%s_entry", space);
    /* In C, this declaration keeps the entry's definition private to the file. */
    if (cuda)
        text_print(t, "namespace %s {\n", space);
    else
        text_print(t, "static kernel_entry %s;\n", entry);
    print_macros(t, k, entry, cuda, true);
    text_print(t, "#include \"%s.%s\"\n", g->name, cuda ? "cu" : "c");
    print_macros(t, k, entry, cuda, false);
    text_print(t, "%sstatic kernel %s_kernel = {\n    {%s, %d, %d, %d, %d}, ", cuda ? "}\n" : "",
               k->name, forms[l->form], l->members, l->board_slots, l->board_bytes,
               l->resident_teams);
    if (cuda)
        text_print(t, "(const void *)%s::%s};\n\n", space, entry);
    else
        text_print(t, "%s, %s};\n\n", entry, lanes_of(a, &k->spec, false));
}

void kernels_print_readings(text *t, const generated_solver *g, bool cuda) {
    text_print(t, "#define READING_KERNELS\n\n");
    for (int k = 0; k < g->kernel_count; k++)
        print_reading(t, g, &g->kernels[k], cuda);
    text_print(t, "#undef READING_KERNELS\n");
    if (!cuda)
        text_print(t, "/* From here on, every name means itself. */\n#define SCOPED(name) name\n");
}

/* ---- What the readings see ---- */

static void add_section(section_list *all, const char *body, int kernel_index) {
    int i = 0;
    while (i < all->count && strcmp(all->items[i].body, body) != 0)
        i++;
    if (i == all->count) {
        bool *seen_by = NEW(all->arena, bool, all->solver->kernel_count);
        *APPEND(all->arena, all->items, all->count) = (source_section){body, seen_by};
    }
    all->items[i].seen_by[kernel_index] = true;
}

static void add_programs(section_list *all, int k) {
    const kernel_spec *spec = &all->solver->kernels[k].spec;
    for (int i = 0; i < MOST_PROGRAMS; i++) {
        if (!spec->program_names[i])
            continue;
        text code = {.arena = all->arena};
        emit_program(&code, spec->program_names[i], spec->model.programs[i],
                     arithmetic_of(spec->arithmetic));
        add_section(all, code.data, k);
    }
}

/* Each kernel lists a file after those that it includes, so the sections come in that order too. */
static void add_files(section_list *all, int k, const string_set *shared) {
    const string_set files = files_of(all->arena, all->solver->kernels[k].spec.file);
    string_set done = {.arena = all->arena};
    for (int i = 0; i < shared->count; i++)
        string_set_add(&done, shared->items[i]);
    for (int i = 0; i < files.count; i++) {
        text body = {.arena = all->arena};
        source_paste(&body, files.items[i], &done);
        if (body.length)
            add_section(all, body.data, k);
    }
}

/* Appends to a line that the preprocessor continues with a backslash. */
static void print_wrapped(text *t, const char *piece) {
    const bool full = strlen(strrchr(t->data, '\n')) + strlen(piece) + strlen(" \\") >= LINE_WIDTH;
    text_print(t, "%s%s", full ? " \\\n   " : "", piece);
}

static void print_sections(text *t, const char *heading, const section_list *all) {
    const generated_solver *g = all->solver;
    text_print(t, "\n%s\n", heading);
    for (const source_section *s = all->items; s < all->items + all->count; s++) {
        text_print(t, "\n#if");
        for (int k = 0, printed = 0; k < g->kernel_count; k++)
            if (s->seen_by[k])
                print_wrapped(t, arena_format(t->arena, "%s defined IN_%s", printed++ ? " ||" : "",
                                              g->kernels[k].name));
        text_print(t, "\n%s#endif\n", s->body);
    }
}

void kernels_print_sources(text *t, const generated_solver *g, string_set *done, bool cuda) {
    /* The lanes of the other language would never be read. */
    string_set_add(done,
                   cuda ? "runtime/kernels/lane/lane_cpu.h" : "runtime/kernels/lane/lane_cuda.h");
    section_list programs = {t->arena, g, 0, NULL}, files = programs;
    for (int k = 0; k < g->kernel_count; k++)
        source_paste(t, g->kernels[k].spec.prelude, done);
    for (int k = 0; k < g->kernel_count; k++) {
        add_programs(&programs, k);
        add_files(&files, k, done);
    }
    print_sections(t,
                   "/* ==== 7. The generated arithmetic ====\n *\n * Value k is rk + I ik. x holds "
                   "the unknowns, p the parameters or their table, s real inputs. */",
                   &programs);
    print_sections(t, "/* ==== 8. The kernels' source ==== */", &files);
}
