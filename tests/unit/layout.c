/* Blocks, copies and orbits, on families whose roots are known in closed form. */
#include "runtime/start/layout.h"

#include "compiler/codegen/evaluate.h"
#include "compiler/homotopy/blocks.h"
#include "runtime/numeric/root_set.h"
#include "support/random.h"
#include "support/text.h"
#include "tests/support/harness.h"

#include <string.h>

static const model *parse(arena *a, const char *source) {
    return model_parse(a, source, strlen(source), "test.poly", false);
}

/* Each candidate, put together as a kernel would, must be its start root. */
static void check_candidates(arena *a, const layout *l) {
    int n = l->family->unknowns;
    const program *p = program_build(a, l->images.graph, l->images.nodes, l->images.order * n);
    double complex *x = NEW(a, double complex, n), *work = NEW(a, double complex, p->slot_count);
    double complex *images = NEW(a, double complex, p->output_count);
    root_set *seen = root_set_create(a, n, usual_sizes(a, l->start.roots, l->start.count, n));
    for (int k = 0; k < l->candidate_count; k++) {
        const int32_t *choice = l->candidates + k * (l->block_count + 1);
        for (int b = 0; b < l->block_count; b++) {
            const layout_part *part = &l->parts[l->blocks[b].part];
            int size = part->family->unknowns;
            for (int i = 0; i < size; i++)
                x[l->blocks[b].unknowns[i]] = part->start.roots[choice[b] * size + i];
        }
        evaluate_double(p, images, x, l->start.parameters, NULL, work);
        for (int i = 0; i < n; i++)
            assert_near(images[choice[l->block_count] * n + i], l->start.roots[k * n + i], 1e-12);
        assert_int_equal(root_set_insert(seen, l->start.roots + k * n), k);
    }
}

static void check_tracked_roots(arena *a, const layout_part *part) {
    int n = part->family->unknowns;
    const program *p = program_build(a, part->family->graph, part->family->equations, n);
    double complex *values = NEW(a, double complex, n);
    for (int k = 0; k < part->start.count; k++) {
        evaluate_double(p, values, part->start.roots + k * n, part->start.parameters, NULL,
                        NEW(a, double complex, p->slot_count));
        for (int i = 0; i < n; i++)
            assert_near(values[i], 0, 1e-12);
    }
}

static const layout *checked_layout(arena *a, const char *source, unsigned disabled) {
    const model *m = parse(a, source);
    const layout *l = layout_create(a, m, family_of_model(a, m), &m->start, disabled);
    assert_int_equal(l->candidate_count, m->start.count);
    check_candidates(a, l);
    for (int k = 0; k < l->part_count; k++)
        check_tracked_roots(a, &l->parts[k]);
    return l;
}

/* Two copies of one block, with its unknowns declared in another order and other factors. */
static const char *twins(arena *a) {
    text t = {.arena = a};
    text_print(&t, "variables x, y, v, u; parameters k;"
                   "equation x*(x - 1)*(x - k); equation y = x + 2*k;"
                   "equation 3*(u - v) + 6*k; equation (1 - u)*(u^2 - k*u);"
                   "exclude x = u; symmetry (x, y) <-> (u, v); start { parameters k = 2;");
    for (int x = 0; x < 3; x++)
        for (int u = 0; u < 3; u++)
            if (x != u)
                text_print(&t, "root x = %d, y = %d, u = %d, v = %d;", x, x + 4, u, u + 4);
    text_print(&t, "}");
    return t.data;
}

ARENA_TEST(copies_are_tracked_once) {
    const layout *l = checked_layout(a, twins(a), 0);
    assert_int_equal(l->part_count, 1);
    assert_int_equal(l->block_count, 2);
    assert_int_equal(l->parts[0].family->unknowns, 2);
    assert_int_equal(l->paths, 3);
    assert_int_equal(l->images.order, 1);
}

ARENA_TEST(switches_change_the_paths_and_not_the_linkages) {
    const unsigned switches[] = {0, LOCKSTEP_NO_SYMMETRY, LOCKSTEP_NO_BLOCKS, LOCKSTEP_AS_WRITTEN};
    const int paths[] = {3, 3, 3, 6}, blocks[] = {2, 2, 1, 1}, images[] = {1, 1, 2, 1};
    for (int k = 0; k < 4; k++) {
        const layout *l = checked_layout(a, twins(a), switches[k]);
        assert_int_equal(l->paths, paths[k]);
        assert_int_equal(l->block_count, blocks[k]);
        assert_int_equal(l->images.order, images[k]);
        assert_int_equal(l->distinct_count, 3);
        int sums = 0; /* x + u tells the three unordered pairs apart */
        for (const double complex *root = l->start.roots; root < l->start.roots + 12; root += 4)
            sums |= 1 << (int)creal(root[0] + root[3]);
        assert_int_equal(sums, 2 + 4 + 8);
    }
}

