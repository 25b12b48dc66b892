/* What a user is told about a file that is wrong, or past a limit. */
#include "support/text.h"
#include "tests/support/harness.h"
#include "tests/support/reading.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

ARENA_TEST(a_message_has_the_place_the_line_and_a_caret) {
    assert_string_equal(read_refusal(a, "variables θ, radius;\r\nequation θ^2 - raduis;\r\n"),
                        "f:2:16: 'raduis' is not declared; did you mean 'radius'?\n"
                        "  equation θ^2 - raduis;\n"
                        "                 ^");
    assert_string_equal(read_refusal(a, "variables x # no end\nequation x;"),
                        "f:1:12: missing ';' at the end of this statement\n"
                        "  variables x # no end\n"
                        "             ^");
}

/* Each text follows the line "variables x, y; parameters k;". */
static const char *const mistakes[][2] = {
    {"equation exp(2*x);",
     "f:2:10: the unknown 'x' is inside exp, but an equation must be polynomial"},
    {"let s = sin(y); equation s;", "f:2:9: the unknown 'y' is inside sin"},
    {"equation x^0.5;", "f:2:11: the unknown 'x' is in a power"},
    {"equation x^k;", "f:2:11: the unknown 'x' is in a power"},
    {"equation conj(x);", "declare it planar"},
    {"equation x - sqrt(k);", "f:2:14: the parameter 'k' is inside sqrt"},
    {"equation x", "f:2:11: missing ';'"},
    {"equation x\nfor j in 1..2 { equation y; }", "the statement before it lacks its ';'"},
    {"for j in 1..2 { equation x }", "f:2:27: missing ';'"},
    {"for j in 1..2 { equation x;", "expected a statement or '}', but the text ends here"},
    {"equatoin x;", "f:2:1: 'equatoin' is no statement; did you mean 'equation'?"},
    {"x^2 = 1;", "f:2:1: 'x' is no statement"},
    {"equation 2x;", "f:2:10: a number runs into a name"},
    {"equation x y;", "before 'y'; a product needs '*'"},
    {"equation x(y + 1);", "'x' is not a function; a product needs '*'"},
    {"equation (x + 1;", "f:2:16: expected"},
    {"equation x + ;", "f:2:14: expected an expression before ';'"},
    {"equation x\x01;", "f:2:11: these bytes are not text"},
    {"equation x === 1;", "f:2:14: expected an expression before '='"},
    {"equation E^2 - x;", "write exp(1) for Euler's number"},
    {"equation 2*Eq(x, 1);", "there is no function 'Eq'"},
    {"equation Sqrt[x] == 1;", "f:2:10: the unknown 'x' is inside Sqrt"},
    {"equation x²;", "write a power as x^2"},
    {"equation x; // note", "a comment starts with '#'"},
    {"equation x - i;", "did you mean 'I'?"},
    {"equation x - SIN(k);", "did you mean 'sin'?"},
    {"equation x/(k - k);", "division by zero"},
    {"equation x/((k + 1)^2 - k^2 - 2*k - 1);", "division by zero"},
    {"equation x';", "'x' has no conjugate"},
    {"equation 1e400*x;", "f:2:10: this number is too large for double precision"},
    {"variables x;", "f:2:11: 'x' is already declared, at f:1:11"},
    {"variables I;", "'I' is reserved"},
    {"for j in 1..2 { variable T; }", "give it the loop's index"},
    {"variables T[2..5]; equation T[1];",
     "'T[1]' is not declared; the index of 'T' runs from 2 to 5"},
    {"variables T[2..5]; equation T[k];", "an index must be an integer"},
    {"variables T[2..5]; equation T + 1;", "is an index missing?"},
    {"for j in 1..2 { let d = x; } equation d;", "'d' is not declared"},
    {"let f(t) = f(t); equation f(x);", "'f' cannot call itself"},
    {"equation (x, y) = (1, 2, 3);", "these vectors have 2 and 3 components"},
    {"parameter r = 2;", "use 'let' for a constant"},
    {"task 2 positions (t); equation x - t[1];", "cannot use the task value 't[1]'"},
    {"task 2 positions (t); equation x;", "f:1:28: the task does not fix 'k'"},
    {"exclude x = x;", "would exclude every root"},
    {"symmetry (x, k) -> (y, 1);", "expected unknowns here"},
    {"symmetry x -> y, x -> 1;", "'x' is mapped twice"},
    {"ground x;", "belongs inside 'linkage { ... }'"},
    {"", "there are no equations"},
    {"equation x; start from \"absent\";", "f:2:24: cannot read 'absent'"},
    {"equation x; start { root x = 0, y = 0; }", "no value is given for 'k'"},
    {"equation x; start { parameters k = 1; root x = 0; }", "f:2:39: no value is given for 'y'"},
    {"equation x; start { parameters k = 1; root X = 0; }", "did you mean 'x'?"},
    {"equation x^2 = k; start { parameters k = 2;\nroot x = 1.41421, y = 0;\nroot x = 1.4152, y = "
     "0; }",
     "f:4:1: this is not a root: the equation at f:2:10 is off by 0.0028"}};

