/* Checks a linkage block against the equations, without start roots. When the task's values are
 * free as well as the unknowns, least squares easily reaches a physical root of some task. The
 * block's closure errors must vanish there. */
#include "compiler/linkage/conditions.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "runtime/numeric/least_squares.h"
#include "runtime/synth/problem.h"
#include "support/random.h"

/* The variables are real: the unknowns' real and imaginary parts, then the task's values with its
 * angles in radians. The residuals are likewise split into their parts. */
typedef struct root_search {
    const mechanism *mechanism;
    const program *residuals, *exclusions;
    int variables, rows;
    double *task;
    double complex *unknowns, *parameters, *outputs, *work;
    double complex *point, *shifted; /* [variables] */
    double complex *values;          /* [rows] */
} root_search;

/* Evaluates a program into s->outputs. */
static void run(const root_search *s, const program *p, const double complex *point) {
    const model *m = s->mechanism->model;
    const task_traits *t = s->mechanism->task;
    const int cells = m->task.positions * m->task.column_count;
    for (int i = 0; i < m->unknown_count; i++)
        s->unknowns[i] = CMPLX(creal(point[2 * i]), creal(point[2 * i + 1]));
    for (int i = 0; i < t->value_count; i++) {
        const bool angular = i < cells && t->angular[i % m->task.column_count];
        s->task[i] = creal(point[2 * m->unknown_count + i]) * (angular ? DEGREES : 1);
    }
    evaluate_double(t->derive, s->parameters, NULL, NULL, s->task, s->work);
    evaluate_double(p, s->outputs, s->unknowns, s->parameters, s->task, s->work);
}

static void evaluate(void *context, double complex *residuals, const double complex *point) {
    const root_search *s = context;
    run(s, s->residuals, point);
    for (int r = 0; r < s->rows; r++)
        residuals[r] = r % 2 ? cimag(s->outputs[r / 2]) : creal(s->outputs[r / 2]);
}

/* By forward differences, since conjugates and moduli have no complex derivative. */
static void linearise(void *context, double complex *matrix, double *units,
                      const double complex *point) {
    const root_search *s = context;
    const int n = s->variables;
    (void)units;
    for (int v = n; v >= 0; v--) {
        for (int i = 0; i < n; i++)
            s->shifted[i] = point[i] + (i == v ? CONSISTENCY_INCREMENT : 0);
        evaluate(context, s->values, s->shifted);
        for (int r = 0; r < s->rows; r++) {
            double complex *row = matrix + r * (n + 1);
            row[v] = v == n ? s->values[r] : (s->values[r] - row[n]) / CONSISTENCY_INCREMENT;
        }
    }
}

/* From a random point at which each planar unknown's partner is its conjugate. */
static bool reach_physical_root(arena *a, root_search *s, random_state *random) {
    const model *m = s->mechanism->model;
    for (int v = 0; v < s->variables; v++) {
        const int partner = v < 2 * m->unknown_count ? m->unknowns[v / 2].conjugate : -1;
        s->point[v] = 2 * random_uniform(random) - 1;
        if (partner >= 0 && partner < v / 2)
            s->point[v] = v % 2 ? -s->point[2 * partner + 1] : s->point[2 * partner];
    }
    const least_squares_problem problem = {s->rows,
                                           s->variables,
                                           s,
                                           evaluate,
                                           linearise,
                                           CONSISTENCY_RESIDUAL,
                                           CONSISTENCY_ITERATIONS};
    return least_squares_minimise(a, &problem, s->point) <= problem.goal;
}

static bool is_degenerate(const root_search *s) {
    const mechanism *k = s->mechanism;
    run(s, s->exclusions, s->point);
    for (int i = 0; i < s->exclusions->output_count; i++)
        if (creal(s->outputs[i]) < CONSISTENCY_DEGENERATE)
            return true;
    run(s, k->dimensions, s->point);
    const int joints = k->model->linkage.joint_count;
    double size = 0;
    for (int j = 0; j < joints; j++)
        size = fmax(size, cabs(s->outputs[j] - s->outputs[0]));
    return !(creal(s->outputs[joints + k->slider_count]) > CONSISTENCY_DEGENERATE * size);
}

static const char *first_fault(const root_search *s) {
    run(s, s->mechanism->closure_errors, s->point);
    for (int i = 0; i < s->mechanism->closure_errors->output_count; i++)
        if (!(cabs(s->outputs[i]) < CONSISTENCY_TOLERANCE))
            return s->mechanism->closure_texts[i];
    return NULL;
}

static root_search search_create(arena *a, const mechanism *k) {
    root_search s = {k, linkage_residuals(a, k->model),
                     .exclusions = linkage_exclusion_distances(a, k->model)};
    const program *all[] = {s.residuals, s.exclusions, k->dimensions, k->closure_errors,
                            k->task->derive};
    size_t outputs = 1, slots = 1;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        outputs += (size_t)all[i]->output_count;
        slots += (size_t)all[i]->slot_count;
    }
    s.variables = 2 * k->model->unknown_count + k->task->value_count;
    s.rows = 2 * s.residuals->output_count;
    s.task = NEW(a, double, k->task->value_count);
    s.parameters = NEW(a, double complex, k->model->parameter_count);
    s.outputs = NEW(a, double complex, outputs);
    s.work = NEW(a, double complex, slots);
    s.unknowns = NEW(a, double complex, k->model->unknown_count);
    s.point = NEW(a, double complex, s.variables);
    s.shifted = NEW(a, double complex, s.variables);
    s.values = NEW(a, double complex, s.rows);
    return s;
}

consistency linkage_consistency(arena *a, const mechanism *k) {
    arena *scratch = arena_child(a);
    root_search s = search_create(scratch, k);
    random_state random = random_stream(0, "matching");
    consistency result = {0};
    const char *fault = NULL;
    for (int attempt = 0, faults = 0; attempt < CONSISTENCY_TRIES && !result.decided; attempt++) {
        if (!reach_physical_root(scratch, &s, &random) || is_degenerate(&s))
            continue;
        fault = first_fault(&s);
        result.decided = !fault || ++faults == CONSISTENCY_FAULTS;
    }
    result.fault = result.decided ? fault : NULL;
    arena_free(scratch);
    return result;
}

void linkage_require_match(arena *a, const mechanism *k) {
    const char *fault = linkage_consistency(a, k).fault;
    if (fault)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: error: the linkage does not match the equations: %s",
                   k->model->linkage.place, fault);
}
