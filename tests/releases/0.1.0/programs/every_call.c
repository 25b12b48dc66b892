/* A program written against 0.1.0, which makes every call of its lockstep.h and checks the answers
 * against closed forms. It runs in a folder with the files of ../inputs. */
#include <lockstep.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static lockstep_error error;

static void check(bool holds, const char *claim, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold. The last error: %s\n", line, claim, error.message);
    exit(1);
}
#define CHECK(claim) check(claim, #claim, __LINE__)
#define CALL(call) CHECK((call) == LOCKSTEP_OK)
#define SAME(a, b) (strcmp(a, b) == 0)

static bool near(double complex a, double complex b) {
    return cabs(a - b) < 1e-7;
}

static double complex number(lockstep_complex z) {
    return z.re + z.im * I;
}

/* ---- A circle and a hyperbola: x^2 + y^2 = r^2 and x y = k ---- */

static const char circle[] = "variables x, y; parameters r, k;\n"
                             "equation x^2 + y^2 = r^2, x*y = k;";
static const lockstep_complex instances[3][2] = {
    {{5, 0}, {12, 0}}, {{13, 0}, {60, 0}}, {{1, 0}, {3, 1}}};

/* At a root, (x + y)^2 = r^2 + 2k and (x - y)^2 = r^2 - 2k. */
static void check_roots(const lockstep_complex *instance, size_t slots, const lockstep_root *roots,
                        const lockstep_complex *values) {
    const double complex r = number(instance[0]), k = number(instance[1]);
    for (int signs = 0; signs < 4; signs++) {
        const double complex sum = (signs & 1 ? -1 : 1) * csqrt(r * r + 2 * k);
        const double complex gap = (signs & 2 ? -1 : 1) * csqrt(r * r - 2 * k);
        int matches = 0;
        for (size_t i = 0; i < slots; i++)
            matches += roots[i].kind == LOCKSTEP_REGULAR && roots[i].multiplicity == 1 &&
                       roots[i].residual < 1e-12 && roots[i].real == (cimag(k) == 0) &&
                       near(number(values[2 * i]), (sum + gap) / 2) &&
                       near(number(values[2 * i + 1]), (sum - gap) / 2);
        CHECK(matches == 1);
    }
}

static bool check_batch(void *delivered, const lockstep_roots *r) {
    for (uint64_t i = 0; i < r->count; i++) {
        CHECK(r->outcomes[i].roots == 4 && !r->outcomes[i].failed && !r->outcomes[i].diverged);
        CHECK(r->outcomes[i].real_roots == (r->first + i < 2 ? 4 : 0));
        if (r->roots)
            check_roots(instances[r->first + i], r->slots, r->roots + i * r->slots,
                        r->values + 2 * i * r->slots);
    }
    CHECK(r->counts.roots == 4 * r->count);
    *(uint64_t *)delivered += r->count;
    return true;
}

/* With r = 2 and k = 1, the largest x is (sqrt 6 + sqrt 2) / 2. */
static bool find_digits(void *found, const lockstep_roots *r) {
    for (size_t i = 0; i < r->slots; i++)
        *(int *)found += r->roots[i].kind != LOCKSTEP_NO_ROOT &&
                         strncmp(r->digits[4 * i], "1.931851652578136573499486399457", 32) == 0;
    return true;
}

static bool read_instances(void *context, uint64_t first, uint64_t count, lockstep_complex *to) {
    (void)context;
    memcpy(to, instances[first], count * sizeof *instances);
    return true;
}

static bool claim(void *context, uint64_t *first, uint64_t *count) {
    uint64_t *range = context; /* the next instance, and the end */
    *first = range[0];
    *count = *count < range[1] - range[0] ? *count : range[1] - range[0];
    range[0] += *count;
    return *count > 0;
}

static bool stop(void *context, const lockstep_roots *roots) {
    (void)context, (void)roots;
    return false;
}

