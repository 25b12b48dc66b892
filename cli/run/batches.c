/* Rank 0 hands out the items of each batch and keeps the results in a journal. A rank that comes
 * late, or a run that is resumed, finds them there. */
#include "cli/run/batches.h"

#include "cli/base/clock.h"
#include "cli/base/hash.h"
#include "cli/run/ranks.h"

/* A record of the journal is this, then the results. */
typedef struct slice {
    uint64_t key;
    range range;
} slice;

typedef struct entry {
    range range;
    uint64_t offset;
} entry;

typedef struct batch {
    uint64_t key, next, done;
    buffer entries;
} batch;

static store *journal;
static buffer batches;

static batch *find_batch(uint64_t key) {
    for (size_t i = batches.length / sizeof(batch); i-- > 0;)
        if (((batch *)batches.data)[i].key == key)
            return (batch *)batches.data + i;
    buffer_append(&batches, &(batch){.key = key}, sizeof(batch));
    return (batch *)(batches.data + batches.length) - 1;
}

static void enter(slice s, uint64_t offset) {
    batch *b = find_batch(s.key);
    buffer_append(&b->entries, &(entry){s.range, offset}, sizeof(entry));
    b->done += s.range.count;
}

void batches_open(store *results) {
    journal = results;
    buffer record = {0};
    for (uint64_t offset = 0, start = 0; record_read(journal, &offset, &record); start = offset) {
        slice s;
        if (record.length < sizeof s)
            refuse("the checkpoint is damaged. Leave out --resume to start again");
        memcpy(&s, record.data, sizeof s);
        enter(s, start);
    }
    release(record.data);
}

/* The next items that are neither handed out nor in the journal. */
static range claim(batch *b, const request *r) {
    const entry *entries = (const entry *)b->entries.data;
    size_t count = b->entries.length / sizeof *entries;
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < count; i++)
            if (entries[i].range.first == b->next && entries[i].range.count) {
                b->next += entries[i].range.count;
                moved = true;
            }
    }
    uint64_t end = r->total;
    for (size_t i = 0; i < count; i++)
        if (entries[i].range.first > b->next && entries[i].range.first < end)
            end = entries[i].range.first;
    uint64_t left = end > b->next ? end - b->next : 0;
    range granted = {b->next, left < r->range.count ? left : r->range.count};
    b->next += granted.count;
    return granted;
}

static void put(const request *r, const char *bytes) {
    slice s = {r->key, r->range};
    buffer content = {0}, record = {0};
    buffer_append(&content, &s, sizeof s);
    buffer_append(&content, bytes, r->range.count * r->size);
    record_append(&record, content.data, content.length);
    enter(s, store_length(journal));
    store_append(journal, record.data, record.length);
    release(content.data);
    release(record.data);
}

static void get(const batch *b, const request *r, buffer *reply) {
    buffer record = {0};
    char *results = buffer_reserve(reply, r->total * r->size);
    for (size_t i = 0; i < b->entries.length / sizeof(entry); i++) {
        entry e = ((const entry *)b->entries.data)[i];
        if (!record_read(journal, &e.offset, &record) || e.range.first > r->total ||
            e.range.count > r->total - e.range.first ||
            record.length != sizeof(slice) + e.range.count * r->size)
            refuse("the checkpoint is damaged. Leave out --resume to start again");
        memcpy(results + e.range.first * r->size, record.data + sizeof(slice),
               e.range.count * r->size);
    }
    reply->length = r->total * r->size;
    release(record.data);
}

void batches_handle(const request *r, const char *bytes, buffer *reply) {
    batch *b = find_batch(r->key);
    if (r->kind == CLAIM_ITEMS) {
        range granted = claim(b, r);
        buffer_append(reply, &granted, sizeof granted);
    } else if (r->kind == PUT_ITEMS) {
        put(r, bytes);
    } else if (b->done >= r->total) {
        get(b, r, reply);
    }
}

void batches_close(void) {
    for (size_t i = 0; i < batches.length / sizeof(batch); i++)
        release(((batch *)batches.data)[i].entries.data);
    release(batches.data);
    batches = (buffer){0};
}

/* Slices are long enough to fill a GPU, yet short enough that an interruption loses little. */
static bool work_on_slices(const lockstep_work *work, request r) {
    static uint64_t most = 16384;
    uint64_t parts = ranks.count > 1 ? 2 * ranks.count : 1, share = (r.total - 1) / parts + 1;
    for (;;) {
        r.kind = CLAIM_ITEMS;
        r.range.count = share < most ? share : most;
        r.range = request_range(r);
        if (!r.range.count)
            return true;
        double began = clock_now();
        if (!work->run(work, r.range.first, r.range.count))
            return false;
        double seconds = clock_now() - began;
        if (seconds < 1 && r.range.count == most)
            most *= 4;
        else if (seconds > 20 && most > 256)
            most /= 4;
        r.kind = PUT_ITEMS;
        request_send(r, (char *)work->results + r.range.first * r.size, r.range.count * r.size,
                     NULL);
    }
}

bool batches_divide(void *context, const lockstep_work *work) {
    (void)context;
    if (!work->count || !work->size)
        return work->run(work, 0, work->count);
    uint64_t shape[] = {work->count, work->size};
    request r = {.key = hash_bytes(work->key, shape, sizeof shape),
                 .size = work->size,
                 .total = work->count};
    if (!work_on_slices(work, r))
        return false;
    buffer reply = {0};
    r.kind = GET_ITEMS;
    for (request_send(r, NULL, 0, &reply); !reply.length; request_send(r, NULL, 0, &reply))
        clock_sleep(1e-3);
    memcpy(work->results, reply.data, reply.length);
    release(reply.data);
    return true;
}
