/* The host's LU, least squares and sets of roots, against answers that are known in advance. */
#include "runtime/numeric/least_squares.h"
#include "runtime/numeric/newton.h"
#include "runtime/numeric/root_set.h"

#include "compiler/homotopy/host_programs.h"
#include "support/lu.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <string.h>

ARENA_TEST(lu_recovers_a_planted_solution_past_zeros_on_the_diagonal) {
    random_state r = random_stream(1, "lu");
    for (int n = 2; n <= 9; n++) {
        double complex matrix[9 * 10] = {0}, planted[9], found[9];
        for (int j = 0; j < n; j++)
            planted[j] = random_complex(&r);
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                matrix[i * (n + 1) + j] = i == j ? 0 : random_complex(&r);
                matrix[i * (n + 1) + n] += matrix[i * (n + 1) + j] * planted[j];
            }
        lu_solve(a, found, matrix, n);
        for (int j = 0; j < n; j++)
            assert_near(found[j], planted[j], 1e-13);
    }
    double complex found[2];
    lu_solve(a, found, (double complex[]){1, 2, 3, 2, 4, 5}, 2);
    assert_true(isnan(creal(found[0])));
}

/* At (1, 2) the Jacobian is [0 3; 2 1], whose first pivot needs an exchange of rows. */
ARENA_TEST(newton_solves_again_with_its_factors_at_every_precision) {
    const char *source = "variables x, y; equation 3*y - 6; equation x*y - 2;";
    const model *m = model_parse(a, source, strlen(source), "test.poly", false);
    precision_levels levels = {.arena = a,
                               .system = host_programs_create(a, family_of_model(a, m))->square,
                               .target = exact_parameters_of(a, &(instance){0}, 0)};
    for (int level = 0; level <= LEVEL_MPC; level++) {
        newton *w = newton_at_level(&levels, level);
        w->ops->set(w, (double complex[]){1, 2});
        assert_true(w->ops->iterate(w, NULL, (double[]){1, 1}, PROBE_TERMS));
        double complex vector[] = {3 * I, 10 + I};
        w->ops->solve_again(w, vector, false);
        assert_near(vector[0], 5, 1e-15);
        assert_near(vector[1], I, 1e-15);
    }
}

/* The step minimises |J d + r|^2 + damping |d|^2, so J* (J d + r) + damping d is zero. */
ARENA_TEST(the_damped_step_is_stationary_for_tall_and_wide_matrices) {
    random_state r = random_stream(2, "least squares");
    for (int shape = 0; shape < 25; shape++) {
        const int rows = 1 + shape / 5, columns = 1 + shape % 5, width = columns + 1;
        double complex matrix[5 * 6], step[5], gradient[5];
        mpc_ptr precise = precise_vector(a, 5 * 6 + 5, 200), precise_step = precise + 5 * 6;
        for (int k = 0; k < rows * width; k++)
            mpc_set_dc(precise + k, matrix[k] = random_complex(&r), MPC_RNDNN);
        assert_true(least_squares_step(a, step, matrix, rows, columns, 0.25));
        least_squares_step_precise(a, precise_step, precise, rows, columns, -2);
        for (int j = 0; j < columns; j++)
            gradient[j] = 0.25 * step[j];
        for (int i = 0; i < rows; i++) {
            double complex left = matrix[i * width + columns];
            for (int j = 0; j < columns; j++)
                left += matrix[i * width + j] * step[j];
            for (int j = 0; j < columns; j++)
                gradient[j] += conj(matrix[i * width + j]) * left;
        }
        for (int j = 0; j < columns; j++) {
            assert_near(gradient[j], 0, 1e-13);
            assert_near(precise_round(precise_step + j), step[j], 1e-13);
        }
    }
}

static void rosenbrock(void *context, double complex *residuals, const double complex *p) {
    (void)context;
    residuals[0] = 10 * (p[1] - p[0] * p[0]);
    residuals[1] = 1 - p[0];
}

static void linearise_rosenbrock(void *context, double complex *matrix, double *units,
                                 const double complex *p) {
    double complex f[2];
    rosenbrock(context, f, p);
    units[1] = 2;
    memcpy(matrix, (double complex[]){-20 * p[0], 20, f[0], -1, 0, f[1]}, 6 * sizeof *matrix);
}

ARENA_TEST(least_squares_follows_rosenbrocks_valley) {
    double complex point[] = {-1.2, 1};
    const least_squares_problem problem = {2,     2,  NULL, rosenbrock, linearise_rosenbrock,
                                           1e-13, 100};
    assert_true(least_squares_minimise(a, &problem, point) <= 1e-13);
    assert_near(point[0], 1, 1e-12);
    assert_near(point[1], 1, 1e-12);
}

/* The errors span 30 decades, so some discs are far wider than the set's cells. */
ARENA_TEST(clusters_are_those_of_comparing_every_pair) {
    enum { COUNT = 400 };
    random_state r = random_stream(3, "clusters");
    double complex points[COUNT];
    double radii[COUNT];
    int expected[COUNT], joined = 0;
    root_set *set = root_set_create(a, 1, (double[]){1});
    for (int k = 0; k < COUNT; k++) {
        radii[k] = pow(10, -2 - 30 * random_uniform(&r) * random_uniform(&r));
        points[k] =
            k % 2 ? points[k / 2] + 1.5 * radii[k] * random_uniform(&r) : random_complex(&r);
        root_set_add(set, &points[k], &(root_error){&radii[k], NULL});
        expected[k] = k;
    }
    for (int pass = 0; pass < 20; pass++)
        for (int i = 0; i < COUNT; i++)
            for (int k = 0; k < COUNT; k++)
                if (abs1(points[i] - points[k]) <= radii[i] + radii[k] && expected[k] < expected[i])
                    expected[i] = expected[k];
    for (int k = 0; k < COUNT; k++)
        joined += expected[k] != k;
    assert_true(joined > COUNT / 8 && joined < COUNT / 2 + COUNT / 8);
    assert_memory_equal(root_set_clusters(a, set), expected, sizeof expected);
}

ARENA_TEST(remainders_tell_apart_roots_that_round_to_one_double) {
    const double complex one = 1, rests[] = {0, 1e-25, 1e-31};
    const double radius = 1e-30;
    root_set *set = root_set_create(a, 1, (double[]){1});
    for (int k = 0; k < 3; k++)
        root_set_add(set, &one, &(root_error){&radius, &rests[k]});
    assert_memory_equal(root_set_clusters(a, set), ((int[]){0, 1, 0}), 3 * sizeof(int));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lu_recovers_a_planted_solution_past_zeros_on_the_diagonal),
        cmocka_unit_test(newton_solves_again_with_its_factors_at_every_precision),
        cmocka_unit_test(the_damped_step_is_stationary_for_tall_and_wide_matrices),
        cmocka_unit_test(least_squares_follows_rosenbrocks_valley),
        cmocka_unit_test(clusters_are_those_of_comparing_every_pair),
        cmocka_unit_test(remainders_tell_apart_roots_that_round_to_one_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
