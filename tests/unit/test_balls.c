/* The kernels' ball arithmetic, and their proofs of roots, against Arb. */
#include "runtime/certify/balls.h"

#include "runtime/api/solver.h"
#include "runtime/certify/lanes.h"
#include "runtime/device/source.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <fenv.h>
#include <string.h>

enum { DRAWS = 20000, BITS = 4096, POINTS = 600, UNKNOWNS = 3 };

/* ---- Single operations ---- */

enum { BALL_SUM, BALL_PRODUCT, BALL_INVERSE, BALL_NARROWED, BALL_OPERATIONS };

/* It works in the last lane, and is compiled with the options that fuse products where they can. */
static const char ENTRY[] =
    "#define WORD(z, k) LANE(((lane *)(z))[k], LANES - 1)\n"
    "void run(double *out, const double *in) {\n"
    "    wide_ball x[2] = {0};\n"
    "    for (int k = 0; k < 10; k++) WORD(x, k) = in[k];\n"
    "    for (int k = 0; k < 2; k++) x[k] = ball_of(normalised(x[k].centre), x[k].radius);\n"
    "    const narrow_ball n = ball_narrowed(x[0]);\n"
    "    wide_ball y[] = {ball_plus(x[0], x[1]), ball_times(x[0], x[1]), ball_inverse(x[0]),\n"
    "                {widened(n.centre), n.radius}};\n"
    "    for (int k = 0; k < 20; k++) out[k] = WORD(y, k);\n"
    "}\n";

typedef void ball_test(stored_ball *out, const stored_ball *in);

static ball_test *compile(arena *a, native_module *module, vector_set set) {
    text source = {.arena = a};
    string_set done = {.arena = a};
    text_print(&source, "#define DOUBLE_DOUBLE\n#define LANES %d\n", vector_set_bytes(set) / 8);
    source_paste(&source, "runtime/kernels/lane/lane.h", &done);
    source_paste(&source, "runtime/kernels/lane/ball.h", &done);
    text_print(&source, "%s", ENTRY);
    const bytes code = native_compile(a, native_compiler(a), set, source.data);
    void *address = native_load(a, module, code, "run");
    ball_test *function;
    memcpy(&function, &address, sizeof address);
    return function;
}

/* Of any size, down to underflow and up to overflow. Half are exact, and the rest of any width. */
static stored_ball draw_ball(random_state *r) {
    const double range = random_bits(r) % 4 ? 8 : 2140;
    const double complex high = random_complex(r) * exp2(range * (random_uniform(r) - 0.5) - 2);
    const double complex low = random_phase(r) * 0x1p-54;
    const double im = random_bits(r) % 4 ? cimag(high) : 0;
    const double radius = random_bits(r) % 2 ? 0 : cabs(high) * exp2(-120 * random_uniform(r));
    return (stored_ball){creal(high), creal(high) * creal(low), im, im * cimag(low), radius};
}

/* The centre, moved by `shift`. */
static void set_point(const arb_library *arb, acb_ptr z, acb_ptr spare, stored_ball b,
                      double complex shift) {
    arb->acb_set_d_d(z, b.re, b.im);
    arb->acb_set_d_d(spare, b.re_low, b.im_low);
    arb->acb_add(z, z, spare, BITS);
    arb->acb_set_d_d(spare, creal(shift), cimag(shift));
    arb->acb_add(z, z, spare, BITS);
}

/* Returns how many of the results were tight, since one that says nothing holds every number. */
static int check_operations(const arb_library *arb, acb_ptr z, ball_test *run, random_state *r) {
    stored_ball in[] = {draw_ball(r), draw_ball(r)}, out[BALL_OPERATIONS];
    /* The high words cancel, in a sum or in the real part of a product. */
    const double sign = random_bits(r) % 2 ? 1 : -1;
    if (random_bits(r) % 4 == 0)
        in[1] = (stored_ball){sign > 0 ? in[0].im : -in[0].re, 0, sign > 0 ? in[0].re : -in[0].im,
                              in[0].im_low / 3, 0};
    run(out, in);
    acb_ptr x = z + BALL_OPERATIONS, y = x + 1, gap = y + 1, spare = gap + 1;
    const double complex corners[] = {1, I, -1, -I};
    set_point(arb, x, spare, in[0], in[0].radius * corners[random_bits(r) % 4]);
    set_point(arb, y, spare, in[1], in[1].radius * corners[random_bits(r) % 4]);
    arb->acb_add(z + BALL_SUM, x, y, BITS);
    arb->acb_mul(z + BALL_PRODUCT, x, y, BITS);
    arb->acb_inv(z + BALL_INVERSE, x, BITS);
    arb->acb_set(z + BALL_NARROWED, x);
    int tight = 0;
    for (int k = 0; k < BALL_OPERATIONS; k++) {
        if (!isfinite(out[k].re + out[k].im + out[k].radius))
            continue;
        set_point(arb, gap, spare, out[k], 0);
        arb->acb_sub(gap, gap, z + k, BITS);
        const disc miss = disc_of_ball(arb, gap);
        assert_true(abs1(miss.centre) + miss.radius <= out[k].radius);
        tight += out[k].radius < 0x1p-90 * hypot(out[k].re, out[k].im);
    }
    return tight;
}

