/* Results kept on disk between runs. Entries hold code that will be run, so the folder must be
 * private, and each entry is checksummed and appears by an atomic rename. A cache that is missing,
 * damaged or unwritable only costs time. */
#ifndef RUNTIME_DEVICE_CACHE_H
#define RUNTIME_DEVICE_CACHE_H

#include "runtime/device/engine.h"
#include "runtime/device/files.h"

enum { DIGEST_BYTES = 32 };

void digest_of(uint8_t digest[DIGEST_BYTES], const void *data, size_t length);
uint64_t digest_word(const void *data, size_t length); /* its first eight bytes */

/* `key` is everything that the value depends on, and `kind` ends the entry's file name. */
bytes cache_read(arena *a, const engine *e, const char *kind, bytes key);
void cache_write(arena *a, const engine *e, const char *kind, bytes key, bytes value);

/* The same for a value that has a version and a checksum of its own, and is stored as it is. It is
 * written from several pieces, so that a large one need not be copied. The caller reads it from its
 * path, which is NULL if there is no such entry. */
const char *cache_path_plain(arena *a, const engine *e, const char *kind, bytes key);
void cache_write_plain(arena *a, const engine *e, const char *kind, bytes key, const bytes *pieces,
                       int count);

#endif
