/* The assignments of one instance. */
#include "tests/fuzz/checks.h"

static void read_input(arena *a, const char *bytes, size_t size) {
    const model *m = fuzz_family(a);
    model_assign(graph_create(a), NEW(a, node, m->parameter_count),
                 NEW(a, bool, m->parameter_count), m, arena_format(a, "%.*s", (int)size, bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_guarded(read_input, data, size);
    return 0;
}
