/* The emitter, given an arithmetic that the library lacks. Its lanes are structures that hold 240
 * bits, so the code compiles only if every operation and constant follows the description, and it
 * is right to 200 bits only if the constants come from the exact rationals. */
#include "compiler/codegen/emit.h"
#include "runtime/device/native.h"
#include "tests/support/exact.h"
#include "tests/support/harness.h"

#include <math.h>
#include <mpfr.h>
#include <string.h>

enum { WORKING_BITS = 240, CHECKED_BITS = 200, MOST_VALUES = 1000, UNKNOWNS = 2, EQUATIONS = 2 };

static const arithmetic FOUR_WORDS = {.name = "four words",
                                      .add = {"on->add(", ", ", ")"},
                                      .subtract = {"on->subtract(", ", ", ")"},
                                      .multiply = {"on->multiply(", ", ", ")"},
                                      .negate = {"on->negate(", "", ")"},
                                      .constant_words = 4,
                                      .constant = {"on->constant(", ", ", ")"}};

/* The compiled code and this test share these types. */
#define SHARED_TYPES                                           \
    typedef struct wide_lane {                                 \
        void *value;                                           \
    } wide_lane;                                               \
    typedef struct wide_number {                               \
        wide_lane re, im;                                      \
    } wide_number;                                             \
    typedef struct wide_operations {                           \
        wide_lane (*add)(wide_lane, wide_lane);                \
        wide_lane (*subtract)(wide_lane, wide_lane);           \
        wide_lane (*multiply)(wide_lane, wide_lane);           \
        wide_lane (*negate)(wide_lane);                        \
        wide_lane (*constant)(double, double, double, double); \
    } wide_operations;
SHARED_TYPES
#define QUOTED(...) #__VA_ARGS__
#define TEXT_OF(...) QUOTED(__VA_ARGS__)

static const char PRELUDE[] =
    TEXT_OF(SHARED_TYPES) "\n#define DEVICE\n"
                          "typedef wide_lane lane;\n"
                          "typedef wide_number complex_lane;\n"
                          "const wide_operations *on;\n"
                          "#define complex_of(re, im) (complex_lane){re, im}\n";

static mpfr_t values[MOST_VALUES];
static int value_count;

static wide_lane fresh(void) {
    assert_true(value_count < MOST_VALUES);
    mpfr_init2(values[value_count], WORKING_BITS);
    return (wide_lane){values[value_count++]};
}

#define BINARY(name, function)                               \
    static wide_lane name(wide_lane x, wide_lane y) {        \
        const wide_lane result = fresh();                    \
        function(result.value, x.value, y.value, MPFR_RNDN); \
        return result;                                       \
    }
BINARY(wide_add, mpfr_add)
BINARY(wide_subtract, mpfr_sub)
BINARY(wide_multiply, mpfr_mul)

static wide_lane wide_negate(wide_lane x) {
    const wide_lane result = fresh();
    (mpfr_neg)(result.value, x.value, MPFR_RNDN);
    return result;
}

static wide_lane wide_constant(double first, double second, double third, double fourth) {
    const wide_lane result = fresh();
    mpfr_set_d(result.value, first, MPFR_RNDN);
    mpfr_add_d(result.value, result.value, second, MPFR_RNDN);
    mpfr_add_d(result.value, result.value, third, MPFR_RNDN);
    mpfr_add_d(result.value, result.value, fourth, MPFR_RNDN);
    return result;
}

static wide_lane wide_rational(const mpq_t exact) {
    const wide_lane result = fresh();
    mpfr_set_q(result.value, exact, MPFR_RNDN);
    return result;
}

static void assert_close(wide_lane actual, wide_lane expected) {
    const double gap = mpfr_get_d(wide_subtract(actual, expected).value, MPFR_RNDN);
    assert_near(gap, 0, ldexp(1, -CHECKED_BITS));
}

static void run_emitted(arena *a, wide_number *out, const program *p, const wide_number *x) {
    static const wide_operations operations = {wide_add, wide_subtract, wide_multiply, wide_negate,
                                               wide_constant};
    text source = {.arena = a};
    text_print(&source, "%s", PRELUDE);
    emit_program(&source, "test", p, &FOUR_WORDS);
    text_print(
        &source,
        "void run(const wide_operations *given, complex_lane *out, const complex_lane *x) {\n"
        "    on = given;\n    generated_test(out, x, 0, 0);\n}\n");
    const char *compiler = native_compiler(a);
    assert_non_null(compiler);
    native_module module;
    void *address =
        native_load(a, &module, native_compile(a, compiler, VECTORS_PLAIN, source.data), "run");
    void (*run)(const wide_operations *, wide_number *, const wide_number *);
    memcpy(&run, &address, sizeof address);
    run(&operations, out, x);
    native_unload(&module);
}

static int release_values(void **state) {
    (void)state;
    while (value_count)
        mpfr_clear(values[--value_count]);
    return 0;
}

ARENA_TEST(another_arithmetic_agrees_with_exact_rationals) {
    graph *g = graph_create(a);
    const node x = graph_input(g, BANK_UNKNOWN, 0), y = graph_input(g, BANK_UNKNOWN, 1);
    const node third = graph_fraction(g, 1, 3);
    const node twisted =
        graph_add(g, graph_fraction(g, -2, 7), graph_mul(g, third, graph_double(g, I)));
    const node cubic =
        graph_sub(g, graph_mul(g, twisted, graph_power(g, x, 3)), graph_mul(g, third, y));
    const node outputs[EQUATIONS] = {graph_add(g, cubic, graph_fraction(g, 1, 10)),
                                     graph_neg(g, graph_mul(g, cubic, graph_sub(g, x, y)))};
    const program *p = program_build(a, g, outputs, EQUATIONS);

    random_state r = random_stream(1, "emit");
    const rational *point = exact_random(a, &r, UNKNOWNS, false);
    wide_number in[UNKNOWNS], out[EQUATIONS];
    for (int i = 0; i < UNKNOWNS; i++)
        in[i] = (wide_number){wide_rational(point[i].re), wide_rational(point[i].im)};
    run_emitted(a, out, p, in);
    const rational *expected = exact_run(a, p, point, NULL, NULL);
    for (int i = 0; i < EQUATIONS; i++) {
        assert_close(out[i].re, wide_rational(expected[i].re));
        assert_close(out[i].im, wide_rational(expected[i].im));
    }
}

ARENA_TEST(pi_has_all_the_digits_of_the_arithmetic) {
    graph *g = graph_create(a);
    const node pi = graph_apply(g, OP_PI, NODE_NONE, NODE_NONE);
    wide_number out;
    run_emitted(a, &out, program_build(a, g, &pi, 1), NULL);
    const wide_lane sine = fresh(), zero = wide_constant(0, 0, 0, 0);
    mpfr_sin(sine.value, out.re.value, MPFR_RNDN);
    assert_near(mpfr_get_d(out.re.value, MPFR_RNDN), M_PI, 0);
    assert_close(sine, zero);
    assert_close(out.im, zero);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_arithmetic_agrees_with_exact_rationals),
        cmocka_unit_test(pi_has_all_the_digits_of_the_arithmetic),
    };
    return cmocka_run_group_tests(tests, NULL, release_values);
}
