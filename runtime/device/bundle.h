/* A bundle: a system, its start roots and its kernels as cubins, in one file.
 *
 * Cubins are found by the digest of their source. A release whose kernels differ finds none, and
 * compiles or interprets as it would for a .poly file, so a bundle never goes out of date. */
#ifndef RUNTIME_DEVICE_BUNDLE_H
#define RUNTIME_DEVICE_BUNDLE_H

#include "runtime/device/cache.h"
#include "support/text.h"

typedef struct cubin {
    uint32_t architecture; /* 90 for sm_90 */
    uint32_t toolkit;      /* the major version of the NVRTC that made it */
    uint8_t source[DIGEST_BYTES];
    bytes code;
} cubin;

typedef struct bundle {
    bytes system; /* a .poly file */
    int cubin_count;
    cubin *cubins;
} bundle;

bool bundle_recognised(bytes file);
/* Copies what it keeps into `a`. `path` is for messages. */
bundle *bundle_read(arena *a, bytes file, const char *path);
bytes bundle_write(arena *a, const bundle *b);

/* The best cubin of a source that a GPU and its driver can run, if any. `b` may be NULL. */
bytes bundle_find(const bundle *b, const char *source, int architecture, int driver_version);

#endif
