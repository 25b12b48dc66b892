/* The five files of a generated solver, from the templates, the kernels and the rounds. */
#include "runtime/ahead/ahead.h"

#include <ctype.h>

static const char SIZES_MARK[] = "/* SIZES */";

static const char *capitals(arena *a, const char *name) {
    char *upper = arena_format(a, "%s", name);
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}

static void print_header_sizes(text *t, const blueprint *b, const char *upper) {
    const layout *l = b->pipeline->layout;
    text_print(t, "enum {\n    %s_UNKNOWNS = %d,\n    %s_PARAMETERS = %d,\n", upper,
               l->family->unknowns, upper, l->family->parameters);
    text_print(t, "    %s_PATHS = %d, /* tracked for each instance */\n", upper, l->paths);
    text_print(t,
               "    %s_SLOTS = %d /* places for an instance's roots, which may share paths */\n};",
               upper, l->candidate_count);
}

/* A template calls the solver `problem` in names and file names. */
static void print_template(text *t, const blueprint *b, const char *file) {
    const char *upper = capitals(t->arena, b->name);
    const size_t length = strlen("problem");
    for (const char *c = embedded_find(embedded_templates, file)->text; *c;) {
        if (!strncmp(c, "problem_", length + 1) || !strncmp(c, "problem.c", length + 2) ||
            !strncmp(c, "problem.h", length + 2) || !strncmp(c, "PROBLEM_", length + 1)) {
            text_print(t, "%s", *c == 'p' ? b->name : upper);
            c += length;
        } else if (!strncmp(c, SIZES_MARK, strlen(SIZES_MARK))) {
            print_header_sizes(t, b, upper);
            c += strlen(SIZES_MARK);
        } else {
            text_append(t, c++, 1);
        }
    }
}

static void print_opening(text *t, const blueprint *b, bool cuda) {
    const layout *l = b->pipeline->layout;
    text_print(t,
               "/* The solver of %s.h, for %s. It tracks %d paths for each instance, to fill %d "
               "slots.\n *\n",
               b->name, cuda ? "a GPU" : "the CPU", l->paths, l->candidate_count);
    for (int part = 0; part < l->part_count; part++) {
        const homotopy *h = b->pipeline->programs[part].homotopy;
        const program *p = linear_fastest(&h->step);
        text_print(t,
                   " * Part %d: %d unknowns, %d paths. %s takes %d complex products, %d real "
                   "operations.\n",
                   part, h->unknowns, l->parts[part].start.count,
                   h->step.solved ? "One solve" : "The Jacobian", p->products, p->operations);
    }
    text_print(
        t,
        " *\n * 1. The list of kernels   2. Streams   3. Rounds   4. Start roots   5. Batches\n"
        " * 6. Lanes   7. The generated arithmetic   8. The kernels' source\n *\n"
        " * Sections 6 to 8 are read once for each kernel, with that kernel's sizes and precision. "
        "The file\n * includes itself for that, so it has to keep its name. */\n"
        "#ifndef READING_KERNELS\n#include \"%s.h\"\n\n#include <pthread.h>\n#include <stdlib.h>\n"
        "#include <string.h>\n",
        b->name);
    text_print(
        t, "%s",
        cuda ? "\n#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 700\n"
               "#error \"name the GPU's architecture, such as -arch=sm_90\"\n#endif\n\n"
               "/* Each kernel uses only some of the helpers. */\n#pragma nv_diag_suppress 177\n"
               "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\"\n"
             : "#include <unistd.h>\n\n#if defined __AVX512F__\n#define VECTOR_BYTES 64\n"
               "#elif defined __AVX2__\n#define VECTOR_BYTES 32\n#else\n"
               "#define VECTOR_BYTES 16\n#endif\n");
}

static void print_rounds(text *t) {
    word_set files = {.arena = t->arena};
    words_add(&files, "runtime/device/device.h", strlen("runtime/device/device.h"));
    paste_gather(&files, "runtime/kernels/track/roots.h");
    paste_gather(&files, "runtime/track/rounds.c");
    text_print(t,
               "#define LOCAL static __attribute__((unused))\n#define DEVICE_NEW(s, type, count) "
               "((type *)stream_alloc(s, (size_t)(count), sizeof(type)))\n");
    for (int i = 1; i < files.count; i++) {
        text_print(t, "\n");
        paste_file(t, files.items[i], true);
    }
}

static void print_solver(text *t, const blueprint *b, bool cuda) {
    print_opening(t, b, cuda);
    text_print(t, "\n/* ==== 1. The list of kernels ==== */\n\n#define READING_KERNELS\n\n");
    scopes_print_readings(t, b, cuda);
    text_print(t, "#undef READING_KERNELS\n\n");
    tables_print_sizes(t, b, cuda);
    text_print(t, "\n/* ==== 2. Streams ==== */\n\n");
    print_template(t, b, cuda ? "stream_cuda.h" : "stream_cpu.h");
    text_print(t, "\n/* ==== 3. Rounds ==== */\n\n");
    print_rounds(t);
    text_print(t, "\n/* ==== 4. Start roots ==== */\n\n");
    tables_print(t, b, cuda);
    text_print(t, "\n/* ==== 5. Batches ==== */\n\n");
    print_template(t, b, "driver.h");
    text_print(t, "\n#else /* READING_KERNELS */\n\n/* ==== 6. Lanes ==== */\n\n");
    scopes_print_sources(t, b, cuda);
    text_print(t, "\n#endif\n");
}

void ahead_sources(arena *a, product files[SOURCE_FILES], const blueprint *b) {
    const char *const names[SOURCE_FILES] = {
        "CMakeLists.txt", "example.c", arena_format(a, "%s.h", b->name),
        arena_format(a, "%s.c", b->name), arena_format(a, "%s.cu", b->name)};
    const char *const templates[SOURCE_FILES] = {"CMakeLists.txt.in", "example.c.in", "header.h"};
    for (int k = 0; k < SOURCE_FILES; k++) {
        text t = {.arena = a};
        text_print(&t, "%s " LOCKSTEP_GENERATED " " LOCKSTEP_VERSION " for %s. Do not edit.%s\n",
                   k ? "/*" : "#", b->name, k ? " */" : "");
        if (templates[k])
            print_template(&t, b, templates[k]);
        else
            print_solver(&t, b, k == SOURCE_FILES - 1);
        files[k] = (product){names[k], {t.data, t.length}};
    }
}
