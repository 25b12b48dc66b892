/* The tracer, against the four-bar's closed form and against linkages assembled dyad by dyad. */
#include "runtime/kernels/lane/interpret.h"
#include "runtime/synth/problem.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include "runtime/kernels/linkage/fourbar.h"
#include "runtime/kernels/linkage/tracer.h"

#include <string.h>

typedef double complex planar_point;

/* Only the block's topology matters: a test supplies the dimensions and the poses. */
static kernel_model *machine_of(arena *a, const char *block, int positions) {
    const char *source = arena_format(a,
                                      "task 5 positions (x); variables u; equation u = 1;"
                                      "let O = 0, A = 1, B = 2, C = 3, D = 4, E = 5, F = 6;"
                                      "linkage { %s }",
                                      block);
    mechanism *k = linkage_topology(a, model_parse(a, source, strlen(source), "test.poly", false));
    assert_int_equal(k->mobility, 1);
    linkage_build_loops(a, k);
    kernel_spec *spec = NEW(a, kernel_spec, 1);
    describe_motion(spec, k, positions);
    return &spec->model;
}

static complex_lane number_of(planar_point z) {
    return complex_of(creal(z), cimag(z));
}

static void set_up(const kernel_model *m, design *d, const planar_point *dimensions) {
    *d = (design){.unit = {1, 0}, .uncertainty = design_uncertainty(0)};
    complex_lane copy[MOST_DIMENSIONS] = {0};
    memcpy(copy, dimensions, (size_t)SHAPE(DIMENSIONS) * sizeof *copy);
    design_set_dimensions(m, d, copy);
}

/* Where circles about p and q meet, on one side of pq; NaN if they do not. */
static planar_point meet(planar_point p, double r, planar_point q, double s, double side) {
    const double d = cabs(q - p), along = (d * d + r * r - s * s) / (2 * d);
    return p + (q - p) / d * CMPLX(along, side * sqrt(r * r - along * along));
}

static double side_of(planar_point p, planar_point q, planar_point z) {
    return cimag((z - p) / (q - p)) > 0 ? 1 : -1;
}

static double sine_at(planar_point corner, planar_point p, planar_point q) {
    return fabs(sin(carg((p - corner) / (q - corner))));
}

static double between(random_state *r, double low, double high) {
    return low + (high - low) * random_uniform(r);
}

/* ---- Four-bars ---- */

static const char fourbar[] = "joints O, A, B, C; ground O, C; link O, A; link A, B; link C, B;"
                              "drivers O, C;";

/* With positions that are mostly near each other and on one side, so that every verdict is common.
 */
static bool random_fourbar(const kernel_model *m, design *d, random_state *r,
                           const double *lengths) {
    *d = (design){0};
    const planar_point ground = lengths[3] * random_phase(r);
    const double stride = between(r, -1.5, 1.5), disorder = random_uniform(r) < 0.3 ? 3 : 0.4;
    double angle = between(r, 0, 2 * M_PI), side = 1;
    planar_point first[4] = {0};
    for (int j = 0; j < SHAPE(POSITIONS); j++) {
        const planar_point tip = lengths[0] * cexp(I * angle);
        const planar_point elbow = meet(tip, lengths[1], ground, lengths[2], side);
        if (isnan(creal(elbow)))
            return false;
        if (j == 0) {
            memcpy(first, (planar_point[]){0, tip, elbow, ground}, sizeof first);
            set_up(m, d, first);
        }
        d->poses[j][0] = number_of(tip / first[1]);
        d->poses[j][1] = number_of((elbow - tip) / (first[2] - first[1]));
        d->poses[j][2] = number_of((elbow - ground) / (first[2] - ground));
        angle += stride * (1 + between(r, -disorder, disorder));
        side = random_uniform(r) < 0.1 ? -side : side;
    }
    return true;
}

static void hold_against_closed_form(const kernel_model *m, const design *d, int *seen) {
    for (int driver = 0; driver < 2; driver++) {
        const verdict exact = fourbar_verdict(m, d, driver), traced = tracer_verdict(m, d, driver);
        assert_int_equal(traced.defect, exact.defect);
        assert_int_equal(traced.dead_points, exact.dead_points);
        assert_near(traced.sine, exact.sine, 1e-6);
        assert_near(traced.stroke, exact.stroke, 1e-4);
        seen[exact.defect]++;
    }
}

