/* A ball in doubles. */
#ifndef RUNTIME_CERTIFY_DISC_H
#define RUNTIME_CERTIFY_DISC_H

#include "support/complex.h"

/* The radius is in the 1-norm, so it bounds the distance too. Any part may be infinite or NaN, and
 * tests are written so that they then fail. */
typedef struct disc {
    double complex centre;
    double radius;
} disc;

/* A sum of up to a million terms that are not negative, times this, is above its exact value. */
#define ROUND_UP (1 + 0x1p-30)
/* More than such a sum can lose to underflow, even if that flushes to zero. */
#define UNDERFLOW_LOSS 0x1p-1000

/* The most that a point of the disc is from zero. */
static inline double disc_reach(disc d) {
    return (abs1(d.centre) + d.radius) * ROUND_UP;
}

#endif
