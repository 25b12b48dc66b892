/* The public calls that read tables and constraints, and that write exports and reports. */
#include "tests/support/harness.h"

#include "support/text.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ZONES "angle (rad);x (mm);y (cm);x_tol (mm)\n0;0;0;0,5\n0,25;15;1;0,5\n"
#define assert_ok(status) assert_int_equal(status, LOCKSTEP_OK)
#define assert_has(string, part) assert_non_null(strstr(string, part))
#define assert_refused(status, part)                  \
    do {                                              \
        assert_int_equal(status, LOCKSTEP_BAD_INPUT); \
        assert_has(error.message, part);              \
    } while (0)

static lockstep_system *fourbar;
static lockstep_error error;

static lockstep_input in_memory(const char *content) {
    return (lockstep_input){.path = "t.csv", .bytes = content, .length = strlen(content)};
}

static void hear(void *context, bool warning, const char *note) {
    text_print(context, "%s%s\n", warning ? "warning: " : "", note);
}

static lockstep_status read_tasks(lockstep_tasks **tasks, lockstep_input input, unsigned flags) {
    return lockstep_tasks_read(tasks, fourbar, &input, NULL, flags, &error);
}

ARENA_TEST(a_task_has_its_zones_and_units) {
    text notes = {.arena = a};
    lockstep_input input = in_memory(ZONES);
    input.listener = (lockstep_listener){&notes, hear};
    lockstep_tasks *tasks;
    lockstep_synthesis job = {.tasks = 7};
    assert_ok(read_tasks(&tasks, input, 0));
    assert_ok(lockstep_tasks_attach(tasks, &job, &error));
    assert_true(job.positions == 2 && job.tasks == 7 && !job.list);
    const double nominal[] = {0, 0, 0, 45 / M_PI, 15, 10}, zones[] = {0, 0.5, 0, 0, 0.5, 0};
    for (int i = 0; i < 6; i++) {
        assert_near(job.nominal[i], nominal[i], 1e-14);
        assert_near(job.tolerances[i], zones[i], 0);
    }
    assert_string_equal(lockstep_tasks_unit(tasks), "mm");
    assert_string_equal(notes.data, "Converting y from cm to mm.\n");
    lockstep_tasks_free(tasks);
}

/* Hands over a few bytes at a time, as a pipe may. */
static bool read_slowly(void *context, void *bytes, size_t *length) {
    const char **rest = context;
    *length = strnlen(*rest, *length < 999 ? *length : 999);
    memcpy(bytes, *rest, *length);
    *rest += *length;
    return true;
}

ARENA_TEST(a_long_list_comes_back_from_its_scratch_file) {
    enum { COUNT = 100000 }; /* 4.8 MB of values */
    text file = {.arena = a}, notes = {.arena = a};
    text_print(&file, "task,angle,x,y\n");
    for (int i = 0; i < COUNT; i++)
        text_print(&file, "%d,0,0,%d\n,10,0,%d\n", 2 * i, i, i);
    const char *rest = file.data;
    const lockstep_input input = {"list", .context = &rest, .read = read_slowly,
                                  .listener = {&notes, hear}};
    lockstep_tasks *tasks;
    lockstep_synthesis job = {0};
    assert_ok(read_tasks(&tasks, input, 0));
    assert_ok(lockstep_tasks_attach(tasks, &job, &error));
    assert_true(job.tasks == COUNT && !job.nominal && !notes.data);
    for (int i = 0; i < COUNT; i += 1111) {
        double values[6];
        assert_ok(lockstep_tasks_values(tasks, i, 1, values, &error));
        assert_true(values[5] == i && job.list[6 * i + 2] == i);
        assert_int_equal(lockstep_tasks_numbers(tasks)[i], 2 * i);
    }
    assert_refused(lockstep_tasks_values(tasks, COUNT, 1, NULL, &error), "only 100000 tasks");
    lockstep_tasks_free(tasks);
}

