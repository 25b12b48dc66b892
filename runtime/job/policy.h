/* The one policy for what an instance tries next, when its paths have not all been accounted for.
 */
#ifndef RUNTIME_JOB_POLICY_H
#define RUNTIME_JOB_POLICY_H

#include <stdbool.h>
#include <stdint.h>

/* The attempts that an instance may go through, in order. Within each, its paths follow the policy
 * of track/policy.h. */
typedef enum instance_attempt {
    TRY_DEVICE_ROUNDS,
    TRY_ALTERNATE_START,   /* the device's rounds again, from other start parameters */
    TRY_ALTERNATE_PRECISE, /* the same, and on into double-double arithmetic */
    TRY_ADAPTIVE,          /* the host's tracker: along the same line, and then along arcs */
    TRY_AB_INITIO,         /* the host's tracker, from one random start system after another */
    TRY_NOTHING
} instance_attempt;

/* Which of them a job makes. */
typedef struct instance_policy {
    bool alternate_start, host;
    bool any_ab_initio; /* the last attempt is made however many paths it takes */
} instance_policy;

/* `rounds` is what the user asked for, or 0 for all of them. */
instance_policy instance_policy_for(int rounds);

/* Where an instance stands after an attempt. */
typedef struct instance_state {
    instance_attempt last;
    int tries;       /* of that attempt, so far */
    uint64_t failed; /* paths that are undecided, for whatever reason */
    bool stuck;      /* a failed path never came near a root */
    bool rerouted;   /* one stuck midway, and so has not been tracked in double-double arithmetic */
    bool stalled;    /* the last try accounted for no more paths than the one before */
    bool unchecked; /* the answer rests on single paths' verdicts, and another try would be cheap */
} instance_state;

instance_attempt instance_next_attempt(const instance_policy *policy, const instance_state *state);

/* The most paths that TRY_AB_INITIO is worth, for an instance that has fewer from its start roots.
 */
double ab_initio_most_paths(const instance_policy *policy, uint64_t start_roots);

#endif
