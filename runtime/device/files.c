/* Reads and writes that go on until they are whole. */
#include "runtime/device/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger file is no kernel and no set of start roots. */
static const off_t MOST_BYTES = (off_t)1 << 32;

bytes file_read_own(arena *a, const char *path) {
    struct stat before, status;
    if (stat(path, &before) || !S_ISREG(before.st_mode) || before.st_size > MOST_BYTES)
        return (bytes){0};
    /* Allocation may jump away, so it comes before there is a descriptor to lose. */
    size_t length = (size_t)before.st_size, done = 0;
    char *data = NEW(a, char, length + 1);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return (bytes){0};
    bool ok = !fstat(descriptor, &status) && status.st_uid == geteuid() &&
              status.st_size == before.st_size;
    while (ok && done < length) {
        ssize_t got = read(descriptor, data + done, length - done);
        ok = got > 0 || (got < 0 && errno == EINTR);
        done += got > 0 ? (size_t)got : 0;
    }
    close(descriptor);
    return ok ? (bytes){data, length} : (bytes){0};
}

bool file_write_all(int descriptor, const void *data, size_t length) {
    for (const char *next = data; length;) {
        ssize_t put = write(descriptor, next, length);
        if (put < 0 && errno == EINTR)
            continue;
        if (put <= 0)
            return false;
        next += put;
        length -= (size_t)put;
    }
    return true;
}
