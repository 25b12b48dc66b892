/* The state file. With the numbers of packing.h, its two formats are:
 *
 *     3   magic[16], 3, fingerprint[32], release[32], default count, progress, counters[32],
 *         SHA-256 of all that
 *     2   magic[16], 2, fingerprint, progress, checksum of all that
 *
 * Progress is the instances done, the rows, the length of each stream, the seconds, and the counts
 * in the order of list_counts. Anything that changes these needs a new format, and a reader for
 * each of the earlier ones. */
#include "cli/run/state.h"

#include "cli/run/fingerprint.h"
#include "cli/run/format2.h"
#include "cli/run/packing.h"

#include <nettle/sha2.h>

#define MAGIC "lockstep resume\n"
#define DAMAGED "is damaged"
#define ANOTHER_JOB "belongs to another job: the system, the input or an option differs"

enum {
    CURRENT_FORMAT = 3,
    MAGIC_BYTES = 16,
    DEFECT_COUNTS = 5,
    CONSTRAINT_COUNTS = 32,
    ALL_COUNTS = 13 + DEFECT_COUNTS + CONSTRAINT_COUNTS,
    PROGRESS_BYTES = (3 + STREAMS + ALL_COUNTS) * WORD,
    FORMAT_2_BYTES = MAGIC_BYTES + 3 * WORD + PROGRESS_BYTES,
    SIGNED_BYTES = MAGIC_BYTES + 2 * WORD + FINGERPRINT_BYTES + RELEASE_BYTES + PROGRESS_BYTES +
                   COUNTER_ROOM * WORD
};
_Static_assert(SIGNED_BYTES + SHA256_DIGEST_SIZE == STATE_BYTES, "format 3 has a fixed length");

static void list_counts(uint64_t *list[ALL_COUNTS], lockstep_counts *c) {
    lockstep_losses *lost = &c->losses;
    uint64_t *const first[] = {&c->instances,       &c->complete_instances,
                               &c->paths,           &c->retries,
                               &c->diverged,        &c->failed,
                               &c->roots,           &c->physical,
                               &c->effective,       &lost->degenerate_tasks,
                               &lost->not_physical, &lost->collapsed};
    for (size_t i = 0; i < LENGTH(first); i++)
        *list++ = first[i];
    for (int i = 0; i < DEFECT_COUNTS; i++)
        *list++ = &lost->defects[i];
    for (int i = 0; i < CONSTRAINT_COUNTS; i++)
        *list++ = &lost->constraints[i];
    *list = &lost->kept;
}

static void pack_progress(char **at, run_state state) {
    pack_whole(at, state.done, WORD);
    pack_whole(at, state.rows, WORD);
    for (int i = 0; i < STREAMS; i++)
        pack_whole(at, state.lengths[i], WORD);
    pack_reals(at, &state.seconds, 1);
    uint64_t *counts[ALL_COUNTS];
    list_counts(counts, &state.counts);
    for (int i = 0; i < ALL_COUNTS; i++)
        pack_whole(at, *counts[i], WORD);
}

static void unpack_progress(const char **at, run_state *state) {
    state->done = unpack_whole(at, WORD);
    state->rows = unpack_whole(at, WORD);
    for (int i = 0; i < STREAMS; i++)
        state->lengths[i] = unpack_whole(at, WORD);
    unpack_reals(at, &state->seconds, 1);
    uint64_t *counts[ALL_COUNTS];
    list_counts(counts, &state->counts);
    for (int i = 0; i < ALL_COUNTS; i++)
        *counts[i] = unpack_whole(at, WORD);
}

static void checksum(uint8_t digest[SHA256_DIGEST_SIZE], const char *bytes) {
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, SIGNED_BYTES, (const uint8_t *)bytes);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digest);
}

void state_release(char release[RELEASE_BYTES]) {
    memset(release, 0, RELEASE_BYTES);
    memcpy(release, lockstep_version(), strnlen(lockstep_version(), RELEASE_BYTES));
}

void state_encode(char bytes[STATE_BYTES], const run_state *state) {
    uint8_t job[FINGERPRINT_BYTES];
    char release[RELEASE_BYTES], *at = bytes;
    fingerprint_get(job);
    state_release(release);
    pack_bytes(&at, MAGIC, MAGIC_BYTES);
    pack_whole(&at, CURRENT_FORMAT, WORD);
    pack_bytes(&at, job, sizeof job);
    pack_bytes(&at, release, sizeof release);
    pack_whole(&at, state->default_count, WORD);
    pack_progress(&at, *state);
    for (int i = 0; i < COUNTER_ROOM; i++)
        pack_whole(&at, state->counters.of[i], WORD);
    checksum((uint8_t *)at, bytes);
}

static const char *decode_format_2(const char *bytes, size_t length, run_state *state) {
    if (length != FORMAT_2_BYTES)
        return DAMAGED;
    const char *at = bytes + MAGIC_BYTES + WORD;
    const uint64_t job = unpack_whole(&at, WORD);
    unpack_progress(&at, state);
    if (unpack_whole(&at, WORD) != format2_checksum(bytes, length - WORD))
        return DAMAGED;
    return job == format2_fingerprint() ? NULL : ANOTHER_JOB;
}

static const char *decode_format_3(const char *bytes, size_t length, run_state *state,
                                   state_author *author) {
    uint8_t digest[SHA256_DIGEST_SIZE], job[FINGERPRINT_BYTES];
    if (length != STATE_BYTES)
        return DAMAGED;
    checksum(digest, bytes);
    if (memcmp(bytes + SIGNED_BYTES, digest, sizeof digest) != 0)
        return DAMAGED;
    const char *at = bytes + MAGIC_BYTES + WORD;
    fingerprint_get(job);
    if (memcmp(at, job, sizeof job) != 0)
        return ANOTHER_JOB;
    at += sizeof job;
    char release[RELEASE_BYTES];
    state_release(release);
    *author = memcmp(at, release, sizeof release) == 0 ? AUTHOR_THIS_RELEASE : AUTHOR_OTHER_RELEASE;
    at += sizeof release;
    state->default_count = unpack_whole(&at, WORD);
    unpack_progress(&at, state);
    for (int i = 0; i < COUNTER_ROOM; i++)
        state->counters.of[i] = unpack_whole(&at, WORD);
    return NULL;
}

const char *state_decode(const char *bytes, size_t length, run_state *state, state_author *author) {
    *state = (run_state){0};
    if (length < MAGIC_BYTES + WORD || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return DAMAGED;
    switch (unpack_whole(&(const char *){bytes + MAGIC_BYTES}, WORD)) {
    case 2: *author = AUTHOR_FORMAT_2; return decode_format_2(bytes, length, state);
    case 3: return decode_format_3(bytes, length, state, author);
    default: return "was written by another version of Lockstep, in a format that this one lacks";
    }
}