static void solve_circles(const lockstep_system *system, const lockstep_options *options) {
    lockstep_solver *solver;
    lockstep_summary summary;
    CALL(lockstep_solver_create(&solver, system, options, &error));
    uint64_t delivered = 0, range[2] = {1, 3};
    lockstep_batch batch = {
        .count = 3, .parameters = *instances, .context = &delivered, .deliver = check_batch};
    CALL(lockstep_solve(solver, &batch, &summary, &error));
    CHECK(delivered == 3 && summary.counts.complete_instances == 3 && summary.counts.roots == 12);
    CHECK(summary.device == LOCKSTEP_DEVICE_CPU && summary.operations > 0);

    batch.parameters = NULL;
    batch.read = read_instances;
    batch.counts_only = true;
    batch.share = (lockstep_share){range, claim};
    CALL(lockstep_solve(solver, &batch, &summary, &error));
    CHECK(delivered == 5 && summary.counts.instances == 2);

    int found = 0;
    batch = (lockstep_batch){.count = 1, .assignments = "r=4/2, k=1", .digits = 40};
    batch.context = &found;
    batch.deliver = find_digits;
    CALL(lockstep_solve(solver, &batch, &summary, &error));
    CHECK(found == 1);
    batch.deliver = stop;
    CHECK(lockstep_solve(solver, &batch, &summary, NULL) == LOCKSTEP_CANCELLED);

    size_t slots;
    CALL(lockstep_solver_slots(solver, &slots, &error));
    CHECK(slots == 4);
    lockstep_outcome outcomes[3];
    lockstep_root roots[3][4];
    lockstep_complex values[3][8];
    const lockstep_arrays arrays = {3, false, *instances, outcomes, *roots, *values};
    CALL(lockstep_solve_arrays(solver, &arrays, &summary, &error));
    for (int i = 0; i < 3; i++)
        check_roots(instances[i], slots, roots[i], values[i]);
    lockstep_solver_free(solver);
}

static struct { int notes, steps, batches; } heard;

static void hear_note(void *context, bool warning, const char *text) {
    CHECK(context == &heard && *text);
    heard.notes += !warning;
}

static bool hear_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    CHECK(context == &heard && *stage && (!total || done <= total));
    heard.steps++;
    return true;
}

static bool divide(void *context, const lockstep_work *work) {
    CHECK(context == &heard);
    heard.batches++;
    const uint64_t half = work->count / 2;
    return work->run(work, half, work->count - half) && work->run(work, 0, half);
}

static const lockstep_options on_cpu = {.device = LOCKSTEP_DEVICE_CPU, .threads = 1};

static void systems(void) {
    lockstep_system *system;
    CHECK(lockstep_system_parse(&system, "variables x; equation", 21, "bad.poly", &error) ==
          LOCKSTEP_BAD_INPUT);
    CHECK(error.status == LOCKSTEP_BAD_INPUT && strstr(error.message, "bad.poly:1:"));

    CALL(lockstep_system_parse(&system, circle, strlen(circle), "circle", &error));
    CHECK(lockstep_system_count(system, LOCKSTEP_UNKNOWNS) == 2);
    CHECK(SAME(lockstep_system_name(system, LOCKSTEP_PARAMETERS, 1), "k"));
    CHECK(!lockstep_system_positions(system) && !lockstep_system_instance(system));
    lockstep_options options = on_cpu;
    options.seed = 5;
    options.chunk = 2;
    options.method = LOCKSTEP_METHOD_MONODROMY;
    options.expected = 4;
    options.disabled = LOCKSTEP_AS_WRITTEN | LOCKSTEP_NO_COMPILER;
    options.cache = "cache";
    options.context = &heard;
    options.note = hear_note;
    options.progress = hear_progress;
    options.divide = divide;
    solve_circles(system, &options);
    CHECK(heard.notes && heard.steps && heard.batches);

    char *text;
    CALL(lockstep_system_load_start(system, "circle.start", &error));
    CALL(lockstep_system_to_poly(system, &text, &error));
    lockstep_system_free(system);
    CHECK(strstr(text, "start {"));
    CALL(lockstep_system_parse(&system, text, strlen(text), "again", &error));
    lockstep_free(text);
    options = on_cpu;
    options.steps = 50;
    options.corrections = 2;
    options.rounds = 5;
    solve_circles(system, &options);
    lockstep_system_free(system);

    CALL(lockstep_system_load(&system, "circle.bundle", &error));
    solve_circles(system, &on_cpu);
    lockstep_system_free(system);

    CALL(lockstep_system_load(&system, "bertini/input", &error));
    CHECK(lockstep_system_instance(system)[1].re == 12 && lockstep_system_digits(system) == 0);
    solve_circles(system, &on_cpu);
    lockstep_system_free(system);
}

static bool take_file(void *count, const char *name, const void *content, size_t length) {
    ++*(int *)count;
    if (!SAME(name, "ring.bundle")) {
        char line[100];
        snprintf(line, sizeof line, "%.*s", (int)length, (const char *)content);
        CHECK(strstr(line, LOCKSTEP_GENERATED));
        return true;
    }
    lockstep_system *system;
    CALL(lockstep_system_parse(&system, content, length, name, &error));
    solve_circles(system, &on_cpu);
    lockstep_system_free(system);
    return true;
}

