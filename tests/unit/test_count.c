/* Counts of roots by Groebner bases, against closed forms and published counts. */
#include "compiler/count/constants.h"
#include "compiler/count/count.h"
#include "support/random.h"
#include "support/text.h"
#include "tests/support/harness.h"

#include <inttypes.h>
#include <string.h>

static const double AMPLE = 1e10;

/* `set` gives the parameters, or is NULL for generic ones. */
static root_count count_of(arena *a, const char *source, const char *set, count_scope scope,
                           double budget) {
    const model *m = model_parse(a, source, strlen(source), "test.poly", false);
    const host_programs *c = host_programs_create(a, family_of_model(a, m));
    const exact_parameters *p =
        set ? exact_parameters_of(a, instance_of_assignments(a, m, set), m->parameter_count) : NULL;
    int nodes = c->family->graph->count + c->graph->count;
    root_count count = count_roots(a, c, p, scope, budget);
    assert_int_equal(c->family->graph->count + c->graph->count, nodes);
    return count;
}

/* "unknown", "infinite", or the roots that are simple, distinct and with multiplicity. */
static void expect_in(arena *a, count_scope scope, const char *source, const char *set,
                      const char *expected) {
    root_count n = count_of(a, source, set, scope, AMPLE);
    const char *found = n.kind == COUNT_UNKNOWN ? "unknown"
                        : n.kind == COUNT_INFINITE
                            ? "infinite"
                            : arena_format(a, "%" PRId64 " %" PRId64 " %" PRId64, n.simple,
                                           n.distinct, n.with_multiplicity);
    if (strcmp(found, expected) != 0)
        fail_msg("%s at %s: %s, not %s", source, set ? set : "generic parameters", found, expected);
}

static void expect(arena *a, const char *source, const char *set, const char *expected) {
    expect_in(a, COUNT_AS_WRITTEN, source, set, expected);
}

static const char *cyclic(arena *a, int n) {
    text t = {.arena = a};
    text_print(&t, "variables x[0..%d];", n - 1);
    for (int length = 1; length <= n; length++) {
        text_print(&t, "equation %d", length < n ? 0 : -1);
        for (int first = 0; first < (length < n ? n : 1); first++)
            for (int j = 0; j < length; j++)
                text_print(&t, "%cx[%d]", j ? '*' : '+', (first + j) % n);
        text_print(&t, ";");
    }
    return t.data;
}

ARENA_TEST(cyclic_roots_have_their_published_counts) {
    expect(a, cyclic(a, 4), NULL, "infinite");
    expect(a, cyclic(a, 5), NULL, "70 70 70");
    expect(a, cyclic(a, 6), NULL, "156 156 156");
}

ARENA_TEST(multiple_roots_are_told_from_close_ones) {
    expect(a, "variables x; equation (x - 1)^3*(x - 2)^2*(x - 3)*x;", NULL, "2 4 7");
    expect(a, "variables x; equation x^30 + (1000*x - 1)^3;", NULL, "30 30 30");
    expect(a, "variables x; equation x^300 - 1;", NULL, "300 300 300");
    expect(a, "variables x; equation x^5;", NULL, "0 1 5");
    expect(a, "variables x, y; equation x^2; equation x*y; equation y^2;", NULL, "0 1 3");
    expect(a, "variables x, y; equation x^2*(x - 1); equation y^2*(y - 1);", NULL, "1 4 9");
    expect(a, "variables x, y, z; equation x^2; equation y^2 - 1; equation z^2 - 1;", NULL,
           "0 4 8");
    expect(a, "variables x, y; equation x*y - 1; equation x*y - 2;", NULL, "0 0 0");
}

