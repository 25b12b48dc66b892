#ifndef KERNELS_CERTIFY_PROVE_ARGUMENTS_H
#define KERNELS_CERTIFY_PROVE_ARGUMENTS_H

#include "runtime/kernels/lane/base.h"

/* As `wide_ball` in runtime/kernels/lane/ball.h. */
typedef struct stored_ball {
    double re, re_low, im, im_low, radius;
} stored_ball;

/* As `disc` in runtime/certify/disc.h. */
typedef struct stored_disc {
    double re, im, radius;
} stored_disc;

/* One of the programs of compiler/homotopy/proof_programs.h. Whatever no unknown reaches has been
 * worked out for each instance, and the listing reads it as a parameter. */
typedef struct ball_listing {
    const listing_entry *entries;
    int32_t count, outputs;
} ball_listing;

/* All but the first say that the point is certified, except that it may repeat another. */
typedef enum lane_verdict {
    LANE_UNSETTLED,
    LANE_NOT_REAL,
    LANE_OWN_IMAGE /* its mirror image is the same root, if that image is a root at all */
} lane_verdict;

typedef struct prove_arguments {
    ball_listing values, jacobian, guards, conditions, places;
    const int32_t *row_ends, *columns; /* [unknowns] and [entries]: the Jacobian's pattern */
    const int32_t *guard_ends;         /* [guard_count]: some term of each must not be zero */
    const int32_t *twins;              /* [unknowns] */
    int32_t guard_count, fixed_count;
    double accuracy; /* the share of its size by which an unknown may miss the root's */

    uint64_t count;
    uint64_t slots, skipped;      /* point k is of instance (skipped + k) / slots */
    const stored_ball *fixed;     /* [instances][fixed_count] */
    const complex_double *points; /* [count][unknowns] */

    uint8_t *verdicts;     /* [count] */
    float *reaches;        /* [count]: the root is within this share of each unknown's 1-norm */
    stored_disc *enclosed; /* [count][places.outputs] */
} prove_arguments;

#endif
