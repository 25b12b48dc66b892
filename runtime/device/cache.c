/* The cache's entries, one to a file. */
#include "runtime/device/cache.h"

#include <fcntl.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_BYTES = 16 }; /* of the key's digest, that name its file */

/* An entry is this header and then the value. One of another version is a miss. */
typedef struct cache_header {
    char format[16];
    uint8_t key[DIGEST_BYTES], value[DIGEST_BYTES];
} cache_header;

void digest_of(uint8_t digest[DIGEST_BYTES], const void *data, size_t length) {
    struct sha256_ctx context;
    sha256_init(&context);
    sha256_update(&context, length, data);
    sha256_digest(&context, DIGEST_BYTES, digest);
}

uint64_t digest_word(const void *data, size_t length) {
    uint64_t words[DIGEST_BYTES / sizeof(uint64_t)];
    digest_of((uint8_t *)words, data, length);
    return words[0];
}

static cache_header header_of(bytes key) {
    cache_header h = {.format = "lockstep cache 1"};
    digest_of(h.key, key.data, key.length);
    return h;
}

static char *entry_path(arena *a, const char *folder, const char *kind, const cache_header *h) {
    char name[2 * NAME_BYTES + 1];
    for (size_t i = 0; i < NAME_BYTES; i++)
        (void)snprintf(name + 2 * i, 3, "%02x", h->key[i]);
    return arena_format(a, "%s/%s.%s", folder, name, kind);
}

static bool private_to_user(const char *path) {
    struct stat status;
    return !stat(path, &status) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

const char *cache_path_plain(arena *a, const engine *e, const char *kind, bytes key) {
    const char *folder = engine_options(e)->cache;
    const cache_header h = header_of(key);
    const char *path = entry_path(a, folder, kind, &h);
    return *folder && private_to_user(path) ? path : NULL;
}

bytes cache_read(arena *a, const engine *e, const char *kind, bytes key) {
    cache_header expected = header_of(key);
    const char *path = cache_path_plain(a, e, kind, key);
    const bytes entry = path ? file_read_own(a, path) : (bytes){0};
    if (entry.length < sizeof expected)
        return (bytes){0};
    bytes value = {entry.data + sizeof expected, entry.length - sizeof expected};
    digest_of(expected.value, value.data, value.length);
    return memcmp(&expected, entry.data, sizeof expected) == 0 ? value : (bytes){0};
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

void cache_write_plain(arena *a, const engine *e, const char *kind, bytes key, const bytes *pieces,
                       int count) {
    const char *folder = engine_options(e)->cache;
    if (!*folder)
        return;
    const cache_header h = header_of(key);
    char *path = entry_path(a, folder, kind, &h), *draft = arena_format(a, "%s.XXXXXX", path);
    make_folders(path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return;
    bool written = true;
    for (int k = 0; k < count && written; k++)
        written = file_write_all(descriptor, pieces[k].data, pieces[k].length);
    if (close(descriptor) || !written || rename(draft, path))
        unlink(draft);
}

void cache_write(arena *a, const engine *e, const char *kind, bytes key, bytes value) {
    cache_header h = header_of(key);
    digest_of(h.value, value.data, value.length);
    cache_write_plain(a, e, kind, key, (const bytes[]){{(const char *)&h, sizeof h}, value}, 2);
}
