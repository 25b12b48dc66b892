/* Two paths that end in one orbit must be seen to, whichever of its roots each has reached. */
#include "runtime/job/solver.h"
#include "tests/support/harness.h"

#include <math.h>
#include <string.h>

/* For a large k, y is near x or near k - x. The image of the second loses its digits. */
static const char SOURCE[] = "variables x, y; parameters c, k;"
                             "equation x^2 = c, y*(k - y) = k*x; symmetry y -> k - y;";

/* How many of two paths are left in doubt. The first stays at x = sqrt(c) and the small y, and the
 * second at x = sign * sqrt(c) and the large y. */
static uint32_t paths_in_doubt(arena *a, const tracker *t, stream *s, double k, double sign) {
    const double complex parameters[] = {0.7 + 0.3 * I, k * (0.8 - 0.6 * I)};
    double complex roots[2][2];
    for (int path = 0; path < 2; path++) {
        const double complex x = (path ? sign : 1) * csqrt(parameters[0]);
        const double complex large = parameters[1] * (1 + csqrt(1 - 4 * x / parameters[1])) / 2;
        roots[path][0] = x;
        roots[path][1] = path ? large : parameters[1] * x / large;
    }
    tracker_workspace *w = NEW(a, tracker_workspace, 1);
    *w = workspace_create(s, t, 1, 2);
    workspace_set_start(w, parameters, roots, (const double[]){1, 1});
    return rounds_run(w, &(path_policy){.rounds = 1, .precise = true}, w->start, 1).doubtful.count;
}

ARENA_TEST(a_symmetry_that_cancels_digits_hides_no_collision) {
    const lockstep_options options = {.device = LOCKSTEP_DEVICE_CPU, .threads = 1};
    solver_core solver = {.arena = a,
                          .call = a,
                          .model = model_parse(a, SOURCE, strlen(SOURCE), "test.poly", false),
                          .engine = engine_create(a, &options)};
    assert_int_equal(solver_layout(&solver)->images.order, 2);
    device *d = device_choose_cpu(solver.engine, 0, 0);
    const tracker *t = tracker_open(a, d, solver_programs(&solver)->programs);
    stream *s = stream_open(a, d, 0, 1);
    for (int digits = 0; digits <= 20; digits++) {
        assert_int_equal(paths_in_doubt(a, t, s, pow(10, digits), 1), 2);
        assert_int_equal(paths_in_doubt(a, t, s, pow(10, digits), -1), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symmetry_that_cancels_digits_hides_no_collision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
