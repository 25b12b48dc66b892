/* Mixed cells and the polyhedral homotopy, in the parts that a run of the program cannot single
 * out.
 */
#include "runtime/polyhedral/cell_paths.h"
#include "runtime/polyhedral/random_system.h"
#include "runtime/start/ab_initio.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

static const cells_request unlimited = {INFINITY, INFINITY, false, NULL};

static const family *family_of(arena *a, const char *source) {
    return family_of_model(a, model_parse(a, source, strlen(source), "test.poly", false));
}

static supports supports_in(arena *a, const char *source) {
    const family *f = family_of(a, source);
    return supports_of(a, family_degrees(a, f, NULL)->expanded, f->unknowns);
}

static const char *cyclic(arena *a, int n) {
    return arena_format(a,
                        "variables x[0..%d]; equation product(x) = 1; for d in 1..%d { equation "
                        "sum(product(x[mod(i + k, %d)] for k in 1..d) for i in 1..%d); }",
                        n - 1, n - 1, n, n);
}

static mixed_cells cells_of(arena *a, supports s, cells_request request) {
    random_state r = random_stream(1, "cells");
    return mixed_cells_find(a, &s, &request, &r);
}

/* Points may be repeated, and may lie inside their polytope. */
static supports random_supports(arena *a, random_state *r, int n, int most_exponent) {
    enum { MOST_POINTS = 6 };
    supports s = {n, NEW(a, int, n + 1), NEW(a, uint16_t, MOST_POINTS * n * n)};
    for (int i = 0; i < n; i++)
        s.first[i + 1] = s.first[i] + 2 + (int)(random_bits(r) % (MOST_POINTS - 1));
    for (int k = 0; k < supports_size(&s) * n; k++)
        s.exponents[k] = (uint16_t)(random_bits(r) % (unsigned)(most_exponent + 1));
    return s;
}

/* Of the cell's edges from `row` on, in the columns that are not taken, by Laplace's expansion. */
static int64_t determinant(const supports *s, const int *pairs, int row, unsigned taken) {
    int64_t sum = row == s->unknowns, sign = 1;
    for (int v = 0; v < s->unknowns; v++) {
        if (taken >> v & 1)
            continue;
        const int step =
            supports_point(s, pairs[2 * row + 1])[v] - supports_point(s, pairs[2 * row])[v];
        sum += sign * step * determinant(s, pairs, row + 1, taken | 1U << v);
        sign = -sign;
    }
    return sum;
}

static double lifted_height(const supports *s, const double *lifting, const mixed_cell *c, int p) {
    double height = lifting[p];
    for (int v = 0; v < s->unknowns; v++)
        height += supports_point(s, p)[v] * c->normal[v];
    return height;
}

static void assert_is_cell(const supports *s, const double *lifting, const mixed_cell *c) {
    assert_int_equal(c->volume, llabs(determinant(s, c->pairs, 0, 0)));
    for (int i = 0; i < s->unknowns; i++) {
        const int *pair = c->pairs + 2 * i;
        const double level = lifted_height(s, lifting, c, pair[0]);
        assert_near(lifted_height(s, lifting, c, pair[1]), level,
                    1e-7 * (fabs(level) + lifting[pair[0]]));
        for (int p = s->first[i]; p < s->first[i + 1]; p++)
            assert_true(p == pair[0] || p == pair[1] || lifted_height(s, lifting, c, p) > level);
    }
}

ARENA_TEST(cyclic_systems_have_their_known_mixed_volumes) {
    static const int known[] = {[3] = 6, 16, 70, 156, 924, 2560, 11016, 35940};
    for (int n = 3; n < (int)LENGTH(known); n++)
        assert_true(cells_of(a, supports_in(a, cyclic(a, n)), unlimited).volume == known[n]);
}

/* Exponents of up to 300 overflow with the first lifting, and so take the later ones. */
ARENA_TEST(cells_meet_their_definition_and_any_lifting_gives_one_volume) {
    random_state r = random_stream(2, "supports");
    for (int trial = 0; trial < 300; trial++) {
        const int n = 1 + trial % 5;
        const supports s = random_supports(a, &r, n, n <= 3 && trial % 2 ? 300 : 1 + trial % 3);
        const mixed_cells cells = mixed_cells_find(a, &s, &unlimited, &r);
        assert_int_equal(cells.outcome, CELLS_FOUND);
        double sum = 0;
        for (size_t k = 0; k < cells.count; k++) {
            assert_is_cell(&s, cells.lifting, &cells.cells[k]);
            sum += (double)cells.cells[k].volume;
        }
        assert_true(sum == cells.volume);
        assert_true(mixed_cells_find(a, &s, &unlimited, &r).volume == sum);
    }
}

