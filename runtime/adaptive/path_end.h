/* The end of a path on the host, with as many digits as it is known to. */
#ifndef RUNTIME_ADAPTIVE_PATH_END_H
#define RUNTIME_ADAPTIVE_PATH_END_H

#include "runtime/kernels/track/status.h"
#include "runtime/numeric/newton.h"

/* A coordinate is a sum of doubles, each the rounding of what those before it leave. The most of
 * them span the whole range of doubles below 1. */
enum { LEAST_END_WORDS = 2, MOST_END_WORDS = 19 };

typedef struct path_end {
    uint64_t path;
    path_status status;
    bool exhausted;    /* it used up its work, so smaller steps would not help */
    bool rejected;     /* a pole, excluded, or a root of the squared system alone */
    bool lasting;      /* its arrays outlive its batch, so it is kept without a copy */
    uint8_t dimension; /* of a singular end: a local_dimension */
    int tested;        /* the paths that had come to it when that was sought, or 0 */
    int multiplicity;  /* of an isolated singular end, by that test; otherwise 0 */
    int words;         /* that `value` has room for, and once it is set, that it uses */
    double residual;
    double condition; /* the relative move of the root, for a relative change of the terms */
    double work;      /* of tracking it, in about nanoseconds */
    const struct adaptive_snapshot *paused; /* where a growing path goes on from, or NULL */
    double complex *value;                  /* [words][unknowns] */
    double *error;                          /* [unknowns] */
} path_end;

/* An end that has failed so far. */
path_end path_end_create(arena *a, uint64_t path, int unknowns, int words);
path_end path_end_copy(arena *a, const path_end *end, int unknowns);

/* Takes the point of `w`, whose errors the end already has. A part within its error becomes 0. */
void path_end_set(arena *a, path_end *end, const newton *w);

/* The end to all the digits that it has, rounded to so many bits. */
mpc_ptr path_end_precise(arena *a, const path_end *end, int unknowns, int bits);

bool path_end_is_real(const path_end *end, int unknowns);

/* Gives each finite end the index of the first that is the same point within their errors. */
int *path_ends_match(arena *a, const path_end *ends, int count, int unknowns);

#endif
