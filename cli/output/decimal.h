/* The library's printing of numbers, in the form that suits filling a buffer. Each function needs
 * room for LOCKSTEP_NUMBER_BYTES, writes no terminator, and returns the end. */
#ifndef CLI_OUTPUT_DECIMAL_H
#define CLI_OUTPUT_DECIMAL_H

#include <lockstep.h>

static inline char *put_number(char *to, double value) {
    return to + lockstep_number_print(to, value);
}

static inline char *put_count(char *to, uint64_t count) {
    return to + lockstep_count_print(to, count);
}

#endif
