/* Rank 0 hands out the items of each batch and keeps the results in a journal. A rank that comes
 * late, or a run that is resumed, finds them there.
 *
 * A record of the journal is five words and then the results of a range of items. The words are the
 * batch's key, its number of items and their size, and the range's first item and count. The
 * results are the library's own bytes, so only the release that wrote them may use them. Each is
 * stored as a word for its length and then its bytes, without the zeros that it ends with. */
#include "cli/run/batches.h"

#include "cli/base/clock.h"
#include "cli/run/packing.h"
#include "cli/run/ranks.h"
#include "cli/run/record.h"

enum { HEAD_BYTES = 5 * WORD };

/* A rank claims enough items to fill a GPU, yet few enough that an interruption loses little. The
 * number grows or shrinks by a factor until one claim takes between these two times. */
enum { FIRST_CLAIM = 16384, LEAST_CLAIM = 256, CLAIM_FACTOR = 4 };
enum { SHORT_CLAIM_SECONDS = 1, LONG_CLAIM_SECONDS = 20 };
static const double POLL_SECONDS = 1e-3; /* while other ranks finish their items */

typedef struct journal_entry {
    index_range range;
    uint64_t offset;
} journal_entry;

typedef struct search_batch {
    uint64_t key, total, size; /* these three name it */
    uint64_t next, done;
    buffer entries;
} search_batch;

static store *journal;
static buffer batches;
static bool search_was_begun; /* by the interrupted run; cleared by this run's first claim */

static search_batch *find_batch(const rank_message *m) {
    for (size_t i = batches.length / sizeof(search_batch); i-- > 0;) {
        search_batch *b = (search_batch *)batches.data + i;
        if (b->key == m->key && b->total == m->total && b->size == m->size)
            return b;
    }
    const search_batch fresh = {.key = m->key, .total = m->total, .size = m->size};
    buffer_append(&batches, &fresh, sizeof fresh);
    return (search_batch *)(batches.data + batches.length) - 1;
}

static void enter(const rank_message *m, uint64_t offset) {
    search_batch *b = find_batch(m);
    buffer_append(&b->entries, &(journal_entry){m->range, offset}, sizeof(journal_entry));
    b->done += m->range.count;
}

void batches_open(store *results, bool emptied) {
    journal = results;
    search_was_begun = emptied || store_length(journal);
    buffer record = {0};
    for (uint64_t offset = 0, start = 0; record_read(journal, &offset, &record); start = offset) {
        if (record.length < HEAD_BYTES)
            record_refuse(journal);
        const char *at = record.data;
        rank_message m = {.key = unpack_whole(&at, WORD)};
        m.total = unpack_whole(&at, WORD);
        m.size = unpack_whole(&at, WORD);
        m.range.first = unpack_whole(&at, WORD);
        m.range.count = unpack_whole(&at, WORD);
        enter(&m, start);
    }
    release(record.data);
}

/* The next items that are neither handed out nor in the journal. */
static index_range claim(search_batch *b, const rank_message *m) {
    const journal_entry *entries = (const journal_entry *)b->entries.data;
    size_t count = b->entries.length / sizeof *entries;
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < count; i++)
            if (entries[i].range.first == b->next && entries[i].range.count) {
                b->next += entries[i].range.count;
                moved = true;
            }
    }
    uint64_t end = m->total;
    for (size_t i = 0; i < count; i++)
        if (entries[i].range.first > b->next && entries[i].range.first < end)
            end = entries[i].range.first;
    uint64_t left = end > b->next ? end - b->next : 0;
    index_range granted = {b->next, left < m->range.count ? left : m->range.count};
    b->next += granted.count;
    return granted;
}

static void append_counted(buffer *to, const char *bytes, size_t length) {
    char word[WORD];
    pack_whole(&(char *){word}, length, WORD);
    buffer_append(to, word, sizeof word);
    buffer_append(to, bytes, length);
}

static void require_sound(bool sound) {
    if (!sound)
        record_refuse(journal ? journal : &(store){0});
}

/* Reads the word that append_counted wrote, and leaves `*at` at the bytes. */
static size_t take_count(const char **at, const char *end) {
    require_sound(end - *at >= WORD);
    const uint64_t length = unpack_whole(at, WORD);
    require_sound(length <= (uint64_t)(end - *at));
    return length;
}

static void put(const rank_message *m, const char *bytes) {
    const uint64_t words[] = {m->key, m->total, m->size, m->range.first, m->range.count};
    char head[HEAD_BYTES], *at = head;
    for (size_t i = 0; i < LENGTH(words); i++)
        pack_whole(&at, words[i], WORD);
    buffer content = {0}, record = {0};
    buffer_append(&content, head, sizeof head);
    buffer_append(&content, bytes, m->lengths[STREAM_BATCHES]);
    record_append(&record, content.data, content.length);
    enter(m, store_length(journal));
    store_append(journal, record.data, record.length);
    release(content.data);
    release(record.data);
}