ARENA_TEST(every_result_holds_the_exact_one) {
    const arb_library *arb = arb_open(a);
    arb_use_on_thread(a, arb);
    acb_ptr z = arb_vector(a, arb, BALL_OPERATIONS + 4);
    for (vector_set set = VECTORS_PLAIN; set <= native_vectors(); set++) {
        native_module module;
        ball_test *run = compile(a, &module, set);
        random_state r = random_stream(set, "balls");
        int tight = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            tight += check_operations(arb, z, run, &r);
        assert_true(tight > DRAWS / 2);
        native_unload(&module);
    }
}

/* ---- Proofs ---- */

/* Its roots have x = p +- sqrt(q), y = 1/x and z = u (x + y), and y = 1 is excluded. */
static const char SYSTEM[] = "variables x, y, z; parameters p, q, u;"
                             "equation (x - p)^2 = q, y = 1/x, z = u*(x + y); exclude y = 1;";

/* Pairs of roots at any distance, real or not, in any unit, and points that miss them by any share.
 * Some roots are excluded, and some nearly so. */
static point_batch draw_points(arena *a) {
    random_state r = random_stream(0, "proofs in lanes");
    double complex *parameters = NEW(a, double complex, 3 * POINTS);
    double complex *points = NEW(a, double complex, UNKNOWNS *POINTS);
    for (size_t k = 0; k < POINTS; k++) {
        const double gap = exp2(-(double)(random_bits(&r) % (k % 3 ? 10 : 40)));
        const double p = k % 7 ? 0.5 + random_uniform(&r) : 1 - gap + (double)(k % 2) * 0x1p-40;
        const double q = k % 7 && k % 2 ? -gap * gap : gap * gap;
        const double u = pow(10, 80 * (random_uniform(&r) - 0.5));
        const double complex x = p + csqrt(q);
        memcpy(parameters + 3 * k, (double complex[]){p, q, u}, 3 * sizeof *parameters);
        const double complex root[] = {x, 1 / x, u * (x + 1 / x)};
        const double miss = k % 5 ? 0 : pow(10, -16 * random_uniform(&r));
        for (size_t i = 0; i < UNKNOWNS; i++)
            points[k * UNKNOWNS + i] = root[i] * (1 + miss * random_phase(&r));
    }
    return (point_batch){POINTS, 1, parameters, .values = points, .places = NEW(a, disc, 1)};
}

/* Returns how many points the lanes settled. */
static int check_proofs(solver_core *core, size_t expected_points, int rounding) {
    arena *a = core->call;
    const arb_library *arb = arb_open(a);
    const proof_programs *p = proof_programs_build(a, core->model, solver_family(core), false);
    const point_batch batch = draw_points(a);
    lockstep_certificate *found = NEW(a, lockstep_certificate, POINTS);
    float *reaches = NEW(a, float, POINTS);
    const lane_prover *lanes = lane_prover_create(a, core->engine, arb, p, 3, expected_points);
    fesetround(rounding);
    lane_prover_run(a, lanes, &batch, found, reaches, 1);
    fesetround(FE_TONEAREST);
    prover *exact = prover_create(a, arb, p, true);
    int settled = 0;
    for (size_t k = 0; k < POINTS; k++) {
        if (found[k].proof != LOCKSTEP_PROOF_CERTIFIED)
            continue;
        settled++;
        disc offsets[UNKNOWNS];
        const double complex *point = batch.values + k * UNKNOWNS;
        batch_set_instance(a, &batch, k, 3, exact);
        const lockstep_certificate truth = prover_run(exact, point, offsets, batch.places);
        assert_int_equal(truth.proof, LOCKSTEP_PROOF_CERTIFIED);
        assert_int_equal(truth.real, found[k].real);
        for (int i = 0; i < UNKNOWNS; i++)
            assert_true(abs1(offsets[i].centre) - offsets[i].radius <= reaches[k] * abs1(point[i]));
    }
    return settled;
}

static int settled_with(size_t expected_points, int rounding) {
    lockstep_system *system;
    lockstep_solver *solver;
    assert_int_equal(lockstep_system_parse(&system, SYSTEM, strlen(SYSTEM), "test", NULL),
                     LOCKSTEP_OK);
    assert_int_equal(lockstep_solver_create(&solver, system, &(lockstep_options){0}, NULL),
                     LOCKSTEP_OK);
    volatile int settled = 0;
    public_call call = {0};
    if (CALL_TRY(&call))
        settled = check_proofs(call_solver(&call, solver), expected_points, rounding);
    assert_int_equal(call_end(&call, NULL), LOCKSTEP_OK);
    lockstep_solver_free(solver);
    lockstep_system_free(system);
    return settled;
}

/* So many points would repay a GPU, so that takes them if there is one. */
static void arb_confirms_what_the_lanes_prove(void **unused) {
    (void)unused;
    assert_in_range(settled_with(0, FE_TONEAREST), POINTS / 2, POINTS - 1);
    assert_in_range(settled_with(SIZE_MAX, FE_TONEAREST), POINTS / 2, POINTS - 1);
}

static void lanes_prove_nothing_in_another_rounding_mode(void **unused) {
    (void)unused;
    assert_int_equal(settled_with(0, FE_UPWARD), 0);
    assert_int_equal(settled_with(0, FE_TOWARDZERO), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_holds_the_exact_one),
        cmocka_unit_test(arb_confirms_what_the_lanes_prove),
        cmocka_unit_test(lanes_prove_nothing_in_another_rounding_mode)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
