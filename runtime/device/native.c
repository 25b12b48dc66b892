/* Finds the system's C compiler, runs it without a shell, and loads what it makes. */
#include "runtime/device/native.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 32 };

/* GCC and Clang both take these. The code comes already simplified and ordered, and -O1 builds it
 * several times faster than -O2; GCC then needs -fexpensive-optimizations to fuse products. */
static const char common_flags[] =
    "-std=gnu11 -O1 -fexpensive-optimizations -ftree-vectorize -ffp-contract=fast -fno-math-errno "
    "-fno-trapping-math -w -fPIC -shared";
static const char *const vector_flags[] = {"", "-mavx2 -mfma",
                                           "-mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma"};

const char *vector_set_name(vector_set set) {
    return set == VECTORS_AVX512 ? "avx512" : set == VECTORS_AVX2 ? "avx2" : "plain";
}

vector_set native_vectors(void) {
    vector_set widest = VECTORS_PLAIN;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        widest = VECTORS_AVX2;
    if (widest && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw"))
        widest = VECTORS_AVX512;
#endif
    const char *wanted = getenv("LOCKSTEP_VECTORS");
    for (vector_set set = VECTORS_PLAIN; wanted && set < widest; set++)
        if (strcmp(wanted, vector_set_name(set)) == 0)
            return set;
    return widest;
}

static bool runnable(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

static const char *find_program(arena *a, const char *name) {
    if (!name || strchr(name, '/'))
        return name && runnable(name) ? arena_format(a, "%s", name) : NULL;
    for (const char *folder = getenv("PATH"); folder;) {
        int length = (int)strcspn(folder, ":");
        const char *path = arena_format(a, "%.*s/%s", length, folder, name);
        if (length && runnable(path))
            return path;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return NULL;
}

const char *native_compiler(arena *a) {
    const char *chosen = getenv("LOCKSTEP_CC");
    if (chosen && *chosen)
        return find_program(a, chosen);
    const char *names[] = {getenv("CC"), "cc", "gcc", "clang"}, *path = NULL;
    for (size_t i = 0; !path && i < sizeof names / sizeof *names; i++)
        path = find_program(a, names[i]);
    return path;
}

const char *native_identity(arena *a, const char *compiler, vector_set set) {
    struct stat status = {0};
    stat(compiler, &status);
    return arena_format(a, "%s %lld %lld %s %s", compiler, (long long)status.st_size,
                        (long long)status.st_mtime, common_flags, vector_flags[set]);
}

/* A private temporary folder, and the files of one compilation in it. */
typedef struct build_folder {
    char *path, *source, *code, *log;
} build_folder;

static void remove_folder(void *object) {
    const build_folder *b = object;
    const char *files[] = {b->source, b->code, b->log};
    for (int i = 0; i < 3; i++)
        if (files[i])
            unlink(files[i]);
    rmdir(b->path);
}

static const build_folder *make_folder(arena *a, const char *source) {
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    build_folder *b = NEW(a, build_folder, 1);
    b->path = arena_format(a, "%s/lockstep-XXXXXX", parent);
    int descriptor = -1;
    if (mkdtemp(b->path)) {
        arena_defer(a, remove_folder, b);
        b->source = arena_format(a, "%s/kernel.c", b->path);
        b->code = arena_format(a, "%s/kernel.so", b->path);
        b->log = arena_format(a, "%s/log", b->path);
        descriptor = open(b->source, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    bool written = descriptor >= 0 && file_write_all(descriptor, source, strlen(source));
    if ((descriptor >= 0 && close(descriptor)) || !written)
        arena_fail(a, LOCKSTEP_FAILED,
                   "cannot write a kernel's source in %s (%s); set TMPDIR to a folder with room",
                   parent, strerror(errno));
    return b;
}

/* Returns the program's wait status, or -1 if it did not start. */
static int run_program(char *const *arguments, const char *log) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return -1;
    pid_t child;
    bool started = !posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0) &&
                   !posix_spawn_file_actions_addopen(&actions, 1, log, O_WRONLY | O_CREAT, 0600) &&
                   !posix_spawn_file_actions_adddup2(&actions, 1, 2) &&
                   !posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    /* A caller that ignores SIGCHLD leaves no status, and the output file then has to tell. */
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return started ? status : -1;
}

bytes native_compile(arena *a, const char *compiler, vector_set set, const char *source) {
    arena *scratch = arena_child(a);
    const build_folder *b = make_folder(scratch, source);
    char *arguments[MOST_ARGUMENTS] = {arena_format(scratch, "%s", compiler), b->source, "-o",
                                       b->code};
    char *flags = arena_format(scratch, "%s %s -lm", common_flags, vector_flags[set]), *rest;
    int count = 4;
    for (char *flag = strtok_r(flags, " ", &rest); flag; flag = strtok_r(NULL, " ", &rest))
        arguments[count++] = flag;
    int status = run_program(arguments, b->log);
    bytes code = status == 0 ? file_read_own(a, b->code) : (bytes){0};
    bytes log = file_read_own(a, b->log);
    arena_free(scratch);
    if (!code.length)
        arena_fail(a, LOCKSTEP_FAILED,
                   "the C compiler %s could not build a kernel. Set LOCKSTEP_CC to a working GCC 9 "
                   "or Clang 10 or later, or interpret with --disable compiler.\n%s",
                   compiler, log.data ? log.data : "");
    return code;
}

/* Loading from memory needs no folder that allows execution, and nobody can swap the file. The
 * descriptor stays open because the loader knows a library by its path. */
void *native_load(arena *a, native_module *module, bytes code, const char *symbol) {
    int descriptor = memfd_create("lockstep-kernel", MFD_CLOEXEC);
    if (descriptor < 0)
        arena_fail(a, LOCKSTEP_FAILED, "cannot load a kernel: %s", strerror(errno));
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    bool written = file_write_all(descriptor, code.data, code.length);
    *module = (native_module){written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL, descriptor};
    void *address = module->library ? dlsym(module->library, symbol) : NULL;
    if (address)
        return address;
    char cause[256];
    (void)snprintf(cause, sizeof cause, "%s", written ? dlerror() : strerror(errno));
    if (!module->library)
        close(descriptor);
    native_unload(module);
    arena_fail(a, LOCKSTEP_FAILED, "cannot load a kernel (%s); interpret with --disable compiler",
               cause);
}

void native_unload(native_module *module) {
    if (!module->library)
        return;
    dlclose(module->library);
    close(module->descriptor);
    module->library = NULL;
}
