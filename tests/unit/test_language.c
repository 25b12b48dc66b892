/* What the statements of .poly mean, against the same thing written out or worked out in C. */
#include "compiler/codegen/constant_table.h"
#include "support/embedded.h"
#include "support/random.h"
#include "support/text.h"
#include "tests/support/harness.h"
#include "tests/support/reading.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

ARENA_TEST(expressions_equal_their_plain_forms) {
    static const char *const pairs[][2] = {
        {"-x^2", "0 - x*x"},
        {"2^3^2 + x**2", "512 + x*x"},
        {"2^-1*x - -y", "x/2 + y"},
        {"x/2/4 - y - 1", "(x/8) - (y + 1)"},
        {"x/(k*2)*y", "0.5*x*y/k"},
        {"0.1*x + 1e-3 + .5 + 5. + 1.5*^2", "x/10 + 1/1000 + 1/2 + 155"},
        {"2+3i + 4j*x - 5im + 6 I + 1/2i", "2 + 4*I + 4*I*x - I/2"},
        {"−x × y · 30° + π", "pi - 30*x*y"},
        {"sqrt(9/4)*x + 4^0.5 + sqrt(-1) + abs(-2) + re(1+2i) + im(3i) + conj(I)", "1.5*x + 8"},
        {"x^2.0 + x^(1+1) + y^0 + k^-2", "2*x*x + 1 + 1/(k*k)"},
        {"sum(i*x^j for i in 1..2 for j in i..2) + product(x - j for j in 3..2)", "x + 3*x^2 + 1"},
        {"dot((x, y, 1), cross((1, 0, 0), (0, k, y)))", "k - y*y"},
        {"sum(2*(x, y) - (1, k)/2) + (x, y, k)[mod(-1, 3)]", "2*x + 3*y - (1 + k)/2"},
        {"tan(k)*cos(k)*x", "sin(k)*x"}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        const char *form = "variables x, y; parameters k; equation %s;";
        assert_same_equations(read_model(a, arena_format(a, form, pairs[i][0])),
                              read_model(a, arena_format(a, form, pairs[i][1])));
    }
}

