/* Keeping the candidates of each range of tasks, and ranking them at the end. */
#include "cli/commands/shortlist.h"

#include "cli/run/candidates.h"

#include <math.h>

/* A copy of rows with another number of values. A value that is added is the clearance of a job
 * that tests no links, which is infinite. */
static const double *with_columns(const double *values, size_t rows, int from, int to) {
    buffer copy = {0};
    for (size_t row = 0; row < rows; row++)
        for (int i = 0; i < to; i++)
            buffer_append(&copy, i < from ? &values[row * from + i] : &(double){INFINITY},
                          sizeof *values);
    return (const double *)copy.data;
}

void shortlist_keep(const session *s, const lockstep_designs *candidates, bool with_rows,
                    int columns) {
    const size_t rows = with_rows ? candidates->rows : 0;
    if (!rows && !candidates->miss_count)
        return;
    lockstep_designs stored = *candidates;
    stored.values = with_columns(stored.values, rows, lockstep_design_columns(s->system), columns);
    buffer record = {0};
    candidates_pack(&record, &stored, s->proofs ? s->proofs->certificates : NULL, rows, columns);
    run_write(STREAM_CANDIDATES, record.data, record.length);
    release(record.data);
    release((void *)stored.values);
}

static void restore_columns(lockstep_designs *all, int stored, int columns) {
    const double *values = all->values;
    all->values = with_columns(values, all->rows, stored, columns);
    release((void *)values);
    for (size_t miss = 0; miss < all->miss_count; miss++)
        for (int i = stored; i < columns; i++)
            ((lockstep_miss *)all->misses)[miss].values[i] = INFINITY;
}

void shortlist_rank(const session *s, const lockstep_synthesis *job, uint64_t tasks, int columns) {
    buffer certificates = {0};
    lockstep_designs all = candidates_read(run_stream(STREAM_CANDIDATES), tasks, columns,
                                           lockstep_system_count(s->system, LOCKSTEP_DRIVERS),
                                           s->proofs ? &certificates : NULL);
    if (columns < lockstep_design_columns(s->system))
        restore_columns(&all, columns, lockstep_design_columns(s->system));
    all.counts = s->summary.work.counts;
    lockstep_error error;
    require(lockstep_synth_best_certified(s->solver, job, &all,
                                          (const lockstep_certificate *)certificates.data,
                                          s->proofs, &error),
            &error);
    candidates_free(&all);
    release(certificates.data);
}