ARENA_TEST(a_search_that_cannot_finish_says_why) {
    const supports s = supports_in(a, cyclic(a, 7));
    assert_int_equal(cells_of(a, s, (cells_request){1e3, INFINITY, true, NULL}).outcome,
                     CELLS_OVER_BUDGET);
    assert_int_equal(cells_of(a, s, (cells_request){INFINITY, 923, true, NULL}).outcome,
                     CELLS_OVER_VOLUME);
    assert_int_equal(cells_of(a, s, (cells_request){INFINITY, 924, true, NULL}).outcome,
                     CELLS_FOUND);
    const char *two = "variables x, y; equation x^9000 = y, y^9000 = x;";
    assert_true(cells_of(a, supports_in(a, two), unlimited).volume == 9000.0 * 9000 - 1);
    const char *three = "variables x, y, z; equation x^9000 = y, y^9000 = z, z^9000 = x;";
    assert_int_equal(cells_of(a, supports_in(a, three), unlimited).outcome, CELLS_OVERFLOW);
}

ARENA_TEST(the_origin_is_added_only_where_a_root_with_zeros_can_be_isolated) {
    static const struct {
        const char *equations;
        int added;
    } cases[] = {{"x*y*z = 1, x + y + z, x*y + y*z + z*x", 0}, /* no unknown can be zero */
                 {"x^2 = y, y^2 = x, z = 1", 1},
                 {"x*(y - 1), x*(z - 1), x + y + z = 1", 0}, /* x = 0 leaves a line */
                 {"x^2 = x, y^2 = y, z^2 = z", 3}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        const supports s =
            supports_in(a, arena_format(a, "variables x, y, z; equation %s;", cases[k].equations));
        const supports wider = supports_with_origins(a, &s, INFINITY);
        assert_int_equal(supports_size(&wider) - supports_size(&s), cases[k].added);
    }
    const supports s = supports_in(a, "variables x, y; equation x*y = 1, x + y;");
    const supports hurried = supports_with_origins(a, &s, 0);
    assert_int_equal(supports_size(&hurried), supports_size(&s) + 1);
}

static void assert_is_root(const sparse_system *system, const double complex *x) {
    const supports *s = &system->supports;
    for (int i = 0; i < s->unknowns; i++) {
        double complex sum = 0;
        double size = 0;
        for (int p = s->first[i]; p < s->first[i + 1]; p++) {
            double complex value = system->coefficients[p];
            for (int v = 0; v < s->unknowns; v++)
                value *= cpow(x[v], supports_point(s, p)[v]);
            sum += value;
            size += cabs(value);
        }
        assert_near(sum / size, 0, 1e-10);
    }
}

static engine *quiet_engine(arena *a) {
    return engine_create(a, &(lockstep_options){.device = LOCKSTEP_DEVICE_CPU, .threads = 1});
}

ARENA_TEST(a_random_system_has_as_many_roots_as_its_mixed_volume) {
    random_state r = random_stream(3, "systems");
    engine *e = quiet_engine(a);
    for (int trial = 0; trial < 40; trial++) {
        const int n = 1 + trial % 4;
        const supports s = random_supports(a, &r, n, 12 / n);
        const mixed_cells cells = mixed_cells_find(a, &s, &unlimited, &r);
        if (!cells.count)
            continue;
        const random_system solved = random_system_solve(a, e, &s, &cells, &r);
        assert_int_equal(solved.count, (int)cells.volume);
        for (int k = 0; k < solved.count; k++)
            assert_is_root(&solved.system, solved.roots + k * n);
    }
}

/* One cell is put in the place of another, so the first lifting cannot reach every root. */
ARENA_TEST(another_lifting_finds_the_roots_that_the_first_missed) {
    const supports s = supports_in(a, cyclic(a, 5));
    const mixed_cells cells = cells_of(a, s, unlimited);
    size_t twin = 1;
    while (cells.cells[twin].volume != cells.cells[0].volume)
        twin++;
    cells.cells[twin] = cells.cells[0];
    random_state r = random_stream(4, "missed");
    assert_int_equal(random_system_solve(a, quiet_engine(a), &s, &cells, &r).count, 70);
}

ARENA_TEST(a_missing_start_root_is_a_failed_path) {
    const family *f = family_of(a, cyclic(a, 3));
    start_plan plan = start_plan_choose(a, f, LOCKSTEP_METHOD_POLYHEDRAL);
    plan.paths += 1;
    const path_results *results =
        ab_initio_track(ab_initio_create(a, quiet_engine(a), host_programs_create(a, f), &plan,
                                         exact_parameters_of(a, &(instance){0}, 0)));
    const path_tally tally = path_results_tally(a, results);
    assert_int_equal(tally.roots.regular, 6);
    assert_int_equal(tally.lost, 1);
    assert_false(results->exhaustive);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cyclic_systems_have_their_known_mixed_volumes),
        cmocka_unit_test(cells_meet_their_definition_and_any_lifting_gives_one_volume),
        cmocka_unit_test(a_search_that_cannot_finish_says_why),
        cmocka_unit_test(the_origin_is_added_only_where_a_root_with_zeros_can_be_isolated),
        cmocka_unit_test(a_random_system_has_as_many_roots_as_its_mixed_volume),
        cmocka_unit_test(another_lifting_finds_the_roots_that_the_first_missed),
        cmocka_unit_test(a_missing_start_root_is_a_failed_path)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
