/* The ways to a family's start roots, and what they have to say about them. */
#ifndef RUNTIME_START_SEARCH_H
#define RUNTIME_START_SEARCH_H

#include "runtime/device/engine.h"
#include "runtime/start/ab_initio.h"
#include "runtime/start/pool.h"
#include "support/random.h"

typedef enum flaw {
    FLAW_NONE,
    FLAW_SINGULAR, /* some generic roots are singular, nonisolated or too ill-conditioned */
    FLAW_SPARE     /* over-determined, and special members may have more roots than generic ones */
} flaw;

/* All that the notes are made from. It is cached with the roots, byte for byte. */
typedef struct start_report {
    uint64_t paths, failed; /* of the total-degree or multihomogeneous homotopy */
    uint64_t monodromy_paths;
    int32_t method; /* a lockstep_method; AUTO if none has run */
    int32_t blocks; /* that were solved apart */
    int32_t flaw;
    int32_t loops, quiet_loops; /* of monodromy: all, and those since the last new root */
    int32_t roots, excluded;    /* `roots` counts the excluded that were kept */
    int32_t orbits;
    int32_t lost_percent; /* of monodromy's paths between stations */
    int32_t strays;       /* a second draw of first roots brought new ones */
} start_report;

typedef struct start_search {
    arena *arena;
    engine *engine;
    ab_initio_solver *solve;
    const examiner *examiner;
    uint64_t expected; /* roots, or 0 */
    uint64_t key;      /* of the family and the options, for lockstep_work */
    bool on_gpu;
    random_state random;
    start_report report;
} start_search;

/* Few parameters leave most coefficients fixed, which may put the branch points far from where
 * monodromy looks, or split the family into components that no loop joins. */
static inline bool search_is_narrow(const start_search *s) {
    return 2 * s->examiner->family->parameters < s->examiner->family->unknowns;
}

/* The roots that the model came with. */
start_set given_roots(arena *a, engine *e, const examiner *in);

/* By a total-degree or multihomogeneous homotopy, on the host. NULL if the method is AUTO and that
 * would be more work than `limit`, in paths times the cost of each. */
pool *ab_initio_roots(start_search *s, double limit);

/* Grows a pool by monodromy, or starts one if `known` is NULL, and moves it to the best-conditioned
 * parameters that it meets. NULL if no first root is found. The pool passed in may be freed. */
pool *monodromy_roots(start_search *s, pool *known);

/* The same roots at the best-conditioned of several parameters. */
pool *monodromy_settle(start_search *s, pool *known);

/* Random parameters of about this modulus. */
double complex *search_parameters(start_search *s, int points, double radius);

#endif
