/* --certify: what was proved, counted over a run and told at its end. */
#ifndef CLI_OUTPUT_PROOFS_H
#define CLI_OUTPUT_PROOFS_H

#include "cli/base/memory.h"
#include "cli/output/summary.h"

/* Appends a line for people, such as "4 of 4 roots certified: 2 real, 2 not real". */
void proofs_describe(buffer *to, const run_summary *summary);

/* Warns of roots that were not proved, and of labels that were not proved or were disproved. */
void proofs_warn(const run_summary *summary);

/* The certified roots that were proved neither real nor not real. */
uint64_t proofs_undecided(const run_summary *summary);

/* What the table has in its column `certified`. */
static inline bool is_certified(lockstep_certificate certificate) {
    return certificate.proof == LOCKSTEP_PROOF_CERTIFIED;
}

#endif