/* Products of linear factors in sheared coordinates, where multiplicities multiply. */
ARENA_TEST(planted_multiplicities_are_found) {
    random_state r = random_stream(1, "planted");
    for (int trial = 0; trial < 30; trial++) {
        text t = {.arena = a};
        text_print(&t,
                   "variables x, y, z; let u[0] = x + 2*y - z^%d; let u[1] = y - %d*z;"
                   "let u[2] = z;",
                   1 + trial % 2, trial % 3);
        int simple = 1, distinct = 1, all = 1;
        for (int i = 0; i < 3; i++) {
            int factors = 1 + (int)(random_bits(&r) % 3), ones = 0, degree = 0;
            text_print(&t, "equation 1");
            for (int j = 0; j < factors; j++) {
                int power = 1 + (random_bits(&r) % 3 == 0);
                text_print(&t, "*(u[%d] - %d)^%d", i, j, power);
                ones += power == 1;
                degree += power;
            }
            text_print(&t, ";");
            simple *= ones;
            distinct *= factors;
            all *= degree;
        }
        expect(a, t.data, NULL, arena_format(a, "%d %d %d", simple, distinct, all));
    }
}

ARENA_TEST(parameters_are_exact_or_generic) {
    const char *source = "variables x; parameters a, b, c; equation a*x^2 + b*x + 1/c;";
    expect(a, source, NULL, "2 2 2");
    expect(a, source, "a=0.1, b=0.2, c=10", "0 1 2");
    expect(a, source, "a=0.1, b=0.2, c=10 + 1e-40", "2 2 2");
    expect(a, source, "a=0, b=1, c=1", "1 1 1");
    expect(a, source, "a=1, b=2*I, c=-1", "0 1 2");
    expect(a, source, "a=1, b=2*pi, c=1/pi^2", "0 1 2");
    expect(a, source, "a=1 - 2*pi*(1 - pi/2), b=2 - 2*pi, c=1", "0 1 2");
    expect(a, source, "a=1, b=1, c=0", "unknown");
    expect(a, "variables x; parameters a; equation a*x;", "a=0", "infinite");
}

ARENA_TEST(doubles_stand_for_their_shortest_decimals) {
    const char *source = "variables x; parameters b, c; equation x^2 + b*x + c;";
    const model *m = model_parse(a, source, strlen(source), "test.poly", false);
    const host_programs *c = host_programs_create(a, family_of_model(a, m));
    const double complex values[][2] = {{-0.2, 0.01}, {-0.2, 0.1 * 0.1}, {NAN, 1}};
    const int64_t distinct[] = {1, 2, 0};
    for (size_t i = 0; i < LENGTH(values); i++) {
        const exact_parameters *p = exact_parameters_of(a, &(instance){.parameters = values[i]}, 2);
        root_count count = count_roots(a, c, p, COUNT_AS_WRITTEN, AMPLE);
        assert_int_equal(count.kind, distinct[i] ? COUNT_FINITE : COUNT_UNKNOWN);
        assert_int_equal(count.distinct, distinct[i]);
    }
}

ARENA_TEST(poles_and_exclusions_are_removed) {
    const char *line =
        "variables x, y; equation (x - y)*(x - 1)/(x - y); equation (x - y)*(y^2 - 4);";
    expect(a, line, NULL, "2 2 2");
    expect_in(a, COUNT_SQUARE, line, NULL, "infinite");
    const char *grid = "variables x, y; equation x^2 - x; equation y^2 - y;";
    expect(a, arena_format(a, "%s exclude x = 0 and y = 0;", grid), NULL, "3 3 3");
    expect(a, arena_format(a, "%s exclude x = 0; exclude y = 0;", grid), NULL, "1 1 1");
    expect(a, arena_format(a, "%s exclude 1/x = 1;", grid), NULL, "2 2 2");
    expect(a, arena_format(a, "%s exclude y/x = 1;", grid), NULL, "unknown");
    const char *extra = "variables x, y; equation x^2 = 1; equation y^2 = 1; equation x/y = 1;";
    expect(a, extra, NULL, "2 2 2");
    expect_in(a, COUNT_SQUARE, extra, NULL, "4 4 4");
}

