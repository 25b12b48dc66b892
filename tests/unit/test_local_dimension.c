/* The local dimension test, on singularities whose nature is known, in disguise. */
#include "runtime/adaptive/dual_space.h"
#include "runtime/adaptive/local_dimension.h"
#include "runtime/adaptive/slice_search.h"
#include "tests/support/harness.h"

#include <stdlib.h>
#include <string.h>

enum { UNKNOWNS = 3, MOST_EQUATIONS = 4, ACCURACY = 90, SEEDS = 4 };

/* Equations in u, v and w, with a root at the origin. */
typedef struct normal_form {
    const char *equations[MOST_EQUATIONS];
    int multiplicity; /* or, if the root is not isolated, a bound for the test to pass */
} normal_form;

typedef struct disguised_root {
    adaptive_target target;
    path_end end;
} disguised_root;

static int draw(random_state *r, int least, int most) {
    return least + (int)(random_bits(r) % (uint64_t)(most - least + 1));
}

/* u, v and w become invertible functions of x, y and z, each of which gets a unit and an offset.
 * The equations get units too, and multiples of each other. Seed 0 changes nothing. */
static const char *disguise(arena *a, const normal_form *form, random_state *r, int seed,
                            double *scales, double complex *root) {
    const char *text = "variables x, y, z;";
    for (int j = 0; j < UNKNOWNS; j++) {
        const int unit = seed > 1 ? draw(r, -40, 40) : 0, offset = seed ? draw(r, -3, 3) : 0;
        scales[j] = ldexp(1, unit);
        root[j] = offset * scales[j];
        text = arena_format(a, "%s let %c = %c*(%s)^%d - (%d);", text, "pqr"[j], "xyz"[j],
                            unit > 0 ? "1/2" : "2", abs(unit), offset);
    }
    if (seed)
        text =
            arena_format(a,
                         "%s let u = p + %d/7*q - %d/3*r + q*r/5; let v = q + %d/9*r + u/3 + u^2;"
                         "let w = r + (%d + I)/11*u - v;",
                         text, draw(r, 1, 9), draw(r, 1, 4), draw(r, 1, 9), draw(r, 1, 9));
    else
        text = arena_format(a, "%s let u = p; let v = q; let w = r;", text);
    const char *earlier = "0";
    for (int i = 0; i < MOST_EQUATIONS && form->equations[i]; i++) {
        text = arena_format(a, "%s equation 1e%d*((%s) + (%d/3 + %d*w)*(%s));", text,
                            seed > 1 ? draw(r, -20, 20) : 0, form->equations[i],
                            seed ? draw(r, 1, 5) : 0, seed > 0, earlier);
        earlier = form->equations[i];
    }
    return text;
}

/* The root is given with an error, as a path's end would be. */
static disguised_root root_of(arena *a, const normal_form *form, int seed) {
    random_state r = random_stream((uint64_t)seed, form->equations[0]);
    double *scales = NEW(a, double, UNKNOWNS);
    path_end end = path_end_create(a, 0, UNKNOWNS, LEAST_END_WORDS);
    end.status = PATH_SINGULAR;
    const char *text = disguise(a, form, &r, seed, scales, end.value);
    for (int j = 0; j < UNKNOWNS; j++) {
        end.error[j] = ldexp(abs1(end.value[j]) + scales[j], -ACCURACY);
        end.value[UNKNOWNS + j] = end.error[j] * random_uniform(&r) * random_phase(&r);
    }
    const family *f = family_of_model(a, model_parse(a, text, strlen(text), "test.poly", false));
    const adaptive_target target = {.programs = host_programs_create(a, f),
                                    .parameters = exact_parameters_of(a, &(instance){0}, 0),
                                    .scales = scales};
    return (disguised_root){target, end};
}

static void expect(arena *a, const normal_form *form, int most, local_dimension expected) {
    for (int seed = 0; seed < SEEDS; seed++) {
        const disguised_root d = root_of(a, form, seed);
        const local_dimension found = local_dimension_of(a, &d.target, &d.end, most, &(int){0});
        if (found != expected)
            fail_msg("%s, %s, seed %d: %d", form->equations[0], form->equations[1], seed, found);
    }
}

/* The multiplicities are products of degrees, or were found with Singular. */
static const normal_form ISOLATED[] = {
    {{"u", "v", "w"}, 1},
    {{"u^2", "v", "w"}, 2},
    {{"u^30", "v", "w"}, 30},
    {{"u^2", "v^3", "w^4"}, 24},
    {{"u^3 - v*w", "v^3 - u*w", "w^3 - u*v"}, 11},
    {{"(u - v)^3 - w^2", "(w - u)^3 - v^2", "(v - w)^3 - u^2"}, 8},
    {{"u + v^3", "u^2*v - v^4", "w"}, 4},
    {{"29/16*u^3 - 2*u*v", "v - u^2", "w"}, 3},
    {{"u^2", "u*v", "v^2", "w"}, 3},
};

ARENA_TEST(the_dual_space_has_the_dimension_of_the_multiplicity) {
    for (const normal_form *form = ISOLATED; form < ISOLATED + LENGTH(ISOLATED); form++)
        for (int seed = 0; seed < SEEDS; seed++) {
            const disguised_root d = root_of(a, form, seed);
            const local_units units = local_units_of(a, &d.target, &d.end);
            reduced_system r = reduced_system_create(
                stochastic_pool_create(a, 2 * ACCURACY, INFINITY, 0), &d.target, &d.end, &units);
            const dual_space space = dual_space_of(&r, units.bezout);
            assert_int_equal(space.outcome, DUAL_COMPLETE);
            assert_int_equal(space.dimension, form->multiplicity);
        }
}

