/* Buffered appending and positioned reading, with every failure reported. */
#include "cli/base/store.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { SCRATCH_IN_MEMORY = 4 << 20, WRITE_BLOCK = 64 << 10, COPY_BLOCK = 1 << 20 };

static void open_scratch(store *s) {
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char *path = format_text("%s/lockstep-XXXXXX", folder);
    s->descriptor = mkostemp(path, O_CLOEXEC);
    if (s->descriptor < 0)
        fail("cannot make a scratch file in %s: %s. Set TMPDIR to a folder with room", folder,
             strerror(errno));
    unlink(path);
    release(path);
    s->name = "a scratch file (set TMPDIR to move it)";
}

static void write_all(store *s, const char *bytes, size_t length) {
    while (length) {
        ssize_t done = write(s->descriptor, bytes, length);
        if (done >= 0) {
            bytes += done;
            length -= done;
            s->written += done;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = s->descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE) {
            fail("stopped, because the pipe that read %s was closed", s->name);
        } else if (errno != EINTR) {
            fail("cannot write %s: %s", s->name, strerror(errno));
        }
    }
}

void store_flush(store *s) {
    if (!s->name)
        return;
    write_all(s, s->pending.data, s->pending.length);
    s->pending.length = 0;
}

void store_append(store *s, const void *bytes, size_t length) {
    if (s->pending.length + length <= (s->name ? WRITE_BLOCK : SCRATCH_IN_MEMORY)) {
        buffer_append(&s->pending, bytes, length);
        return;
    }
    if (!s->name)
        open_scratch(s);
    store_flush(s);
    write_all(s, bytes, length);
}

void store_read(const store *s, uint64_t offset, void *bytes, size_t length) {
    if (offset > store_length(s) || length > store_length(s) - offset)
        fail("internal error: a read past the end of %s", s->name ? s->name : "a store");
    char *next = bytes;
    while (length && offset < s->written) {
        size_t wanted = length < s->written - offset ? length : s->written - offset;
        ssize_t done = pread(s->descriptor, next, wanted, (off_t)offset);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            fail("cannot read %s: %s", s->name, done ? strerror(errno) : "it has been cut short");
        next += done;
        offset += done;
        length -= done;
    }
    if (length)
        memcpy(next, s->pending.data + (offset - s->written), length);
}

void store_patch(store *s, const void *bytes, size_t length) {
    store_flush(s);
    if (!s->name)
        memcpy(s->pending.data, bytes, length);
    else if (pwrite(s->descriptor, bytes, length, 0) != (ssize_t)length)
        fail("cannot write %s: %s", s->name, strerror(errno));
}

void store_discard(store *s, uint64_t offset, uint64_t length) {
    /* Where holes cannot be made, the space comes back when the store is closed. */
    if (s->name)
        (void)!fallocate(s->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                         (off_t)length);
}

void store_copy(store *to, const store *from) {
    char *block = reallocate(NULL, COPY_BLOCK);
    for (uint64_t offset = 0, end = store_length(from); offset < end; offset += COPY_BLOCK) {
        size_t length = end - offset < COPY_BLOCK ? end - offset : COPY_BLOCK;
        store_read(from, offset, block, length);
        store_append(to, block, length);
    }
    release(block);
}

void store_close(store *s) {
    if (s->name)
        close(s->descriptor);
    release(s->pending.data);
    *s = (store){0};
}
