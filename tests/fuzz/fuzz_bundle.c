/* Bundles. Each input is also read with a right checksum after it, which gets it past that test. */
#include "runtime/device/bundle.h"
#include "tests/fuzz/checks.h"

#include <stdlib.h>
#include <string.h>

static void read_bundle(arena *a, const char *data, size_t size) {
    const bundle *b = bundle_read(a, (bytes){data, size}, "fuzz.bundle");
    const bytes written = bundle_write(a, b);
    const bundle *again = bundle_read(a, written, "again.bundle");
    if (!bundle_recognised(written) || again->cubin_count != b->cubin_count ||
        again->system.length != b->system.length ||
        memcmp(again->system.data, b->system.data, b->system.length) != 0)
        abort();
    bundle_find(b, "", 90, 13000);
    model_parse(a, b->system.data, b->system.length, "fuzz.bundle", true);
}

static void seal_and_read(arena *a, const char *data, size_t size) {
    char *sealed = memcpy(NEW(a, char, size + DIGEST_BYTES), data, size);
    digest_of((uint8_t *)sealed + size, data, size);
    read_bundle(a, sealed, size + DIGEST_BYTES);
}

/* Only the system's own faults have a line and column, so any refusal will do. */
static void attempt(void (*read)(arena *, const char *, size_t), const uint8_t *data, size_t size) {
    arena *a = arena_create();
    arena_guard guard;
    lockstep_error error;
    if (!ARENA_TRY(a, &guard, &error)) {
        read(a, (const char *)data, size);
        arena_done(a);
    } else if (error.status == LOCKSTEP_FAILED || !*error.message) {
        abort();
    }
    arena_free(a);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    attempt(read_bundle, data, size);
    attempt(seal_and_read, data, size);
    return 0;
}
