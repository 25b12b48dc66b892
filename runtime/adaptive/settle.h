/* Decides whether the ends of a homotopy's paths are all of an instance's roots. */
#ifndef RUNTIME_ADAPTIVE_SETTLE_H
#define RUNTIME_ADAPTIVE_SETTLE_H

#include "runtime/adaptive/path_results.h"

/* Tracks paths again, with more care, depth or accuracy, until each is accounted for or nothing is
 * left to try. `first_try` keeps the costliest steps for a later homotopy. */
void settle_paths(path_results *s, bool first_try);

typedef struct path_account {
    lockstep_basis basis;
    uint64_t failed, diverged, excluded;
} path_account;

path_account settle_account(const path_results *s);

/* The distinct roots with their kinds and multiplicities: isolated before nonisolated, real before
 * complex, and then by value. */
instance_result settle_roots(arena *a, const path_results *s);

#endif
