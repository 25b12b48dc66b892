/* Linkage blocks: their mobility, their match with the equations, and a design's motion. */
#include "runtime/synth/degenerate.h"
#include "runtime/synth/problem.h"
#include "tests/support/harness.h"

#include <math.h>
#include <string.h>

static const char *shipped(const char *name) {
    return lockstep_shipped_text(name, NULL);
}

static const char *replaced(arena *a, const char *source, const char *old, const char *new) {
    const char *at = strstr(source, old);
    assert_non_null(at);
    return arena_format(a, "%.*s%s%s", (int)(at - source), source, new, at + strlen(old));
}

static const model *parse(arena *a, const char *source) {
    return model_parse(a, source, strlen(source), "test.poly", true);
}

static const char slider_crank[] =
    "task 5 positions (input, travel);\n"
    "planar variables O, a;\n"
    "for j in 2..5 {\n"
    "  rotation parameter Q[j] = exp(I*radians(input[j] - input[1]));\n"
    "  real parameter s[j] = (travel[j] - travel[1]) / 10;\n"
    "  equation norm(O + Q[j]*a - s[j]) = norm(O + a);\n"
    "}\n"
    "exclude a = 0;\n"
    "linkage {\n"
    "  frame travel[1], 10;\n"
    "  joints O, A = O + a, B = 0;\n"
    "  slider S = 0 along 2;\n"
    "  ground O, S; link O, A carries input; link A, B;\n"
    "  link B, S carries travel; drivers O, S;\n"
    "  for j in 2..5 { move A at j to O + Q[j]*a; move B at j to s[j]; }\n"
    "}\n";

static const char *refusal(arena *a, const char *source) {
    const model *m = parse(a, source);
    lockstep_error *error = NEW(a, lockstep_error, 1);
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error)) {
        assert_int_equal(error->status, LOCKSTEP_BAD_INPUT);
        return error->message;
    }
    const consistency result = linkage_consistency(a, linkage_compile(a, m));
    arena_done(a);
    assert_true(result.decided);
    return result.fault ? result.fault : "";
}

static void assert_refused(arena *a, const char *source, const char *old, const char *new,
                           const char *expected) {
    const char *message = refusal(a, replaced(a, source, old, new));
    if (!strstr(message, expected))
        fail_msg("'%s' lacks '%s'", message, expected);
}

ARENA_TEST(every_shipped_linkage_matches_its_equations) {
    int count = 0;
    for (int i = 0; lockstep_shipped_name(i); i++) {
        const char *name = lockstep_shipped_name(i);
        if (!strstr(name, ".poly") || !parse(a, shipped(name))->task.positions)
            continue;
        assert_string_equal(refusal(a, shipped(name)), "");
        count++;
    }
    assert_true(count >= 2);
    assert_string_equal(refusal(a, slider_crank), "");
}

ARENA_TEST(a_block_that_does_not_match_is_found_out) {
    const char *fourbar = shipped("fourbar.poly");
    assert_refused(a, fourbar, "link O, A;\n  link C, B;", "link O, B; link C, A;",
                   "does not keep its length");
    assert_refused(a, fourbar, "frame origin, size;", "frame origin, 2*size;", "'x, y' is not met");
    assert_refused(a, fourbar, "angle[j] - angle[1]", "angle[1] - angle[j]", "'angle' is not met");
    assert_refused(a, slider_crank, "along 2", "along 1 + I", "'S' leaves its guide");
    assert_refused(a, slider_crank, "along 2", "along -1", "'travel' is not met");
    assert_refused(a, slider_crank, "link O, A carries input; link A, B;",
                   "link O, A; link A, B carries input;", "'input' is not met");
}

ARENA_TEST(a_block_that_is_no_mechanism_is_refused) {
    const char *fourbar = shipped("fourbar.poly");
    assert_refused(a, fourbar, "link C, B;", "link C, B; link O, B;", "mobility 0");
    assert_refused(a, fourbar, "link C, B;", "joints D = 2; link C, D; link D, B;", "mobility 2");
    assert_refused(a, fourbar, "link C, B;", "joints D = 2; link C, B;", "'D' is on no link");
    assert_refused(a, fourbar, "link C, B;", "", "the driver 'C' is on one link only");
    assert_refused(a, fourbar, "link C, B;", "link C, B; joints D = 2, E = 3; link D, E;",
                   "no chain of joints");
    assert_refused(a, fourbar, "link C, B;", "link C, B; link O, B; joints D = 2; link A, D;",
                   "does not move the whole linkage");
    assert_refused(a, fourbar, "move B at j to P[j] + T[j]*B;", "", "as in 'move B at 2 to ...;'");
    assert_refused(a, slider_crank, "ground O, S;", "ground O;", "must be on two links");
}

