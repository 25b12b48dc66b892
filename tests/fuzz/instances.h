/* Reads a parameter file, and checks that every instance is there and finite. */
#ifndef TESTS_FUZZ_INSTANCES_H
#define TESTS_FUZZ_INSTANCES_H

#include "tests/fuzz/inputs.h"

#include <math.h>

static inline void read_instances(const uint8_t *bytes, size_t length, lockstep_decimal mark) {
    static lockstep_system *system;
    if (!system)
        system = fuzzed_system("variables x; parameters r, α[2..2]; equation x = r + α[2];");
    const lockstep_input input = {
        .bytes = length ? bytes : (const void *)"", .length = length, .decimal = mark};
    lockstep_instances *instances;
    if (!accepted(lockstep_instances_read(&instances, system, &input, NULL, NULL)))
        return;
    REQUIRE(lockstep_instances_count(instances) > 0);
    for (uint64_t i = 0; i < lockstep_instances_count(instances); i++) {
        lockstep_complex values[2];
        REQUIRE(lockstep_instances_values(instances, i, 1, values, NULL) == LOCKSTEP_OK);
        for (int k = 0; k < 2; k++)
            REQUIRE(isfinite(values[k].re) && isfinite(values[k].im));
    }
    lockstep_instances_free(instances);
}

#endif
