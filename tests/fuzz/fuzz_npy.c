/* Parameter arrays in NumPy's format. */
#include "tests/fuzz/instances.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (length < 6 || memcmp(bytes, "\x93NUMPY", 6) != 0)
        return -1;
    read_instances(bytes, length, LOCKSTEP_DECIMAL_AUTO);
    return 0;
}
