/* The paths of one homotopy on the host, and the roots that their ends add up to. */
#ifndef RUNTIME_ADAPTIVE_PATH_RESULTS_H
#define RUNTIME_ADAPTIVE_PATH_RESULTS_H

#include "runtime/adaptive/classify.h"
#include "runtime/adaptive/result.h"
#include "runtime/device/engine.h"
#include "runtime/track/policy.h"

typedef struct path_results {
    arena *arena;
    engine *engine;
    const adaptive_target *target;
    path_policy policy;
    bool thorough; /* the device's ends are refined beyond double precision, even the plain ones */

    const host_system *system;
    const double complex *extras;
    double angle; /* of the ray on which rho comes in */
    uint64_t paths;
    /* Writes a path's start root. Any thread may call it. */
    void (*start)(arena *scratch, const void *source, uint64_t path, double complex *root);
    const void *source;
    bool exhaustive; /* no root of the start system is missing */

    int count;
    path_end *ends; /* of every path so far that has not diverged */
    uint64_t diverged;
} path_results;

/* What the device's rounds made of some paths. */
typedef struct device_ends {
    double complex *points; /* [paths][unknowns] */
    uint8_t *statuses;      /* [paths] */
} device_ends;

/* Adds paths `first` onwards. With `known`, it tracks only those that the policy sends on from the
 * device, and checks the regular ends of the others. */
void path_results_add(path_results *s, uint64_t first, uint64_t count, const device_ends *known);

/* Takes the paths that failed, or that share a regular root, through the policy's further attempts.
 */
void path_results_retry(path_results *s);

/* The paths that failed, or that came second to a regular root. */
uint64_t path_results_lost(const path_results *s);

/* Gives each finite end the index of the first end that is the same point within their errors. */
int *path_results_match(arena *a, const path_results *s);

/* Whether end `k` is lost, by what path_results_match gave. */
static inline bool path_is_lost(const path_results *s, const int *first, int k) {
    const bool regular =
        s->ends[k].status == PATH_REGULAR || s->ends[first[k]].status == PATH_REGULAR;
    return s->ends[k].status == PATH_FAILED || (first[k] != k && regular);
}

/* Adds to `s` the regular roots that only `other` found, each in place of a lost path. */
void path_results_merge(path_results *s, const path_results *other);

/* The distinct roots with their kinds and multiplicities: isolated before nonisolated, real before
 * complex, and then by value. */
instance_result path_results_roots(arena *a, const path_results *s);

#endif
