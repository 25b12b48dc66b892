/* An instance's attempts on the host, in the order that the policy gives. */
#ifndef RUNTIME_JOB_HOST_H
#define RUNTIME_JOB_HOST_H

#include "runtime/job/policy.h"
#include "runtime/start/ab_initio.h"

/* An instance that the device has left in doubt. */
typedef struct host_task {
    const host_programs *programs;
    const instance *target;
    const instance_policy *policy;
    const start_set *start;
    const device_ends *ends;   /* of the paths from `start`; NULL to track them all again */
    const device_ends *pooled; /* the same with what an alternate start found, or NULL */
    bool thorough; /* the job is small, so all its roots are refined beyond double precision */
} host_task;

instance_result host_finish(arena *a, engine *e, const host_task *task);

/* For an instance that has no start roots to begin from. */
ab_initio_solver host_solve_ab_initio;

#endif