ARENA_TEST(blocks_that_differ_are_not_copies) {
    const model *m =
        parse(a, "variables x, y, z, w; parameters k, h; equation x^2 = k;"
                 "equation y^2 = h; equation z^2 = k + 1e-30; equation 2*w*w = k + k;");
    int count;
    const family_block *blocks = blocks_find(a, family_of_model(a, m), &count);
    assert_int_equal(count, 4);
    for (int k = 0; k < 4; k++)
        assert_int_equal(blocks[k].original, k % 3);
}

ARENA_TEST(blocks_that_are_not_square_stay_together) {
    const model *m = parse(a, "variables x, y, z; parameters k;"
                              "equation x = k; equation x^2 = k^2; equation y*z = 1;");
    int count;
    assert_int_equal(blocks_find(a, family_of_model(a, m), &count)->size, 3);
    assert_int_equal(count, 1);
}

/* The six cross-ratios of four points, which the symmetric group on three letters permutes. */
ARENA_TEST(a_group_is_composed_from_its_generators) {
    const layout *l = checked_layout(
        a,
        "variables x; parameters j; equation (x^2 - x + 1)^3 = j * x^2 * (x - 1)^2;"
        "symmetry x -> 1 - x; cognate x -> 1/(1 - x); start { parameters j = 343/36;"
        "root x = 3; root x = 1/3; root x = -2; root x = -1/2; root x = 2/3; root x = 3/2; }",
        0);
    assert_int_equal(l->paths, 1);
    assert_int_equal(l->images.order, 6);
    assert_int_equal(l->distinct_count, 3);
}

ARENA_TEST(a_fixed_root_or_a_missing_image_keeps_every_path) {
    const char *head = "variables x; parameters k; equation x^3 = k*x; symmetry x -> -x;"
                       "start { parameters k = 4; root x = 2; root x = 0;";
    const layout *l = checked_layout(a, arena_format(a, "%s root x = -2; }", head), 0);
    assert_int_equal(l->paths, 3);
    assert_int_equal(l->distinct_count, 2);
    assert_int_equal(checked_layout(a, arena_format(a, "%s }", head), 0)->paths, 2);
}

ARENA_TEST(too_many_parts_are_not_split) {
    for (int n = 8; n <= 9; n++) {
        text t = {.arena = a};
        text_print(&t,
                   "variables x[1..%d]; parameters k; for i in 1..%d { equation x[i]^2 = i^2*k; }"
                   "start { parameters k = 1;",
                   n, n);
        for (int signs = 0; signs < 1 << n; signs++)
            for (int i = 1; i <= n; i++)
                text_print(&t, "%s x[%d] = %d%s", i == 1 ? "root" : ",", i,
                           signs >> (i - 1) & 1 ? i : -i, i == n ? ";" : "");
        text_print(&t, "}");
        assert_int_equal(checked_layout(a, t.data, 0)->paths, n == 8 ? 16 : 512);
    }
}

ARENA_TEST(the_table_finds_near_points_and_no_others) {
    enum { COUNT = 20000 };
    const double scales[] = {1e-9, 1, 1e9};
    root_set *t = root_set_create(a, 3, scales);
    random_state r = random_stream(1, "table test");
    double complex x[3];
    for (int k = 0; k < COUNT; k++) {
        for (int i = 0; i < 3; i++)
            x[i] = scales[i] * random_complex(&r) * pow(10, 4 * random_uniform(&r) - 2);
        assert_int_equal(root_set_insert(t, x), k);
    }
    for (int k = 0; k < COUNT; k++) {
        for (int i = 0; i < 3; i++) {
            x[i] = t->points[3 * k + i];
            x[i] += 0.7 * ROOT_SET_TOLERANCE * (abs1(x[i]) + scales[i]) * random_phase(&r);
        }
        assert_int_equal(root_set_find(t, x, NULL), k);
        x[k % 3] += 3 * ROOT_SET_TOLERANCE * (abs1(x[k % 3]) + scales[k % 3]);
        assert_int_equal(root_set_find(t, x, NULL), -1);
    }
    x[0] = NAN;
    assert_int_equal(root_set_find(t, x, NULL), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_tracked_once),
        cmocka_unit_test(switches_change_the_paths_and_not_the_linkages),
        cmocka_unit_test(blocks_that_differ_are_not_copies),
        cmocka_unit_test(blocks_that_are_not_square_stay_together),
        cmocka_unit_test(a_group_is_composed_from_its_generators),
        cmocka_unit_test(a_fixed_root_or_a_missing_image_keeps_every_path),
        cmocka_unit_test(too_many_parts_are_not_split),
        cmocka_unit_test(the_table_finds_near_points_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
