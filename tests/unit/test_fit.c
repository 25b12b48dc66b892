/* The fit's generated gradients agree with differences, and its kernels compile for a GPU. */
#include "compiler/codegen/evaluate.h"
#include "runtime/design/search.h"
#include "runtime/device/cuda.h"
#include "runtime/device/source.h"
#include "runtime/kernels/design/names.h"
#include "runtime/kernels/design/trials.h"
#include "tests/support/harness.h"

enum { OUTPUTS = 2 + 2 * TRIAL_MOST_DIMENSIONS, SIX_BAR_STRIDE = 7, EIGHT_BAR_STRIDE = 1999 };

/* The driver's angle is small, so that any linkage gets there. The bounds are tight, so that some
 * limits hold and some do not. */
static const double INPUT = 1e-4, NUDGE = 1e-6, TIGHT[BOUNDS] = {0.8, 1, 2};

static void run(arena *a, const contender *c, int which, double complex *out,
                const double complex *dimensions, double input) {
    const mechanism *k = c->mechanism;
    const program *const *programs = c->specs[1].model.programs;
    double complex q[TRIAL_MOST_COORDINATES] = {cexp(I * input)};
    double complex *work = NEW(
        a, double complex, programs[PROGRAM_newton]->slot_count + programs[which]->slot_count + 1);
    for (int i = 1; i < k->turn_count; i++)
        q[i] = 1;
    for (int step = 0; step < 6; step++) {
        evaluate_double(programs[PROGRAM_newton], out, q, dimensions, TIGHT, work);
        for (int i = 1; i < k->coordinate_count; i++)
            q[i] = i < k->turn_count ? q[i] * cexp(I * out[i - 1]) : q[i] + out[i - 1];
    }
    evaluate_double(programs[which], out, q, dimensions, TIGHT, work);
}

/* The slope of a program's first output as dimension d moves along `way`, or with -1 the driver. */
static double complex difference(arena *a, const contender *c, int which,
                                 double complex *dimensions, int d, double complex way) {
    double complex out[OUTPUTS], slope = 0, *moved = COPY(a, dimensions, c->dimensions);
    static const double stencil[] = {1, -8, 0, 8, -1}; /* of the fourth order */
    for (int side = -2; side <= 2; side++) {
        if (d >= 0)
            moved[d] = dimensions[d] + side * NUDGE * way;
        run(a, c, which, out, moved, INPUT + (d < 0 ? side * NUDGE : 0));
        slope += stencil[side + 2] * out[0] / (12 * NUDGE);
    }
    return slope;
}

static void assert_slope(double complex generated, double complex by_difference) {
    assert_near(generated, by_difference, 1e-5 * (1 + cabs(by_difference)));
}

/* Differences mean little there. */
static bool is_near_dead_point(arena *a, const contender *c, const double complex *dimensions) {
    double complex gauges[OUTPUTS];
    run(a, c, PROGRAM_gauges, gauges, dimensions, 0);
    bool near = false;
    for (int g = 0; g < c->specs[1].model.shapes[SHAPE_GROUPS]; g++)
        near |= cabs(gauges[3 + g]) < 0.2;
    return near;
}

static void check_gradients(arena *a, const contender *c, random_state *random) {
    double complex z[TRIAL_MOST_DIMENSIONS], point[OUTPUTS], turn[OUTPUTS], slopes[OUTPUTS],
        shape[OUTPUTS];
    do {
        for (int d = 0; d < c->dimensions; d++)
            z[d] = random_complex(random);
    } while (is_near_dead_point(a, c, z));
    run(a, c, PROGRAM_point, point, z, INPUT);
    run(a, c, PROGRAM_turn, turn, z, INPUT);
    run(a, c, PROGRAM_slopes, slopes, z, INPUT);
    run(a, c, PROGRAM_shape, shape, z, INPUT);
    assert_slope(point[1], difference(a, c, PROGRAM_point, z, -1, 0));
    assert_slope(I * turn[0] * turn[1], difference(a, c, PROGRAM_turn, z, -1, 0));
    assert_slope(2 * slopes[0], difference(a, c, PROGRAM_gauges, z, -1, 0));
    for (int d = 0; d < c->dimensions; d++) {
        const double complex way = random_phase(random), back = conj(way);
        assert_slope(CMPLX(creal(back * point[2 + d]), creal(back * point[2 + c->dimensions + d])),
                     difference(a, c, PROGRAM_point, z, d, way));
        assert_slope(I * turn[0] * creal(back * turn[2 + d]),
                     difference(a, c, PROGRAM_turn, z, d, way));
        assert_slope(2 * creal(back * slopes[1 + d]), difference(a, c, PROGRAM_gauges, z, d, way));
        assert_slope(2 * creal(back * shape[1 + d]), difference(a, c, PROGRAM_shape, z, d, way));
    }
}

ARENA_TEST(test_gradients) {
    int count;
    const atlas_entry *all =
        atlas_list(a, LOCKSTEP_TASK_PATH, ATLAS_MOST_LINKS, ATLAS_MOST_SLIDERS, &count);
    random_state random = random_stream(0, "gradients");
    for (int i = 0; i < count; i += all[i].links == 4   ? 1
                                    : all[i].links == 6 ? SIX_BAR_STRIDE
                                                        : EIGHT_BAR_STRIDE) {
        if (all[i].joints[0][1] != ATLAS_PIN)
            continue;
        arena *scratch = arena_child(a);
        const contender c = contender_create(scratch, &all[i], LOCKSTEP_TASK_PATH);
        check_gradients(scratch, &c, &random);
        arena_free(scratch);
    }
}

ARENA_TEST(test_kernels_compile_for_a_gpu) {
    const char *why;
    const nvrtc *compiler = nvrtc_open(a, 0, 90, &why);
    if (!compiler)
        skip();
    int count;
    const atlas_entry *fourbar = atlas_list(a, LOCKSTEP_TASK_PATH, 4, 0, &count);
    const contender c = contender_create(a, fourbar, LOCKSTEP_TASK_POSES);
    for (size_t i = 0; i < LENGTH(c.specs); i++) {
        const bytes code = nvrtc_compile(a, compiler, kernel_source(a, &c.specs[i], 1), 90, NULL);
        assert_memory_equal(code.data, "\177ELF", 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_gradients),
                                       cmocka_unit_test(test_kernels_compile_for_a_gpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
