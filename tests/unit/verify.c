/* The verification of start roots, at points whose nature is known in closed form. */
#include "runtime/start/verify.h"

#include "tests/support/harness.h"

#include <string.h>

/* Verifies x for a system with one parameter, k = 4, with the scales that x gives. */
static point_kind kind_of(arena *a, const char *source, double complex *x) {
    const model *m = model_parse(a, source, strlen(source), "test.poly", false);
    const verify_programs *programs = verify_programs_create(a, m, family_of_model(a, m));
    double complex k = 4;
    const double *scales = verify_scales(a, programs, &(start_set){1, &k, x});
    double error;
    return verify_root(verifier_create(a, programs, &k, scales), x, &error);
}

ARENA_TEST(a_rough_root_is_refined_in_any_units) {
    double complex x[] = {2.01e-20, 0.99e20};
    assert_int_equal(
        kind_of(a, "variables x, y; parameters k; equation 1e40*x^2 = k; equation x*y = 2;", x),
        POINT_REGULAR);
    assert_near(x[0] * 1e20, 2, 1e-14);
    assert_near(x[1] / 1e20, 1, 1e-14);
}

/* The first equation has no rounding error at all there, and the scales must still be found. */
ARENA_TEST(an_equation_may_hold_exactly) {
    double complex x[] = {0, 2e-9};
    const char *source = "variables x, y; parameters k; equation x; equation 1e18*y^2 + x = k;";
    assert_int_equal(kind_of(a, source, x), POINT_REGULAR);
    assert_true(x[0] == 0);
    assert_near(x[1] * 1e9, 2, 1e-14);
}

ARENA_TEST(each_kind_of_point_is_told_apart) {
    const char *source = "variables x; parameters k; exclude x = 1;"
                         "equation (x^2 - 2*k*x + k^2)*(x - 1)*(x + 2);";
    assert_int_equal(kind_of(a, source, &(double complex){-2}), POINT_REGULAR);
    assert_int_equal(kind_of(a, source, &(double complex){1}), POINT_EXCLUDED);
    assert_int_equal(kind_of(a, source, &(double complex){4 + 1e-8}), POINT_SINGULAR);
    assert_int_equal(kind_of(a, source, &(double complex){1e6}), POINT_NO_ROOT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rough_root_is_refined_in_any_units),
        cmocka_unit_test(an_equation_may_hold_exactly),
        cmocka_unit_test(each_kind_of_point_is_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
