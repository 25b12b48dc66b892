/* Random sparse families against exact rationals: the values and derivatives that the compiler
 * makes, the solutions of its planned elimination, and the code that it emits. The reference
 * differentiates each term by the product rule, and shares nothing with the graph. */
#include "compiler/codegen/schedule.h"
#include "compiler/homotopy/homotopy.h"
#include "runtime/device/source.h"
#include "runtime/kernels/track/names.h"
#include "support/text.h"
#include "tests/support/exact.h"
#include "tests/support/harness.h"
#include "tests/support/reading.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_UNKNOWNS = 6, PARAMETERS = 4, TERMS = 6, FACTORS = 5 };

/* A factor is 1, an unknown, a parameter, or the reciprocal of a parameter. */
typedef struct factor {
    char kind;
    int index;
} factor;

typedef struct specimen {
    int n, coefficients[MOST_UNKNOWNS][TERMS];
    factor factors[MOST_UNKNOWNS][TERMS][FACTORS];
    family *family;
    rational *x, *start, *target, *s;
    start_set samples;
} specimen;

static int below(random_state *r, int count) {
    return (int)(random_bits(r) % (uint64_t)count);
}

static int cases(int usual) {
    const char *multiplier = getenv("LOCKSTEP_TEST_MULTIPLIER");
    return usual * (multiplier ? (int)strtol(multiplier, NULL, 10) : 1);
}

static void draw_equation(specimen *s, text *t, random_state *r, int i) {
    text_print(t, "equation 0");
    for (int k = 0; k < TERMS; k++) {
        s->coefficients[i][k] = (1 + below(r, 3)) * (k == 0 ? 20 : below(r, 2) ? 1 : -1);
        text_print(t, " + (%d)", s->coefficients[i][k]);
        for (int j = 0; j < FACTORS; j++) {
            char kind = "111xxxpp/"[below(r, 9)];
            factor f = {kind, below(r, kind == 'x' ? s->n : PARAMETERS)};
            s->factors[i][k][j] = f = k == 0 && j == 0 ? (factor){'x', i} : f;
            if (f.kind != '1')
                text_print(t, "%s%d", f.kind == 'x' ? "*x" : f.kind == 'p' ? "*p" : "/p", f.index);
        }
    }
    text_print(t, ";\n");
}

static double complex *rounded(arena *a, const rational *values, int count) {
    double complex *result = NEW(a, double complex, count);
    for (int i = 0; i < count; i++)
        result[i] = exact_round(&values[i]);
    return result;
}

static specimen *draw(arena *a, random_state *r) {
    specimen *s = NEW(a, specimen, 1);
    s->n = 1 + below(r, MOST_UNKNOWNS);
    text t = {.arena = a};
    text_print(&t, "parameters p0, p1, p2, p3;\n");
    for (int i = 0; i < s->n; i++)
        text_print(&t, "variables x%d;\n", i);
    for (int i = 0; i < s->n; i++)
        draw_equation(s, &t, r, i);
    s->family = family_of_model(a, read_model(a, t.data));
    s->x = exact_random(a, r, s->n, false);
    s->start = exact_random(a, r, PARAMETERS, false);
    s->target = exact_random(a, r, PARAMETERS, false);
    s->s = exact_random(a, r, 1, true);
    s->samples = (start_set){1, rounded(a, s->start, PARAMETERS), rounded(a, s->x, s->n)};
    return s;
}