ARENA_TEST(angles_are_told_from_lengths) {
    const model *m = parse(a, slider_crank);
    const mechanism *k = linkage_compile(a, m);
    assert_true(k->task->angular[0] && !k->task->angular[1]);
    assert_true(!k->fourbar && k->turn_count == 2 && k->slider_count == 1 && k->loop_count == 1);
    assert_true(linkage_compile(a, parse(a, shipped("fourbar.poly")))->fourbar);
}

/* ---- Degenerate tasks ---- */

static void assert_cause(arena *a, const char *problem, int positions, const double *task,
                         const char *expected) {
    const degeneracy_test *test = degeneracy_test_create(a, parse(a, shipped(problem)), positions);
    const char *cause = degeneracy_cause(a, test, task);
    if (expected ? !cause || !strstr(cause, expected) : cause != NULL)
        fail_msg("%s: '%s' is not '%s'", problem, cause ? cause : "", expected ? expected : "");
}

ARENA_TEST(degenerate_tasks_are_told_from_their_numbers) {
    const double general[] = {0, 0, 0, 20, 1.6, 1.5, 90, 2.3, 3.5};
    const double repeated[] = {0, 0, 0, 20, 1.6, 1.5, -340, 1.6, 1.5};
    const double about_origin[] = {0, 2, 0, 90, 0, 2, 180, -2, 0};
    const double translation[] = {5, 0, 0, 365, 1, 2, 5, 3, 1, 0, 0, 4, 0}; /* and four givens */
    assert_cause(a, "fourbar.poly", 3, general, NULL);
    assert_cause(a, "fourbar.poly", 3, repeated, "position 3 repeats position 2");
    assert_cause(a, "fourbar.poly", 3, about_origin, "turn about one point");
    assert_cause(a, "fourbar.poly", 3, translation, "the same angle");
    assert_cause(a, "fourbar.poly", 2, translation, NULL);
    assert_cause(a, "watt1-motion.poly", 3, translation, NULL);
    assert_cause(a, "fourbar-function.poly", 2, (double[]){10, 20, 370, 20}, "repeats");
    assert_cause(a, "slider-crank-function.poly", 2, (double[]){10, 20, 10, 380}, NULL);
    assert_cause(a, "fourbar-4poses-2points.poly", 3, (double[]){0, 0, 0, 9, 1, 2, NAN, 3, 1},
                 NULL);
    assert_cause(a, "fourbar.poly", 2, (double[]){0, 0, 0, 30, INFINITY, 1}, "not finite");
}

/* ---- Motion ---- */

static lockstep_motion *motion_of(arena *a, const char *source, int positions, const double *task,
                                  const double *row, int driver) {
    lockstep_system *system;
    lockstep_motion *motion;
    const size_t length = strlen(source);
    assert_int_equal(lockstep_system_parse(&system, source, length, "test", NULL), LOCKSTEP_OK);
    const lockstep_status status =
        lockstep_design_motion(system, positions, task, row, driver, 200, &motion, NULL);
    lockstep_system_free(system);
    assert_int_equal(status, LOCKSTEP_OK);
    arena_defer(a, lockstep_free, motion);
    assert_true(motion->closed && motion->samples >= 200 && motion->samples < 400);
    return motion;
}

static double complex joint_at(const lockstep_motion *motion, int sample, int joint) {
    const double *place = motion->places + 2 * (4 * sample + joint);
    return CMPLX(place[0], place[1]);
}

/* A crank-rocker with sides 1, 4, 3 and 4, far from the origin. */
static const double far = 1e5;

static void crank_rocker(double complex *tip, double complex *elbow, double degrees, double side) {
    *tip = cexp(I * degrees * M_PI / 180);
    const double d = cabs(4 - *tip), along = (d * d + 16 - 9) / (2 * d);
    *elbow = *tip + (4 - *tip) / d * CMPLX(along, side * sqrt(16 - along * along));
}

