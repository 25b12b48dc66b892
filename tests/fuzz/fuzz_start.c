/* Files of start roots: a start block, or Bertini's lists, as the first byte chooses. */
#include "compiler/front/bertini.h"
#include "tests/fuzz/checks.h"

static void read_input(arena *a, const char *bytes, size_t size) {
    if (size == 0)
        return;
    static const char plain[] = "variables x, y; equation x^2 = 4, x*y = 2;";
    source *file = source_create(a, bytes + 1, size - 1, "start");
    file->shipped = true;
    if (bytes[0] % 3 == 0)
        start_read(a, COPY(a, fuzz_family(a), 1), file);
    else if (bytes[0] % 3 == 1)
        bertini_read_parameters(a, fuzz_family(a), file);
    else
        bertini_read_start(a, model_parse(a, plain, sizeof plain - 1, "plain", true), file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_guarded(read_input, data, size);
    return 0;
}
