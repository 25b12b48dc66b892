/* Double-double lanes against MPFR. The kernels' own source is compiled for each set of vector
 * instructions that this CPU has, with the options that fuse products wherever they can. */
#include "compiler/codegen/emit.h"
#include "compiler/homotopy/instance.h"
#include "runtime/device/source.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DRAWS = 400, BITS = 256, OPERANDS = 3, WORDS = 4, MOST_OUTPUTS = 16 };

/* The unit roundoff that the refining kernel assumes. */
static const double ROUNDOFF = 0x1p-100;

/* Both work in the last lane, while the others hold zeros. */
static const char ENTRIES[] = "#define WORD(z, k) LANE(((lane *)(z))[k], LANES - 1)\n"
                              "void run(double *out, const double *in) {\n"
                              "    wide_lane x[3] = {0}, y[16] = {0};\n"
                              "    for (int k = 0; k < 12; k++) WORD(x, k) = in[k];\n"
                              "    generated_test(y, x, 0, 0);\n"
                              "    for (int k = 0; k < 64; k++) out[k] = WORD(y, k);\n"
                              "}\n"
                              "void decimal(double *out, const double *in) {\n"
                              "    lane x = broadcast(0);\n"
                              "    mask rounded = x < 0;\n"
                              "    WORD(&x, 0) = *in;\n"
                              "    const lane_pair found = decimal_of(x, &rounded);\n"
                              "    out[0] = WORD(&found, 1);\n"
                              "    out[1] = LANE(rounded, LANES - 1) != 0;\n"
                              "}\n";

typedef void lane_test(double *out, const double *in);

static lane_test *compile(arena *a, native_module *module, vector_set set, const program *p,
                          const char *entry) {
    text source = {.arena = a};
    text_print(&source, "#define DOUBLE_DOUBLE\n#define LANES %d\n", vector_set_bytes(set) / 8);
    source_paste(&source, "runtime/kernels/lane/decimal.h", &(string_set){.arena = a});
    emit_program(&source, "test", p, arithmetic_of(ARITHMETIC_DOUBLE_DOUBLE));
    text_print(&source, "%s", ENTRIES);
    const char *compiler = native_compiler(a);
    assert_non_null(compiler);
    void *address = native_load(a, module, native_compile(a, compiler, set, source.data), entry);
    lane_test *function;
    memcpy(&function, &address, sizeof address);
    return function;
}

static const program *every_operation(arena *a) {
    graph *g = graph_create(a);
    const node x = graph_input(g, BANK_UNKNOWN, 0), y = graph_input(g, BANK_UNKNOWN, 1);
    const node z = graph_input(g, BANK_UNKNOWN, 2),
               pi = graph_apply(g, OP_PI, NODE_NONE, NODE_NONE);
    node outputs[MOST_OUTPUTS] = {graph_add(g, x, y), graph_sub(g, z, graph_mul(g, x, y)),
                                  graph_mul(g, graph_fraction(g, -1, 3), y), graph_mul(g, pi, z),
                                  graph_mul(g, x, z)};
    int count = 5;
    for (operation op = OP_INV; op <= OP_SIZE; op++)
        outputs[count++] = graph_apply(g, op, x, NODE_NONE);
    return program_build(a, g, outputs, count);
}

static void set_words(mpc_ptr z, const double *words) {
    mpc_set_d_d(z, words[0], words[2], MPC_RNDNN);
    mpfr_add_d(mpc_realref(z), mpc_realref(z), words[1], MPFR_RNDN);
    mpfr_add_d(mpc_imagref(z), mpc_imagref(z), words[3], MPFR_RNDN);
}

static void check_operations(arena *a, lane_test *run, const program *p) {
    random_state r = random_stream(1, "double-double");
    precise_evaluator *exact = precise_create(a, p, BITS);
    mpc_ptr x = precise_vector(a, OPERANDS + 1, BITS), found = x + OPERANDS;
    mpc_ptr expected = precise_vector(a, MOST_OUTPUTS, BITS);
    for (int draw = 0; draw < DRAWS; draw++) {
        double in[OPERANDS][WORDS], out[MOST_OUTPUTS][WORDS];
        for (int i = 0; i < OPERANDS; i++) {
            /* Every other draw is real, which lies on the branch cuts if it is negative. */
            const double complex high = random_complex(&r), low = random_complex(&r) * 0x1p-56;
            const double re = creal(high), im = draw % 2 ? cimag(high) : 0;
            memcpy(in[i], (double[]){re, re * creal(low), im, im * cimag(low)}, sizeof in[i]);
            set_words(x + i, in[i]);
        }
        run(*out, *in);
        evaluate_precise(exact, expected, x, NULL, NULL);
        for (int k = 0; k < p->output_count; k++) {
            set_words(found, out[k]);
            mpc_sub(found, found, expected + k, MPC_RNDNN);
            assert_near(precise_round(found), 0,
                        ROUNDOFF * (1 + cabs(precise_round(expected + k))));
        }
    }
}

ARENA_TEST(every_operation_has_all_its_digits) {
    const program *p = every_operation(a);
    for (vector_set set = VECTORS_PLAIN; set <= native_vectors(); set++) {
        native_module module;
        check_operations(a, compile(a, &module, set, p, "run"), p);
        native_unload(&module);
    }
}

/* Returns whether the lanes came to a decision. */
static bool check_decimal(arena *a, lane_test *decimal, double x) {
    const instance target = {.parameters = &(double complex){x}};
    double out[2];
    decimal(out, &x);
    if (isnan(out[0]))
        return false;
    assert_near(out[0], *instance_low_words(a, &target, 1), ROUNDOFF * fabs(x));
    assert_int_equal(out[1] != 0, exact_parameters_of(a, &target, 1)->any_rounded);
    return true;
}

ARENA_TEST(a_double_stands_for_the_same_decimal_as_on_the_host) {
    static const double usual[] = {0,
                                   1,
                                   0.1,
                                   -0.2,
                                   1.0000000000004,
                                   1e-15,
                                   1e22,
                                   6.022e23,
                                   0.1 + 0.2,
                                   0.9999999999999999,
                                   1.0 / 3,
                                   0x1p-24,
                                   0x1p-30,
                                   999.9999999999999,
                                   1.6991e-30};
    native_module module;
    lane_test *decimal = compile(a, &module, native_vectors(), every_operation(a), "decimal");
    for (size_t k = 0; k < LENGTH(usual); k++)
        assert_true(check_decimal(a, decimal, usual[k]));
    /* The first lies halfway between two doubles, and the second has no room for a low word. */
    assert_false(check_decimal(a, decimal, 1e23) || check_decimal(a, decimal, 1e-300));
    random_state r = random_stream(2, "decimals");
    int decided = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const double x = creal(random_complex(&r)) * pow(10, draw % 100 - 60);
        const char *typed = arena_format(a, "%.*e", draw % 17, x);
        decided += check_decimal(a, decimal, x) + check_decimal(a, decimal, (float)(x * 1e-5)) +
                   check_decimal(a, decimal, strtod(typed, NULL));
    }
    assert_true(decided > 3 * DRAWS * 0.97);
    native_unload(&module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_has_all_its_digits),
        cmocka_unit_test(a_double_stands_for_the_same_decimal_as_on_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
