/* Bertini and PHCpack files, against the same systems in .poly. */
#include "support/random.h"
#include "support/text.h"
#include "tests/support/harness.h"
#include "tests/support/reading.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const model *written_back(arena *a, const model *m) {
    text written = {.arena = a};
    model_print(&written, m);
    return read_model(a, written.data);
}

ARENA_TEST(files_mean_what_their_solver_means) {
    static const char *const pairs[][2] = {
        {"function g, f; variable_group y, x; f = x; g = y^2;", "variables y, x; equation y^2, x;"},
        {"% note\nCONFIG tracktype: 0; END\nINPUT variable_group x; function f;\n"
         "f = 2^3^2*x + -2^2 + x--3 + 2*-3*2^-1 % why\n + 1 2;; END; ignored $",
         "variables x; equation 65*x + 8;"},
        {"CONFIG MPType: 2; INPUT constant c; c = pow(4, 1/2) + 9^0.5*I; variable_group i, e;"
         "q = i^2.0; f = q^(1+1)/c - e*cos(Pi); function f; END",
         "variables i, e; equation i^4/(2 + 3*I) - e*cos(pi);"},
        {"variable_group x[1], x[01], x, pi, part, long; function f; parameter p[2];"
         "f = x[1] + 2*x[01] + 3*x + 4*pi*part + lo\nng*p[2]*1.2\n5e\n-1;",
         "variables a, b, c, d, e, f; parameter p; equation a + 2*b + 3*c + 4*d*e + f*p/8;"},
        {"2\n y - y + x**2 - 1; (1 + 2*i)*x*y^(2) + 1.5/2.5*y + 1.E-2*I;\nTITLE : a; b $",
         "variables y, x; equation x^2 - 1, (1 + 2*I)*x*y^2 + 0.6*y + I/100;"},
        {"\n1 3\r\n x--1 + ex*-2 + 2^3*x.a^-1 + 12345678901234567890123;",
         "variables x, e, a; equation x - 2*e + 8/a + 12345678901234567890124;"}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const model *m = read_model(a, pairs[i][0]);
        assert_same_equations(m, read_model(a, pairs[i][1]));
        assert_same_equations(m, written_back(a, m));
    }
}

static void random_expression(text *t, random_state *r, int depth) {
    static const char *const leaves[] = {"x", "y",     "k",    "I",     "Pi",
                                         "3", "0.125", "1e-7", "(2/7)", "exp(k)"};
    static const char *const joins[] = {"+", "-", "*", "*", "*-", "/"};
    if (depth == 0) {
        text_print(t, "%s^%d", leaves[random_bits(r) % COUNT(leaves)],
                   1 + (int)(random_bits(r) % 6));
        return;
    }
    const char *join = joins[random_bits(r) % COUNT(joins)];
    text_print(t, "(");
    random_expression(t, r, depth - 1);
    text_print(t, "%s(%s", join, *join == '/' ? "17.3+" : "");
    random_expression(t, r, (int)(random_bits(r) % (unsigned)depth));
    text_print(t, "))^%d", 1 + (int)(random_bits(r) % 2));
}

ARENA_TEST(random_systems_survive_being_written_as_poly) {
    random_state r = random_stream(1, "round trip");
    for (int i = 0; i < 300; i++) {
        arena *own = arena_child(a);
        text file = {.arena = own};
        text_print(&file, "variable_group x; variable_group y; parameter k; function f, g; q = ");
        random_expression(&file, &r, 3);
        text_print(&file, "; f = q*x - y; g = q + ");
        random_expression(&file, &r, 3);
        text_print(&file, ";");
        const model *m = read_model(own, file.data), *again = written_back(own, m);
        assert_same_equations(m, again);
        assert_true(again->unknowns[0].group == 0 && again->unknowns[1].group == 1);
        arena_free(own);
    }
}

ARENA_TEST(settings_are_taken_or_mentioned) {
    const model *m =
        read_model(a, "CONFIG SharpenDigits: 40; FinalTol: 1e-9 SecurityLevel: 1; TrakType: 1;"
                      "ParameterHomotopy: 1; END; INPUT variable_group x; parameter s;"
                      "function f; f = x - s; END;");
    assert_int_equal(m->digits, 40);
    assert_true(cimag(m->instance[0]) != 0);
    assert_int_equal(m->warning_count, 3);
    assert_contains(m->warnings[0],
                    "TrakType is not known, and is passed over; did you mean TrackType?");
    assert_contains(m->warnings[1], "FinalTol, SecurityLevel");
}

