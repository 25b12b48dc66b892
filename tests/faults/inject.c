/* Loaded with LD_PRELOAD by the end-to-end tests, to strike at an exact point of a run.
 *
 *   FAIL_ALLOCATION=N        the Nth allocation fails
 *   COUNT_ALLOCATIONS=FILE   the number of allocations is written there at exit
 *   FAIL_WRITE=N             the disk is full from the Nth write to a regular file on
 *   KILL_AT_WRITE=N          the process is killed at its Nth write to a regular file
 *   SIGNAL_AT_SAVE=N:SIGNAL  the process gets the signal once its Nth checkpoint is saved */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

static atomic_long allocations, writes, saves;
static long failing_allocation, failing_write, killing_write, signalled_save;
static int save_signal;

static long setting(const char *name, char **rest) {
    const char *value = getenv(name);
    return value ? strtol(value, rest, 10) : 0;
}

__attribute__((constructor)) static void begin(void) {
    char *rest = NULL;
    failing_allocation = setting("FAIL_ALLOCATION", NULL);
    failing_write = setting("FAIL_WRITE", NULL);
    killing_write = setting("KILL_AT_WRITE", NULL);
    signalled_save = setting("SIGNAL_AT_SAVE", &rest);
    save_signal = rest ? (int)strtol(rest + 1, NULL, 10) : 0;
    allocations = 0;
    unsetenv("LD_PRELOAD"); /* compilers that the program starts are left alone */
}

__attribute__((destructor)) static void end(void) {
    long count = allocations;
    const char *path = getenv("COUNT_ALLOCATIONS");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld\n", count);
        fclose(file);
    }
}

static bool allocation_fails(void) {
    if (++allocations != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    return allocation_fails() ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return allocation_fails() ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    return (*block = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
    struct stat about;
    const bool counted = (failing_write || killing_write) && fstat(descriptor, &about) == 0 &&
                         S_ISREG(about.st_mode);
    const long number = counted ? ++writes : -1;
    if (number == killing_write)
        raise(SIGKILL);
    if (failing_write && number >= failing_write) {
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, descriptor, bytes, length);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to) {
    int result = (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, 0);
    if (strcmp(to, "lockstep.state") == 0 && ++saves == signalled_save)
        raise(save_signal);
    return result;
}
