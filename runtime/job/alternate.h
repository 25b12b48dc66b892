/* The attempts that an instance makes from a second start, on the device. */
#ifndef RUNTIME_JOB_ALTERNATE_H
#define RUNTIME_JOB_ALTERNATE_H

#include "runtime/job/plan.h"

typedef struct incomplete_instance {
    retried_instance *record;
    double complex *parameters;
    /* [parts]: the ends of the first rounds, and the same with an alternate start's roots. Both are
     * NULL if the instance is to be tracked from its beginning. */
    part_ends *first, *pooled;
    bool has_alternate;
    const instance *exact;  /* or NULL */
    instance_result result; /* of the host */
    void *memory;           /* that holds it, if another thread made it */
} incomplete_instance;

/* Makes them for those instances that the policy says, and adds the roots that they find to
 * `pooled` and to the worker's ends on the device. */
void alternate_attempts(arena *a, job_worker *w, incomplete_instance *const *instances,
                        uint32_t count);

#endif
