/* Parameter tables in text, under each choice of the decimal mark. */
#include "tests/fuzz/instances.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    for (lockstep_decimal mark = LOCKSTEP_DECIMAL_AUTO; mark <= LOCKSTEP_DECIMAL_COMMA; mark++)
        read_instances(bytes, length, mark);
    return 0;
}
