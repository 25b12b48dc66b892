/* The best list's bookkeeping, and the last check of its rows. */
#include "runtime/kernels/linkage/synthesis.h"
#include "runtime/synth/columns.h"
#include "runtime/synth/rows.h"
#include "support/random.h"
#include "tests/support/harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { ROWS = 3000, CELLS = 400, WANTED = 25, PARTS = 7 };

static design_row *random_rows(arena *a, random_state *r) {
    design_row *rows = NEW(a, design_row, ROWS);
    for (int i = 0; i < ROWS; i++)
        rows[i] = (design_row){.task = (uint64_t)i,
                               .columns = MEASURE_COUNT,
                               .values = NEW(a, double, MEASURE_COUNT),
                               .score = (double)(random_bits(r) % 500),
                               .cell = random_mix(random_bits(r) % CELLS)};
    return rows;
}

/* By the definition: the first row of each cell, in order of rank. */
static void assert_best_of(best_list *b, design_row *rows) {
    best_trim(b);
    rows_sort_by_rank(rows, ROWS);
    size_t found_count = 0;
    for (int i = 0; i < ROWS && found_count < WANTED; i++) {
        int first = 0;
        while (rows[first].cell != rows[i].cell)
            first++;
        if (first == i)
            assert_int_equal(b->rows.rows[found_count++].task, rows[i].task);
    }
    assert_int_equal(b->count, WANTED);
    assert_true(b->rows.count <= (size_t)2 * WANTED);
}

ARENA_TEST(the_rows_that_parts_let_in_make_the_list_of_the_whole) {
    random_state r = random_stream(0, "best");
    for (int trial = 0; trial < 20; trial++) {
        design_row *rows = random_rows(a, &r);
        best_list whole = best_create(a, WANTED), parts[PARTS];
        for (int part = 0; part < PARTS; part++)
            parts[part] = best_create(a, WANTED);
        for (int i = ROWS; i-- > 0;)
            if (best_offer(&parts[random_bits(&r) % PARTS], &rows[i]))
                best_offer(&whole, &rows[i]);
        assert_best_of(&whole, rows);
    }
}

/* ---- Through the public interface ---- */

static const double NOMINAL[] = {43.9, -325,  1511, 20,   -432,  1562, 0,   -559,
                                 1588, -15.9, -689, 1542, -29.1, -751, 1473};
static const double ZONES[] = {0.5, 10, 10, 0.5, 10, 10, 0.5, 10, 10, 0.5, 10, 10, 0.5, 10, 10};
enum { VALUES = sizeof NOMINAL / sizeof *NOMINAL, TRANSMISSION = 8, CRANK = 8 + MEASURE_COUNT };

typedef struct shortlist_fixture {
    lockstep_system *system;
    lockstep_solver *solver;
    lockstep_synthesis job;
    size_t rows;
    uint64_t task;
    uint8_t driver;
    double values[LOCKSTEP_MOST_COLUMNS], solved[VALUES];
    char warning[200];
} shortlist_fixture;

static bool keep_first(void *context, const lockstep_designs *designs) {
    shortlist_fixture *b = context;
    b->rows = designs->rows;
    if (designs->rows) {
        b->task = designs->task[0];
        b->driver = designs->driver[0];
        memcpy(b->values, designs->values,
               (size_t)lockstep_design_columns(b->system) * sizeof(double));
        memcpy(b->solved, designs->tasks, sizeof b->solved);
    }
    return true;
}

static void keep_warning(void *context, bool warning, const char *text) {
    shortlist_fixture *b = context;
    if (warning)
        (void)snprintf(b->warning, sizeof b->warning, "%s", text);
}

static void close_fixture(void *context) {
    shortlist_fixture *b = context;
    lockstep_solver_free(b->solver);
    lockstep_system_free(b->system);
}