ARENA_TEST(degenerate_tasks_are_named_by_line) {
    text notes = {.arena = a};
    lockstep_input input = in_memory("task,angle,x,y\n4,0,0,0\n4,9,1,1\n8,0,1,2\n8,360,1,2\n");
    input.listener = (lockstep_listener){&notes, hear};
    lockstep_tasks *tasks;
    assert_ok(read_tasks(&tasks, input, LOCKSTEP_TASKS_WARN_DEGENERATE));
    assert_has(notes.data, "warning: t.csv:4: task 8 is degenerate: position 2 repeats position 1");
    assert_true(!lockstep_tasks_degenerate(tasks, 0) && lockstep_tasks_degenerate(tasks, 1));
    lockstep_tasks_free(tasks);
}

static bool give_up(void *context, void *bytes, size_t *length) {
    (void)context, (void)bytes, (void)length;
    return false;
}

static void bad_tasks_are_refused(void **state) {
    (void)state;
    lockstep_tasks *tasks;
    assert_refused(read_tasks(&tasks, in_memory("angle,x,y\n0,0,0\n1,a,1\n"), 0),
                   "t.csv:3: column 2 (x): 'a' is not a number");
    assert_null(tasks);
    assert_refused(read_tasks(&tasks, in_memory(""), 0), "t.csv is empty");
    assert_refused(read_tasks(&tasks, in_memory(ZONES), 64), "flags");
    assert_refused(read_tasks(&tasks, (lockstep_input){.path = "absent.csv"}, 0),
                   "cannot open absent.csv");
    assert_refused(read_tasks(&tasks, (lockstep_input){.path = "problems"}, 0),
                   "cannot read problems");
    assert_refused(lockstep_tasks_read(&tasks, fourbar, NULL, NULL, 0, &error), "input is missing");
    assert_int_equal(read_tasks(&tasks, (lockstep_input){.read = give_up}, 0), LOCKSTEP_CANCELLED);

    const char *gap = "angle,x,y,x_tol\n0,0,0,\n1,1,1,2\n";
    assert_refused(read_tasks(&tasks, in_memory(gap), 0), "t.csv:2: column 4 (x_tol)");
    assert_ok(read_tasks(&tasks, in_memory(gap), LOCKSTEP_TASKS_LENIENT));
    lockstep_tasks_free(tasks);
}

static void columns_in_memory_are_read_as_a_file_is(void **state) {
    (void)state;
    lockstep_column columns[] = {{"Theta", (double[]){0, 10}, 2},
                                 {"remark", NULL, 0},
                                 {"x [m]", (double[]){1, 2}, 2},
                                 {"y", (double[]){3, 4}, 2},
                                 {"±x (cm)", (double[]){50}, 1}};
    lockstep_tasks *tasks;
    lockstep_synthesis job = {0};
    assert_ok(lockstep_tasks_from_columns(&tasks, fourbar, columns, 5, NULL, 0, NULL, &error));
    assert_ok(lockstep_tasks_attach(tasks, &job, &error));
    assert_memory_equal(job.nominal, ((double[]){0, 1, 3, 10, 2, 4}), 6 * sizeof(double));
    assert_memory_equal(job.tolerances, ((double[]){0, 0.5, 0, 0, 0.5, 0}), 6 * sizeof(double));
    lockstep_tasks_free(tasks);

    columns[3] = (lockstep_column){"y", (double[]){3, 4, 5}, 3};
    assert_refused(lockstep_tasks_from_columns(&tasks, fourbar, columns, 5, NULL, 0, NULL, &error),
                   "differ in length");
    columns[3].values = NULL;
    assert_refused(lockstep_tasks_from_columns(&tasks, fourbar, columns, 5, NULL, 0, NULL, &error),
                   "real numbers");
    assert_refused(lockstep_tasks_from_columns(&tasks, fourbar, NULL, 0, NULL, 0, NULL, &error),
                   "no column angle");
}