/* The value of a factor and its derivative, by unknown `by` or, if that is n, by s. */
static rational *factor_at(arena *a, const specimen *s, factor f, int by) {
    rational *v = exact_vector(a, 4), *value = &v[0], *rate = &v[1], *way = &v[2], *size = &v[3];
    mpq_set_si(value->re, f.kind == '1', 1);
    if (f.kind == 'x') {
        exact_add(value, value, &s->x[f.index], 1);
        mpq_set_si(rate->re, by == f.index, 1);
    } else if (f.kind != '1') {
        exact_add(way, &s->start[f.index], &s->target[f.index], -1);
        exact_multiply(value, way, s->s);
        exact_add(value, value, &s->target[f.index], 1);
        if (by == s->n)
            exact_add(rate, rate, way, f.kind == '/' ? -1 : 1);
    }
    if (f.kind == '/') {
        mpq_set(way->re, value->re);
        mpq_neg(way->im, value->im);
        exact_multiply(size, value, way);
        mpq_div(value->re, way->re, size->re);
        mpq_div(value->im, way->im, size->re);
        exact_multiply(rate, rate, value);
        exact_multiply(rate, rate, value);
    }
    return v;
}

/* [n][n + 2]: the Jacobian, H and dH/ds. */
static rational *reference(arena *a, const specimen *s) {
    int n = s->n;
    rational *rows = exact_vector(a, n * (n + 2));
    for (int cell = 0; cell < n * (n + 1) * TERMS; cell++) {
        int k = cell % TERMS, by = cell / TERMS % (n + 1), i = cell / TERMS / (n + 1);
        rational *term = exact_vector(a, 3), *rate = term + 1, *part = term + 2;
        mpq_set_si(term->re, s->coefficients[i][k], 1);
        for (int j = 0; j < FACTORS; j++) {
            const rational *f = factor_at(a, s, s->factors[i][k][j], by);
            exact_multiply(part, term, &f[1]);
            exact_multiply(rate, rate, &f[0]);
            exact_add(rate, rate, part, 1);
            exact_multiply(term, term, &f[0]);
        }
        rational *row = rows + i * (n + 2), *place = &row[by < n ? by : n + 1];
        exact_add(place, place, rate, 1);
        if (by == n)
            exact_add(&row[n], &row[n], term, 1);
    }
    return rows;
}

static void assert_solves(arena *a, const rational *rows, const rational *solutions, int n) {
    for (int cell = 0; cell < 2 * n; cell++) {
        const rational *row = rows + cell % n * (n + 2);
        rational *sum = exact_vector(a, 2);
        for (int j = 0; j < n; j++) {
            exact_multiply(sum + 1, &row[j], &solutions[cell / n * n + j]);
            exact_add(sum, sum, sum + 1, 1);
        }
        assert_true(exact_equal(sum, &row[n + cell / n]));
    }
}

ARENA_TEST(steps_are_exact_with_each_optimisation_on_and_off) {
    static const unsigned switches[] = {0, LOCKSTEP_NO_FACTORING, LOCKSTEP_NO_SCHEDULING};
    random_state r = random_stream(1, "steps");
    for (int k = 0; k < cases(45); k++) {
        arena *own = arena_child(a);
        const specimen *s = draw(own, &r);
        const homotopy *h = homotopy_create(own, s->family, &s->samples, switches[k % 3], NULL);
        const rational *table = exact_run(own, h->coefficients, s->start, s->target, NULL);
        const rational *expected = reference(own, s);
        const rational *rows = exact_run(own, h->step.rows, s->x, table, s->s);
        for (int i = 0; i < s->n * (s->n + 2); i++)
            assert_true(exact_equal(&rows[i], &expected[i]));
        assert_solves(own, expected, exact_run(own, h->step.solved, s->x, table, s->s), s->n);
        arena_free(own);
    }
}

