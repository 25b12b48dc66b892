/* The compiler takes what the atlas lists. */
#include "compiler/topology/atlas.h"
#include "compiler/topology/topology.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

/* Primes, so that the samples follow no pattern of the list. */
enum { SIX_BAR_STRIDE = 47, EIGHT_BAR_STRIDE = 3989 };

static void compile_entry(arena *a, const atlas_entry *e, lockstep_task_kind kind) {
    const char *source = atlas_problem(a, e, kind, 2);
    topology *t = topology_of(a, model_parse(a, source, strlen(source), atlas_name(a, e), false));
    topology_settle(a, t, NULL);
    const mechanism *k = linkage_compile(a, topology_model(a, t));
    assert_int_equal(k->mobility, 1);
    assert_int_equal(k->loop_count, e->links / 2 - 1);
    assert_int_equal(k->slider_count, atlas_sliders(e));
}

static bool compiles(arena *a, const atlas_entry *e, lockstep_task_kind kind) {
    arena_guard guard;
    lockstep_error error;
    if (ARENA_TRY(a, &guard, &error)) {
        print_error("kind %d: %s\n", kind, error.message);
        return false;
    }
    compile_entry(a, e, kind);
    return arena_done(a);
}

/* Every four-bar, and a sample of the rest. LOCKSTEP_ALL_SIX_BARS takes every six-bar too. */
static void test_entries_compile(void **state) {
    (void)state;
    arena *a = arena_create();
    const int stride = getenv("LOCKSTEP_ALL_SIX_BARS") ? 1 : SIX_BAR_STRIDE;
    int refused = 0;
    for (int kind = LOCKSTEP_TASK_PATH; kind <= LOCKSTEP_TASK_FUNCTION; kind++) {
        int count;
        const atlas_entry *all = atlas_list(a, kind, ATLAS_MOST_LINKS, ATLAS_MOST_SLIDERS, &count);
        for (int i = 0; i < count; i += all[i].links == 4   ? 1
                                        : all[i].links == 6 ? stride
                                                            : EIGHT_BAR_STRIDE) {
            arena *scratch = arena_create();
            refused += !compiles(scratch, &all[i], kind);
            arena_free(scratch);
        }
    }
    arena_free(a);
    assert_int_equal(refused, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_entries_compile)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