static void instances_fill_in_conjugates(void **state) {
    (void)state;
    const char *poly = "variables x; parameters a; planar parameters z; equation x = a + z*z';";
    lockstep_system *system;
    assert_ok(lockstep_system_parse(&system, poly, strlen(poly), "s", &error));
    assert_int_equal(lockstep_system_find(system, LOCKSTEP_PARAMETERS, " z′"), 2);
    assert_int_equal(lockstep_system_conjugate_of(system, 2), 1);

    const lockstep_input input = in_memory("z\n1+2i\n3-4i\n5\n");
    lockstep_instances *instances;
    assert_refused(lockstep_instances_read(&instances, system, &input, NULL, &error),
                   "no column a");
    assert_ok(lockstep_instances_read(&instances, system, &input, (bool[3]){true}, &error));
    assert_true(lockstep_instances_count(instances) == 3 && !lockstep_instances_has(instances, 2));
    lockstep_complex values[6], expected[6] = {{0, 0}, {1, 2}, {1, -2}, {0, 0}, {3, -4}, {3, 4}};
    assert_ok(lockstep_instances_values(instances, 0, 2, values, &error));
    assert_memory_equal(values, expected, sizeof values);
    assert_refused(lockstep_instances_values(instances, 2, 2, values, &error), "only 3 instances");
    lockstep_instances_free(instances);
    lockstep_system_free(system);
}

static void numbers_are_read_and_printed(void **state) {
    (void)state;
    lockstep_complex value;
    assert_ok(lockstep_number_parse(" −1.5 + 1/4*I", &value, &error));
    assert_true(value.re == -1.5 && value.im == 0.25);
    assert_refused(lockstep_number_parse("1-2", &value, &error), "'1-2' is not a number");
    char digits[LOCKSTEP_NUMBER_BYTES + 1];
    digits[lockstep_number_print(digits, 0.1 + 0.2)] = '\0';
    assert_string_equal(digits, "0.30000000000000004");
    digits[lockstep_count_print(digits, UINT64_MAX)] = '\0';
    assert_string_equal(digits, "18446744073709551615");
}

static void constraints_come_from_names_and_files(void **state) {
    (void)state;
    lockstep_constraints *set;
    assert_ok(lockstep_constraints_create(&set, &error));
    const lockstep_input good = in_memory("avoid circle 0,0,1.5 or 1,2,3,4 # two\nmax-link 9\n");
    const lockstep_input bad = in_memory("full-turn\nmax-lnk 3\n");
    assert_ok(lockstep_constraints_read(set, &good, &error));
    assert_ok(lockstep_constraints_add(set, "joint-in", "A: box 0,0,1,1", NULL, &error));
    assert_ok(lockstep_constraints_add(set, "max-link", "2.5", "reach", &error));
    assert_refused(lockstep_constraints_read(set, &bad, &error),
                   "t.csv:2: there is no constraint 'max-lnk'. Did you mean max-link?");
    assert_refused(lockstep_constraints_add(set, "envelope", "box 1,x", NULL, &error),
                   "envelope box 1,x: 'x' is not a number");
    assert_refused(lockstep_constraints_add(set, NULL, NULL, NULL, &error), "no constraint");

    lockstep_synthesis job = {0};
    lockstep_constraints_attach(set, &job);
    const lockstep_constraint *c = job.constraints;
    assert_int_equal(job.constraint_count, 3);
    assert_true(c[0].rule == LOCKSTEP_MAX_LINK && c[0].limit == 2.5);
    assert_string_equal(c[0].label, "reach");
    assert_string_equal(c[1].joints, "A");
    assert_true(c[2].swept && c[2].region_count == 2 && c[2].regions[0].numbers[2] == 1.5);
    lockstep_constraints_free(set);
}

static bool add_to_report(void *report, const lockstep_designs *designs) {
    return lockstep_report_add(report, designs, NULL) == LOCKSTEP_OK;
}

