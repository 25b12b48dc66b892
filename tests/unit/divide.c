/* The search for start roots, as a caller shares it out, recalls it and stops it. */
#include "tests/support/harness.h"

#include <string.h>

enum { MOST_BATCHES = 1000 };

static const char SOURCE[] = "variables x, y; parameters a, b, c; expect 20 roots;"
                             "equation x^5 + c*y = a; equation y^4 + x*y = b;";

typedef struct journal {
    arena *arena;
    int count, limit; /* batches seen, and the number after which the caller stops */
    uint64_t keys[MOST_BATCHES];
    void *results[MOST_BATCHES];
} journal;

/* Runs each item alone and out of order, and keeps the results. */
static bool record(void *context, const lockstep_work *work) {
    journal *j = context;
    if (j->count == j->limit)
        return false;
    for (uint64_t item = work->count; item-- > 0;)
        if (!work->run(work, item, 1))
            return false;
    j->keys[j->count] = work->key;
    j->results[j->count++] = arena_copy(j->arena, work->results, work->count, work->size);
    return true;
}

static bool replay(void *context, const lockstep_work *work) {
    const journal *j = context;
    for (int k = 0; k < j->count; k++)
        if (j->keys[k] == work->key) {
            memcpy(work->results, j->results[k], work->count * work->size);
            return true;
        }
    return false;
}

static bool overreach(void *context, const lockstep_work *work) {
    (void)context;
    return work->run(work, 1, work->count);
}

static const char *start_with(arena *a, bool (*divide)(void *, const lockstep_work *), journal *j,
                              lockstep_status expected) {
    const lockstep_options options = {.device = LOCKSTEP_DEVICE_CPU,
                                      .method = LOCKSTEP_METHOD_MONODROMY,
                                      .cache = "",
                                      .context = j,
                                      .divide = divide};
    lockstep_system *system;
    lockstep_solver *solver;
    char *block;
    assert_int_equal(lockstep_system_parse(&system, SOURCE, strlen(SOURCE), "test", NULL), 0);
    assert_int_equal(lockstep_solver_create(&solver, system, &options, NULL), 0);
    lockstep_status status = lockstep_start(solver, &block, NULL);
    arena_defer(a, lockstep_free, block);
    lockstep_solver_free(solver);
    lockstep_system_free(system);
    assert_int_equal(status, expected);
    return block;
}

ARENA_TEST(sharing_and_recalling_change_nothing) {
    journal j = {.arena = a, .limit = MOST_BATCHES};
    const char *whole = start_with(a, NULL, NULL, LOCKSTEP_OK);
    assert_non_null(strstr(whole, "20 start roots"));
    assert_string_equal(start_with(a, record, &j, LOCKSTEP_OK), whole);
    assert_true(j.count > 0);
    assert_string_equal(start_with(a, replay, &j, LOCKSTEP_OK), whole);
}

ARENA_TEST(the_caller_can_stop_the_search) {
    assert_null(start_with(a, record, &(journal){.arena = a}, LOCKSTEP_CANCELLED));
}

ARENA_TEST(a_range_outside_the_work_is_refused) {
    assert_null(start_with(a, overreach, NULL, LOCKSTEP_BAD_INPUT));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sharing_and_recalling_change_nothing),
        cmocka_unit_test(the_caller_can_stop_the_search),
        cmocka_unit_test(a_range_outside_the_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
