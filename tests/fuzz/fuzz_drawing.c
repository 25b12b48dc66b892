/* The tasks of a search, which may be SVG or DXF. */
#include "tests/fuzz/inputs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const lockstep_input input = {.bytes = length ? bytes : (const void *)"", .length = length};
    lockstep_search *search;
    const bool read = accepted(lockstep_search_create(&search, &input, NULL, 0, NULL));
    REQUIRE(read == (search != NULL));
    lockstep_search_free(search);
    return 0;
}
