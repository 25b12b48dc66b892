#include "support/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SCRATCH_FILE "a scratch file (set TMPDIR to move it)"

enum { MOST_IN_MEMORY = 4 << 20, WRITE_BLOCK = 64 << 10 };

struct spool {
    arena *arena;
    bool in_memory;
    int descriptor;   /* -1 while there is no file */
    uint64_t written; /* bytes in the file; the pending ones follow them */
    char *pending;
    size_t pending_length, capacity;
    void *mapped;
};

static void close_spool(void *object) {
    spool *s = object;
    if (s->mapped)
        munmap(s->mapped, s->written);
    if (s->descriptor >= 0)
        close(s->descriptor);
    free(s->pending);
}

spool *spool_create(arena *a, bool in_memory) {
    spool *s = NEW(a, spool, 1);
    *s = (spool){.arena = a, .in_memory = in_memory, .descriptor = -1};
    arena_defer(a, close_spool, s);
    return s;
}

static void open_file(spool *s) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char *path = arena_format(s->arena, "%s/lockstep-XXXXXX", folder);
    s->descriptor = mkostemp(path, O_CLOEXEC);
    if (s->descriptor < 0)
        arena_fail(s->arena, LOCKSTEP_FAILED,
                   "cannot make a scratch file in %s: %s. Set TMPDIR to a folder with room", folder,
                   strerror(errno));
    unlink(path);
}

static void write_pending(spool *s) {
    for (size_t at = 0; at < s->pending_length;) {
        const ssize_t done = write(s->descriptor, s->pending + at, s->pending_length - at);
        if (done < 0 && errno != EINTR)
            arena_fail(s->arena, LOCKSTEP_FAILED, "cannot write " SCRATCH_FILE ": %s",
                       strerror(errno));
        at += done > 0 ? (size_t)done : 0;
    }
    s->written += s->pending_length;
    s->pending_length = 0;
}

void spool_append(spool *s, const void *bytes, size_t length) {
    if (s->descriptor < 0 && !s->in_memory && s->pending_length + length > MOST_IN_MEMORY)
        open_file(s);
    if (s->descriptor >= 0 && s->pending_length + length > WRITE_BLOCK)
        write_pending(s);
    if (s->pending_length + length >= s->capacity) {
        const size_t capacity = (s->pending_length + length) * 3 / 2 + 1;
        char *larger = realloc(s->pending, capacity);
        if (!larger)
            arena_fail(s->arena, LOCKSTEP_NO_MEMORY, "out of memory");
        s->pending = larger;
        s->capacity = capacity;
    }
    memcpy(s->pending + s->pending_length, bytes, length);
    s->pending_length += length;
}

uint64_t spool_length(const spool *s) {
    return s->written + s->pending_length;
}

void spool_finish(spool *s) {
    if (s->descriptor >= 0)
        write_pending(s);
}

bool spool_read(const spool *s, uint64_t offset, void *bytes, size_t length,
                lockstep_error *error) {
    if (s->descriptor < 0 && length)
        memcpy(bytes, s->pending + offset, length);
    for (size_t at = 0; s->descriptor >= 0 && at < length;) {
        const ssize_t done =
            pread(s->descriptor, (char *)bytes + at, length - at, (off_t)(offset + at));
        if (done == 0 || (done < 0 && errno != EINTR))
            return error_set(error, LOCKSTEP_FAILED, "cannot read " SCRATCH_FILE ": %s",
                             done ? strerror(errno) : "it has been cut short");
        at += done > 0 ? (size_t)done : 0;
    }
    return true;
}

const void *spool_view(spool *s) {
    if (s->descriptor >= 0 && !s->mapped) {
        void *mapped = mmap(NULL, s->written, PROT_READ, MAP_SHARED, s->descriptor, 0);
        if (mapped == MAP_FAILED)
            arena_fail(s->arena, LOCKSTEP_FAILED, "cannot map " SCRATCH_FILE " to memory: %s",
                       strerror(errno));
        s->mapped = mapped;
    }
    return s->mapped ? s->mapped : s->pending;
}
