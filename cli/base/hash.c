/* Hashing, a word at a time. */
#include "cli/base/hash.h"

#include <string.h>

static uint64_t job;

/* One-to-one in each argument, so a change to a single word always shows. */
static uint64_t mix(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15u;
    return state ^ state >> 29;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t length) {
    const char *next = bytes;
    uint64_t state = mix(seed + 1, length), word;
    for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
        memcpy(&word, next, sizeof word);
        state = mix(state, word);
    }
    word = 0;
    if (length)
        memcpy(&word, next, length);
    return mix(mix(state, word), 0);
}

void fingerprint_add(const void *bytes, size_t length) {
    job = hash_bytes(job, bytes, length);
}

uint64_t fingerprint(void) {
    return job;
}