ARENA_TEST(fourbars_agree_with_the_closed_form) {
    random_state r = random_stream(1, "four-bars");
    int seen[DEFECT_COUNT] = {0};
    for (int positions = 2; positions <= 5; positions++) {
        const kernel_model *m = machine_of(a, fourbar, positions);
        for (int made = 0; made < 500;) {
            /* Every other one has links of very different lengths. */
            const double range = made % 2 ? 1 : 5;
            double lengths[4];
            for (int i = 0; i < 4; i++)
                lengths[i] = exp(between(&r, -range, range));
            design d;
            if (!random_fourbar(m, &d, &r, lengths))
                continue;
            hold_against_closed_form(m, &d, seen);
            made++;
        }
    }
    for (int defect = DEFECT_NONE; defect <= DEFECT_CIRCUIT; defect++)
        assert_true(seen[defect] > 100);
}

ARENA_TEST(circuits_that_nearly_touch_are_kept_apart) {
    random_state r = random_stream(2, "change points");
    const kernel_model *m = machine_of(a, fourbar, 4);
    int seen[DEFECT_COUNT] = {0};
    for (int made = 0; made < 200;) {
        double lengths[4] = {between(&r, 1, 3), between(&r, 1, 3), between(&r, 1, 3)};
        const double gap = pow(10, between(&r, -8, -2)) * (made % 2 ? 1 : -1);
        lengths[3] = lengths[1] + lengths[2] - lengths[0] + gap;
        if (made % 4 < 2)
            lengths[3] = fabs(lengths[0] + lengths[1] - lengths[2]) + gap;
        design d;
        if (lengths[3] < 0.1 || !random_fourbar(m, &d, &r, lengths))
            continue;
        hold_against_closed_form(m, &d, seen);
        made++;
    }
    assert_true(seen[DEFECT_CIRCUIT] > 20 && seen[DEFECT_NONE] > 20);
}

ARENA_TEST(a_change_point_is_marginal) {
    random_state r = random_stream(3, "marginal");
    const kernel_model *m = machine_of(a, fourbar, 3);
    const double lengths[][4] = {{1, 3, 1, 3}, {1, 2.5, 2.5, 4}, {1, 2, 2, 1}};
    for (int made = 0; made < 30;) {
        design d;
        if (!random_fourbar(m, &d, &r, lengths[made % 3]))
            continue;
        assert_int_equal(fourbar_verdict(m, &d, 0).defect, DEFECT_MARGINAL);
        assert_int_equal(tracer_verdict(m, &d, 0).defect, DEFECT_MARGINAL);
        made++;
    }
}

/* ---- Six-bars: a crank-rocker OABC, and a dyad DEF hung from its follower or its coupler ---- */

enum { O, A, B, C, D, E, F, SIXBAR_JOINTS, SWEEP = 3600 };

static void assemble(planar_point *z, const planar_point *first, bool watt, double turn,
                     double flip) {
    memcpy(z, first, SIXBAR_JOINTS * sizeof *z);
    z[A] = first[A] * cexp(I * turn);
    z[B] = meet(z[A], cabs(first[B] - first[A]), z[C], cabs(first[B] - z[C]),
                side_of(first[A], z[C], first[B]));
    const int base = watt ? C : A;
    z[D] = z[base] + (z[B] - z[base]) * (first[D] - first[base]) / (first[B] - first[base]);
    z[E] = meet(z[D], cabs(first[E] - first[D]), z[F], cabs(first[E] - z[F]),
                flip * side_of(first[D], z[F], first[E]));
}

static void set_pose(complex_lane *pose, const planar_point *first, bool watt, double turn,
                     double flip) {
    static const int links[][2] = {{O, A}, {A, B}, {C, B}, {D, E}, {F, E}};
    planar_point z[SIXBAR_JOINTS];
    assemble(z, first, watt, turn, flip);
    for (int l = 0; l < 5; l++) {
        const int from = links[l][0], to = links[l][1];
        pose[l] = number_of((z[to] - z[from]) / (first[to] - first[from]));
    }
}

