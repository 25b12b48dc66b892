/* The five files of a generated solver, from the templates, the kernels and the rounds. */
#include "runtime/ahead/generate.h"
#include "support/embedded.h"

#include <ctype.h>
#include <string.h>

extern const embedded_file embedded_templates[]; /* the folder `templates` */

/* The library's own files that the template driver.h builds on. With them comes all that they
 * include, and the .c file of any such header. */
static const char *const DRIVER_NEEDS[] = {"runtime/kernels/track/assemble_arguments.h",
                                           "runtime/kernels/track/local_arguments.h",
                                           "runtime/track/rounds.h"};

static const char SIZES_MARK[] = "/* SIZES */";

static const char *capitals(arena *a, const char *name) {
    char *upper = arena_format(a, "%s", name);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}

static void print_header_sizes(text *t, const generated_solver *g, const char *upper) {
    const layout *l = g->programs->layout;
    text_print(t, "enum {\n    %s_UNKNOWNS = %d,\n    %s_PARAMETERS = %d,\n", upper,
               model_answer_count(g->model), upper, l->family->parameters);
    text_print(t, "    %s_PATHS = %d, /* tracked for each instance */\n", upper, l->paths);
    text_print(t,
               "    %s_SLOTS = %d /* places for an instance's roots, which may share paths */\n};",
               upper, l->candidate_count);
}

/* A template calls the solver `problem` in names and file names. */
static void print_template(text *t, const generated_solver *g, const char *file) {
    const char *upper = capitals(t->arena, g->name);
    const size_t length = strlen("problem");
    for (const char *c = embedded_find(embedded_templates, file)->text; *c;) {
        if (!strncmp(c, "problem_", length + 1) || !strncmp(c, "problem.c", length + 2) ||
            !strncmp(c, "problem.h", length + 2) || !strncmp(c, "PROBLEM_", length + 1)) {
            text_print(t, "%s", *c == 'p' ? g->name : upper);
            c += length;
        } else if (!strncmp(c, SIZES_MARK, strlen(SIZES_MARK))) {
            print_header_sizes(t, g, upper);
            c += strlen(SIZES_MARK);
        } else {
            text_append(t, c++, 1);
        }
    }
}

static void print_opening(text *t, const generated_solver *g, bool cuda) {
    const layout *l = g->programs->layout;
    text_print(t,
               "/* The solver of %s.h, for %s. It tracks %d paths for each instance, to fill %d "
               "slots.\n *\n",
               g->name, cuda ? "a GPU" : "the CPU", l->paths, l->candidate_count);
    for (int part = 0; part < l->part_count; part++) {
        const homotopy *h = g->programs->programs[part].homotopy;
        const program *p = linear_fastest(&h->step);
        text_print(t,
                   " * Part %d: %d unknowns, %d paths. %s takes %d complex products, %d real "
                   "operations.\n",
                   part, h->unknowns, l->parts[part].start.count,
                   h->step.solved ? "One solve" : "The Jacobian", p->products, p->operations);
    }
    text_print(
        t,
        " *\n * 1. Sizes   2. Streams   3. Rounds   4. The list of kernels   5. Start roots and "
        "batches\n"
        " * 6. Lanes   7. The generated arithmetic   8. The kernels' source\n *\n"
        " * Sections 6 to 8 are read once for each kernel, with that kernel's sizes and precision. "
        "The file\n * includes itself for that, so it has to keep its name. */\n");
}

static void print_heading(text *t, const char *title) {
    text_print(t, "\n/* ==== %s ==== */\n\n", title);
}

static void print_rounds(text *t, string_set *done) {
    for (size_t i = 0; i < LENGTH(DRIVER_NEEDS); i++)
        source_paste(t, DRIVER_NEEDS[i], done);
    for (int i = 0; i < done->count; i++) {
        char *definitions = arena_format(t->arena, "%s", done->items[i]);
        definitions[strlen(definitions) - 1] = 'c';
        if (embedded_find(embedded_sources, definitions))
            source_paste(t, definitions, done);
    }
}

static void print_solver(text *t, const generated_solver *g, bool cuda) {
    string_set done = {.arena = t->arena};
    print_opening(t, g, cuda);
    text_print(t, "#ifndef READING_KERNELS\n");
    print_template(t, g, "common.h");
    print_heading(t, "1. Sizes");
    tables_print_sizes(t, g, cuda);
    print_heading(t, "2. Streams");
    source_paste(t, "runtime/device/launch.h", &done);
    text_print(t, "\n");
    /* These streams stand in for the library's devices. */
    print_template(t, g, cuda ? "stream_cuda.h" : "stream_cpu.h");
    string_set_add(&done, "runtime/device/device.h");
    print_heading(t, "3. Rounds");
    print_rounds(t, &done);
    kernels_print_shared(t, g, &done);
    print_heading(t, "4. The list of kernels");
    kernels_print_readings(t, g, cuda);
    print_heading(t, "5. Start roots and batches");
    tables_print(t, g);
    text_print(t, "\n");
    print_template(t, g, "driver.h");
    text_print(t, "\n");
    print_template(t, g, "local.h");
    text_print(t, "\n#else /* READING_KERNELS */\n");
    print_heading(t, "6. Lanes");
    kernels_print_sources(t, g, &done, cuda);
    text_print(t, "\n#endif\n");
}

void ahead_sources(arena *a, generated_file files[SOURCE_FILES], const generated_solver *g,
                   const generated_solver *gpu) {
    const char *const names[SOURCE_FILES] = {
        "CMakeLists.txt", "example.c", arena_format(a, "%s.h", g->name),
        arena_format(a, "%s.c", g->name), arena_format(a, "%s.cu", g->name)};
    const char *const templates[SOURCE_FILES] = {"CMakeLists.txt.in", "example.c.in", "header.h"};
    for (int k = 0; k < SOURCE_FILES; k++) {
        text t = {.arena = a};
        text_print(&t,
                   "%s " LOCKSTEP_GENERATED " " LOCKSTEP_VERSION
                   ". This file is your own, under no conditions.%s\n",
                   k ? "/*" : "#", k ? " */" : "");
        const bool cuda = k == SOURCE_FILES - 1;
        if (templates[k])
            print_template(&t, g, templates[k]);
        else
            print_solver(&t, cuda ? gpu : g, cuda);
        files[k] = (generated_file){names[k], {t.data, t.length}};
    }
}
