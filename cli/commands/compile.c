/* lockstep compile: a solver as source that stands alone, and a bundle. */
#include "cli/commands/session.h"
#include "cli/input/sweep.h"
#include "cli/output/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_SAMPLES = 4096 };

static lockstep_compilation compilation;
static const char *folder, *params_path;
static char *architecture_list, *set_list;

static const option_group compile_options = {
    "Compiling ahead of time",
    (const option[]){
        {"output", "DIR", "The folder to write in, which is made if need be", .letter = 'o',
         .text = &folder},
        {"name", "NAME", "The prefix of the files and their symbols (default: the system's name)",
         .text = &compilation.name},
        {"set", "NAME=VALUE,...",
         "Make these parameters constants. The solver takes the others, and tracks only the roots "
         "that are left",
         .list = &set_list},
        {"params", "FILE",
         "Typical instances, as for solve. The start roots and the first round are tuned to them",
         .input = &params_path},
        {"bundle", NULL, "Also write NAME.bundle, which other commands take as a SYSTEM",
         .flag = &compilation.bundle},
        {"arch", "sm_NN,...",
         "Write the bundle, with cubins for these GPUs. This needs NVRTC, and using it does not",
         .list = &architecture_list},
        {0}}};

static void make_folder(const char *path) {
    char *whole = format_text("%s/", path);
    for (char *slash = strchr(whole + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat status;
        *slash = 0;
        if (mkdir(whole, 0777) != 0 && (stat(whole, &status) != 0 || !S_ISDIR(status.st_mode)))
            refuse("cannot make the folder %s: %s", whole, strerror(errno));
        *slash = '/';
    }
    release(whole);
}

/* A folder such as . may well have a CMakeLists.txt of the user's own. */
static void refuse_to_replace(const char *path) {
    char opening[64] = "";
    FILE *file = output_is_file(path) && !has_suffix(path, ".bundle") ? fopen(path, "r") : NULL;
    if (!file)
        return;
    const size_t length = fread(opening, 1, sizeof opening - 1, file);
    (void)fclose(file);
    if (length && !strstr(opening, LOCKSTEP_GENERATED))
        refuse("%s was not made by `lockstep compile`, so it is left alone; choose another folder",
               path);
}

typedef struct output_source {
    char *path;
    buffer content;
} output_source;

static bool keep_file(void *context, const char *name, const void *content, size_t length) {
    output_source file = {format_text("%s/%s", folder, name), {0}};
    buffer_append(&file.content, content, length);
    buffer_append(context, &file, sizeof file);
    return true;
}

static void write_files(const output_source *files, size_t count) {
    for (size_t k = 0; k < count; k++)
        refuse_to_replace(files[k].path);
    make_folder(folder);
    for (size_t k = 0; k < count; k++) {
        output_whole(files[k].path, files[k].content.data, files[k].content.length);
        note("wrote %s", files[k].path);
        release(files[k].path);
        release(files[k].content.data);
    }
}

/* Rows spread evenly through the file. */
static lockstep_complex *read_samples(const session *s, uint64_t *count) {
    instance_sweep rows;
    sweep_begin(&rows, s->system);
    const int width = rows.parameter_count;
    const lockstep_input input = session_table(params_path);
    sweep_add_file(&rows, &input);
    input_close(&input);
    sweep_check(&rows);
    *count = rows.count < MOST_SAMPLES ? rows.count : MOST_SAMPLES;
    lockstep_complex *samples = allocate(*count * width, sizeof *samples);
    for (uint64_t k = 0; k < *count; k++)
        sweep_values(&rows, k * rows.count / *count, 1, samples + k * width);
    sweep_close(&rows);
    return samples;
}

static int run_compile(const char *const *arguments) {
    if (!folder || !*folder || strcmp(folder, "-") == 0)
        refuse("compile writes several files, so it needs a folder: -o DIR");
    session s = {.system = session_load(arguments[0])};
    if (set_list)
        session_fix(&s, set_list);
    buffer architectures = {0}, files = {0};
    for (char *list = architecture_list, *name; (name = list_next(&list));)
        buffer_append(&architectures, &name, sizeof name);
    compilation.architectures = (const char *const *)architectures.data;
    compilation.architecture_count = (int)(architectures.length / sizeof(char *));
    lockstep_complex *samples = params_path ? read_samples(&s, &compilation.sample_count) : NULL;
    compilation.samples = samples;
    compilation.context = &files;
    compilation.deliver = keep_file;
    session_solver(&s);
    lockstep_error error;
    require(lockstep_compile(s.solver, &compilation, &error), &error);
    session_close(&s);
    write_files((const output_source *)files.data, files.length / sizeof(output_source));
    release(files.data);
    release(samples);
    release(architectures.data);
    return STATUS_FINISHED;
}

const command compile_command = {
    "compile",
    {"SYSTEM"},
    "write a solver as CUDA and C that need no Lockstep",
    "Writes NAME.cu, NAME.c, NAME.h, example.c and CMakeLists.txt, with the start roots inside. "
    "They build with plain nvcc or cc. It can also write a bundle, with which solve and synth use "
    "a GPU where there is no NVRTC.",
    "  lockstep compile fourbar -o fourbar\n"
    "  lockstep compile circle.poly --params typical.csv -o circle\n"
    "  lockstep compile circle.poly --set r=5 -o circle\n"
    "  lockstep compile fourbar --arch sm_80,sm_90 -o fourbar\n",
    {&compile_options, &compiler_options, &tracking_options, &start_options, &device_options,
     &table_options},
    run_compile};
