#include "runtime/job/policy.h"

#include "runtime/job/constants.h"
#include "runtime/start/constants.h"
#include "runtime/track/policy.h"

/* Users count the alternate start and the host as the two rounds after the device's. */
instance_policy instance_policy_for(int rounds) {
    return (instance_policy){!rounds || rounds > DEVICE_ROUNDS,
                             .host = !rounds || rounds > DEVICE_ROUNDS + 1};
}

instance_attempt instance_next_attempt(const instance_policy *policy, const instance_state *state) {
    if (state->last < TRY_ADAPTIVE) {
        /* A root that was reached, but is too ill-conditioned, is no better from another start. */
        if (state->last == TRY_DEVICE_ROUNDS && state->stuck && policy->alternate_start)
            return TRY_ALTERNATE_START;
        if (state->last == TRY_ALTERNATE_START && state->failed && state->rerouted &&
            policy->alternate_start)
            return TRY_ALTERNATE_PRECISE;
        return state->failed && policy->host ? TRY_ADAPTIVE : TRY_NOTHING;
    }
    if (!state->failed)
        return state->unchecked && state->tries == 1 ? state->last : TRY_NOTHING;
    if (!state->stalled && state->tries < MOST_HOST_TRIES)
        return state->last;
    return state->last == TRY_ADAPTIVE ? TRY_AB_INITIO : TRY_NOTHING;
}

double ab_initio_most_paths(const instance_policy *policy, uint64_t start_roots) {
    return policy->any_ab_initio
               ? AB_INITIO_MOST_PATHS
               : AB_INITIO_FREE_PATHS + AB_INITIO_PATHS_A_ROOT * (double)start_roots;
}