/* Without a source, the problem is the shipped four-bar. */
static shortlist_fixture *open_fixture_of(arena *a, const char *source) {
    shortlist_fixture *b = NEW(a, shortlist_fixture, 1);
    arena_defer(a, close_fixture, b);
    const lockstep_options options = {
        .device = LOCKSTEP_DEVICE_CPU, .threads = 1, .context = b, .note = keep_warning};
    assert_int_equal(
        source ? lockstep_system_parse(&b->system, source, strlen(source), "test.poly", NULL)
               : lockstep_system_load(&b->system, "fourbar", NULL),
        LOCKSTEP_OK);
    assert_int_equal(lockstep_solver_create(&b->solver, b->system, &options, NULL), LOCKSTEP_OK);
    b->job = (lockstep_synthesis){.positions = 5,
                                  .nominal = NOMINAL,
                                  .tolerances = ZONES,
                                  .tasks = 200,
                                  .top = 1,
                                  .context = b,
                                  .deliver = keep_first};
    return b;
}

static shortlist_fixture *open_fixture(arena *a) {
    return open_fixture_of(a, NULL);
}

/* Offers the bench's row with one number changed, and expects it to be refused for this reason. */
static void offer_changed(shortlist_fixture *b, int column, double change, const char *reason) {
    double values[LOCKSTEP_MOST_COLUMNS];
    const uint8_t defect = LOCKSTEP_DEFECT_NONE;
    memcpy(values, b->values, sizeof values);
    values[column] += change;
    const lockstep_designs one = {
        .rows = 1, .task = &b->task, .driver = &b->driver, .defect = &defect, .values = values};
    b->warning[0] = '\0';
    assert_int_equal(lockstep_synth_best(b->solver, &b->job, &one, NULL), LOCKSTEP_OK);
    assert_int_equal(b->rows, reason == NULL);
    assert_true(reason ? strstr(b->warning, reason) != NULL : !b->warning[0]);
}

ARENA_TEST(a_row_whose_numbers_are_wrong_is_not_listed) {
    shortlist_fixture *b = open_fixture(a);
    assert_int_equal(lockstep_synth(b->solver, &b->job, NULL, NULL), LOCKSTEP_OK);
    offer_changed(b, 0, 0, NULL);
    offer_changed(b, 0, 0.01, "it misses position 2");
    offer_changed(b, TRANSMISSION, 0.5, "its transmission angle falls");

    const lockstep_region top = {LOCKSTEP_CIRCLE, 3, (const double[]){-559, 1588, 20}};
    b->job.constraints = &(lockstep_constraint){
        .rule = LOCKSTEP_OUTSIDE, .swept = true, .region_count = 1, .regions = &top};
    b->job.constraint_count = 1;
    offer_changed(b, 0, 0, "it breaks constraint 1");
}

/* The regions are specks in the middle of a crank and of the coupler's plate, where no joint is. */
ARENA_TEST(a_row_whose_links_hit_a_region_is_not_listed) {
    shortlist_fixture *b = open_fixture(a);
    assert_int_equal(lockstep_synth(b->solver, &b->job, NULL, NULL), LOCKSTEP_OK);
    const double *v = b->values;
    const double specks[][2] = {
        {(v[0] + v[2]) / 2, (v[1] + v[3]) / 2},
        {(v[2] + v[4] + b->solved[1]) / 3, (v[3] + v[5] + b->solved[2]) / 3}};
    for (size_t i = 0; i < LENGTH(specks); i++) {
        const double x = specks[i][0], y = specks[i][1];
        const lockstep_region speck = {LOCKSTEP_BOX, 4,
                                       (const double[]){x - 1e-3, y - 1e-3, x + 1e-3, y + 1e-3}};
        lockstep_constraint avoid = {
            .rule = LOCKSTEP_OUTSIDE, .swept = true, .region_count = 1, .regions = &speck};
        b->job.constraints = &avoid;
        b->job.constraint_count = 1;
        offer_changed(b, 0, 0, "it breaks constraint 1");
        avoid.joints = "moving";
        offer_changed(b, 0, 0, NULL);
    }
}