ARENA_TEST(statements_equal_their_plain_forms) {
    static const char *const pairs[][2] = {
        {"variables x[0..2]; for j in 0..2 { let d = x[mod(j + 1, 3)]; equation x[j]*d = j; }",
         "variables a, b, c; equation a*b, b*c - 1, c*a - 2;"},
        {"variables a[1..2, 1..2]; equation a[j, 1..2] = (j, 0) for j in 1..2;",
         "variables p, q, r, s; equations p - 1, q, r - 2, s;"},
        {"let T[1] = 1; variables T[2..3]; let f(x, T) = x*T; equation f(f(2, T[2]), sum(T));",
         "variables u, v; equation 2*u*(1 + u + v);"},
        {"variables link, for, in, sum, e, i, θ₁; for and in 1..1 { equation link*for + in*and + "
         "sum(sum*e for or in 1..2) = i + θ₁; }",
         "variables a, b, c, d, e, f, g; equation a*b + c + 2*d*e - f - g;"},
        {"planar variable z; rotation parameter T; real parameter s; planar equation T*z = I*s + "
         "sqrt(2);",
         "variables z, w; parameters T, s; equation T*z - I*s - sqrt(2), w/T + I*s - sqrt(2);"},
        {"rotation variable T; planar parameter P; equation norm(T + P)'' = 2;",
         "variables T, U; parameters P, Q; equation T*U - 1, (T + P)*(U + Q) - 2;"}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        assert_same_equations(read_model(a, pairs[i][0]), read_model(a, pairs[i][1]));
}

ARENA_TEST(the_formal_conjugate_is_the_true_one_at_physical_points) {
    model *m = read_model(
        a, "planar variable z; real variable s; rotation parameter T; real parameter r;"
           "planar equation (z + I*s)^3/(T - 2i) + exp(I*r)*z' + sqrt(-2)*log(-3) + (-8)^(1/3);");
    double complex z = 0.3 - 1.1 * I, x[] = {z, conj(z), 0.7}, p[] = {cexp(0.4 * I), -1.3};
    assert_near(read_value(a, m, m->equations[1].value, x, p, NULL),
                conj(read_value(a, m, m->equations[0].value, x, p, NULL)), 1e-13);
    assert_int_equal(m->condition_count, 2);
    for (int i = 0; i < 2; i++)
        assert_near(read_value(a, m, m->conditions[i], x, p, NULL), 0, 0);
    x[1] += 1;
    x[2] += I;
    for (int i = 0; i < 2; i++)
        assert_true(cabs(read_value(a, m, m->conditions[i], x, p, NULL)) >= 1);
}

ARENA_TEST(a_condition_frees_an_unknown_from_being_real) {
    model *m = read_model(a, "variables k, s; equation k*s; physical abs(k) = 1;");
    assert_int_equal(m->condition_count, 2);
    for (int i = 0; i < 2; i++)
        assert_near(read_value(a, m, m->conditions[i], (double complex[]){I, 2}, NULL, NULL), 0, 0);
}

ARENA_TEST(exclusions_symmetries_and_groups) {
    model *m = read_model(a, "planar variables A, B; variables t[1..2]; equation A;"
                             "exclude A = B and A = 1 or norm(A) = 0 or t = 0;"
                             "symmetry A <-> B; cognate A -> I*B, t[j] -> j/t[j] for j in 1..2;"
                             "variable late; group A, B'; group t; expect 2*3 roots;");
    const int terms[] = {2, 2, 1, 2};
    assert_int_equal(m->exclusion_count, 4);
    for (int i = 0; i < 4; i++)
        assert_int_equal(m->exclusions[i].count, terms[i]);
    const double complex x[] = {2, 3, 5, 7, 4, 8, 11};
    assert_near(read_value(a, m, m->exclusions[1].terms[0], x, NULL, NULL), 3 - 7, 0);
    const double complex images[2][7] = {{5, 7, 2, 3, 4, 8, 11},
                                         {5 * I, -7 * I, 5, 7, 0.25, 0.25, 11}};
    const int groups[] = {0, -1, -1, 0, 1, 1, -1};
    for (int i = 0; i < 7; i++) {
        assert_int_equal(m->unknowns[i].group, groups[i]);
        for (int k = 0; k < 2; k++)
            assert_near(read_value(a, m, m->symmetries[k].images[i], x, NULL, NULL), images[k][i],
                        0);
    }
    assert_true(!m->symmetries[0].cognate && m->symmetries[1].cognate);
    assert_int_equal(m->expected, 6);
}

ARENA_TEST(parameters_derive_from_the_task_and_from_each_other) {
    model *m = read_model(a, "task 2 positions (angle, x); given d = 1/4, e; variable z;"
                             "rotation parameter T = exp(I*radians(angle[2]));"
                             "planar parameter P = T*x[1] + d*e; equation z = P;");
    const double task[] = {0, 3, 90, 0, 2, 5};
    const double complex expected[] = {I, 10 + 3 * I, 10 - 3 * I};
    for (int i = 0; i < 3; i++)
        assert_near(read_value(a, m, m->parameters[i].derivation, NULL, NULL, task), expected[i],
                    1e-14);
    assert_string_equal(m->parameters[2].name, "P'");
    assert_true(m->task.defaults[0] == 0.25 && isnan(m->task.defaults[1]));
}

/* Poses of a coupler that turns with its crank about a fixed point, in large units far away. */
ARENA_TEST(fourbar_is_free_of_the_units_and_origin_of_its_task) {
    const embedded_file *file = embedded_find(embedded_problems, "fourbar.poly");
    model *m = model_parse(a, file->text, file->length, file->name, true);
    const double complex pivot = 5000 - 7000 * I, arm = 300 + 400 * I;
    double task[15];
    for (int j = 0; j < 5; j++) {
        double complex point = pivot + arm * cexp(I * M_PI / 180 * 20 * j);
        task[3 * j] = 35 + 20 * j;
        task[3 * j + 1] = creal(point);
        task[3 * j + 2] = cimag(point);
    }
    double complex p[12];
    for (int i = 0; i < 12; i++) {
        p[i] = read_value(a, m, m->parameters[i].derivation, NULL, NULL, task);
        assert_true(cabs(p[i]) < 2);
    }
    double complex centre = (pivot - read_value(a, m, m->linkage.origin, NULL, NULL, task)) /
                            read_value(a, m, m->linkage.unit, NULL, NULL, task);
    const double complex x[] = {centre, conj(centre), 1 + I, 1 - I, 2, 2, centre, conj(centre)};
    for (int i = 0; i < 8; i++)
        assert_near(read_value(a, m, m->equations[i].value, x, p, NULL), 0, 1e-13);
}

ARENA_TEST(the_textbook_form_needs_no_more_than_it_says) {
    model *m = read_model(
        a, "task 5 positions (angle, x, y); planar variables O, A, B, C; for j in 2..5 {"
           "parameter T[j] = exp(I * radians(angle[j] - angle[1]));"
           "planar parameter P[j] = (x[j] - x[1]) + I * (y[j] - y[1]);"
           "equation (P[j] + T[j]*A - O) * (P[j]' + A'/T[j] - O') = (A - O) * (A' - O');"
           "equation (P[j] + T[j]*B - C) * (P[j]' + B'/T[j] - C') = (B - C) * (B' - C'); }"
           "exclude O = C and A = B; symmetry (O, A) <-> (C, B);"
           "linkage { ground O, C; link O, A; link C, B; link A, B carries task; drivers O, C; }");
    const embedded_file *file = embedded_find(embedded_problems, "fourbar.poly");
    assert_same_equations(m, model_parse(a, file->text, file->length, file->name, true));
    assert_int_equal(m->linkage.joint_count, 4);
}

ARENA_TEST(assignments_are_exact_and_complete_a_pair) {
    model *m = read_model(a, "variable x; parameters a, k[1..2]; planar parameter P; equation x;");
    graph *g = graph_create(a);
    node values[5];
    model_assign(g, values, NEW(a, bool, m->parameter_count), m,
                 "P = (1+2j), k[2]=−3im, a=1/3, k[1]=sqrt(2)");
    assert_int_equal(values[0], graph_fraction(g, 1, 3));
    const double complex expected[] = {1. / 3, M_SQRT2, -3 * I, 1 + 2 * I, 1 - 2 * I};
    constant_table *table = constant_table_create(a, g, NULL);
    constant_examine_all(a, table, values, 5);
    for (int i = 0; i < 5; i++)
        assert_near(constant_value(table, values[i]), expected[i], 0);
}

ARENA_TEST(start_roots_are_read_exactly_and_leave_the_graph_alone) {
    enum { ROOTS = 300 };
    const char *system = "planar variable z[1]; equation z[1]*z[1]' = 1;\n";
    text file = {.arena = a};
    text_print(&file, "%sstart {\n", system);
    random_state r = random_stream(1, "roots");
    double complex roots[ROOTS];
    for (int i = 0; i < ROOTS; i++) {
        double complex z = roots[i] = random_complex(&r);
        text_print(&file, "root z[1]' = %.6g%+.6g*I, z[1] = %.17g %+.17g*I;\n", creal(1 / z),
                   cimag(1 / z), creal(z), cimag(z));
    }
    text_print(&file, "}");
    model *m = read_model(a, file.data);
    text written = {.arena = a};
    model_print(&written, m);
    model *again = read_model(a, written.data);
    assert_int_equal(again->start.count, ROOTS);
    for (int i = 0; i < ROOTS; i++)
        assert_near(again->start.roots[2 * i], roots[i], 0);
    assert_int_equal(m->graph->count, read_model(a, system)->graph->count);
}

ARENA_TEST(files_from_any_editor_read_alike) {
    const model *clean = read_model(a, "variables α;\nequation α^2 - 30;\n");
    static const char *const files[] = {
        "\xef\xbb\xbfvariables α;\r\nequation α^2 − 30°;",
        "# caf\xe9\rvariables\tα;\requation α^2\xc2\xa0\x96 30\xb0;\r"};
    for (size_t i = 0; i < COUNT(files); i++)
        assert_same_equations(read_model(a, files[i]), clean);
    static const uint16_t units[] = u"\ufeffvariables α; # 𝑥\r\nequation α^2 − 30;";
    unsigned char bytes[sizeof units];
    for (int big = 0; big < 2; big++)
        for (size_t skipped = 0; skipped <= 2; skipped += 2) {
            for (size_t i = 0; i < sizeof bytes; i++)
                bytes[i] = (unsigned char)(units[i / 2] >> (i % 2 == (size_t)big ? 0 : 8));
            model *m =
                model_parse(a, (char *)bytes + skipped, sizeof bytes - 2 - skipped, "f", false);
            assert_same_equations(m, clean);
            assert_string_equal(m->unknowns[0].name, "α");
        }
}

ARENA_TEST(every_shipped_problem_loads_by_name_and_is_written_back) {
    int problems = 0;
    for (int i = 0; lockstep_shipped_name(i); i++) {
        const char *name = lockstep_shipped_name(i), *dot = strrchr(name, '.');
        if (!dot || strcmp(dot, ".poly") != 0)
            continue;
        lockstep_system *system;
        lockstep_error error;
        if (lockstep_system_load(&system, arena_format(a, "%.*s", (int)(dot - name), name), &error))
            fail_msg("%s", error.message);
        char *written;
        assert_int_equal(lockstep_system_to_poly(system, &written, &error), LOCKSTEP_OK);
        const model *again = read_model(a, written);
        /* The model has a cosine and a sine for each angle. */
        const int unknowns = again->unknown_count - again->angle_count;
        assert_int_equal(lockstep_system_count(system, LOCKSTEP_UNKNOWNS), unknowns);
        assert_int_equal(lockstep_system_count(system, LOCKSTEP_JOINTS),
                         again->linkage.joint_count);
        if (!again->linkage.bare && !again->angle_count)
            assert_string_equal(lockstep_system_name(system, LOCKSTEP_UNKNOWNS, 0),
                                again->unknowns[0].name);
        assert_null(lockstep_system_name(system, LOCKSTEP_UNKNOWNS, unknowns));
        lockstep_free(written);
        lockstep_system_free(system);
        problems++;
    }
    assert_true(problems >= 2);
}

static bool rounded_when_written_back(arena *a, const model *m) {
    text out = {.arena = a};
    model_print(&out, m);
    model *back = read_model(a, out.data);
    assert_same_equations(m, back);
    return back->rounded;
}

ARENA_TEST(a_number_of_15_to_19_digits_is_rounded_in_every_format) {
    static const struct {
        const char *number;
        bool rounded;
    } cases[] = {{"1.2345678901234", false},         {"1.23456789012345", true},
                 {"0.0001234567890123456789", true}, {"1234567890123456789e-30", true},
                 {"1.2345678901234567891", false},   {"1.50000000000000E+00", false},
                 {"1.4142135623730951^2", true},     {"0.12345678*0.87654321", false},
                 {"123456789*987654321/7", false},   {"123456789*98765.4321", false}};
    static const char *const forms[] = {
        "variables x; equation x - %s;",
        "variables x; let c = %s; equation x - c;",
        "variables x; let f(y) = y - %s; equation f(x);",
        "variables x; equation x; exclude x = %s;",
        "1\nx - %s;",
        "variable_group x; function f; constant c; c = %s; f = x - c;"};
    const model *pair = read_model(a, "variables x; parameters k; planar parameter P; equation x;");
    for (size_t i = 0; i < COUNT(cases); i++) {
        for (size_t k = 0; k < COUNT(forms); k++) {
            const model *m = read_model(a, arena_format(a, forms[k], cases[i].number));
            assert_int_equal(m->rounded, cases[i].rounded);
            assert_int_equal(rounded_when_written_back(a, m), cases[i].rounded);
        }
        node values[3];
        bool rounded[3];
        model_assign(graph_create(a), values, rounded, pair,
                     arena_format(a, "P = %s, k = 1/3", cases[i].number));
        assert_true(!rounded[0] && rounded[1] == cases[i].rounded && rounded[2] == rounded[1]);
    }
    assert_false(read_model(a, "variables x; equation x^2 = 2;"
                               "start { root x = (1.4142135623730951); }")
                     ->rounded);
}

ARENA_TEST(a_suffix_that_spells_a_name_is_warned_of_once) {
    static const char *const warned[][2] = {
        {"variables i;\nequation 3i - 4i;",
         ":2:10: 3i is read as an imaginary number, which does not "
         "involve 'i'; write 3*i for the product, or 3*I for the number"},
        {"variables e1;\nequation 2e1;",
         ":2:10: 2e1 is read as one number, which does not involve "
         "'e1'; write 2*e1 for the product, or 2*10^(1) for the number"},
        {"variables x; parameters j; equation x - 1e3j;", "write 1e3*j for"},
        {"variables x; let im = 2; equation x - .5im;", "write .5*im for"},
        {"variables x[1..2]; for j in 1..2 { equation x[j] - 2j; }", "write 2*j for"},
        {"variables e; equation e^2 + 2e-1;", "write 2*e-1 for the product, or 2*10^(-1) for"},
        {"variables E; equation E^2 + 2E+1;", "write 2*E+1 for the product, or 2*10^(1) for"},
        {"1\ne1^2 - 2e1;", "write 2*e1 for"},
        {"variable_group e1; function f; f = e1^2 - 2 e1;", "write 2*e1 for"}};
    static const char *const plain[] = {
        "variables i, e1; equation 3*i + 3*I + 3I + 3j, 2*e1 + 2e2 + 2E1 + 2e-1;",
        "variables e[1..2], E; equation e[1] - 1e-3, e[2] - 2e1, E - 1.5E-05;",
        "variables i; equation i^2 + 1; start { root i = 1i; }"};
    for (size_t i = 0; i < COUNT(warned); i++) {
        const model *m = read_model(a, warned[i][0]);
        assert_int_equal(m->warning_count, 1);
        assert_non_null(strstr(m->warnings[0], warned[i][1]));
    }
    for (size_t i = 0; i < COUNT(plain); i++)
        assert_int_equal(read_model(a, plain[i])->warning_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_equal_their_plain_forms),
        cmocka_unit_test(statements_equal_their_plain_forms),
        cmocka_unit_test(the_formal_conjugate_is_the_true_one_at_physical_points),
        cmocka_unit_test(a_condition_frees_an_unknown_from_being_real),
        cmocka_unit_test(exclusions_symmetries_and_groups),
        cmocka_unit_test(parameters_derive_from_the_task_and_from_each_other),
        cmocka_unit_test(fourbar_is_free_of_the_units_and_origin_of_its_task),
        cmocka_unit_test(the_textbook_form_needs_no_more_than_it_says),
        cmocka_unit_test(assignments_are_exact_and_complete_a_pair),
        cmocka_unit_test(start_roots_are_read_exactly_and_leave_the_graph_alone),
        cmocka_unit_test(a_number_of_15_to_19_digits_is_rounded_in_every_format),
        cmocka_unit_test(a_suffix_that_spells_a_name_is_warned_of_once),
        cmocka_unit_test(files_from_any_editor_read_alike),
        cmocka_unit_test(every_shipped_problem_loads_by_name_and_is_written_back),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
