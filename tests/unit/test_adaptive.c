/* The parts of the last round that a run of the program cannot single out. */
#include "runtime/adaptive/settle.h"
#include "runtime/adaptive/tracker.h"
#include "runtime/job/host.h"
#include "runtime/numeric/newton.h"
#include "runtime/start/bezout.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <string.h>

static const family *family_of(arena *a, const char *source) {
    return family_of_model(a, model_parse(a, source, strlen(source), "test.poly", false));
}

/* By trying every way to give the equations to the groups. */
static double count_every_way(const int *degrees, int *room, int rows, int groups) {
    double ways = rows == 0;
    for (int k = 0; rows && k < groups; k++)
        if (room[k]) {
            room[k]--;
            ways += degrees[k] * count_every_way(degrees + groups, room, rows - 1, groups);
            room[k]++;
        }
    return ways;
}

ARENA_TEST(bezout_numbers_count_distinct_choices) {
    enum { N = 6, GROUPS = 3 };
    random_state r = random_stream(1, "bezout");
    for (int trial = 0; trial < 40; trial++) {
        int groups[N], degrees[N * GROUPS], room[GROUPS] = {0};
        for (int v = 0; v < N; v++)
            room[groups[v] = v < GROUPS ? v : (int)(random_bits(&r) % GROUPS)]++;
        for (int k = 0; k < N * GROUPS; k++)
            degrees[k] = (int)(random_bits(&r) % 3);
        double budget = 1e9;
        const bezout *b = bezout_create(a, N, GROUPS, groups, degrees, &budget);
        assert_true(bezout_number(b) == count_every_way(degrees, room, N, GROUPS));
        bool *seen = NEW(a, bool, 6 * 6 * 6 * 6 * 6 * 6);
        for (uint64_t index = 0; index < (uint64_t)bezout_number(b); index++) {
            int group[N], root[N], taken[GROUPS] = {0}, code = 0;
            bezout_choice(b, index, group, root);
            for (int i = 0; i < N; i++) {
                assert_true(root[i] < degrees[i * GROUPS + group[i]]);
                taken[group[i]]++;
                code = 6 * code + 2 * group[i] + root[i];
            }
            assert_memory_equal(taken, room, sizeof room);
            assert_false(seen[code]);
            seen[code] = true;
        }
    }
}

ARENA_TEST(degrees_are_those_left_after_cancelling_and_clearing) {
    const family *f = family_of(a, "variables x, y; equation (x + y)^3 - x^3 - y^3 - 3*x*y*(x + y)"
                                   " + x^2 - 1; equation 1/(y - 1) + x/(1 - y)^2 - 1/(1 - y);");
    assert_int_equal(f->pole_count, 1);
    assert_true(start_plan_choose(a, f, LOCKSTEP_METHOD_TOTAL_DEGREE).paths == 2);
}

ARENA_TEST(an_eigenproblem_of_thirty_unknowns_takes_one_path_for_each_eigenvalue) {
    const family *f = family_of(a, "variables l, x[1..29];"
                                   "for i in 1..29 {"
                                   "  equation sum(x[j]/(i + j) for j in 1..29) = l*x[i];"
                                   "}"
                                   "equation sum(x[j] for j in 1..29) = 1;");
    assert_true(start_plan_choose(a, f, LOCKSTEP_METHOD_AUTO).paths == 29);
}