typedef struct crank_sweep {
    bool turns;
    double least_sine;            /* with the crank driving, over the stroke */
    int reversals, in_the_stroke; /* of the last link */
} crank_sweep;

static crank_sweep sweep_crank(const planar_point *first, bool watt, int stroke) {
    crank_sweep s = {true, 1, 0, 0};
    planar_point z[SIXBAR_JOINTS], last = first[E];
    double rate = 0;
    for (int i = 0; i <= SWEEP + 1 && s.turns; i++) {
        assemble(z, first, watt, 2 * M_PI * i / SWEEP, 1);
        const double sine = fmin(sine_at(z[B], z[A], z[C]), sine_at(z[E], z[D], z[F]));
        s.turns = !isnan(creal(z[E])) && sine > 0.05;
        s.least_sine = i <= stroke ? fmin(s.least_sine, sine) : s.least_sine;
        const double now = carg((z[E] - z[F]) / (last - z[F]));
        s.reversals += i > 1 && now * rate < 0;
        s.in_the_stroke += i > 1 && now * rate < 0 && i <= stroke;
        rate = now;
        last = z[E];
    }
    return s;
}

static const kernel_model *sixbar_machine(arena *a, bool watt) {
    const char *block =
        arena_format(a,
                     "joints O, A, B, C, D, E, F; ground O, C, F; link O, A;"
                     "link A, B%s; link C, B%s; link D, E; link F, E; drivers O, F;",
                     watt ? "" : ", D", watt ? ", D" : "");
    return machine_of(a, block, 4);
}

static void random_sixbar(planar_point *first, random_state *r) {
    first[O] = 0;
    first[A] = 0.4 * random_complex(r);
    for (int j = B; j <= F; j++)
        first[j] = 2 * random_complex(r);
}

static void check_sixbars(arena *a, bool watt) {
    const kernel_model *m = sixbar_machine(a, watt);
    random_state r = random_stream(4, "six-bars");
    int branches = 0;
    for (int made = 0; made < 40;) {
        planar_point first[SIXBAR_JOINTS];
        random_sixbar(first, &r);
        const int stroke = 300 + (int)(random_bits(&r) % 2400);
        const crank_sweep s = sweep_crank(first, watt, stroke);
        if (!s.turns)
            continue;
        design d;
        set_up(m, &d, first);
        const double third = 2 * M_PI * stroke / SWEEP / 3;
        for (int j = 0; j < 4; j++)
            set_pose(d.poses[j], first, watt, j * third, 1);
        const verdict crank = tracer_verdict(m, &d, 0), last = tracer_verdict(m, &d, 1);
        assert_int_equal(crank.defect, DEFECT_NONE);
        assert_int_equal(crank.dead_points, 0);
        assert_near(crank.stroke, 360.0 * stroke / SWEEP, 1e-6);
        assert_near(crank.sine, s.least_sine, 2e-5);
        assert_int_equal(last.dead_points, s.reversals);
        assert_true(last.defect == DEFECT_NONE ? s.in_the_stroke == 0 : s.in_the_stroke > 0);
        branches += last.defect == DEFECT_BRANCH;

        set_pose(d.poses[2], first, watt, third / 2, 1);
        assert_int_equal(tracer_verdict(m, &d, 0).defect, DEFECT_ORDER);
        set_pose(d.poses[2], first, watt, 2 * third, -1);
        assert_int_equal(tracer_verdict(m, &d, 0).defect, DEFECT_CIRCUIT);
        made++;
    }
    assert_true(branches > 5);
}

ARENA_TEST(watt_sixbars_agree_with_a_sweep) {
    check_sixbars(a, true);
}

/* Driven from its last link, it cannot be taken apart into dyads. */
ARENA_TEST(stephenson_sixbars_agree_with_a_sweep) {
    check_sixbars(a, false);
}

/* Numbers the crank's ranges over which the second dyad closes, from 1 at the first position, with
 * 0 between them. False unless the first dyad always closes and the second does not. */