static lockstep_motion *crank_rocker_motion(arena *a, const double *degrees, double last_side,
                                            int driver) {
    double task[9];
    double complex tip, elbow;
    for (int j = 2; j >= 0; j--) {
        crank_rocker(&tip, &elbow, degrees[j], j == 2 ? last_side : 1);
        const double complex traced = tip + (elbow - tip) * CMPLX(0.5, 0.3);
        task[3 * j] = carg(elbow - tip) * 180 / M_PI;
        task[3 * j + 1] = far + creal(traced);
        task[3 * j + 2] = cimag(traced);
    }
    const double row[LOCKSTEP_MOST_COLUMNS] = {
        far, 0, far + creal(tip), cimag(tip), far + creal(elbow), cimag(elbow), far + 4, 0};
    lockstep_motion *motion = motion_of(a, shipped("fourbar.poly"), 3, task, row, driver);
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 3; i++)
            assert_near(motion->pose[3 * motion->positions[j] + i], task[3 * j + (i + 1) % 3],
                        1e-7);
    return motion;
}

ARENA_TEST(a_motion_meets_its_task_in_order) {
    for (int sign = -1; sign <= 1; sign += 2) {
        const double degrees[] = {50, 50 + 70 * sign, 50 + 200 * sign};
        const lockstep_motion *motion = crank_rocker_motion(a, degrees, 1, 0);
        assert_near(motion->input[motion->samples - 1], 360 * sign, 1e-8);
        for (int j = 0; j < 3; j++) {
            assert_near(motion->input[motion->positions[j]], degrees[j] - 50, 1e-6);
            assert_true(motion->misses[j] < 1e-8);
        }
        for (int i = 0; i < motion->samples; i++) {
            double complex tip, elbow;
            crank_rocker(&tip, &elbow, 50 + motion->input[i], 1);
            assert_near(joint_at(motion, i, 2) - far, elbow, 1e-8);
            const double angle = fabs(carg((tip - elbow) / (4 - elbow))) * 180 / M_PI;
            assert_near(motion->transmission[i], fmin(angle, 180 - angle), 1e-4);
            assert_false(motion->dead[i]);
        }
    }
    assert_true(crank_rocker_motion(a, (double[]){50, 90, 130}, -1, 0)->misses[2] > 0.1);
}

ARENA_TEST(dead_points_are_where_crank_and_coupler_line_up) {
    const lockstep_motion *motion = crank_rocker_motion(a, (double[]){50, 90, 130}, 1, 1);
    int count = 0;
    for (int i = 0; i < motion->samples; i++)
        if (motion->dead[i])
            assert_near(cabs(joint_at(motion, i, 2) - far), count++ ? 5 : 3, 1e-8);
    assert_int_equal(count, 2);
    assert_near(motion->input[motion->samples - 1], 0, 1e-8);
}

ARENA_TEST(a_slider_travels_in_the_lengths_of_the_task) {
    double task[6];
    for (int j = 0; j < 3; j++) {
        const double angle = (30 + 50 * j) * M_PI / 180;
        task[2 * j] = 30 + 50 * j;
        task[2 * j + 1] = 10 * cos(angle) + sqrt(900 - pow(10 * sin(angle) - 5, 2));
    }
    const double row[LOCKSTEP_MOST_COLUMNS] = {0, -5, 10 * cos(M_PI / 6), 0, task[1], 0, task[1],
                                               0, 0};
    const lockstep_motion *motion = motion_of(a, slider_crank, 3, task, row, 1);
    assert_null(motion->pose);
    for (int j = 0; j < 3; j++) {
        assert_near(motion->input[motion->positions[j]], task[2 * j + 1] - task[1], 1e-7);
        assert_near(joint_at(motion, motion->positions[j], 3), task[2 * j + 1], 1e-7);
    }
    assert_true(motion->positions[1] < motion->positions[2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shipped_linkage_matches_its_equations),
        cmocka_unit_test(a_block_that_does_not_match_is_found_out),
        cmocka_unit_test(a_block_that_is_no_mechanism_is_refused),
        cmocka_unit_test(angles_are_told_from_lengths),
        cmocka_unit_test(degenerate_tasks_are_told_from_their_numbers),
        cmocka_unit_test(a_motion_meets_its_task_in_order),
        cmocka_unit_test(dead_points_are_where_crank_and_coupler_line_up),
        cmocka_unit_test(a_slider_travels_in_the_lengths_of_the_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
