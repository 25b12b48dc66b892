/* Parameter tables in text, under each choice of --decimal. */
#include "tests/fuzz/readers/sweep.h"

static decimal_mark mark;

static void reader(const uint8_t *bytes, size_t length) {
    read_sweep(bytes, length, mark);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    for (mark = MARK_FROM_FILE; mark <= MARK_COMMA; mark++)
        attempt(reader, NULL, bytes, length);
    return 0;
}
