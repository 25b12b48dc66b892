/* The three ways to a family's start roots, and the state that they share. */
#ifndef RUNTIME_START_SEARCH_H
#define RUNTIME_START_SEARCH_H

#include "compiler/count/count.h"
#include "runtime/device/cache.h"
#include "runtime/start/fibre.h"
#include "runtime/start/start.h"
#include "support/random.h"

typedef struct start_search {
    arena *arena;
    engine *engine;
    ab_initio_solver *solve;
    const verify_programs *programs;
    const double *units; /* [parameters] */
    uint64_t expected;   /* roots, or 0 */
    uint64_t key;        /* of the family and the options, for lockstep_work */
    root_count exact;    /* of a generic member, once it has been asked for */
    bool on_gpu;
    bool sizing; /* only the number of roots is wanted */
    random_state random;
    start_report report;
} start_search;

bool has_few_parameters(const family *f);

/* The number of roots that the options or the model declare, or 0. */
static inline uint64_t expected_roots(const engine *e, const model *m) {
    return engine_options(e)->expected ? engine_options(e)->expected : m->expected;
}

/* Tells the caller of the roots that a search found. `source` says where they have been kept, or is
 * NULL. */
generic_roots reported_roots(arena *a, engine *e, const model *m, const family *f,
                             const start_set *set, const start_report *report, const char *source);

/* The roots that the model came with. */
generic_roots given_roots(arena *a, engine *e, const model *m, const family *f);

/* Looks for so many roots in all by monodromy from the known ones. Returns what it found, at the
 * best-conditioned parameters that it met. The result is cached. */
start_set start_roots_extended(arena *a, engine *e, const model *m, const family *f,
                               const start_set *known, uint64_t wanted);

/* The exact count of a generic member's roots, within so much work. */
root_count generic_count(arena *a, const engine *e, const family *f, double budget);

/* How many start roots are missing from `found` by an exact count, or -1 if that does not say.
 * Synthesis needs only the regular ones. */
int generic_shortfall(const root_count *exact, const model *m, int found);

/* By a total-degree or multihomogeneous homotopy. NULL if the method is AUTO and that would be more
 * work than `limit`, in paths times the cost of each. */
fibre *ab_initio_roots(start_search *s, double limit);

/* Adds to a fibre by monodromy, or starts one if `known` is NULL, and moves it to the
 * best-conditioned parameters that it meets. NULL if no first root is found. The fibre passed in
 * may be freed. */
fibre *monodromy_roots(start_search *s, fibre *known);

/* The same roots at the best-conditioned of several parameters. */
fibre *monodromy_choose_base(start_search *s, fibre *known);

/* Random parameters of about so many times their units. */
double complex *search_parameters(start_search *s, double radius);
void search_draw_parameters(start_search *s, double complex *parameters, double radius);

/* Some regular roots at `parameters` that are not excluded, for monodromy to begin from. They may
 * repeat, and may lie on different components. There are none if a long search finds none. Each
 * `draw` gives other roots. */
start_set first_roots_find(arena *a, engine *e, const verify_programs *programs,
                           const double complex *parameters, int draw);

/* All that a search depends on, as a key for the cache. `device` is -1 for a solve ab initio, and
 * otherwise the device_kind of monodromy. */
bytes start_key(arena *a, const engine *e, const model *m, const family *f, int device);

/* Of all that decides whether a set of points are the family's start roots. */
void start_family_digest(arena *a, uint8_t digest[DIGEST_BYTES], const model *m, const family *f);

/* The key for what is worked out for `f` from some roots of the family `of`. */
bytes start_key_with(arena *a, const engine *e, const model *m, const family *f,
                     const start_set *roots, const family *of);

/* Such as "8652 start roots in 1442 orbits, by monodromy (...)". */
const char *notes_summary(arena *a, const start_report *r);

/* What the report says of the number of roots, beside the number that is declared, or 0. */
lockstep_estimate report_estimate(const start_report *r, uint64_t expected);

/* How many roots there seem to be, and how long finding them should take. */
const char *notes_forecast(arena *a, const lockstep_estimate *e, bool on_gpu);

/* Tells the caller how the roots were found, and what that cannot promise. */
void notes_tell(arena *a, engine *e, const model *m, const family *f, const start_report *r,
                const char *source);

#endif
