/* Gaussian elimination in stochastic arithmetic, which finds the linear relations among columns.
 * A number is a pivot only if it stands far above its own noise. */
#ifndef RUNTIME_ADAPTIVE_ECHELON_H
#define RUNTIME_ADAPTIVE_ECHELON_H

#include "runtime/numeric/stochastic.h"

/* A column's keys below this are its rows. The key ECHELON_TAG + k has the multiple of the caller's
 * column k that has gone into it, so the caller gives that column a 1 there. */
static const uint64_t ECHELON_TAG = UINT64_C(1) << 62;

typedef struct echelon_pivot {
    uint64_t row;
    sparse_vector column; /* 1 in that row, and 0 in the rows of earlier pivots */
} echelon_pivot;

typedef struct echelon {
    stochastic_pool *pool;
    int rank;
    echelon_pivot *pivots;
    bool unclear;      /* some entry was neither within its noise nor far above it */
    double most_noise; /* log2 of the most among the entries that were taken for zero */
} echelon;

static inline echelon echelon_create(stochastic_pool *p) {
    return (echelon){.pool = p, .most_noise = -INFINITY};
}

/* Subtracts multiples of the pivots' columns, until `column` is zero in all their rows. */
void echelon_reduce(const echelon *e, sparse_vector *column);

/* Takes as many pivots from these columns as it can, and leaves those columns empty. Each of the
 * others is left with its tags alone, which are a relation. Returns false if the pool's work passes
 * the limit first. */
bool echelon_add(echelon *e, sparse_vector *columns, int count);

/* Takes a number for zero, and notes how well that is founded. */
void echelon_neglect(echelon *e, const stochastic *z);

#endif
