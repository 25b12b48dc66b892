/* Keeping the candidates of each range of tasks, and ranking them at the end. */
#include "cli/commands/shortlist.h"

#include "cli/run/candidates.h"

void shortlist_keep(const session *s, const lockstep_designs *candidates, bool with_rows) {
    const size_t rows = with_rows ? candidates->rows : 0;
    if (!rows && !candidates->miss_count)
        return;
    buffer record = {0};
    candidates_pack(&record, candidates, rows, lockstep_design_columns(s->system));
    run_write(STREAM_CANDIDATES, record.data, record.length);
    release(record.data);
}

void shortlist_rank(const session *s, const lockstep_synthesis *job, uint64_t tasks) {
    lockstep_designs all =
        candidates_read(run_stream(STREAM_CANDIDATES), tasks, lockstep_design_columns(s->system),
                        lockstep_system_count(s->system, LOCKSTEP_DRIVERS));
    all.counts = s->summary.work.counts;
    lockstep_error error;
    require(lockstep_synth_best(s->solver, job, &all, &error), &error);
    candidates_free(&all);
}
