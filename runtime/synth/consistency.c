/* Checks a linkage block against the equations, without start roots. When the task's values are
 * free as well as the unknowns, least squares easily reaches a physical root of some task. The
 * block's closure errors must vanish there. */
#include "compiler/codegen/evaluate.h"
#include "compiler/linkage/conditions.h"
#include "runtime/kernels/linkage/tolerances.h"
#include "runtime/synth/problem.h"
#include "support/random.h"

#include <string.h>

/* The variables are the unknowns' real and imaginary parts, then the task, its angles in radians.
 */
typedef struct root_search {
    const mechanism *mechanism;
    const program *residuals, *exclusions;
    int variables, rows;
    double *task;
    double complex *parameters, *outputs, *work;
    double *point, *trial, *residual, *shifted; /* [variables] twice, [rows] twice */
    double *jacobian;                           /* [variables][rows] */
    double *normal;                             /* [variables][variables + 1] */
} root_search;

static void run(const root_search *s, const program *p, const double *point) {
    const model *m = s->mechanism->model;
    const task_traits *t = s->mechanism->task;
    const int cells = m->task.positions * m->task.column_count;
    for (int i = 0; i < t->value_count; i++) {
        const bool angular = i < cells && t->angular[i % m->task.column_count];
        s->task[i] = point[2 * m->unknown_count + i] * (angular ? 180 / M_PI : 1);
    }
    evaluate_double(t->derive, s->parameters, NULL, NULL, s->task, s->work);
    evaluate_double(p, s->outputs, (const double complex *)point, s->parameters, s->task, s->work);
}

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Returns their sum of squares. */
static double residuals_at(const root_search *s, double *residual, const double *point) {
    run(s, s->residuals, point);
    memcpy(residual, s->outputs, (size_t)s->rows * sizeof *residual);
    return dot(residual, residual, s->rows);
}

static void differentiate(const root_search *s) {
    const double increment = CONSISTENCY_INCREMENT;
    for (int v = 0; v < s->variables; v++) {
        const double kept = s->point[v];
        s->point[v] += increment;
        residuals_at(s, s->shifted, s->point);
        s->point[v] = kept;
        for (int r = 0; r < s->rows; r++)
            s->jacobian[v * s->rows + r] = (s->shifted[r] - s->residual[r]) / increment;
    }
}

/* Levenberg and Marquardt's step, to `trial`. The matrix is definite, so it needs no pivoting. */
static void step(const root_search *s, double damping) {
    const int n = s->variables, width = n + 1;
    for (int i = 0; i < n; i++) {
        const double *column = s->jacobian + i * s->rows;
        for (int j = i; j < n; j++)
            s->normal[i * width + j] = dot(column, s->jacobian + j * s->rows, s->rows);
        s->normal[i * width + i] += damping;
        s->normal[i * width + n] = dot(column, s->residual, s->rows);
    }
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            const double factor = s->normal[k * width + i] / s->normal[k * width + k];
            for (int j = i; j <= n; j++)
                s->normal[i * width + j] -= factor * s->normal[k * width + j];
        }
    for (int i = n - 1; i >= 0; i--) {
        const double *row = s->normal + i * width;
        s->trial[i] = (row[n] - dot(row + i + 1, s->trial + i + 1, n - i - 1)) / row[i];
    }
    for (int i = 0; i < n; i++)
        s->trial[i] = s->point[i] - s->trial[i];
}

static bool reach_physical_root(const root_search *s, random_state *random) {
    const model *m = s->mechanism->model;
    for (int v = 0; v < s->variables; v++)
        s->point[v] = 2 * random_uniform(random) - 1;
    double complex *x = (double complex *)s->point;
    for (int i = 0; i < m->unknown_count; i++)
        if (m->unknowns[i].conjugate > i)
            x[m->unknowns[i].conjugate] = conj(x[i]);
    double damping = 1, cost = residuals_at(s, s->residual, s->point);
    for (int iteration = 0; iteration < CONSISTENCY_ITERATIONS && cost > CONSISTENCY_ROOT_COST;
         iteration++) {
        differentiate(s);
        step(s, damping);
        const bool better = residuals_at(s, s->shifted, s->trial) < cost;
        if (better) {
            memcpy(s->point, s->trial, (size_t)s->variables * sizeof *s->point);
            cost = residuals_at(s, s->residual, s->point);
        }
        damping = better ? fmax(damping / 8, 1e-9) : damping * 8;
    }
    return cost <= CONSISTENCY_ROOT_COST;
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
    s.point = NEW(a, double, s.variables);
    s.trial = NEW(a, double, s.variables);
    s.residual = NEW(a, double, s.rows);
    s.shifted = NEW(a, double, s.rows);
    s.jacobian = NEW(a, double, s.variables *s.rows);
    s.normal = NEW(a, double, s.variables *(s.variables + 1));
    return s;
}

consistency linkage_consistency(arena *a, const mechanism *k) {
    arena *scratch = arena_child(a);
    const root_search s = search_create(scratch, k);
    random_state random = random_stream(0, "matching");
    consistency result = {0};
    const char *fault = NULL;
    for (int attempt = 0, faults = 0; attempt < CONSISTENCY_TRIES && !result.decided; attempt++) {
        if (!reach_physical_root(&s, &random) || is_degenerate(&s))
            continue;
        fault = first_fault(&s);
        result.decided = !fault || ++faults == CONSISTENCY_FAULTS;
    }
    result.fault = result.decided ? fault : NULL;
    arena_free(scratch);
    return result;
}
