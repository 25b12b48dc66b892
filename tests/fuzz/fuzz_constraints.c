/* Files of constraints. One that is refused must add none. */
#include "tests/fuzz/inputs.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const lockstep_input input = {.bytes = length ? bytes : (const void *)"", .length = length};
    lockstep_constraints *constraints;
    lockstep_synthesis job = {0};
    REQUIRE(lockstep_constraints_create(&constraints, NULL) == LOCKSTEP_OK);
    const bool read = accepted(lockstep_constraints_read(constraints, &input, NULL));
    lockstep_constraints_attach(constraints, &job);
    REQUIRE(job.constraint_count <= (read ? LOCKSTEP_MOST_CONSTRAINTS : 0));
    for (const lockstep_constraint *c = job.constraints; c < job.constraints + job.constraint_count;
         c++) {
        REQUIRE(*c->label && isfinite(c->limit));
        for (int i = 0; i < c->region_count; i++)
            for (int k = 0; k < c->regions[i].count; k++)
                REQUIRE(isfinite(c->regions[i].numbers[k]));
    }
    lockstep_constraints_free(constraints);
    return 0;
}