/* The first equation is x^2 = f(k) / (3 + i). */
static void assert_every_precision(arena *a, const char *source,
                                   int (*f)(mpc_ptr, mpc_srcptr, mpc_rnd_t)) {
    const host_programs *c = host_programs_create(a, family_of(a, source));
    double complex k = 0.1, guess[] = {0.6 - 0.1 * I, 0.2 + 0.2 * I};
    double weights[] = {1, 1};
    precision_levels l = {
        a, c->square, exact_parameters_of(a, &(instance){.parameters = &k}, 1), NULL, {0}};
    mpc_ptr exact = precise_vector(a, 6, 2000), found = exact + 2, spare = exact + 4;
    mpc_set_str(spare, "0.1", 10, MPC_RNDNN);
    f(exact, spare, MPC_RNDNN);
    mpc_set_si_si(spare, 3, 1, MPC_RNDNN);
    mpc_div(exact, exact, spare, MPC_RNDNN);
    mpc_sqrt(exact, exact, MPC_RNDNN);
    mpc_set_si_si(spare, 10, 7, MPC_RNDNN);
    mpc_div_ui(spare, spare, 70, MPC_RNDNN);
    mpc_div(exact + 1, spare, exact, MPC_RNDNN);
    for (int level = 0; level < 7; level++) {
        newton *w = newton_at_level(&l, level);
        w->ops->set(w, guess);
        for (int step = 0; step < 12; step++)
            assert_true(w->ops->iterate(w, NULL, weights, PROBE_WEIGHTED));
        w->ops->get_precise(w, found);
        for (int j = 0; j < 2; j++) {
            mpc_sub(spare, found + j, exact + j, MPC_RNDNN);
            assert_true(precise_log2(spare) <= 2 - level_bits(level));
        }
    }
}

/* A system with a function is left to MPC, and one without takes block floating point. */
ARENA_TEST(every_precision_delivers_its_bits) {
    assert_every_precision(a,
                           "variables x, y; parameters k; equation x^2 - exp(k)/(3 + I);"
                           "equation x*y - 1/7 - k*I;",
                           mpc_exp);
    assert_every_precision(a,
                           "variables x, y; parameters k; equation x^2 - k^2/(3 + I);"
                           "equation x*y - 1/7 - k*I;",
                           mpc_sqr);
}

/* The one path leads to x = 1e30. A second tracker takes it over half way. */
ARENA_TEST(a_paused_path_goes_on_in_another_tracker) {
    const host_programs *c =
        host_programs_create(a, family_of(a, "variables x; parameters k; equation k*x - 1;"));
    const double complex one = 1, k = 1e-30;
    const exact_parameters *m = exact_parameters_of(a, &(instance){.parameters = &k}, 1);
    endgame_options e = {.growing_time = 20, .growing_iterations = 1e6, .cauchy_bits = 900};
    path_limit end = {.point = precise_vector(a, 1, 53)};
    arena *first = arena_child(a);
    adaptive_tracker *t = adaptive_create(first, c->moving, m, &one);
    assert_true(adaptive_begin(t, &one, 0, 0));
    assert_int_equal(endgame_follow(t, &e, &end), PATH_GROWING);
    const adaptive_snapshot paused = adaptive_save(a, t);
    arena_free(first);
    t = adaptive_create(a, c->moving, m, &one);
    adaptive_restore(t, &paused);
    assert_true(creal(adaptive_time(t)) >= 20);
    e.growing_time = 200;
    assert_int_equal(endgame_follow(t, &e, &end), PATH_REGULAR);
    assert_near(precise_round(end.point) * k, 1, 1e-9);
}

static void root_at_plus_or_minus_one(arena *a, const void *source, uint64_t path,
                                      double complex *root) {
    (void)a, (void)source;
    *root = path ? -1 : 1;
}

/* One path diverges, and the device is said to have stuck on the way to the other's root, 1e4. */
ARENA_TEST(a_postponed_path_is_tracked_if_the_count_wants_its_root) {
    const host_programs *c = host_programs_create(
        a, family_of(a, "variables x; parameters p, q; equation (p*x - 1)*(q*x - 1);"));
    const exact_parameters *m =
        exact_parameters_of(a, &(instance){.parameters = (double complex[]){1e-4, 0}}, 2);
    const double scale = 1;
    const adaptive_target target = adaptive_target_of(a, c, m, &scale, 0, 2);
    path_results s = {.arena = a,
                      .engine = engine_create(a, &(lockstep_options){.threads = 1}),
                      .target = &target,
                      .policy = {.adaptive = true, .doubts_divergence = true},
                      .system = c->moving,
                      .extras = (double complex[]){1, -1},
                      .paths = 2,
                      .start = root_at_plus_or_minus_one,
                      .exhaustive = true};
    path_results_add(
        &s, 0, 2,
        &(device_ends){(double complex[]){9e3, -1e9}, (uint8_t[]){PATH_FAILED, PATH_GROWING}});
    assert_true(s.growing == 2 && s.tracked == 0);
    settle_paths(&s, true);
    const instance_result set = settle_roots(a, &s);
    assert_true(set.count == 1 && set.failed == 0 && s.tracked == 1);
    assert_near(set.values[0], 1e4, 1e-11);
}