ARENA_TEST(every_setting_of_the_tracker_is_known) {
    const model *m = read_model(
        a, "CONFIG MaxStepsBeforeNewton: 1; TargetTolMultiplier: 10; RatioTolerance: 0.9;"
           "CycleTimeCutoff: 1e-8; RATIOTIMECUTOFF: 1e-14; RegenHigherDimTest: 0; MaxLDTDepth: 3;"
           "END; INPUT variable_group x; function f; f = x - 1; END;");
    assert_int_equal(m->warning_count, 1);
    assert_contains(m->warnings[0],
                    "tuning of Bertini's own tracker: MaxStepsBeforeNewton, TargetTolMultiplier, "
                    "RatioTolerance, CycleTimeCutoff, RATIOTIMECUTOFF, RegenHigherDimTest, MaxLDT");
}

ARENA_TEST(pasted_equations_mean_what_they_did) {
    static const char *const pairs[][2] = {
        {"x.^2 + 2.*y./k == 3.*x.*y", "x^2 + 2*y/k = 3*x*y"},
        {"[x + ...  \n y == cosd(k), sind(30) == deg2rad(y)]",
         "x + y = cos(radians(k)), 1/2 = y*pi/180"},
        {"{x^2 == Sqrt[2]*Cos[k*Degree], y*Exp[k] == Sin[Pi/5]*E^(I*k)}",
         "x^2 = sqrt(2)*cos(k*pi/180), y*exp(k) = sin(pi/5)*exp(I*k)"},
        {"[Eq(x**2, Rational(1, 3)*k), sp.Eq(y, np.sqrt(3)*math.pi)]",
         "x^2 = k/3, y = sqrt(3)*pi"}};
    for (size_t i = 0; i < LENGTH(pairs); i++)
        assert_same_equations(
            read_model(a,
                       arena_format(a, "variables x, y; parameter k; equation %s;", pairs[i][0])),
            read_model(a,
                       arena_format(a, "variables x, y; parameter k; equation %s;", pairs[i][1])));
    /* A file's own names come first. */
    assert_same_equations(read_model(a, "variables Pi, E, Sin[1..1], np; let Eq(u, v) = u*v;"
                                        "equation Eq(Pi, E^2) + Sin[1] + np;"),
                          read_model(a, "variables a, b, c, d; equation a*b^2 + c + d;"));
}

ARENA_TEST(refusals_name_their_cause) {
    static const char *const files[][2] = {
        {"CONFIG\nTrackType: 1; END;",
         "f:2:1: TrackType: 1 asks for a run other than for isolated roots"},
        {"CONFIG MPType: 0\nuserhomotopy: 1; END;", "UserHomotopy: 1 asks for"},
        {"CONFIG SharpenOnly: 1; END;", "SharpenOnly: 1 asks for"},
        {"CONFIG ParameterHomotopy: 3; END;", "ParameterHomotopy must be an integer from 0 to 2"},
        {"variable x; function f; f = x;", "'variable' belongs to UserHomotopy"},
        {"variable_group x; definedSubfunction g;", "definedSubfunction is not supported"},
        {"variable_group x; function f, g; f = x;", "the function 'g' is never assigned"},
        {"variable_group x; constant c; function f; f = x*c; c = 1;", "'c' has no value yet"},
        {"variable_group x; function f; f = x; f = 1;", "'f' has a value already"},
        {"variable_group x; function f; x = 1;", "'x' is an unknown or a parameter"},
        {"variable_group x; function f; f = sin(x);", "the unknown 'x' is inside sin"},
        {"variable_group x; function f, g;\nf = x\ng = x;", "f:2:6: missing ';'"},
        {"variable_group x\nfunction f;", "f:1:17: missing ';'"},
        {"variable_group x; function f; f = x\nEND;", "f:1:36: missing ';'"},
        {"hom_variable_group u, v; function f; f = u^2 - v;", "is not homogeneous in this group"},
        {"2\nx + y;", "promises 2 polynomials, but the file has 1"},
        {"2\nx + y; x - z;", "promises 2 unknowns, but there are 3 (x, y, z)"},
        {"1\n2x;", "f:2:2: expected ';' before 'x'; a product needs '*'"},
        {"1\nx^2.5;", "the unknown 'x' is in a power"},
        {"2*x + 1;", "a file that starts with a number is a PHCpack system"}};
    for (size_t i = 0; i < COUNT(files); i++)
        assert_contains(read_refusal(a, files[i][0]), files[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_mean_what_their_solver_means),
        cmocka_unit_test(random_systems_survive_being_written_as_poly),
        cmocka_unit_test(settings_are_taken_or_mentioned),
        cmocka_unit_test(pasted_equations_mean_what_they_did),
        cmocka_unit_test(every_setting_of_the_tracker_is_known),
        cmocka_unit_test(refusals_name_their_cause),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