static int occurrences(const char *text, const char *word) {
    return (text = strstr(text, word)) ? 1 + occurrences(text + 1, word) : 0;
}

static void compiling(void) {
    lockstep_system *system;
    lockstep_solver *solver;
    char *text;
    CALL(lockstep_system_load(&system, "circle.poly", &error));
    CALL(lockstep_solver_create(&solver, system, &on_cpu, &error));
    CALL(lockstep_check_quickly(solver, NULL, &text, &error));
    CHECK(strstr(text, "x, y"));
    lockstep_free(text);
    CALL(lockstep_check(solver, NULL, &text, &error));
    CHECK(strstr(text, "r, k"));
    lockstep_free(text);
    CALL(lockstep_start(solver, &text, &error));
    CHECK(occurrences(text, "root x =") == 4);
    lockstep_free(text);
    int files = 0;
    const lockstep_compilation compilation = {"ring", *instances, 3,      true,
                                              NULL,   0,          &files, take_file};
    CALL(lockstep_compile(solver, &compilation, &error));
    CHECK(files == 6);
    lockstep_solver_free(solver);
    lockstep_system_free(system);

    CALL(lockstep_describe_devices(&text, &error));
    CHECK(strstr(text, "cpu") && (lockstep_gpu_count() > 0) == (strstr(text, "gpu 0") != NULL));
    lockstep_free(text);
}

/* ---- A known four-bar, found again from five poses of its coupler ---- */

#define DEGREE (3.14159265358979323846 / 180)
enum { POSES = 5, VALUES = 3 * POSES, MOST_ROWS = 400 };

/* The crank, of length 1, turns about 0. The coupler is 3.5 long, and the rocker 3, about 4. */
static double complex coupler(double complex a) {
    const double span = cabs(4 - a), along = (3.5 * 3.5 - 3 * 3 + span * span) / (2 * span);
    return (along + I * sqrt(3.5 * 3.5 - along * along)) * (4 - a) / span;
}

static void make_task(double task[VALUES]) {
    static const double cranks[POSES] = {20, 70, 130, 190, 260};
    for (int j = 0; j < POSES; j++) {
        const double complex a = cexp(I * cranks[j] * DEGREE);
        const double complex point = a + coupler(a) * (0.4 + 0.5 * I);
        task[3 * j] = carg(coupler(a)) / DEGREE;
        task[3 * j + 1] = creal(point);
        task[3 * j + 2] = cimag(point);
    }
}

static double complex place(const double *values, int joint) {
    return values[2 * joint] + I * values[2 * joint + 1];
}

typedef struct kept {
    int columns;
    size_t rows, miss_count;
    uint64_t task[MOST_ROWS];
    uint8_t driver[MOST_ROWS], defect[MOST_ROWS];
    double values[MOST_ROWS * LOCKSTEP_MOST_COLUMNS], best_task[VALUES];
    lockstep_miss misses[8];
    uint64_t incomplete, explained;
} kept;

static bool keep(void *context, const lockstep_designs *d) {
    kept *k = context;
    CHECK(k->rows + d->rows <= MOST_ROWS && k->miss_count + d->miss_count <= 8);
    for (size_t i = 0; i < d->rows; i++, k->rows++) {
        k->task[k->rows] = d->task[i];
        k->driver[k->rows] = d->driver[i];
        k->defect[k->rows] = d->defect[i];
        memcpy(k->values + k->rows * k->columns, d->values + i * k->columns,
               k->columns * sizeof(double));
    }
    for (size_t i = 0; i < d->miss_count; i++)
        k->misses[k->miss_count++] = d->misses[i];
    if (d->rows && !d->count)
        memcpy(k->best_task, d->tasks, sizeof k->best_task);
    k->incomplete += d->incomplete_count;
    return true;
}

static void explain(void *context, uint64_t task, const char *cause) {
    CHECK(task == 1 && *cause);
    ((kept *)context)->explained++;
}

static lockstep_counts synthesise(lockstep_solver *solver, lockstep_synthesis *job, kept *k) {
    lockstep_summary summary;
    k->rows = k->miss_count = 0;
    job->context = k;
    job->deliver = keep;
    CALL(lockstep_synth(solver, job, &summary, &error));
    return summary.counts;
}