ARENA_TEST(mistakes_are_named) {
    for (size_t i = 0; i < COUNT(mistakes); i++)
        assert_contains(
            read_refusal(a, arena_format(a, "variables x, y; parameters k;\n%s", mistakes[i][0])),
            mistakes[i][1]);
}

ARENA_TEST(limits_are_named) {
    static const char *const excesses[][2] = {
        {"equation x^99999999999;", "f:2:11: this exponent is above the limit of 10000"},
        {"equation (x^200)^200;", "f:2:17: the degree here is above the limit of 10000"},
        {"equation x - 9^9^9^9;", "the limit of 10000 digits"},
        {"equation x - 1e999999999999;", "f:2:14: this number needs more than the limit"},
        {"equation x - 1e-999999999999999999999999;", "f:2:14: this number needs more"},
        {"equation x - sin(exp(exp(20)));", "outside the range of double precision"},
        {"variables y[1..200];", "the limit of 200 unknowns"},
        {"parameters k[0..10000];", "the limit of 10000 parameters"},
        {"equation x = j for j in 0..10000;", "the limit of 10000 equations"},
        {"for j in 1..10^12 {}", "must be from -1000000 to 1000000"},
        {"parameters k[1..10000, 1..10000];", "the limit of 2000000 steps"},
        {"for i in 1..9999 { for j in 1..9999 {} }", "the limit of 2000000 steps"}};
    for (size_t i = 0; i < COUNT(excesses); i++)
        assert_contains(read_refusal(a, arena_format(a, "variables x;\n%s", excesses[i][0])),
                        excesses[i][1]);
}

static const char *repeated(arena *a, const char *head, const char *before, const char *after,
                            int count) {
    text t = {.arena = a};
    text_print(&t, "%s", head);
    for (int i = 0; i < count; i++)
        text_print(&t, "%s", before);
    text_print(&t, "x");
    for (int i = 0; i < count; i++)
        text_print(&t, "%s", after);
    text_print(&t, ";");
    return t.data;
}

ARENA_TEST(depth_is_limited_in_every_format_and_length_is_not) {
    static const char *const heads[] = {"variable x; equation ", "1\n",
                                        "variable_group x; function f; f = "};
    static const char *const nests[][2] = {{"(", ")"}, {"-", ""}, {"1^", ""}, {"(1+2*", ")"}};
    for (size_t i = 0; i < COUNT(heads); i++) {
        for (size_t k = 0; k < COUNT(nests); k++)
            assert_contains(read_refusal(a, repeated(a, heads[i], nests[k][0], nests[k][1], 20000)),
                            "nested more deeply than the limit of 1000");
        assert_int_equal(read_model(a, repeated(a, heads[i], "(1+x*", ")", 490))->equation_count,
                         1);
        assert_same_equations(read_model(a, repeated(a, heads[i], "x+", "", 19999)),
                              read_model(a, "variable x; equation 20000*x;"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_has_the_place_the_line_and_a_caret),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(depth_is_limited_in_every_format_and_length_is_not),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
