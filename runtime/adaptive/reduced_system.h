/* The Lyapunov-Schmidt reduction of the equations at a singular root.
 *
 * Where the Jacobian has rank r, the implicit function theorem solves r of the equations for r of
 * the unknowns, as power series in the others, which are called free. What is left of the other
 * equations is the reduced system. It has the same local dimension and multiplicity, and seldom
 * more than a few unknowns. */
#ifndef RUNTIME_ADAPTIVE_REDUCED_SYSTEM_H
#define RUNTIME_ADAPTIVE_REDUCED_SYSTEM_H

#include "runtime/adaptive/echelon.h"
#include "runtime/adaptive/local_units.h"

/* A monomial's key holds its exponents in fields of equal width, that of free unknown 0 lowest.
 * Everything is in the local units. */
typedef struct reduced_system {
    stochastic_pool *pool;
    int rows, corank, exponent_bits;
    int degree;               /* of the terms so far */
    sparse_vector *equations; /* [rows], without constant terms; empty for those that were solved */
    sparse_vector *residuals; /* one vector, of the constant terms */
    struct series_state *state;
} reduced_system;

reduced_system reduced_system_create(stochastic_pool *p, const adaptive_target *s,
                                     const path_end *end, const local_units *units);

/* Adds the terms of the next degree. False if they do not fit the keys, or the limit on work. */
bool reduced_system_extend(reduced_system *r);

static inline uint64_t free_unknown_key(const reduced_system *r, int k) {
    return UINT64_C(1) << (k * r->exponent_bits);
}

#endif
