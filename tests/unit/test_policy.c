/* What a path and an instance try next, against the rounds that docs/architecture.md lists. */
#include "runtime/job/policy.h"
#include "runtime/track/policy.h"
#include "tests/support/harness.h"

/* The attempts of a path that keeps this status, as a set. */
static unsigned attempts_of(path_policy policy, path_status status) {
    unsigned set = 0;
    for (path_attempt k = ATTEMPT_FIRST; k != ATTEMPT_NONE;
         k = path_next_attempt(&policy, k, status, false))
        set |= 1U << k;
    return set;
}

static void a_path_goes_as_far_as_its_policy_allows(void **state) {
    (void)state;
    const path_policy all = {.rounds = 99, .adaptive = true, .doubts_divergence = true};
    assert_int_equal(attempts_of(all, PATH_REGULAR), 0x01);
    assert_int_equal(attempts_of(all, PATH_FAILED), 0x3f);
    assert_int_equal(attempts_of(all, PATH_SHARED), 0x3f);
    assert_int_equal(attempts_of(all, PATH_GROWING), 0x0f);
    assert_int_equal(attempts_of((path_policy){.rounds = 99, .adaptive = true}, PATH_GROWING),
                     0x03);
    assert_int_equal(attempts_of((path_policy){.rounds = 99}, PATH_FAILED), 0x07);
    assert_int_equal(attempts_of((path_policy){.rounds = 2}, PATH_FAILED), 0x03);
    assert_int_equal(attempts_of((path_policy){.rounds = 1}, PATH_GROWING), 0x01);
    assert_int_equal(path_next_attempt(&all, ATTEMPT_ADAPTIVE, PATH_FAILED, true), ATTEMPT_NONE);
}

static void an_instance_goes_on_until_it_is_complete_or_stalls(void **state) {
    (void)state;
    const instance_policy all = instance_policy_for(0);
    const struct {
        instance_state state;
        instance_attempt next;
    } cases[] = {
        {{TRY_DEVICE_ROUNDS, 1, .failed = 0}, TRY_NOTHING},
        {{TRY_DEVICE_ROUNDS, 1, .failed = 1, .stuck = true}, TRY_ALTERNATE_START},
        {{TRY_DEVICE_ROUNDS, 1, .failed = 1}, TRY_ADAPTIVE},
        {{TRY_ALTERNATE_START, 1, .failed = 1}, TRY_ADAPTIVE},
        {{TRY_ALTERNATE_START, 1, .failed = 1, .rerouted = true}, TRY_ALTERNATE_PRECISE},
        {{TRY_ALTERNATE_START, 1, .failed = 0, .rerouted = true}, TRY_NOTHING},
        {{TRY_ALTERNATE_PRECISE, 1, .failed = 1, .rerouted = true}, TRY_ADAPTIVE},
        {{TRY_ADAPTIVE, 1, .failed = 0}, TRY_NOTHING},
        {{TRY_ADAPTIVE, 1, .unchecked = true}, TRY_ADAPTIVE},
        {{TRY_ADAPTIVE, 2, .unchecked = true}, TRY_NOTHING},
        {{TRY_ADAPTIVE, 2, .failed = 1}, TRY_ADAPTIVE},
        {{TRY_ADAPTIVE, 2, .failed = 1, .stalled = true}, TRY_AB_INITIO},
        {{TRY_ADAPTIVE, 3, .failed = 1}, TRY_AB_INITIO},
        {{TRY_AB_INITIO, 3, .failed = 1}, TRY_NOTHING},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        assert_int_equal(instance_next_attempt(&all, &cases[k].state), cases[k].next);
}

static void a_number_of_rounds_is_taken_at_its_word(void **state) {
    (void)state;
    for (int rounds = 0; rounds <= 5; rounds++) {
        const instance_policy policy = instance_policy_for(rounds);
        assert_int_equal(policy.alternate_start, !rounds || rounds >= 4);
        assert_int_equal(policy.host, !rounds || rounds == 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_goes_as_far_as_its_policy_allows),
        cmocka_unit_test(an_instance_goes_on_until_it_is_complete_or_stalls),
        cmocka_unit_test(a_number_of_rounds_is_taken_at_its_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