ARENA_TEST(emitted_code_agrees_with_exact_arithmetic) {
    const char *compiler = native_compiler(a);
    assert_non_null(compiler);
    random_state r = random_stream(2, "emit");
    for (int k = 0; k < cases(3); k++) {
        const specimen *s = draw(a, &r);
        const homotopy *h = homotopy_create(a, s->family, &s->samples, 0, NULL);
        kernel_spec spec = {KERNEL_SOURCE(lane, lane)};
        SET_PROGRAM(&spec, coefficients, h->coefficients);
        SET_PROGRAM(&spec, linear, h->step.solved);
        const char *source = arena_format(
            a,
            "%s\nvoid step(complex_lane *out, complex_lane *x, complex_lane *start, complex_lane "
            "*target, double s) {\n"
            "complex_lane table[%d];\ngenerated_coefficients(table, start, target, 0);\n"
            "generated_linear(out, x, table, &s);\n}\n",
            kernel_source(a, &spec, 1), h->coefficient_count + 1);
        native_module module;
        void (*step)(void *, void *, void *, void *, double);
        void *address =
            native_load(a, &module, native_compile(a, compiler, VECTORS_PLAIN, source), "step");
        memcpy(&step, &address, sizeof address);
        double complex *out = NEW(a, double complex, 2 * s->n);
        step(out, s->samples.roots, s->samples.parameters, rounded(a, s->target, PARAMETERS),
             mpq_get_d(s->s->re));
        native_unload(&module);
        const rational *table = exact_run(a, h->coefficients, s->start, s->target, NULL);
        const rational *expected = exact_run(a, h->step.solved, s->x, table, s->s);
        for (int i = 0; i < 2 * s->n; i++)
            assert_near(out[i], exact_round(&expected[i]), 1e-9 * (1 + cabs(out[i])));
    }
}

/* An arrow matrix fills in completely if its dense row and column go first. */
ARENA_TEST(pivots_avoid_fill_and_the_schedule_keeps_few_values_alive) {
    const family *f =
        family_of_model(a, read_model(a, "variables y, x[1..40]; parameters p[1..40];\n"
                                         "equation y^2 + sum(x[j]^2 for j in 1..40) = 1;\n"
                                         "for j in 1..40 { equation x[j]^2 + x[j]*y = p[j]; }"));
    random_state r = random_stream(3, "arrow");
    start_set samples = {1, rounded(a, exact_random(a, &r, 40, false), 40),
                         rounded(a, exact_random(a, &r, 41, false), 41)};
    const program *planned = homotopy_create(a, f, &samples, 0, NULL)->step.solved;
    const program *plain =
        homotopy_create(a, f, &samples, LOCKSTEP_NO_SCHEDULING, NULL)->step.solved;
    assert_in_range(planned->products, 41, 20 * 41);
    assert_true(schedule_spills(a, planned, 48) < schedule_spills(a, plain, 48));
    assert_int_equal(schedule_spills(a, planned, planned->count), 0);
}

static void count_report(arena *a, void *context, int done, int total) {
    (void)a;
    int *last = context;
    assert_in_range(done, *last + 1, total - 1);
    *last = done;
}

/* Eliminated exactly, this matrix gives constants of thousands of bits. */
ARENA_TEST(the_constants_of_a_dense_elimination_stay_short) {
    const int n = 40;
    const family *f = family_of_model(
        a, read_model(
               a, "variables x[1..40]; parameters p; equation x[1]^2 = p;\n"
                  "for j in 2..40 { equation x[j] + sum(x[k]/(k + j) for k in 1..40)/100 = j; }"));
    random_state r = random_stream(4, "dense");
    start_set samples = {1, rounded(a, exact_random(a, &r, 1, false), 1),
                         rounded(a, exact_random(a, &r, n, false), n)};
    int last = -1;
    const program *p =
        homotopy_create(a, f, &samples, 0, &(pass_progress){count_report, &last})->step.solved;
    assert_true(last > 0);
    for (int k = 0; k < p->constant_count; k++)
        assert_in_range(rational_height(p->constants[k].exact), 1, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_are_exact_with_each_optimisation_on_and_off),
        cmocka_unit_test(emitted_code_agrees_with_exact_arithmetic),
        cmocka_unit_test(pivots_avoid_fill_and_the_schedule_keeps_few_values_alive),
        cmocka_unit_test(the_constants_of_a_dense_elimination_stay_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
