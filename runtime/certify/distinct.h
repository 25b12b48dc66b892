/* Shows that the proved roots of an instance are different roots. */
#ifndef RUNTIME_CERTIFY_DISTINCT_H
#define RUNTIME_CERTIFY_DISTINCT_H

#include "runtime/certify/disc.h"
#include "support/arena.h"

/* Root k lies in points[k] + offsets[k], both [count][width]. Where two certified roots may be the
 * same, the later becomes LOCKSTEP_PROOF_REPEATED. Those that stay certified are distinct. */
void refuse_repeats(arena *a, lockstep_certificate *certificates, const double complex *points,
                    const disc *offsets, size_t count, int width);

#endif
