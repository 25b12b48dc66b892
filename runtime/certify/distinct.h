/* Shows that the proved roots of an instance are different roots. */
#ifndef RUNTIME_CERTIFY_DISTINCT_H
#define RUNTIME_CERTIFY_DISTINCT_H

#include "runtime/certify/disc.h"
#include "support/arena.h"

/* Where the roots of certified points lie. Root k less its point is in offsets[k], which has a disc
 * for each unknown. If that is NULL, it is within reaches[k] of each unknown's 1-norm. */
typedef struct root_enclosures {
    int width;
    const double complex *points; /* [count][width] */
    disc *const *offsets;
    const float *reaches;
} root_enclosures;

/* Where two certified roots may be the same, the later becomes LOCKSTEP_PROOF_REPEATED. Those that
 * stay certified are distinct. */
void refuse_repeats(arena *a, lockstep_certificate *certificates, const root_enclosures *roots,
                    size_t count);

#endif
