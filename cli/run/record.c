/* A record's checksum is the first eight bytes of its content's SHA-256. */
#include "cli/run/record.h"

#include "cli/run/format2.h"
#include "cli/run/packing.h"

#include <nettle/sha2.h>

enum { FRAME_BYTES = 2 * WORD };

static uint64_t checksum(const void *bytes, size_t length) {
    struct sha256_ctx hash;
    uint8_t digest[WORD];
    sha256_init(&hash);
    if (length)
        sha256_update(&hash, length, bytes);
    sha256_digest(&hash, sizeof digest, digest);
    return unpack_whole(&(const char *){(const char *)digest}, WORD);
}

void record_refuse(const store *from) {
    refuse("the checkpoint %s is damaged. Leave out --resume to start again",
           from->name ? from->name : "in memory");
}

void record_append(buffer *to, const void *bytes, size_t length) {
    char frame[FRAME_BYTES], *at = frame;
    pack_whole(&at, length, WORD);
    pack_whole(&at, checksum(bytes, length), WORD);
    buffer_append(to, frame, sizeof frame);
    buffer_append(to, bytes, length);
}

static bool read_checked(const store *from, uint64_t *offset, buffer *record,
                         uint64_t (*sum)(const void *, size_t)) {
    const uint64_t left = store_length(from) - *offset;
    if (!left)
        return false;
    if (left < FRAME_BYTES)
        record_refuse(from);
    char frame[FRAME_BYTES];
    const char *at = frame;
    store_read(from, *offset, frame, sizeof frame);
    const uint64_t length = unpack_whole(&at, WORD);
    if (length > left - FRAME_BYTES)
        record_refuse(from);
    record->length = 0;
    store_read(from, *offset + FRAME_BYTES, buffer_reserve(record, length), length);
    record->length = length;
    if (sum(record->data, length) != unpack_whole(&at, WORD))
        record_refuse(from);
    *offset += FRAME_BYTES + length;
    return true;
}

bool record_read(const store *from, uint64_t *offset, buffer *record) {
    return read_checked(from, offset, record, checksum);
}

void record_copy_format_2(store *to, const store *from) {
    buffer content = {0}, record = {0};
    for (uint64_t offset = 0; read_checked(from, &offset, &content, format2_checksum);) {
        record.length = 0;
        record_append(&record, content.data, content.length);
        store_append(to, record.data, record.length);
    }
    store_flush(to);
    release(content.data);
    release(record.data);
}