static bool find_ranges(int *range, const planar_point *first, bool watt) {
    int count = 1;
    for (int i = 0; i < SWEEP; i++) {
        planar_point z[SIXBAR_JOINTS];
        assemble(z, first, watt, 2 * M_PI * i / SWEEP, 1);
        if (!(sine_at(z[B], z[A], z[C]) > 0.05))
            return false;
        count += i > 0 && !isnan(creal(z[E])) && !range[i - 1];
        range[i] = isnan(creal(z[E])) ? 0 : count;
    }
    for (int i = SWEEP - 1; i > 0 && range[i]; i--)
        range[i] = 1;
    return count > 1;
}

/* Each range is a circuit, whose two branches are the two ways to close the dyad. */
ARENA_TEST(sixbars_with_several_circuits) {
    random_state r = random_stream(5, "circuits");
    const kernel_model *machines[] = {sixbar_machine(a, false), sixbar_machine(a, true)};
    int seen[DEFECT_COUNT] = {0}, range[SWEEP];
    for (int made = 0; made < 200;) {
        const bool watt = made % 2;
        planar_point first[SIXBAR_JOINTS];
        random_sixbar(first, &r);
        if (!find_ranges(range, first, watt))
            continue;
        design d;
        set_up(machines[watt], &d, first);
        int expected = DEFECT_ORDER;
        for (int j = 0; j < 4; j++) {
            int at = 0;
            while (j > 0 && (at == 0 || !range[at]))
                at = (int)(random_bits(&r) % SWEEP);
            const bool flipped = j > 0 && random_uniform(&r) < 0.2;
            set_pose(d.poses[j], first, watt, 2 * M_PI * at / SWEEP, flipped ? -1 : 1);
            const int own = range[at] > 1 ? DEFECT_CIRCUIT : flipped ? DEFECT_BRANCH : DEFECT_ORDER;
            expected = own > expected ? own : expected;
        }
        const verdict v = tracer_verdict(machines[watt], &d, 0);
        assert_int_equal(v.defect == DEFECT_NONE ? DEFECT_ORDER : v.defect, expected);
        assert_int_equal(v.dead_points, 2);
        assert_int_equal(tracer_verdict(machines[watt], &d, 1).defect == DEFECT_CIRCUIT,
                         expected == DEFECT_CIRCUIT);
        seen[expected]++;
        made++;
    }
    assert_true(seen[DEFECT_ORDER] > 10 && seen[DEFECT_BRANCH] > 10 && seen[DEFECT_CIRCUIT] > 10);
}

/* Three links share the pin B, and D is a mere point. */
ARENA_TEST(a_pin_may_join_three_links) {
    const kernel_model *plain = sixbar_machine(a, true);
    const kernel_model *shared =
        machine_of(a,
                   "joints O, A, B, C, D, E, F; ground O, C, F; link O, A;"
                   "link A, B; link C, B, D; link B, E; link F, E; drivers O;",
                   4);
    random_state r = random_stream(6, "pins");
    for (int made = 0; made < 10;) {
        planar_point first[SIXBAR_JOINTS];
        random_sixbar(first, &r);
        first[D] = first[B];
        const crank_sweep s = sweep_crank(first, true, SWEEP / 2);
        if (!s.turns)
            continue;
        design d;
        set_up(plain, &d, first);
        for (int j = 0; j < 4; j++)
            set_pose(d.poses[j], first, true, j * M_PI / 3, 1);
        const verdict v = tracer_verdict(shared, &d, 0);
        assert_int_equal(v.defect, DEFECT_NONE);
        assert_near(v.sine, s.least_sine, 2e-5);
        made++;
    }
}

/* ---- Sliders ---- */

/* A crank of 1 and a rod of 3, with the slider half a unit above the crank's pivot. */
static double piston(double angle, double side) {
    return cos(angle) + side * sqrt(9 - pow(0.5 - sin(angle), 2));
}

static void slider_crank(const kernel_model *m, design *d, const double *degrees,
                         double last_side) {
    const planar_point tip = cexp(I * degrees[0] / DEGREES);
    const planar_point pin = CMPLX(piston(degrees[0] / DEGREES, 1), 0.5);
    set_up(m, d, (planar_point[]){0, tip, pin, pin, 1});
    for (int j = 0; j < 3; j++) {
        const double angle = degrees[j] / DEGREES;
        const planar_point now = CMPLX(piston(angle, j == 2 ? last_side : 1), 0.5);
        d->poses[j][0] = number_of(cexp(I * angle) / tip);
        d->poses[j][1] = number_of((now - cexp(I * angle)) / (pin - tip));
        d->poses[j][2] = number_of((now - pin) / d->size);
    }
}

