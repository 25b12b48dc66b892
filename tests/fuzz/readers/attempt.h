/* Runs a reader of the program, which would end the process on bad input. */
#ifndef TESTS_FUZZ_READERS_ATTEMPT_H
#define TESTS_FUZZ_READERS_ATTEMPT_H

#include "cli/base/memory.h"

#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : abort())

/* A refusal is a fair outcome, after which `tidy` (or NULL) runs and all that was taken is given
 * back. Any other failure aborts, and so does memory left over by a reader that finished. */
void attempt(void (*reader)(const uint8_t *bytes, size_t length), void (*tidy)(void),
             const uint8_t *bytes, size_t length);

#endif
