/* A record of candidates is the counts of its rows and misses, then those arrays of
 * lockstep_designs. */
#include "cli/commands/shortlist.h"

enum { TASK, VALUES, DRIVER, DEFECT, MISSES, ARRAYS };

static void measure(const session *s, size_t sizes[ARRAYS]) {
    sizes[TASK] = sizeof(uint64_t);
    sizes[VALUES] = lockstep_design_columns(s->system) * sizeof(double);
    sizes[DRIVER] = sizes[DEFECT] = 1;
    sizes[MISSES] = sizeof(lockstep_miss);
}

void shortlist_keep(const session *s, const lockstep_designs *candidates, bool with_rows) {
    uint64_t counts[2] = {with_rows ? candidates->rows : 0, candidates->miss_count};
    if (!counts[0] && !counts[1])
        return;
    const void *arrays[ARRAYS] = {candidates->task, candidates->values, candidates->driver,
                                  candidates->defect, candidates->misses};
    size_t sizes[ARRAYS];
    measure(s, sizes);
    buffer content = {0}, record = {0};
    buffer_append(&content, counts, sizeof counts);
    for (int i = 0; i < ARRAYS; i++)
        if (counts[i == MISSES])
            buffer_append(&content, arrays[i], counts[i == MISSES] * sizes[i]);
    record_append(&record, content.data, content.length);
    run_write(STREAM_CANDIDATES, record.data, record.length);
    release(content.data);
    release(record.data);
}

static _Noreturn void damaged(void) {
    refuse("the checkpoint is damaged. Leave out --resume to start again");
}

static void read_candidates(const session *s, buffer arrays[ARRAYS]) {
    size_t sizes[ARRAYS], row_bytes = 0;
    measure(s, sizes);
    for (int i = 0; i < MISSES; i++)
        row_bytes += sizes[i];
    buffer record = {0};
    for (uint64_t offset = 0, counts[2];
         record_read(run_stream(STREAM_CANDIDATES), &offset, &record);) {
        if (record.length < sizeof counts)
            damaged();
        memcpy(counts, record.data, sizeof counts);
        if (counts[0] > record.length || counts[1] > record.length ||
            record.length != sizeof counts + counts[0] * row_bytes + counts[1] * sizes[MISSES])
            damaged();
        const char *next = record.data + sizeof counts;
        for (int i = 0; i < ARRAYS; i++) {
            buffer_append(&arrays[i], next, counts[i == MISSES] * sizes[i]);
            next += counts[i == MISSES] * sizes[i];
        }
    }
    release(record.data);
}

void shortlist_rank(const session *s, const lockstep_synthesis *job, uint64_t tasks) {
    buffer arrays[ARRAYS] = {{0}};
    read_candidates(s, arrays);
    lockstep_designs all = {.rows = arrays[DRIVER].length,
                            .task = (const uint64_t *)arrays[TASK].data,
                            .values = (const double *)arrays[VALUES].data,
                            .driver = (const uint8_t *)arrays[DRIVER].data,
                            .defect = (const uint8_t *)arrays[DEFECT].data,
                            .count = tasks,
                            .counts = s->summary.work.counts,
                            .miss_count = arrays[MISSES].length / sizeof(lockstep_miss),
                            .misses = (const lockstep_miss *)arrays[MISSES].data};
    int drivers = lockstep_system_count(s->system, LOCKSTEP_DRIVERS);
    for (size_t i = 0; i < all.rows; i++)
        if (all.task[i] >= tasks || all.driver[i] >= drivers ||
            all.defect[i] > LOCKSTEP_DEFECT_MARGINAL)
            damaged();
    for (size_t i = 0; i < all.miss_count; i++)
        if ((unsigned)all.misses[i].defect > LOCKSTEP_DEFECT_MARGINAL)
            damaged();
    lockstep_error error;
    require(lockstep_synth_best(s->solver, job, &all, &error), &error);
    for (int i = 0; i < ARRAYS; i++)
        release(arrays[i].data);
}
