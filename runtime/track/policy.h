/* The one policy for what a path tries next, on the device and on the host. Generated solvers
 * contain this file, so it is also C++. */
#ifndef RUNTIME_TRACK_POLICY_H
#define RUNTIME_TRACK_POLICY_H

#include "runtime/kernels/lane/base.h"
#include "runtime/kernels/track/status.h"

/* The attempts that a path may go through, in order. */
typedef enum path_attempt {
    /* The rounds on the device. The first has equal steps if they were asked for, and otherwise
     * works in single precision where that pays. The others work in double precision. */
    ATTEMPT_FIRST,
    ATTEMPT_SHORT_STEPS,
    /* Shorter steps still, and where those stick, pivots chosen on the way. What is then left is
     * tracked in double-double arithmetic. */
    ATTEMPT_PIVOTING,
    /* The host's adaptive-precision tracker with its endgames, at ever tighter tolerances. */
    ATTEMPT_ADAPTIVE,
    ATTEMPT_ADAPTIVE_TIGHT,
    ATTEMPT_ADAPTIVE_TIGHTEST,
    ATTEMPT_NONE
} path_attempt;

enum { DEVICE_ROUNDS = ATTEMPT_ADAPTIVE };

typedef struct path_policy {
    int steps, corrections; /* of a first round of equal steps, or 0 */
    bool single;            /* the first round begins in single precision */
    int rounds;             /* on the device, at most */
    /* Double-double arithmetic finishes what double precision cannot. That needs to know what the
     * parameters stand for: see parameter_source. `low_words` is on the host. */
    bool precise, derived, guarded;
    const complex_double *low_words;
    bool strict;   /* as in polish_arguments */
    bool reroutes; /* a path that sticks midway is left for another start, which costs far less */
    bool adaptive; /* the host takes what the device leaves */
    bool doubts_divergence; /* a growing path stays in doubt; a search for start roots drops it */
    uint32_t diverging;     /* as in compare_arguments */
    bool keeps_to_line;     /* a path that sticks midway takes no detour */
    bool collisions_only;   /* later rounds take only the paths that share a root */
    path_attempt first;     /* the round that paths begin with */
    bool arrived; /* the workspace has ends and states already, which that round only judges */
    /* The system may have roots that no start root leads to, so that no collision shows a jump to
     * one. Such roots mostly have zeros, so an end that gains one is trusted only once its path has
     * been tracked in double-double arithmetic. */
    bool has_strays;
    /* The equations are a square mixture of more. Double precision could not tell its further roots
     * from true ones that needed refining, so such an end is not stated to be apart from others. */
    bool mixed;
    bool lacks_zeros;  /* an unknown that seems zero in a start root is known only to be small */
    float most_solves; /* of a path in any one launch of a tracker, or 0 for that tracker's own
                          limit */
} path_policy;

/* Shares a path's budget of linear solves equally among the launches of a tracker that it may go
 * through. A round is kept only if that leaves each launch enough for the paths that it gets. */
static inline void path_keep_to_budget(path_policy *policy, double solves) {
    const int launches[DEVICE_ROUNDS] = {1, 4, 10}, enough[DEVICE_ROUNDS] = {0, 150, 400};
    int last = DEVICE_ROUNDS - 1;
    while (last > 0 &&
           (last >= policy->rounds || solves < (launches[last] + policy->single) * enough[last]))
        last--;
    policy->rounds = last + 1;
    policy->most_solves = (float)(solves / (launches[last] + policy->single));
}

/* What follows an attempt that left a path with this status. Paths that end at one regular root all
 * count as failed. `exhausted` means that the host's tracker ran out of work, which shorter steps
 * would only do sooner. */
static inline path_attempt path_next_attempt(const path_policy *policy, path_attempt last,
                                             path_status status, bool exhausted) {
    if (status == PATH_REGULAR || status == PATH_SINGULAR || status == PATH_DIVERGED || exhausted)
        return ATTEMPT_NONE;
    /* Shorter steps do not show whether a path goes on growing. That takes the host's endgame. */
    if (status == PATH_GROWING && last != ATTEMPT_FIRST &&
        (last >= ATTEMPT_ADAPTIVE || !policy->doubts_divergence))
        return ATTEMPT_NONE;
    const path_attempt next = (path_attempt)(last + 1);
    if (next < ATTEMPT_ADAPTIVE && (int)next < policy->rounds)
        return next;
    if (!policy->adaptive)
        return ATTEMPT_NONE;
    return next < ATTEMPT_ADAPTIVE ? ATTEMPT_ADAPTIVE : next;
}

#endif