/* x^2 = difference has a double root just if the difference is zero. */
static void expect_difference(arena *a, const char *difference, const char *set,
                              const char *count) {
    expect(a,
           arena_format(a, "variables x; parameters s, t; equation x^2 + s = s + %s;", difference),
           set, count);
}

ARENA_TEST(functions_keep_their_relations_and_gain_none) {
    static const char *const zero[] = {"sqrt(2)*sqrt(3) - sqrt(6)",
                                       "sqrt(12)*sqrt(1/18) - sqrt(6)/3",
                                       "sqrt(-2)*sqrt(-5) + sqrt(10)",
                                       "abs(1 + 2*I) - sqrt(5)",
                                       "cos(pi/3) - 1/2",
                                       "sin(pi/6) - 1/2",
                                       "exp(I*pi/2) - I",
                                       "cos(pi/5) - cos(2*pi/5) - 1/2",
                                       "exp(1/2)*exp(1/3) - exp(5/6)",
                                       "sin(0.3)^2 + cos(0.3)^2 - 1",
                                       "sin(s + t) - sin(s)*cos(t) - cos(s)*sin(t)",
                                       "cos(t + pi/2) + sin(t)",
                                       "exp(I*pi*t/180) - cos(pi*t/180) - I*sin(pi*t/180)"};
    static const char *const other[] = {"sqrt(2)*sqrt(3) + sqrt(6)", "sqrt(2) - 1.4142135623730951",
                                        "sin(pi/6) + 1/2",           "exp(I*pi/2) + I",
                                        "sin(s) - sin(t)",           "exp(t) - exp(I*t)",
                                        "sqrt(7) - cos(pi/5)",       "exp(pi) - pi - 20"};
    static const char *const unknown[] = {"log(2) + log(3) - log(6)", "sqrt(2) - 2*cos(pi/4)",
                                          "sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)", "exp(1) - pi"};
    for (size_t i = 0; i < 2 * LENGTH(zero); i++)
        expect_difference(a, zero[i / 2], i % 2 ? "s=0.25, t=30" : NULL, "0 1 2");
    for (size_t i = 0; i < LENGTH(other); i++)
        expect_difference(a, other[i], NULL, "2 2 2");
    for (size_t i = 0; i < LENGTH(unknown); i++)
        expect_difference(a, unknown[i], NULL, "unknown");
    expect_difference(a, "sin(s) - cos(t)", "s=pi/7, t=5*pi/14", "0 1 2");
}

ARENA_TEST(multiples_of_the_prime_give_no_count) {
    expect_difference(a, arena_format(a, "1/%" PRIu64, COUNT_PRIME), NULL, "unknown");
    expect_difference(a, arena_format(a, "%" PRIu64, COUNT_PRIME), NULL, "unknown");
}

ARENA_TEST(a_spent_budget_gives_no_count) {
    const char *source = cyclic(a, 5);
    double needed = count_of(a, source, NULL, COUNT_SQUARE, AMPLE).work;
    assert_int_equal(count_of(a, source, NULL, COUNT_SQUARE, needed).distinct, 70);
    for (int tenths = 0; tenths < 10; tenths++) {
        root_count count = count_of(a, source, NULL, COUNT_SQUARE, needed * tenths / 10);
        assert_int_equal(count.kind, COUNT_UNKNOWN);
        assert_true(count.work < needed * (tenths + 1) / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cyclic_roots_have_their_published_counts),
        cmocka_unit_test(multiple_roots_are_told_from_close_ones),
        cmocka_unit_test(planted_multiplicities_are_found),
        cmocka_unit_test(parameters_are_exact_or_generic),
        cmocka_unit_test(doubles_stand_for_their_shortest_decimals),
        cmocka_unit_test(poles_and_exclusions_are_removed),
        cmocka_unit_test(functions_keep_their_relations_and_gain_none),
        cmocka_unit_test(multiples_of_the_prime_give_no_count),
        cmocka_unit_test(a_spent_budget_gives_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
