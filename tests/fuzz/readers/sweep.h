/* Reads a parameter file, and checks that every instance is there and finite. */
#ifndef TESTS_FUZZ_READERS_SWEEP_H
#define TESTS_FUZZ_READERS_SWEEP_H

#include "cli/input/parameters.h"
#include "tests/fuzz/readers/attempt.h"

#include <math.h>

static inline void read_sweep(const uint8_t *bytes, size_t length, decimal_mark mark) {
    static const char *const names[] = {"r", "α[2]"};
    sweep s;
    sweep_begin(&s, names, LENGTH(names));
    sweep_add_file(&s, attempt_source(bytes, length), mark);
    sweep_check(&s);
    CHECK(s.count > 0);
    for (uint64_t i = 0; i < s.count; i++) {
        lockstep_complex values[LENGTH(names)];
        sweep_values(&s, i, 1, values);
        for (size_t k = 0; k < LENGTH(names); k++)
            CHECK(isfinite(values[k].re) && isfinite(values[k].im));
    }
    sweep_close(&s);
}

#endif