static void describe_fourbar(const lockstep_system *system) {
    static const char *const columns[] = {"O_x",          "O_y",        "A_x",         "A_y",
                                          "B_x",          "B_y",        "C_x",         "C_y",
                                          "transmission", "stroke",     "dead_points", "error",
                                          "footprint",    "link_ratio", "sensitivity"};
    CHECK(lockstep_design_columns(system) >= 15);
    for (int i = 0; i < 15; i++)
        CHECK(SAME(lockstep_design_column(system, i), columns[i]));
    CHECK(lockstep_system_positions(system) == POSES && lockstep_system_reads(system, 4, 2));
    CHECK(SAME(lockstep_system_name(system, LOCKSTEP_TASK_COLUMNS, 0), "angle"));
    CHECK(lockstep_system_angular(system, 0) && !lockstep_system_angular(system, 1));
    CHECK(SAME(lockstep_system_name(system, LOCKSTEP_DRIVERS, 1), "C"));
    CHECK(lockstep_system_count(system, LOCKSTEP_JOINTS) == 4 &&
          !lockstep_system_slides(system, 0));
    CHECK(lockstep_system_count(system, LOCKSTEP_WARNINGS) == 0);
    lockstep_link link;
    CHECK(lockstep_system_link(system, 0, &link) && link.joint_count == 2 && link.joints[1] == 3);
    CHECK(lockstep_system_link(system, 3, &link) && link.carries_task);
    CHECK(!lockstep_system_link(system, 4, &link));
}

static void check_motion(const lockstep_system *system, const double *task, const kept *k) {
    lockstep_motion *m;
    CALL(lockstep_design_motion(system, POSES, task, k->values, k->driver[0], 60, &m, &error));
    CHECK(m->samples >= 60 && m->closed);
    for (int i = 0; i < m->samples; i++) {
        const double complex a = cexp(I * (20 + m->input[i]) * DEGREE);
        CHECK(near(place(m->places + 8 * i, 1), a) && !m->dead[i] && !m->directions[4 * i]);
        CHECK(near(place(m->places + 8 * i, 2), a + coupler(a)));
        CHECK(near(sin(m->transmission[i] * DEGREE),
                   fabs(sin(carg(coupler(a) / (a + coupler(a) - 4))))));
    }
    for (int j = 0; j < POSES; j++)
        CHECK(near(m->pose[3 * m->positions[j]], task[3 * j + 1]) && near(m->misses[j], 0));
    lockstep_free(m);
}

static void exact_tasks(const lockstep_system *system, lockstep_solver *solver, kept *k) {
    double tasks[2][VALUES];
    make_task(tasks[0]);
    const lockstep_region regions[] = {{LOCKSTEP_CIRCLE, 3, (const double[]){0, 0, 0.5}},
                                       {LOCKSTEP_BOX, 4, (const double[]){3.5, -1, 4.5, 1}}};
    lockstep_constraint constraints[] = {
        {.rule = LOCKSTEP_INSIDE, .joints = "ground", .region_count = 2, .regions = regions},
        {.rule = LOCKSTEP_FULL_TURN},
        {.rule = LOCKSTEP_MAX_LINK, .limit = 5, .label = "the stock's length"}};
    lockstep_synthesis job = {.positions = POSES, .nominal = tasks[0], .min_transmission = 10};
    job.constraints = constraints;
    job.constraint_count = 3;
    lockstep_counts counts = synthesise(solver, &job, k);
    const double complex a = cexp(20 * DEGREE * I);
    CHECK(k->rows == 1 && counts.losses.kept == 1 && counts.physical == 6 && counts.roots == 12);
    CHECK(k->driver[0] == 0 && k->defect[0] == LOCKSTEP_DEFECT_NONE);
    CHECK(near(place(k->values, 0), 0) && near(place(k->values, 1), a));
    CHECK(near(place(k->values, 2), a + coupler(a)) && near(place(k->values, 3), 4));
    CHECK(near(k->values[13], 4) && near(k->best_task[4], tasks[0][4]));
    check_motion(system, tasks[0], k);

    /* The ground link is 4 long, and so misses this limit by a quarter. */
    constraints[2].limit = 3.75;
    counts = synthesise(solver, &job, k);
    bool missed = false;
    for (size_t i = 0; i < k->miss_count; i++)
        missed |= near(k->misses[i].shortfalls[2], 0.25) && near(place(k->misses[i].values, 3), 4);
    CHECK(!k->rows && missed && counts.losses.constraints[2] == 1);
    char *text;
    CALL(lockstep_synth_explain(system, &job, &counts, k->misses, k->miss_count, &text, &error));
    CHECK(strstr(text, "the stock's length"));
    lockstep_free(text);

    /* The second task has one pose twice. */
    make_task(tasks[1]);
    memcpy(tasks[1] + 3, tasks[1] + 6, 3 * sizeof(double));
    job = (lockstep_synthesis){.positions = POSES, .list = *tasks, .tasks = 2, .explain = explain};
    job.listing = LOCKSTEP_LIST_PHYSICAL;
    counts = synthesise(solver, &job, k);
    CHECK(k->rows == 12 && k->incomplete == 1 && k->explained == 1);
    CHECK(counts.losses.degenerate_tasks == 1 &&
          counts.losses.defects[LOCKSTEP_DEFECT_BRANCH] == 8);
}