/* The reply is the batch's records, each after a word for its length. */
static void get(const search_batch *b, buffer *reply) {
    buffer record = {0};
    for (size_t i = 0; i < b->entries.length / sizeof(journal_entry); i++) {
        uint64_t offset = ((const journal_entry *)b->entries.data)[i].offset;
        if (!record_read(journal, &offset, &record))
            record_refuse(journal);
        append_counted(reply, record.data, record.length);
    }
    release(record.data);
}

void batches_handle(const rank_message *m, const char *bytes, buffer *reply) {
    search_batch *b = find_batch(m);
    if (m->kind == CLAIM_ITEMS) {
        /* Each batch starts from the results of the one before, so the first tells for all. */
        if (search_was_begun && !b->done)
            note("The search begins again, because the checkpoint's part of it was "
                 "made by another release or rounded differently.");
        search_was_begun = false;
        index_range granted = claim(b, m);
        buffer_append(reply, &granted, sizeof granted);
    } else if (m->kind == PUT_ITEMS) {
        put(m, bytes);
    } else if (b->done >= m->total) {
        get(b, reply);
    }
}

void batches_close(void) {
    for (size_t i = 0; i < batches.length / sizeof(search_batch); i++)
        release(((search_batch *)batches.data)[i].entries.data);
    release(batches.data);
    batches = (buffer){0};
}

static size_t length_without_zeros(const char *bytes, size_t length) {
    static const char zeros[256];
    while (length >= sizeof zeros && !memcmp(bytes + length - sizeof zeros, zeros, sizeof zeros))
        length -= sizeof zeros;
    while (length && !bytes[length - 1])
        length--;
    return length;
}

static void send_results(const lockstep_work *work, rank_message m) {
    buffer packed = {0};
    for (uint64_t item = m.range.first; item < m.range.first + m.range.count; item++) {
        const char *result = (const char *)work->results + item * work->size;
        append_counted(&packed, result, length_without_zeros(result, work->size));
    }
    m.kind = PUT_ITEMS;
    m.lengths[STREAM_BATCHES] = packed.length;
    message_send(m, packed.data, packed.length, NULL);
    release(packed.data);
}

static void unpack_record(const lockstep_work *work, const char *at, const char *end) {
    require_sound(end - at >= HEAD_BYTES);
    at += HEAD_BYTES - 2 * WORD;
    const uint64_t first = unpack_whole(&at, WORD), count = unpack_whole(&at, WORD);
    require_sound(first <= work->count && count <= work->count - first);
    for (uint64_t item = first; item < first + count; item++) {
        char *result = (char *)work->results + item * work->size;
        const size_t length = take_count(&at, end);
        require_sound(length <= work->size);
        memset(mempcpy(result, at, length), 0, work->size - length);
        at += length;
    }
    require_sound(at == end);
}

static bool work_on_claims(const lockstep_work *work, rank_message m) {
    static uint64_t most = FIRST_CLAIM;
    uint64_t parts = ranks.count > 1 ? 2 * ranks.count : 1, share = (m.total - 1) / parts + 1;
    for (;;) {
        m.kind = CLAIM_ITEMS;
        m.range.count = share < most ? share : most;
        m.range = message_ask_range(m);
        if (!m.range.count)
            return true;
        double began = clock_now();
        if (!work->run(work, m.range.first, m.range.count))
            return false;
        double seconds = clock_now() - began;
        if (seconds < SHORT_CLAIM_SECONDS && m.range.count == most)
            most *= CLAIM_FACTOR;
        else if (seconds > LONG_CLAIM_SECONDS && most > LEAST_CLAIM)
            most /= CLAIM_FACTOR;
        send_results(work, m);
    }
}

bool batches_divide(void *context, const lockstep_work *work) {
    (void)context;
    if (!work->count || !work->size)
        return work->run(work, 0, work->count);
    rank_message m = {.key = work->key, .size = work->size, .total = work->count};
    if (!work_on_claims(work, m))
        return false;
    buffer reply = {0};
    m.kind = GET_ITEMS;
    for (message_send(m, NULL, 0, &reply); !reply.length; message_send(m, NULL, 0, &reply))
        clock_sleep(POLL_SECONDS);
    for (const char *at = reply.data, *end = at + reply.length; at < end;) {
        const size_t length = take_count(&at, end);
        unpack_record(work, at, at + length);
        at += length;
    }
    release(reply.data);
    return true;
}
