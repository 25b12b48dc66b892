/* Exported designs, as `analyze` reads them. One that is accepted must be safe to walk. */
#include "runtime/analyze/chain.h"
#include "tests/fuzz/inputs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    arena *a = arena_create();
    arena_guard guard;
    static lockstep_error error;
    REQUIRE(a);
    if (ARENA_TRY(a, &guard, &error)) {
        accepted(error.status);
    } else {
        const linkage_sketch s =
            sketch_of_design(a, length ? (const char *)bytes : "", length, "fuzzed", NULL);
        link_chain chain = chain_create(a, linkage_topology(a, sketch_model(a, &s)), &s.at);
        chain_reshape(a, &chain, &s, 0);
        REQUIRE(chain.step_count == s.block.link_count - 1 + chain.mechanism->loop_count);
        arena_done(a);
    }
    arena_free(a);
    return 0;
}
