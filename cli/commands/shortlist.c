/* Keeping the candidates of each range of tasks, and ranking them at the end. */
#include "cli/commands/shortlist.h"

#include "cli/run/candidates.h"

void shortlist_keep(const session *s, const lockstep_designs *candidates, bool with_rows) {
    const size_t rows = with_rows ? candidates->rows : 0;
    if (!rows && !candidates->miss_count)
        return;
    buffer record = {0};
    candidates_pack(&record, candidates, s->proofs ? s->proofs->certificates : NULL, rows,
                    lockstep_design_columns(s->system));
    run_write(STREAM_CANDIDATES, record.data, record.length);
    release(record.data);
}

void shortlist_rank(const session *s, const lockstep_synthesis *job, uint64_t tasks) {
    buffer certificates = {0};
    lockstep_designs all = candidates_read(
        run_stream(STREAM_CANDIDATES), tasks, lockstep_design_columns(s->system),
        lockstep_system_count(s->system, LOCKSTEP_DRIVERS), s->proofs ? &certificates : NULL);
    all.counts = s->summary.work.counts;
    lockstep_error error;
    require(lockstep_synth_best_certified(s->solver, job, &all,
                                          (const lockstep_certificate *)certificates.data,
                                          s->proofs, &error),
            &error);
    candidates_free(&all);
    release(certificates.data);
}
