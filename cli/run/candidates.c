/* With the numbers of packing.h, a record holds:
 *
 *     the number of rows, and of misses
 *     the rows' tasks, then their values, their drivers (a byte each) and their defects (likewise)
 *     with --certify, each row's proof and whether it is physical (likewise)
 *     for each miss, its task, its driver and defect (four bytes each), 32 shortfalls and 112
 * values
 *
 * The number of values in a row follows from the record's length. */
#include "cli/run/candidates.h"

#include "cli/run/packing.h"
#include "cli/run/record.h"

enum {
    HEAD_BYTES = 2 * WORD,
    HALF_WORD = WORD / 2,
    SHORTFALLS = 32,
    MISS_VALUES = 112,
    MISS_BYTES = (2 + SHORTFALLS + MISS_VALUES) * WORD
};

static size_t record_bytes(size_t rows, size_t misses, int columns, bool certified) {
    return HEAD_BYTES + rows * ((1 + (size_t)columns) * WORD + (certified ? 4 : 2)) +
           misses * MISS_BYTES;
}

void candidates_pack(buffer *to, const lockstep_designs *designs,
                     const lockstep_certificate *certificates, size_t rows, int columns) {
    const size_t length = record_bytes(rows, designs->miss_count, columns, certificates != NULL);
    char *content = reallocate(NULL, length), *at = content;
    pack_whole(&at, rows, WORD);
    pack_whole(&at, designs->miss_count, WORD);
    for (size_t i = 0; i < rows; i++)
        pack_whole(&at, designs->task[i], WORD);
    pack_reals(&at, designs->values, rows * columns);
    for (size_t i = 0; i < rows; i++)
        pack_whole(&at, designs->driver[i], 1);
    for (size_t i = 0; i < rows; i++)
        pack_whole(&at, designs->defect[i], 1);
    for (size_t i = 0; certificates && i < rows; i++) {
        pack_whole(&at, certificates[i].proof, 1);
        pack_whole(&at, certificates[i].real, 1);
    }
    for (size_t i = 0; i < designs->miss_count; i++) {
        const lockstep_miss *miss = &designs->misses[i];
        pack_whole(&at, miss->task, WORD);
        pack_whole(&at, (uint32_t)miss->driver, HALF_WORD);
        pack_whole(&at, (uint32_t)miss->defect, HALF_WORD);
        pack_reals(&at, miss->shortfalls, SHORTFALLS);
        pack_reals(&at, miss->values, MISS_VALUES);
    }
    record_append(to, content, length);
    release(content);
}

typedef struct candidate_reader {
    const store *stream;
    uint64_t task_count;
    int columns, driver_count;
    const char *at;
    buffer tasks, values, drivers, defects, misses, *certificates;
} candidate_reader;

/* The library uses these numbers as indices. */
static uint64_t unpack_below(candidate_reader *r, uint64_t limit, int width) {
    const uint64_t value = unpack_whole(&r->at, width);
    if (value >= limit)
        record_refuse(r->stream);
    return value;
}

static void unpack_record(candidate_reader *r, const buffer *record) {
    enum { DEFECTS = LOCKSTEP_DEFECT_MARGINAL + 1 };
    if (record->length < HEAD_BYTES)
        record_refuse(r->stream);
    r->at = record->data;
    const size_t rows = unpack_below(r, record->length, WORD);
    const size_t misses = unpack_below(r, record->length, WORD);
    if (record->length != record_bytes(rows, misses, r->columns, r->certificates != NULL))
        record_refuse(r->stream);
    for (size_t i = 0; i < rows; i++)
        buffer_append(&r->tasks, &(uint64_t){unpack_below(r, r->task_count, WORD)}, WORD);
    for (size_t i = 0; i < rows * r->columns; i++) {
        double value;
        unpack_reals(&r->at, &value, 1);
        buffer_append(&r->values, &value, sizeof value);
    }
    for (size_t i = 0; i < rows; i++)
        buffer_append(&r->drivers, &(uint8_t){(uint8_t)unpack_below(r, r->driver_count, 1)}, 1);
    for (size_t i = 0; i < rows; i++)
        buffer_append(&r->defects, &(uint8_t){(uint8_t)unpack_below(r, DEFECTS, 1)}, 1);
    for (size_t i = 0; r->certificates && i < rows; i++) {
        lockstep_certificate certificate = {.proof = (uint8_t)unpack_whole(&r->at, 1)};
        certificate.real = (uint8_t)unpack_whole(&r->at, 1);
        buffer_append(r->certificates, &certificate, sizeof certificate);
    }
    for (size_t i = 0; i < misses; i++) {
        lockstep_miss miss = {.task = unpack_below(r, r->task_count, WORD)};
        miss.driver = (int32_t)unpack_below(r, r->driver_count, HALF_WORD);
        miss.defect = (int32_t)unpack_below(r, DEFECTS, HALF_WORD);
        unpack_reals(&r->at, miss.shortfalls, SHORTFALLS);
        unpack_reals(&r->at, miss.values, MISS_VALUES);
        buffer_append(&r->misses, &miss, sizeof miss);
    }
}

lockstep_designs candidates_read(const store *from, uint64_t tasks, int columns, int drivers,
                                 buffer *certificates) {
    candidate_reader r = {.stream = from,
                          .task_count = tasks,
                          .columns = columns,
                          .driver_count = drivers,
                          .certificates = certificates};
    buffer record = {0};
    for (uint64_t offset = 0; record_read(from, &offset, &record);)
        unpack_record(&r, &record);
    release(record.data);
    return (lockstep_designs){.rows = r.drivers.length,
                              .task = (const uint64_t *)r.tasks.data,
                              .values = (const double *)r.values.data,
                              .driver = (const uint8_t *)r.drivers.data,
                              .defect = (const uint8_t *)r.defects.data,
                              .count = tasks,
                              .miss_count = r.misses.length / sizeof(lockstep_miss),
                              .misses = (const lockstep_miss *)r.misses.data};
}

void candidates_free(lockstep_designs *all) {
    release((void *)all->task);
    release((void *)all->values);
    release((void *)all->driver);
    release((void *)all->defect);
    release((void *)all->misses);
}