/* x^3 - 3x = k, from k = 0. */
static instance_result finish_cubic(arena *a, double complex k, double complex *ends,
                                    uint8_t *fates, bool thorough) {
    const host_programs *c =
        host_programs_create(a, family_of(a, "variables x; parameters k; equation x^3 - 3*x - k;"));
    double complex zero = 0, roots[] = {-sqrt(3), 0, sqrt(3)};
    engine *e = engine_create(a, &(lockstep_options){.threads = 1});
    return host_finish(a, e,
                       &(host_task){c, &(instance){.parameters = &k},
                                    &(instance_policy){.host = true}, &(start_set){3, &zero, roots},
                                    &(device_ends){ends ? ends : roots, fates}, NULL, thorough});
}

ARENA_TEST(a_line_through_a_fold_is_bent_around_it) {
    instance_result set = finish_cubic(a, 18, NULL, (uint8_t[3]){PATH_FAILED}, false);
    assert_true(set.count == 3 && set.failed == 0);
    assert_near(set.values[0], 3, 0);
    assert_near(set.values[1], -1.5 - sqrt(3.75) * I, 1e-15);
    assert_near(set.values[2], -1.5 + sqrt(3.75) * I, 1e-15);
}

/* For k = 1 the roots are 2 cos 140, 2 cos 100 and 2 cos 20 degrees. */
static void assert_roots_at_one(instance_result set) {
    assert_true(set.count == 3 && set.failed == 0 && set.diverged == 0);
    for (int k = 0; k < 3; k++) {
        assert_near(set.values[k], 2 * cos((int[]){7, 5, 1}[k] * M_PI / 9), 2e-15);
        assert_true(set.roots[k].real && set.roots[k].kind == LOCKSTEP_REGULAR);
    }
}

ARENA_TEST(a_path_that_jumped_to_a_failed_one_is_found_out) {
    double complex ends[] = {2 * cos(5 * M_PI / 9), NAN, 2 * cos(M_PI / 9)};
    assert_roots_at_one(
        finish_cubic(a, 1, ends, (uint8_t[]){PATH_REGULAR, PATH_FAILED, PATH_REGULAR}, false));
}

ARENA_TEST(a_growing_path_is_followed_in_any_job) {
    uint8_t fates[] = {PATH_FAILED, PATH_GROWING, PATH_FAILED};
    assert_roots_at_one(finish_cubic(a, 1, NULL, fates, true));
    assert_roots_at_one(finish_cubic(a, 1, NULL, fates, false));
}

ARENA_TEST(an_undefined_instance_fails_every_path) {
    instance_result set = finish_cubic(a, NAN, NULL, (uint8_t[3]){PATH_FAILED}, true);
    assert_true(set.count == 0 && set.failed == 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bezout_numbers_count_distinct_choices),
        cmocka_unit_test(degrees_are_those_left_after_cancelling_and_clearing),
        cmocka_unit_test(an_eigenproblem_of_thirty_unknowns_takes_one_path_for_each_eigenvalue),
        cmocka_unit_test(every_precision_delivers_its_bits),
        cmocka_unit_test(a_paused_path_goes_on_in_another_tracker),
        cmocka_unit_test(a_postponed_path_is_tracked_if_the_count_wants_its_root),
        cmocka_unit_test(a_line_through_a_fold_is_bent_around_it),
        cmocka_unit_test(a_path_that_jumped_to_a_failed_one_is_found_out),
        cmocka_unit_test(a_growing_path_is_followed_in_any_job),
        cmocka_unit_test(an_undefined_instance_fails_every_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
