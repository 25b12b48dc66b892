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
    path_end *ends; /* of every path so far that is neither growing nor shown to diverge */
    /* What path_ends_match makes of those ends. It is worked out on first need, and a change to
     * them replaces this. */
    struct end_matches {
        const int *first;
    } * matches;
    struct growing_path {
        uint64_t path;
        const struct adaptive_snapshot *paused;
        bool postponed; /* it stuck far out on the device, and the host has not followed it */
    } * growing_paths;
    uint64_t growing, diverged;
    uint64_t contradictions; /* roots that turned up after every path was accounted for */
    bool overflowed;         /* there was no place for one of them, so it is missing */
    uint64_t tracked;        /* paths that the host has followed, and its work on them */
    double work;
} path_results;

/* What the device's rounds made of some paths. */
typedef struct device_ends {
    double complex *points; /* [paths][unknowns] */
    uint8_t *statuses;      /* [paths] */
} device_ends;

/* Adds paths `first` onwards. With `known`, it checks the device's regular ends, leaves its growing
 * paths for later, and tracks the rest. Where some grow ab initio, those that stuck far out are
 * postponed as well, since an exact count may leave no root for them. */
void path_results_add(path_results *s, uint64_t first, uint64_t count, const device_ends *known);

/* Tracks the ends that `chosen` marks again from their start, and the growing paths further if
 * asked. */
void path_results_retrack(path_results *s, const bool *chosen, bool growing, path_attempt attempt);

/* Tracks the paths that were postponed. Returns whether there were any. */
bool path_results_catch_up(path_results *s);

/* Takes the paths that failed, or that share a regular root, through the policy's further attempts.
 */
void path_results_retry(path_results *s);

/* Adds to `s` the regular roots among `others` that it lacks, each in place of a path that is
 * undecided, or else of one that was thought to diverge. Returns how many there were. */
int path_results_merge(path_results *s, const path_end *others, int count);

/* Distinct points of each kind, and the paths that end at them all. */
typedef struct end_counts {
    int64_t regular, singular, paths;
} end_counts;

/* How the finite ends fall together. */
typedef struct path_tally {
    const int *first; /* [count]: the first end at the same point */
    int *arrivals;    /* [count]: at the first end of each point, the paths that it accounts for */
    uint64_t lost;    /* paths that failed, or came second to a regular root */
    end_counts roots, rejected;
} path_tally;

path_tally path_results_tally(arena *a, const path_results *s);

/* Whether end `k` is lost, by what path_ends_match gave. */
static inline bool path_is_lost(const path_results *s, const int *first, int k) {
    const bool regular =
        s->ends[k].status == PATH_REGULAR || s->ends[first[k]].status == PATH_REGULAR;
    return s->ends[k].status == PATH_FAILED || (first[k] != k && regular);
}

#endif