/* Checks the exports of a design against its row. */
static void check_exports(const lockstep_exporter *exporter, lockstep_design design) {
    char *file;
    assert_ok(lockstep_export(exporter, &design, LOCKSTEP_FORMAT_JSON, &file, &error));
    json_t *json = json_loads(file, 0, NULL);
    json_int_t number;
    double x, y;
    const char *name;
    assert_int_equal(json_unpack(json, "{sI s[{sf sf}] s{ss}}", "design", &number, "joints", "x",
                                 &x, "y", &y, "task", "file", &name),
                     0);
    assert_true(number == 2 && x == design.values[0] && y == design.values[1]);
    assert_string_equal(name, "<a>\ufffd");
    json_decref(json);
    lockstep_free(file);

    assert_ok(lockstep_export(exporter, &design, LOCKSTEP_FORMAT_SVG, &file, &error));
    assert_has(file, "for &#60;a&#62;\ufffd</title>");
    assert_has(file, "fill-opacity=\"0.12\"");
    lockstep_free(file);
    assert_ok(lockstep_export(exporter, &design, LOCKSTEP_FORMAT_DXF, &file, &error));
    assert_has(file, " 40\n0.0625\n"); /* the radius of a hole */
    lockstep_free(file);

    assert_refused(lockstep_export(exporter, &design, 9, &file, &error), "no format 9");
    design.driver = 9;
    assert_refused(lockstep_export(exporter, &design, LOCKSTEP_FORMAT_SVG, &file, &error),
                   "driver");
    assert_null(file);
}

static void a_report_finds_the_rows_that_it_was_not_given(void **state) {
    (void)state;
    lockstep_solver *solver;
    lockstep_tasks *tasks;
    lockstep_exporter *exporter;
    lockstep_report *given, *blind, *too_far;
    lockstep_synthesis job = {
        .tasks = 4, .listing = LOCKSTEP_LIST_PHYSICAL, .deliver = add_to_report};
    assert_ok(lockstep_solver_create(
        &solver, fourbar, &(lockstep_options){LOCKSTEP_DEVICE_CPU, .threads = 1}, &error));
    assert_ok(read_tasks(&tasks, (lockstep_input){.path = "problems/textbook.csv"}, 0));
    assert_ok(lockstep_tasks_attach(tasks, &job, &error));
    assert_ok(lockstep_exporter_create(&exporter, fourbar, NULL, &error));
    assert_ok(lockstep_exporter_set(exporter, "task-file", "<a>\xff", &error));
    assert_ok(lockstep_exporter_set(exporter, "hole-diameter", "0.125", &error));
    assert_refused(lockstep_exporter_set(exporter, "link-width", "-1", &error), "takes a length");
    assert_refused(lockstep_exporter_set(exporter, "colour", "red", &error), "no setting 'colour'");
    assert_ok(lockstep_report_create(&given, solver, &job, tasks, 1, &error));
    assert_ok(lockstep_report_create(&blind, solver, &job, tasks, 1, &error));
    assert_ok(lockstep_report_create(&too_far, solver, &job, tasks, 99, &error));
    job.context = given;
    lockstep_summary summary;
    assert_ok(lockstep_synth(solver, &job, &summary, &error));

    char *page, *same;
    assert_ok(lockstep_report_html(given, exporter, &summary.counts, &page, &error));
    assert_ok(lockstep_report_html(blind, exporter, &summary.counts, &same, &error));
    assert_has(page, "\"listed\":true,\"chosen\":2");
    assert_true(strcmp(page, same) == 0 && !strstr(page, "<a>"));
    lockstep_design design;
    assert_refused(lockstep_report_design(too_far, &summary.counts, &design, &error),
                   "no design 100");
    assert_ok(lockstep_report_design(given, &summary.counts, &design, &error));
    check_exports(exporter, design);

    lockstep_free(page);
    lockstep_free(same);
    lockstep_report_free(given);
    lockstep_report_free(blind);
    lockstep_report_free(too_far);
    lockstep_exporter_free(exporter);
    lockstep_tasks_free(tasks);
    lockstep_solver_free(solver);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_has_its_zones_and_units),
        cmocka_unit_test(a_long_list_comes_back_from_its_scratch_file),
        cmocka_unit_test(degenerate_tasks_are_named_by_line),
        cmocka_unit_test(bad_tasks_are_refused),
        cmocka_unit_test(columns_in_memory_are_read_as_a_file_is),
        cmocka_unit_test(instances_fill_in_conjugates),
        cmocka_unit_test(numbers_are_read_and_printed),
        cmocka_unit_test(constraints_come_from_names_and_files),
        cmocka_unit_test(a_report_finds_the_rows_that_it_was_not_given),
    };
    if (lockstep_system_load(&fourbar, "fourbar", &error) != LOCKSTEP_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    lockstep_system_free(fourbar);
    return failures;
}