ARENA_TEST(an_isolated_root_needs_no_bound) {
    expect(a, &ISOLATED[1], 0, DIMENSION_ZERO);
    expect(a, &ISOLATED[4], 0, DIMENSION_ZERO);
}

ARENA_TEST(roots_beside_a_curve_or_a_near_curve_are_isolated) {
    const normal_form forms[] = {
        {{"(u - 1e-12)*u^2", "(u - 1e-12)*v", "w"}, 2},
        {{"(u + v - 1e-9)^3*u^2", "(u + v - 1e-9)^3*v^2", "w"}, 4},
        {{"(u - 1e-15)*u^2", "(u - 1e-15)*v^2", "(u - 1e-15)*w"}, 4},
        {{"u*v + 1e-9*v^3", "u^2", "w"}, 6},
        /* The curve's series grows like 1000^k, and dwarfs the term that cuts it off. */
        {{"v*(u - 1e-3) - u^2", "(1 + v)*(v*(u - 1e-3) - u^2) + u^20", "w"}, 20},
    };
    for (size_t k = 0; k < LENGTH(forms); k++)
        expect(a, &forms[k], forms[k].multiplicity, DIMENSION_ZERO);
}

static const normal_form NOT_ISOLATED[] = {
    {{"v - u^2", "w - u^3", "v*w - u^5"}, 12},                     /* a smooth curve */
    {{"u^2", "u*v", "w"}, 6},                                      /* an embedded point */
    {{"(v^2 - u^3)*u", "(v^2 - u^3)*(v - 1)", "w^2"}, 10},         /* a cusp, doubled */
    {{"(v - u^2)^3", "(v - u^2)^2*(u + 2)", "w - u*v"}, 9},        /* a multiple curve */
    {{"u*v", "v*w", "w*u"}, 8},                                    /* three lines */
    {{"(w - u*v)*u", "(w - u*v)*v^2", "(w - u*v)*(w + u^2)"}, 20}, /* a surface */
    {{"u*v", "u*w", "u^2", "u*(v + w^2)"}, 8},
    {{"v*(u - 1e-3) - u^2", "(1 + v)*(v*(u - 1e-3) - u^2)", "w"}, 12},
};

ARENA_TEST(points_of_curves_and_surfaces_are_not_isolated) {
    for (size_t k = 0; k < LENGTH(NOT_ISOLATED); k++)
        expect(a, &NOT_ISOLATED[k], NOT_ISOLATED[k].multiplicity, DIMENSION_POSITIVE);
}

ARENA_TEST(bezouts_number_stands_in_for_a_missing_bound) {
    const disguised_root d = root_of(a, &NOT_ISOLATED[4], 0);
    assert_int_equal(local_dimension_of(a, &d.target, &d.end, 0, &(int){0}), DIMENSION_POSITIVE);
}

ARENA_TEST(a_curve_is_undecided_if_the_bound_is_out_of_reach) {
    const normal_form form = {{"v - u^40 - u", "w - v^40", "(w - v^40)*(1 + u^40)"}, 0};
    const disguised_root d = root_of(a, &form, 0);
    assert_int_equal(local_dimension_of(a, &d.target, &d.end, 0, &(int){0}), DIMENSION_UNDECIDED);
}

/* The equations vanish there to within the point's error, but do not on the curve of the first. */
ARENA_TEST(a_point_on_a_curve_of_near_solutions_is_undecided) {
    expect(a, &(normal_form){{"v", "v*(2 + u) + 1e-40*(u - 1)^2", "w"}, 0}, 1, DIMENSION_UNDECIDED);
}

static bool found_on_a_slice(arena *a, const normal_form *form, int seed) {
    const disguised_root d = root_of(a, form, seed);
    const local_units units = local_units_of(a, &d.target, &d.end);
    return slice_search(a, &d.target, &d.end, &units, form->multiplicity);
}

ARENA_TEST(slices_find_a_curve_through_the_root_and_none_beside_it) {
    const normal_form beside = {{"(u - 1e-15)*u^2", "(u - 1e-15)*v", "w"}, 2};
    for (int seed = 0; seed < SEEDS; seed++) {
        assert_true(found_on_a_slice(a, &NOT_ISOLATED[0], seed));
        assert_true(found_on_a_slice(a, &NOT_ISOLATED[3], seed));
        assert_false(found_on_a_slice(a, &beside, seed));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dual_space_has_the_dimension_of_the_multiplicity),
        cmocka_unit_test(an_isolated_root_needs_no_bound),
        cmocka_unit_test(roots_beside_a_curve_or_a_near_curve_are_isolated),
        cmocka_unit_test(points_of_curves_and_surfaces_are_not_isolated),
        cmocka_unit_test(bezouts_number_stands_in_for_a_missing_bound),
        cmocka_unit_test(a_curve_is_undecided_if_the_bound_is_out_of_reach),
        cmocka_unit_test(a_point_on_a_curve_of_near_solutions_is_undecided),
        cmocka_unit_test(slices_find_a_curve_through_the_root_and_none_beside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
