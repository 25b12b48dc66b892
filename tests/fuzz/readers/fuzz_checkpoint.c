/* A checkpoint's state file, its journal of start roots and its candidates, in formats 2 and 3. The
 * input is tried as it is, and again cut into records with good checksums, which a fuzzer would
 * never hit upon. */
#include "cli/run/batches.h"
#include "cli/run/candidates.h"
#include "cli/run/packing.h"
#include "cli/run/record.h"
#include "tests/fuzz/readers/attempt.h"

enum { ITEMS = 8, ITEM_BYTES = 2, TASKS = 4, COLUMNS = 2, DRIVERS = 2 };

static void recall(store *journal) {
    batches_open(journal, false);
    buffer reply = {0};
    rank_message r = {.kind = CLAIM_ITEMS, .size = ITEM_BYTES, .total = ITEMS, .range.count = 3};
    batches_handle(&r, NULL, &reply);
    index_range granted;
    memcpy(&granted, reply.data, sizeof granted);
    CHECK(!granted.count || (granted.count <= 3 && granted.first + granted.count <= ITEMS));
    r.kind = GET_ITEMS;
    reply.length = 0;
    batches_handle(&r, NULL, &reply);
    /* The reply is whole records, each after a word for its length. */
    for (const char *at = reply.data, *end = at + reply.length; at != end;) {
        CHECK(end - at >= WORD);
        const uint64_t length = unpack_whole(&at, WORD);
        CHECK(length <= (uint64_t)(end - at));
        at += length;
    }
    release(reply.data);
    store_close(journal);
}

static store raw(const uint8_t *bytes, size_t length) {
    store stream = {0};
    store_append(&stream, bytes, length);
    return stream;
}

static store framed(const uint8_t *bytes, size_t length) {
    store stream = {0};
    for (size_t at = 0; at < length && bytes[at] < length - at; at += 1 + bytes[at])
        record_append(&stream.pending, bytes + at + 1, bytes[at]);
    return stream;
}

static void read_raw(const uint8_t *bytes, size_t length) {
    run_state state;
    state_author author;
    state_decode((const char *)bytes, length, &state, &author);
    store journal = raw(bytes, length);
    recall(&journal);
}

static void read_framed(const uint8_t *bytes, size_t length) {
    store journal = framed(bytes, length);
    recall(&journal);
}

static void read_candidates(const uint8_t *bytes, size_t length) {
    store stream = framed(bytes, length);
    lockstep_designs all = candidates_read(&stream, TASKS, COLUMNS, DRIVERS, NULL);
    for (size_t i = 0; i < all.rows; i++)
        CHECK(all.task[i] < TASKS && all.driver[i] < DRIVERS);
    candidates_free(&all);
    store_close(&stream);
}

static void copy_format_2(const uint8_t *bytes, size_t length) {
    store from = raw(bytes, length), to = {0};
    record_copy_format_2(&to, &from);
    CHECK(store_length(&to) == length);
    store_close(&from);
    store_close(&to);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    attempt(read_raw, batches_close, bytes, length);
    attempt(read_framed, batches_close, bytes, length);
    attempt(read_candidates, NULL, bytes, length);
    attempt(copy_format_2, NULL, bytes, length);
    return 0;
}