/* Widens the range to hold both cranks of every row without a defect. */
static bool range_cranks(void *context, const lockstep_designs *designs) {
    double *range = context;
    for (size_t i = 0; i < 2 * designs->rows; i++) {
        const double *v = designs->values + i / 2 * (CRANK + 1) + i % 2 * 4;
        if (designs->defect[i / 2] != LOCKSTEP_DEFECT_NONE)
            continue;
        range[0] = fmin(range[0], hypot(v[2] - v[0], v[3] - v[1]));
        range[1] = fmax(range[1], hypot(v[2] - v[0], v[3] - v[1]));
    }
    return true;
}

ARENA_TEST(a_measure_of_the_block_ranks_under_its_best_naming) {
    size_t length;
    const char *fourbar = lockstep_shipped_text("fourbar.poly", &length);
    const char *drivers = strstr(fourbar, "drivers O");
    shortlist_fixture *b =
        open_fixture_of(a, arena_format(a, "%.*s measure crank = abs(A - O); %s",
                                        (int)(drivers - fourbar), fourbar, drivers));
    assert_string_equal(lockstep_design_column(b->system, CRANK), "crank");
    double range[2] = {INFINITY, 0};
    lockstep_synthesis all = b->job;
    all.listing = LOCKSTEP_LIST_EFFECTIVE;
    all.context = range;
    all.deliver = range_cranks;
    assert_int_equal(lockstep_synth(b->solver, &all, NULL, NULL), LOCKSTEP_OK);
    for (int most = 0; most < 2; most++) {
        b->job.ranking =
            (lockstep_ranking)((most ? LOCKSTEP_RANK_MOST : LOCKSTEP_RANK_LEAST) + CRANK);
        assert_int_equal(lockstep_synth(b->solver, &b->job, NULL, NULL), LOCKSTEP_OK);
        assert_near(b->values[CRANK] / range[most], 1, 1e-12);
    }
    b->job.ranking++;
    assert_int_equal(lockstep_synth(b->solver, &b->job, NULL, NULL), LOCKSTEP_BAD_INPUT);
}

ARENA_TEST(refined_tasks_are_known_once_the_job_has_run) {
    shortlist_fixture *b = open_fixture(a);
    b->job.refine = true;
    b->job.min_transmission = 20;
    uint64_t sampled;
    double task[VALUES];
    assert_int_equal(lockstep_synth_sampled(b->solver, &b->job, &sampled, NULL), LOCKSTEP_OK);
    assert_int_equal(lockstep_draw_tasks(b->solver, &b->job, sampled - 1, 1, task, NULL),
                     LOCKSTEP_OK);
    assert_int_equal(lockstep_draw_tasks(b->solver, &b->job, sampled, 1, task, NULL),
                     LOCKSTEP_BAD_INPUT);

    lockstep_summary summary;
    assert_int_equal(lockstep_synth(b->solver, &b->job, &summary, NULL), LOCKSTEP_OK);
    assert_int_equal(summary.counts.instances, 200);
    assert_true(summary.counts.losses.constraints[0] > 0);
    assert_true(b->task >= sampled);
    assert_int_equal(lockstep_draw_tasks(b->solver, &b->job, b->task, 1, task, NULL), LOCKSTEP_OK);
    assert_memory_equal(task, b->solved, sizeof task);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rows_that_parts_let_in_make_the_list_of_the_whole),
        cmocka_unit_test(a_row_whose_numbers_are_wrong_is_not_listed),
        cmocka_unit_test(a_row_whose_links_hit_a_region_is_not_listed),
        cmocka_unit_test(a_measure_of_the_block_ranks_under_its_best_naming),
        cmocka_unit_test(refined_tasks_are_known_once_the_job_has_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