ARENA_TEST(a_slider_crank_is_driven_from_either_end) {
    const kernel_model *m =
        machine_of(a,
                   "joints O, A, B; slider S = B along 1; ground O, S; link O, A;"
                   "link A, B; link B, S; drivers O, S;",
                   3);
    design d;
    slider_crank(m, &d, (double[]){-40, -100, -130}, 1);
    const verdict crank = tracer_verdict(m, &d, 0), slider = tracer_verdict(m, &d, 1);
    assert_true(crank.defect == DEFECT_NONE && crank.dead_points == 0);
    assert_near(crank.stroke, -90, 1e-8);
    assert_near(crank.sine, sqrt(1 - 1.5 * 1.5 / 9), 1e-8);
    assert_true(slider.defect == DEFECT_NONE && slider.dead_points == 2);
    assert_near(slider.stroke, piston(-130 / DEGREES, 1) - piston(-40 / DEGREES, 1), 1e-8);

    slider_crank(m, &d, (double[]){-40, 40, 100}, 1);
    assert_int_equal(tracer_verdict(m, &d, 0).defect, DEFECT_NONE);
    assert_int_equal(tracer_verdict(m, &d, 1).defect, DEFECT_BRANCH);
    slider_crank(m, &d, (double[]){-40, 40, 100}, -1);
    assert_int_equal(tracer_verdict(m, &d, 0).defect, DEFECT_CIRCUIT);
}

/* A slotted arm about O pushes a pin along the line x = 1, to tan(angle). */
static verdict tangent_verdict(const kernel_model *m, const double *degrees) {
    const planar_point arm = cexp(I * degrees[0] / DEGREES), pin = arm / creal(arm);
    design d;
    set_up(m, &d, (planar_point[]){0, pin, pin, pin, arm, I});
    for (int j = 0; j < 3; j++) {
        const planar_point now = cexp(I * degrees[j] / DEGREES);
        d.poses[j][0] = number_of(now / arm);
        d.poses[j][1] = number_of((1 / creal(now) - 1 / creal(arm)) / d.size);
        d.poses[j][2] = number_of((cimag(now) / creal(now) - cimag(pin)) / d.size);
    }
    return tracer_verdict(m, &d, 0);
}

ARENA_TEST(a_circuit_may_run_off_along_a_slider) {
    const kernel_model *m = machine_of(a,
                                       "joints O, A; slider R = A along 1; slider S = A along I;"
                                       "ground O, S; link O, R; link R, A; link A, S; drivers O;",
                                       3);
    for (int sign = -1; sign <= 1; sign += 2) {
        const verdict v = tangent_verdict(m, (double[]){-20 * sign, 10 * sign, 60 * sign});
        assert_true(v.defect == DEFECT_NONE && v.dead_points == 0);
        assert_near(v.stroke, 80 * sign, 1e-8);
        assert_near(v.sine, 0.5, 1e-8);
    }
    assert_int_equal(tangent_verdict(m, (double[]){0, 40, -30}).defect, DEFECT_ORDER);
    assert_int_equal(tangent_verdict(m, (double[]){0, 40, 130}).defect, DEFECT_CIRCUIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fourbars_agree_with_the_closed_form),
        cmocka_unit_test(circuits_that_nearly_touch_are_kept_apart),
        cmocka_unit_test(a_change_point_is_marginal),
        cmocka_unit_test(watt_sixbars_agree_with_a_sweep),
        cmocka_unit_test(stephenson_sixbars_agree_with_a_sweep),
        cmocka_unit_test(sixbars_with_several_circuits),
        cmocka_unit_test(a_pin_may_join_three_links),
        cmocka_unit_test(a_slider_crank_is_driven_from_either_end),
        cmocka_unit_test(a_circuit_may_run_off_along_a_slider),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
