/* A checkpoint's state file and its journal of start roots. The input is tried as it is, and again
 * cut into records with good checksums, which a fuzzer would never hit upon. */
#include "cli/run/batches.h"
#include "tests/fuzz/readers/attempt.h"

enum { ITEMS = 8, ITEM_BYTES = 2 };

static void recall(store *journal) {
    batches_open(journal);
    buffer reply = {0};
    request r = {.kind = CLAIM_ITEMS, .size = ITEM_BYTES, .total = ITEMS, .range.count = 3};
    batches_handle(&r, NULL, &reply);
    range granted;
    memcpy(&granted, reply.data, sizeof granted);
    CHECK(!granted.count || (granted.count <= 3 && granted.first + granted.count <= ITEMS));
    r.kind = GET_ITEMS;
    reply.length = 0;
    batches_handle(&r, NULL, &reply);
    CHECK(!reply.length || reply.length == (size_t)ITEMS * ITEM_BYTES);
    release(reply.data);
    store_close(journal);
}

static void read_raw(const uint8_t *bytes, size_t length) {
    run_state state;
    checkpoint_decode(bytes, length, &state);
    store journal = {0};
    store_append(&journal, bytes, length);
    recall(&journal);
}

static void read_framed(const uint8_t *bytes, size_t length) {
    store journal = {0};
    for (size_t at = 0; at < length && bytes[at] < length - at; at += 1 + bytes[at])
        record_append(&journal.pending, bytes + at + 1, bytes[at]);
    recall(&journal);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    attempt(read_raw, batches_close, bytes, length);
    attempt(read_framed, batches_close, bytes, length);
    return 0;
}
