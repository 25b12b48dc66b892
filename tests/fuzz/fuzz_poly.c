/* Any bytes as a system: the decoder, the choice of format and, from its seeds, .poly. */
#include "tests/fuzz/checks.h"

static void read_input(arena *a, const char *bytes, size_t size) {
    fuzz_system(a, "", bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_guarded(read_input, data, size);
    return 0;
}
