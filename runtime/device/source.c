/* Puts a kernel's source together: its sizes, the lane helpers, the generated code, the kernel. */
#include "compiler/codegen/emit.h"
#include "runtime/device/device.h"
#include "support/embedded.h"

typedef struct assembly {
    text text;
    int count;
    const embedded_file **included;
} assembly;

static bool first_time(assembly *s, const embedded_file *file) {
    for (int i = 0; i < s->count; i++)
        if (s->included[i] == file)
            return false;
    *APPEND(s->text.arena, s->included, s->count) = file;
    return true;
}

/* Writes out a file of runtime/kernels with the files that it includes, each of them once. */
static void include(assembly *s, const char *name) {
    static const char directive[] = "#include \"";
    const char *slash = strrchr(name, '/');
    const embedded_file *file = embedded_find(embedded_kernels, slash ? slash + 1 : name);
    if (!file)
        arena_fail(s->text.arena, LOCKSTEP_FAILED, "there is no kernel source %s", name);
    if (!first_time(s, file))
        return;
    for (const char *line = file->text; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] != 0;
        if (strncmp(line, directive, sizeof directive - 1) == 0) {
            const char *inner = line + sizeof directive - 1;
            include(s, arena_format(s->text.arena, "%.*s", (int)strcspn(inner, "\""), inner));
        } else {
            text_append(&s->text, line, length);
        }
        line += length;
    }
}

char *kernel_source(arena *a, const kernel_spec *spec, int lanes) {
    assembly s = {.text = {.arena = a}};
    text_print(&s.text, "#define LANES %d\n", lanes ? lanes : 1);
    if (spec->single)
        text_print(&s.text, "#define SINGLE\n");
    for (int i = 0; i < SHAPE_COUNT; i++)
        if (spec->shape_names[i])
            text_print(&s.text, "#define %s %d\n", spec->shape_names[i], spec->machine.shapes[i]);
    first_time(&s, embedded_find(embedded_kernels, lanes ? "lane_cuda.h" : "lane_cpu.h"));
    include(&s, "lane.h");
    for (int i = 0; i < PROGRAM_COUNT; i++)
        if (spec->program_names[i])
            emit_program(&s.text, spec->program_names[i], spec->machine.programs[i]);
    include(&s, arena_format(a, "%s.h", spec->name));
    return s.text.data;
}