static void zones(lockstep_solver *solver, kept *k, kept *shared) {
    double nominal[VALUES], tolerances[VALUES], drawn[2][VALUES];
    make_task(nominal);
    for (int i = 0; i < VALUES; i++)
        tolerances[i] = 0.01;
    lockstep_synthesis job = {.positions = POSES, .nominal = nominal, .tolerances = tolerances};
    uint64_t count, range[2] = {0, 40};
    CALL(lockstep_synth_count(solver, &job, &count, &error));
    CHECK(count == 100000);
    job.tasks = 40000;
    job.refine = true;
    CALL(lockstep_synth_sampled(solver, &job, &count, &error));
    CHECK(count == 10000);
    job.tasks = 40;
    job.refine = false;
    CALL(lockstep_draw_tasks(solver, &job, 0, 2, *drawn, &error));
    for (int i = 0; i < VALUES; i++)
        CHECK(drawn[0][i] == nominal[i] && drawn[1][i] != nominal[i] &&
              fabs(drawn[1][i] - nominal[i]) <= 0.01);

    job.top = 3;
    job.ranking = LOCKSTEP_RANK_LINK_RATIO;
    job.distinct = -1;
    job.machining_tolerance = 0.1;
    synthesise(solver, &job, k);
    CHECK(k->rows == 3 && k->values[13] <= k->values[k->columns + 13] && k->values[13] < 4 + 1e-9);
    job.candidates = true;
    job.share = (lockstep_share){range, claim};
    lockstep_designs all = {.count = 40, .counts = synthesise(solver, &job, shared)};
    all.rows = shared->rows;
    all.task = shared->task;
    all.driver = shared->driver;
    all.defect = shared->defect;
    all.values = shared->values;
    job.share = (lockstep_share){0};
    job.context = k;
    CALL(lockstep_synth_best(solver, &job, &all, &error));
    CHECK(k->rows == 6 && memcmp(k->task, k->task + 3, 3 * sizeof *k->task) == 0);
    CHECK(memcmp(k->values, k->values + 3 * k->columns, 3 * k->columns * sizeof(double)) == 0);
}

static void synthesis(void) {
    static kept first, second;
    lockstep_system *system;
    lockstep_solver *solver;
    CALL(lockstep_system_load(&system, "fourbar", &error));
    describe_fourbar(system);
    first.columns = second.columns = lockstep_design_columns(system);
    CALL(lockstep_solver_create(&solver, system, &on_cpu, &error));
    exact_tasks(system, solver, &first);
    zones(solver, &first, &second);
    lockstep_solver_free(solver);
    lockstep_system_free(system);

    CALL(lockstep_system_load(&system, "slider-crank-function", &error));
    CHECK(lockstep_system_slides(system, 3));
    lockstep_system_free(system);
    CALL(lockstep_system_load(&system, "fourbar-pivots-path", &error));
    CHECK(SAME(lockstep_system_name(system, LOCKSTEP_GIVENS, 2), "C_x"));
    CHECK(isnan(lockstep_system_default(system, 2)));
    lockstep_system_free(system);
}

static void names(void) {
    int version[3];
    CHECK(sscanf(lockstep_version(), "%d.%d.%d", version, version + 1, version + 2) == 3);
    CHECK(version[0] > 0 || version[1] >= 1);
    int index = 0;
    while (lockstep_shipped_name(index) && !SAME(lockstep_shipped_name(index), "textbook.csv"))
        index++;
    size_t length;
    const char *text = lockstep_shipped_text(lockstep_shipped_name(index), &length);
    CHECK(text && length == strlen(text) && strncmp(text, "angle,x,y", 9) == 0);
    CHECK(SAME(lockstep_kind_name(LOCKSTEP_SINGULAR), "singular"));
    CHECK(SAME(lockstep_defect_name(LOCKSTEP_DEFECT_CIRCUIT), "circuit"));
}

int main(void) {
    names();
    systems();
    compiling();
    synthesis();
    puts("all is well");
    return 0;
}
