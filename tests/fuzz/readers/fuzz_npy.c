/* Parameter arrays in NumPy's format. */
#include "tests/fuzz/readers/sweep.h"

static void reader(const uint8_t *bytes, size_t length) {
    read_sweep(bytes, length, MARK_FROM_FILE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (length < 6 || memcmp(bytes, "\x93NUMPY", 6) != 0)
        return -1;
    attempt(reader, NULL, bytes, length);
    return 0;
}
